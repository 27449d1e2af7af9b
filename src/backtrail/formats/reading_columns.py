"""Which column of a table of readings is which."""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from ..errors import InputError
from ..origin import some
from .headers import Layout
from .names import closeness, option_name
from .table import Column, Table
from .times import holds_dates

_FLAGS = dict.fromkeys(("yes", "y", "true", "1", "1.0"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "0.0"), False
)


class ReadingColumns(NamedTuple):
    """The position of each column that a table has."""

    node: int
    time: int | None = None
    earliest: int | None = None
    latest: int | None = None
    reached: int | None = None
    via: int | None = None
    outbreak: int | None = None
    as_of: int | None = None


def reading_layout(*named: Column) -> Layout:
    """What a table of readings holds."""
    return Layout(
        ReadingColumns._fields,
        named,
        single_cells=True,
        switches=("--readings-header", "--no-readings-header"),
    )


def find_columns(
    table: Table, node: Column, time: Column, via: Column, outbreak: Column
) -> tuple[Table, ReadingColumns]:
    """The columns as named, or by their headings, or else as ``node,time[,via]``."""
    table = _join_dates_and_hours(table)
    named = {"node": node, "time": time, "via": via, "outbreak": outbreak}
    found: dict[str, int | None] = {
        role: table.named(name) for role, name in named.items() if name is not None
    }
    if len(set(found.values())) < len(found):
        raise InputError(f"{table.name}: one column is named for two purposes.")
    for role in ("outbreak", "as_of", "via", "earliest", "latest", "reached", "time", "node"):
        if role not in found:
            found[role] = table.find(role, taken=found.values())
    if found["reached"] is not None and not _holds_flags(table, found["reached"]):
        if found["time"] is None and holds_dates(table, found["reached"]):
            found["time"] = found["reached"]
        if any(found[role] is not None for role in ("time", "earliest", "latest")):
            found["reached"] = None

    free = [column for column in table.others(found.values()) if table.heading(column) or not table.headings]
    if (node_column := found.pop("node")) is None:
        table, node_column = _guess_nodes(table, free, found)
        free = [column for column in free if column != node_column]
    if all(found[role] is None for role in ("time", "earliest", "latest", "reached")):
        table, role, column = _guess_times(table, free)
        found[role] = column
        if not table.headings and via is None and time is None and node is None and len(free) > 1:
            found["via"] = free[1]
    if unused := [table.title(column) for column in table.others([node_column, *found.values()])]:
        table = table.noting(f"not used: {some(unused)}.")
    return table, ReadingColumns(node_column, **found)


def _guess_nodes(table: Table, free: list[int], found: dict[str, int | None]) -> tuple[Table, int]:
    possible = [column for column in free if not holds_dates(table, column)] or table.others(found.values())
    if not possible:
        raise InputError(
            f"{table.name} has no column of nodes. {table.contents()} Give {option_name('node_column')}."
        )
    if table.headings:
        table = table.noting(f"the nodes are taken from {table.title(possible[0])}.")
    return table, possible[0]


def _guess_times(table: Table, free: list[int]) -> tuple[Table, str, int]:
    possible = (
        ([column for column in free if holds_dates(table, column)] or free) if table.headings else free[:1]
    )
    if not table.headings and len(free) > 2:
        raise InputError(
            f"{table.name} has too many columns to go without a header. Add one, such as node,time."
        )
    if len(possible) == 1:
        column = possible[0]
        if _holds_flags(table, column) and not table.is_numeric(column):
            return table, "reached", column
        if not table.headings:
            return table, "time", column
        if not (_holds_flags(table, column) or closeness(table.heading(column), "count")):
            return table.noting(f"the times are taken from {table.title(column)}."), "time", column
    raise InputError(
        f"{table.name} does not say which column holds the times. {table.contents()} Give "
        f"{option_name('time_column')}, or head a column of yes and no 'reached'."
    )


def _join_dates_and_hours(table: Table) -> Table:
    """Make one column of a date and a time of day that stand in two."""
    texts = [column for column in table.others(()) if table.columns[column].dtype == pl.String]
    hours = [
        c
        for c in texts
        if table.columns[c].head(1000).str.contains(r"^\d\d?:\d\d([:.\s+\-Z]|[apAP]|$)").all()
    ]
    hours = [c for c in hours if closeness(table.heading(c), "time") or not table.headings]
    days = [column for column in texts if holds_dates(table, column)] if len(hours) == 1 else []
    if len(days) != 1 or days == hours:
        return table
    day, hour = table.columns[days[0]].str.strip_suffix(" 00:00:00"), table.columns[hours[0]]
    columns = [*table.columns]
    columns[days[0]] = pl.select(pl.coalesce(day + " " + hour, day, hour)).to_series()
    kept = [column for column in range(len(columns)) if column != hours[0]]
    headings = [table.headings[column] for column in kept] if table.headings else ()
    return replace(table, columns=[columns[column] for column in kept], headings=headings)


def _flag_texts(table: Table, column: int) -> list[str | None]:
    return [None if cell is None else str(cell).lower() for cell in table.columns[column].to_list()]


def _holds_flags(table: Table, column: int) -> bool:
    return set(_flag_texts(table, column)) <= {None, *_FLAGS}


def read_flags(table: Table, column: int) -> list[bool | None]:
    """A column of yes and no."""
    texts = _flag_texts(table, column)
    for row, text in enumerate(texts):
        if text is not None and text not in _FLAGS:
            raise InputError(f"{table.at(row)}: reached must be yes or no, not {text!r:.60}.")
    return [None if text is None else _FLAGS[text] for text in texts]
