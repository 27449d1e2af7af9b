"""The registry of containing methods. A new method is one file, and one line here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..arrays import Ints
from .betweenness import at_random, betweenness
from .delay import detour
from .rlp import SCORES, reverse_link_prediction
from .size import pivotal
from .threshold import eigenvector


@dataclass(frozen=True)
class Method:
    """A way to choose cuts.

    Attributes
    ----------
    choose
        Takes a `Problem`, and any options of its own by keyword. Returns link numbers, best first.
    goal
        The goal by which its plans are measured, unless the user states another.
    samples
        Whether it plans for sampled outbreaks, and so serves only that goal.
    weighs
        Whether it looks at weights and costs when it ranks links.
    """

    choose: Callable[..., Ints]
    goal: str = "size"
    samples: bool = False
    weighs: bool = False


METHODS = {
    "pivotal": Method(pivotal, "size", samples=True, weighs=True),
    "eigenvector": Method(eigenvector, "threshold", weighs=True),
    "detour": Method(detour, "delay", samples=True, weighs=True),
    **{f"rlp-{score}": Method(partial(reverse_link_prediction, score)) for score in SCORES},
    "betweenness": Method(betweenness),
    "random": Method(at_random),
}

DEFAULT_METHODS = {"size": "pivotal", "threshold": "eigenvector", "delay": "detour"}
