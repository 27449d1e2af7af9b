"""Models on disk: safetensors, with one entry of JSON in its metadata. Nothing in a file is ever run."""

import hashlib
import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

from ...errors import InputError
from ...formats import atomic_write
from ...formats.output import Inputs
from ...version import __version__

FORMAT_VERSION = 1

Weights: TypeAlias = Mapping[str, NDArray[Any]]

_ENTRY = "backtrail"


def write_model(
    path: str | PathLike[str], about: Mapping[str, Any], weights: Weights, inputs: Inputs
) -> None:
    """Write `weights`, and the plain values in `about`, with a checksum of both."""
    from safetensors.numpy import save

    about = {**about, "format_version": FORMAT_VERSION, "version": __version__}
    entry = json.dumps({**about, "sha256": _checksum(about, weights)})
    with atomic_write(path, inputs) as draft:
        draft.write_bytes(save(dict(weights), {_ENTRY: entry}))


def read_model(path: str | PathLike[str]) -> tuple[dict[str, Any], Weights]:
    """What `write_model` was given. Refuses a file that is foreign, damaged or of another format."""
    from safetensors import SafetensorError, safe_open

    if not Path(path).expanduser().is_file():
        raise InputError(f"There is no model file {path}. Make one with backtrail train.")
    try:
        with safe_open(Path(path).expanduser(), "numpy") as file:
            about = dict(json.loads((file.metadata() or {})[_ENTRY]))
            if (version := about["format_version"]) == FORMAT_VERSION:
                weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (SafetensorError, KeyError, TypeError, ValueError):
        raise damaged(path) from None
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path} is a model of format {version!r}, and this backtrail reads format {FORMAT_VERSION}. "
            "Upgrade backtrail, or train the model again."
        )
    if about.pop("sha256", None) != _checksum(about, weights):
        raise damaged(path)
    return about, weights


def damaged(path: str | PathLike[str]) -> InputError:
    """The error for a file that does not hold a whole model."""
    return InputError(f"{path} is damaged, or is not a backtrail model. Copy it again, or train a new one.")


def _checksum(about: Mapping[str, Any], weights: Weights) -> str:
    digest = hashlib.sha256(json.dumps(about, sort_keys=True).encode())
    for name, values in sorted(weights.items()):
        digest.update(f"{name} {values.dtype.name} {values.shape}".encode() + values.tobytes())
    return digest.hexdigest()
