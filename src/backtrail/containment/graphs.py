"""Views of a network in which entries name links, since a cut takes a link both ways at once."""

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Bools, Floats, Ints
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
