"""The baselines: edge betweenness, and chance."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..betweenness import count_paths, search_cost
from ..errors import check_count
from ..network import Network
from .cuts import Cuts
from .model import CHOOSING
from .problem import Problem

_FEWEST_SOURCES = 32


def at_random(problem: Problem) -> Ints:
    """Cut links in a random order."""
    cuts = Cuts(problem.network, problem.limits)
    cuts.take(np.random.default_rng([problem.seed, CHOOSING]).random(problem.network.n_links))
    return cuts.links


def betweenness(problem: Problem, *, rescore: bool = True, sources: int | str | None = None) -> Ints:
    """Cut the link on the most shortest paths, counted in hops.

    Parameters
    ----------
    rescore
        Score the links again after each cut, or else only once.
    sources
        From how many random nodes to count paths each time, or ``"all"``, which costs nodes x links a
        cut. By default, as many as `effort` allows; where that is few, links are cut in batches.
    """
    network, n = problem.network, problem.network.n_nodes
    rounds = max(problem.limits.expected_cuts, 1) if rescore else 1
    if sources is None:
        searches = int(problem.steps / search_cost(network)) + 1
        count = min(n, max(_FEWEST_SOURCES, searches // rounds))
        rounds = min(rounds, max(1, searches // count))
    else:
        count = n if sources == "all" else min(n, check_count("sources", sources))
    random = np.random.default_rng([problem.seed, CHOOSING])

    def score(live: Bools) -> Floats:
        chosen = np.arange(n) if count == n else random.choice(n, count, replace=False)
        # Rounding lets links that are alike by symmetry tie, whatever the order of the sums.
        return edge_betweenness(network, live, chosen).astype(np.float32)

    return Cuts(network, problem.limits).grow(score, rounds, "Cutting links")


def edge_betweenness(network: Network, live: Bools, sources: Ints) -> Floats:
    """For each live link, its share of the shortest paths from `sources` to all nodes, summed."""
    return count_paths(network, sources, live, tilted=not network.directed).links
