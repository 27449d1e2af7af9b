"""The one way in for every kind of table."""

import json
import re
from dataclasses import replace
from typing import Any

from ..errors import InputError, check_choice
from .delimited import SEPARATORS, find_separator, has_spaced_header, sample_lines, split_table, text_lines
from .frames import frame_table, is_frame, parquet_table, records_table
from .headers import Layout, align_row_names, find_header
from .source import Source, load, parsing
from .table import Table
from .workbooks import read_sheet

TABLE_FORMATS = (*SEPARATORS, "xlsx", "parquet", "json")


def binary_format(source: Source) -> str | None:
    """The format of a table that is not delimited text, by its first bytes."""
    if source.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{source.name} is an old or password-protected workbook. Save it as xlsx or CSV.")
    if re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"]*"\s*:', source.data[:1000]):
        return "json"
    parquet = source.data.startswith(b"PAR1") and (
        source.suffix == ".parquet" or source.data.endswith(b"PAR1")
    )
    return "parquet" if parquet else "xlsx" if source.data.startswith(b"PK\x03\x04") else None


def read_json(source: Source) -> Any:
    """The value in a JSON file."""
    with parsing(source.name, "JSON"):
        return json.loads(source.text())


def read_cells(source: Source, layout: Layout, format: str | None = None, sheet: str | None = None) -> Table:
    """The cells of a file, before any row is taken for a header."""
    format = format or binary_format(source)
    if format == "xlsx":
        return read_sheet(source, sheet, layout)
    if sheet is not None:
        raise InputError(f"{source.name} is not a workbook, so it has no sheet {sheet!r}.")
    if format == "parquet":
        return parquet_table(source)
    if format == "json":
        return records_table(read_json(source), source)
    lines = text_lines(source)
    sample = sample_lines(lines)
    separator = SEPARATORS[format] if format else find_separator(sample, layout)
    return align_row_names(split_table(lines, separator, source, has_spaced_header(sample, layout)), layout)


def with_decimal(table: Table, decimal: str | None) -> Table:
    """The table, to be read with this decimal mark."""
    if decimal is not None:
        check_choice("decimal", decimal, (".", ","))
    return replace(table, decimal=decimal)


def read_table(
    given: Any,
    layout: Layout,
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
) -> Table:
    """The rows of data in a file or frame, under their headings if they have any."""
    table = frame_table(given) if is_frame(given) else read_cells(load(given, encoding), layout, sheet=sheet)
    return find_header(with_decimal(table, decimal), layout, header)
