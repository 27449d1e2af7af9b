"""Simulated spreads to train on."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import kernel
from ...errors import InputError
from ...laws import Law
from ...network import Adjacency, Network
from ...parallel import spans, thread_map
from ...simulation.draws import attempt_time, quantile
from ...simulation.events import new_outbreak, run_outbreak
from ...simulation.streams import Stream, stream_seeds, uniform
from ...spread import UNKNOWN, Dynamics, Spread

T = TypeVar("T")

TRANSMISSIONS = tuple(tenths / 10 for tenths in range(1, 10))
"""What an unknown transmission stands for: the values of β in the NN-DCCF paper."""

_CELLS_A_PART = 1 << 19
_GOLDEN = 0.6180339887498949


class Reports(NamedTuple):
    """Each spread's source, and what each node would report: its time or infinity, and its informer or -1."""

    sources: Ints
    times: Floats
    via: Ints


class Simulator:
    """Draws spreads on one network, from every source and at every transmission in turn."""

    def __init__(self, network: Network, spread: Spread, rng: np.random.Generator) -> None:
        self.network, self.rng = network, rng
        stated = [spread]
        if spread.transmission == UNKNOWN:
            others = {name: value for name, value in vars(spread).items() if name != "transmission"}
            stated = [Spread(transmission=chance, **others) for chance in TRANSMISSIONS]
        self._dynamics = [each.on(network) for each in stated]
        self._lag = spread.lag.quantiles if isinstance(spread.lag, Law) else np.empty((0, 0))
        self._lag_step = spread.lag.step if isinstance(spread.lag, Law) else 0.0
        self.mean_delay = _mean_delay(self._dynamics[0], len(network.arc_links))

    def run(
        self,
        count: int,
        cut_offs: tuple[float, float] | None,
        keep: Callable[[Reports, np.random.Generator], T],
    ) -> list[T]:
        """Simulate `count` spreads, a part at a time, and `keep` what is needed of each part.

        Each is read at a time drawn evenly between the `cut_offs`, or without them once it is over.
        """
        n, jobs = self.network.n_nodes, []
        for kind, dynamics in enumerate(self._dynamics):
            sources = np.resize(self.rng.permutation(n), len(range(kind, count, len(self._dynamics))))
            jobs += [(dynamics, sources[a:b]) for a, b in spans(len(sources), max(1, _CELLS_A_PART // n))]
        rngs = self.rng.spawn(len(jobs))

        def run_part(part: int) -> T:
            (dynamics, sources), rng = jobs[part], rngs[part]
            ends = rng.uniform(*cut_offs, len(sources)) if cut_offs else np.full(len(sources), np.inf)
            streams = stream_seeds(int(rng.integers(2**63)), len(sources))
            arcs = self.network.outgoing
            return keep(_report(arcs, dynamics, self._lag, self._lag_step, sources, ends, streams), rng)

        return thread_map(run_part, range(len(jobs)), "Simulating spreads")

    def time_to_reach_most(self) -> float:
        """The median time by which a spread has reached 95% of the nodes that it ever will."""

        def times_of(reports: Reports, rng: np.random.Generator) -> list[float]:
            reached = [times[np.isfinite(times)] for times in reports.times]
            return [float(np.quantile(times, 0.95)) for times in reached if len(times) > 1]

        times = np.concatenate(self.run(200, None, times_of))
        return float(np.median(times)) if times.any() else self.mean_delay


def check_enough(usable: int) -> None:
    """Refuse to train on fewer spreads than can be split for training and validation."""
    if usable < 5:
        raise InputError(
            f"Only {usable} of the simulated spreads reached a monitor. Give more samples or more monitors, "
            "or a spread that goes further."
        )


@kernel
def _report(
    outgoing: Adjacency,
    dynamics: Dynamics,
    lag: Floats,
    lag_step: float,
    sources: Ints,
    ends: Floats,
    streams: Stream,
) -> Reports:
    outbreak = new_outbreak(outgoing)
    times = np.full((len(sources), len(outbreak.times)), np.inf, np.float32)
    via = np.full(times.shape, -1, np.int32)
    source = np.empty(1, np.int32)
    for run in range(len(sources)):
        stream, source[0] = streams[run : run + 1], sources[run]
        size = run_outbreak(outgoing, dynamics, source, ends[run], stream, outbreak)
        for node in outbreak.order[:size]:
            time = outbreak.times[node] + (quantile(lag, lag_step, uniform(stream)) if len(lag) else 0.0)
            if time <= ends[run]:
                times[run, node], via[run, node] = time, outbreak.parents[node]
    return Reports(sources, times, via)


@kernel
def _mean_delay(dynamics: Dynamics, n_arcs: int) -> float:
    """The mean time that an attempt takes, over evenly spread arcs and quantiles."""
    draws = 1 << 14
    total = 0.0
    for draw in range(draws):
        total += attempt_time(dynamics, int(draw * _GOLDEN % 1 * n_arcs), (draw + 0.5) / draws)
    return total / draws
