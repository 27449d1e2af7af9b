"""`read_readings` and `read_outbreaks`: tables of nodes and times."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from ..errors import InputError, check_choice
from ..origin import some
from ..readings import Readings
from .dates import ORDERS, date_options
from .reading_columns import ReadingColumns, find_columns, read_flags, reading_layout
from .table import Column, Table
from .tables import read_table
from .times import read_time, read_times


def read_readings(path: Any, *, outbreak: Any = None, **options: Any) -> Readings:
    r"""Read when a spread reached the watched nodes. An empty time means watched, and not reached.

    The table has the columns ``node,time[,via]``, ``node,earliest,latest`` or ``node,reached``.

    Parameters
    ----------
    path
        A file, which may be packed; ``"-"`` for standard input; an open file; or a frame.
    outbreak
        Which outbreak to take from a table of many.
    **options
        Those of `read_outbreaks`: ``as_of``, ``unlisted``, ``reporting``, ``resolution``, ``date_order``,
        ``encoding`` and the rest.

    Examples
    --------
    >>> from io import StringIO
    >>> read_readings(StringIO("Village,Onset\nAby,3 March 2020\nBro,\n"), as_of="2020-03-11")
    <Readings: 1 of 2 nodes reached by 2020-03-11>
    """
    found = read_outbreaks(path, only=None if outbreak is None else [outbreak], **options)
    if len(found) > 1:
        names = some(list(map(str, found)))
        raise InputError(
            f"The readings hold {len(found):,} outbreaks: {names}. Choose with --outbreak (outbreak=)."
        )
    return next(iter(found.values()))


def read_outbreaks(
    path: Any,
    *,
    as_of: Any = None,
    unlisted: str = "unwatched",
    reporting: float | None = None,
    resolution: float | str | None = None,
    only: Any = None,
    date_order: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    node_column: Column = None,
    time_column: Column = None,
    via_column: Column = None,
    outbreak_column: Column = None,
) -> dict[Any, Readings]:
    """Read the readings of each outbreak in a table. Without an ``outbreak`` column the one name is ``""``.

    Parameters
    ----------
    path
        As for `read_readings`.
    as_of
        When the nodes were last read: one time, or a mapping from each outbreak to its own. By default
        the column ``as_of``, or else each outbreak's latest reading.
    unlisted, reporting, resolution
        As for `Readings`.
    only
        The names of the outbreaks to take; by default all.
    date_order
        ``"dmy"``, ``"mdy"`` or ``"ymd"``, needed only where the dates could be read in several orders.
    encoding, sheet, header, decimal
        The text's encoding, the workbook's sheet, whether there is a header, and the decimal mark.
    node_column, time_column, via_column, outbreak_column
        Columns by name, or by number from 1.
    """
    if date_order is not None:
        check_choice("date_order", date_order := str(date_order).lower(), ORDERS)
    named = (node_column, time_column, via_column, outbreak_column)
    table = read_table(
        path, reading_layout(*named), encoding=encoding, sheet=sheet, header=header, decimal=decimal
    )
    if not len(table):
        raise InputError(f"{table.name} has a header but no readings.")
    table, columns = find_columns(table, *named)
    rows = _Rows.of(table, columns, date_order, as_of)
    return {
        name: Readings(
            zip(_pick(rows.nodes, group), _pick(rows.values, group), strict=True),
            as_of=rows.as_of(as_of, name, group),
            via=rows.via(group),
            unlisted=unlisted,
            reporting=reporting,
            resolution=resolution,
            origin=table.origin,
            rows=table.lines[group].tolist(),
            notes=rows.notes,
        )
        for name, group in _groups(table, columns.outbreak, only).items()
    }


@dataclass(frozen=True)
class _Rows:
    """What each row of a table says, and how the table writes its times."""

    table: Table
    nodes: list[Any]
    values: list[Any]
    informers: list[Any] | None
    ends: list[Any] | None
    order: str | None
    notes: list[str]

    @staticmethod
    def of(table: Table, columns: ReadingColumns, order: str | None, as_of: Any) -> "_Rows":
        timed = {
            role: column
            for role in ("time", "earliest", "latest", "as_of")
            if (column := getattr(columns, role)) is not None
        }
        dated = isinstance(as_of, date) or (isinstance(as_of, str) and bool(date_options(as_of)))
        times = read_times(table, list(timed.values()), order, dated)
        cells = dict(zip(timed, times.columns, strict=True))
        nothing = [None] * len(table)
        values = cells.get("time", nothing)
        if "earliest" in cells or "latest" in cells:
            ranges = zip(cells.get("earliest", nothing), cells.get("latest", nothing), strict=True)
            values = [span if time is None else time for time, span in zip(values, ranges, strict=True)]
        if columns.reached is not None:
            has_times = bool(timed.keys() - {"as_of"})
            values = _with_flags(table, values, read_flags(table, columns.reached), has_times)
        nodes = table.labels(columns.node, "node").to_list()
        informers = None if columns.via is None else table.labels(columns.via).to_list()
        if informers and None not in informers and "NA" in informers and "NA" not in nodes:
            informers = [None if by == "NA" else by for by in informers]  # As R writes an empty cell.
            times.notes.append("A via of NA is read as empty.")
        return _Rows(
            table, nodes, values, informers, cells.get("as_of"), times.order, [*table.notes, *times.notes]
        )

    def via(self, group: list[int]) -> dict[Any, Any]:
        via: dict[Any, Any] = {}
        if self.informers is None:
            return via
        for row in group:
            by = self.informers[row]
            if by is not None and via.setdefault(self.nodes[row], by) != by:
                raise InputError(
                    f"{self.table.at(row)}: {self.nodes[row]!r} is listed again with another via. Keep one."
                )
        return via

    def as_of(self, given: Any, outbreak: Any, group: list[int]) -> Any:
        if isinstance(given, Mapping):
            keys = [outbreak] if outbreak in given else [key for key in given if str(key) == str(outbreak)]
            if not keys:
                raise InputError(f"as_of gives no time for the outbreak {outbreak!r}. Add one.")
            given = given[keys[0]]
        if given is not None or self.ends is None:
            dated = any(isinstance(self.values[row], date) for row in group)
            return read_time("as_of", given, self.order, self.table.decimal, dated)
        ends = {self.ends[row]: row for row in reversed(group) if self.ends[row] is not None}
        if len(ends) > 1:
            raise InputError(
                f"{self.table.at(max(ends.values()))}: as_of differs within an outbreak. For a node "
                "last checked at its own time, put that under 'earliest' and leave 'latest' empty."
            )
        return next(iter(ends), None)


def _pick(values: list[Any], rows: list[int]) -> list[Any]:
    return [values[row] for row in rows]


def _with_flags(table: Table, values: list[Any], flags: list[bool | None], timed: bool) -> list[Any]:
    """Let a column of yes and no speak for the rows that have no time."""
    merged = []
    for row, (value, flag) in enumerate(zip(values, flags, strict=True)):
        arrival = value[1] if isinstance(value, tuple) else value
        if flag is None and not timed:
            raise InputError(f"{table.at(row)}: reached is empty. Write yes or no, or remove the row.")
        if flag is False and arrival is not None:
            raise InputError(
                f"{table.at(row)}: the node is marked as not reached, yet has a time. Correct one."
            )
        if flag and arrival is None and value not in (None, (None, None)):
            raise InputError(f"{table.at(row)}: the node is marked as reached, so give its latest time too.")
        merged.append(True if flag and arrival is None else value)
    return merged


def _groups(table: Table, column: int | None, only: Any) -> dict[Any, list[int]]:
    """The rows of each outbreak, in the order of the table."""
    groups: dict[Any, list[int]] = defaultdict(list)
    for row, name in enumerate([""] * len(table) if column is None else table.labels(column, "outbreak")):
        groups[name].append(row)
    if only is None:
        return groups
    by_text = {str(name): name for name in groups}
    wanted = [only] if isinstance(only, str) else list(map(str, only))
    if missing := [name for name in wanted if name not in by_text]:
        held = "It has no outbreak column" if column is None else f"It has {some(list(by_text))}"
        raise InputError(f"{table.name} has no outbreak {missing[0]!r}. {held}.")
    return {by_text[name]: groups[by_text[name]] for name in wanted}
