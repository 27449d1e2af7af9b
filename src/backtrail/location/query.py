"""What every locating method is given, and what it returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from ..arrays import Floats, Ints
from ..network import Network
from ..observed import Observed
from ..spread import Spread


@dataclass(frozen=True, eq=False)
class Query:
    """A checked question for a locating method. At least one reading reports an arrival.

    Attributes
    ----------
    spread
        As the user gave it; ``None`` if everything is unknown.
    prior
        A weight for each node, if the user gave any.
    start
        The known start time, as the earliest and latest value on the readings' clock.
    sources
        The number of sources, ``"auto"``, or ``None`` if the user did not say.
    """

    network: Network
    observed: Observed
    spread: Spread | None = None
    prior: Floats | None = None
    start: tuple[float, float] | None = None
    sources: int | str | None = None
    effort: float = 1.0
    seed: int = 0


class Interval(NamedTuple):
    """A median, and the range that holds the value with probability 0.9."""

    median: float
    low: float
    high: float


class Histories(NamedTuple):
    """Equally likely accounts of the whole outbreak up to ``as_of``, in compressed rows.

    In account ``d``, entries ``indptr[d]:indptr[d + 1]`` list each reached node in the order of time,
    when it was reached on the readings' clock, and from whom (-1 for a source). The first is the source.
    """

    indptr: Ints
    nodes: Ints
    times: Floats
    parents: Ints


@dataclass(frozen=True, eq=False)
class Posterior:
    """What a Bayesian method learns besides the source.

    Attributes
    ----------
    spread
        The likeliest spread, with no unknown parts, and with its times on the readings' clock.
    start
        When the spread began, on the readings' clock.
    parameters
        What was inferred, among ``mean delay``, ``variability`` (sd / mean), ``transmission``,
        ``dispersion`` (the sd of its log-odds among nodes), ``lag`` and ``reporting``.
    doubts
        For each reading, the chance that it is wrong.
    source_counts
        The probability of each number of sources.
    shortlists
        For each source of the likeliest number, its candidates and their probabilities, best first.
    cannot_tell
        Why the readings do not settle the question, if they do not.
    """

    spread: Spread
    start: Interval
    parameters: Mapping[str, Interval]
    doubts: Floats
    source_counts: Mapping[int, float]
    shortlists: list[tuple[Ints, Floats]]
    cannot_tell: str | None
    draw_histories: Callable[[], Histories] = field(repr=False)

    @property
    def suspects(self) -> Ints:
        """The numbers of the readings that are more likely wrong than right, worst first."""
        return np.argsort(-self.doubts, kind="stable")[: np.count_nonzero(self.doubts > 0.5)]

    @cached_property
    def histories(self) -> Histories:
        """Accounts of the outbreak, drawn when first asked for."""
        return self.draw_histories()


@dataclass(frozen=True, eq=False)
class Estimate:
    """A method's answer.

    Attributes
    ----------
    scores
        One for each node, larger being likelier; minus infinity if impossible, and never NaN.
    probabilities
        The chance that each node is a source, only from a method that really computes it.
    sources
        The nodes that a method for several sources names.
    notes
        What the method assumed or had to do, in sentences.
    """

    scores: Floats
    probabilities: Floats | None = None
    sources: Ints | None = None
    notes: tuple[str, ...] = ()
    posterior: Posterior | None = None


Locator: TypeAlias = Callable[..., Estimate]
"""Takes a `Query`, and any options of its own by keyword."""
