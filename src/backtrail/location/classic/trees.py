"""Shortest-path trees, grown in reusable room so that a small one costs little."""

from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...compiled import inlined, subroutine
from ...network import Adjacency
from ...simulation.heap import pop, push

NO_LENGTHS: Floats = np.empty(0)
"""In place of a length for each arc: count hops."""

NO_INFORMERS: Ints = np.empty(0, np.int32)
"""In place of an informer for each node: any neighbour may be the parent."""


class Tree(NamedTuple):
    """Room for one tree. After `grow` has returned ``size``, ``order[:size]`` lists it by distance.

    `parents` and `arcs` hold how each of those nodes was entered.
    """

    distances: Floats
    parents: Ints
    arcs: Ints
    order: Ints
    touched: Ints
    keys: Floats
    items: Ints

    @classmethod
    def room(cls, adjacency: Adjacency, lengths: Floats) -> "Tree":
        """Room for trees on these arcs."""
        n = len(adjacency.indptr) - 1
        parents, arcs, order = np.empty((3, n), np.int32)
        heap = len(lengths) + 1
        touched = np.zeros(1, np.int64)
        return cls(
            np.full(n, np.inf), parents, arcs, order, touched, np.empty(heap), np.empty(heap, np.int32)
        )


@subroutine
def grow(
    adjacency: Adjacency, lengths: Floats, informers: Ints, wanted: Bools, count: int, root: int, tree: Tree
) -> int:
    """Grow a tree from `root` until it holds `count` of the `wanted` nodes, or can grow no more.

    Return its size. A node with an informer (not -1) can be entered only from that. Among equally
    short paths the first found is kept, and neighbours are tried in the order of their numbers.
    """
    for position in range(tree.touched[0]):
        tree.distances[tree.order[position]] = np.inf
    tree.distances[root], tree.parents[root] = 0.0, -1
    if len(lengths):
        size = _by_length(adjacency, lengths, informers, wanted, count, root, tree)
    else:
        size = _by_hops(adjacency, informers, wanted, count, root, tree)
    tree.touched[0] = size
    return size


@inlined
def _may_enter(informers: Ints, node: int, parent: int) -> bool:
    return len(informers) == 0 or informers[node] < 0 or informers[node] == parent


@inlined
def _by_hops(adjacency: Adjacency, informers: Ints, wanted: Bools, count: int, root: int, tree: Tree) -> int:
    distances, order = tree.distances, tree.order
    order[0] = root
    front, size = 0, 1
    count -= wanted[root]
    while front < size and count:
        node = order[front]
        front += 1
        for entry in range(adjacency.indptr[node], adjacency.indptr[node + 1]):
            other = np.uint32(adjacency.nodes[entry])  # Unsigned, so that indexing skips a test.
            if distances[other] == np.inf and _may_enter(informers, other, node):
                distances[other], tree.parents[other] = distances[node] + 1, node
                order[size] = other
                size += 1
                count -= wanted[other]
    return size


@inlined
def _by_length(
    adjacency: Adjacency, lengths: Floats, informers: Ints, wanted: Bools, count: int, root: int, tree: Tree
) -> int:
    distances, keys, items = tree.distances, tree.keys, tree.items
    waiting, size = push(keys, items, 0, 0.0, root), 0
    while waiting and count:
        distance, node = keys[0], items[0]
        waiting = pop(keys, items, waiting)
        if distance > distances[node]:
            continue
        tree.order[size] = node
        size += 1
        count -= wanted[node]
        for entry in range(adjacency.indptr[node], adjacency.indptr[node + 1]):
            other, arc = adjacency.nodes[entry], adjacency.arcs[entry]
            offer = distance + lengths[arc]
            if offer < distances[other] and _may_enter(informers, other, node):
                distances[other], tree.parents[other], tree.arcs[other] = offer, node, arc
                waiting = push(keys, items, waiting, offer, other)
    for place in range(waiting):  # Nodes that were only glimpsed are not in the tree.
        if keys[place] == distances[items[place]]:
            distances[items[place]] = np.inf
    return size
