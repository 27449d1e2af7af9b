"""Writing files: all at once or not at all, and never over an input."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from ..errors import InputError
from ..origin import Origin

Inputs: TypeAlias = Iterable[Origin | str | PathLike[str] | None]


def check_output(path: str | PathLike[str], inputs: Inputs = ()) -> Path:
    """Refuse a path that cannot be written, or that is one of `inputs` (paths or origins) by any name."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it first.")
    for given in inputs:
        source = given.path if isinstance(given, Origin) else given
        if source is not None and target.exists() and Path(source).exists() and target.samefile(source):
            raise InputError(f"{path} is an input, and would be overwritten. Name another file to write.")
    return target


@contextmanager
def atomic_write(path: str | PathLike[str], inputs: Inputs = ()) -> Iterator[Path]:
    """Give a temporary path to write, and move it to `path` if the block succeeds."""
    target = check_output(path, inputs).resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}-{target.name[-100:]}")
    try:
        draft.touch(exist_ok=False)
        yield draft
        os.replace(draft, target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)
