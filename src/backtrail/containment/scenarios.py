"""Which outbreaks to plan for, where the user leaves that open."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..network import Network
from ..simulation.streams import stream_seeds
from ..spread import Dynamics, Spread
from .model import CALIBRATING, Model
from .outbreaks import Outbreaks
from .percolation import Percolation
from .reached import Reached

REGIMES = {"mild": 0.01, "medium": 0.1, "severe": 0.5}
"""The mean size of each kind of outbreak before any cut, as a share of the most that it can be."""

_PILOT_STEPS = 4e6


@dataclass(frozen=True, eq=False)
class Scenario:
    """One kind of outbreak, and a way to sample it."""

    name: str
    spread: Spread
    horizon: float
    model: Model


def size_scenarios(
    network: Network,
    spread: Spread | None,
    reached: Reached,
    horizon: float | None,
    inferred: bool,
    seed: int,
) -> list[Scenario]:
    """The stated outbreak; or, with nothing stated, a mild, a medium and a severe one.

    An `inferred` transmission may in truth be 1, so then the size counts both early and in the end.
    """
    unstated = spread is None and horizon is None
    if unstated and network.known_weights() is None:
        return _by_transmission(network, reached, seed)
    stated = spread or Spread()
    dynamics = stated.on(network)

    def at(name: str, time: float) -> Scenario:
        return Scenario(name, stated, time, _model(network, dynamics, reached, time))

    def early(name: str, share: float) -> Scenario:
        return at(name, _time_to(network, stated, reached, share, seed))

    if horizon is None and _all_transmit(dynamics):
        return [early(*regime) for regime in REGIMES.items()] if unstated else [early("stated", 0.5)]
    if horizon is None and inferred:
        return [early("early", 0.5), at("final", math.inf)]
    return [at("stated", horizon or math.inf)]


def delay_scenario(
    network: Network, spread: Spread | None, reached: Reached, share: float, seed: int
) -> Scenario:
    """Outbreaks that are followed until they reach `share` of the nodes."""
    spread = spread or Spread()
    model = Outbreaks(network, spread.on(network), reached, most=max(2, math.ceil(share * network.n_nodes)))
    times = _pilot(model, network, seed, least=200)
    if not (times > 0).any():
        raise InputError(f"The outbreak has already reached {share:.0%} of the nodes. Give a larger share.")
    if not np.isfinite(times).any():
        raise InputError(
            f"None of {len(times):,} simulated outbreaks reached {share:.0%} of the nodes, so there is "
            "nothing to delay. Give a smaller share, or the goal 'size'."
        )
    return Scenario("stated", spread, math.inf, model)


def link_chances(network: Network, dynamics: Dynamics) -> Floats:
    """The chance that each link ever transmits, if nobody recovers."""
    chances = np.full(network.n_links, dynamics.transmission)
    if len(dynamics.chance):
        chances[network.arc_links] = dynamics.chance * dynamics.transmission
    return np.ceil(chances) if dynamics.repeated else chances


def as_percolation(network: Network, scenario: Scenario, reached: Reached, seed: int) -> Percolation:
    """A stand-in with outbreaks of the same mean size, in which a link is open if it is quick enough."""
    dynamics, timed = scenario.spread.on(network), scenario.horizon < math.inf

    def model(dial: float) -> Percolation:
        chances = _chances_within(network, scenario.spread, dynamics, dial * scenario.horizon)
        return Percolation(network, chances if timed else dial * chances, reached.nodes)

    size = cache(lambda dial: float(_pilot(model(dial), network, seed).mean()))
    return model(_solve(size, reached.mean_size, float(_pilot(scenario.model, network, seed).mean())))


def _chances_within(network: Network, spread: Spread, dynamics: Dynamics, time: float) -> Floats:
    """About the chance that each link transmits within `time`, averaged over its directions."""
    links = network.arc_links
    chances = dynamics.transmission * (dynamics.chance if len(dynamics.chance) else np.ones(len(links)))
    stretch = dynamics.stretch if len(dynamics.stretch) else np.ones(len(links))
    if dynamics.repeated:
        stretch, chances = stretch / np.maximum(chances, 1e-12), np.ceil(chances)
    periods = spread.infectious.quantile((np.arange(64) + 0.5) / 64) if spread.infectious else [math.inf]
    windows = np.minimum(periods, time)
    if dynamics.growth:
        windows = np.expm1(np.minimum(windows / dynamics.growth, 600))
    grid = np.geomspace(max(stretch.min(), 1e-30), max(stretch.max(), 1e-30), 256)
    quick = np.interp(stretch, grid, spread.delay_law.cdf(windows / grid[:, None]).mean(axis=1))
    return np.bincount(links, chances * quick) / np.bincount(links)


def _all_transmit(dynamics: Dynamics) -> bool:
    sure = dynamics.repeated or (dynamics.transmission == 1 and bool(np.all(dynamics.chance == 1)))
    return sure and len(dynamics.infectious) == 0


def _model(network: Network, dynamics: Dynamics, reached: Reached, horizon: float = math.inf) -> Model:
    """The fastest way to sample these outbreaks exactly."""
    fresh = reached.accounts <= 1 and not reached.ages.any()
    if fresh and horizon == math.inf and not network.directed and len(dynamics.infectious) == 0:
        return Percolation(network, link_chances(network, dynamics), reached.nodes)
    return Outbreaks(network, dynamics, reached, horizon)


def _pilot(model: Model, network: Network, seed: int, least: int = 8) -> Floats:
    """The outcomes of a few outbreaks before any cut. Where they are costly, fewer than `least` will do."""
    least = 1 if isinstance(model, Percolation) else min(least, max(2, int(25 * _PILOT_STEPS / model.cost)))
    seeds = model.seeds(_PILOT_STEPS, seed, CALIBRATING, least=least)
    return model.outcomes(np.ones(network.n_links, dtype=bool), seeds[:4000])


def _target(start: float, most: float, share: float) -> float:
    """A `share` of the `most` that can be reached, but clearly more than the `start`."""
    return min(
        max(share * most, start * (1 + 5 * math.sqrt(share))), start + math.sqrt(share) * (most - start)
    )


def _by_transmission(network: Network, reached: Reached, seed: int) -> list[Scenario]:
    def model(chance: float) -> Model:
        return _model(network, Spread(transmission=chance).on(network), reached)

    size, start = cache(lambda chance: float(_pilot(model(chance), network, seed).mean())), reached.mean_size
    chances = {name: _solve(size, start, _target(start, size(1.0), share)) for name, share in REGIMES.items()}
    return [
        Scenario(name, Spread(transmission=chance), math.inf, model(chance))
        for name, chance in chances.items()
    ]


def _solve(size: Callable[[float], float], start: float, target: float) -> float:
    """The value between 0 and 1 at which `size`, which rises from `start`, is about `target`."""
    low, high = 0.0, 1.0
    for _ in range(16):
        middle = float(f"{(low + high) / 2:.3g}")
        if middle in (low, high) or abs(size(middle) - target) <= 0.03 * (target - start):
            break
        low, high = (middle, high) if size(middle) < target else (low, middle)
    return middle


def _time_to(network: Network, spread: Spread, reached: Reached, share: float, seed: int) -> float:
    """The median time that an outbreak takes to reach `share` of the nodes that it can."""
    dynamics = spread.on(network)
    whole = Outbreaks(network, dynamics, reached)
    seeds = stream_seeds(seed, int(np.clip(_PILOT_STEPS / whole.cost, 2, 200)), CALIBRATING)
    live = np.ones(network.n_links, dtype=bool)
    most = math.ceil(_target(reached.mean_size, float(whole.outcomes(live, seeds).mean()), share))
    times = Outbreaks(network, dynamics, reached, most=most).outcomes(live, seeds)
    times = times[(times > 0) & np.isfinite(times)]
    if len(times) == 0:
        return float(f"{spread.delay_law.mean:.3g}")  # Nothing is left to reach, so any time will do.
    median = float(np.quantile(times, 0.5, method="higher"))
    # Fixed delays put many arrivals at one moment, which rounding must not leave out.
    return median * (1 + 1e-9) if dynamics.step else float(f"{median:.3g}")
