"""What checking a node would tell about the source.

Each of the locator's likely sources is spread from in many lanes. A regression then moves every lane
towards the real readings, as an ensemble Kalman filter does. The gain from a node is the mutual
information between the source and its reading in those lanes.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import inlined, kernel
from ..laws import Law
from ..location import Located
from ..location.bayes.region import search_ball
from ..network import Adjacency, Network
from ..observed import Observed
from ..parallel import thread_map
from ..simulation.lanes import LaneDelays, draw_lanes, relax_lanes
from ..simulation.streams import stream_seeds
from ..spread import Dynamics, Spread
from .task import CHOOSING, Task

_F = np.float32
_SOURCES = 32
_LANES = 128
_NEARBY = 3000
_TIMED, _UNTIMED = 12, 8  # How many readings of each kind the lanes are moved towards.
_RIDGE = 0.05
_BINS = 12


def expected_gains(found: Located, task: Task) -> Floats:
    """For each node, the bits that its reading at ``as_of`` is expected to tell about the source."""
    sources, chances = _likely_sources(found.probabilities)
    ensemble = Ensemble.around(sources, found, task)
    readings = np.array(thread_map(ensemble.readings_from, np.searchsorted(ensemble.nodes, sources).tolist()))
    gains = np.zeros(found.network.n_nodes)
    gains[ensemble.nodes] = mutual_information(readings, chances)
    return gains


def _likely_sources(probabilities: Floats) -> tuple[Ints, Floats]:
    """A systematic sample, and its weights. It goes by the root of the probability, to hold rivals too."""
    likely = np.flatnonzero(probabilities > 1e-4 * probabilities.max())
    likely = likely[np.argsort(-probabilities[likely], kind="stable")]
    sizes = np.sqrt(probabilities[likely])
    step = sizes.sum() / _SOURCES
    drawn = np.unique(np.searchsorted(np.cumsum(sizes), (np.arange(_SOURCES) + 0.5) * step))
    weights = probabilities[likely[drawn]] * np.maximum(1, step / sizes[drawn])
    return likely[drawn], weights / weights.sum()


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Lanes on the `nodes` near the likely sources, which are numbered anew. Time is 0 at ``as_of``.

    Attributes
    ----------
    blur
        What reporting adds to each arrival: a lag, and rounding to a day, say.
    timed, times
        The first nodes that were read with a time, and those times.
    untimed, bounds, reached
        The other nodes that were read, when they were, and whether they had been reached.
    start
        The likeliest start, for a lane that reaches no timed node.
    """

    nodes: Ints
    arcs: Adjacency
    delays: LaneDelays
    blur: Floats
    timed: Ints
    times: Floats
    untimed: Ints
    bounds: Floats
    reached: Floats
    start: float

    @classmethod
    def around(cls, sources: Ints, found: Located, task: Task) -> Self:
        """Cut the network down to what lies near `sources` and the first readings, and draw its delays."""
        observed = found.query.observed
        timed = np.flatnonzero(observed.timed)
        timed = timed[np.argsort(observed.times[timed], kind="stable")[:_TIMED]]
        centres = np.union1d(sources, observed.nodes[timed]).astype(np.int32)
        nodes = np.sort(search_ball(found.network.outgoing, np.empty(0, _F), centres, _NEARBY).nodes)
        arcs, dynamics = _part(found.network, found.spread, nodes)
        untimed = np.flatnonzero(np.isin(observed.nodes, nodes) & ~observed.timed)
        bounds = np.where(observed.reached, observed.latest, observed.earliest)
        return cls(
            nodes,
            arcs,
            delays=draw_lanes(arcs, dynamics, _LANES, stream_seeds(task.seed, 1, CHOOSING)),
            blur=_blur(observed, found.spread, task.generator(CHOOSING).random((2, len(nodes), _LANES), _F)),
            timed=np.searchsorted(nodes, observed.nodes[timed]),
            times=(observed.times[timed, None] - observed.as_of).astype(_F),
            untimed=np.searchsorted(nodes, observed.nodes[untimed]),
            bounds=(bounds[untimed, None] - observed.as_of).astype(_F),
            reached=observed.reached[untimed, None].astype(_F),
            start=found.posterior.start.median - observed.as_of,
        )

    def readings_from(self, source: int) -> Floats:
        """What each node would read in each lane, given `source` and the readings so far; 0 if silent.

        If no reading so far has a time, a check is taken to give none either, and an arrival reads -1.
        """
        times = np.full_like(self.blur, np.inf)
        times[source] = 0
        relax_lanes(self.arcs, self.delays, np.array([source], np.int32), times)
        times += self.blur
        times += self._starts(times)
        disagree = (times[self.untimed] <= self.bounds) - self.reached
        telling = np.argsort(-disagree.var(axis=1), kind="stable")[:_UNTIMED]
        if not len(self.timed):
            return -(_moved((times <= 0).astype(_F), disagree[telling]) > 0.5).astype(_F)
        times = np.minimum(times, 0)
        times = _moved(times, np.r_[times[self.timed] - self.times, disagree[telling]])
        # A regression does not know that nothing comes before the source.
        start = np.minimum(times[source] - self.blur[source], self.times.min())
        times[source] = start + self.blur[source]
        return np.clip(times, start, 0)

    def _starts(self, times: Floats) -> Floats:
        """For each lane, the start that makes it early and late alike at the timed nodes that it reaches."""
        implied = self.times - times[self.timed]
        seen = np.isfinite(implied)
        counts = seen.sum(axis=0)
        return np.where(counts, implied.sum(axis=0, where=seen) / np.maximum(counts, 1), self.start)


def _part(network: Network, spread: Spread, nodes: Ints) -> tuple[Adjacency, Dynamics]:
    """The arcs among `nodes`, numbered anew, and the spread on them."""
    rows = network.matrix(np.arange(1.0, len(network.arc_links) + 1))[nodes][:, nodes]
    arcs = Adjacency(*(part.astype(np.int32) for part in (rows.indptr, rows.indices, np.arange(rows.nnz))))
    whole, kept = spread.on(network), rows.data.astype(int) - 1
    stretch, chance = (values[kept] if len(values) else values for values in (whole.stretch, whole.chance))
    return arcs, whole._replace(stretch=stretch, chance=chance)


def _blur(observed: Observed, spread: Spread, levels: Floats) -> Floats:
    """From two arrays of uniform `levels`: rounding as coarse as that of the readings, plus a lag."""
    widths = (observed.latest - observed.earliest)[observed.timed]
    blur = (levels[0] - 0.5) * (np.median(widths) if len(widths) else 0)
    return (blur + spread.lag.quantile(levels[1]) if isinstance(spread.lag, Law) else blur).astype(_F)


def _moved(values: Floats, misses: Floats) -> Floats:
    """Each row of `values`, less what a ridge regression over the lanes puts down to the `misses`."""
    centred = misses - misses.mean(axis=1, keepdims=True, dtype=float)
    sizes = np.linalg.norm(centred, axis=1, keepdims=True)
    sizes[sizes <= 1e-4 * np.abs(misses).max(axis=1, keepdims=True)] = np.inf  # No lane differs.
    centred /= sizes
    pull = np.linalg.solve(centred @ centred.T + _RIDGE * np.eye(len(misses)), misses / sizes)
    return values - (values - values[:, :1]) @ centred.T.astype(_F) @ pull.astype(_F)


@kernel
def mutual_information(readings: Floats, chances: Floats) -> Floats:
    """For each node, the bits that its binned reading shares with the source.

    `readings` is sources x nodes x lanes, and `chances` holds the probability of each source.
    """
    sources, n, lanes = readings.shape
    gains, counts = np.zeros(n), np.empty((sources, _BINS))
    for node in range(n):
        centre, sd = _moments(readings, chances, node)
        if sd == 0:
            continue
        counts[:] = 0
        scale = _BINS / (5 * sd)
        for source in range(sources):
            for lane in range(lanes):
                place = (readings[source, node, lane] - centre) * scale + _BINS / 2
                counts[source, int(min(max(place, 0), _BINS - 1))] += 1
        for cell in range(_BINS):
            overall = 0.0
            for source in range(sources):
                overall += chances[source] * counts[source, cell]
            for source in range(sources):
                if counts[source, cell]:
                    share = chances[source] * counts[source, cell] / lanes
                    gains[node] += share * math.log2(counts[source, cell] / overall)
    return np.maximum(gains, 0)


@inlined
def _moments(readings: Floats, chances: Floats, node: int) -> tuple[float, float]:
    """The mean and standard deviation of a node's reading, roughly: from one lane in four."""
    origin = readings[0, node, 0]
    total = first = second = 0.0
    for source in range(len(chances)):
        for lane in range(0, readings.shape[2], 4):
            offset = readings[source, node, lane] - origin
            total += chances[source]
            first += chances[source] * offset
            second += chances[source] * offset * offset
    return origin + first / total, math.sqrt(max(second / total - (first / total) ** 2, 0.0))
