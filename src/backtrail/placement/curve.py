"""What the first so many monitors achieve, on spreads that were not used to choose them."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..betweenness import search_cost
from ..compiled import kernel
from ..parallel import spans, thread_map
from .evidence import VAGUE, weigh_reading
from .rehearsal import MOST_NODES, WITNESSES, Cases, Forecast, Simulator
from .task import FORECASTING, MEASURING, Task

_F = np.float32
_MOST_COUNTS = 60
_CASES, _FEWEST_CASES = 3000, 600
_SCORING_STEPS = 2e9  # Of cases x nodes x monitors.
_SEARCH_STEPS, _MOST_SEARCH_STEPS = 2e9, 2e10  # Of arcs x lanes x monitors.
_FEWEST_LANES = 32
_MOST_CELLS = 2e7  # Of nodes x monitors.
_CELLS_A_PART = 1 << 27


class Curve(NamedTuple):
    """Means over `cases` spreads, for each of some `counts` of monitors."""

    cases: int
    counts: Ints
    accuracy: Floats
    noticed: Floats
    detection_time: Floats


def can_measure(task: Task, count: int) -> bool:
    """Whether `measure` would take less than about a minute and 1 GB for `count` monitors."""
    n, steps = task.network.n_nodes, _search_steps(task, count) * _FEWEST_LANES
    return n <= MOST_NODES and n * count <= _MOST_CELLS and steps <= _MOST_SEARCH_STEPS * task.effort


def measure(task: Task, monitors: Ints) -> Curve:
    """The curve for the existing monitors, and then `monitors` one by one."""
    watched = np.r_[task.existing, monitors]
    counts = _counts(max(len(task.existing), 1), len(watched))
    cells = task.network.n_nodes * len(watched)
    cases = np.clip(_SCORING_STEPS / cells, _FEWEST_CASES, _CASES) * task.effort
    each = int(cases / len(task.spreads)) + 1
    lanes = 16 * int(np.clip(_SEARCH_STEPS / _search_steps(task, len(watched)), _FEWEST_LANES, 256) / 16)
    wins, firsts = [], []
    for number, spread in enumerate(task.spreads):
        _, forecast = Simulator(task, spread, lanes, FORECASTING, number).rehearse(watched, 1)
        fresh = Simulator(task, spread, lanes, MEASURING, number).cases(watched, each)
        wins.append(_first_places(fresh, forecast, task.prior, counts))
        firsts.append(np.minimum.accumulate(fresh.readings, axis=1)[:, counts - 1])
    first = np.concatenate(firsts)
    noticed = np.isfinite(first)
    with np.errstate(invalid="ignore"):
        time = first.sum(axis=0, where=noticed, dtype=float) / noticed.sum(axis=0)
    return Curve(
        len(first), counts, (np.concatenate(wins) * noticed).mean(axis=0), noticed.mean(axis=0), time
    )


def _search_steps(task: Task, count: int) -> int:
    return search_cost(task.network) * (2 * count + WITNESSES) * len(task.spreads)


def _counts(first: int, last: int) -> Ints:
    """Every number in the range, or else a selection that is denser at its start."""
    if last - first < _MOST_COUNTS:
        return np.arange(first, last + 1)
    return np.unique(first + np.rint(np.linspace(0, 1, _MOST_COUNTS) ** 2 * (last - first)).astype(int))


def _first_places(cases: Cases, forecast: Forecast, prior: Floats, counts: Ints) -> Floats:
    rows = forecast.by_monitor(np.arange(counts[-1]))
    with np.errstate(divide="ignore"):
        bits = np.log2(prior).astype(_F)
    parts = spans(len(cases.sources), min(_CELLS_A_PART // rows.mean.size + 1, 512))
    return np.concatenate(thread_map(lambda span: _credit(cases, rows, bits, counts, *span), parts))


@kernel
def _credit(cases: Cases, rows: Forecast, prior: Floats, counts: Ints, first: int, stop: int) -> Floats:
    """For each case and count: 1 if the source is ranked first, shared with any that tie."""
    n = len(prior)
    credit = np.zeros((stop - first, len(counts)))
    scores, starts, doubts = np.empty(n, _F), np.empty(n, _F), np.empty(n, _F)
    for case in range(first, stop):
        for node in range(n):
            scores[node], starts[node], doubts[node] = prior[node], 0, VAGUE
        point = 0
        for j in range(counts[-1]):
            reading = cases.readings[case, j]
            weigh_reading(reading, rows.mean[j], rows.variance[j], rows.reach[j], scores, starts, doubts)
            if j + 1 == counts[point]:
                own, above, level = scores[cases.sources[case]], 0, 0
                for node in range(n):
                    above += scores[node] > own
                    level += scores[node] == own
                credit[case - first, point] = (above == 0) / level
                point += 1
    return credit
