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
    """Links that are open with their `chances`, of which `top` is the highest.

    Links at known sources are not drawn but summed over, which removes most of the noise. Each leads
    to a node in `doors`, and is shut with the chance in `shut`.
    """

    tails: Ints
    heads: Ints
    chances: Floats
    top: float
    sources: Ints
    doors: Ints
    shut: Floats
    n: int


class Lanes(NamedTuple):
    """Several samples side by side: first a row for each, then, so that links read them at once, a column.

    `threat` is the chance that a node's cluster is reached, and `stake` the nodes that it has to lose.
    """

    parents: Ints
    spared: Floats
    roots: Ints
    threat: Floats
    stake: Floats


class Percolation(Model):
    """Outbreaks in which each link is open both ways, or neither, independently of the others.

    This gives the expected final size exactly on an undirected network whose nodes never recover.
    With no `sources`, an outcome is the mean size over all single sources.
    """

    batch = _LANES

    def __init__(self, network: Network, chances: Floats, sources: Ints) -> None:
        self.network, self.chances, self.sources = network, chances, sources
        self.cost = 50 + network.n_nodes + 3 * chances.max() * len(chances) + len(chances) / 3
        seeded = np.zeros(network.n_nodes, dtype=bool)
        seeded[sources] = True
        self._seeded_links = np.flatnonzero(seeded[network.tails] | seeded[network.heads])
        tails, heads = network.tails[self._seeded_links], network.heads[self._seeded_links]
        self._doors = np.where(seeded[tails], heads, tails)

    def scaled(self, factor: float) -> "Percolation":
        """The same outbreaks with every chance multiplied by `factor`."""
        return Percolation(self.network, self.chances * factor, self.sources)

    def _bonds(self, chances: Floats) -> Bonds:
        network, drawn, top = self.network, chances.copy(), float(max(self.chances.max(), 1e-12))
        drawn[self._seeded_links] = 0
        shut = 1 - chances[self._seeded_links]
        return Bonds(
            network.tails, network.heads, drawn, top, self.sources, self._doors, shut, network.n_nodes
        )

    def _outcomes(self, live: Bools, seeds: Stream) -> Floats:
        return _sizes(self._bonds(self.chances * live), seeds)

    def _worth(self, live: Bools, seeds: Stream) -> Floats:
        # A link shows its worth only in samples where it is shut, so none may be sure to be open.
        chances = np.minimum(self.chances, _SUREST)
        n, worth = self.network.n_nodes, np.zeros(len(live))
        # NumPy asks the system for large pages, which makes these much cheaper than a kernel's own arrays.
        lanes = Lanes(
            parents=np.empty((_LANES, n), np.int32),
            spared=np.empty((_LANES, n if len(self.sources) else 0)),
            roots=np.zeros((n, _LANES), np.int32),
            threat=np.zeros((n, _LANES), np.float32),
            stake=np.zeros((n, _LANES), np.float32),
        )
        _earn(self._bonds(chances * live), seeds, lanes, worth)
        return worth * chances / (1 - chances * live)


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


@subroutine
def _spare(bonds: Bonds, parents: Ints, spared: Floats) -> None:
    """Set `spared`, at each root, to the chance that no known source reaches its cluster."""
    for node in range(len(spared)):
        spared[node] = 1.0
    for door in range(len(bonds.doors)):
        spared[_root(parents, bonds.doors[door])] *= bonds.shut[door]
    for node in bonds.sources:
        spared[node] = 0.0


@kernel
def _sizes(bonds: Bonds, seeds: Stream) -> Floats:
    sizes, stream = np.empty(len(seeds)), np.empty(1, np.uint64)
    parents, spared = np.empty(bonds.n, np.int32), np.empty(bonds.n if len(bonds.sources) else 0)
    for sample in range(len(seeds)):
        stream[0] = seeds[sample]
        _cluster(bonds, stream, parents)
        _spare(bonds, parents, spared)
        total = 0.0
        for node in range(bonds.n):
            size = -min(parents[node], 0)
            total += size * (1 - spared[node] if len(bonds.sources) else size * (1 / bonds.n))
        sizes[sample] = total
    return sizes


@subroutine
def _weigh(room: Lanes, lanes: int) -> None:
    parents, spared, roots, threat, stake = room
    n = len(roots)
    for node in range(n):
        for lane in range(lanes):
            root = node
            while parents[lane, root] >= 0:
                root = parents[lane, root]
            roots[node, lane], size = root, -parents[lane, root]
            if spared.size:
                threat[node, lane], stake[node, lane] = 1 - spared[lane, root], size * spared[lane, root]
            else:
                threat[node, lane], stake[node, lane] = size * (1 / n), size


@kernel
def _earn(bonds: Bonds, seeds: Stream, room: Lanes, earnings: Floats) -> None:
    """Add up, for each link, how many more nodes opening it would reach."""
    parents, spared, roots, threat, stake = room
    stream, earned = np.empty(1, np.uint64), np.empty(_LANES, np.float32)
    for first in range(0, len(seeds), _LANES):
        lanes = min(_LANES, len(seeds) - first)
        for lane in range(lanes):
            stream[0] = seeds[first + lane]
            _cluster(bonds, stream, parents[lane])
            _spare(bonds, parents[lane], spared[lane])
        _weigh(room, lanes)
        for link in range(len(earnings)):
            tail, head = np.uint32(bonds.tails[link]), np.uint32(bonds.heads[link])
            for lane in range(_LANES):
                both = threat[tail, lane] * stake[head, lane] + threat[head, lane] * stake[tail, lane]
                earned[lane] = both if roots[tail, lane] != roots[head, lane] else np.float32(0)
            total = np.float32(0)
            for lane in range(lanes):
                total += earned[lane]
            earnings[link] += total
