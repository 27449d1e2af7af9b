"""Cuts that shrink the expected outbreak."""

import math

import numpy as np

from ..arrays import Ints
from .frontier import frontier_links
from .outbreaks import Outbreaks
from .percolation import Percolation
from .problem import Problem
from .reached import Reached
from .scenarios import as_percolation
from .search import Search


def pivotal(problem: Problem) -> Ints:
    """Cut the links on which most nodes depend in sampled outbreaks, and improve the plan by swaps.

    In a large outbreak no single link matters much, so greedy cuts only trim its edges. Near the
    epidemic threshold the links that hold its core together stand out. So plans are first made for
    milder outbreaks, and then adjusted as the transmission rises to its true value.
    """
    search = Search(problem)
    events = [model for model in search.models if isinstance(model, Outbreaks)]
    if events:
        return _by_events(search, events)
    models = [model for model in search.models if isinstance(model, Percolation)]
    best = search.best(_warmed_plans(search, 0.65, models))
    best = search.best([best, search.swapped(best, 0.2, lambda _: models, 40, 0.1, memory=0.7)])
    return search.in_order(best, 0.08, models)


def _warmed_plans(search: Search, part: float, models: list[Percolation]) -> list[Ints]:
    """Plans that begin at several distances below the true transmission."""
    count = search.affords(part, models, 2000, most=5)
    chills = (np.arange(count) + 0.5) / count
    plans = [_warmed(search, part / count, models, chill) for chill in chills]
    if len(models[0].sources):
        start = search.greedy(0.1 * part, models, 25, first=frontier_links(search.problem))
        plans += [start, search.swapped(start, 0.1 * part, lambda _: models, 30, 0.2)]
    return plans


def _warmed(search: Search, part: float, models: list[Percolation], chill: float) -> Ints:
    coldest = [_coldest(model) ** chill for model in models]

    def stage(done: float) -> list[Percolation]:
        left = max(1 - done / 0.7, 0)
        return [model.scaled(factor**left) for model, factor in zip(models, coldest, strict=True)]

    return search.swapped(search.greedy(0.15 * part, stage(0), 15), 0.85 * part, stage, 75, 0.3)


def _coldest(model: Percolation) -> float:
    """The factor that brings an outbreak to about its threshold, and at least halves its chances."""
    network, chances = model.network, model.chances
    open_links = sum(np.bincount(ends, chances, network.n_nodes) for ends in (network.tails, network.heads))
    onward = (np.sum(np.square(open_links)) - 2 * np.sum(chances**2)) / max(2 * chances.sum(), math.ulp(1))
    return 1 / max(float(onward), 2.0)


def _by_events(search: Search, models: list[Outbreaks]) -> Ints:
    """Where percolation is only a stand-in: start from it and from traffic, then swap by exact worth."""
    problem = search.problem
    plans = [search.greedy(0.12, models, 50)]
    if problem.reached.accounts:
        plans.append(search.greedy(0.08, models, 25, first=frontier_links(problem)))
    # Where it is unsure who is reached, the best cuts may lie near the outbreak, or far ahead of it.
    guesses = (
        [problem.reached] if problem.reached.accounts <= 1 else [problem.reached.likeliest(), Reached.at([])]
    )
    for guess in guesses:
        stand_ins = [as_percolation(problem.network, each, guess, problem.seed) for each in problem.scenarios]
        plans += _warmed_plans(search, 0.3, stand_ins)
    best = search.best(plans)
    search.cuts.reset(best)
    exact = [
        model.exactly(search.cuts.live) for model in models if search.affords(0.4, models, 1000, 1, least=0)
    ]
    if not (exact and search.affords(0.4, exact, 100, 1, least=0)):
        return search.in_order(best, 0.08, models)
    best = search.best([best, search.swapped(best, 0.4, lambda _: exact, 30, 0.2, memory=0.8)])
    return search.in_order(best, 0.08, exact)
