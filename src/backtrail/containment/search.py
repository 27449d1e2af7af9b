"""Searches on sampled outbreaks: grow a plan, improve it by swaps, and put it in order."""

from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from ..arrays import Bools, Floats, Ints
from .cuts import Cuts
from .model import CHOOSING, COMPARING, Model
from .problem import Problem


class Search:
    """Looks for the plan with the least loss, each model's loss being taken relative to no plan.

    Every method is told which share of `Problem.steps` it may spend.
    """

    def __init__(self, problem: Problem, models: Sequence[Model]) -> None:
        self.problem, self.models = problem, models
        self.cuts = Cuts(problem.network, problem.limits)
        self._calls = count()
        steps = 0.015 * problem.steps / len(models)
        self._trials = [model.seeds(steps, problem.seed, COMPARING, least=4) for model in models]
        self._uncut = np.maximum(self._losses(self.cuts.live), 1e-300)
        degrees, network = problem.network.degrees.astype(float), problem.network
        self._ties = degrees[network.tails] * degrees[network.heads] / degrees.max() ** 2

    def _losses(self, live: Bools) -> Floats:
        pairs = zip(self.models, self._trials, strict=True)
        return np.array([model.loss(model.outcomes(live, seeds)) for model, seeds in pairs])

    def loss(self, links: Ints) -> float:
        """The loss of a plan, always on the same samples."""
        self.cuts.reset(links)
        return float(np.mean(self._losses(self.cuts.live) / self._uncut))

    def ranked(self, plans: Iterable[Ints]) -> list[Ints]:
        """The `plans`, best first."""
        return sorted(plans, key=self.loss)

    def rounds(self, share: float, most: int, samples: int, models: Sequence[Model] | None = None) -> int:
        """How many rounds, up to `most`, leave about this many `samples` for each."""
        cost = sum(model.cost for model in models or self.models)
        return int(np.clip(share * self.problem.steps / cost / samples, min(most, 3), most))

    def scores(self, share: float, models: Sequence[Model] | None = None) -> Floats:
        """What each link is worth for its cost, given the present cuts, on fresh samples."""
        models, call = models or self.models, next(self._calls)
        total = np.zeros(self.problem.network.n_links)
        for number, model in enumerate(models):
            seeds = model.seeds(
                share * self.problem.steps / len(models), self.problem.seed, CHOOSING, call, number
            )
            total += model.worth(self.cuts.live, seeds) / self._uncut[number]
        # Among links that no sample has told apart, those between hubs come first.
        return (total + 1e-9 * (total.max() or 1) * self._ties) / self.problem.limits.costs

    def greedy(
        self, share: float, rounds: int, models: Sequence[Model] | None = None, start: Ints | None = None
    ) -> Ints:
        """Cut the links that are worth most, in `rounds` at most."""
        self.cuts.reset(np.empty(0, np.int32) if start is None else start)
        rounds = self.rounds(share, max(1, min(rounds, self.problem.limits.expected_cuts)), 16, models)
        return self.cuts.grow(lambda _: self.scores(share / rounds, models), rounds)

    def swapped(
        self, links: Ints, share: float, rounds: int, first: float, last: float, memory: float = 0.5
    ) -> Ints:
        """Restore the cuts that are worth least and cut again, for a falling part of the plan."""
        rounds = self.rounds(share, rounds, 24)
        self.cuts.reset(links)
        scores = np.zeros(self.problem.network.n_links)
        for part in np.geomspace(first, last, rounds):
            scores = memory * scores + self.scores(share / rounds)
            links = _best_first(self.cuts.links, scores)
            self.cuts.reset(links[: int(len(links) * (1 - part))])
            self.cuts.take(scores)
        return self.cuts.links

    def in_order(self, links: Ints, share: float) -> Ints:
        """The same cuts, with those that would be given up first at the end."""
        rounds = self.rounds(share, min(len(links), 12), 24)
        links = links.copy()
        for kept in np.linspace(len(links), 0, rounds, endpoint=False).astype(int):
            self.cuts.reset(links[:kept])
            links[:kept] = _best_first(links[:kept], self.scores(share / rounds))
        return links


def _best_first(links: Ints, scores: Floats) -> Ints:
    return links[np.argsort(-scores[links], kind="stable")]
