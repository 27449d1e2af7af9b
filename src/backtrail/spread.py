"""The one model of spreading that simulation, location, placement and containment share."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from .arrays import Floats, Label
from .clock import days_in
from .errors import InputError, check_choice
from .laws import Law
from .network import Network

UNKNOWN: Literal["unknown"] = "unknown"

MOBILITY = 0.3
"""On a network of flows, the share of a population that travels while its outbreak grows e-fold."""


class Dynamics(NamedTuple):
    """A spread on one network, as kernels read it. `simulation.draws` turns it into delays.

    An arc transmits with probability `transmission`, times its entry in `chance`. Its delay is a draw
    from `delay`, times its entry in `stretch`. On a network of flows that product ``x`` becomes
    ``growth * log(1 + x)``. An empty `chance` or `stretch` stands for ones.
    """

    delay: Floats
    step: float
    stretch: Floats
    growth: float
    transmission: float
    chance: Floats
    repeated: bool
    infectious: Floats  # No rows when nobody recovers.
    infectious_step: float


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Spread:
    """How something spreads: each link, in each direction, transmits after a random delay or never.

    What is left out takes its plain value. ``"unknown"`` asks `locate` to infer `delay`,
    `transmission` or `lag`.

    Parameters
    ----------
    delay
        ``normal(mean, sd)``, which is truncated at zero, ``exponential(mean)``, ``gamma(mean, sd)``,
        ``lognormal(mean, sd)``, ``weibull(mean, sd)``, ``uniform(low, high)``, ``geometric(mean)``,
        a fixed time, or a frozen SciPy law. Weights that are delays multiply it. Where they are flows,
        its mean is the time in which an outbreak grows e-fold inside a node. Left out, `locate` infers
        it and the other verbs take ``exponential(1)``.
    transmission
        The chance that an attempt succeeds: one number, or ``{(source, target): chance}`` for every
        link. Weights that are probabilities multiply it.
    attempts
        ``"once"``, or ``"repeated"``: a failed attempt is followed by another, with a new delay.
    infectious
        The law of the time for which a node can transmit. Left out, nobody recovers.
    lag
        The law of the time from an arrival to its report.
    unit
        The unit of all these times, from ``"seconds"`` to ``"weeks"``. Needed with timestamps; with
        dates it is days unless stated.

    Examples
    --------
    >>> Spread(delay="exponential(1)", infectious="exponential(2)")
    Spread(delay='exponential(1)', infectious='exponential(2)')
    """

    delay: Law | Literal["unknown"] | None
    transmission: float | Mapping[tuple[Label, Label], float] | Literal["unknown"]
    attempts: str
    infectious: Law | None
    lag: Law | Literal["unknown"] | None
    unit: str | None

    def __init__(
        self,
        delay: Any = None,
        transmission: Any = 1.0,
        *,
        attempts: str = "once",
        infectious: Any = None,
        lag: Any = None,
        unit: str | None = None,
    ) -> None:
        check_choice("attempts", attempts, ("once", "repeated"))
        if unit is not None:
            days_in(unit)
        if _law(infectious) == UNKNOWN:
            raise InputError(
                "The infectious period cannot be inferred. Leave it out and set transmission='unknown', "
                "which allows for links that fail because a node recovered."
            )
        if isinstance(transmission, Mapping):
            transmission = {link: _chance(value, zero=True) for link, value in transmission.items()}
        elif not isinstance(transmission, str) or transmission != UNKNOWN:
            transmission = _chance(transmission)
        vars(self).update(
            delay=_law(delay),
            transmission=transmission,
            attempts=attempts,
            infectious=_law(infectious),
            lag=_law(lag),
            unit=unit,
        )

    @property
    def unknowns(self) -> list[str]:
        """The names of the parts that are ``"unknown"``."""
        return [name for name in ("delay", "transmission", "lag") if getattr(self, name) == UNKNOWN]

    @property
    def delay_law(self) -> Law:
        """The stated law of delays, or else ``exponential(1)``."""
        return self.delay if isinstance(self.delay, Law) else Law.of("exponential(1)")

    def plain(self) -> "Spread":
        """The same spread with the plain value in place of each unknown part."""
        return Spread(**{name: value for name, value in vars(self).items() if name not in self.unknowns})

    def scaled(self, factor: float) -> "Spread":
        """The same spread in another unit, in which each stated time is `factor` times as long."""
        parts: dict[str, Any] = vars(self) | {"unit": None}
        laws: dict[str, Any] = {
            name: law.scaled(factor) for name, law in parts.items() if isinstance(law, Law)
        }
        return Spread(**(parts | laws))

    def on(self, network: Network) -> Dynamics:
        """The spread on `network`, for kernels. Refuses a spread with unknown parts."""
        if self.unknowns:
            raise InputError(
                f"The spread's {' and '.join(self.unknowns)} cannot be 'unknown' here: only locate "
                "infers it. Give a value."
            )
        law, weights, links = self.delay_law, network.known_weights(), network.arc_links
        stretch: Floats = np.empty(0)
        chance: Floats = np.empty(0)
        growth = 0.0
        if weights is not None and network.weight_meaning == "flow":
            # The first export from an exponentially growing population, along a link with this share.
            outflow = np.bincount(network.arc_tails, weights[links])[network.arc_tails]
            stretch, growth = outflow / (weights[links] * MOBILITY * law.mean), law.mean
        elif weights is not None and network.weight_meaning == "delay":
            stretch = weights[links]
        elif weights is not None:
            chance = weights[links]
        if isinstance(self.transmission, Mapping):
            chance = _link_chances(network, self.transmission)[links] * (chance if len(chance) else 1)
        return Dynamics(
            delay=law.quantiles,
            step=law.step,
            stretch=stretch.astype(np.float32),
            growth=growth,
            transmission=self.transmission if isinstance(self.transmission, float) else 1.0,
            chance=chance.astype(np.float32),
            repeated=self.attempts == "repeated",
            infectious=self.infectious.quantiles if self.infectious else np.empty((0, 0)),
            infectious_step=self.infectious.step if self.infectious else 0.0,
        )

    def to_dict(self) -> dict[str, Any]:
        """The parts that differ from their plain values, as text and numbers."""
        plain = {"transmission": 1.0, "attempts": "once"}
        stated = {name: value for name, value in vars(self).items() if value != plain.get(name)}
        return {
            name: "per link"
            if isinstance(value, Mapping)
            else str(value)
            if isinstance(value, Law)
            else value
            for name, value in stated.items()
        }

    def __repr__(self) -> str:
        return f"Spread({', '.join(f'{name}={value!r}' for name, value in self.to_dict().items())})"


def check_spread(spread: object) -> None:
    """Refuse anything but a `Spread` or ``None``."""
    if spread is not None and not isinstance(spread, Spread):
        raise InputError(f"spread must be a Spread, such as Spread(delay='normal(1, 0.5)'), not {spread!r}.")


def _law(value: Any) -> Law | Literal["unknown"] | None:
    if value is None:
        return None
    return UNKNOWN if isinstance(value, str) and value == UNKNOWN else Law.of(value)


def _chance(value: object, zero: bool = False) -> float:
    if not isinstance(value, Real) or not (0 < float(value) <= 1 or (zero and value == 0)):
        raise InputError(f"transmission must be above 0 and at most 1, or 'unknown', not {value!r}.")
    return float(value)


def _link_chances(network: Network, given: Mapping[tuple[Label, Label], float]) -> Floats:
    chances = np.full(network.n_links, np.nan)
    for ends, chance in given.items():
        if not isinstance(ends, tuple) or len(ends) != 2:
            raise InputError(f"Each key of transmission must be a link, (source, target), not {ends!r}.")
        link = network.link_of(*ends)
        if chances[link] >= 0 and chances[link] != chance:
            raise InputError(
                f"transmission gives the link {ends!r} two chances. For one each way, make the network "
                "directed (--directed)."
            )
        chances[link] = chance
    if len(missing := np.flatnonzero(np.isnan(chances))):
        first = tuple(network.labels_of([network.tails[missing[0]], network.heads[missing[0]]]))
        raise InputError(f"transmission leaves out {len(missing)} links, such as {first!r}. List every link.")
    return chances
