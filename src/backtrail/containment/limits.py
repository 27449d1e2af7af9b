"""What may be cut, and at what cost."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from ..arrays import Bools, Floats
from ..budgets import total_budget
from ..errors import InputError, check_choice
from ..formats import read_link_list
from ..formats.frames import is_frame
from ..network import Network

SPLITS = ("avoid", "stop", "allow")


@dataclass(frozen=True, eq=False)
class Limits:
    """The rules that every plan obeys.

    Attributes
    ----------
    budget, costs
        The most that the cuts may cost in all, and the cost of each link.
    allowed
        Whether each link may be cut.
    split
        What to do about a cut that would split a component: ``"avoid"``, ``"stop"`` or ``"allow"``.
    """

    budget: float
    costs: Floats
    allowed: Bools
    split: str

    @classmethod
    def checked(cls, network: Network, budget: object, costs: Any, keep: Any, split: str) -> Self:
        """From the arguments of `contain`."""
        if network.n_links == 0:
            raise InputError("The network has no links to cut.")
        check_choice("split", split, SPLITS)
        allowed = _allowed_links(network, keep)
        prices = _link_costs(network, costs, allowed)
        return cls(total_budget(budget, prices, costs is not None, "link"), prices, allowed, split)

    @cached_property
    def expected_cuts(self) -> int:
        """About how many links the budget buys."""
        costs = self.costs[self.allowed]
        return math.ceil(min(len(costs), self.budget / costs.mean())) if len(costs) else 0


def _allowed_links(network: Network, keep: Any) -> Bools:
    """Whether each link is absent from `keep`."""
    allowed = np.ones(network.n_links, dtype=bool)
    if isinstance(keep, str) or not isinstance(keep, Iterable):
        raise InputError(f"keep must list links as (source, target) pairs, not {keep!r}.")
    for pair in read_link_list(keep) if is_frame(keep) else keep:
        allowed[_link(network, pair, "keep")] = False
    return allowed


def _link_costs(network: Network, costs: Any, allowed: Bools) -> Floats:
    """The cost of each link: one, its weight, or its entry in a mapping."""
    if costs is None:
        return np.ones(network.n_links)
    if isinstance(costs, Mapping):
        values = _listed_costs(network, costs, allowed)
    elif not (isinstance(costs, str) and costs == "weights"):
        raise InputError("costs must map each (source, target) pair to a number, or be 'weights'.")
    elif network.weights is None:
        raise InputError("costs='weights' needs a network with weights. List the costs instead.")
    else:
        values = network.weights.astype(float)
    if len(bad := np.flatnonzero(~((values > 0) & (values < np.inf)))):
        raise InputError(
            f"The link {_ends(network, bad[0])!r} costs {values[bad[0]]:g}. Costs must be positive and "
            "finite; list a link under keep if it must stay."
        )
    return values


def _listed_costs(network: Network, costs: Mapping[Any, Any], allowed: Bools) -> Floats:
    values = np.zeros(network.n_links)
    listed = np.zeros(network.n_links, dtype=bool)
    for pair, cost in costs.items():
        link = _link(network, pair, "costs")
        if not isinstance(cost, Real):
            raise InputError(f"The cost of the link {pair!r} must be a number, not {cost!r}.")
        if listed[link] and values[link] != cost:
            raise InputError(f"costs gives the link {pair!r} two values, one each way. Give it one.")
        values[link], listed[link] = cost, True
    if len(missing := np.flatnonzero(allowed & ~listed)):
        raise InputError(
            f"costs leaves out {len(missing):,} of the links, such as {_ends(network, missing[0])!r}. "
            "Give each a cost, or list it under keep."
        )
    # A link that must stay needs no cost, and then adds nothing to the total of which a budget is a share.
    return np.where(listed, values, np.finfo(np.float32).tiny)


def _link(network: Network, pair: Any, role: str) -> int:
    if isinstance(pair, str) or not isinstance(pair, Iterable) or len(ends := tuple(pair)) != 2:
        raise InputError(f"{role} must name links as (source, target) pairs, not {pair!r}.")
    try:
        return network.link_of(*ends)
    except InputError as error:
        raise InputError(f"In {role}: {error}") from None


def _ends(network: Network, link: int) -> tuple[Any, ...]:
    return tuple(network.labels_of([network.tails[link], network.heads[link]]))
