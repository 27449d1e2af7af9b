"""The goal of naming the source.

In each simulated case the true source competes with a weighted sample of its rivals, so that trying
a monitor costs a few operations a case, whatever the size of the network.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import inlined, kernel, subroutine, summing_kernel
from ..parallel import spans, thread_map
from .evidence import VAGUE, evidence, exp2, log2, updated, weigh_reading
from .rehearsal import Cases, Forecast

_F = np.float32

TRUST = _F(0.6)
"""The power of the likelihood, below 1 because readings are not independent."""

POWER = _F(0.2)
"""A case is worth this power of the true source's probability. At 1 only first place would count."""

SCREENED = 24
"""How many of a case's readings, from the earliest, are weighed for every node."""

_SLOTS = 16
_BLOCK = 128
_NEGLIGIBLE = -16  # Bits below the true source.
_CELLS_A_PART = 1 << 21
_GOLDEN = 0.6180339887


class Rivals(NamedTuple):
    """For each case, `counts` candidates in its row of the other arrays. The first is the true source.

    A score is in bits, and includes how many rivals the sampled one stands for.
    """

    counts: Ints
    nodes: Ints
    scores: Floats
    starts: Floats
    doubts: Floats


@dataclass(frozen=True, eq=False)
class Naming:
    """How well some monitors name the source of `cases`: a `search.Standing`."""

    cases: Cases
    forecast: Forecast
    prior: Floats
    rivals: Rivals

    @classmethod
    def of(cls, cases: Cases, forecast: Forecast, prior: Floats) -> Self:
        """Ready to be `given` monitors."""
        return cls(cases, forecast, prior, _no_rivals(0))

    def given(self, columns: Ints) -> Self:
        """With just these monitors, and rivals drawn afresh."""
        cases, rows = self.cases.only(columns), self.forecast.by_monitor(columns)
        rivals = _no_rivals(len(cases.sources))
        orders = np.argsort(cases.readings, axis=1, kind="stable")
        with np.errstate(divide="ignore"):
            prior = np.log2(self.prior).astype(_F)
        thread_map(
            lambda span: _draw_rivals(cases, orders, rows, prior, rivals, *span), self._parts(len(prior))
        )
        return replace(self, rivals=rivals)

    def adding(self, column: int) -> Self:
        """With one more monitor, and the same rivals."""
        counts, nodes, *changing = self.rivals
        rivals = Rivals(counts, nodes, *(part.copy() for part in changing))
        _read(self.cases.readings, self.forecast, column, rivals)
        return replace(self, rivals=rivals)

    def only(self, columns: Ints) -> Self:
        """The same, with fewer monitors to choose from."""
        return replace(self, cases=self.cases.only(columns), forecast=self.forecast.only(columns))

    def gains(self, step: int = 1) -> Floats:
        """What each monitor would add to the worth of the mean case."""
        readings = self.cases.readings
        parts = thread_map(
            lambda span: _gains(readings, self.forecast, self.rivals, *span, step),
            self._parts(readings.shape[1]),
        )
        return np.sum(parts, axis=0) * step / len(readings)

    def _parts(self, width: int) -> list[tuple[int, int]]:
        return spans(len(self.cases.sources), min(_CELLS_A_PART // width + 1, 2048))


def _no_rivals(cases: int) -> Rivals:
    shape = (cases, _SLOTS)
    return Rivals(np.zeros(cases, np.int32), np.zeros(shape, np.int32), *np.zeros((3, *shape), _F))


@kernel
def _draw_rivals(
    cases: Cases, orders: Ints, rows: Forecast, prior: Floats, rivals: Rivals, first: int, stop: int
) -> None:
    """Score all nodes by the earliest readings, sample rivals by that, and weigh the rest for those."""
    n = len(prior)
    scores, starts, doubts, sizes = np.empty(n, _F), np.empty(n, _F), np.empty(n, _F), np.empty(n, _F)
    for case in range(first, stop):
        readings, source = cases.readings[case], cases.sources[case]
        for node in range(n):
            scores[node], starts[node], doubts[node] = prior[node] / TRUST, 0, VAGUE
        for j in orders[case, :SCREENED]:
            weigh_reading(readings[j], rows.mean[j], rows.variance[j], rows.reach[j], scores, starts, doubts)
        _sample(scores, source, case * _GOLDEN % 1, sizes, rivals, case)
        for slot in range(rivals.counts[case]):
            node = rivals.nodes[case, slot]
            rivals.starts[case, slot], rivals.doubts[case, slot] = starts[node], doubts[node]
        for j in orders[case, SCREENED:]:
            _weigh_rivals(readings[j], rows.mean[j], rows.variance[j], rows.reach[j], rivals, case)


@summing_kernel
def _total(values: Floats) -> float:
    total = 0.0
    for place in range(len(values)):
        total += values[place]
    return total


@subroutine
def _sample(scores: Floats, source: int, phase: float, sizes: Floats, rivals: Rivals, case: int) -> None:
    """A systematic sample in proportion to the root of the probability, so that weak rivals appear too."""
    own = scores[source]
    for node in range(len(scores)):
        sizes[node] = exp2(TRUST * (scores[node] - own) / _F(2))
    sizes[source] = 0
    step = _total(sizes) / (_SLOTS - 1)
    rivals.nodes[case, 0], count, level = source, 1, step * phase
    for first in range(0, len(scores), _BLOCK):
        block = _total(sizes[first : first + _BLOCK])
        if block <= level:  # Most blocks hold no rival.
            level -= block
            continue
        for node in range(first, min(first + _BLOCK, len(scores))):
            level -= sizes[node]
            if level < 0:
                level %= step
                score = TRUST * (scores[node] - own) + log2(_F(max(1.0, step / sizes[node])))
                if score > _NEGLIGIBLE and count < _SLOTS:
                    rivals.nodes[case, count], rivals.scores[case, count] = node, score
                    count += 1
    rivals.counts[case] = count


@subroutine
def _weigh_rivals(
    reading: np.float32, mean: Floats, variance: Floats, reach: Floats, rivals: Rivals, case: int
) -> None:
    for slot in range(rivals.counts[case]):
        node, start, doubt = rivals.nodes[case, slot], rivals.starts[case, slot], rivals.doubts[case, slot]
        miss = reading - start - mean[node]
        rivals.scores[case, slot] += TRUST * evidence(miss, variance[node] + doubt, reach[node])
        if reading < np.inf:
            rivals.starts[case, slot], rivals.doubts[case, slot] = updated(start, doubt, miss, variance[node])


@kernel
def _read(readings: Floats, forecast: Forecast, column: int, rivals: Rivals) -> None:
    mean, variance = forecast.mean[:, column].copy(), forecast.variance[:, column].copy()
    reach = forecast.reach[:, column].copy()
    for case in range(len(readings)):
        _weigh_rivals(readings[case, column], mean, variance, reach, rivals, case)


@kernel
def _gains(readings: Floats, forecast: Forecast, rivals: Rivals, first: int, stop: int, step: int) -> Floats:
    width = readings.shape[1]
    gains, own, scores, odds = np.zeros(width), np.empty(width, _F), np.empty(width, _F), np.empty(width, _F)
    for case in range(first, stop, step):
        _try_all(readings[case], forecast, rivals, case, 0, own)
        before = _F(1)
        for j in range(width):
            odds[j] = 1
        for slot in range(1, rivals.counts[case]):
            before += exp2(rivals.scores[case, slot] - rivals.scores[case, 0])
            _try_all(readings[case], forecast, rivals, case, slot, scores)
            for j in range(width):
                odds[j] += exp2(scores[j] - own[j])
        worth = exp2(-POWER * log2(before))
        for j in range(width):
            gains[j] += exp2(-POWER * log2(odds[j])) - worth
    return gains


@inlined
def _try_all(
    readings: Floats, forecast: Forecast, rivals: Rivals, case: int, slot: int, scores: Floats
) -> None:
    """The score that one rival would have after each monitor's reading."""
    node, score = rivals.nodes[case, slot], rivals.scores[case, slot]
    start, doubt = rivals.starts[case, slot], rivals.doubts[case, slot]
    mean, variance, reach = forecast.mean[node], forecast.variance[node], forecast.reach[node]
    for j in range(len(scores)):
        scores[j] = score + TRUST * evidence(readings[j] - start - mean[j], variance[j] + doubt, reach[j])
