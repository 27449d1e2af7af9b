"""A table from any source, which remembers the line of each row for messages."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from ..arrays import Floats, Ints
from ..errors import EntryError, InputError
from ..origin import Origin, some
from .names import closest, option_name, words
from .numbers import number_like, read_numbers, without_missing
from .text import unguarded

Column = str | int | None
"""A column as a user names it: by its heading, or by its number from 1."""


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of cells. Those from a file are text without padding, and null where empty.

    Attributes
    ----------
    headings
        The name of each column; empty until a header is found.
    separator
        What parted the cells, if they came from text.
    comments
        The comment lines above the first row.
    """

    columns: Sequence[pl.Series]
    lines: Ints
    origin: Origin | None = None
    headings: Sequence[str] = ()
    separator: str | None = None
    decimal: str | None = None
    comments: Sequence[str] = ()
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def name(self) -> str:
        """What messages call it."""
        return self.origin.name if self.origin else "The frame"

    def line(self, row: int) -> str:
        """What messages call a row."""
        return f"{'line' if self.separator else 'row'} {self.lines[row]}"

    def at(self, row: int) -> str:
        """Where a row stands, to open a message."""
        return f"{self.name}, {self.line(row)}"

    def title(self, column: int) -> str:
        """What messages call a column."""
        return f"column {self.headings[column]!r:.60}" if self.heading(column) else f"column {column + 1}"

    def heading(self, column: int) -> str:
        """The name of a column, or nothing."""
        return self.headings[column] if self.headings else ""

    def head(self, rows: int) -> list[tuple[Any, ...]]:
        """The first rows."""
        return list(zip(*(cells.head(rows).to_list() for cells in self.columns), strict=True))

    def rows(self, kept: Any) -> "Table":
        """Only the rows in a slice, or where a mask is true."""
        if isinstance(kept, slice):
            return replace(self, columns=[cells[kept] for cells in self.columns], lines=self.lines[kept])
        kept = np.asarray(kept)
        return replace(self, columns=[cells.filter(kept) for cells in self.columns], lines=self.lines[kept])

    def noting(self, note: str) -> "Table":
        """The same table, with one more note."""
        note = f"{self.origin.brief if self.origin else self.name}: {note}"
        return self if note in self.notes else replace(self, notes=(*self.notes, note))

    def trimmed(self) -> "Table":
        """Without its empty rows, and its empty columns unless they have names."""
        columns = [cells for cells in self.columns if self.headings or cells.null_count() < len(self)]
        table = replace(self, columns=columns)
        if any(not cells.has_nulls() for cells in columns):
            return table
        filled = np.zeros(len(self), dtype=bool)
        for cells in columns:
            filled |= cells.is_not_null().to_numpy()
        return table.rows(filled)

    def find(self, role: str, named: Column = None, taken: Collection[int | None] = ()) -> int | None:
        """The column that the user `named`, or else the one whose heading fits the role, if any."""
        if named is not None:
            return self.named(named)
        found = closest(self.headings, role, taken)
        if len(found) > 1:
            rivals = some([repr(self.headings[column]) for column in found])
            option = option_name(f"{role}_column")
            raise InputError(f"{self.name} has several possible {role} columns: {rivals}. Give {option}.")
        return found[0] if found else None

    def named(self, named: str | int) -> int:
        """The column with this heading, or else with this number from 1."""
        text = str(named)
        for same in (lambda heading: heading == text, lambda heading: words(heading) == words(text)):
            if len(found := [i for i, heading in enumerate(self.headings) if same(heading)]) == 1:
                return found[0]
        if text in map(str, range(1, len(self.columns) + 1)):
            return int(text) - 1
        raise InputError(f"{self.name} has no single column {text!r}. {self.contents()}")

    def contents(self) -> str:
        """A sentence that lists the columns."""
        if not self.headings:
            return f"It has no header, so its columns go by their numbers, 1 to {len(self.columns)}."
        return f"Its columns are {', '.join(f'{heading!r:.40}' for heading in self.headings[:20])}."

    def others(self, taken: Collection[int | None]) -> list[int]:
        """The columns that hold anything, besides those `taken`."""
        return [
            i for i, cells in enumerate(self.columns) if i not in taken and cells.null_count() < len(self)
        ]

    def labels(self, column: int, role: str | None = None) -> pl.Series:
        """A column of labels: text from a file, or as they are in a frame. A `role` must have no gaps."""
        cells = self.columns[column]
        if role and cells.has_nulls():
            row = int(cells.is_null().arg_true()[0])
            raise InputError(f"{self.at(row)}: the {role} is empty. Fill it in, or remove the row.")
        if self.origin and cells.dtype.is_float() and (cells == cells.round()).all():
            cells = cells.cast(pl.Int64, strict=False)
        if self.origin and cells.dtype != pl.String:
            return cells.cast(pl.String)
        return unguarded(cells) if self.separator else cells

    def is_numeric(self, column: int) -> bool:
        """Whether most of a column's cells are numbers."""
        cells = self.columns[column]
        if cells.dtype != pl.String:
            return cells.dtype.is_numeric()
        sample = without_missing(cells.drop_nulls().head(10_000)).drop_nulls()
        return 2 * number_like(sample).sum() > len(sample)

    def numbers(self, column: int) -> Floats:
        """A column of numbers, with NaN for an empty cell."""
        cells = self.columns[column]
        if not (cells.dtype.is_numeric() or cells.dtype in (pl.String, pl.Boolean)):
            cells = pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
        if cells.dtype == pl.String:
            # A workbook's own numbers come with points, whatever mark it shows.
            decimal = self.decimal if self.separator or cells.str.contains(",", literal=True).any() else None
            try:  # Semicolons part the cells where commas are decimal marks.
                cells = read_numbers(cells, decimal, trust_points=self.separator != ";")
            except EntryError as error:
                raise self.fault(error.entry, column, error) from None
        return cells.cast(pl.Float64).to_numpy()

    def fault(self, row: int, column: int, error: InputError) -> InputError:
        """The fault in a cell, with its line and column."""
        return InputError(f"{self.at(row)}, {self.title(column)}: {error}")
