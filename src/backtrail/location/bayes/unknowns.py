"""What is not known about the spread and the readings, and the priors on it.

Each unknown takes its values from a ladder. A stated one has a ladder of one rung, so the same code
serves whatever the user leaves open.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...laws import Law
from ...network import Network
from ...spread import UNKNOWN, Dynamics, Spread
from .window import Window

SCALE, SHAPE, TRANSMISSION, DISPERSION, LAG, REPORTING, MISSED, FALSE, STRAY = range(9)
"""The unknowns, in the order of `Unknowns.ladders`.

They are: a factor on all delays; which law they follow; the chance that a link of a typical node
transmits; the sd of that chance's log-odds among nodes; the mean reporting lag; the chance that a case
is listed; the chances that an arrival is missed and that a reading is false; and the share of arrivals
that came along links missing from the network.
"""

VARIABILITIES = (0.15, 0.2, 0.25, 0.32, 0.4, 0.5, 0.63, 0.8, 1.0, 1.25, 1.6)
"""The ratios of sd to mean that unknown delays may have."""

WRONG_DIRECTION = 0.002
"""The chance that a reading names a certain neighbour that it did not come from."""

_TRANSMISSIONS = np.r_[1, 0.97, 0.93, 0.88, np.geomspace(0.82, 0.01, 40)]
_DISPERSIONS = (0, 0.5, 1, 1.5, 2, 2.5, 3), (6, 1, 1, 1, 1, 1, 1)
_DASH = 0.12
_MANY_ROUTES = 8
"""With more links than this at the end of a link, on average, a region holds few of the possible routes."""

_NEVER = 1e-9


class Ladder(NamedTuple):
    """The values that an unknown may take, and their prior probabilities."""

    values: Floats
    chances: Floats

    @classmethod
    def of(cls, values: object, weights: object = 1.0) -> "Ladder":
        """A ladder whose prior is proportional to `weights`."""
        values = np.atleast_1d(np.asarray(values, dtype=float))
        weights = np.broadcast_to(np.asarray(weights, dtype=float), values.shape)
        return cls(values, weights / weights.sum())

    def nearest(self, value: float) -> int:
        """The rung nearest to `value`."""
        return int(np.abs(self.values - value).argmin())


class Regime(NamedTuple):
    """A kind of spread that stage 2 simulates, standing for its neighbours on the ladders.

    It is worth simulating only if the milder regime that it `follows`, unless that is ``None``, did well.
    """

    shape: int
    transmission: float
    stray: float
    chance: float
    follows: int | None


@dataclass(frozen=True, eq=False)
class Unknowns:
    """The ladders of all unknowns, the laws that they refer to, and the regimes to simulate.

    `few_routes` says that the law of delays is unknown, and that the region leaves most routes out.
    Stage 2 would then favour fast and erratic delays, whatever the truth.
    """

    ladders: tuple[Ladder, ...]
    laws: tuple[Law, ...]
    lag_law: Law
    period_law: Law | None
    regimes: tuple[Regime, ...]
    few_routes: bool

    def is_open(self, unknown: int) -> bool:
        """Whether this unknown is to be inferred."""
        return len(self.ladders[unknown].values) > 1

    def variability(self, values: Floats) -> Floats:
        """The sd / mean of delays, for each row of `values` of the unknowns."""
        return np.array([law.sd / law.mean for law in self.laws])[values[:, SHAPE].astype(int)]

    @property
    def expects_lag(self) -> bool:
        """Whether reports probably come later than the arrivals, and so in another order."""
        lag = self.ladders[LAG]
        return bool(lag.chances @ (lag.values > 0) > 0.5)

    @property
    def dormancy(self) -> float:
        """The chance that a source reports long before it starts to spread, as small first clusters do.

        A stated delay leaves no room for it.
        """
        return 0.1 if self.is_open(SCALE) and self.is_open(FALSE) else 0.0

    def dynamics_at(
        self, dynamics: Dynamics, shape: int, transmission: float, scale: float | None = None
    ) -> Dynamics:
        """`dynamics` under one choice of the unknowns.

        Without a `scale`, an infectious period cannot be set against an unknown speed, and is left out.
        """
        law, factor = self.laws[shape], scale or 1.0
        period = self.period_law if scale or not self.is_open(SCALE) else None
        return dynamics._replace(
            delay=law.quantiles if dynamics.growth else law.quantiles * factor,
            step=law.step,
            growth=dynamics.growth * factor,
            transmission=float(transmission),
            infectious=period.quantiles if period else np.empty((0, 0)),
            infectious_step=period.step if period else 0.0,
        )


@cache
def _unknown_laws() -> tuple[Law, ...]:
    """Gamma laws of mean 1 with a dash of exponential, since real delays have wider tails."""
    times, wide = np.r_[0, np.geomspace(1e-9, 60, 6000)], Law.of("exponential(1)")

    def law(ratio: float) -> Law:
        core = Law.of(f"gamma(1, {ratio})")
        dash = _DASH * min(ratio, 0.5) / 0.5
        chances = (1 - dash) * core.cdf(times) + dash * wide.cdf(times)
        return Law.tabulated(core.text, lambda levels: np.interp(levels, chances, times))

    return tuple(map(law, VARIABILITIES))


def list_unknowns(
    spread: Spread, network: Network, window: Window, hop: float, robust: bool, local: bool
) -> Unknowns:
    """Lay out what `spread` and the readings leave open. `hop` is a typical delay at scale 1."""
    stated = isinstance(spread.delay, Law)
    laws = (spread.delay_law,) if stated or network.weight_meaning == "flow" else _unknown_laws()
    timed = window.has_times or window.start is not None
    scale = Ladder.of(np.geomspace(0.002, 50, 256) / hop if timed and not stated else 1.0)

    if spread.transmission == UNKNOWN:
        # Half of the prior says that every link transmits. The rest leans towards small chances.
        widths = -np.diff(np.sqrt(_TRANSMISSIONS))
        transmission = Ladder.of(_TRANSMISSIONS, np.r_[widths.sum(), widths])
    else:
        transmission = Ladder.of(spread.transmission if isinstance(spread.transmission, float) else 1.0)

    # Where links fail for unknown reasons, a few nodes often do most of the spreading.
    uneven = spread.transmission == UNKNOWN and spread.infectious is None
    dispersion = Ladder.of(*_DISPERSIONS) if uneven else Ladder.of(0)

    lag_law = spread.lag if isinstance(spread.lag, Law) else Law.of("exponential(1)")
    lag = Ladder.of(lag_law.mean if isinstance(spread.lag, Law) else 0.0)
    if spread.lag == UNKNOWN and window.has_times:
        lags = np.geomspace(0.02, 1, 24) * (window.span or hop)
        # An outbreak in a population is never noticed at once. Elsewhere a lag must prove itself.
        prompt = 0.02 if network.weight_meaning == "flow" else 0.97
        lag = Ladder.of(np.r_[0, lags], np.r_[prompt, np.full(len(lags), (1 - prompt) / len(lags))])

    observed = window.observed
    reporting = Ladder.of(observed.reporting or 1.0)
    if observed.case_list and observed.reporting is None:
        shares = np.r_[np.geomspace(0.01, 0.45, 18), 1 - np.geomspace(0.45, 0.01, 12)]
        reporting = Ladder.of(shares, np.gradient(shares))

    faults = _faults(network.n_nodes if observed.case_list else len(observed.nodes), len(observed.nodes))
    if not robust:
        faults = (Ladder.of(_NEVER),) * 3
    ladders = (scale, Ladder.of(np.arange(len(laws))), transmission, dispersion, lag, reporting, *faults)
    # To stage 2, recovery at an unknown speed looks like links that fail at an unknown rate.
    failing = spread.transmission == UNKNOWN or (spread.infectious is not None and len(scale.values) > 1)
    degrees = np.diff(network.outgoing.indptr).astype(float)
    branching = float(max(degrees @ degrees, 1) / max(degrees.sum(), 1))
    few_routes = local and len(laws) > 1 and branching > _MANY_ROUTES
    known = None if failing else transmission.values[0]
    regimes = _regimes(branching, len(laws) > 1, known, robust, mild=few_routes)
    return Unknowns(ladders, laws, lag_law, spread.infectious, regimes, few_routes)


def fallibility(rows: int) -> float:
    """A factor on the odds of any fault. A few readings cannot check each other, so are trusted more."""
    return min(rows / 10, 1.0) ** 2


def _faults(watched: int, rows: int) -> tuple[Ladder, ...]:
    """Most data is clean; where one fault shows, more are likely. So faults cost little on clean data."""
    odds = (0.88 / fallibility(rows), 0.1, 0.02)
    return (
        Ladder.of([5e-4, 0.05, 0.2], odds),
        Ladder.of(np.minimum(np.array([0.005, 1, 6]) / watched, [5e-4, 0.05, 0.15]), odds),
        Ladder.of([1e-4, 0.05, 0.4], odds),
    )


def _regimes(
    branching: float, open_shape: bool, known: float | None, robust: bool, mild: bool
) -> tuple[Regime, ...]:
    """If `mild`, erratic delays are left for stage 3 to find. No mild regime follows an erratic one."""
    slight = float(np.clip(2 / branching, 0.03, 0.25))  # Just takes off.
    kinds: list[tuple[float, float, float, int | None]]  # Variability, transmission, prior, follows.
    if known is not None and open_shape:
        kinds = [(0.25, known, 1, None), (0.5, known, 1, None), (1, known, 1, 1)]
    elif known is not None:
        kinds = [(1, known, 1, None)]
    elif open_shape:
        kinds = [
            (0.25, 1, 0.2, None),
            (0.5, 1, 0.2, None),
            (1, 1, 0.2, 1),
            (0.32, 0.55, 0.15, 1),
            (1, 0.4, 0.1, 2),
            (0.32, slight, 0.15, None),
        ]
    else:
        between = (0.55 * slight) ** 0.5
        kinds = [(1, 1, 0.55, None), (1, 0.55, 0.2, None), (1, between, 0.15, 1), (1, slight, 0.1, None)]
    return tuple(
        Regime(
            shape=VARIABILITIES.index(variability) if open_shape else 0,
            transmission=float(chance),
            stray=_NEVER if not robust else 0.3 if known is None and chance <= max(slight, 0.2) else 0.01,
            chance=weight,
            follows=follows,
        )
        for variability, chance, weight, follows in kinds
        if variability < 1 or not mild
    )
