"""NETSLEUTH's description of a snapshot: its seeds, and the likeliest ripple from them."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Bools, Ints
from ...compiled import inlined, kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def description_length(matrix: "csr_array", reached: Ints, seeds: Ints, beta: float) -> float:
    """The bits that it takes to name the seeds and tell how the spread covered the reached nodes."""
    n = matrix.shape[0]
    due = np.zeros(n, bool)
    due[reached] = True
    steps, nats = _ripple(matrix.indptr, matrix.indices, due, seeds, beta)
    choices = math.lgamma(n + 1) - math.lgamma(len(seeds) + 1) - math.lgamma(n - len(seeds) + 1)
    return _universal(len(seeds)) + _universal(steps) + (choices + nats) / math.log(2)


def _universal(count: float) -> float:
    """The bits in Rissanen's code for a whole number."""
    bits = math.log2(2.865064)
    while count > 1:
        count = math.log2(count)
        bits += count
    return bits


@kernel
def _ripple(indptr: Ints, nodes: Ints, due: Bools, seeds: Ints, beta: float) -> tuple[int, float]:
    """Grow from the seeds over the `due` nodes. Return the steps taken, and their cost in nats.

    In each step, of the frontier nodes with the same number of reached neighbours, the likeliest
    number are reached, those that have waited longest first.
    """
    n = len(due)
    attackers, done = np.zeros(n, np.int32), np.zeros(n, np.bool_)
    frontier, fresh = np.empty(n, np.int32), np.empty(n, np.int32)
    exposed, taken = np.zeros(n, np.int64), np.zeros(n, np.int64)  # By the number of attackers.
    width, count, steps, cost = 0, len(seeds), 0, 0.0
    for i in range(count):
        fresh[i], done[seeds[i]] = seeds[i], True
    while True:
        for node in fresh[:count]:
            for other in nodes[indptr[node] : indptr[node + 1]]:
                if attackers[other] == 0:
                    frontier[width] = other
                    width += 1
                attackers[other] += 1
        width = _drop_done(frontier, width, done)
        count = _take_step(frontier[:width], attackers, due, beta, exposed, taken, fresh)
        if count == 0:
            return steps, cost
        steps += 1
        for node in fresh[:count]:
            done[node] = True
        for node in frontier[:width]:
            level = attackers[node]
            if exposed[level]:
                cost += _cost(taken[level], exposed[level], level * math.log1p(-beta))
                exposed[level] = taken[level] = 0


@inlined
def _drop_done(frontier: Ints, width: int, done: Bools) -> int:
    kept = 0
    for position in range(width):
        frontier[kept] = frontier[position]
        kept += not done[frontier[position]]
    return kept


@inlined
def _take_step(
    frontier: Ints, attackers: Ints, due: Bools, beta: float, exposed: Ints, taken: Ints, fresh: Ints
) -> int:
    """List in `fresh` the nodes reached in one step, at least one if any is due, and return how many."""
    for node in frontier:
        exposed[attackers[node]] += 1
    count, likeliest = 0, -1
    for node in frontier:
        level = attackers[node]
        if due[node] and taken[level] + 1 <= (exposed[level] + 1) * (1 - (1 - beta) ** level):
            taken[level] += 1
            fresh[count] = node
            count += 1
        if due[node] and (likeliest < 0 or level > attackers[likeliest]):
            likeliest = node
    if count == 0 and likeliest >= 0:
        fresh[0], taken[attackers[likeliest]], count = likeliest, 1, 1
    return count


@inlined
def _cost(taken: int, exposed: int, log_escape: float) -> float:
    """The nats that say how many of the exposed were reached, and then which."""
    spared = exposed - taken
    chance = math.lgamma(exposed + 1) - math.lgamma(taken + 1) - math.lgamma(spared + 1)
    chance += taken * math.log(-math.expm1(log_escape)) + spared * log_escape
    if taken and spared:
        chance += taken * math.log(taken / exposed) + spared * math.log(spared / exposed)
    return -chance
