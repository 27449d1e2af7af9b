"""Budgets, of links to cut or of nodes to watch."""

import math
import re
from numbers import Real

from .arrays import Floats
from .errors import InputError

ROUNDING = 1e-9
"""The relative slack in sums of costs, so that ten things at 0.1 fit a budget of 1."""


def total_budget(budget: object, costs: Floats, priced: bool, thing: str) -> float:
    """The most that may be spent, from a count, a total cost, or a percentage of all `costs`.

    `priced` says whether the user gave the costs, and `thing` names what is bought, for messages.
    """
    written = re.fullmatch(r"\s*(-?\d*\.?\d+)\s*(%?)\s*", budget) if isinstance(budget, str) else None
    amount = written[1] if written else budget
    forms = f"a number of {thing}s, a percentage such as '10%', or a total of the {thing}s' costs"
    if isinstance(amount, bool) or not (written or isinstance(amount, Real)):
        raise InputError(f"budget must be {forms}, not {budget!r}.")
    total = float(str(amount))
    if not 0 < total < math.inf:
        raise InputError(f"budget must be positive and finite, not {budget!r}. Give {forms}.")
    if written and written[2]:
        if total > 100:
            raise InputError(f"budget can be at most 100%, not {budget!r}.")
        total *= costs.sum() / 100
        total = total if priced else math.floor(total * (1 + ROUNDING))
        if total == 0:
            raise InputError(
                f"A budget of {budget} of {len(costs):,} {thing}s is less than one {thing}. Give more."
            )
    elif not priced and not total.is_integer():
        raise InputError(
            f"budget {budget!r} is not a whole number of {thing}s. Write a share as, say, '10%'."
        )
    return float(total)
