"""Reverse link prediction: cut the link that a link predictor finds likeliest, re-score, and repeat.

Sulaimany and Mafakheri, Scientific Reports (2022), doi:10.1038/s41598-022-25023-6.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiled import inlined, kernel, subroutine
from ..network import Adjacency, Network
from ..progress import track
from .cuts import COUNT, STEPS, STEPS_A_CALL, STOPPED, Board, Cuts, try_cut
from .graphs import grouped, links_out
from .problem import Problem

SCORES = ("cn", "jc", "aa", "ra", "pa")
_CN, _JC, _AA, _RA, _PA = range(5)

_ONE = 1 << 36  # Sums of weights are integers in these units, so that updates do not drift.
_GONE = -1.0
_HEADROOM = 0.25  # A score that has risen will rise again, so its bound is set well above it.


class Scoring(NamedTuple):
    """The scores on the undirected network beneath. Its links are called edges here.

    `members` holds the links that make up each edge, one or two, padded with -1. `shared` sums
    ``weights[degree]`` over the common neighbours of an edge's ends. `upward` lists each edge once, at
    its end of lower degree, which makes triangles cheap to find. `tree` is a tournament whose leaves
    are upper bounds on the scores: a score that falls is corrected only when it comes to the top.
    """

    kind: int
    tails: Ints
    heads: Ints
    members: Ints
    edges: Adjacency
    upward: Adjacency
    present: Bools
    degrees: Ints
    weights: Ints
    shared: Ints
    tree: Floats
    marks: Ints
    found: Ints


def reverse_link_prediction(score: str, problem: Problem) -> Ints:
    """Cut by one of `SCORES`. Ties go to the link whose labels come first; weights play no part."""
    cuts = Cuts(problem.network, problem.limits)
    scoring = _scoring(problem.network, SCORES.index(score))
    least_cost = problem.limits.costs.min(initial=math.inf, where=problem.limits.allowed)
    with track("Cutting links", problem.limits.expected_cuts) as advance:
        unfinished = True
        while unfinished:
            before = cuts.board.tally[COUNT]
            unfinished = _cut_best(cuts.board, scoring, least_cost)
            advance(int(cuts.board.tally[COUNT] - before))
    return cuts.links


def _beneath(network: Network) -> tuple[Network, Ints]:
    """The undirected network beneath, and the links that make up each of its edges."""
    links = np.arange(network.n_links, dtype=np.int32)
    if not network.directed:
        return network, links[:, None]
    low, high = np.minimum(network.tails, network.heads), np.maximum(network.tails, network.heads)
    _, first, edges = np.unique(low.astype(np.int64) * network.n_nodes + high, True, True)
    members = np.full((len(first), 2), -1, dtype=np.int32)
    members[edges, (network.tails == high).astype(int)] = links
    return Network(network.labels, low[first], high[first]), members


def _scoring(network: Network, kind: int) -> Scoring:
    beneath, members = _beneath(network)
    n, m, tails, heads = beneath.n_nodes, beneath.n_links, beneath.tails, beneath.heads
    degrees = beneath.degrees.copy()
    sizes = np.maximum(np.arange(degrees.max() + 1), 2)  # A common neighbour has two edges or more.
    weights = {_AA: 1 / np.log(sizes), _RA: 1 / sizes}.get(kind, np.ones(len(sizes)))
    edges = upward = links_out(beneath)
    if kind != _PA:
        lower = np.where(degrees[tails] <= degrees[heads], tails, heads)
        upward = grouped(lower, tails - lower + heads, np.arange(m), n)
    scoring = Scoring(
        kind=kind,
        tails=tails,
        heads=heads,
        members=members,
        edges=edges,
        upward=upward,
        present=np.ones(m, dtype=bool),
        degrees=degrees,
        weights=np.rint(weights * _ONE).astype(np.int64),
        shared=np.zeros(m, np.int64),
        tree=np.full(2 << m.bit_length(), _GONE),
        marks=np.full(n, -1, np.int32),
        found=np.empty(len(sizes), np.uint32),
    )
    node = n if kind == _PA else 0
    while node < n:
        node = _count_triangles(scoring, node)
    _lift_all(scoring)
    return scoring


@inlined
def _score(scoring: Scoring, edge: int) -> float:
    if scoring.kind != _PA and scoring.kind != _JC:
        return scoring.shared[edge] / _ONE
    near, far = scoring.degrees[scoring.tails[edge]], scoring.degrees[scoring.heads[edge]]
    common = scoring.shared[edge] // _ONE
    return float(near * far) if scoring.kind == _PA else common / (near + far - common)


@inlined
def _lift(scoring: Scoring, edge: int, headroom: float) -> None:
    """Record that the score of `edge` may have risen, adding `headroom` times its distance from the top."""
    tree, score = scoring.tree, _score(scoring, edge)
    place = len(tree) // 2 + edge
    if tree[place] < score:
        bound = score + headroom * max(tree[1] - score, 0.0)
        while place and tree[place] < bound:
            tree[place] = bound
            place >>= 1


@inlined
def _lower(tree: Floats, edge: int, score: float) -> None:
    place = len(tree) // 2 + edge
    tree[place] = score
    while place > 1:
        place >>= 1
        tree[place] = max(tree[2 * place], tree[2 * place + 1])


@inlined
def _leader(tree: Floats) -> int:
    place = 1
    while place < len(tree) // 2:
        place = 2 * place + (tree[2 * place] < tree[2 * place + 1])
    return place - len(tree) // 2


@kernel
def _lift_all(scoring: Scoring) -> None:
    for edge in range(len(scoring.present)):
        _lift(scoring, edge, 0.0)


@subroutine
def _mark(scoring: Scoring, rows: Adjacency, node: int, on: bool) -> None:
    """Mark each neighbour of `node` with the edge that leads to it, or clear those marks."""
    for entry in range(rows.indptr[node], rows.indptr[node + 1]):
        edge = rows.arcs[entry]
        scoring.marks[rows.nodes[entry]] = edge if on and scoring.present[edge] else -1


@kernel
def _count_triangles(scoring: Scoring, node: int) -> int:
    """Add the triangles whose lowest corner is `node` or a later one. Return where to go on."""
    rows, shared, weights, degrees = scoring.upward, scoring.shared, scoring.weights, scoring.degrees
    steps = 0
    while node < len(degrees) and steps < STEPS_A_CALL:
        _mark(scoring, rows, node, True)
        for entry in range(rows.indptr[node], rows.indptr[node + 1]):
            second = rows.nodes[entry]
            for onward in range(rows.indptr[second], rows.indptr[second + 1]):
                third = rows.nodes[onward]
                steps += 1
                if scoring.marks[third] >= 0:
                    shared[rows.arcs[entry]] += weights[degrees[third]]
                    shared[rows.arcs[onward]] += weights[degrees[node]]
                    shared[scoring.marks[third]] += weights[degrees[second]]
        _mark(scoring, rows, node, False)
        node += 1
    return node


@subroutine
def _open_triangles(scoring: Scoring, tail: int, head: int) -> None:
    """Take away the triangles that stood on the edge just removed."""
    rows, weights, degrees = scoring.edges, scoring.weights, scoring.degrees
    _mark(scoring, rows, tail, True)
    for entry in range(rows.indptr[head], rows.indptr[head + 1]):
        partner = scoring.marks[rows.nodes[entry]]
        if partner >= 0 and scoring.present[rows.arcs[entry]]:
            scoring.shared[partner] -= weights[degrees[head]]
            scoring.shared[rows.arcs[entry]] -= weights[degrees[tail]]
    _mark(scoring, rows, tail, False)


@inlined
def _reward_marked(scoring: Scoring, node: int, gain: int) -> int:
    """Add `gain` to the edges that lead upward from `node` to marked nodes. Return the steps taken."""
    rows, found, count = scoring.upward, scoring.found, np.uint64(0)
    for entry in range(np.uint32(rows.indptr[node]), np.uint32(rows.indptr[node + 1])):
        # Listing them first avoids a branch that cannot be predicted.
        found[count] = rows.arcs[entry]
        count += np.uint64(scoring.marks[np.uint32(rows.nodes[entry])] >= 0)
    for edge in found[:count]:
        if scoring.present[edge]:
            scoring.shared[edge] += gain
            _lift(scoring, edge, _HEADROOM)
    return rows.indptr[node + 1] - rows.indptr[node]


@subroutine
def _lose_degree(scoring: Scoring, node: int) -> int:
    """Lower the degree of `node`, and lift the scores that this raises. Return the steps taken."""
    rows, marks, degree = scoring.edges, scoring.marks, scoring.degrees[node]
    scoring.degrees[node] -= 1
    gain = scoring.weights[degree - 1] - scoring.weights[degree]
    if scoring.kind != _JC and (gain == 0 or scoring.kind == _PA):
        return degree
    steps = degree
    _mark(scoring, rows, node, True)
    for entry in range(rows.indptr[node], rows.indptr[node + 1]):
        other = rows.nodes[entry]
        if marks[other] >= 0 and scoring.kind == _JC:
            _lift(scoring, rows.arcs[entry], _HEADROOM)
        elif marks[other] >= 0:
            steps += _reward_marked(scoring, other, gain)
    _mark(scoring, rows, node, False)
    return steps


@kernel
def _cut_best(board: Board, scoring: Scoring, least_cost: float) -> bool:
    """Cut links in the order of their scores for a while. Return whether there is more to do."""
    tree = scoring.tree
    board.tally[STEPS] = 0
    while board.left[0] >= least_cost and tree[1] > _GONE and not board.tally[STOPPED]:
        if board.tally[STEPS] > STEPS_A_CALL:
            return True
        board.tally[STEPS] += 16
        edge = _leader(tree)
        score = _score(scoring, edge)
        if score < tree[1]:
            _lower(tree, edge, score)
            continue
        _lower(tree, edge, _GONE)
        stays = False
        for link in scoring.members[edge]:
            if link >= 0:
                try_cut(board, link)
                stays |= board.live[link]
        if not stays:
            scoring.present[edge] = False
            tail, head = scoring.tails[edge], scoring.heads[edge]
            if scoring.kind != _PA:
                _open_triangles(scoring, tail, head)
            board.tally[STEPS] += _lose_degree(scoring, tail) + _lose_degree(scoring, head)
    return False
