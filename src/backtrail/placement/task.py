"""What every placing method is given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..budgets import ROUNDING
from ..network import Network
from ..spread import Spread

GOALS = ("source", "early")

CHOOSING, FORECASTING, MEASURING = range(3)
"""Purposes of random draws, so that a placement is never measured on the spreads that chose it."""


@dataclass(frozen=True, eq=False)
class Task:
    """A checked question for a placing method, which answers with new monitors, best first.

    Attributes
    ----------
    budget
        The most that the new monitors may cost together.
    costs
        The cost of each node; ones if the user gave none.
    allowed
        Which nodes can become new monitors. No existing one can.
    existing
        The monitors that are already there.
    prior
        The chance that each node is the source.
    spreads
        Equally likely spreads, with no unknown parts.
    read_at
        How long after its start a spread is read; infinity for after its end.
    """

    network: Network
    budget: float
    costs: Floats
    allowed: Bools
    existing: Ints
    prior: Floats
    spreads: tuple[Spread, ...]
    goal: str = "source"
    read_at: float = np.inf
    effort: float = 1.0
    seed: int = 0

    @cached_property
    def most_monitors(self) -> int:
        """The greatest number of new monitors that the budget can buy."""
        return len(self.buy(np.argsort(self.costs)))

    @property
    def funds(self) -> float:
        """The budget, with room for the rounding in a sum of costs."""
        return self.budget * (1 + ROUNDING)

    def generator(self, *purpose: int) -> np.random.Generator:
        """Random numbers that depend only on the seed and `purpose`."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=purpose))

    def buy(self, wanted: Ints) -> Ints:
        """Go down a list of distinct nodes, taking each that is allowed and can still be paid for."""
        wanted = wanted[self.allowed[wanted]]
        bought, left = [], self.funds
        while len(wanted := wanted[self.costs[wanted] <= left]):
            spent = np.cumsum(self.costs[wanted])
            count = np.searchsorted(spent, left, "right")
            bought.append(wanted[:count])
            wanted, left = wanted[count:], left - spent[count - 1]
        return np.concatenate([wanted, *bought])
