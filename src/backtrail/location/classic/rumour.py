"""Rumour centrality."""

import math

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import inlined, kernel
from ...errors import InputError
from ...network import Adjacency
from ..query import Estimate, Query
from .common import answer, check_work, score_in_parts
from .snapshot import both_ways, induced, pieces_of, reached_nodes, snapshot_notes
from .trees import NO_INFORMERS, NO_LENGTHS, Tree, grow


def rumour_centrality(query: Query) -> Estimate:
    """The log of the number of orders in which the reached nodes could have been reached from each.

    Where they hold cycles, orders are counted on the candidate's breadth-first tree. Shah and Zaman,
    IEEE Trans. Inf. Theory 57, 5163 (2011).
    """
    network, reached = query.network, reached_nodes(query)
    if pieces := pieces_of(both_ways(network)[reached][:, reached]).max():
        raise InputError(
            f"Rumour centrality needs a snapshot whose reached nodes are connected, but these lie in "
            f"{pieces + 1:,} pieces. Use the method bayes, jordan or lpsi."
        )
    among, n = induced(network.outgoing, reached), len(reached)
    scores = np.full(network.n_nodes, -np.inf)
    if not network.directed and len(among.nodes) == 2 * (n - 1):
        scores[reached] = _on_tree(among)
    else:
        check_work(query, n * len(among.nodes), "lpsi or netsleuth")
        scores[reached] = score_in_parts(
            lambda roots: _log_orders(among, roots, Tree.room(among, NO_LENGTHS), np.empty(n, np.int32)),
            np.arange(n, dtype=np.int32),
            len(among.nodes),
        )
    return answer(query, scores.round(10), snapshot_notes(query, uses_direction=True))


def _on_tree(among: Adjacency) -> Floats:
    """On a tree, one node's count gives all the others."""
    tree, sizes = Tree.room(among, NO_LENGTHS), np.empty(len(among.indptr) - 1, np.int32)
    (first,) = _log_orders(among, np.zeros(1, np.int32), tree, sizes)
    return _move_root(tree, sizes, first)


@kernel
def _log_orders(among: Adjacency, roots: Ints, tree: Tree, sizes: Ints) -> Floats:
    """The last root's tree, and the sizes of its branches, are left in `tree` and `sizes`."""
    n = len(sizes)
    scores, everyone = np.full(len(roots), -np.inf), np.ones(n, np.bool_)
    for i in range(len(roots)):
        if grow(among, NO_LENGTHS, NO_INFORMERS, everyone, n, roots[i], tree) == n:
            scores[i] = math.lgamma(n) - _log_branches(tree, sizes)
    return scores


@inlined
def _log_branches(tree: Tree, sizes: Ints) -> float:
    """The log of the product of the sizes of all branches below the root."""
    for node in range(len(sizes)):
        sizes[node] = 1
    total, product = 0.0, 1.0
    for position in range(len(sizes) - 1, 0, -1):
        node = tree.order[position]
        sizes[tree.order[tree.above[node]]] += sizes[node]
        product *= sizes[node]
        if product > 1e200:  # One logarithm for many factors.
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


@kernel
def _move_root(tree: Tree, sizes: Ints, first: float) -> Floats:
    n = len(sizes)
    scores = np.full(n, first)
    for position in range(1, n):
        node = tree.order[position]
        scores[node] = scores[tree.order[tree.above[node]]] + math.log(sizes[node] / (n - sizes[node]))
    return scores
