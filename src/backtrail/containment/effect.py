"""What a plan achieves, measured on outbreaks that played no part in choosing it."""

import math
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias, cast

import numpy as np

from ..arrays import Bools, Floats, Ints
from .model import CHECKING
from .problem import Problem
from .scenarios import Scenario
from .spectrum import Spectrum, link_strengths

_STEPS = 2e8  # About a second, at any size.

Comparison: TypeAlias = tuple[float, float, float, float, float, float]


class Point(NamedTuple):
    """A measure after the first `cuts` of a plan, and its change from before them, with 95% intervals."""

    scenario: str
    measure: str
    cuts: int
    cost: float
    value: float
    low: float
    high: float
    change: float
    change_low: float
    change_high: float
    runs: int


def measure(problem: Problem, links: Ints) -> list[Point]:
    """The goal's measure at budgets from nothing to the whole plan, for each scenario."""
    if problem.goal == "threshold":
        return list(_eigenvalues(problem, links))
    steps = _STEPS * max(problem.effort, 1) / len(problem.scenarios)
    return [point for scenario in problem.scenarios for point in _simulated(problem, links, scenario, steps)]


def _stages(problem: Problem, links: Ints, affordable: float) -> list[tuple[int, float, Bools]]:
    """The number, cost and survivors of the first cuts, at 3 to 11 evenly spaced counts."""
    stages = []
    for count in np.unique(np.linspace(0, len(links), int(np.clip(affordable, 3, 11))).round()).astype(int):
        live = np.ones(problem.network.n_links, dtype=bool)
        live[links[:count]] = False
        stages.append((int(count), float(problem.limits.costs[~live].sum()), live))
    return stages


def _eigenvalues(problem: Problem, links: Ints) -> Iterator[Point]:
    spectrum = Spectrum(problem.network, link_strengths(problem.network, problem.spread))
    restarts = _STEPS / spectrum.cost
    before = None
    for count, cost, live in _stages(problem, links, restarts / 10):
        value = spectrum.value(live, int(np.clip(restarts, 8, 500)))
        before = value if before is None else before
        change = value / before - 1 if before else 0.0
        yield Point("any", "largest eigenvalue", count, cost, value, value, value, change, change, change, 0)


def _simulated(problem: Problem, links: Ints, scenario: Scenario, steps: float) -> Iterator[Point]:
    model = scenario.model
    stages = _stages(problem, links, steps / model.cost / 1000)
    seeds = model.seeds(steps / len(stages), problem.seed, CHECKING, least=4)[:10_000]
    outcomes = np.array([model.outcomes(live, seeds) for _, _, live in stages])
    measures = {"size": (_means, outcomes)}
    if problem.goal == "delay":
        arrived = np.isfinite(outcomes)
        measures = {"mean time": (_means, outcomes), "median time": (_medians, outcomes)}
        if not arrived.all():
            measures["chance of reaching"] = (_means, 1.0 * arrived)
    for name, (compare, rows) in measures.items():
        for (count, cost, _), row in zip(stages, rows, strict=True):
            yield Point(scenario.name, name, count, cost, *compare(rows[0], row), len(seeds))


def _medians(before: Floats, after: Floats) -> Comparison:
    """As `_means`, for the median, with intervals from resampling the pairs."""
    draws = np.random.default_rng(0).integers(len(after), size=(200, len(after)))
    draws[0] = np.arange(len(after))
    old, new = (_row_medians(values[draws]) for values in (before, after))
    found = []
    for values in (new, new / np.where(old > 0, old, np.nan) - 1):
        known = values[np.isfinite(values)]
        found += [values[0], *(np.quantile(known, [0.025, 0.975]) if len(known) else [math.nan] * 2)]
    return cast(Comparison, tuple(map(float, found)))


def _row_medians(rows: Floats) -> Floats:
    rows, counts = np.sort(rows.astype(np.float32)), np.isfinite(rows).sum(axis=1)
    return np.where(counts > 0, rows[np.arange(len(rows)), (counts - 1) // 2], np.nan)


def _means(before: Floats, after: Floats) -> Comparison:
    """The mean of the finite values `after`, and its relative change from paired ones, with intervals."""
    from scipy.special import stdtrit

    (old, old_errors), (new, errors) = _mean(before), _mean(after)
    runs = np.isfinite(after).sum()
    if runs < 2 or not old > 0:
        return new, math.nan, math.nan, math.nan, math.nan, math.nan
    factor = float(stdtrit(runs - 1, 0.975)) / math.sqrt(len(after))
    margin = factor * float(errors.std(ddof=1))
    change, slack = new / old - 1, factor * float(np.std(errors - new / old * old_errors, ddof=1)) / old
    return new, max(new - margin, 0.0), new + margin, change, max(change - slack, -1.0), change + slack


def _mean(values: Floats) -> tuple[float, Floats]:
    """The mean of the finite values, and how far each sample pulls it (the delta method)."""
    finite = np.isfinite(values)
    if not finite.any():
        return math.nan, np.zeros(len(values))
    mean = float(values[finite].mean())
    return mean, np.where(finite, values - mean, 0) / finite.mean()
