"""Grow an outbreak around times that are already fixed: to start a chain, and to carry it up to now."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import kernel
from ...network import Adjacency
from ...simulation.draws import draw_delay, draw_period
from ...simulation.heap import pop, push
from ...simulation.streams import Stream
from ...spread import Dynamics
from .scene import ARRIVED

_TRIES = 8


class Growth(NamedTuple):
    """Each node's time (infinity if unreached), parent and infectious period, and the reached in order."""

    times: Floats
    parents: Ints
    periods: Floats
    order: Ints


@kernel
def grow(
    outgoing: Adjacency, dynamics: Dynamics, fixed: Floats, not_before: Floats, end: float, stream: Stream
) -> Growth:
    """Spread until `end` from the nodes with a finite `fixed` time, which keep it.

    No other node is reached before its `not_before`: a delay that is too short is drawn again. A fixed
    node's parent is the earlier neighbour whose drawn delay comes nearest to its time.
    """
    n = len(fixed)
    times, misfits, periods = fixed.copy(), np.full(n, np.inf), np.full(n, np.inf)
    parents, order = np.full(n, -1, np.int32), np.empty(n, np.int32)
    keys, items = np.empty(n + len(outgoing.nodes)), np.empty(n + len(outgoing.nodes), np.int32)
    waiting = size = 0
    for node in range(n):
        if fixed[node] <= end:
            waiting = push(keys, items, waiting, fixed[node], node)
    while waiting:
        now, node = keys[0], items[0]
        waiting = pop(keys, items, waiting)
        if now > times[node]:
            continue
        order[size], periods[node] = node, draw_period(dynamics, stream)
        size += 1
        for arc in range(outgoing.indptr[node], outgoing.indptr[node + 1]):
            other = outgoing.nodes[arc]
            if times[other] <= now or not_before[other] >= end:
                continue
            arrival = -np.inf
            for _ in range(_TRIES):
                if arrival < not_before[other] or arrival == -np.inf:
                    arrival = now + draw_delay(dynamics, arc, periods[node], stream)
            arrival = max(arrival, not_before[other])
            if fixed[other] < np.inf:
                if abs(arrival - fixed[other]) <= misfits[other]:
                    misfits[other], parents[other] = abs(arrival - fixed[other]), node
            elif arrival < times[other] and arrival < end:
                times[other], parents[other] = arrival, node
                waiting = push(keys, items, waiting, arrival, other)
    return Growth(times, parents, periods, order[:size])


@kernel
def lay_routes(nodes: np.ndarray, free: Growth, arrivals: Ints, lag: float, cut: float) -> Floats:
    """Fix times along the routes of a `free` growth from the sources, so that each reading is met.

    Readings go earliest first, and a route is stretched or squeezed back to its last node with an
    earlier time. A reading that is far too early for its route is left out, to start as a wrong one.
    """
    fixed = np.full(len(nodes), np.inf)
    for node in free.order:
        if free.parents[node] < 0:
            fixed[node] = free.times[node]
    for node in arrivals:
        known, planned = nodes[node], free.times[node]
        if fixed[node] < np.inf or planned == np.inf:
            continue
        margin = min(known.high - known.low, cut - free.times[free.order[0]]) * 0.1
        time = min(max(planned, known.low + margin - 2 * lag), known.high - margin - 0.3 * lag)
        base, hops, barred = free.parents[node], 1, False
        while free.parents[base] >= 0 and not fixed[base] < time:
            barred |= nodes[base].kind == ARRIVED and nodes[base].low - 2 * lag > time
            base, hops = free.parents[base], hops + 1
        hurried = hops > 3 and time - fixed[base] < 0.2 * (planned - free.times[base])
        if fixed[base] < time and not barred and not hurried:
            fixed[node], step = time, free.parents[node]
            while step != base:
                # Readings are the quick ones among many, so the last steps of a route were short.
                share = (free.times[step] - free.times[base]) / (planned - free.times[base])
                fixed[step] = min(fixed[step], fixed[base] + share**0.7 * (time - fixed[base]))
                step = free.parents[step]
    return fixed
