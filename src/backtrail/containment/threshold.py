"""Cuts that lower the largest eigenvalue, and so raise the epidemic threshold."""

import numpy as np

from ..arrays import Ints
from .cuts import Cuts
from .problem import Problem
from .spectrum import Spectrum, link_strengths

_MOST_STEPS = 2e9  # On large networks, more than a hundred rough vectors gain next to nothing.


def eigenvector(problem: Problem) -> Ints:
    """Cut the link between the most central nodes, follow the eigenvector, and repeat.

    Where the steps do not allow a new vector for each cut, links are cut in batches.
    """
    spectrum = Spectrum(problem.network, link_strengths(problem.network, problem.spread))
    limits, restarts = problem.limits, min(problem.steps, _MOST_STEPS * problem.effort) / spectrum.cost
    rounds = int(np.clip(restarts / 4, min(limits.expected_cuts, 100), limits.expected_cuts)) or 1
    each = int(np.clip(restarts / rounds, 1, 50))
    cuts = Cuts(problem.network, limits)
    return cuts.grow(lambda live: spectrum.sensitivity(live, each) / limits.costs, rounds, "Choosing cuts")
