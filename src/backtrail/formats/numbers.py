"""Numbers as people write them: with either decimal mark, grouped digits or a percent sign."""

import math
from typing import Any

import polars as pl

from ..errors import EntryError

MISSING = [
    "na",
    "n/a",
    "#n/a",
    "nan",
    "nat",
    "<na>",
    "null",
    "none",
    "never",
    "inf",
    "infinity",
    "-",
    "\u2013",
]
"""What programs and people write in place of an empty number or time."""


def _pattern(mark: str) -> str:
    group = f"[{',' if mark == '.' else '.'} '\u2019\u00a0\u202f]"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
    return rf"^[-+\u2212]?(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?\s?%?$"


_PATTERNS = {mark: _pattern(mark) for mark in ".,"}


def number_or_nan(value: Any) -> float:
    """A single value as a number, or NaN if it is not one."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def without_missing(cells: pl.Series) -> pl.Series:
    """Text cells, with ``NA`` and its like emptied. Never for labels, where these are names."""
    return cells.set(cells.str.to_lowercase().is_in(MISSING).fill_null(False), None)


def number_like(cells: pl.Series) -> pl.Series:
    """Which text cells are numbers with one decimal mark or the other."""
    return cells.str.contains("|".join(_PATTERNS.values()))


def read_numbers(cells: pl.Series, decimal: str | None, *, trust_points: bool = True) -> pl.Series:
    """A column of text as numbers. One mark must fit every cell, and if both do they must agree.

    With `trust_points`, ``1.234`` alone is not doubted, though it could be a thousand and more.

    Examples
    --------
    >>> read_numbers(pl.Series(["1,5", "1.200", "5%"]), None).to_list()
    [1.5, 1200.0, 0.05]
    """
    if decimal == "." or (decimal is None and trust_points):
        plain = cells.cast(pl.Float64, strict=False)
        if plain.null_count() == cells.null_count():
            return plain.fill_nan(None)
    cells = without_missing(cells)
    fits = {mark: cells.str.contains(_PATTERNS[mark]) for mark in decimal or ".,"}
    readings = [_with_mark(cells, mark) for mark, fit in fits.items() if fit.all()]
    if not readings:
        mark = max(fits, key=lambda mark: fits[mark].sum())
        row = int(fits[mark].not_().arg_true()[0])
        how = f" with {mark!r} as its decimal mark, like the rest" if number_like(cells)[row] else ""
        raise EntryError(row, f"{cells[row]!r:.60} is not a number{how}. Correct it.")
    if len(differ := (readings[0] != readings[-1]).arg_true()):
        row = int(differ[0])
        if trust_points and not cells.str.contains(",", literal=True).any():
            return readings[0]
        raise EntryError(
            row,
            f"{cells[row]!r} could be {readings[0][row]:g} or {readings[1][row]:g}. Give the decimal mark "
            "with --decimal (decimal=): '.' or ','.",
        )
    return readings[0]


def _with_mark(cells: pl.Series, mark: str) -> pl.Series:
    digits = cells.str.replace("\u2212", "-").str.replace_all(f"[^-+0-9eE{mark}]", "")
    values = digits.str.replace(mark, ".", literal=True).cast(pl.Float64)
    return (values / 100).zip_with(cells.str.ends_with("%").fill_null(False), values)
