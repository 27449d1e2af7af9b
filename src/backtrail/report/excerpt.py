"""The part of a network that is worth drawing. Finding it takes a bounded time at any size."""

from typing import NamedTuple

import numpy as np

from ..arrays import Ints
from ..network import Network

ROOT, UNSEEN = -1, -2

_MOST_ARCS = 4_000_000
_ARCS_A_LEVEL = 1000  # What a level costs, however few arcs it has.
_MOST_MAPPED, _MOST_SPARSE, _MOST_DENSE = 3000, 1200, 260
_FEWEST, _AROUND, _AROUND_DENSE = 400, 5, 40
_FEW = 80  # So few nodes are drawn with all their links, however many.
_HUBS = 20  # The mean degree at the end of a link, beyond which hubs make a tangle.
_DENSE = 3.5  # Links a node, beyond which a drawing of them all is a tangle.


class Excerpt(NamedTuple):
    """Some `nodes` of a network, the wanted ones first. The other arrays hold positions in `nodes`.

    `parents` is a forest of links that ties the nodes to the roots, where they have a route.
    """

    network: Network
    nodes: Ints
    positions: Ints
    tails: Ints
    heads: Ints
    parents: Ints

    @property
    def is_dense(self) -> bool:
        """Whether the links are too many to follow by eye."""
        count = len(self.nodes)
        return count > _FEW and (_is_tangled(self.network) or len(self.tails) > _DENSE * count)

    def routes_alone(self) -> "Excerpt":
        """The same nodes, with only the links of the forest."""
        heads = np.flatnonzero(self.parents >= 0)
        return self._replace(tails=self.parents[heads], heads=heads)


def forest(network: Network, roots: Ints) -> Ints:
    """The parent of each node in a forest that so far has only `roots`."""
    parents = np.full(network.n_nodes, UNSEEN, np.int32)
    parents[roots] = ROOT
    return parents


def flood(network: Network, parents: Ints, frontier: Ints, enough: float = np.inf) -> list[Ints]:
    """Grow a forest breadth first, in place, until it has `enough` new nodes. Return them by level."""
    indptr, neighbours, _ = network.outgoing
    levels, arcs_left = [], _MOST_ARCS
    while len(frontier) and enough > 0 and arcs_left > 0:
        counts = indptr[frontier + 1] - indptr[frontier]
        counts = counts * (np.cumsum(counts) - counts < arcs_left)
        tails = np.repeat(frontier, counts)
        heads = neighbours[
            np.arange(len(tails)) + np.repeat(indptr[frontier] - np.cumsum(counts) + counts, counts)
        ]
        arcs_left -= len(tails) + _ARCS_A_LEVEL
        new = parents[heads] == UNSEEN
        tails, heads = tails[new], heads[new]
        parents[heads[::-1]] = tails[::-1]  # The last write wins, so a node gets its earliest parent.
        frontier = heads[parents[heads] == tails]
        levels.append(frontier)
        enough -= len(frontier)
    return levels


def excerpt_of(network: Network, wanted: Ints, parents: Ints | None = None) -> Excerpt:
    """As many `wanted` nodes as fit, the routes to them in `parents`, and the nodes nearest to those.

    Without `parents`, the routes are the shortest from the first node.
    """
    if parents is None:
        parents = forest(network, wanted[:1])
        flood(network, parents, wanted[:1])
    mapped = {"x", "y"} <= network.node_values.keys()
    dense = not mapped and _is_tangled(network)
    most = _MOST_MAPPED if mapped else _MOST_DENSE if dense else _MOST_SPARSE
    core = _with_routes(wanted[: most if network.n_nodes <= most else most // 2], parents, most)
    # Too much around the core would shrink it; in a dense network, the neighbours of hubs would swamp it.
    size = min(most, len(core) + _AROUND_DENSE if dense else max(_AROUND * len(core), _FEWEST))
    whole = network.n_nodes <= (most if dense else min(most, 2 * size))
    around = forest(network, core)
    levels = flood(network, around, core, np.inf if whole else size - len(core))
    nodes = np.concatenate([core, *map(np.random.default_rng(0).permutation, levels)])
    nodes = np.r_[nodes, np.flatnonzero(around == UNSEEN)] if whole else nodes[:size]
    around[core] = parents[core]
    positions = np.full(network.n_nodes, -1, np.int32)
    positions[nodes] = np.arange(len(nodes))
    links = np.flatnonzero((positions >= 0)[network.tails] & (positions >= 0)[network.heads])
    tails, heads = positions[network.tails[links]], positions[network.heads[links]]
    above = np.where(around[nodes] >= 0, positions[np.maximum(around[nodes], 0)], ROOT)
    return Excerpt(network, nodes, positions, tails, heads, above)


def _is_tangled(network: Network) -> bool:
    """Whether it has many links a node, or hubs that put every node near every other."""
    degrees = network.degrees.astype(float)
    return bool(network.n_links > _DENSE * network.n_nodes or degrees @ degrees > _HUBS * degrees.sum())


def _with_routes(wanted: Ints, parents: Ints, most: int) -> Ints:
    """The distinct `wanted` nodes, and then each one's whole route, for as long as routes fit."""
    chosen = dict.fromkeys(wanted.tolist())
    for first in list(chosen):
        route, node = [], int(parents[first])
        while node >= 0 and node not in chosen:
            route.append(node)
            node = int(parents[node])
        if len(chosen) + len(route) > most:
            break
        chosen |= dict.fromkeys(route)
    return np.array(list(chosen), np.int64)
