"""Networks as matrices: labelled tables, and SciPy and NumPy arrays."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from ..arrays import Bools, Floats
from ..errors import InputError
from ..origin import some
from .draft import Draft
from .headers import under_header
from .limits import MOST_NODES, check_limit
from .table import Table
from .text import unguarded

_MOST_TITLES = 10
_TOTAL = re.compile(r"(?i:(grand )?totals?|sum)|All")


def matrix_draft(table: Table, certain: bool) -> Draft | None:
    """The network in an adjacency or origin-destination table, whose rows lead to its columns.

    Unless it is `certain` to be one, it must have much the same labels along both sides.
    """
    width = len(table.columns)
    if not certain and (width < 3 or len(table) > 2 * width + _MOST_TITLES):
        return None
    if not table.headings and _is_bare_matrix(table, certain):
        if not certain:
            raise InputError(
                f"{table.name} looks like a matrix without labels. Label its rows and columns, or give "
                "--format matrix (format=) to number them from 1. For a list of links, add a header."
            )
        labels = [str(node) for node in range(1, width + 1)]
        return _from_cells(table, labels, labels, 0)
    if not table.headings:
        tops = (i for i, row in enumerate(table.head(_MOST_TITLES)) if None not in row[1:])
        top = next(tops, None)
        if top is None or width < 2:
            return None
        table = under_header(table, top) if certain or _has_matrix_labels(table, top) else table
    elif not (certain or _overlap(table.headings[1:], table.columns[0].to_list())):
        return None
    if (
        len(table.headings) < 2
        or not len(table)
        or not (certain or all(map(table.is_numeric, _holding_numbers(table))))
    ):
        return None
    rows = table.labels(0, "row's label").to_list()
    across = pl.Series(table.headings[1:], dtype=pl.String)
    typed = {str(label): label for label in rows}
    columns = [typed.get(text, text) for text in (unguarded(across) if table.separator else across)]
    return _from_cells(table, rows, columns, 1)


def _holding_numbers(table: Table) -> list[int]:
    """The columns of values that are more than dashes and flags."""
    plain = [c for c in table.others([0]) if table.columns[c].dtype != pl.Boolean]
    texts = [c for c in plain if table.columns[c].dtype == pl.String]
    return [c for c in plain if c not in texts or table.columns[c].str.contains(r"\d").any()]


def _overlap(across: Any, down: Any) -> bool:
    across, down = set(map(str, across)), set(map(str, down))
    numbered = all(label.isdigit() for label in across)  # As the columns of any unnamed frame are.
    return len(across & down) >= max(2, len(across | down) * (1 if numbered else 0.5))


def _has_matrix_labels(table: Table, top: int) -> bool:
    corner, *across = (cells[top] for cells in table.columns)
    down = table.columns[0][top + 1 :].to_list()
    # The first link of a short list could pass for labels, but then its source would be a label too.
    return _overlap(across, down) and (corner is None or not (corner[-1].isdigit() or corner in down))


def _is_bare_matrix(table: Table, certain: bool) -> bool:
    if len(table) != len(table.columns) or not all(
        x.str.contains(r"^[-+.,\deE]+$").all() for x in table.columns
    ):
        return False
    if any(cells.has_nulls() for cells in table.columns):
        return False
    return certain or len(table) > 4 or not any(table.numbers(i)[i] for i in range(len(table)))


def _from_cells(table: Table, rows: list[Any], columns: list[Any], skipped: int) -> Draft:
    for side, names in (("row", rows), ("column", columns)):
        if len(set(names)) < len(names):
            raise InputError(f"{table.name} has two {side}s with the same label. Merge or rename them.")
        if names and _TOTAL.fullmatch(str(names[-1])):
            raise InputError(
                f"{table.name} has a {side} of totals, which would be read as a node. Remove it."
            )
    table = table.noting("read as a matrix, whose rows lead to its columns.")
    if lone := sorted(map(repr, set(rows) ^ set(columns))):
        table = table.noting(f"on only one side of the matrix: {some(lone)}.")
    values = _values(table, skipped)
    position = {label: i for i, label in enumerate(dict.fromkeys(rows + columns))}
    tails, across = np.nonzero(np.isfinite(values) & (values != 0))
    heads = np.array([position[label] for label in columns], dtype=np.intp)[across]
    draft = Draft(
        list(position),
        tails,
        heads,
        values[tails, across],
        notes=table.notes,
        origin=table.origin,
        where=lambda link: table.at(int(tails[link])),
    )
    half_filled = rows == columns and len(rows) > 2 and _is_triangle(~np.isnan(values))
    return replace(draft, directed=False, two_way=True) if half_filled else by_symmetry(draft)


def _values(table: Table, skipped: int) -> Floats:
    """The cells as numbers. Text is read all at once, since any cell may settle the decimal mark."""
    columns = table.columns[skipped:]
    if any(cells.dtype != pl.String for cells in columns):
        return np.column_stack([table.numbers(column) for column in range(skipped, len(table.columns))])
    cells, lines = pl.concat([cells.rename("") for cells in columns]), np.tile(table.lines, len(columns))
    stacked = replace(table, columns=[cells], lines=lines, headings=["values"])
    return stacked.numbers(0).reshape(len(columns), len(table)).T


def _is_triangle(filled: Bools) -> bool:
    """Whether one half is all filled in and the other left blank, as in a table of distances."""
    above = np.triu_indices(len(filled), 1)
    upper, lower = filled[above], filled.T[above]
    return bool((upper.all() and not lower.any()) or (lower.all() and not upper.any()))


def by_symmetry(draft: Draft) -> Draft:
    """A matrix is undirected if it is symmetric."""
    tails, heads, n = draft.tails.astype(np.int64), draft.heads.astype(np.int64), len(draft.labels)
    forward, backward = tails * n + heads, heads * n + tails
    one, other = np.argsort(forward), np.argsort(backward)
    symmetric = np.array_equal(forward[one], backward[other]) and (
        draft.values is None or np.allclose(draft.values[one], draft.values[other], rtol=1e-9, atol=0)
    )
    return replace(draft, directed=not symmetric)


def array_draft(matrix: Any) -> Draft:
    """The network in a sparse or dense matrix."""
    from scipy.sparse import coo_array, issparse

    matrix = matrix if issparse(matrix) else np.asarray(matrix)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"An adjacency matrix must be square and hold real numbers, but this has the shape "
            f"{matrix.shape} and holds {matrix.dtype}. For a list of links, use Network.from_links."
        )
    check_limit("The matrix", matrix.shape[0], MOST_NODES, "nodes")
    entries = coo_array(matrix, dtype=float, copy=True).tocsr().tocoo()  # Sums repeats.
    entries.eliminate_zeros()
    values = None if matrix.dtype == bool else entries.data
    return by_symmetry(Draft(range(matrix.shape[0]), entries.row, entries.col, values))
