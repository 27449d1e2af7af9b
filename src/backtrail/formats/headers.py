"""Which row of a table is its header, if any, and which rows above it are only a title."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ..errors import InputError
from ..origin import counted
from .dates import date_options
from .names import closeness, words
from .numbers import MISSING
from .table import Column, Table

_SEARCHED = 50
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[-+\d.,:/ 'eE%W]*")
_PAIRED_ENDINGS = {("1", "2"), ("0", "1"), ("a", "b"), ("i", "j"), ("u", "v"), ("x", "y")}

Row = Sequence[str | None]


@dataclass(frozen=True)
class Layout:
    """What a kind of table holds.

    Attributes
    ----------
    roles
        The roles of its columns. A row that names `least` of them is a header.
    named
        The columns that the user named, any of which marks the header.
    single_cells
        Whether a row of one cell can be data, as a silent node's is; if not, it can be a title.
    spaced
        Whether spaces can part its cells. In a plain list of labels they belong to the labels.
    switches
        The options that say that there is a header, and that there is none.
    """

    roles: Sequence[str]
    named: Sequence[Column] = ()
    least: int = 2
    single_cells: bool = False
    spaced: bool = True
    switches: tuple[str, str] = ("--header", "--no-header")

    def fit(self, row: Row) -> int:
        """How many of the roles and named columns a row names, or 0 if they are too few for a header."""
        cells = [cell.strip() for cell in row[:100] if cell]
        asked = {words(str(name)) for name in self.named if name is not None and not str(name).isdigit()}
        named = sum(words(cell) in asked for cell in cells)
        known = sum(any(closeness(cell, role) > 1 for role in self.roles) for cell in set(cells))
        enough = known >= 2 or (known >= self.least and _is_words(row))
        return known + named if named or enough else 0

    def is_header(self, row: Row) -> bool:
        """Whether a row is plainly a header."""
        return self.fit(row) > 0


def find_header(table: Table, layout: Layout, header: bool | None) -> Table:
    """The rows of data, under their headings if they have any. `header` says whether they do."""
    if table.headings or header is False or not len(table):
        return table
    rows = table.head(_SEARCHED)
    fits = [layout.fit(row) for row in rows]
    best = max(range(len(rows)), key=lambda i: _header_rank(rows[i], fits[i]))
    lone_word = _filled(rows[best]) == 1 and best > 0 and "node" not in rows[best]
    if fits[best] and not lone_word and not _reappear(table, rows[:best], best):
        return under_header(table, best)
    if commented := _commented_header(table, layout):
        return replace(table, headings=commented)
    first = next((i for i, row in enumerate(rows) if _filled(row) > 1), 0)
    on, off = layout.switches
    guess = _header_above_values(table, layout, rows)
    if guess is None and (header or _names_columns(table, layout, rows, first)):
        guess = first
    if guess is not None:
        note = f"{table.line(guess)} is read as the header. If it is data, give {off} (header=False)."
        return under_header(table if header else table.noting(note), guess)
    if layout.single_cells:
        return table
    if len(table) > first + 2 and not _reappear(table, [rows[first]], first + 1):
        table = table.noting(
            f"{table.line(first)} is read as data. If it is a header, give {on} (header=True)."
        )
    return _below_title(table, first)


def under_header(table: Table, row: int) -> Table:
    """The rows below `row`, which names the columns."""
    headings = [cells[row] or "" for cells in table.columns]
    body = replace(_below_title(table, row).rows(slice(1, None)), headings=headings)
    named = [column for column, heading in enumerate(headings) if heading]
    if body.separator and (beyond := [column for column in body.others(()) if column > named[-1]]):
        stray = min(int(body.columns[column].is_not_null().arg_true()[0]) for column in beyond)
        raise InputError(
            f"{body.at(stray)} has more cells than the header. Put quotes around a label or number that "
            f"holds {body.separator!r}."
        )
    again = np.logical_and.reduce([body.columns[i].eq_missing(headings[i]).to_numpy() for i in named])
    if len(named) > 1 and again.any():
        body = body.noting(f"{body.line(int(again.argmax()))} repeats the header, and is skipped.")
        body = body.rows(~again)
    used = sorted({*named, *body.others(())})
    return replace(body, columns=[body.columns[i] for i in used], headings=[headings[i] for i in used])


def align_row_names(table: Table, layout: Layout) -> Table:
    """Move the first row one column to the right, if the others begin with names for which it has no cell.

    R writes its tables so, and so does anyone who lines up a matrix with spaces.
    """
    if table.separator not in (" ", "\t") or len(table.columns) < 3 or len(table) < 3:
        return table
    first = table.head(1)[0]
    if _filled(first[:-1]) < len(first) - 1 or first[-1] is not None or table.columns[-1].null_count() > 1:
        return table
    names = table.columns[0][1:].to_list()
    numbered = layout.is_header(first) and names == [str(row) for row in range(1, len(table))]
    if not (numbered or names == list(first[:-1])):
        return table
    tops = [pl.Series([cell], dtype=pl.String) for cell in (None, *first[:-1])]
    return replace(
        table, columns=[pl.concat([top, x[1:]]) for top, x in zip(tops, table.columns, strict=True)]
    )


def _below_title(table: Table, row: int) -> Table:
    if row == 0:
        return table
    return table.noting(f"skipped {counted(row, 'line')} of title.").rows(slice(row, None))


def _filled(row: Row) -> int:
    return len(row) - row.count(None)


def _header_rank(row: Row, fit: int) -> tuple[int, bool, float]:
    """A title may name columns too, but a header has several cells and names little else."""
    return min(fit, 2), fit > 0 and _filled(row) > 1, fit / _filled(row)


def _is_value(cell: str) -> bool:
    text = cell.strip().lower()
    return text in (*MISSING, "yes", "no", "true", "false") or bool(
        _NUMBER.fullmatch(text) or date_options(cell)
    )


def _is_words(row: Row) -> bool:
    return not any(_is_value(cell) for cell in row[:100] if cell)


def _reappear(table: Table, rows: Sequence[Row], start: int) -> bool:
    """Whether a label in these rows comes again from row `start` on, as those of a title or header do not."""
    labels = [cell for row in rows if _filled(row) > 1 for cell in row[:2] if cell and not _is_value(cell)]
    numbers_only = any(_filled(row) > 1 and all(map(_is_value, filter(None, row))) for row in rows)
    return numbers_only or any(cells[start:].is_in(labels).any() for cells in table.columns[:2] if labels)


def _commented_header(table: Table, layout: Layout) -> list[str] | None:
    """The last comment, if it names the columns, as those of SNAP and NumPy do."""
    line = table.comments[-1] if table.comments else ""
    for text in (line.lstrip(" \t#%"), line):
        for cells in (text.split(table.separator or " "), text.split(), text.split(",")):
            if len(cells) == len(table.columns) and layout.is_header(cells):
                return [cell.strip() for cell in cells]
    return None


def _header_above_values(table: Table, layout: Layout, rows: Sequence[Row]) -> int | None:
    """The last full row of words above a column of numbers or dates."""
    values = next((i for i, row in enumerate(rows) if _filled(row) > 1 and not _is_words(row)), 0)
    widest = max(map(_filled, rows[:values]), default=0)
    if widest < 2:
        return None
    header = max(i for i in range(values) if _filled(rows[i]) == widest)
    for column, heading in enumerate(rows[header]):
        cells = [cell for row in rows[header + 1 :] if (cell := row[column])]
        if heading and cells and sum(map(_is_value, cells)) >= 0.8 * len(cells):
            known = header == 0 and any(closeness(heading, role) > 1 for role in layout.roles)
            return header if known or not _reappear(table, rows[: header + 1], header + 1) else None
    return None


def _names_columns(table: Table, layout: Layout, rows: Sequence[Row], first: int) -> bool:
    """Whether a row of words above other words reads like ``origin city`` or ``person 1, person 2``."""
    cells = [cell.lower() for cell in rows[first] if cell]
    if len(cells) < 2 or first + 1 == len(rows) or not _is_words(cells):
        return False
    stem = cells[0][:-1]
    below = [cell.lower() for row in rows[first + 1 :] for cell in row[:2] if cell]
    unlike_labels = not any(cell.startswith(stem) if stem else len(cell) == 1 for cell in below)
    paired = unlike_labels and (cells[0][-1], cells[1].removeprefix(stem)) in _PAIRED_ENDINGS
    worded = sum(any(closeness(cell or "", role) for role in layout.roles) for cell in rows[first][:100]) > 1
    return (paired or worded) and not _reappear(table, [rows[first]], first + 1)
