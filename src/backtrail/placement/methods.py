"""The registry of placing methods. A new method is one function, and one line here."""

from collections.abc import Callable

from ..arrays import Ints
from . import rules, simulated
from .task import Task

METHODS: dict[str, Callable[[Task], Ints]] = {
    "search": simulated.search,
    "k-median": simulated.k_median,
    "degree": rules.degree,
    "betweenness": rules.betweenness,
    "areas": rules.areas,
    "random": rules.at_random,
}
