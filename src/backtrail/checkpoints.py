"""The finished parts of a job, in a file from which it can resume.

The file is JSON Lines: a header that names the job by a checksum, then one line for each part.
Lines are only ever appended, so an interruption can damage none but the last.
"""

import base64
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from types import CodeType, FunctionType, MethodType
from typing import IO, Any

import numpy as np

from .errors import InputError
from .network import Network
from .origin import Origin
from .version import __version__

FORMAT_VERSION = 1

_KIND = "backtrail checkpoint"
_LONGEST_HEADER = 1000


class Checkpoint:
    """The file at `path`, for the job whose `job_digest` is `job`."""

    def __init__(self, path: str | os.PathLike[str], job: str) -> None:
        self._path, self._job, self._lock = Path(path), job, Lock()

    def resume(self) -> dict[int, Any]:
        """The saved results by part number. Starts a new file, but never writes over another."""
        with self._opened("a+b") as file:
            file.seek(0)
            if not (header := file.readline(_LONGEST_HEADER)):
                file.write(_line({"kind": _KIND, "format_version": FORMAT_VERSION, "job": self._job}))
                return {}
            self._check(header)
            lines = [line for line in file if line.endswith(b"\n")]
            file.truncate(len(header) + sum(map(len, lines)))
        try:
            records = [json.loads(line, object_hook=_unpack) for line in lines]
            return {record["part"]: record["result"] for record in records}
        except (ValueError, KeyError, TypeError):
            raise InputError(f"The checkpoint {self._path} is damaged. Delete it to start again.") from None

    def add(self, part: int, result: Any) -> None:
        """Save one result. Any thread may call this."""
        line = _line({"part": part, "result": result})
        with self._lock, self._opened("ab") as file:
            file.write(line)

    @contextmanager
    def _opened(self, mode: str) -> Iterator[IO[bytes]]:
        try:
            with self._path.open(mode) as file:
                yield file
        except OSError as error:
            raise InputError(f"Cannot use {self._path} as a checkpoint: {error.strerror}.") from None

    def _check(self, line: bytes) -> None:
        try:
            header = json.loads(line)
        except ValueError:
            header = None
        if not isinstance(header, dict) or header.get("kind") != _KIND:
            raise InputError(f"{self._path} exists, and is not a checkpoint. Name another file.")
        if header.get("format_version") != FORMAT_VERSION or header.get("job") != self._job:
            raise InputError(
                f"{self._path} is the checkpoint of another job: the inputs, the settings or the version "
                "of backtrail differ. Name another file, or delete it to start again."
            )


def job_digest(*job: Any) -> str:
    """A checksum of everything that decides a job's results, but not of where its files lie."""
    return hashlib.sha256(json.dumps(_content([__version__, *job])).encode()).hexdigest()


def _content(value: Any) -> Any:
    """`value` as JSON can hold it, with checksums in place of arrays."""
    match value:
        case None | Origin():
            return None
        case str() | int() | float():
            return value
        case Network():
            return [value.fingerprint, _content(value.node_values)]
        case Mapping():
            return _content(list(value.items()))
        case list() | tuple():
            return [_content(item) for item in value]
        case set() | frozenset():
            return sorted(map(repr, value))
        case FunctionType():  # By its code, since a user may edit a scoring function and keep its name.
            return _content([value.__qualname__, value.__code__, value.__defaults__, value.__kwdefaults__])
        case CodeType():
            return _content([value.co_code.hex(), value.co_names, value.co_consts])
        case MethodType():
            return _content([value.__func__, value.__self__])
        case partial():
            return _content([value.func, value.args, value.keywords])
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype == object:
            return _content(array.tolist())
        return [array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).hexdigest()]
    if is_dataclass(value):
        return [_content(getattr(value, field.name)) for field in fields(value)]
    if hasattr(value, "__dict__"):
        return _content({name: part for name, part in vars(value).items() if not name.startswith("_")})
    return repr(value)


def _line(record: Mapping[str, Any]) -> bytes:
    return json.dumps(record, default=_pack).encode() + b"\n"


def _pack(value: np.ndarray | np.generic) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return {
        "$array": base64.b64encode(value.tobytes()).decode(),
        "type": value.dtype.str,
        "shape": value.shape,
    }


def _unpack(record: dict[str, Any]) -> Any:
    if "$array" not in record:
        return record
    data = bytearray(base64.b64decode(record["$array"]))
    return np.frombuffer(data, record["type"]).reshape(record["shape"])
