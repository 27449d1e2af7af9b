"""Tables with a row for each link."""

import re
from typing import Any

import numpy as np
import polars as pl

from ..arrays import Floats, Ints, Label
from ..errors import InputError
from ..links import MEANINGS
from ..origin import some
from .draft import Draft
from .ends import lookalikes, number_ends
from .headers import Layout
from .names import choose_weights, closeness, meaning_of, option_name, words
from .table import Column, Table
from .times import holds_dates

_WEIGHT_OPTION = option_name("weight_column")
_END_OPTIONS = "--source-column and --target-column (source_column=, target_column=)"
_EPOCH_LIKE = 1e8  # Seconds since 1970 passed this in 1973.
_ONE_WAY, _TWO_WAY = ["directed", "true"], ["undirected", "mutual", "false"]

_Pairs = tuple[Ints, Ints]


def link_layout(*named: Column) -> Layout:
    """What a table of links holds."""
    return Layout(("source", "target", "weight", *MEANINGS), named)


def edge_list_draft(
    table: Table, weights: str | None, source: Column, target: Column, weight: Column
) -> Draft:
    """The network in a table of links."""
    if not len(table):
        raise InputError(f"{table.name} has a header but no links.")
    table, ends = find_ends(table, source, target)
    if not table.headings and source is None:
        _check_unnamed_columns(table)
    table, labels, tails, heads = _numbered(table, ends)
    if re.match(r"%\s*bip\b", "".join(table.comments[:1])) and np.isin(tails, heads).any():
        raise InputError(
            f"{table.name} is bipartite, and numbers its two kinds of node alike. Give them distinct labels."
        )
    directed, two_way, kind = _direction(table, ends)
    others = table.others([*ends, kind])
    if weights == "ignore":
        column = None
    elif weight is not None:
        column = table.named(weight)
    else:
        column = _weight_column(table, others, weights, (tails, heads))
        if column is not None and table.headings and not _names_weights(table.heading(column)):
            table = table.noting(f"the weights are taken from {table.title(column)}.")
    if column in ends:
        raise InputError(f"{table.name}: {table.title(column)} holds nodes, so it cannot hold weights too.")
    unused = [table.title(other) for other in others if other != column and not _is_row_number(table, other)]
    if unused and weights != "ignore":
        table = table.noting(f"not used: {some(unused)}.")
    return Draft(
        labels,
        tails,
        heads,
        values=None if column is None else table.numbers(column),
        meaning=None if column is None else meaning_of(table.heading(column)),
        directed=directed,
        two_way=two_way,
        notes=table.notes,
        origin=table.origin,
        where=table.at,
    )


def find_ends(table: Table, source: Column = None, target: Column = None) -> tuple[Table, tuple[int, int]]:
    """The columns of the links' ends: as named, or by their headings, or else the first two that can be."""
    times = [column for column in range(len(table.headings)) if _bounds_a_period(table, column)]
    tail = table.find("source", source, [*times, None if target is None else table.named(target)])
    head = table.find("target", target, [*times, tail])
    if tail is not None and head is not None and tail != head:
        return table, (tail, head)
    free = [column for column in table.others([tail, head, *times]) if not _is_something_else(table, column)]
    needed = (tail is None) + (head is None)
    if not needed or len(free) < needed:
        raise InputError(
            f"{table.name} needs a column of sources and one of targets. {table.contents()} Name them with "
            f"{_END_OPTIONS}, or give the separator with --format (format=)."
        )
    tail = free.pop(0) if tail is None else tail
    head = free.pop(0) if head is None else head
    if table.headings:
        if any(not table.is_numeric(column) for column in free):
            raise InputError(
                f"{table.name} does not say which columns are the links' ends. Give {_END_OPTIONS}."
            )
        table = table.noting(f"links lead from {table.title(tail)} to {table.title(head)}.")
    return table, (tail, head)


def _bounds_a_period(table: Table, column: int) -> bool:
    """Whether a heading such as ``from`` or ``end`` is about when a link was there, not where it leads."""
    heading = table.heading(column)
    if len(table.columns) < 4 or not (closeness(heading, "source") or closeness(heading, "target")):
        return False
    after_the_ends = words(heading) in (("start",), ("end",)) and table.is_numeric(column) and column >= 2
    return bool(closeness(heading, "time")) or holds_dates(table, column) or after_the_ends


def _is_row_number(table: Table, column: int) -> bool:
    return bool(table.headings) and (not table.heading(column) or closeness(table.heading(column), "id") > 1)


def _is_something_else(table: Table, column: int) -> bool:
    if len(table.columns) <= 2:
        return False
    roles = ("weight", "time", "type", *MEANINGS)
    return _is_row_number(table, column) or any(closeness(table.heading(column), role) > 1 for role in roles)


def _check_unnamed_columns(table: Table) -> None:
    """Without a header the first two columns are the ends. Refuse a table where that looks wrong."""
    extra = table.others((0, 1))
    if table.separator and (ragged := [column for column in extra if table.columns[column].has_nulls()]):
        filled = table.columns[ragged[0]].is_not_null()
        longer = 2 * filled.sum() <= len(table)
        raise InputError(
            f"{table.at(int((filled == longer).arg_true()[0]))} has {'more' if longer else 'fewer'} cells "
            f"than most. Put quotes around a label that holds {table.separator!r}, and give every link a "
            "weight or none. If each line is a node and its neighbours, give --format adjlist (format=)."
        )
    if 2 not in extra:
        return
    first, second, third = (set(cells.head(100_000)) for cells in table.columns[:3])
    if len(table) >= 10 and _overlap(second, third) > 0.3 and _overlap(first, second) < 0.1:
        raise InputError(
            f"{table.name} has no header, and its nodes seem to be in columns 2 and 3, as in 'time i j'. "
            f"Say which they are with {_END_OPTIONS}, by number."
        )
    if not table.is_numeric(2) and not table.columns[2].head(100).str.contains(r"^\d+[-/.]\w+[-/.]\d+").all():
        raise InputError(
            f"{table.at(0)}: the third cell, {table.columns[2][0]!r:.60}, is not a weight. Put quotes around "
            f"labels that hold {table.separator!r}, add a header, or give {_END_OPTIONS} by number."
        )


def _overlap(one: set[Any], other: set[Any]) -> float:
    return len(one & other) / len(one | other)


def _numbered(table: Table, ends: tuple[int, int]) -> tuple[Table, list[Label], Ints, Ints]:
    columns = [table.labels(ends[0], "source"), table.labels(ends[1], "target")]
    if not table.origin:
        return table, *number_ends(*columns)
    for one, other in ((0, 1), (1, 0)):  # pandas writes a column of whole numbers so if it ever had a gap.
        if _all_match(columns[one], r"^\d+\.0$") and _all_match(columns[other], r"^\d+$"):
            columns[one] = columns[one].str.strip_suffix(".0")
            table = table.noting(f"the '.0' is taken off the labels in {table.title(ends[one])}.")
    labels, tails, heads = number_ends(*columns)
    if alike := lookalikes(labels):
        table = table.noting(f"these labels are nearly the same, but are kept apart: {some(alike)}.")
    return table, labels, tails, heads


def _all_match(cells: pl.Series, pattern: str) -> bool:
    return (
        cells.head(100).n_unique() > 1
        and cells.head(100).str.contains(pattern).all()
        and cells.str.contains(pattern).all()
    )


def _direction(table: Table, ends: tuple[int, int]) -> tuple[bool | None, Any, int | None]:
    """What a column such as Gephi's ``Type`` or else a comment says; the two-way links; and that column."""
    for column in table.others(ends):
        cells = table.columns[column]
        if closeness(table.heading(column), "type") and cells.dtype in (pl.String, pl.Boolean):
            kinds = cells.cast(pl.String).str.to_lowercase().fill_null("")
            if kinds.is_in(_ONE_WAY + _TWO_WAY).all():
                two_way = kinds.is_in(_TWO_WAY).to_numpy()
                return not two_way.all(), two_way, column
    comments = "\n".join(table.comments).lower()
    if re.search(r"\b(un|non-?|not )directed\b|directed\W+(no|false)\b|^%\s*(sym|bip)\b", comments):
        return False, False, None
    return True if re.search(r"\bdirected\b|^%\s*asym\b", comments) else None, False, None


def _weight_column(table: Table, others: list[int], weights: str | None, pairs: _Pairs) -> int | None:
    if not table.headings:
        if 2 not in others or not table.is_numeric(2):
            return None
        konect = re.match(r"%\s*(a?sym|bip)\b", "".join(table.comments[:1]))
        if weights is None and not konect and _could_be_times(table.numbers(2), pairs):
            raise InputError(
                f"{table.name} has no header, and its third column could be weights or times. If they are "
                "weights, say what they mean with --weights (weights=); if times, give --weights ignore."
            )
        return 2
    found = choose_weights([table.heading(column) for column in others], weights, table.name, _WEIGHT_OPTION)
    if found is not None:
        return others[found]
    possible = [column for column in others if _could_be_weights(table, column, pairs)]
    if len(possible) > 1 and weights:
        rivals = some([table.title(column) for column in possible])
        raise InputError(
            f"{table.name} has several possible weights: {rivals}. Choose with {_WEIGHT_OPTION}."
        )
    return possible[0] if len(possible) == 1 else None


def _names_weights(heading: str) -> bool:
    return bool(meaning_of(heading) or closeness(heading, "weight"))


def _could_be_weights(table: Table, column: int, pairs: _Pairs) -> bool:
    """Whether a column of no known name could hold weights. A verb then asks what they mean."""
    heading = table.heading(column)
    if _is_row_number(table, column) or not table.is_numeric(column) or table.columns[column].has_nulls():
        return False
    if words(heading) in (("time",), ("t",)):  # How long a link takes, unless it is when the link was there.
        return not (_repeat(pairs) or table.numbers(column).min() >= _EPOCH_LIKE)
    return closeness(heading, "time") < 2


def _could_be_times(values: Floats, pairs: _Pairs) -> bool:
    rising = len(values) > 2 and values[0] < values[-1] and (np.diff(values) >= 0).all()
    return bool(values.min() >= _EPOCH_LIKE or (rising and _repeat(pairs)))


def _repeat(pairs: _Pairs) -> bool:
    return not np.diff(np.sort(pairs[0].astype(np.int64) << 32 | pairs[1])).all()
