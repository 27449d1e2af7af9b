"""The bytes of an input: from a path, standard input or an open file, unpacked if need be."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

from ..errors import InputError
from ..origin import Origin, some
from .limits import MOST_BYTES, check_limit, most_unpacked

_CHUNK = 2**24
_PACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d(1AY&SY|\x17rE8P)": bz2, rb"\xfd7zXZ": lzma}
_BESIDE_THE_DATA = re.compile(r"(^|/)(__MACOSX/|\.|readme|licen[cs]e)|/$", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """An input's unpacked bytes, and its extension without that of the packing."""

    data: bytes
    suffix: str
    origin: Origin
    encoding: str = "utf-8"

    @property
    def name(self) -> str:
        """What messages call it."""
        return self.origin.name

    def text(self) -> str:
        """The text, without a byte-order mark, and with one kind of line end."""
        remedy = "Give its encoding with --encoding (encoding=), such as cp1252 or utf-16."
        try:
            text = self.data.decode(self.encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            line = self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"{self.name}, line {line}: this is not {self.encoding} text. {remedy}"
            ) from None
        except LookupError:
            raise InputError(f"{self.encoding!r} is not a text encoding. {remedy}") from None
        if "\0" in text:
            raise InputError(f"{self.name} is not {self.encoding} text. {remedy}")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextmanager
def parsing(name: str, kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a malformed file into an `InputError`."""
    from polars.exceptions import PanicException

    try:
        yield
    except (InputError, MemoryError):
        raise
    except (Exception, PanicException) as error:
        reason = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise InputError(
            f"{name} cannot be read as {kind}: {reason}. Check it, or export it again."
        ) from error


def load(given: Any, encoding: str = "utf-8") -> Source:
    """Read a path, ``"-"`` for standard input, or an open file."""
    path = None
    if hasattr(given, "read"):
        name, raw = str(getattr(given, "name", "the stream")), given.read()
        if isinstance(raw, str):
            raw, encoding = raw.encode(), "utf-8"
    elif not isinstance(given, str | PathLike):
        raise InputError(f"Expected a file or a frame, not {given!r:.60}.")
    elif str(given) == "-":
        name, raw = "standard input", _read_at_most(sys.stdin.buffer, MOST_BYTES, "standard input")
    else:
        name, (path, raw) = str(given), _read_file(given)
    data, inner = _unpacked(raw, name)
    if not data or data.isspace():
        raise InputError(f"{name} is empty.")
    origin = Origin(name, hashlib.sha256(raw).hexdigest(), path)
    return Source(data, PurePath(inner).suffix.lower(), origin, encoding)


def _read_file(given: str | PathLike[str]) -> tuple[Path, bytes]:
    try:
        path = Path(given).expanduser()
        check_limit(str(given), path.stat().st_size, MOST_BYTES, "bytes")
        with path.open("rb") as file:
            return path.resolve(), _read_at_most(file, MOST_BYTES, str(given))
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"Cannot read {given}: {getattr(error, 'strerror', error)}. Check the path."
        ) from None


def _read_at_most(file: Any, most: int, name: str) -> bytes:
    gathered = io.BytesIO()
    while chunk := file.read(_CHUNK):
        if gathered.tell() + len(chunk) > most:
            raise InputError(f"{name} holds more than {most:,} bytes, the limit for it. Unpack or split it.")
        gathered.write(chunk)
    return gathered.getvalue()


def _unpacked(raw: bytes, name: str) -> tuple[bytes, str]:
    """The contents of a packed file, and the name that they would have."""
    for magic, packer in _PACKERS.items():
        if re.match(magic, raw):
            with parsing(name, packer.__name__), packer.open(io.BytesIO(raw)) as file:
                return _read_at_most(file, most_unpacked(len(raw)), name), re.sub(r"\.(gz|bz2|xz)$", "", name)
    if not raw.startswith(b"PK\x03\x04"):
        return raw, name
    with parsing(name, "a zip archive"), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_limit(name, size, most_unpacked(len(raw)), "bytes once unpacked")
        if "xl/workbook.xml" in archive.namelist():
            return raw, name
        members = [member for member in archive.namelist() if not _BESIDE_THE_DATA.search(member)]
        if len(members) != 1:
            raise InputError(f"{name} is an archive of {some(members)}. Give one file, such as CSV or xlsx.")
        with archive.open(members[0]) as file:
            return _read_at_most(file, size, name), members[0]
