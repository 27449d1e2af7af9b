"""Greedy choice and swaps, for any goal. Monitors are known here by their columns in a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from ..arrays import Floats, Ints
from ..progress import track

_STEPS_SHOWN = 1_000_000  # Progress is the share of the funds spent.
_BATCHES_A_PASS = 5
_FEWEST_SHORTLISTED = 64
_SHORTLISTED_A_PLACE = 4


class Standing(Protocol):
    """How well some monitors serve a goal."""

    def given(self, columns: Ints) -> Self:
        """With just these monitors. This may be slow."""

    def adding(self, column: int) -> Self:
        """With one more monitor. This is quick, and may lose precision."""

    def only(self, columns: Ints) -> Self:
        """The same, with fewer monitors to choose from, numbered anew."""

    def gains(self, step: int = 1) -> Floats:
        """What each monitor would add, judged by one case in every `step`."""


@dataclass(frozen=True)
class Panel:
    """Several standings, such as one for each possible spread, as one."""

    members: Sequence[Standing]

    def given(self, columns: Ints) -> "Panel":
        """See `Standing`."""
        return Panel([member.given(columns) for member in self.members])

    def adding(self, column: int) -> "Panel":
        """See `Standing`."""
        return Panel([member.adding(column) for member in self.members])

    def only(self, columns: Ints) -> "Panel":
        """See `Standing`."""
        return Panel([member.only(columns) for member in self.members])

    def gains(self, step: int = 1) -> Floats:
        """See `Standing`."""
        return np.mean([member.gains(step) for member in self.members], axis=0)


@dataclass(frozen=True, eq=False)
class Market:
    """The cost of each column, and the funds to spend. The first `owned` columns are watched already."""

    costs: Floats
    funds: float
    owned: int

    def watched(self, chosen: Ints) -> Ints:
        """The owned columns, and then the `chosen`."""
        return np.r_[: self.owned, chosen]

    def left(self, chosen: Ints) -> float:
        """The funds that remain after buying `chosen`."""
        return self.funds - self.costs[chosen].sum()

    def for_sale(self, chosen: Ints) -> Ints:
        """The columns that can be bought besides `chosen`."""
        return np.setdiff1d(np.flatnonzero(self.costs <= self.left(chosen)), self.watched(chosen))


def grow(goal: Standing, market: Market, chosen: Ints, *, pace: float) -> Ints:
    """Add the monitor with the most gain for its cost, until no other can be paid for.

    All monitors are tried only once a batch, which is `pace` times those so far. At 0 this is plain greedy.
    """
    with track("Choosing monitors", _STEPS_SHOWN) as advance:
        while len(market.for_sale(chosen)):
            left = market.left(chosen)
            chosen = _add_batch(goal, market, chosen, int(pace * (market.owned + len(chosen))) + 1)
            advance(int((left - market.left(chosen)) / market.funds * _STEPS_SHOWN))
    return chosen


def _add_batch(goal: Standing, market: Market, chosen: Ints, size: int) -> Ints:
    standing = goal.given(market.watched(chosen))
    shortlist = _shortlist(standing.gains(), market, market.for_sale(chosen), size)
    if size == 1:
        return np.r_[chosen, shortlist[0]]
    standing = standing.only(shortlist)
    for _ in range(size):
        possible = np.isin(shortlist, market.for_sale(chosen))
        if not possible.any():
            break
        best = int(np.argmax(np.where(possible, standing.gains() / market.costs[shortlist], -np.inf)))
        standing, chosen = standing.adding(best), np.r_[chosen, shortlist[best]]
    return chosen


def swap(goal: Standing, market: Market, chosen: Ints, passes: int, generator: np.random.Generator) -> Ints:
    """Go `passes` times through the monitors, replacing each by the best that its funds can buy."""
    chosen, count = chosen.copy(), min(_BATCHES_A_PASS, len(chosen))
    batches = [
        places for _ in range(passes) for places in np.array_split(generator.permutation(len(chosen)), count)
    ]
    with track("Improving the monitors", len(batches)) as advance:
        for places in batches:
            kept = np.delete(chosen, places)
            standing = goal.given(market.watched(kept))
            others = np.setdiff1d(market.for_sale(kept), chosen)
            shortlist = np.r_[chosen[places], _shortlist(standing.gains(3), market, others, len(places))]
            held = np.arange(len(places))
            shop = Market(market.costs[shortlist], market.left(kept), owned=0)
            _refill(standing.only(shortlist), shop, held, np.arange(len(places)))
            chosen[places] = shortlist[held]
            advance(1)
    return chosen


def _shortlist(gains: Floats, market: Market, offered: Ints, places: int) -> Ints:
    """The offered columns with the most gain for their cost: enough to fill `places` from."""
    returns = gains[offered] / market.costs[offered]
    size = max(_FEWEST_SHORTLISTED, _SHORTLISTED_A_PLACE * places)
    return offered[np.argsort(-returns, kind="stable")[:size]]


def _refill(standing: Standing, market: Market, held: Ints, places: Ints) -> None:
    """Replace each of ``held[places]`` in turn, from a `standing` that has all of `held` but those.

    A monitor cannot be taken out of a standing. Halving leaves each one out at a cost of log(places).
    """
    if len(places) == 1:
        offered = np.union1d(market.for_sale(np.delete(held, places)), held[places])
        held[places] = offered[np.argmax(standing.gains()[offered])]
        return
    halves = np.array_split(places, 2)
    for half, rest in (halves, halves[::-1]):
        with_rest = standing
        for column in held[rest].tolist():
            with_rest = with_rest.adding(column)
        _refill(with_rest, market, held, half)
