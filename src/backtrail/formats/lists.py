"""The small tables that options take: nodes or links, alone or with a number each."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from .edge_lists import find_ends, link_layout
from .headers import Layout
from .names import closest
from .table import Column, Table
from .tables import read_table


def read_node_list(path: Any, **options: Any) -> list[Any]:
    r"""Read labels: one a line, all on one line, or the ``node`` column of a table.

    The options of these four readers are ``encoding``, ``sheet``, ``header`` and ``decimal``.

    Examples
    --------
    >>> from io import StringIO
    >>> read_node_list(StringIO("New York\n007\n"))
    ['New York', '007']
    """
    table = read_table(path, Layout(("node",), least=1, single_cells=True, spaced=False), **options)
    if not table.headings and len(table) == 1:
        return list(dict.fromkeys(table.labels(column)[0] for column in table.others(())))
    return list(dict.fromkeys(table.labels(_node_column(table), "node")))


def read_node_values(path: Any, *, column: Column = None, **options: Any) -> dict[Any, float]:
    """Read a number for each node, such as a prior or a cost, from `column` or the only one of numbers."""
    table = read_table(path, Layout(("node", "value"), [column], least=1), **options)
    nodes = _node_column(table)
    return _values(table, table.labels(nodes, "node").to_list(), column, [nodes])


def read_link_list(path: Any, **options: Any) -> list[tuple[Any, Any]]:
    """Read ``(source, target)`` pairs, in the order of the table."""
    return _links(read_table(path, link_layout(), **options))[0]


def read_link_values(path: Any, *, column: Column = None, **options: Any) -> dict[tuple[Any, Any], float]:
    """Read a number for each link, such as a chance or a cost, from `column` or the only one of numbers."""
    table = read_table(path, link_layout(column), **options)
    links, ends = _links(table)
    return _values(table, links, column, ends)


def _node_column(table: Table) -> int:
    return next(iter(closest(table.headings, "node")), 0)


def _links(table: Table) -> tuple[list[tuple[Any, Any]], tuple[int, int]]:
    _, (tail, head) = find_ends(table)
    return list(zip(table.labels(tail, "source"), table.labels(head, "target"), strict=True)), (tail, head)


def _values(table: Table, keys: list[Any], named: Column, taken: Sequence[int]) -> dict[Any, float]:
    others = table.others(taken)
    possible = others if len(others) == 1 else [column for column in others if table.is_numeric(column)]
    possible = (
        [table.named(named)] if named is not None else closest(table.headings, "value", taken) or possible
    )
    if len(possible) != 1:
        raise InputError(
            f"{table.name} must have one column of numbers, or head it 'value'. {table.contents()}"
        )
    numbers = table.numbers(possible[0])
    if not (finite := np.isfinite(numbers)).all():
        raise InputError(f"{table.at(int(finite.argmin()))}: {table.title(possible[0])} needs a number.")
    values: dict[Any, float] = {}
    for row, (key, number) in enumerate(zip(keys, numbers.tolist(), strict=True)):
        if values.setdefault(key, number) != number:
            raise InputError(f"{table.at(row)}: {key!r} is listed again with another number. Keep one.")
    return values
