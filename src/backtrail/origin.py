"""Where an input came from."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Origin:
    """A file that was read: its name for messages, its checksum, and its path unless it was a stream."""

    name: str
    sha256: str
    path: Path | None = None
