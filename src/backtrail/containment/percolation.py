"""Final sizes by bond percolation, in which one sample serves every source at once."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiled import inlined, kernel, subroutine
from ..network import Network
from ..simulation.streams import Stream, uniform
from .model import Model

_LANES = 16
_SUREST = 0.95


class Bonds(NamedTuple):
    """Links that are open with their `chances`, of which `top` is the highest."""

    tails: Ints
    heads: Ints
    chances: Floats
    top: float
    sources: Ints
    n: int


class Percolation(Model):
    """Outbreaks in which each link is open both ways, or neither, independently of the others.

    This gives the expected final size exactly on an undirected network whose nodes never recover, or
    all take equally long to. With no `sources`, an outcome is the mean size over all single sources.
    """

    batch = _LANES

    def __init__(self, network: Network, chances: Floats, sources: Ints) -> None:
        self.network, self.chances, self.sources = network, chances, sources
        self.cost = 100 + 2 * network.n_nodes + 6 * chances.max() * len(chances) + len(chances) / 3

    def _bonds(self, live: Bools, surest: float) -> Bonds:
        network, top = self.network, float(np.clip(self.chances.max(), 1e-12, surest))
        chances = np.minimum(self.chances, top) * live
        return Bonds(network.tails, network.heads, chances, top, self.sources, network.n_nodes)

    def _outcomes(self, live: Bools, seeds: Stream) -> Floats:
        return _sizes(self._bonds(live, 1.0), seeds)

    def _worth(self, live: Bools, seeds: Stream) -> Floats:
        # A link shows its worth only in samples where it is shut, so none may be sure to be open.
        bonds = self._bonds(live, _SUREST)
        scale = 1 if len(self.sources) else bonds.n
        return _earnings(bonds, seeds) * np.minimum(self.chances, bonds.top) / (1 - bonds.chances) / scale


@inlined
def _root(parents: Ints, node: int) -> int:
    while parents[node] >= 0:
        above = parents[node]
        if parents[above] >= 0:
            parents[node] = above = parents[above]
        node = above
    return node


@inlined
def _join(parents: Ints, first: int, second: int) -> None:
    first, second = _root(parents, first), _root(parents, second)
    if first != second:
        if parents[first] > parents[second]:
            first, second = second, first
        parents[first] += parents[second]
        parents[second] = first


@subroutine
def _cluster(bonds: Bonds, stream: Stream, parents: Ints) -> None:
    """Draw the open links and join their ends. A root holds minus the size of its cluster."""
    for node in range(bonds.n):
        parents[node] = -1
    for node in bonds.sources:
        _join(parents, bonds.sources[0], node)
    # Leap between the links that would be open at the highest chance, and thin those out.
    leap = 1 / math.log1p(-bonds.top) if bonds.top < 0.25 else 0.0
    scale = bonds.top if leap else 1.0
    link = -1
    while True:
        link += 1 + int(math.log(1 - uniform(stream)) * leap) if leap else 1
        if link >= len(bonds.tails):
            return
        if uniform(stream) * scale < bonds.chances[link]:
            _join(parents, bonds.tails[link], bonds.heads[link])


@kernel
def _sizes(bonds: Bonds, seeds: Stream) -> Floats:
    sizes, parents, stream = np.zeros(len(seeds)), np.empty(bonds.n, np.int32), np.empty(1, np.uint64)
    for sample in range(len(seeds)):
        stream[0] = seeds[sample]
        _cluster(bonds, stream, parents)
        if len(bonds.sources):
            sizes[sample] = -parents[_root(parents, bonds.sources[0])]
        else:
            squares = 0
            for node in range(bonds.n):
                squares += np.int64(min(parents[node], 0)) ** 2
            sizes[sample] = squares / bonds.n
    return sizes


@kernel
def _earnings(bonds: Bonds, seeds: Stream) -> Floats:
    """For each link, the pairs of a source and a node that opening it would join, summed over samples."""
    earnings, parents, stream = (
        np.zeros(len(bonds.tails)),
        np.empty(bonds.n, np.int32),
        np.empty(1, np.uint64),
    )
    roots = np.empty((bonds.n, _LANES), np.int32)
    sizes, starts = np.empty_like(roots), np.empty_like(roots)
    for first in range(0, len(seeds), _LANES):
        lanes = min(_LANES, len(seeds) - first)
        for lane in range(lanes):
            stream[0] = seeds[first + lane]
            _cluster(bonds, stream, parents)
            seeded = _root(parents, bonds.sources[0]) if len(bonds.sources) else -1
            for node in range(bonds.n):
                root = _root(parents, node)
                roots[node, lane], sizes[node, lane] = root, -parents[root]
                starts[node, lane] = -parents[root] if seeded < 0 else root == seeded
        for link in range(len(earnings)):
            tail, head = bonds.tails[link], bonds.heads[link]
            earned = 0
            for lane in range(lanes):
                pairs = starts[tail, lane] * sizes[head, lane] + starts[head, lane] * sizes[tail, lane]
                earned += pairs if roots[tail, lane] != roots[head, lane] else 0
            earnings[link] += earned
    return earnings
