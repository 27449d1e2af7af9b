"""Matrix Market files, including those whose banner is slightly wrong or missing."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from ..arrays import Floats, Ints
from ..errors import InputError
from .delimited import split_table, text_lines
from .draft import Draft
from .limits import MOST_LINKS, check_claimed_nodes, check_limit
from .matrices import by_symmetry
from .source import Source
from .table import Table


def market_draft(source: Source) -> Draft:
    """The network in a Matrix Market file. Its nodes are numbered from 1."""
    table = split_table(text_lines(source), " ", source)
    banner = "".join(table.comments[:1]).lower().split()
    dense, symmetric = "array" in banner, bool({"symmetric", "hermitian"} & set(banner))
    if odd := {"complex", "skew-symmetric"} & set(banner):
        raise InputError(f"{source.name} holds a {odd.pop()} matrix, which is not a network.")
    n, count = _size(table, dense, symmetric, len(source.data))
    table = table.rows(slice(1, None))
    if len(table) != count:
        raise InputError(
            f"{source.name} says that it has {count:,} entries, but has {len(table):,}. Is it cut short?"
        )
    values: Floats | None
    if dense:
        heads, tails = np.triu_indices(n) if symmetric else np.divmod(np.arange(count), n)
        values = table.numbers(0)
    else:
        tails, heads = (_nodes(table, column, n) for column in (0, 1))
        values = table.numbers(2) if "pattern" not in banner and 2 in table.others(()) else None
    if values is not None and not (kept := values != 0).all():
        table, tails, heads, values = table.rows(kept), tails[kept], heads[kept], values[kept]
    labels = [str(node) for node in range(1, n + 1)]
    draft = Draft(labels, tails, heads, values, origin=source.origin, where=table.at)
    if symmetric:
        return replace(draft, directed=False, two_way=True)
    return by_symmetry(draft) if "general" in banner else draft


def _size(table: Table, dense: bool, symmetric: bool, size: int) -> tuple[int, int]:
    cells = [cell for cell in table.head(1)[0] if cell]
    if len(cells) != (2 if dense else 3) or not all(re.fullmatch("[0-9]{1,30}", cell) for cell in cells):
        raise InputError(f"{table.at(0)} must give the matrix's rows, columns and entries, as whole numbers.")
    n, columns, *entries = map(int, cells)
    if n != columns:
        raise InputError(
            f"{table.at(0)}: the matrix is {n:,} by {columns:,}, but a network's must be square."
        )
    count = entries[0] if entries else n * (n + 1) // 2 if symmetric else n * n
    check_claimed_nodes(table.name, n, size)
    check_limit(table.name, count, MOST_LINKS, "links by its header")
    return n, count


def _nodes(table: Table, column: int, n: int) -> Ints:
    nodes = table.columns[column].cast(pl.Int64, strict=False).fill_null(0).to_numpy()
    if (outside := (nodes < 1) | (nodes > n)).any():
        raise InputError(
            f"{table.at(int(outside.argmax()))}: an entry's row and column must be from 1 to {n}."
        )
    return nodes - 1
