"""Cuts that put off the time at which an outbreak has reached a share of the network."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..betweenness import search_cost
from ..network import Network
from ..spread import Spread
from .betweenness import edge_betweenness
from .chains import wind
from .frontier import frontier_links
from .model import CHOOSING
from .problem import Problem
from .search import NO_CUTS, Search, best_first

_MOST_ROUNDS = 2000
_KEPT = (0.25, 0.5, 0.75, 0.5, 0.65, 0.8, 0.4, 0.7, 0.85, 0.75, 0.9, 0.8, 0.95, 0.9)

Builder: TypeAlias = Callable[[Search, float, Ints, np.random.Generator], Ints]
"""Completes a plan from its first cuts, within a part of the steps."""


def detour(problem: Problem, *, typical: bool = False) -> Ints:
    """Cut the links that carry most of the fastest paths, and lengthen the few ways that remain.

    Several ways to build a plan are tried. Then the best plan is partly undone and built again,
    mostly in the way that did best, for as long as the steps last.

    Parameters
    ----------
    typical
        Judge plans by the mean speed of outbreaks, not their mean time. On a dense network the mean
        time is raised most by making a few outbreaks very slow, which does little for the others.
    """
    search = Search(problem, _mean_speed if typical else _inverse_mean_time)
    random = np.random.default_rng([problem.seed, CHOOSING])
    builders: list[Builder] = [_by_traffic, _by_frontier if problem.reached.accounts else _by_betweenness]
    if not problem.network.directed and problem.limits.split == "avoid":
        builders.append(_by_chain)
    plans = {build: build(search, 0.12, NO_CUTS, random) for build in builders}
    builders.sort(key=lambda build: search.loss(plans[build]))
    best = plans[builders[0]]
    rounds = search.affords(0.5, search.models, 200, most=len(_KEPT), least=0)
    for turn, kept in enumerate(_KEPT[len(_KEPT) - rounds :]):
        search.cuts.reset(best)
        ranked = best if turn % 2 else best_first(best, search.scores(0.005, search.models))
        build = builders[1 if turn % 3 == 2 else 0]
        rebuilt = build(search, 0.1 * (1 - kept), ranked[: int(kept * len(best))], random)
        best = search.best([best, rebuilt])
    return best


def _arrivals(outcomes: Floats) -> Floats:
    return outcomes[(outcomes > 0) & (outcomes < np.inf)]


def _mean_speed(outcomes: Floats) -> float:
    return float(np.sum(1 / _arrivals(outcomes)) / len(outcomes))


def _inverse_mean_time(outcomes: Floats) -> float:
    """The chance that an outbreak gets there at all, over the mean time that it then takes."""
    times = _arrivals(outcomes)
    return float(len(times) / len(outcomes) / times.mean()) if len(times) else 0.0


def _by_traffic(search: Search, part: float, start: Ints, _: np.random.Generator) -> Ints:
    return search.greedy(part, search.models, _MOST_ROUNDS, start)


def _by_frontier(search: Search, part: float, start: Ints, _: np.random.Generator) -> Ints:
    return search.greedy(part, search.models, _MOST_ROUNDS, start, first=frontier_links(search.problem))


def _by_betweenness(search: Search, part: float, start: Ints, random: np.random.Generator) -> Ints:
    """Cut by sampled betweenness. Scores fade from round to round, which steadies them."""
    network, limits = search.problem.network, search.problem.limits
    searches = part * search.problem.steps / search_cost(network)
    rounds = int(np.clip(searches / 8, 1, search.cuts_left(start)))
    sources = int(np.clip(searches / rounds, 2, network.n_nodes))
    scores = np.zeros(network.n_links)

    def score(live: Bools) -> Floats:
        scores[:] *= 0.6 * (1 - sources / network.n_nodes)
        scores[:] += edge_betweenness(network, live, random.choice(network.n_nodes, sources, replace=False))
        return scores / limits.costs

    search.cuts.reset(start)
    return search.cuts.grow(score, rounds, "Choosing cuts")


def _by_chain(search: Search, part: float, start: Ints, random: np.random.Generator) -> Ints:
    """Add a chain that begins at a reached node; or else anywhere, but often beside a busy link."""
    problem, network = search.problem, search.problem.network
    search.cuts.reset(start)
    starts = problem.reached.nodes
    if len(starts) == 0:
        traffic = search.scores(0.005, search.models) * search.cuts.live
        busy = np.argsort(-traffic)[:20].repeat(50)
        starts = np.r_[network.tails[busy], network.heads[busy], random.choice(network.n_nodes, 2000)]
    times = _link_times(network, problem.scenarios[0].spread)
    return _by_traffic(
        search, 0.2 * part, wind(search.cuts, times, starts, part * problem.steps, random), random
    )


def _link_times(network: Network, spread: Spread) -> Floats:
    """A typical delay along each link, up to a factor."""
    dynamics = spread.on(network)
    if len(dynamics.stretch) == 0:
        return np.ones(network.n_links)
    times = np.log1p(dynamics.stretch * dynamics.growth) if dynamics.growth else dynamics.stretch
    return np.bincount(network.arc_links, times).astype(float)
