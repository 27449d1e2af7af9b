"""Cuts that lower the largest eigenvalue, and so raise the epidemic threshold."""

import numpy as np

from ..arrays import Ints
from .cuts import Cuts
from .problem import Problem
from .spectrum import Spectrum, link_strengths


def eigenvector(problem: Problem) -> Ints:
    """Cut the link between the most central nodes, follow the eigenvector, and repeat."""
    spectrum = Spectrum(problem.network, link_strengths(problem.network, problem.spread))
    return lower_eigenvalue(problem, spectrum, problem.steps, "Cutting links")


def lower_eigenvalue(
    problem: Problem, spectrum: Spectrum, steps: float, description: str | None = None
) -> Ints:
    """As `eigenvector`, in batches if `steps` do not allow a new vector for each cut."""
    limits, restarts = problem.limits, steps / spectrum.cost
    rounds = int(np.clip(restarts / 4, min(limits.expected_cuts, 100), limits.expected_cuts)) or 1
    each = int(np.clip(restarts / rounds, 1, 50))
    cuts = Cuts(problem.network, limits)
    return cuts.grow(lambda live: spectrum.sensitivity(live, each) / limits.costs, rounds, description)
