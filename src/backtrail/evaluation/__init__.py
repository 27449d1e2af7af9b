"""Fair comparisons of locating methods, on cases whose sources are known."""

from .cases import Case
from .evaluated import CaseTable, Evaluation
from .evaluating import evaluate
from .scenario import simulate_cases
from .supplied import read_cases

__all__ = ["Case", "CaseTable", "Evaluation", "evaluate", "read_cases", "simulate_cases"]
