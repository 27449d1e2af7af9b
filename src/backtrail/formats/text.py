"""Users' text stays text: in a terminal, in a spreadsheet and in JSON."""

import json
import math
import re
from collections.abc import Mapping
from datetime import date
from typing import Any

import polars as pl

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = r"'*\s*[-=+@]"


def guarded(cells: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run, or that `unguarded` would change."""
    return (
        ("'" + cells).zip_with(cells.str.contains(f"^{_FORMULA}").fill_null(False), cells).rename(cells.name)
    )


def unguarded(cells: pl.Series) -> pl.Series:
    """Undo `guarded`."""
    if not cells.str.starts_with("'").any():
        return cells
    return cells.str.slice(1).zip_with(cells.str.contains(f"^'{_FORMULA}").fill_null(False), cells)


def printable(text: object, *, keep_lines: bool = False) -> str:
    r"""Spell out the characters that would move a terminal's cursor, restyle it or reverse its text.

    Examples
    --------
    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    if keep_lines:
        return "\n".join(map(printable, str(text).split("\n")))
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def json_text(value: Any, *, indent: int | None = 2) -> str:
    """`value` as strict JSON: infinities and NaN become null, and whatever JSON lacks becomes text.

    Examples
    --------
    >>> json_text({(1, 2): float("inf")}, indent=None)
    '{"(1, 2)": null}'
    """
    return json.dumps(_plain(value), indent=indent, allow_nan=False)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return value.isoformat() if isinstance(value, date) else str(value)
