"""Cuts that put off the time at which an outbreak has reached a share of the network."""

from ..arrays import Ints
from .problem import Problem
from .search import Search


def detour(problem: Problem) -> Ints:
    """Cut the links that carry most of the fastest paths in sampled outbreaks."""
    return Search(problem, [problem.scenarios[0].model]).greedy(1.0, 1000)
