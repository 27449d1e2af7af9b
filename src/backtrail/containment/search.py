"""Searches on sampled outbreaks: grow a plan, improve it by swaps, and put it in order."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import TypeAlias

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..parallel import thread_map
from ..progress import track
from .cuts import Cuts
from .model import CHOOSING, COMPARING, Model
from .problem import Problem

Models: TypeAlias = Sequence[Model]
"""A model for each of the problem's scenarios: its own, or one that stands in for it."""

NO_CUTS: Ints = np.empty(0, np.int32)


class Search:
    """Looks for the plan with the least loss, each scenario's loss being taken relative to no plan.

    `loss` says how bad a set of outcomes is. Each move is told which `part` of `Problem.steps` it may
    spend. Where samples are costly, it takes fewer rounds.
    """

    def __init__(self, problem: Problem, loss: Callable[[Floats], float] = np.mean) -> None:
        network = problem.network
        self._loss = loss
        self.problem, self.models = problem, [scenario.model for scenario in problem.scenarios]
        self.cuts = Cuts(network, problem.limits)
        self._calls = count()
        self._known: dict[bytes, float] = {}
        steps = 0.015 * problem.steps / len(self.models)
        self._trials = [model.seeds(steps, problem.seed, COMPARING, least=4) for model in self.models]
        self._uncut = np.maximum(self._losses(self.cuts.live), 1e-300)
        degrees = network.degrees / network.degrees.max()
        self._ties = 1e-9 * degrees[network.tails] * degrees[network.heads]

    def _losses(self, live: Bools) -> Floats:
        pairs = zip(self.models, self._trials, strict=True)
        return np.array([self._loss(model.outcomes(live, seeds)) for model, seeds in pairs])

    def loss(self, links: Ints) -> float:
        """The loss of a plan, always on the same samples."""
        key = np.sort(links).tobytes()
        if key not in self._known:
            self.cuts.reset(links)
            self._known[key] = float(np.mean(self._losses(self.cuts.live) / self._uncut))
        return self._known[key]

    def best(self, plans: Iterable[Ints]) -> Ints:
        """The plan with the least loss."""
        return min(plans, key=self.loss)

    def affords(self, part: float, models: Models, samples: int, most: int, least: int = 1) -> int:
        """How many times `part` pays for this many `samples` of each model, within bounds."""
        times = part * self.problem.steps / sum(model.cost for model in models) / samples
        return int(min(max(times, least), most))

    def cuts_left(self, start: Ints) -> int:
        """About how many cuts, but at least one, the budget buys after those of `start`."""
        return max(1, self.problem.limits.expected_cuts - len(start))

    def scores(self, part: float, models: Models) -> Floats:
        """What each link is worth for its cost, given the present cuts, on fresh samples."""
        problem, call = self.problem, next(self._calls)
        steps = part * problem.steps / sum(model.cost for model in models)

        def worth(number: int) -> Floats:
            model = models[number]
            seeds = model.seeds(steps * model.cost, problem.seed, CHOOSING, call, number)
            return model.worth(self.cuts.live, seeds) / self._uncut[number]

        total = np.sum(thread_map(worth, range(len(models))), axis=0)
        # Among links that no sample has told apart, those between hubs come first.
        return (total / (total.sum() or 1) + self._ties / len(total)) / problem.limits.costs

    def greedy(
        self, part: float, models: Models, rounds: int, start: Ints = NO_CUTS, first: Bools | None = None
    ) -> Ints:
        """Add to `start` the links that are worth most, in `rounds`, beginning with any marked `first`."""
        rounds = self.affords(part, models, 16, min(rounds, self.cuts_left(start)), least=4)

        def score(_: Bools) -> Floats:
            scores = self.scores(part / rounds, models)
            return scores if first is None else np.where(first, scores, scores - scores.max())

        self.cuts.reset(start)
        return self.cuts.grow(score, rounds, "Choosing cuts")

    def swapped(
        self,
        links: Ints,
        part: float,
        stage: Callable[[float], Models],
        rounds: int,
        most: float,
        memory: float = 0.5,
    ) -> Ints:
        """In each round restore the cuts that are worth least, and cut again.

        The share restored falls from `most` to 2%, `stage` gives the models for each fraction of the
        way, and each round's scores add `memory` times those of the last.
        """
        rounds = self.affords(part, stage(1), 16, rounds, least=3)
        self.cuts.reset(links)
        scores = np.zeros(self.problem.network.n_links)
        with track("Swapping cuts", rounds) as advance:
            for done, restored in enumerate(np.geomspace(most, 0.02, rounds), 1):
                scores = memory * scores + self.scores(part / rounds, stage(done / rounds))
                links = best_first(self.cuts.links, scores)
                self.cuts.reset(links[: int(len(links) * (1 - restored))])
                self.cuts.take(scores)
                advance(1)
        return self.cuts.links

    def in_order(self, links: Ints, part: float, models: Models) -> Ints:
        """The same cuts, with those that would be given up first at the end."""
        rounds = self.affords(part, models, 32, min(len(links), 12))
        links = links.copy()
        for kept in np.linspace(len(links), 0, rounds, endpoint=False).astype(int):
            self.cuts.reset(links[:kept])
            links[:kept] = best_first(links[:kept], self.scores(part / rounds, models))
        return links


def best_first(links: Ints, scores: Floats) -> Ints:
    """The `links` by falling score."""
    return links[np.argsort(-scores[links], kind="stable")]
