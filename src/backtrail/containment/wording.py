"""A plan's effect and assumptions, in sentences."""

import math

from ..result import cell_text
from .effect import Point
from .problem import Problem
from .scenarios import Scenario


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
    doubt = f" (95%: {after.change_low:+.1%} to {after.change_high:+.1%})" if after.runs else ""
    return f"{values}, a change of {after.change:+.1%}{doubt}."


def assumptions(problem: Problem, points: list[Point]) -> list[str]:
    """What the simulations took for granted."""
    if problem.goal == "threshold":
        return []
    reached, first = problem.reached, problem.scenarios[0]
    if reached.accounts == 0:
        start = "a random node"
    elif reached.accounts == 1:
        start = f"the {len(reached.nodes):,} reached so far, which count towards the size"
    else:
        start = (
            f"those reached so far: about {_number(reached.mean_size)} nodes, which count towards the size"
        )
    runs = min(point.runs for point in points)
    lines = [f"Checked on {runs:,} fresh simulations, each going on from {start}."]
    if first.chosen and first.horizon < math.inf:
        lines.append(
            "Every link transmits, so sooner or later the outbreak reaches all that it can. Its size is "
            "therefore counted at a horizon; give one of your own to change it."
        )
    if problem.spread is None and len(problem.scenarios) > 1:
        lines.append("No spread was given, so mild, medium and severe outbreaks count alike.")
    elif first.spread.delay is None and (first.horizon < math.inf or problem.goal == "delay"):
        lines.append("No delay was given, so delays are exponential with mean 1.")
    return lines


def _size_subject(scenario: Scenario) -> str:
    unit = f" {scenario.spread.unit}" if scenario.spread.unit else ""
    when = f" at time {cell_text(scenario.horizon)}{unit}" if scenario.horizon < math.inf else ""
    if scenario.name == "stated":
        return f"The mean number of nodes reached{when}"
    when = when or f" (transmission {scenario.spread.transmission})"
    return f"The mean size of a {scenario.name} outbreak{when}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
