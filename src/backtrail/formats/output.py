"""Writing files: all at once or not at all, and never over an input."""

import os
import secrets
import shutil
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
    with _writing(path):
        target = Path(path).expanduser()
        folder = target.resolve().parent
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a folder or a device. Name a file to write.")
        if not folder.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {folder}. Create it first.")
        if target.exists() and any(_is_same(target, given) for given in inputs):
            raise InputError(f"{path} is an input, and would be overwritten. Name another file to write.")
        if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            raise InputError(f"Cannot write {path}: it or its folder is read-only. Name another file.")
    return target


def _is_same(target: Path, given: Origin | str | PathLike[str] | None) -> bool:
    source = given.path if isinstance(given, Origin) else given
    try:
        return source is not None and target.samefile(Path(source).expanduser())
    except (OSError, ValueError, RuntimeError):  # It names no file, so it cannot be harmed.
        return False


@contextmanager
def _writing(path: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def atomic_write(path: str | PathLike[str], inputs: Inputs = ()) -> Iterator[Path]:
    """Give a temporary path to write, and move it to `path` if the block succeeds.

    A file that is replaced keeps its permissions, and a symbolic link stays one.
    """
    target = check_output(path, inputs).resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}-{target.name[-50:]}")
    with _writing(path):
        draft.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
