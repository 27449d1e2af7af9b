"""What the snapshot methods share: the reached nodes, and the part of the network among them."""

from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Ints
from ...network import Adjacency, Network
from ..locating import MOST_SOURCES
from ..query import Query

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def reached_nodes(query: Query) -> Ints:
    """The numbers of the reached nodes, in rising order."""
    return query.observed.nodes[query.observed.reached]


def induced(adjacency: Adjacency, kept: Ints) -> Adjacency:
    """The arcs among the `kept` nodes, which are renumbered from 0. Arcs keep their numbers."""
    number = np.full(len(adjacency.indptr) - 1, -1, np.int32)
    number[kept] = np.arange(len(kept))
    others = number[adjacency.nodes]
    entries = np.flatnonzero(np.repeat(number >= 0, np.diff(adjacency.indptr)) & (others >= 0))
    indptr = np.append(np.searchsorted(entries, adjacency.indptr[kept]), len(entries))
    return Adjacency(indptr.astype(np.int32), others[entries], adjacency.arcs[entries])


def both_ways(network: Network) -> "csr_array":
    """The adjacency matrix, without weights or direction."""
    matrix = network.matrix()
    return matrix.maximum(matrix.T).tocsr() if network.directed else matrix


def pieces_of(matrix: "csr_array") -> Ints:
    """For each node of a symmetric matrix, the number of its connected piece."""
    from scipy.sparse.csgraph import connected_components

    return connected_components(matrix, directed=False)[1]


def sources_wanted(query: Query, pieces: Ints) -> int | None:
    """How many sources to name, or ``None`` to let the method decide.

    Unless the user says, one; but a full snapshot in a few separate pieces needs one for each.
    """
    if query.sources is not None:
        return None if query.sources == "auto" else int(query.sources)
    count, full = int(pieces.max()) + 1, len(query.observed.nodes) == query.network.n_nodes
    return count if full and count <= MOST_SOURCES else 1


def snapshot_notes(query: Query, *, uses_direction: bool = False) -> tuple[str, ...]:
    """What a snapshot method takes for granted in these inputs."""
    network, seen = query.network, query.observed
    notes = []
    if unread := network.n_nodes - len(seen.nodes):
        notes.append(f"This method takes the nodes without a reading ({unread:,}) as not reached.")
    if seen.timed.any():
        notes.append("This method uses which nodes were reached, but not when.")
    if network.weights is not None:
        notes.append("This method does not use the links' weights.")
    if network.directed and not uses_direction:
        notes.append("This method does not use the links' direction.")
    return tuple(notes)
