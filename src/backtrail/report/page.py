"""What a page holds, apart from how it looks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bokeh.models import LayoutDOM

from ..formats import printable

MOST_ROWS = 300


class Fact(NamedTuple):
    """One headline figure, with a remark in small print."""

    name: str
    value: str
    remark: str = ""


@dataclass(frozen=True)
class Table:
    """The first rows of a table of `total` rows, as text.

    Attributes
    ----------
    words
        The headings of the columns that hold words. The others hold numbers.
    bars
        For a heading, the share of each of its cells to fill with a bar.
    """

    columns: Mapping[str, Sequence[str]]
    total: int = 0
    words: Sequence[str] = ()
    bars: Mapping[str, Iterable[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    """A heading, how to read what follows, figures side by side, and a table."""

    title: str
    caption: str = ""
    figures: Sequence[LayoutDOM] = ()
    table: Table | None = None


@dataclass(frozen=True)
class Page:
    """A question, its answer in sentences with the main one first, and what stands behind it."""

    question: str
    answer: Sequence[str]
    facts: Sequence[Fact]
    notes: Sequence[str]
    sections: Sequence[Section]
    warnings: Sequence[str] = ()


def clipped(value: object, length: int = 100) -> str:
    """Users' text, with its control characters spelt out, and shortened so that a page stays small."""
    text = printable(str(value)[: length + 1])
    return text if len(text) <= length else f"{text[: length - 1]}…"


def percent(share: float) -> str:
    """A share for people to read, which never rounds to a certainty that it is not.

    Examples
    --------
    >>> [percent(share) for share in (0, 0.0004, 0.0314, 0.5, 0.999, 1)]
    ['0%', '<0.1%', '3.1%', '50%', '>99%', '100%']
    """
    if 0 < share < 0.001 or 0.995 <= share < 1:
        return "<0.1%" if share < 0.5 else ">99%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"
