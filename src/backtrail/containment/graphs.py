"""Views of a network in which entries name links, since a cut takes a link both ways at once."""

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiled import kernel
from ..network import Adjacency, Network

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def links_out(network: Network) -> Adjacency:
    """As `Network.outgoing`, with links in place of arcs."""
    return network.outgoing._replace(arcs=network.arc_links)


def links_in(network: Network) -> Adjacency:
    """As `Network.incoming`, with links in place of arcs."""
    if not network.directed:
        return links_out(network)
    return network.incoming._replace(arcs=network.arc_links[network.incoming.arcs])


def links_at(network: Network) -> Adjacency:
    """The links at each node, whatever their direction."""
    if not network.directed:
        return links_out(network)
    tails, heads, links = network.tails, network.heads, np.arange(network.n_links)
    return grouped(np.r_[tails, heads], np.r_[heads, tails], np.r_[links, links], network.n_nodes)


def grouped(owners: Ints, others: Ints, links: Ints, n: int) -> Adjacency:
    """Entries grouped by owner, in the order given. Two may join the same nodes."""
    order = np.argsort(owners, kind="stable")
    indptr = np.r_[0, np.cumsum(np.bincount(owners, minlength=n))]
    return Adjacency(*(part.astype(np.int32) for part in (indptr, others[order], links[order])))


def live_matrix(network: Network, values: Bools | Floats) -> "csr_array":
    """The adjacency matrix with a value for each link, and no entry where that is zero."""
    matrix = network.matrix(values[network.arc_links].astype(float)).copy()
    matrix.eliminate_zeros()
    return matrix


def strong_components(network: Network, live: Bools) -> Ints:
    """A number for each node, shared by the nodes that reach one another along `live` links."""
    from scipy.sparse.csgraph import connected_components

    return connected_components(live_matrix(network, live), connection="strong")[1]


def bridges(network: Network) -> Bools:
    """Whether each link lies on no cycle, whatever the directions."""
    return _bridges(links_at(network), np.zeros(network.n_links, dtype=bool))


@kernel
def _bridges(rows: Adjacency, found: Bools) -> Bools:
    """Search by depth. A link is a bridge if no other leads from below it back to the `path` above."""
    n = len(rows.indptr) - 1
    depths, entries = np.full(n, -1, np.int32), rows.indptr.copy()
    path, came_by, highest = np.empty(n, np.int32), np.empty(n, np.int32), np.empty(n, np.int32)
    for root in range(n):
        if depths[root] >= 0:
            continue
        depth = depths[root] = highest[0] = 0
        path[0], came_by[0] = root, -1
        while True:
            node = path[depth]
            if entries[node] < rows.indptr[node + 1]:
                other, link = rows.nodes[entries[node]], rows.arcs[entries[node]]
                entries[node] += 1
                if depths[other] < 0:
                    depth += 1
                    path[depth], came_by[depth], highest[depth], depths[other] = other, link, depth, depth
                elif link != came_by[depth]:
                    highest[depth] = min(highest[depth], depths[other])
            elif depth:
                found[came_by[depth]] = highest[depth] == depth
                depth -= 1
                highest[depth] = min(highest[depth], highest[depth + 1])
            else:
                break
    return found
