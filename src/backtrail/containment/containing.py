"""The `contain` verb: check the question, and put it to a method."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..arrays import Ints
from ..errors import InputError, check_choice, check_count, check_options, check_positive
from ..formats import as_network
from ..location import Located
from ..result import Provenance
from ..spread import Spread, check_spread
from .frontier import without_idle_cuts
from .limits import Limits
from .methods import DEFAULT_METHODS, METHODS
from .plan import InformedPlan, Plan
from .problem import GOALS, Problem
from .reached import current_outbreak
from .search import NO_CUTS


def contain(
    network: Any,
    budget: float | str,
    *,
    goal: str | None = None,
    method: str | None = None,
    spread: Spread | None = None,
    given: Any = None,
    horizon: float | None = None,
    share: float | str | None = None,
    costs: Mapping[tuple[Any, Any], float] | str | None = None,
    keep: Iterable[tuple[Any, Any]] = (),
    split: str | None = None,
    weights: str | None = None,
    effort: float = 1.0,
    seed: int = 0,
    **options: Any,
) -> Plan:
    """Say which links to cut.

    Parameters
    ----------
    network
        A `Network`, or a graph, matrix or frame that holds one.
    budget
        A number of links, or a percentage such as ``"10%"``. With `costs`, their total, or a
        percentage of what all links cost.
    goal
        ``"size"``, the default, shrinks the expected outbreak. ``"threshold"`` lowers the largest
        eigenvalue. ``"delay"`` puts off the time at which `share` of the nodes is reached.
    method
        A name from `METHODS`. By default, the best one for the goal.
    spread
        How it spreads. Left out, the plan is for mild, medium and severe outbreaks alike, or for the
        spread that `given` found.
    given
        An outbreak to react to: the result of `locate`, or the nodes known to be infected.
    horizon
        For ``"size"``: count the nodes reached within this time from now, not the final size.
    share
        For ``"delay"``: the share of the nodes, by default 0.5, or a percentage.
    costs
        ``{(source, target): cost}`` for every link that may be cut, or ``"weights"``.
    keep
        Links that must stay.
    split
        What to do about a cut that would split a component, or a strongly connected one: ``"avoid"``
        it and go on, ``"stop"`` before it, or ``"allow"`` it. The default is ``"avoid"``, but
        ``"allow"`` when reacting.
    weights
        What the network's weights mean: ``"flow"``, ``"delay"``, ``"probability"`` or ``"ignore"``.
    effort
        How much to compute, relative to the default.
    seed
        The same seed gives the same answer, on any number of threads.
    **options
        Options of the chosen method.

    Examples
    --------
    >>> links = [("a", "b"), ("b", "c"), ("c", "a"), ("c", "d"), ("d", "e"), ("e", "f"), ("f", "d")]
    >>> contain(links, 1, given=["a", "b"], spread=Spread(transmission=0.8)).links
    [('c', 'd')]
    """
    # Weights that are only costs must be read, though they play no part in the spread.
    priced = as_network(network, None if isinstance(costs, str) and weights == "ignore" else weights)
    network = priced.with_weights(weights)
    check_spread(spread)
    goal, method = _goal_and_method(goal, method)
    _check_goal_options(goal, given=given, horizon=horizon, share=share)
    split = ("avoid" if given is None else "allow") if split is None else split
    outbreak = current_outbreak(network, given, spread)
    problem = Problem(
        network=network,
        limits=Limits.checked(priced, budget, costs, keep, split),
        goal=goal,
        reached=outbreak.reached,
        spread=outbreak.spread,
        inferred=outbreak.inferred,
        horizon=None if horizon is None else check_positive("horizon", horizon),
        share=_share(share),
        effort=check_positive("effort", effort),
        seed=check_count("seed", seed, least=0),
    )
    links = _choose(problem, method, options)
    settings = {"method": method, "costs": "per link" if isinstance(costs, Mapping) else costs, **options}
    parts = problem, method, links, _provenance(problem, given, settings)
    return InformedPlan(*parts, given) if isinstance(given, Located) else Plan(*parts)


def _choose(problem: Problem, name: str, options: Mapping[str, Any]) -> Ints:
    method = METHODS[name]
    check_options(name, method.choose, options)
    if not problem.limits.allowed.any():
        return NO_CUTS
    links = method.choose(problem, **options)
    return without_idle_cuts(problem, links) if method.samples and problem.reached.accounts else links


def _provenance(problem: Problem, given: Any, settings: Mapping[str, Any]) -> Provenance:
    network, limits, located = problem.network, problem.limits, isinstance(given, Located)
    stated = {
        "goal": problem.goal,
        "budget": limits.budget,
        "spread": problem.spread.to_dict() if problem.spread else None,
        "given": dict(given.provenance.settings) if located else network.labels_of(problem.reached.nodes),
        "horizon": problem.horizon,
        "share": problem.share if problem.goal == "delay" else None,
        "kept links": int(np.count_nonzero(~limits.allowed)),
        "split": limits.split,
        "weights": network.weight_meaning,
        "effort": problem.effort,
    }
    readings = {"readings": given.query.observed} if located else {}
    return Provenance(problem.seed, stated | dict(settings), {"network": network, **readings})


def _goal_and_method(goal: str | None, method: str | None) -> tuple[str, str]:
    if method is not None:
        check_choice("method", method, METHODS)
    if goal is None:
        goal = METHODS[method].goal if method else "size"
    check_choice("goal", goal, GOALS)
    method = method or DEFAULT_METHODS[goal]
    if METHODS[method].samples and METHODS[method].goal != goal:
        raise InputError(f"The method {method} serves only the goal {METHODS[method].goal}. Leave one out.")
    return goal, method


def _check_goal_options(goal: str, **options: Any) -> None:
    goals = {"given": ("size", "delay"), "horizon": ("size",), "share": ("delay",)}
    for name, value in options.items():
        if value is not None and goal not in goals[name]:
            what = "An outbreak under way" if name == "given" else f"A {name}"
            raise InputError(
                f"{what} has no bearing on the goal {goal}. Use the goal {' or '.join(goals[name])}."
            )


def _share(share: float | str | None) -> float:
    text = "0.5" if share is None else str(share).strip()
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if not 0 < value <= 1:
        raise InputError(f"share must be above 0 and at most 1, such as 0.5 or '50%', not {share!r}.")
    return value
