"""Final sizes by bond percolation, in which one sample serves every source at once."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiled import inlined, kernel, subroutine, summing_kernel
from ..network import Network
from ..simulation.rounds import arc_state
from ..simulation.streams import Stream, scramble
from .model import Model

_LANES = 16
_SUREST = 0.95  # A link shows its worth only in samples where it is shut, so none may be sure to be open.
_BLOCK = 4096  # So few links that their lists stay in the cache.
_BITS = 31


class Bonds(NamedTuple):
    """Links that are open if their random number, of 31 bits, is below their entry in `bars`.

    Links at known sources are not drawn but summed over, which removes most of the noise. Each leads
    to a node in `doors`, and is shut with the chance in `shut`.
    """

    tails: Ints
    heads: Ints
    bars: Ints
    sources: Ints
    doors: Ints
    shut: Floats


class Clusters(NamedTuple):
    """Room for some samples, with a row for each: every node's root, and two figures for each root.

    `spared` is the chance that no known source reaches the cluster; with no sources it has no columns.
    """

    roots: Ints
    sizes: Ints
    spared: Floats
    is_open: Bools
    pairs: Ints


class Lanes(NamedTuple):
    """The samples with a column for each, so that a link reads them at once.

    `threat` is the chance that a node's cluster is reached, and `stake` the nodes that it has to lose.
    With no known source the threat is in proportion to the stake, so one array serves as both.
    """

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
        self._seeded_links = np.flatnonzero(
            seeded[network.tails] | seeded[network.heads] if len(sources) else ()
        )
        tails, heads = network.tails[self._seeded_links], network.heads[self._seeded_links]
        self._doors = np.where(seeded[tails], heads, tails)

    def scaled(self, factor: float) -> "Percolation":
        """The same outbreaks with every chance multiplied by `factor`."""
        return Percolation(self.network, self.chances * factor, self.sources)

    def _bonds(self, live: Bools, surest: float) -> Bonds:
        bars, seeded = _bars(self.chances, live, surest), self._seeded_links
        bars[seeded] = 0
        shut = 1 - np.minimum(self.chances[seeded], surest) * live[seeded]
        return Bonds(self.network.tails, self.network.heads, bars, self.sources, self._doors, shut)

    def _clusters(self, samples: int) -> Clusters:
        # NumPy asks the system for large pages, which makes these much cheaper than a kernel's own arrays.
        n = self.network.n_nodes
        return Clusters(
            roots=np.empty((samples, n), np.uint32),
            sizes=np.empty((samples, n), np.int32),
            spared=np.empty((samples, n if len(self.sources) else 0)),
            is_open=np.empty(_BLOCK, np.bool_),
            pairs=np.empty((2, _BLOCK), np.uint32),
        )

    def _outcomes(self, live: Bools, seeds: Stream) -> Floats:
        return _sizes(self._bonds(live, 1.0), seeds, self._clusters(1))

    def _worth(self, live: Bools, seeds: Stream) -> Floats:
        n, seeded = self.network.n_nodes, len(self.sources) > 0
        stake, worth = np.empty((n, _LANES), np.float32), np.zeros(len(live))
        lanes = Lanes(np.empty((n, _LANES), np.uint32), np.empty_like(stake) if seeded else stake, stake)
        _earn(self._bonds(live, _SUREST), seeds, self._clusters(_LANES), lanes, worth)
        _to_worth(worth, self.chances, live, 1.0 if seeded else 1 / n)
        return worth


@kernel
def _bars(chances: Floats, live: Bools, surest: float) -> Ints:
    bars = np.empty(len(live), np.uint32)
    for link in range(len(live)):
        bars[link] = min(chances[link], surest) * live[link] * 2.0**_BITS + 0.5
    return bars


@kernel
def _to_worth(earnings: Floats, chances: Floats, live: Bools, scale: float) -> None:
    """A link earns while it is shut, and matters while it is open."""
    for link in range(len(live)):
        chance = min(chances[link], _SUREST)
        earnings[link] *= scale * chance / (1 - chance * live[link])


@inlined
def _list_open(bonds: Bonds, seed: np.uint64, first: int, room: Clusters) -> np.uint64:
    """Put the ends of the open links, in the block that begins at `first`, in `pairs`. Count them."""
    bars, is_open, near, far = bonds.bars[first : first + _BLOCK], room.is_open, room.pairs[0], room.pairs[1]
    for place in range(len(bars)):
        bits = scramble(arc_state(seed, first + place))
        is_open[place] = np.uint32(bits >> np.uint64(64 - _BITS)) < bars[place]
    count = np.uint64(0)
    for place in range(len(bars)):
        near[count] = first + place
        count += np.uint64(is_open[place])
    for pair in range(count):
        near[pair], far[pair] = bonds.tails[near[pair]], bonds.heads[near[pair]]
    return count


@inlined
def _join(parents: Ints, near: Ints, far: Ints, count: np.uint64) -> None:
    """Join the trees of `count` pairs of nodes, in which no node comes before its parent.

    Both of a pair take the lower of their parents, and the parents are then a pair, unless that has joined
    them. All pairs climb together, so no branch depends on the data and reads from memory overlap.
    """
    while count:
        left = np.uint64(0)
        for pair in range(count):
            one, other = near[pair], far[pair]
            low, high = min(parents[one], parents[other]), max(parents[one], parents[other])
            parents[one] = parents[other] = low
            near[left], far[left] = low, high
            left += np.uint64((high != low) & (high != one) & (high != other))
        count = left


@subroutine
def _cluster(bonds: Bonds, seed: np.uint64, room: Clusters, row: int) -> None:
    """Fill one row of `room` with the sample that `seed` gives."""
    roots, sizes, spared = room.roots[row], room.sizes[row], room.spared[row]
    for node in range(len(roots)):
        roots[node], sizes[node] = node, 0
    for first in range(0, len(bonds.bars), _BLOCK):
        _join(roots, room.pairs[0], room.pairs[1], _list_open(bonds, seed, first, room))
    for node in range(len(roots)):
        roots[node] = root = roots[roots[node]]
        sizes[root] += 1
    for node in range(len(spared)):
        spared[node] = 1.0
    for door in range(len(bonds.doors)):
        spared[roots[bonds.doors[door]]] *= bonds.shut[door]
    for node in bonds.sources:
        spared[node] = 0.0


@summing_kernel
def _sizes(bonds: Bonds, seeds: Stream, room: Clusters) -> Floats:
    outcomes, sizes, spared = np.empty(len(seeds)), room.sizes[0], room.spared[0]
    for sample in range(len(seeds)):
        _cluster(bonds, seeds[sample], room, 0)
        total = 0.0
        for node in range(len(sizes)):
            total += sizes[node] * (1 - spared[node] if len(spared) else sizes[node] * (1 / len(sizes)))
        outcomes[sample] = total
    return outcomes


@subroutine
def _weigh(room: Clusters, rows: int, lanes: Lanes) -> None:
    """Turn the first `rows` into columns. The others have nothing at stake."""
    for node in range(len(lanes.roots)):
        for lane in range(rows):
            lanes.roots[node, lane] = root = room.roots[lane, node]
            lanes.stake[node, lane] = room.sizes[lane, root]
        for lane in range(rows if room.spared.size else 0):
            spared = room.spared[lane, lanes.roots[node, lane]]
            lanes.threat[node, lane] = 1 - spared
            lanes.stake[node, lane] *= spared
        for lane in range(rows, _LANES):
            lanes.roots[node, lane] = lanes.threat[node, lane] = lanes.stake[node, lane] = 0


@summing_kernel
def _earn(bonds: Bonds, seeds: Stream, room: Clusters, lanes: Lanes, earnings: Floats) -> None:
    """Add up, for each link, how many more nodes opening it would reach."""
    roots, threat, stake = lanes
    for first in range(0, len(seeds), _LANES):
        rows = min(_LANES, len(seeds) - first)
        for row in range(rows):
            _cluster(bonds, seeds[first + row], room, row)
        _weigh(room, rows, lanes)
        for link in range(len(earnings)):
            tail, head = np.uint32(bonds.tails[link]), np.uint32(bonds.heads[link])
            total = np.float32(0)
            for lane in range(roots.shape[1]):
                both = threat[tail, lane] * stake[head, lane] + threat[head, lane] * stake[tail, lane]
                total += both if roots[tail, lane] != roots[head, lane] else np.float32(0)
            earnings[link] += total
