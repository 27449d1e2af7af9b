"""The `contain` verb: check the question, and put it to a method."""

import math
from collections.abc import Iterable, Mapping
from inspect import signature
from numbers import Real
from typing import Any

import numpy as np

from ..arrays import Ints
from ..errors import InputError, check_choice, check_count
from ..formats import as_network
from ..location import Located
from ..network import Network
from ..readings import Observed
from ..result import Provenance, cell_text
from ..spread import Spread, check_spread
from .frontier import exposed_links, without_idle_cuts
from .limits import ROUNDING, SPLITS, Limits, allowed_links, link_costs, total_budget
from .methods import DEFAULT_METHODS, METHODS
from .plan import Plan
from .problem import GOALS, Problem
from .reached import Reached


def contain(
    network: Any,
    budget: float | str,
    *,
    goal: str | None = None,
    method: str | None = None,
    spread: Spread | None = None,
    given: Any = None,
    horizon: float | None = None,
    share: float | None = None,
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
        For ``"delay"``: by default 0.5.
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
    >>> network = Network.from_links(["ab", "bc", "ca", "cd", "de", "ef", "fd"])
    >>> contain(network, 1, given=["a", "b"], spread=Spread(transmission=0.8)).links
    [('c', 'd')]
    """
    whole = as_network(network, None if isinstance(costs, str) and weights == "ignore" else weights)
    network = whole.with_weights(weights)
    if network.n_links == 0:
        raise InputError("The network has no links to cut.")
    check_spread(spread)
    goal, method = _goal_and_method(goal, method)
    _check_goal_options(goal, given=given, horizon=horizon, share=share)
    split = ("avoid" if given is None else "allow") if split is None else split
    check_choice("split", split, SPLITS)
    allowed = allowed_links(network, keep)
    prices = link_costs(whole, costs, allowed)
    limits = Limits(total_budget(budget, prices, costs is not None), prices, allowed, split)
    inputs: dict[str, Network | Observed] = {"network": network}
    if isinstance(given, Located):
        reached, inputs["readings"] = Reached.of_posterior(network, given), given.query.observed
        spread = given.spread if spread is None or spread is given.query.spread else spread
    else:
        reached = Reached.at([]) if given is None else Reached.of_labels(network, given)
    problem = Problem(
        network=network,
        limits=limits,
        goal=goal,
        reached=reached,
        spread=spread,
        horizon=None if horizon is None else _positive("horizon", horizon),
        share=0.5 if share is None else _positive("share", share, most=1),
        effort=_positive("effort", effort),
        seed=check_count("seed", seed, least=0),
    )
    try:
        signature(METHODS[method].choose).bind(problem, **options)
    except TypeError as error:
        raise InputError(f"The method {method} {error}.") from None
    links = METHODS[method].choose(problem, **options) if allowed.any() else np.empty(0, np.int32)
    if METHODS[method].samples and reached.accounts:
        links = without_idle_cuts(problem, links)
    settings = {
        "goal": goal,
        "method": method,
        "budget": limits.budget,
        "spread": spread.to_dict() if spread else None,
        "given": "readings" if "readings" in inputs else network.labels_of(reached.nodes) or None,
        "horizon": problem.horizon,
        "share": problem.share if goal == "delay" else None,
        "costs": "per link" if isinstance(costs, Mapping) else costs,
        "kept links": int(np.count_nonzero(~allowed)),
        "split": split,
        "weights": network.weight_meaning,
        "effort": problem.effort,
        **options,
    }
    provenance = Provenance(problem.seed, settings, inputs)
    return Plan(
        problem, method, links, _shortfall(problem, method, links), _notes(problem, method), provenance
    )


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


def _positive(name: str, value: Any, most: float = math.inf) -> float:
    if isinstance(value, bool) or not (
        isinstance(value, Real) and 0 < float(value) < math.inf and value <= most
    ):
        bound = "finite" if most == math.inf else f"at most {most:g}"
        raise InputError(f"{name} must be a number above 0 and {bound}, not {value!r}.")
    return float(value)


def _shortfall(problem: Problem, method: str, links: Ints) -> str | None:
    """Why part of the budget is left, unless that is only small change."""
    limits = problem.limits
    left = limits.budget - limits.costs[links].sum()
    others = np.delete(limits.costs, links)[np.delete(limits.allowed, links)]
    if left <= ROUNDING * limits.budget:
        return None
    if len(others) == 0:
        reason = "no other link may be cut" if len(links) < len(limits.costs) else "every link is cut"
    elif others.min() > left:
        reason = "every other link costs more than that"
    elif METHODS[method].samples and problem.reached.accounts and not exposed_links(problem, links).any():
        reason = "no other link that may be cut can carry the outbreak any further"
    elif limits.split == "stop":
        reason = "the next cut would split the network"
    else:
        reason = "every other cut that it could buy would split the network. Set split to 'allow' to go on"
    return f"{cell_text(float(left))} of the budget of {cell_text(limits.budget)} is left, because {reason}."


def _notes(problem: Problem, method: str) -> tuple[str, ...]:
    ignored = {
        "the outbreak under way": problem.reached.accounts > 0 and not METHODS[method].samples,
        "weights": problem.network.weights is not None and not METHODS[method].weighs,
        "costs": np.ptp(problem.limits.costs) > 0 and not METHODS[method].weighs,
    }
    names = [name for name, unused in ignored.items() if unused]
    return (f"The method {method} ranks links without regard to {' or '.join(names)}.",) if names else ()
