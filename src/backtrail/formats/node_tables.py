"""The table of nodes that may come with a network."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from ..arrays import Floats, Label
from ..errors import InputError
from ..labels import LabelIndex
from ..origin import counted, some
from .draft import Draft
from .frames import is_frame
from .graphs import NODE_VALUES
from .headers import Layout
from .names import closeness, closest
from .table import Table
from .tables import read_table

_LAYOUT = Layout(("node", *NODE_VALUES), least=1, single_cells=True, spaced=False)


def with_nodes(draft: Draft, nodes: Any, encoding: str, decimal: str | None) -> Draft:
    """Add a node table's isolated nodes and values, or just the labels in an iterable."""
    index = LabelIndex(draft.labels)
    if isinstance(nodes, Iterable) and not (
        isinstance(nodes, str | PathLike) or is_frame(nodes) or hasattr(nodes, "read")
    ):
        return _joined(draft, index, list(dict.fromkeys(nodes)), {}, "nodes")
    table = read_table(nodes, _LAYOUT, encoding=encoding, decimal=decimal)
    if not table.headings and len(table.columns) > 1:
        raise InputError(f"{table.name} needs a header, naming node and any of {', '.join(NODE_VALUES)}.")
    column = _label_column(table, index)
    labels = table.labels(column, "node").to_list()
    values = {
        role: _checked(table, found[0], role)
        for role in NODE_VALUES
        if (found := closest(table.headings, role, [column]))
    }
    draft = replace(draft, notes=draft.notes + table.notes)
    if draft.origin and table.origin:
        draft = replace(draft, origin=replace(draft.origin, companions=(table.origin,)))
    return _joined(draft, index, labels, values, table.name)


def _label_column(table: Table, index: LabelIndex) -> int:
    """Of columns such as ``Id`` and ``Label``, the one that the links use."""
    rivals = [column for column in table.others(()) if closeness(table.heading(column), "node")] or [0]
    matched = [np.count_nonzero(index.find_all(table.labels(column).to_list())[0] >= 0) for column in rivals]
    if not max(matched):
        raise InputError(f"{table.name} names none of the network's nodes. Head their column 'node'.")
    return rivals[int(np.argmax(matched))]


def _checked(table: Table, column: int, role: str) -> Floats:
    values = table.numbers(column)
    if role in ("population", "prior") and (unfit := (values < 0) | np.isinf(values)).any():
        raise InputError(f"{table.at(int(unfit.argmax()))}: a {role} must be finite and not negative.")
    return values


def _joined(
    draft: Draft, index: LabelIndex, labels: list[Label], values: dict[str, Floats], name: str
) -> Draft:
    nodes, loose = index.find_all(labels)
    # A label that resembles a node which the table also lists exactly is another node.
    exact = set(np.delete(nodes, loose).tolist()) if loose else set()
    nodes[[entry for entry in loose if nodes[entry] in exact]] = -1
    notes = list(draft.notes)
    if pairs := [
        f"{labels[entry]!r} to {draft.labels[nodes[entry]]!r}" for entry in loose if nodes[entry] >= 0
    ]:
        notes.append(
            f"Matched labels in the node table that differ only in case, spacing or '.0': {some(pairs)}."
        )
    new = [labels[entry] for entry in np.flatnonzero(nodes < 0).tolist()]
    nodes[nodes < 0] = len(draft.labels) + np.arange(len(new))
    if new:
        notes.append(
            f"The node table adds {counted(len(new), 'node')} with no links: {some(list(map(repr, new)))}."
        )
    everyone = [*draft.labels, *new]
    if twice := [
        label for label, rows in Counter(everyone[node] for node in nodes.tolist()).items() if rows > 1
    ]:
        raise InputError(f"{name} lists {twice[0]!r} twice. Keep one row for each node.")
    padding = np.full(len(new), np.nan)
    node_values = {role: np.r_[column, padding] for role, column in draft.node_values.items()}
    for role, column in values.items():
        node_values[role] = np.full(len(everyone), np.nan)
        node_values[role][nodes] = column
    return replace(draft, labels=everyone, node_values=node_values, notes=tuple(notes))
