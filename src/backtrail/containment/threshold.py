"""Cuts that lower the largest eigenvalue, and so raise the epidemic threshold."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..network import Network
from .cuts import Cuts
from .problem import Problem
from .spectrum import Spectrum, link_strengths

_MOST_STEPS = 2e9
_FEWEST_ROUNDS = 60  # On large networks, more rough vectors than this gain next to nothing.
_MOST_RESTARTS = 3  # Each round goes on from the last vector, so a slow search loses nothing.
_FADING = 20.0


def eigenvector(problem: Problem) -> Ints:
    """Cut the link between the most central nodes, follow the eigenvector, and repeat.

    Where the steps do not allow a new vector for each cut, links are cut in batches.
    """
    network, limits = problem.network, problem.limits
    spectrum = Spectrum(network, link_strengths(network, problem.spread))
    restarts = min(problem.steps, _MOST_STEPS * problem.effort) / spectrum.cost
    rounds = int(min(max(restarts / 4, _FEWEST_ROUNDS), limits.expected_cuts))
    each, batch = int(np.clip(restarts / rounds, 1, _MOST_RESTARTS)), limits.expected_cuts // rounds

    def score(live: Bools) -> Floats:
        scores = spectrum.sensitivity(live, each) / limits.costs
        return _spread_out(network, scores, 50 * batch) if batch > 1 else scores

    return Cuts(network, limits).grow(score, rounds, "Choosing cuts")


def _spread_out(network: Network, scores: Floats, count: int) -> Floats:
    """Mark down each of the best `count` links by the share of its ends' scores that would be cut first.

    Otherwise a whole batch would fall on one hub, long after the next has overtaken it.
    """
    tails, heads, n = network.tails, network.heads, network.n_nodes
    best = np.argpartition(-scores, min(count, len(scores) - 1))[:count]
    best = best[scores[best] > 0]
    best = best[np.lexsort((best, -scores[best]))]
    ends = np.c_[tails[best], heads[best]].ravel()
    shares = scores[best].repeat(2) / (np.bincount(tails, scores, n) + np.bincount(heads, scores, n))[ends]
    by_node = np.argsort(ends, kind="stable")
    running = np.cumsum(shares[by_node]) - shares[by_node]
    earlier = np.empty(len(ends))
    earlier[by_node] = running - running[np.searchsorted(ends[by_node], ends[by_node])]
    faded = scores * np.exp(-_FADING)
    faded[best] = scores[best] * np.exp(-_FADING * earlier.reshape(-1, 2).max(axis=1))
    return faded
