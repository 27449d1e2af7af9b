"""Sheets of xlsx workbooks, as tables of text."""

import io
import re
import zipfile
from typing import Any

import numpy as np
import polars as pl

from ..errors import InputError
from ..origin import some
from .delimited import clean_cells
from .headers import Layout
from .limits import check_cells
from .source import Source, parsing
from .table import Table

_NO_DAY = "1899-12-31 "  # The date that the reader gives to a bare time of day.


def read_sheet(source: Source, sheet: str | None, layout: Layout) -> Table:
    """The named sheet, or else the only one with any cells, or the only one whose header fits."""
    import fastexcel

    with parsing(source.name, "a workbook"):
        notes = _inspect(source)
        book = fastexcel.read_excel(source.data)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{source.name} has no sheet {sheet!r}, only {some(book.sheet_names)}.")
        sheets = {
            name: _table(book, name, source, notes) for name in ([sheet] if sheet else book.sheet_names)
        }
    filled = {name: table for name, table in sheets.items() if len(table)}
    if not filled:
        raise InputError(f"{source.name} is empty.")
    fitting = [name for name, table in filled.items() if any(map(layout.is_header, table.head(50)))]
    if len(filled) == 1:
        return next(iter(filled.values()))
    if len(fitting) == 1:
        return filled[fitting[0]].noting(f"read the sheet {fitting[0]!r}.")
    raise InputError(
        f"{source.name} has several sheets: {some(list(filled))}. Choose one with --sheet, or for readings "
        "--readings-sheet (sheet=)."
    )


def _inspect(source: Source) -> tuple[str, ...]:
    """Check the span of each sheet, which the reader takes memory for, and note cells that it would empty."""
    notes = []
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        for member in archive.namelist():
            xml = archive.read(member) if member.endswith(".xml") else b""
            rows = max(map(int, re.findall(rb"""\br=["'][A-Z]*(\d{1,12})""", xml)), default=0)
            columns = max(map(_column_number, set(re.findall(rb"""\br=["']([A-Z]{1,7})""", xml))), default=0)
            check_cells(source.name, rows, columns, len(xml))
            if failed := re.findall(rb'c r="(\w+)"[^<>]* t="e"', xml):
                cells = some([cell.decode() for cell in failed])
                notes.append(
                    f"{source.origin.brief}: cells that hold errors such as #N/A are read as empty: {cells}."
                )
    return tuple(notes)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _table(book: Any, name: str, source: Source, notes: tuple[str, ...]) -> Table:
    texts, numbers = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()
        for kind in ("string", "float")
    )
    columns = []
    for text, number in zip(texts, numbers, strict=True):
        # The reader's text for a number stops at nine decimals, which could turn a small chance into 0.
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False) & number.is_finite()
        text = text.str.strip_prefix(_NO_DAY)
        columns.append(clean_cells(number.cast(pl.String).zip_with(rounded.fill_null(False), text)))
    return Table(columns, np.arange(len(texts)) + 1, source.origin, notes=notes).trimmed()
