"""Simulated cases."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, overload

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError, check_count
from ..formats import as_network
from ..laws import Law
from ..network import Network
from ..readings import Readings
from ..simulation.events import new_outbreak, run_outbreak
from ..simulation.monitors import check_monitors, draw_monitors
from ..spread import Dynamics, Spread, check_spread
from .cases import Case

_PLAIN_SHARE = 0.3
_MOST_DRAWS = 10_000
_LATEST_START = 100
_PURPOSE = int.from_bytes(b"case")


def simulate_cases(
    network: Any,
    spread: Spread | None = None,
    *,
    cases: int = 100,
    monitors: Any = None,
    cutoff: float | Iterable[float] | None = None,
    directions: bool = False,
    snapshot: bool = False,
    sources: int = 1,
    hide_source: bool = False,
    weights: str | None = None,
    seed: int = 0,
) -> "Scenario":
    """Simulate outbreaks from random sources, and what monitors would report of them.

    Returns a sequence of `Case`, each simulated when it is asked for. Every case begins at a random
    time, and one in which no monitor is reached is drawn again.

    Parameters
    ----------
    network
        A `Network`, or a graph, matrix or frame that holds one.
    spread
        How it spreads, with no unknown parts. By default every link transmits, after a delay of
        ``exponential(1)``.
    cases
        How many for each cut-off. Asking for more does not change the earlier ones.
    monitors
        A list of nodes, or the share of nodes to draw afresh for each case. By default 0.3, or for
        a snapshot every node.
    cutoff
        How long after the start the monitors are read, or several such times. By default, at the end.
    directions
        Monitors also report the neighbour that the spread came from.
    snapshot
        Monitors report only whether they have been reached.
    sources
        How many nodes start each outbreak, all at the same time.
    hide_source
        A source never has a reading of its own.
    weights
        What the network's weights mean: ``"flow"``, ``"delay"``, ``"probability"`` or ``"ignore"``.
    seed
        The same seed gives the same cases.

    Examples
    --------
    >>> line = Network.from_links([("a", "b"), ("b", "c")])
    >>> case = simulate_cases(line, Spread(delay=1), monitors=["a", "c"])[0]
    >>> len(case.readings), case.source in "abc"
    (2, True)
    """
    network = as_network(network, weights)
    check_spread(spread)
    spread = spread or Spread()
    dynamics, cutoffs = spread.on(network), _cutoffs(cutoff)
    certain = dynamics.transmission == 1 and not len(dynamics.chance) + len(dynamics.infectious)
    if snapshot and certain and None in cutoffs:
        raise InputError(
            "By its end this spread has reached every node. Give a snapshot a --cutoff (cutoff=)."
        )
    if check_count("sources", sources) > network.n_nodes:
        raise InputError(f"sources is {sources:,}, but the network has only {network.n_nodes:,} nodes.")
    return Scenario(
        network=network,
        spread=spread,
        each=check_count("cases", cases),
        monitors=check_monitors(
            network, (1.0 if snapshot else _PLAIN_SHARE) if monitors is None else monitors
        ),
        cutoffs=cutoffs,
        directions=directions,
        snapshot=snapshot,
        sources=sources,
        hide_source=hide_source,
        seed=check_count("seed", seed, least=0),
    )


@dataclass(frozen=True, eq=False, repr=False)
class Scenario(Sequence[Case]):
    """Simulated cases, in the order of their cut-offs. Each has its own stream of random numbers."""

    network: Network
    spread: Spread
    each: int
    monitors: float | Ints
    cutoffs: Sequence[float | None]
    directions: bool
    snapshot: bool
    sources: int
    hide_source: bool
    seed: int

    def __len__(self) -> int:
        return self.each * len(self.cutoffs)

    @overload
    def __getitem__(self, position: int) -> Case: ...

    @overload
    def __getitem__(self, position: slice) -> list[Case]: ...

    def __getitem__(self, position: int | slice) -> Case | list[Case]:
        chosen = range(len(self))[position]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        return self._case(self.cutoffs[chosen // self.each], chosen % self.each)

    def __repr__(self) -> str:
        return f"<{len(self):,} simulated cases of {self.spread!r}>"

    def settings(self) -> dict[str, Any]:
        """How the cases are drawn, as plain values."""
        share = isinstance(self.monitors, float)
        return {
            "simulated": self.spread.to_dict(),
            "monitors": self.monitors if share else self.network.labels_of(self.monitors),
            "cutoffs": list(self.cutoffs),
            "directions": self.directions,
            "snapshot": self.snapshot,
            "sources": self.sources,
            "hide_source": self.hide_source,
            "case_seed": self.seed,
        }

    @cached_property
    def _dynamics(self) -> Dynamics:
        return self.spread.on(self.network)

    def _case(self, cutoff: float | None, number: int) -> Case:
        network, horizon = self.network, math.inf if cutoff is None else cutoff
        random = np.random.default_rng(
            [_PURPOSE, self.seed, number, int(np.float64(horizon).view(np.uint64))]
        )
        outbreak = new_outbreak(network.outgoing)
        for _ in range(_MOST_DRAWS):
            sources = np.sort(random.choice(network.n_nodes, self.sources, replace=False)).astype(np.int32)
            stream = random.bit_generator.random_raw(1)
            size = run_outbreak(network.outgoing, self._dynamics, sources, horizon, stream, outbreak)
            watched = self._watched(random, sources)
            times = outbreak.times[watched]
            if isinstance(self.spread.lag, Law):
                times += self.spread.lag.quantile(random.random(len(times)))
            if (reached := np.isfinite(times) & (times <= horizon)).any():
                break
        else:
            raise InputError(
                f"No monitor was reached in {_MOST_DRAWS:,} simulated outbreaks. Give more monitors, or "
                "a later cut-off."
            )
        end = (
            max(outbreak.times[outbreak.order[size - 1]], times[reached].max()) if cutoff is None else cutoff
        )
        start = float(random.uniform(0, _LATEST_START))
        informers = np.where(reached, outbreak.parents[watched], -1)
        readings = self._readings(watched, start + np.where(reached, times, np.inf), informers, start + end)
        return Case(readings, network.labels_of(sources), str(number + 1), start, cutoff)

    def _watched(self, random: np.random.Generator, sources: Ints) -> Ints:
        watched = draw_monitors(self.network, self.monitors, random)
        return np.setdiff1d(watched, sources, assume_unique=True) if self.hide_source else watched

    def _readings(self, watched: Ints, times: Floats, informers: Ints, as_of: float) -> Readings:
        labels_of, told = self.network.labels_of, (informers >= 0) & self.directions
        values = np.isfinite(times) if self.snapshot else times
        via = dict(zip(labels_of(watched[told]), labels_of(informers[told]), strict=True))
        return Readings(zip(labels_of(watched), values.tolist(), strict=True), as_of=float(as_of), via=via)


def _cutoffs(cutoff: Any) -> list[float | None]:
    given = list(cutoff) if isinstance(cutoff, Iterable) and not isinstance(cutoff, str) else [cutoff]
    if not given or not all(time is None or (isinstance(time, Real) and float(time) > 0) for time in given):
        raise InputError(f"cutoff must be a positive time, or a list of them, not {cutoff!r}.")
    return list(dict.fromkeys(None if time in (None, math.inf) else float(time) for time in given))
