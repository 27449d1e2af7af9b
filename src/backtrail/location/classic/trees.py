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


OUTSIDE = 2**31 - 1
"""In `Tree.above`: the node is not in the tree."""


class Tree(NamedTuple):
    """Room for one tree. After `grow` has returned ``size``, ``order[:size]`` lists it by distance.

    The parent of each of those nodes but the root is ``order[above[node]]``. A tree grown by lengths
    also has each node's `distances` and the `arcs` that enter them.
    """

    order: Ints
    above: Ints
    size: Ints
    distances: Floats
    arcs: Ints
    keys: Floats
    items: Ints

    @classmethod
    def room(cls, adjacency: Adjacency, lengths: Floats) -> "Tree":
        """Room for trees on these arcs."""
        n, offers = len(adjacency.indptr) - 1, len(lengths) + 1
        order, above = np.empty(n + 1, np.int32), np.full(n, OUTSIDE, np.int32)
        heap = np.empty(offers), np.empty(offers, np.int32)
        return cls(order, above, np.zeros(1, np.int64), np.empty(n), np.empty(n, np.int32), *heap)


@subroutine
def grow(
    adjacency: Adjacency, lengths: Floats, informers: Ints, wanted: Bools, count: int, root: int, tree: Tree
) -> int:
    """Grow a tree from `root` until it holds `count` of the `wanted` nodes, or can grow no more.

    Return its size. A node with an informer (not -1) can be entered only from that. Among equally
    short paths the first found is kept, and neighbours are tried in the order of their numbers.
    """
    for position in range(tree.size[0]):
        tree.above[np.uint32(tree.order[position])] = OUTSIDE
    tree.above[root] = -1
    if len(lengths):
        size = _by_length(adjacency, lengths, informers, wanted, count, root, tree)
    else:
        size = _by_hops(adjacency, informers, wanted, count, root, tree)
    tree.size[0] = size
    return size


@inlined
def _may_enter(informers: Ints, node: int | np.uint32, parent: int | np.uint32) -> bool:
    return len(informers) == 0 or informers[node] < 0 or informers[node] == parent


@inlined
def _by_hops(adjacency: Adjacency, informers: Ints, wanted: Bools, count: int, root: int, tree: Tree) -> int:
    # Whether a neighbour is new cannot be predicted, so there is no branch on it: the first node to
    # find it has the least position. Indices are unsigned, which spares a test for negative ones.
    order, above, (indptr, nodes, _) = tree.order, tree.above, adjacency
    order[0] = root
    front, size = 0, 1
    count -= wanted[root]
    while front < size and count:
        node = np.uint32(order[front])
        for entry in range(np.uint32(indptr[node]), np.uint32(indptr[node + 1])):
            other = np.uint32(nodes[entry])
            if _may_enter(informers, other, node):
                earlier = above[other]
                above[other], order[np.uint32(size)] = min(earlier, front), other
                size += earlier == OUTSIDE
                count -= (earlier == OUTSIDE) & wanted[other]
        front += 1
    return size


@inlined
def _by_length(
    adjacency: Adjacency, lengths: Floats, informers: Ints, wanted: Bools, count: int, root: int, tree: Tree
) -> int:
    order, above, _, distances, arcs, keys, items = tree
    distances[root] = 0.0
    waiting, size = push(keys, items, 0, 0.0, root), 0
    while waiting and count:
        distance, node = keys[0], items[0]
        waiting = pop(keys, items, waiting)
        if distance > distances[node]:
            continue
        for entry in range(adjacency.indptr[node], adjacency.indptr[node + 1]):
            other, arc = adjacency.nodes[entry], adjacency.arcs[entry]
            offer, best = distance + lengths[arc], np.inf if above[other] == OUTSIDE else distances[other]
            if offer < best and _may_enter(informers, other, node):
                distances[other], above[other], arcs[other] = offer, size, arc
                waiting = push(keys, items, waiting, offer, other)
        order[size] = node
        size += 1
        count -= wanted[node]
    for place in range(waiting):  # Nodes that were only glimpsed are not in the tree.
        if keys[place] == distances[items[place]]:
            above[items[place]] = OUTSIDE
    return size
