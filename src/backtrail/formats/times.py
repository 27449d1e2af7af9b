"""Columns of times, as the numbers, dates and timestamps that `Readings` takes."""

import math
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..arrays import Floats
from ..errors import EntryError, InputError
from .dates import date_options, read_dates
from .names import words
from .numbers import number_like, number_or_nan, without_missing
from .table import Table

_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = (10_000, 80_000)  # From 1927 to 2119.
_ISO_WEEK = re.compile(r"\d{4}-W\d\d")


class Times(NamedTuple):
    """The values of each column, the order of day and month if it mattered, and what was assumed."""

    columns: list[list[Any]]
    order: str | None
    notes: list[str]


def holds_dates(table: Table, column: int) -> bool:
    """Whether a column holds dates or timestamps."""
    cells = table.columns[column].drop_nulls().head(20).to_list()
    written = (cell for cell in cells if isinstance(cell, str) and not cell.isdigit())
    return any(isinstance(cell, date) for cell in cells) or any(map(date_options, written))


def read_times(table: Table, columns: Sequence[int], order: str | None, dated: bool) -> Times:
    """Read columns that share one way of writing times. `dated` says that dates are expected."""
    values: dict[int, list[Any]] = {}
    notes, texts = [], {}
    for column in columns:
        cells = table.columns[column]
        if cells.dtype == pl.String and without_missing(cells).null_count() > cells.null_count():
            notes.append("A time such as NA or '-' is read as empty, so as not reached.")
        if table.is_numeric(column) or _holds_only_numbers_and_junk(table, column):
            numbers = table.numbers(column)
            is_date = dated or "date" in words(table.heading(column))
            values[column] = _from_numbers(numbers, is_date, notes)
        elif cells.dtype == pl.String:
            texts[column] = without_missing(cells).to_list()
        else:
            values[column] = cells.to_list()
    distinct = [
        x
        for x in dict.fromkeys(x for cells in texts.values() for x in cells)
        if x and not _ISO_WEEK.fullmatch(x)
    ]
    try:
        dates = read_dates(distinct, order)
    except EntryError as error:
        column = next(column for column in texts if distinct[error.entry] in texts[column])
        row = texts[column].index(distinct[error.entry])
        raise table.fault(row, column, error) from None
    meaning = dict(zip(distinct, dates.values, strict=True))
    values |= {column: [meaning.get(cell, cell) for cell in cells] for column, cells in texts.items()}
    notes = list(dict.fromkeys(notes + dates.notes))
    return Times([_as_dates_if_midnight(values[column]) for column in columns], dates.order, notes)


def read_time(name: str, value: Any, order: str | None, decimal: str | None, dated: bool) -> Any:
    """A single time that a user typed for the option `name`, in any way that a column could hold it."""
    if not isinstance(value, str) or _ISO_WEEK.fullmatch(value := value.strip()):
        return value
    if number_like(pl.Series([value]))[0] and not (dated and date_options(value)):
        number = number_or_nan(value.replace(decimal or ".", "."))
        return value if np.isnan(number) else number
    try:
        return read_dates([value], order).values[0]
    except EntryError as error:
        raise InputError(f"{name}: {error}") from None


def _holds_only_numbers_and_junk(table: Table, column: int) -> bool:
    """With a number and no date in a column, it is the other cells that are at fault, however many."""
    cells = table.columns[column]
    if cells.dtype != pl.String or not (numbers := number_like(cells)).any():
        return False
    others = cells.filter(~numbers).unique()
    return not any(date_options(cell) or _ISO_WEEK.fullmatch(cell) for cell in others)


def _from_numbers(numbers: Floats, is_date: bool, notes: list[str]) -> list[Any]:
    values: list[Any] = [time if time < math.inf else None for time in numbers.tolist()]
    given = numbers[np.isfinite(numbers)]
    if len(given) and (given % 1 == 0).all() and given.min() >= 1800_00_00 and given.max() < 2100_00_00:
        days = {number: date_options(f"{number:.0f}").get("ymd") for number in set(given.tolist())}
        if all(days.values()):
            notes.append("Times of eight digits are read as dates, year first.")
            return [days.get(value, value) for value in values]
    if len(given) and is_date and _SPREADSHEET_DAYS[0] <= given.min() <= given.max() < _SPREADSHEET_DAYS[1]:
        notes.append("Times are read as a spreadsheet's dates, which count days since 1900.")
        days = {x: _SPREADSHEET_EPOCH + timedelta(seconds=round(x * 86400)) for x in set(given.tolist())}
        return [days.get(value, value) for value in values]
    return values


def _as_dates_if_midnight(values: list[Any]) -> list[Any]:
    """Spreadsheets and pandas keep a date as its first moment, but it stands for the whole day."""
    stamps = [value for value in values if isinstance(value, datetime)]
    if not stamps or any(stamp.tzinfo or stamp.time() != time() for stamp in stamps):
        return values
    return [value.date() if isinstance(value, datetime) else value for value in values]
