"""Many runs of one spread. Each has its own seed, so any of them can be run again alone."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel
from ..network import Adjacency, Network
from ..parallel import spans, stop_if_abandoned
from ..spread import Dynamics
from .cascades import LANES, Timetable, count_cascades, new_cascades
from .rounds import NO_LANE, Arrivals, Chance, find_arrivals, new_arrivals
from .streams import Stream, stream_seeds

_ARCS_A_CALL = 10_000_000  # A few tenths of a second, so that Ctrl-C is heard.
_ARCS_A_PART = 200_000, 200_000_000
_PARTS = 16
_FEW_RUNS = 4  # These cost less than finding the components.


class Purpose(IntEnum):
    """The independent uses of one seed."""

    RUNS = 1
    ARCS = 2
    SOURCES = 3
    MONITORS = 4
    LAGS = 5


@dataclass(frozen=True, eq=False)
class Ensemble:
    """All that decides a set of runs.

    Attributes
    ----------
    sources
        A row for each run, or one row for all.
    seeds
        One for each run.
    keys
        If the runs are cascades, one for every 64 of them, which decides their live arcs. Else empty.
    components
        If every run fills the components of its sources, the component of each node. Else empty.
    """

    outgoing: Adjacency
    dynamics: Dynamics
    sources: Ints
    horizon: float
    seeds: Stream
    keys: Stream
    components: Ints

    @classmethod
    def of(
        cls, network: Network, dynamics: Dynamics, sources: Ints, horizon: float, runs: int, seed: int
    ) -> Self:
        """The runs of `seed`, with whichever short cut to their sizes the spread allows."""
        by_coins = (  # The reached nodes depend only on one independent coin for each arc.
            horizon == math.inf
            and len(dynamics.infectious) == 0
            and not dynamics.repeated
            and np.isfinite(dynamics.stretch).all()
        )
        keys: Stream = np.empty(0, np.uint64)
        components: Ints = np.empty(0, np.int32)
        if by_coins and dynamics.transmission == 1 and len(dynamics.chance) == 0 and not network.directed:
            components = _components(network) if runs > _FEW_RUNS else components
        elif by_coins:
            keys = stream_seeds(seed, math.ceil(runs / LANES), Purpose.ARCS) | np.uint64(1)
        seeds = stream_seeds(seed, runs, Purpose.RUNS)
        return cls(network.outgoing, dynamics, sources, horizon, seeds, keys, components)

    def sources_of(self, runs: Ints) -> Ints:
        """A row of sources for each of the numbered runs."""
        return self.sources[runs % len(self.sources)]

    @property
    def by_hops(self) -> bool:
        """Whether the runs are cascades with one fixed delay, whose times are found 64 at once."""
        dynamics = self.dynamics
        return len(self.keys) > 0 and len(dynamics.stretch) == 0 and np.ptp(dynamics.delay) == 0

    def parts(self) -> list[tuple[int, int]]:
        """The spans in which to `play` for times."""
        return self._parts(LANES if self.by_hops else 1)

    def _parts(self, together: int) -> list[tuple[int, int]]:
        """Spans of runs, in multiples of `together`: enough to share out, each worth handing over."""
        cost = len(self.outgoing.nodes) + len(self.outgoing.indptr)
        groups = math.ceil(len(self.seeds) / together)
        least, most = (math.ceil(arcs / cost) for arcs in _ARCS_A_PART)
        return spans(len(self.seeds), together * min(max(math.ceil(groups / _PARTS), least), most))

    def size_parts(self) -> list[tuple[int, int]]:
        """The spans that `sizes` takes."""
        if len(self.components):
            return [(0, len(self.seeds))]
        return self._parts(LANES if len(self.keys) else 1)

    def sizes(self, span: tuple[int, int]) -> Ints:
        """How many nodes each run in the span reaches."""
        first, stop = span
        if len(self.components):
            filled = np.sort(self.components[self.sources])
            totals = (np.bincount(self.components)[filled] * (np.diff(filled, prepend=-1) > 0)).sum(axis=1)
            return totals[np.arange(first, stop) % len(totals)]
        if len(self.keys) == 0:
            return self.play(span, new_arrivals(self.outgoing), timed=self.horizon < math.inf)
        return self._cascades(span, np.empty(0, np.int32), np.empty((0, 0)))

    def _cascades(self, span: tuple[int, int], columns: Ints, times: Floats) -> Ints:
        """The sizes of the span's cascades. If `times` has rows, they are filled too."""
        first, stop = span
        sizes, room, delay = [], new_cascades(self.outgoing), float(self.dynamics.delay[0, 0])
        for word in range(first // LANES, math.ceil(stop / LANES)):
            low, high = max(word * LANES, first), min((word + 1) * LANES, stop)
            table = Timetable(times[low - first : high - first], columns, low % LANES, delay)
            sources = self.sources_of(np.arange(low, high))
            sizes.append(count_cascades(self.outgoing, self.dynamics, sources, self.keys[word], room, table))
        return np.concatenate(sizes)

    def play(
        self,
        span: tuple[int, int],
        room: Arrivals,
        watched: Ints | None = None,
        times: Floats | None = None,
        timed: bool = True,
    ) -> Ints:
        """Run the span, and return its sizes.

        Each row of `times` receives one run's arrivals at the distinct `watched` nodes. Without those,
        the last run is left in `room`.
        """
        first, stop = span
        sizes = np.empty(stop - first, np.int64)
        if watched is None or times is None:
            watched, times = np.empty(0, np.int32), np.empty((len(sizes), 0))
        elif self.by_hops:
            columns = np.full(len(room.times), -1, np.int32)
            columns[watched] = np.arange(len(watched))
            return self._cascades(span, columns, times)
        job = (self.outgoing, self.dynamics, self.sources, self.horizon, self.seeds, self.keys)
        done = 0
        while done < len(sizes):
            done += _play(*job, first + done, timed, room, watched, times[done:], sizes[done:])
            stop_if_abandoned()
        return sizes


def _components(network: Network) -> Ints:
    from scipy.sparse.csgraph import connected_components

    return connected_components(network.matrix(), connection="strong")[1]


@kernel
def _play(
    outgoing: Adjacency,
    dynamics: Dynamics,
    sources: Ints,
    horizon: float,
    seeds: Stream,
    keys: Stream,
    first: int,
    timed: bool,
    room: Arrivals,
    watched: Ints,
    times: Floats,
    sizes: Ints,
) -> int:
    """Fill rows of `times` and `sizes`, from run `first`, for a short while. Return how many."""
    arcs_a_node = 1 + len(outgoing.nodes) / len(room.times)
    key = lane = NO_LANE
    row, work = 0, 0.0
    while row < len(sizes) and work < _ARCS_A_CALL:
        run = first + row
        if len(keys):
            key, lane = keys[run // LANES], np.uint64(1) << np.uint64(run % LANES)
        chance = Chance(seeds[run], key, lane)
        sizes[row] = find_arrivals(
            outgoing, dynamics, sources[run % len(sources)], horizon, chance, timed, room
        )
        for column in range(len(watched)):
            times[row, column] = room.times[np.uint32(watched[column])]
        work += sizes[row] * arcs_a_node + len(watched)
        row += 1
    return row
