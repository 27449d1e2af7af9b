"""The betweenness of nodes and of links, by one pass of Brandes's algorithm."""

from typing import NamedTuple

import numpy as np

from .arrays import Bools, Floats, Ints
from .compiled import kernel
from .network import Adjacency, Network
from .parallel import spans, thread_map

_STEPS_A_CALL = 1e8
_PARTS_AT_ONCE = 16
_UNSEEN = 2**31 - 1
_MOST_PATHS = 1e290  # Across a large grid there are more than a float can count.


class Betweenness(NamedTuple):
    """The share of shortest paths that pass through each node, and along each link, summed over pairs."""

    nodes: Floats
    links: Floats


def search_cost(network: Network) -> int:
    """About how many steps each source costs."""
    return 4 * network.n_nodes + len(network.arc_links)


def count_paths(
    network: Network, sources: Ints, live: Bools | None = None, tilted: bool = False
) -> Betweenness:
    """Count the paths of fewest hops from `sources` to all nodes, along the `live` links.

    If `tilted`, a path counts for more at a link the further that is from its source, and twice at its
    far end. Over all sources of an undirected network that changes no link's sum, but a sample no longer
    favours its own links. The sums of the nodes then mean nothing.

    Examples
    --------
    >>> line = Network.from_links([("a", "b"), ("b", "c")])
    >>> count_paths(line, np.arange(3))
    Betweenness(nodes=array([0., 2., 0.]), links=array([4., 4.]))
    """
    rows = network.outgoing._replace(arcs=network.arc_links)
    usable = np.ones(network.n_links, dtype=bool) if live is None else live
    nodes, links = np.zeros(network.n_nodes), np.zeros(network.n_links)
    size = int(min(_STEPS_A_CALL / search_cost(network), len(sources) / 2)) + 1
    parts = [sources[first:stop] for first, stop in spans(len(sources), size)]
    for first, stop in spans(len(parts), _PARTS_AT_ONCE):
        for through, along in thread_map(
            lambda part: _brandes(rows, usable, part, tilted), parts[first:stop]
        ):
            nodes += through
            links += along
    return Betweenness(nodes, links)


@kernel
def _brandes(rows: Adjacency, live: Bools, sources: Ints, tilted: bool) -> tuple[Floats, Floats]:
    n = len(rows.indptr) - 1
    through, along = np.zeros(n), np.zeros(len(live))
    hops, queue = np.full(n, _UNSEEN, np.int32), np.empty(n + 1, np.uint32)
    paths, beyond = np.zeros(n), np.empty(n)
    steps, stops = np.empty(len(rows.nodes) + 1, np.uint32), np.zeros(n + 1, np.uint32)
    for source in sources:
        hops[source], paths[source], queue[0] = 0, 1.0, source
        front, size, used = 0, 1, np.uint64(0)
        while front < size:  # Onward steps are listed first, which spares branches that cannot be predicted.
            node = queue[front]
            here, count = hops[node], min(paths[node], _MOST_PATHS)
            for entry in range(np.uint32(rows.indptr[node]), np.uint32(rows.indptr[node + 1])):
                steps[used] = entry
                used += np.uint64(
                    (hops[np.uint32(rows.nodes[entry])] > here) & live[np.uint32(rows.arcs[entry])]
                )
            for step in range(np.uint64(stops[front]), used):
                other = queue[size] = np.uint32(rows.nodes[steps[step]])
                size += hops[other] == _UNSEEN
                hops[other] = here + 1
                paths[other] += count
            front += 1
            stops[front] = used
        for place in range(size - 1, -1, -1):
            node, total = queue[place], 0.0
            own, tilt = (1 / (hops[node] + 1), 2 * hops[node] + 1) if tilted else (1.0, 1)
            for step in range(stops[place], stops[place + 1]):
                other = np.uint32(rows.nodes[steps[step]])
                carried = min(paths[node], _MOST_PATHS) / paths[other] * (own + beyond[other])
                along[np.uint32(rows.arcs[steps[step]])] += carried * tilt
                total += carried
            beyond[node] = total
            if place:
                through[node] += total
        for place in range(size):
            hops[queue[place]], paths[queue[place]] = _UNSEEN, 0.0
    return through, along
