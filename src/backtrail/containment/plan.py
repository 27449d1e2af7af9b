"""The result of `contain`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Ints, Label
from ..errors import InputError
from ..location import Located
from ..network import Network
from ..result import Provenance, Result, cell_text, label_column
from .bound import eigenvalue_limit
from .effect import Point, measure
from .problem import Problem
from .spectrum import link_strengths
from .wording import assumptions, finding, room_left, shortfall

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """Links to cut, in order of priority, and what cutting them achieves.

    Attributes
    ----------
    numbers
        The number of each cut link in `network`.
    """

    problem: Problem
    method: str
    numbers: Ints
    provenance: Provenance

    @property
    def network(self) -> Network:
        """The network before any cut."""
        return self.problem.network

    @property
    def goal(self) -> str:
        """The goal by which the plan is measured: ``"size"``, ``"threshold"`` or ``"delay"``."""
        return self.problem.goal

    @cached_property
    def links(self) -> list[tuple[Label, Label]]:
        """The links to cut, as ``(source, target)``, the most important first."""
        ends = (self.network.tails, self.network.heads)
        return list(zip(*(self.network.labels_of(end[self.numbers]) for end in ends), strict=True))

    @property
    def cost(self) -> float:
        """What the cuts cost in all; without costs, their number."""
        return float(self.problem.limits.costs[self.numbers].sum())

    @cached_property
    def shortfall(self) -> str | None:
        """Why part of the budget is left, if it is."""
        return shortfall(self.problem, self.method, self.numbers)

    @cached_property
    def remaining(self) -> Network:
        """The network without the cut links. Simulating on it shares any flows out among those left."""
        network = self.network
        kept = np.delete(np.arange(network.n_links), self.numbers)
        weights = None if network.weights is None else network.weights[kept]
        tails, heads = network.tails[kept], network.heads[kept]
        return replace(network, tails=tails, heads=heads, weights=weights, origin=None, listing=None)

    @cached_property
    def _points(self) -> list[Point]:
        return measure(self.problem, self.numbers)

    @property
    def _ends(self) -> list[tuple[Point, Point]]:
        firsts = [point for point in self._points if point.cuts == 0]
        lasts = [point for point in self._points if point.cuts == len(self.numbers)]
        return list(zip(firsts, lasts, strict=True))

    @property
    def effect(self) -> "pl.DataFrame":
        """The goal's measure before and after the cuts, and its relative change, with 95% intervals.

        It has a row for each scenario and measure, and comes from `runs` fresh simulations.
        """
        import polars as pl

        return pl.DataFrame([_effect_row(*ends) for ends in self._ends]).fill_nan(None)

    @property
    def curve(self) -> "pl.DataFrame":
        """The effect against the budget: each measure after the first `cuts` links, with 95% intervals."""
        import polars as pl

        return pl.DataFrame(self._points, schema=Point._fields, orient="row").fill_nan(None)

    @cached_property
    def limit(self) -> float:
        """A proven value below which no plan within the same limits brings the largest eigenvalue."""
        problem = self.problem
        if self.network.directed:
            raise InputError("A limit on the eigenvalue is proven only for undirected networks.")
        strengths = link_strengths(self.network, problem.spread)
        return eigenvalue_limit(self.network, strengths, problem.limits, problem.steps / 8)

    @property
    def has_limit(self) -> bool:
        """Whether the summary reports `limit`."""
        return self.goal == "threshold" and not self.network.directed

    def to_frame(self) -> "pl.DataFrame":
        """The cuts in order: their ends, their priority from 1, and their costs if those differ from 1."""
        import polars as pl

        network, costs = self.network, self.problem.limits.costs
        columns = [
            label_column("source", network, network.tails[self.numbers]),
            label_column("target", network, network.heads[self.numbers]),
            pl.Series("priority", np.arange(1, len(self.numbers) + 1)),
        ]
        return pl.DataFrame(
            columns if np.all(costs == 1) else [*columns, pl.Series("cost", costs[self.numbers])]
        )

    def summary(self) -> list[str]:
        """What to cut, what that achieves, and what was assumed."""
        lines = [self._answer(), *filter(None, [self.shortfall])]
        lines += [finding(self.problem, before, after) for before, after in self._ends]
        if self.has_limit:
            lines.append(room_left(*self._ends[0], self.limit))
        return [*lines, *assumptions(self.problem, self.method, self._points), *self.network.notes]

    def _answer(self) -> str:
        count = len(self.numbers)
        cost = "" if self.cost == count else f", at a cost of {cell_text(self.cost)}"
        how = f"goal {self.goal}, method {self.method}"
        return f"Cut {count:,} of the {self.network.n_links:,} links{cost} ({how})."

    def _fields(self) -> dict[str, Any]:
        return {
            "goal": self.goal,
            "method": self.method,
            "links": [{"source": source, "target": target} for source, target in self.links],
            "cost": self.cost,
            "budget": self.problem.limits.budget,
            "shortfall": self.shortfall,
            "effect": self.effect.to_dicts(),
            "curve": self.curve.to_dicts(),
            **({"limit": self.limit} if self.has_limit else {}),
        }

    def __repr__(self) -> str:
        return f"<Plan: {self._answer()}>"


@dataclass(frozen=True, eq=False, repr=False)
class InformedPlan(Plan):
    """A plan for the outbreak that `locate` `found`."""

    found: Located

    def summary(self) -> list[str]:
        """That of any plan, and then what the readings say, and which of them were left out."""
        known = self.found.summary()
        return [line for line in super().summary() if line not in known] + known


def _effect_row(before: Point, after: Point) -> dict[str, Any]:
    row: dict[str, Any] = {"scenario": after.scenario, "measure": after.measure}
    for name, point in {"before": before, "after": after}.items():
        row |= {name: point.value, f"{name}_low": point.low, f"{name}_high": point.high}
    return row | {name: getattr(after, name) for name in ("change", "change_low", "change_high", "runs")}
