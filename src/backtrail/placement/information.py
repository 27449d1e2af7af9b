"""What checking a node would tell about the source, from the locator's accounts of the outbreak.

For each likely source, a node's reading is taken to be silent with some chance, and otherwise normal.
The gain is the mutual information between the source and that reading.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import inlined, kernel
from ..laws import Law
from ..location import Located
from ..location.query import Histories
from .evidence import exp2, log2

_F = np.float32
_MOST_GROUPS = 32
_POINTS = 32
_POOLING = 4.0  # How many accounts' worth of trust a node's pooled variance gets.


class Moments(NamedTuple):
    """For each node and group of accounts: how many reach it, and the sums of their times and squares."""

    counts: Floats
    sums: Floats
    squares: Floats


def expected_gains(found: Located) -> Floats:
    """For each node, the bits that its reading at ``as_of`` is expected to tell about the source."""
    histories, observed = found.posterior.histories, found.query.observed
    groups = _groups(histories)
    nodes = np.flatnonzero(np.bincount(histories.nodes))
    rows = np.zeros(found.network.n_nodes, np.int64)
    rows[nodes] = np.arange(len(nodes))
    moments = Moments(*np.zeros((3, len(nodes), groups.max() + 1)))
    _add_up(histories, groups, rows, moments)
    gains = np.zeros(found.network.n_nodes)
    gains[nodes] = _information(moments, np.bincount(groups), _blur(found), bool(observed.timed.any()))
    return gains


def _groups(histories: Histories) -> Ints:
    """Number the accounts by their source, from the commonest. The rarest sources share a number."""
    _, sources, counts = np.unique(
        histories.nodes[histories.indptr[:-1]], return_inverse=True, return_counts=True
    )
    places = np.argsort(np.argsort(-counts, kind="stable"))
    return np.minimum(places[sources], _MOST_GROUPS - 1)


def _blur(found: Located) -> float:
    """The variance that reporting adds to a reading: that of the lag, and of rounding to a day, say."""
    observed, spread = found.query.observed, found.spread
    widths = (observed.latest - observed.earliest)[observed.timed]
    rounding = float(np.median(widths)) ** 2 / 12 if len(widths) else 0.0
    lag = spread.lag.sd**2 if isinstance(spread.lag, Law) else 0.0
    return rounding + lag


@kernel
def _add_up(histories: Histories, groups: Ints, rows: Ints, into: Moments) -> None:
    for account in range(len(groups)):
        for entry in range(histories.indptr[account], histories.indptr[account + 1]):
            row, time = rows[histories.nodes[entry]], histories.times[entry] - histories.times[0]
            into.counts[row, groups[account]] += 1
            into.sums[row, groups[account]] += time
            into.squares[row, groups[account]] += time * time


@inlined
def _surprise(chance: float) -> float:
    return -chance * math.log2(chance) if chance > 0 else 0.0


@kernel
def _information(moments: Moments, sizes: Ints, blur: float, timed: bool) -> Floats:
    gains = np.zeros(len(moments.counts))
    total = sizes.sum()
    for row in range(len(gains)):
        counts = moments.counts[row]
        reached = counts.sum() / total
        gains[row] = _surprise(reached) + _surprise(1 - reached)
        for group in range(len(sizes)):
            share = counts[group] / sizes[group]
            gains[row] -= sizes[group] / total * (_surprise(share) + _surprise(1 - share))
        if timed:
            gains[row] += reached * _from_time(counts, moments.sums[row], moments.squares[row], blur)
    return np.maximum(gains, 0)


@kernel
def _from_time(counts: Floats, sums: Floats, squares: Floats, blur: float) -> float:
    """The information in the time of an arrival: a mixture's entropy, less that of its parts."""
    total = counts.sum()
    centre = sums.sum() / total
    overall = squares.sum() / total - centre**2
    if not overall > 0:
        return 0.0
    within, freedom = overall, 1.0
    for group in range(len(counts)):
        if counts[group]:
            within += squares[group] - sums[group] ** 2 / counts[group]
            freedom += counts[group] - 1
    reach = 3.5 * math.sqrt(overall + blur)
    step = 2 * reach / _POINTS
    mixture, part, entropy = np.zeros(_POINTS, _F), np.empty(_POINTS, _F), 0.0
    for group in range(len(counts)):
        count = counts[group]
        if count:
            scatter = squares[group] - sums[group] ** 2 / count + _POOLING * within / freedom
            variance = scatter / (count - 1 + _POOLING) * (1 + 1 / count) + blur + step**2 / 12
            middle = min(max((sums[group] / count - centre + reach) / step - 0.5, 0), _POINTS - 1)
            _bell(_F(middle), _F(step**2 / variance), part)
            entropy -= count / total * _entropy(part)
            for point in range(_POINTS):
                mixture[point] += _F(count / total) * part[point]
    return entropy + _entropy(mixture)


@inlined
def _bell(middle: np.float32, precision: np.float32, chances: Floats) -> None:
    for point in range(len(chances)):
        chances[point] = exp2(_F(-0.7213475) * precision * (_F(point) - middle) ** 2)
    whole = _F(0)
    for chance in chances:
        whole += chance
    for point in range(len(chances)):
        chances[point] /= whole


@inlined
def _entropy(chances: Floats) -> float:
    bits = _F(0)
    for chance in chances:
        bits -= chance * log2(chance)
    return float(bits)
