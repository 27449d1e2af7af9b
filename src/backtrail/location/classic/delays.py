"""The mean and variance of each link's delay, which is all that the classic methods ask of a spread."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...laws import Law
from ...spread import UNKNOWN, Spread
from ..query import Query
from .common import Arrivals
from .distances import distances_to
from .trees import NO_LENGTHS

_PLAIN_DELAY = "gamma(1, 0.5)"
_LEAST_VARIABILITY = 0.01
_MOST_FITTED = 32
_LEVELS = (np.arange(32) + 0.5) / 32


class Delays(NamedTuple):
    """The mean and variance of each arc's delay, or one entry for all if they are alike.

    An arc that never transmits has an infinite mean. `noise` is the variance of the lag in reporting.
    """

    means: Floats
    variances: Floats
    noise: float = 0.0
    notes: tuple[str, ...] = ()

    @property
    def lengths(self) -> Floats:
        """What to search by: the means, or hops if they are alike."""
        return self.means if len(self.means) > 1 else NO_LENGTHS

    @property
    def per_length(self) -> float:
        """The time that one unit of `lengths` takes."""
        return 1.0 if len(self.lengths) else float(self.means[0])

    @property
    def typical(self) -> float:
        """The average delay of the arcs that can transmit."""
        usable = self.means[np.isfinite(self.means)]
        return float(usable.mean()) if usable.any() else 1.0


def link_delays(query: Query, arrivals: Arrivals) -> Delays:
    """The delays on the readings' clock: as stated, or else with their mean fitted to the readings."""
    spread, clock, plain = query.spread, query.observed.clock, relative_delays(query)
    if spread and isinstance(spread.delay, Law):
        unit = clock.per_unit(spread.unit)
        lag = spread.lag.sd if isinstance(spread.lag, Law) else 0.0
        return Delays(plain.means * unit, plain.variances * unit**2, (lag * unit) ** 2)
    scale = _fitted_scale(query, arrivals, plain)
    mean = f"{scale * plain.typical:.3g}{'' if clock.kind == 'number' else ' days'}"
    note = f"No delay was stated, so a mean of {mean} a link was fitted to the readings."
    return Delays(plain.means * scale, plain.variances * scale**2, notes=(note,))


def relative_delays(query: Query) -> Delays:
    """The delays in the spread's own unit, which is enough to say which paths are shortest."""
    stated = query.spread or Spread()
    law = stated.delay if isinstance(stated.delay, Law) else Law.of(_PLAIN_DELAY)
    transmission = 1.0 if stated.transmission == UNKNOWN else stated.transmission
    dynamics = Spread(law, transmission).on(query.network)
    stretch = dynamics.stretch.astype(float) if len(dynamics.stretch) else np.ones(1)
    means, variances = law.mean * stretch, (law.sd * stretch) ** 2
    if dynamics.growth:
        means, variances = _flow_moments(law, stretch, dynamics.growth)
    chance = dynamics.transmission * (dynamics.chance.astype(float) if len(dynamics.chance) else np.ones(1))
    attempts = np.ones_like(chance)  # Tried once, a link that transmits takes one delay.
    if stated.attempts == "repeated":
        np.divide(1, chance, out=attempts, where=chance > 0)
    variances = attempts * variances + attempts * (attempts - 1) * means**2
    means = np.where(chance > 0, attempts * means, np.inf)
    if means.min() == means.max() < np.inf:
        means, variances = means[:1], variances[:1]
    # A fixed delay would make the Gaussian likelihood singular.
    exact = Delays(means, variances)
    return Delays(means, np.maximum(variances, (_LEAST_VARIABILITY * exact.typical) ** 2))


def _flow_moments(law: Law, stretch: Floats, growth: float) -> tuple[Floats, Floats]:
    total, squares = np.zeros((2, len(stretch)))
    for wait in law.quantile(_LEVELS):
        delay = growth * np.log1p(wait * stretch)
        total += delay
        squares += delay**2
    means = total / len(_LEVELS)
    return means, squares / len(_LEVELS) - means**2


def _fitted_scale(query: Query, arrivals: Arrivals, plain: Delays) -> float:
    """The scale that makes distances as varied as the times, seen from where they correlate best."""
    sample = arrivals.take(slice(None, None, -(-len(arrivals.nodes) // _MOST_FITTED)))
    found = distances_to(query.network.incoming, sample.nodes, plain.lengths, sample.times)
    fit = np.where(found.complete, found.correlation(sample.times), 0)
    if fit.max() <= 0:
        return float(np.ptp(arrivals.times) or 1) / plain.typical
    variance = np.median(found.variance[fit == fit.max()])
    return float(sample.times.std() / np.sqrt(variance)) / plain.per_length
