"""A checked question for a containing method."""

import math
from dataclasses import dataclass
from functools import cached_property

from ..network import Network
from ..spread import Spread
from .limits import Limits
from .reached import Reached
from .scenarios import Scenario, delay_scenario, size_scenarios

GOALS = ("size", "threshold", "delay")


@dataclass(frozen=True, eq=False)
class Problem:
    """What to cut for, and within which limits.

    Attributes
    ----------
    spread, horizon
        As the user gave them; ``None`` if left out.
    inferred
        Whether the spread's transmission was inferred from readings.
    share
        The share of the nodes whose reaching the goal ``delay`` puts off.
    """

    network: Network
    limits: Limits
    goal: str
    reached: Reached
    spread: Spread | None = None
    inferred: bool = False
    horizon: float | None = None
    share: float = 0.5
    effort: float = 1.0
    seed: int = 0

    @cached_property
    def scenarios(self) -> list[Scenario]:
        """The kinds of outbreak that the plan is for."""
        if self.goal == "delay":
            return [delay_scenario(self.network, self.spread, self.reached, self.share, self.seed)]
        return size_scenarios(self.network, self.spread, self.reached, self.horizon, self.inferred, self.seed)

    @property
    def steps(self) -> float:
        """How much a search may compute. Counting steps, not seconds, keeps answers repeatable."""
        size = self.network.n_nodes + self.network.n_links
        return self.effort * min(3e5 * size, 1.2e7 * math.sqrt(size))
