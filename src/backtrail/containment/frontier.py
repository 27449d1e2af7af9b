"""Which links an outbreak that is under way can still cross."""

import numpy as np

from ..arrays import Bools, Ints
from .cuts import Cuts
from .graphs import live_matrix
from .problem import Problem


def frontier_links(problem: Problem) -> Bools:
    """Whether each link leads from a node that may have been reached to one that may not."""
    chances = problem.reached.chances(problem.network.n_nodes)
    return _leading(problem, chances > 0, chances < 1)


def exposed_links(problem: Problem, cut: Ints) -> Bools:
    """Whether each link is live, may be cut, and could still carry the outbreak to a new node."""
    exposed = _useful(problem, cut) & problem.limits.allowed
    exposed[cut] = False
    return exposed


def without_idle_cuts(problem: Problem, cut: Ints) -> Ints:
    """The plan less the cuts that the outbreak could never get to, with their cost spent where it can."""
    cuts = Cuts(problem.network, problem.limits)
    while not (useful := _useful(problem, cut)[cut]).all():
        cuts.reset(cut[useful])
        cuts.board.free[:] &= exposed_links(problem, cut[useful])
        cuts.take(1.0 * frontier_links(problem))
        cut = cuts.links
    return cut


def _useful(problem: Problem, cut: Ints) -> Bools:
    from scipy.sparse.csgraph import dijkstra

    live = np.ones(problem.network.n_links, dtype=bool)
    live[cut] = False
    chances = problem.reached.chances(problem.network.n_nodes)
    hops = dijkstra(live_matrix(problem.network, live), indices=np.flatnonzero(chances), min_only=True)
    return _leading(problem, np.isfinite(hops), chances < 1)


def _leading(problem: Problem, senders: Bools, receivers: Bools) -> Bools:
    tails, heads = problem.network.tails, problem.network.heads
    forward = senders[tails] & receivers[heads]
    return forward if problem.network.directed else forward | (senders[heads] & receivers[tails])
