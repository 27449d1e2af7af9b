"""The `place` verb: check the question, and put it to a method."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, overload

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..budgets import total_budget
from ..errors import InputError, check_choice, check_count, check_positive
from ..formats import as_network
from ..laws import Law
from ..location import Located
from ..location.priors import prior_weights, source_chances
from ..network import Network
from ..result import Provenance, cell_text
from ..spread import UNKNOWN, Spread, check_spread
from .checks import Checks
from .methods import METHODS
from .placed import Placement
from .task import GOALS, Task

_CHECKS_LISTED = 10

# What stands in for the unknown parts of a spread. Lags are in mean delays.
_DELAYS = ("normal(1, 0.25)", "gamma(1, 0.5)", "exponential(1)")
_TRANSMISSIONS = (0.7, 0.4, 1.0)
_LAGS = (1.0, 0.1, 0.3)


@overload
def place(network: Any, budget: Any = ..., *, given: None = ..., **options: Any) -> Placement: ...
@overload
def place(network: Any, budget: Any = ..., *, given: Located, **options: Any) -> Checks: ...
def place(  # type: ignore[misc]
    network: Any,
    budget: Any = None,
    *,
    goal: str = "source",
    spread: Spread | None = None,
    method: str = "search",
    read_at: float | None = None,
    existing: Iterable[Any] = (),
    exclude: Iterable[Any] = (),
    costs: Mapping[Any, float] | None = None,
    prior: Mapping[Any, float] | str | None = None,
    given: Located | None = None,
    weights: str | None = None,
    effort: float = 1.0,
    seed: int = 0,
) -> Placement | Checks:
    """Choose nodes to watch or, during an outbreak, the nodes to check next.

    Parameters
    ----------
    network
        A `Network`, or a graph, matrix or frame that holds one.
    budget
        How many new monitors, or a percentage such as ``"5%"``. With `costs`, what they may cost in all.
        With `given`, ten nodes are listed by default.
    goal
        ``"source"``, to name the source, or ``"early"``, to notice a spread soon.
    spread
        How it spreads. Without a delay, or for parts that are ``"unknown"``, a range is planned for.
    method
        A name from `METHODS`: ``"search"``, or one of the usual rules, which ignore `goal`.
    read_at
        How long after a spread's start the monitors are read, in its unit. By default, after its end.
    existing
        Monitors that are there already. They cost nothing.
    exclude
        Nodes that cannot be watched.
    costs
        The cost of watching each node that is not in `existing` or `exclude`.
    prior
        How likely each node is to be the source, as in `locate`.
    given
        A result of `locate`. Nodes are then ranked by what checking them would tell about its source.
    weights
        What the network's weights mean: ``"flow"``, ``"delay"``, ``"probability"`` or ``"ignore"``.
    effort
        How much to compute, relative to the default.
    seed
        The same seed gives the same answer, on any number of threads.

    Examples
    --------
    The ends of a line tell its sources apart, and its middle notices them soonest.

    >>> line = Network.from_links(zip("abcd", "bcde"))
    >>> spread = Spread(delay="normal(1, 0.1)")
    >>> sorted(place(line, budget=2, spread=spread).nodes)
    ['a', 'e']
    >>> place(line, budget=1, goal="early", spread=spread).nodes
    ['c']
    """
    network = as_network(network, weights)
    check_choice("goal", goal, GOALS)
    check_choice("method", method, METHODS)
    check_spread(spread)
    seed = check_count("seed", seed, least=0)
    owned = _nodes(network, existing, "existing")
    if given is not None:
        planning = {"goal": goal != "source", "method": method != "search", "read_at": read_at is not None}
        _check_given(given, network, planning | {"spread": spread is not None, "prior": prior is not None})
        owned = np.union1d(owned, given.query.observed.nodes)
    allowed = np.ones(network.n_nodes, dtype=bool)
    allowed[owned] = allowed[_nodes(network, exclude, "exclude")] = False
    if not allowed.any():
        raise InputError("No node is left to watch: each is excluded, watched already or read already.")
    if budget is None and given is not None and costs is None:
        budget = min(_CHECKS_LISTED, int(allowed.sum()))
    prices = _prices(network, costs, allowed)
    spreads, notes = _spreads(spread)
    task = Task(
        network=network,
        budget=_budget(budget, prices, allowed, priced=costs is not None),
        costs=prices,
        allowed=allowed,
        existing=owned,
        prior=source_chances(network, prior_weights(network, prior)),
        spreads=spreads,
        goal=goal,
        read_at=math.inf if read_at is None else check_positive("read_at", read_at),
        effort=check_positive("effort", effort),
        seed=seed,
    )
    settings: dict[str, Any] = {
        "budget": task.budget,
        "allowed": int(allowed.sum()),
        "costs": "given" if costs else None,
    }
    if given is not None:
        known = given.provenance
        return Checks.of(given, task, Provenance(known.seed, {**known.settings, **settings}, known.inputs))
    spreads[0].on(network)  # Whatever the method, refuse now what could not be simulated later.
    settings |= {
        "method": method,
        "goal": goal,
        "spread": spread.to_dict() if spread else "unknown",
        "weights": network.weight_meaning,
        "read_at": read_at,
        "prior": prior if prior is None or isinstance(prior, str) else "given",
        "effort": effort,
    }
    return Placement(
        task, method, METHODS[method](task), notes, Provenance(seed, settings, {"network": network})
    )


def _check_given(given: object, network: Network, planning: Mapping[str, bool]) -> None:
    if not isinstance(given, Located):
        raise InputError(f"given must be a result of locate, not {given!r}.")
    if given.network is not network and given.network.fingerprint != network.fingerprint:
        raise InputError(
            "given was located on another network. Pass the same network, with the same weights."
        )
    if stated := [name for name, used in planning.items() if used]:
        raise InputError(
            f"{stated[0]} does not apply to next checks, which follow what locate found. Leave it out."
        )


def _nodes(network: Network, labels: Any, name: str) -> Ints:
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError(f"{name} must be a list of nodes, such as [{labels!r}].")
    role = {"existing": "existing monitor", "exclude": "excluded node"}[name]
    return np.array(sorted({network.index.require(label, role) for label in labels}), dtype=np.int64)


def _prices(network: Network, costs: Any, allowed: Bools) -> Floats:
    """The cost of each node. One that cannot be chosen needs none, and gets next to nothing."""
    if costs is None:
        return np.ones(network.n_nodes)
    if not isinstance(costs, Mapping):
        raise InputError("costs must map each node to a positive number.")
    prices = np.where(allowed, np.nan, np.finfo(np.float32).tiny)
    for label, cost in costs.items():
        if allowed[node := network.index.require(label, "costed node")]:
            prices[node] = check_positive(f"The cost of {label!r}", cost)
    if len(missing := np.flatnonzero(np.isnan(prices))):
        raise InputError(
            f"costs leaves out {len(missing):,} of the nodes, such as {network.labels[missing[0]]!r}. "
            "Give each a cost, or list it under exclude."
        )
    return prices.astype(float)


def _budget(budget: object, prices: Floats, allowed: Bools, priced: bool) -> float:
    total = total_budget(budget, prices, priced, "node")
    least, most = prices[allowed].min(), prices[allowed].sum()
    if total < least:
        raise InputError(f"A budget of {budget} buys nothing: the cheapest node costs {cell_text(least)}.")
    if total > most and not math.isclose(total, most):
        what = f"the {cell_text(most)} that it costs to watch all" if priced else "the"
        raise InputError(
            f"A budget of {budget} is more than {what} {allowed.sum():,} nodes that can still be watched. "
            "Give less."
        )
    return total


def _spreads(spread: Spread | None) -> tuple[tuple[Spread, ...], tuple[str, ...]]:
    """The spread, or else a range of them, with a note for each part that ranges."""
    stated = vars(spread or Spread())
    ranges: dict[str, Any] = {}
    delay = stated["delay"]
    if not isinstance(delay, Law):
        ranges["delay"] = _DELAYS
    if stated["transmission"] == UNKNOWN:
        ranges["transmission"] = _TRANSMISSIONS
    if stated["lag"] == UNKNOWN:
        unit = delay.mean if isinstance(delay, Law) else 1.0
        ranges["lag"] = [f"exponential({lag * unit:.3g})" for lag in _LAGS]
    notes = [
        f"The {name} is not known, so this plans for {', '.join(map(str, r))}." for name, r in ranges.items()
    ]
    variants = [dict(zip(ranges, values, strict=True)) for values in zip(*ranges.values(), strict=True)]
    return tuple(Spread(**stated | variant) for variant in variants or [{}]), tuple(notes)
