"""Where an input came from, and how messages point into it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MOST_LISTED = 5


@dataclass(frozen=True)
class Origin:
    """A file that was read: its name for messages, its checksum, and its path unless it was a stream.

    `companions` are the files that were read with it, such as a network's node table.
    """

    name: str
    sha256: str
    path: Path | None = None
    companions: tuple["Origin", ...] = ()

    @property
    def brief(self) -> str:
        """The name without its folders, for notes, which travel with a result."""
        return Path(self.name).name


def some(items: Sequence[str]) -> str:
    """The first few items and a count of the rest, for a message.

    Examples
    --------
    >>> some(list("abcdefg"))
    'a, b, c, d, e and 2 more'
    """
    more = f" and {len(items) - MOST_LISTED:,} more" if len(items) > MOST_LISTED else ""
    return ", ".join(items[:MOST_LISTED]) + more


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    Examples
    --------
    >>> counted(1, "link"), counted(1200, "link")
    ('1 link', '1,200 links')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
