"""Lengthen the only way out of a part of an undirected network.

If a group of nodes hangs from one node, cutting all but one of that node's other links makes
everything to and from the group take one more step. The node then joins the group, and the same can
be done to the next. The art is to choose a long way through nodes that have few links.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel, subroutine
from ..simulation.heap import pop, push
from ..simulation.streams import Stream, normal, scramble
from .cuts import STEPS, STEPS_A_CALL, Board, Cuts, hanging_from, try_cut

_STAGES = 8
_WAVERING = 0.35  # The standard deviation of the log of the factor that varies each choice.


class Tip(NamedTuple):
    """The end of a chain: its node (-1 if it cannot go on), the link before it, and the nodes behind.

    `gain` sums, over the links of the chain, their time and the nodes that must cross them.
    """

    node: int
    link: int = -1
    behind: int = 0
    gain: float = 0.0


def wind(cuts: Cuts, times: Floats, starts: Ints, steps: float, random: np.random.Generator) -> Ints:
    """Add to `cuts` the best chain found, from one of the nodes in `starts`, within about `steps`.

    Many random chains are tried to the end of the budget. The first part of the best is fixed, and the
    rest is tried again.
    """
    tip, gain, luck = Tip(-1), -1.0, np.uint64(0)
    fixed, left = cuts.links, cuts.board.left[0]
    for stage in range(_STAGES):
        used, best = 0.0, tip
        while used < steps / _STAGES and (stage == 0 or tip.node >= 0):
            start = tip if stage else Tip(int(random.choice(starts)))
            seed = random.integers(2**64, dtype=np.uint64)
            cuts.reset(fixed)
            end, cost = _follow(cuts, times, start, seed, 0.0)
            used += cost + len(times) / 4 + 20_000
            if end.gain > gain:
                best, gain, luck = start, end.gain, seed
        cuts.reset(fixed)
        tip, _ = _follow(cuts, times, best, luck, left * (1 - (stage + 1) / _STAGES))
        fixed = cuts.links
    return fixed


def _follow(cuts: Cuts, times: Floats, tip: Tip, seed: np.uint64, reserve: float) -> tuple[Tip, int]:
    """Lengthen a chain until only `reserve` of the budget is left. Return its tip, and the steps taken."""
    steps = 0
    while tip.node >= 0 and cuts.board.left[0] > reserve:
        tip = _lengthen(cuts.board, times, tip, np.array([seed]), reserve)
        steps += cuts.board.tally[STEPS]
    return tip, steps


@subroutine
def _price(board: Board, node: int) -> float:
    """About what it would cost to lead a chain through `node`. Links to its leaves can stay."""
    rows, price = board.either, 0.0
    for entry in range(rows.indptr[node], rows.indptr[node + 1]):
        link, other = rows.arcs[entry], rows.nodes[entry]
        if board.live[link] and rows.indptr[other + 1] - rows.indptr[other] > 1:
            price += board.costs[link]
    board.tally[STEPS] += rows.indptr[node + 1] - rows.indptr[node]
    return price


@subroutine
def _narrow(board: Board, node: int, stream: Stream, keys: Floats, links: Ints) -> None:
    """Cut what can be cut at `node`, leaving until last the link to the cheapest neighbour."""
    rows, waiting = board.either, 0
    for entry in range(rows.indptr[node], rows.indptr[node + 1]):
        link = rows.arcs[entry]
        if board.live[link]:
            price = _price(board, rows.nodes[entry]) * math.exp(_WAVERING * normal(stream))
            waiting = push(keys, links, waiting, -price, link)
    while waiting:
        try_cut(board, links[0])
        waiting = pop(keys, links, waiting)


@kernel
def _lengthen(board: Board, times: Floats, tip: Tip, seed: Stream, reserve: float) -> Tip:
    rows, n = board.either, len(board.marks)
    node, entered, behind, gain = tip
    keys, links, stream = np.empty(n), np.empty(n, np.int32), np.empty(1, np.uint64)
    board.tally[STEPS] = 0
    while node >= 0 and board.left[0] > reserve and board.tally[STEPS] < STEPS_A_CALL:
        if entered >= 0:
            board.live[entered] = False  # So that no search has to walk the whole chain.
        stream[0] = scramble(seed[0] + np.uint64(node))
        _narrow(board, node, stream, keys, links)
        onward, leaving, leaks = -1, -1, False
        behind += 1
        for entry in range(rows.indptr[node], rows.indptr[node + 1]):
            if board.live[rows.arcs[entry]]:
                hanging = hanging_from(board, rows.arcs[entry], node, rows.nodes[entry])
                behind += max(hanging, 0)
                leaks |= hanging < 0
                if hanging == 0:
                    onward, leaving = rows.nodes[entry], rows.arcs[entry]
        if entered >= 0:
            board.live[entered] = True
        node, entered = -1 if leaks else onward, leaving
        if node >= 0:
            gain += times[leaving] * min(behind, n - behind)
    return Tip(node, entered, behind, gain)
