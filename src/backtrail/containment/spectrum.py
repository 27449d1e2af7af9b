"""The largest eigenvalue of a network with some links cut, and its vectors."""

import math
from collections.abc import Mapping

import numpy as np

from ..arrays import Bools, Floats
from ..compiled import inlined, kernel
from ..network import Adjacency, Network
from ..spread import Spread
from .graphs import links_in, links_out, strong_components
from .scenarios import link_chances

KRYLOV = 16
"""Matrix products between restarts."""


def link_strengths(network: Network, spread: Spread | None = None) -> Floats:
    """Each link's entry in the matrix: its flow or probability, or one over its delay."""
    weights = network.known_weights()
    if weights is None:
        strengths = np.ones(network.n_links)
    else:
        strengths = 1 / weights if network.weight_meaning == "delay" else weights.astype(float)
    if spread is not None and isinstance(spread.transmission, Mapping):
        own = Spread(transmission=spread.transmission).on(network.with_weights("ignore"))
        strengths = strengths * link_chances(network, own)
    return strengths


class Spectrum:
    """Follows the leading eigenvectors as links are cut, starting each search from the last."""

    def __init__(self, network: Network, strengths: Floats) -> None:
        self.network, self.strengths = network, strengths
        self.sides = [links_out(network), links_in(network)] if network.directed else [links_out(network)]
        self.vectors = [np.ones(network.n_nodes) for _ in self.sides]
        self.cost = KRYLOV * len(self.sides) * (len(network.arc_links) / 2 + 2 * network.n_nodes + 1000)

    def entries(self, live: Bools) -> Floats:
        """The strength of each live link that lies on a cycle. No other link affects an eigenvalue."""
        network = self.network
        if network.directed:
            component = strong_components(network, live)
            live = live & (component[network.tails] == component[network.heads])
        return self.strengths * live

    def value(self, live: Bools, restarts: int) -> float:
        """The largest eigenvalue."""
        return self._follow(0, self.entries(live), 1e-9, restarts)

    def sensitivity(self, live: Bools, restarts: int) -> Floats:
        """How much cutting each link would lower the eigenvalue, to first order and up to a factor."""
        entries = self.entries(live)
        for side in range(len(self.sides)):
            self._follow(side, entries, 1e-3, restarts)
        return entries * self.vectors[-1][self.network.tails] * self.vectors[0][self.network.heads]

    def _follow(self, side: int, entries: Floats, tolerance: float, restarts: int) -> float:
        """Restarted Arnoldi iteration, which on an undirected network is that of Lanczos."""
        rows, directed = self.sides[side], self.network.directed
        # A little of every node lets a distant cluster take over.
        vector = self.vectors[side] + 1e-3 * self.vectors[side].max()
        values, basis = entries[rows.arcs], np.empty((KRYLOV + 1, len(vector)))
        value = 0.0
        for _ in range(restarts if entries.any() else 0):
            small = np.zeros((KRYLOV + 1, KRYLOV))
            size = _krylov(rows, values, vector, KRYLOV if directed else 2, basis, small)
            roots, mixes = (np.linalg.eig if directed else np.linalg.eigh)(small[:size, :size])
            best = np.argmax(roots.real)
            value, mix = float(roots[best].real), mixes[:, best]
            vector = np.abs(np.einsum("k,kn", mix, basis[:size]))
            if abs(small[size, size - 1] * mix[-1]) <= tolerance * value:
                break
        self.vectors[side] = vector
        return value


@inlined
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for node in range(len(first)):
        total += first[node] * second[node]
    return total


@kernel
def _krylov(rows: Adjacency, values: Floats, start: Floats, memory: int, basis: Floats, small: Floats) -> int:
    """Fill an orthonormal `basis` and the matrix in it, looking back `memory` vectors. Return its size."""
    n, length = len(start), math.sqrt(_dot(start, start))
    for node in range(n):
        basis[0, node] = start[node] / length
    for step in range(KRYLOV):
        last, new = basis[step], basis[step + 1]
        for node in range(n):
            total = 0.0
            for entry in range(np.uint32(rows.indptr[node]), np.uint32(rows.indptr[node + 1])):
                total += values[entry] * last[np.uint32(rows.nodes[entry])]
            new[node] = total
        removed = 0.0
        for earlier in range(max(0, step + 1 - memory), step + 1):
            small[earlier, step] = overlap = _dot(basis[earlier], new)
            removed += overlap**2
            for node in range(n):
                new[node] -= overlap * basis[earlier, node]
        small[step + 1, step] = length = math.sqrt(_dot(new, new))
        if length <= 1e-8 * math.sqrt(removed):
            return step + 1
        for node in range(n):
            new[node] /= length
    return KRYLOV
