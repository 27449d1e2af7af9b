"""A plan's effect and assumptions, in sentences."""

import math

import numpy as np

from ..arrays import Ints
from ..budgets import ROUNDING
from ..result import cell_text
from .effect import Point
from .frontier import exposed_links
from .methods import METHODS
from .problem import Problem
from .scenarios import REGIMES, Scenario


def finding(problem: Problem, before: Point, after: Point) -> str:
    """How one measure changes."""
    if problem.goal == "threshold":
        subject = "The largest eigenvalue"
    elif problem.goal == "delay":
        reach = f"{100 * problem.share:g}% of the nodes"
        subject = f"The {after.measure} {'to reach ' if after.measure.endswith('time') else ''}{reach}"
        if math.isnan(after.value):
            return f"{subject} is unknown after the cuts: no simulated outbreak got that far."
    else:
        subject = _size_subject(next(each for each in problem.scenarios if each.name == after.scenario))
    values = f"{subject} goes from {_number(before.value)} to {_number(after.value)}"
    if math.isnan(after.change):
        return f"{values}."
    doubt = f" (95%: {after.change_low:+z.1%} to {after.change_high:+z.1%})" if after.runs else ""
    return f"{values}, a change of {after.change:+z.1%}{doubt}."


def room_left(before: Point, after: Point, limit: float) -> str:
    """How close the eigenvalue comes to its proven limit."""
    possible = before.value - limit
    achieved = (before.value - after.value) / possible if possible > 1e-9 * before.value else 1.0
    percent = math.floor(1000 * min(max(achieved, 0), 1) + 1e-3) / 10
    return (
        f"No plan within these limits can bring it below {_number(limit)}, so this one achieves at "
        f"least {percent:g}% of the possible fall."
    )


def shortfall(problem: Problem, method: str, links: Ints) -> str | None:
    """Why part of the budget is left, if it is."""
    limits = problem.limits
    left = float(limits.budget - limits.costs[links].sum())
    if left <= ROUNDING * limits.budget:
        return None
    others = np.delete(limits.costs, links)[np.delete(limits.allowed, links)]
    if len(others) == 0:
        reason = "no other link may be cut" if len(links) < len(limits.costs) else "every link is cut"
    elif others.min() > left:
        reason = "every other link costs more than that"
    elif METHODS[method].samples and problem.reached.accounts and not exposed_links(problem, links).any():
        reason = "no other link that may be cut can carry the outbreak any further"
    elif limits.split == "stop":
        reason = "the next cut would split the network"
    else:
        reason = "any other cut would split the network. To allow that, give --split allow (split= in Python)"
    return f"{cell_text(left)} of the budget of {cell_text(limits.budget)} is left, because {reason}."


def assumptions(problem: Problem, method: str, points: list[Point]) -> list[str]:
    """What the method ignored, and what the simulations took for granted."""
    ignored = {
        "the outbreak under way": problem.reached.accounts > 0 and not METHODS[method].samples,
        "weights": problem.network.weights is not None and not METHODS[method].weighs,
        "costs": bool(np.any(problem.limits.costs != 1)) and not METHODS[method].weighs,
    }
    names = [name for name, unused in ignored.items() if unused]
    lines = [f"The method {method} ranks links without regard to {' or '.join(names)}."] if names else []
    if problem.goal == "threshold":
        return lines
    runs = min(point.runs for point in points)
    return [f"Checked on {runs:,} fresh simulations {_start(problem)}.", *_choices(problem), *lines]


def _start(problem: Problem) -> str:
    reached = problem.reached
    if reached.accounts == 0:
        return "of outbreaks that begin at a random node"
    about = "" if reached.accounts == 1 else "about "
    return (
        f"that go on from the nodes reached so far ({about}{reached.mean_size:,.0f}), which count as reached"
    )


def _choices(problem: Problem) -> list[str]:
    first, lines = problem.scenarios[0], []
    if first.name == "early":
        lines.append("The transmission was inferred, so the early size and the final size count alike.")
    elif problem.horizon is None and first.horizon < math.inf:
        lines.append(
            "Every link transmits, so sooner or later the outbreak reaches all that it can. Its size is "
            "therefore counted at a horizon, which --horizon (horizon= in Python) changes."
        )
    if first.name in REGIMES:
        lines.append("No spread was given, so mild, medium and severe outbreaks count alike.")
    elif first.spread.delay is None and (first.horizon < math.inf or problem.goal == "delay"):
        lines.append("No delay was given, so it was taken to be exponential(1).")
    return lines


def _size_subject(scenario: Scenario) -> str:
    unit = f" {scenario.spread.unit}" if scenario.spread.unit else ""
    when = (
        f" within {cell_text(scenario.horizon)}{unit or ' units of time'}"
        if scenario.horizon < math.inf
        else ""
    )
    if scenario.name not in REGIMES:
        return f"The mean number of nodes reached{when or ' in the end'}"
    when = when or f" (transmission {scenario.spread.transmission})"
    return f"The mean size of a {scenario.name} outbreak{when}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
