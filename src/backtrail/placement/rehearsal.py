"""Simulated spreads, as a set of possible monitors would read them.

One search backwards from a monitor gives its travel time from every source, in every lane. So the
cost grows with the number of monitors, and hardly with the number of simulated spreads.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel, summing_kernel
from ..laws import Law
from ..parallel import spans, stop_if_abandoned, thread_map
from ..simulation.lanes import draw_lanes, relax_lanes
from ..simulation.streams import stream_seeds
from ..spread import Spread
from .task import Task

MOST_NODES = 200_000
"""Beyond this, too few sources and monitors could be tried, and one search of a map takes seconds."""

WITNESSES = 24
"""How many nodes are asked how early and how large each simulated spread is."""

_F = np.float32
_COLUMNS_A_PART = 16
_DELAYS_SAMPLED = 10_000
_LEAST_VARIANCE = 0.002  # In squared typical delays.


class Cases(NamedTuple):
    """Case ``i`` starts at ``sources[i]`` at time 0, and monitor ``j`` reads ``readings[i, j]``.

    Readings are float32, and infinity where the monitor stays silent.
    """

    sources: Ints
    readings: Floats

    def only(self, columns: Ints) -> "Cases":
        """The same cases, as some of the monitors read them."""
        return Cases(self.sources, self.readings.take(columns, axis=1))

    def thinned(self, step: int) -> "Cases":
        """One case in every `step`."""
        return Cases(self.sources[::step].copy(), self.readings[::step].copy())


class Forecast(NamedTuple):
    """What each monitor is expected to read from each source, as float32 tables of nodes x monitors.

    `reach` is the chance that there is a reading, and `mean` and `variance` are those of its time.
    """

    mean: Floats
    variance: Floats
    reach: Floats

    def only(self, columns: Ints) -> "Forecast":
        """The forecast for some of the monitors."""
        return Forecast(*(table.take(columns, axis=1) for table in self))

    def by_monitor(self, columns: Ints) -> "Forecast":
        """As `only`, but with a row for each monitor."""
        return Forecast(*(np.ascontiguousarray(table.take(columns, axis=1).T) for table in self))


class Simulator:
    """One draw of all delays in each of many lanes. Another `purpose` gives unrelated draws."""

    def __init__(self, task: Task, spread: Spread, lanes: int, *purpose: int) -> None:
        self._task, self._lag, self._lanes, self._purpose = task, spread.lag, lanes, purpose
        stream = stream_seeds(task.seed, 1, *purpose)
        self._incoming = task.network.incoming
        self._delays = draw_lanes(task.network.outgoing, spread.on(task.network), lanes, stream)

    @cached_property
    def typical_delay(self) -> float:
        """The median delay of the links that transmit, or 1 if there is none."""
        delays = self._delays.pool[:: len(self._delays.pool) // _DELAYS_SAMPLED + 1]
        delays = delays[(delays > 0) & (delays < np.inf)]
        return float(np.median(delays)) if len(delays) else 1.0

    def readings_at(self, monitor: int) -> Floats:
        """What `monitor` reads for each source and lane; infinity if nothing by ``task.read_at``."""
        stop_if_abandoned()
        horizon = np.nextafter(np.float32(self._task.read_at), np.float32(np.inf))
        times = _aligned(self._task.network.n_nodes, self._lanes)
        times[:] = horizon
        times[monitor] = 0
        if isinstance(self._lag, Law):
            levels = self._task.generator(*self._purpose, monitor).random(self._lanes)
            times[monitor] = self._lag.quantile(levels)
        relax_lanes(self._incoming, self._delays, np.array([monitor], np.int32), times)
        if math.isfinite(horizon):
            times[times >= horizon] = np.inf
        return times

    def cases(self, monitors: Ints, count: int, forecast: Forecast | None = None) -> Cases:
        """Draw `count` spreads from the prior, and record what `monitors` read.

        A `forecast` with a column for each monitor is filled in from the same searches.
        """
        sources = self._draw_sources(count)
        cells = sources.astype(int) * self._lanes + np.arange(count) % self._lanes
        readings = np.empty((count, len(monitors)), np.float32)
        common = None if forecast is None else self._common_parts()

        def fill(span: tuple[int, int]) -> None:
            part = monitors[slice(*span)].tolist()  # Columns are slow to write, unless several at once.
            read = np.empty((len(part), count), np.float32)
            moments = np.empty((len(part), 3, self._task.network.n_nodes), np.float32)
            for row, monitor in enumerate(part):
                times = self.readings_at(monitor)
                times.take(cells, out=read[row], mode="clip")
                if common:
                    _summarise(times, *common, self.typical_delay, moments[row])
            readings[:, slice(*span)] = read.T
            for number, table in enumerate(forecast or ()):
                table[:, slice(*span)] = moments[:, number].T

        thread_map(fill, spans(len(monitors), _COLUMNS_A_PART), "Simulating spreads")
        return Cases(sources, readings)

    def rehearse(self, monitors: Ints, count: int) -> tuple[Cases, Forecast]:
        """`cases`, and the forecast for the same monitors."""
        forecast = Forecast(*np.empty((3, self._task.network.n_nodes, len(monitors)), np.float32))
        return self.cases(monitors, count, forecast), forecast

    def _draw_sources(self, count: int) -> Ints:
        """Sources in even proportion to the prior. Repeats are adjacent, and so get different lanes."""
        generator, prior = self._task.generator(*self._purpose), self._task.prior
        order = generator.permutation(np.flatnonzero(prior))
        running = np.cumsum(prior[order])
        levels = (np.arange(count) + generator.random()) / count * running[-1]
        return order[np.searchsorted(running, levels)].astype(np.int32)

    def _common_parts(self) -> tuple[Floats, Floats]:
        """For each source and lane, how late the whole spread runs, and a weight that rises with its size.

        Readings are scored as if independent, so a forecast must leave out what they all share. A slow
        first step only looks like a later start, and a spread that is noticed has probably not died out.
        """
        n = self._task.network.n_nodes
        late, seen = np.zeros((2, n, self._lanes), np.float32)
        for witness in self._task.generator(*self._purpose).choice(n, min(n, WITNESSES), replace=False):
            _tally(self.readings_at(int(witness)), late, seen)
        return late / np.maximum(seen, 1), seen + 0.5


def _aligned(rows: int, columns: int) -> Floats:
    """An empty float32 table that begins on a line of the cache, so that a row fills the fewest lines."""
    room = np.empty(rows * columns + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: rows * columns].reshape(rows, columns)


@kernel
def _tally(times: Floats, late: Floats, seen: Floats) -> None:
    """Add to `late` how far each arrival is behind its mean over the lanes, and count it in `seen`."""
    n, lanes = times.shape
    for node in range(n):
        total = count = 0.0
        for lane in range(lanes):
            if times[node, lane] < np.inf:
                total += times[node, lane]
                count += 1
        for lane in range(lanes):
            if times[node, lane] < np.inf:
                late[node, lane] += times[node, lane] - total / count
                seen[node, lane] += 1


@summing_kernel
def _summarise(times: Floats, late: Floats, weights: Floats, unit: float, into: Floats) -> None:
    """Fill three rows, as in `Forecast`, with the weighted moments of ``times - late``."""
    n, lanes = times.shape
    for node in range(n):
        whole = seen = first = second = _F(0)
        for lane in range(lanes):
            arrived = times[node, lane] < _F(np.inf)
            whole += weights[node, lane]
            seen += weights[node, lane] if arrived else _F(0)
            first += weights[node, lane] * (times[node, lane] - late[node, lane]) if arrived else _F(0)
        mean = first / seen if seen else _F(0)
        for lane in range(lanes):
            miss = times[node, lane] - late[node, lane] - mean
            second += weights[node, lane] * miss * miss if miss < _F(np.inf) else _F(0)
        arrivals, variance = seen / whole * lanes, second / seen if seen else _F(0)
        into[0, node] = mean
        # A few arrivals say little about the variance, and none say nothing.
        into[1, node] = variance + unit**2 * (_LEAST_VARIANCE + 0.25 / (arrivals**2 + 0.01))
        into[2, node] = (arrivals + 0.25) / (lanes + 0.5)
