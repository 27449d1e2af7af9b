"""The part of a large network that matters, so that a query's cost does not grow with the network."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...compiled import kernel
from ...network import Adjacency, Network
from ...parallel import thread_map
from ...simulation.heap import pop, push

_BALL = 20_000
"""Nodes that a search from one reading may label, beyond those that are ranked."""

_RANKED = 12
"""Nodes that are ranked, for each candidate wanted."""

_MOST_READINGS = 32
_LEAST_CANDIDATES = 8


class Ball(NamedTuple):
    """The nodes near some starts, each with its distance and the position of the node before it.

    Every other node is at least `beyond` away, which is infinite if no other node can be reached.
    """

    nodes: Ints
    distances: Floats
    before: Ints
    beyond: float


@kernel
def search_ball(adjacency: Adjacency, lengths: Floats, starts: Ints, most: int) -> Ball:
    """Dijkstra's search, stopped once it has labelled `most` nodes. Empty `lengths` stand for ones."""
    n = len(adjacency.indptr) - 1
    room = min(n, most + len(starts))
    place = np.full(n, -1, np.int32)
    nodes, distances, before = np.empty(room, np.int32), np.zeros(room), np.full(room, -1, np.int32)
    keys, items = np.empty(4 * room), np.empty(4 * room, np.int32)
    size = waiting = 0
    for node in starts:
        place[node], nodes[size] = size, node
        waiting = push(keys, items, waiting, 0.0, size)
        size += 1
    while waiting:
        distance, here = keys[0], items[0]
        waiting = pop(keys, items, waiting)
        if distance > distances[here]:
            continue
        for entry in range(adjacency.indptr[nodes[here]], adjacency.indptr[nodes[here] + 1]):
            other = adjacency.nodes[entry]
            offer = distance + (lengths[adjacency.arcs[entry]] if len(lengths) else 1.0)
            if place[other] >= 0 and offer >= distances[place[other]]:
                continue
            if waiting == len(keys) or (place[other] < 0 and size == room):
                return Ball(
                    nodes[:size], distances[:size], before[:size], distance if len(lengths) else offer
                )
            if place[other] < 0:
                place[other], nodes[size] = size, other
                size += 1
            distances[place[other]], before[place[other]] = offer, here
            waiting = push(keys, items, waiting, offer, place[other])
    return Ball(nodes[:size], distances[:size], before[:size], np.inf)


class Region(NamedTuple):
    """Nodes in rising order, the arcs between them and out of them, and candidates from the most central.

    `runners_up` would have been the next candidates.
    """

    nodes: Ints
    arcs: Ints
    leaving: Ints
    candidates: Ints
    runners_up: Ints


def choose_region(
    network: Network, lengths: Floats, arrivals: Ints, informers: Ints, allowed: Bools, size: int, margin: int
) -> Region:
    """Choose up to `size` of the `allowed` nodes as candidates, with their shortest routes to `arrivals`.

    Up to `margin` runners-up are taken in too, for the detours and the silent nodes among them.
    """
    chosen = arrivals[spread_over(len(arrivals), _MOST_READINGS)]
    incoming = network.incoming
    balls = thread_map(
        lambda i: search_ball(incoming, lengths, chosen[i : i + 1], _BALL + _RANKED * size),
        range(len(chosen)),
    )
    candidates, runners_up = np.split(_central(balls, _head_starts(network), allowed, _RANKED * size), [size])

    inner = np.zeros(network.n_nodes, dtype=bool)
    traced = inner.copy()
    traced[candidates] = True
    for ball in balls:
        places = np.flatnonzero(traced[ball.nodes])
        while len(places):
            inner[ball.nodes[places]] = True
            places = np.unique(ball.before[places])
            places = places[places >= 0]
    inner[np.r_[candidates, runners_up[:margin], arrivals[: 8 * size], informers]] = True
    nodes = np.flatnonzero(inner).astype(np.int32)
    arcs = _arcs_from(network, nodes)
    within = inner[network.outgoing.nodes[arcs]]
    return Region(nodes, arcs[within], arcs[~within], candidates, runners_up)


def spread_over(total: int, most: int) -> Ints:
    """Up to `most` of ``range(total)``: the first half of them in a row, and the others evenly."""
    if total <= most:
        return np.arange(total)
    return np.r_[np.arange(most // 2), np.linspace(most // 2, total - 1, most - most // 2).astype(int)]


def _central(balls: list[Ball], head_starts: Floats, allowed: Bools, size: int) -> Ints:
    """The nodes nearest to the first 1, 2, 4, ... readings, taken in turn.

    Later readings crowd around hubs, so all of them together can hide a source that the first show.
    Most turns go to the nodes that are nearest for their `head_starts`.
    """
    closeness = np.zeros(len(allowed), dtype=np.float32)
    rankings, turns = [], []
    for count, ball in enumerate(balls, start=1):
        far = 1.125 * min(ball.beyond, ball.distances.max()) or 1.0
        closeness[ball.nodes] += np.maximum(far - ball.distances, 1e-3 * far)
        if count & (count - 1) == 0 or count == len(balls):
            near = np.flatnonzero((closeness > 0) & allowed)
            for scores, share in (closeness[near], 1), (closeness[near] - count * head_starts[near], 6):
                best = np.argpartition(-scores, size)[:size] if len(near) > size else np.arange(len(near))
                rankings.append(near[best[np.argsort(-scores[best], kind="stable")]])
                turns.append(np.arange(len(best)) / (share * np.log2(2 * count)))
    nodes = np.concatenate(rankings)[np.argsort(np.concatenate(turns), kind="stable")]
    if len(rankings[-1]) < _LEAST_CANDIDATES:
        nodes = np.r_[nodes, np.flatnonzero(allowed)[:_LEAST_CANDIDATES]]
    return nodes[np.sort(np.unique(nodes, return_index=True)[1])][:size].astype(np.int32)


def _head_starts(network: Network) -> Floats:
    """By about how many hops each node is nearer to all others than a node with one link is.

    A hub is near any readings, wherever the spread began. Its walks of up to three hops show that.
    """
    links = network.matrix(np.ones(len(network.outgoing.nodes), np.float32))
    one = np.diff(network.outgoing.indptr).astype(np.float32)
    two = links @ one
    branching = max(float(two.sum() / max(one.sum(), 1)), math.e)
    decay = min(5 / branching, 1)
    return np.log1p(one + decay * (two + decay * (links @ two))) / np.log(branching)


def _arcs_from(network: Network, nodes: Ints) -> Ints:
    indptr = network.outgoing.indptr
    counts = indptr[nodes + 1] - indptr[nodes]
    return np.repeat(indptr[nodes] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
