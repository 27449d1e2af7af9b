"""A growing list of cuts that obeys the limits. Every method chooses through it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..budgets import ROUNDING
from ..compiled import inlined, kernel, subroutine
from ..network import Adjacency, Network
from ..progress import track
from .graphs import links_at, links_in, links_out, strong_components
from .limits import Limits

STEPS_A_CALL = 20_000_000
"""A kernel returns after about this many steps, so that Ctrl-C is heard."""

COUNT, STAMP, STEPS, STOPPED = range(4)
_FRONT, _BACK, _COST = range(3)


class Board(NamedTuple):
    """The state of `Cuts`, as kernels read and change it.

    `free` marks the live links that may be cut, as far as is known: while links are only removed,
    one that holds a component together always will. `tally` holds the number of cuts in `order`, the
    latest mark of a search, the steps taken in this call, and whether a split has stopped the plan.
    """

    tails: Ints
    heads: Ints
    costs: Floats
    live: Bools
    free: Bools
    order: Ints
    left: Floats
    tally: Ints
    guarded: bool
    stops: bool
    strong: Ints  # The strongly connected component of each node; empty if undirected.
    forward: Adjacency
    backward: Adjacency
    either: Adjacency
    marks: Ints
    queues: Ints
    searches: Ints


class Cuts:
    """The links cut so far, in order, starting with `links`."""

    def __init__(self, network: Network, limits: Limits, links: Ints | None = None) -> None:
        n, m = network.n_nodes, network.n_links
        self.limits = limits
        self.live = np.ones(m, dtype=bool)
        self.board = Board(
            tails=network.tails,
            heads=network.heads,
            costs=limits.costs,
            live=self.live,
            free=limits.allowed.copy(),
            order=np.empty(m, np.int32),
            left=np.zeros(1),
            tally=np.zeros(4, np.int64),
            guarded=limits.split != "allow",
            stops=limits.split == "stop",
            strong=strong_components(network, self.live) if network.directed else np.empty(0, np.int32),
            forward=links_out(network),
            backward=links_in(network),
            either=links_at(network),
            marks=np.zeros(n, np.int64),
            queues=np.empty((2, n), np.int32),
            searches=np.empty((2, 3), np.int64),
        )
        self.reset(np.empty(0, np.int32) if links is None else links)

    def reset(self, links: Ints) -> None:
        """Start again with `links` cut, which must be part of a plan that obeys the limits."""
        board = self.board
        self.live[:] = True
        self.live[links] = False
        board.free[:] = self.live & self.limits.allowed
        board.order[: len(links)] = links
        board.left[0] = self.limits.budget * (1 + ROUNDING) - board.costs[links].sum()
        board.tally[[COUNT, STOPPED]] = len(links), False

    @property
    def links(self) -> Ints:
        """The cuts, in the order in which they were made."""
        return self.board.order[: self.board.tally[COUNT]].copy()

    @property
    def candidates(self) -> Ints:
        """The links that the rest of the budget could buy, though some may turn out to split."""
        board = self.board
        return np.flatnonzero(board.free & (board.costs <= board.left[0]) & (not board.tally[STOPPED]))

    def take(self, scores: Floats, share: float = 1.0) -> None:
        """Cut the links with the highest scores, until `share` of the whole budget is spent."""
        board = self.board
        reserve = self.limits.budget * (1 - share + 2 * ROUNDING)
        wanted = 16 + 2 * int(self.limits.expected_cuts * (board.left[0] - reserve) / self.limits.budget)
        while board.left[0] > reserve and len(candidates := self.candidates):
            values = scores[candidates]
            if 0 < wanted < len(values):
                leading = values >= np.partition(values, -wanted)[-wanted]
                candidates, values = candidates[leading], values[leading]
            queue = candidates[np.argsort(-values, kind="stable")]
            while len(queue) and board.left[0] > reserve:
                queue = queue[_cut_in_turn(board, queue, reserve) :]
            wanted *= 4

    def grow(self, score: Callable[[Bools], Floats], rounds: int, description: str | None = None) -> Ints:
        """Spend the budget in equal `rounds`, scoring the live links afresh for each. Return the cuts."""
        board, budget = self.board, self.limits.budget
        spent = budget - board.left[0]
        reach = min(budget, spent + board.costs[board.free].sum())
        with track(description, rounds) as advance:
            for share in [*np.linspace(spent, reach, rounds + 1)[1:-1] / budget, 1.0]:
                if board.left[0] > budget * (1 - share + 2 * ROUNDING) and len(self.candidates):
                    self.take(score(self.live), share)
                advance(1)
        return self.links


@inlined
def _advance(board: Board, rows: Adjacency, side: int) -> bool:
    """Take one node from the queue of one of the two searches. Return whether they have met."""
    marks, queue, search = board.marks, board.queues[side], board.searches[side]
    own, node = board.tally[STAMP] + side, queue[search[_FRONT]]
    search[_FRONT] += 1
    search[_COST] += rows.indptr[node + 1] - rows.indptr[node]
    for entry in range(rows.indptr[node], rows.indptr[node + 1]):
        other = rows.nodes[entry]
        if marks[other] != own and board.live[rows.arcs[entry]]:
            if marks[other] == own ^ 1:
                return True
            marks[other], queue[search[_BACK]] = own, other
            search[_BACK] += 1
    return False


@subroutine
def _joined(board: Board, forward: Adjacency, backward: Adjacency, tail: int, head: int) -> bool:
    """Whether live links lead from `tail` to `head`. Grows whichever search has cost less so far."""
    near, far = board.searches[0], board.searches[1]
    board.tally[STAMP] += 2
    for side in range(2):
        node = head if side else tail
        board.marks[node], board.queues[side, 0] = board.tally[STAMP] + side, node
        board.searches[side, _FRONT], board.searches[side, _BACK], board.searches[side, _COST] = 0, 1, 0
    met = False
    while not met and near[_FRONT] < near[_BACK] and far[_FRONT] < far[_BACK]:
        met = _advance(board, forward, 0) if near[_COST] <= far[_COST] else _advance(board, backward, 1)
    board.tally[STEPS] += near[_COST] + far[_COST]
    return met


@subroutine
def _splits(board: Board, link: int) -> bool:
    tail, head = board.tails[link], board.heads[link]
    strong = len(board.strong) > 0 and board.strong[tail] == board.strong[head]
    forward, backward = (board.forward, board.backward) if strong else (board.either, board.either)
    board.live[link] = False
    joined = _joined(board, forward, backward, tail, head)
    board.live[link] = True
    return not joined


@inlined
def hanging_from(board: Board, link: int, node: int, other: int) -> int:
    """How many nodes hang from `node` by `link` alone: 0 if its own side is the smaller, -1 on a cycle."""
    board.live[link] = False
    joined = _joined(board, board.either, board.either, node, other)
    board.live[link] = True
    far = board.searches[1]
    return -1 if joined else far[_BACK] if far[_FRONT] == far[_BACK] else 0


@inlined
def try_cut(board: Board, link: int) -> None:
    """Cut `link` if the limits allow it."""
    if board.free[link] and board.costs[link] <= board.left[0] and not board.tally[STOPPED]:
        board.free[link] = False
        if board.guarded and _splits(board, link):
            board.tally[STOPPED] = board.stops
            return
        board.live[link] = False
        board.left[0] -= board.costs[link]
        board.order[board.tally[COUNT]] = link
        board.tally[COUNT] += 1


@kernel
def _cut_in_turn(board: Board, queue: Ints, reserve: float) -> int:
    """Try the links of `queue` until only `reserve` is left. Return how many were tried."""
    board.tally[STEPS] = tried = 0
    while tried < len(queue) and board.left[0] > reserve and board.tally[STEPS] < STEPS_A_CALL:
        try_cut(board, queue[tried])
        tried += 1
    return tried
