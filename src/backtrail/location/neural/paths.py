"""Algorithm 1 of NN-DCCF: from the observers' times and directions to paths.

A path is held as one integer, whose digits in base ``n_nodes + 1`` are its nodes plus one, first node
first. So a longer path is a larger number, and 0 is the empty path that pads an area.
"""

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...compiled import inlined, kernel
from ...network import Network

LONGEST_PATH = 4
"""The most nodes in a path, as in the paper."""


class PathTable(NamedTuple):
    """The paths of many spreads, with each distinct path held once.

    `paths` rises from the empty path. `rows` is a CSR matrix with a row for each area of each spread, in the
    order of `find_paths`, and a column for each of `paths`. A row's entries keep the order of its paths.
    """

    paths: Ints
    rows: Any

    @classmethod
    def of(cls, found: Ints) -> "PathTable":
        """From the result of `find_paths`."""
        present = found > 0
        paths, columns = np.unique(np.append(0, found[present]), return_inverse=True)
        return cls._from_rows(paths, columns[1:], present.sum(axis=2).ravel())

    @classmethod
    def joined(cls, tables: list["PathTable"]) -> "PathTable":
        """The spreads of all `tables`, one after another."""
        paths = np.unique(np.concatenate([table.paths for table in tables]))
        columns = [np.searchsorted(paths, own).astype(np.int32)[rows.indices] for own, rows in tables]
        counts = [np.diff(table.rows.indptr) for table in tables]
        return cls._from_rows(paths, np.concatenate(columns), np.concatenate(counts))

    @classmethod
    def _from_rows(cls, paths: Ints, columns: Ints, counts: Ints) -> "PathTable":
        from scipy.sparse import csr_matrix  # Unlike csr_array, it narrows its indices to 32 bits.

        parts = np.ones(len(columns), np.int8), columns, np.append(0, np.cumsum(counts))
        return cls(paths, csr_matrix(parts, shape=(len(counts), len(paths))))

    def select(self, spreads: Ints, n_areas: int) -> "PathTable":
        """The numbered spreads, with the same columns."""
        return PathTable(self.paths, self.rows[(spreads[:, None] * n_areas + np.arange(n_areas)).ravel()])

    def compacted(self) -> "PathTable":
        """Without the paths that no row holds."""
        used = np.zeros(len(self.paths), dtype=bool)
        used[0] = used[self.rows.indices] = True
        columns = np.cumsum(used, dtype=np.int32) - 1
        return self._from_rows(self.paths[used], columns[self.rows.indices], np.diff(self.rows.indptr))


@kernel
def find_paths(
    indptr: Ints, members: Ints, times: Floats, via: Ints, length: int, count: int, outside: bool
) -> Ints:
    """The paths of each spread, as spreads x areas x `count`: earliest area first, longest path first.

    Area ``a`` is ``members[indptr[a]:indptr[a + 1]]``. `times` and `via` are spreads x nodes. A path keeps
    its first `length` nodes. With `outside`, it begins at the node that informed the area.
    """
    n_areas, n = len(indptr) - 1, times.shape[1]
    paths = np.zeros((len(times), n_areas, count), np.int64)
    inside = np.zeros(n, np.bool_)
    trail, found, means = np.empty(n + 1, np.int64), np.empty(n, np.int64), np.empty(n_areas)
    for run in range(len(times)):
        for area in range(n_areas):
            means[area] = _mean_time(times[run], members[indptr[area] : indptr[area + 1]])
        for place, area in enumerate(np.argsort(means, kind="mergesort")):
            nodes = members[indptr[area] : indptr[area + 1]]
            for node in nodes:
                inside[node] = times[run, node] < np.inf
            for i, node in enumerate(nodes):
                found[i] = _trace(node, via[run], inside, length, outside, trail)
            for node in nodes:
                inside[node] = False
            _keep_largest(found[: len(nodes)], paths[run, place])
    return paths


@inlined
def _mean_time(times: Floats, nodes: Ints) -> float:
    total, reached = 0.0, 0
    for node in nodes:
        if times[node] < np.inf:
            total += times[node]
            reached += 1
    return total / reached if reached else np.inf


@inlined
def _trace(node: int, via: Ints, inside: Bools, length: int, outside: bool, trail: Ints) -> int:
    """The front of the path that led to `node`, or 0 if it has fewer than two nodes."""
    steps = 0
    while node >= 0 and inside[node] and steps < len(via):  # A user's directions may run in a circle.
        trail[steps], node = node, via[node]
        steps += 1
    if outside and steps and node >= 0:
        trail[steps] = node
        steps += 1
    path = 0
    for step in range(min(steps, length)):
        path = path * (len(via) + 1) + trail[steps - 1 - step] + 1
    return path if steps > 1 else 0


@inlined
def _keep_largest(values: Ints, kept: Ints) -> None:
    """Fill `kept`, which holds zeros, with the largest distinct `values` in falling order."""
    size = 0
    for value in values:
        place = 0
        while place < size and kept[place] > value:
            place += 1
        if place < len(kept) and kept[place] != value:
            size = min(size + 1, len(kept))
            for later in range(size - 1, place, -1):
                kept[later] = kept[later - 1]
            kept[place] = value


def nodes_of(paths: Ints, n_nodes: int, length: int) -> Ints:
    """The nodes of each path plus one, as paths x `length`, padded with zeros at the end."""
    powers = (n_nodes + 1) ** np.arange(length, dtype=np.int64)
    lengths = np.maximum(np.searchsorted(powers, paths, side="right"), 1)
    return (paths * powers[length - lengths])[:, None] // powers[::-1] % (n_nodes + 1)


def draw_paths(network: Network, count: int, rng: np.random.Generator) -> Ints:
    """Random paths of 2 to 4 distinct nodes, in the form that `nodes_of` gives."""
    indptr, heads, _ = network.outgoing
    choices = np.diff(indptr)
    node = rng.choice(np.flatnonzero(choices), count)
    lengths = rng.integers(2, LONGEST_PATH + 1, count)
    paths = np.zeros((count, LONGEST_PATH), np.int64)
    going = np.ones(count, dtype=bool)
    for step in range(LONGEST_PATH):
        going &= (step < lengths) & (paths != node[:, None] + 1).all(axis=1)
        paths[going, step] = node[going] + 1
        going &= choices[node] > 0
        node[going] = heads[indptr[node[going]] + rng.integers(choices[node[going]])]
    return paths
