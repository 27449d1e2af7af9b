"""Which links to cut."""

from .containing import contain
from .measures import largest_eigenvalue, walk_counts
from .methods import METHODS
from .plan import Plan

__all__ = ["METHODS", "Plan", "contain", "largest_eigenvalue", "walk_counts"]
