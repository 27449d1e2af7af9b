"""The betweenness of nodes and of links, by one pass of Brandes's algorithm."""

from typing import NamedTuple

import numpy as np

from .arrays import Bools, Floats, Ints
from .compiled import kernel
from .network import Adjacency, Network
from .parallel import spans, thread_map

_STEPS_A_CALL = 1e8
_PARTS_AT_ONCE = 16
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
    hops, queue = np.full(n, -1, np.int32), np.empty(n, np.int32)
    paths, beyond = np.empty(n), np.empty(n)
    steps, stops = np.empty(len(rows.nodes), np.int32), np.zeros(n + 1, np.int32)
    for source in sources:
        hops[source], paths[source], queue[0] = 0, 1.0, source
        front, size, used = 0, 1, 0
        while front < size:
            node = queue[front]
            for entry in range(rows.indptr[node], rows.indptr[node + 1]):
                other = rows.nodes[entry]
                if hops[other] < 0 and live[rows.arcs[entry]]:
                    hops[other], paths[other], queue[size] = hops[node] + 1, 0.0, other
                    size += 1
                if hops[other] > hops[node] and live[rows.arcs[entry]]:
                    paths[other] += min(paths[node], _MOST_PATHS)
                    steps[used] = entry
                    used += 1
            front += 1
            stops[front] = used
        for place in range(size - 1, -1, -1):
            node = queue[place]
            own, tilt = (1 / (hops[node] + 1), 2 * hops[node] + 1) if tilted else (1.0, 1)
            hops[node], beyond[node] = -1, 0.0
            for entry in steps[stops[place] : stops[place + 1]]:
                other = rows.nodes[entry]
                carried = min(paths[node], _MOST_PATHS) / paths[other] * (own + beyond[other])
                along[rows.arcs[entry]] += carried * tilt
                beyond[node] += carried
            if node != source:
                through[node] += beyond[node]
    return through, along
