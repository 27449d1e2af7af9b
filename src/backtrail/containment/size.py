"""Cuts that shrink the expected outbreak."""

from ..arrays import Ints
from .problem import Problem
from .search import Search


def pivotal(problem: Problem) -> Ints:
    """Cut the links on which most nodes depend in sampled outbreaks, and improve the plan by swaps."""
    search = Search(problem, [scenario.model for scenario in problem.scenarios])
    start = search.greedy(0.3, 25)
    return search.in_order(search.ranked([start, search.swapped(start, 0.5, 40, 0.3, 0.01)])[0], 0.1)
