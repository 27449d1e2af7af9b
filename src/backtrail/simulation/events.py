"""One outbreak at a time, by events in the order of time."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel
from ..network import Adjacency
from ..spread import Dynamics
from .draws import draw_delay, draw_period
from .heap import pop, push
from .streams import Stream


class Outbreak(NamedTuple):
    """Room for one outbreak, reused from run to run so that a small one costs little.

    After `run_outbreak` has returned ``size``, ``order[:size]`` lists the reached nodes by time, and
    `times` and `parents` hold when and from whom each node was reached (infinity if it was not).
    """

    times: Floats
    parents: Ints
    order: Ints
    size: Ints
    keys: Floats
    items: Ints


@kernel
def new_outbreak(outgoing: Adjacency) -> Outbreak:
    """Room for outbreaks on a network with these arcs."""
    n = len(outgoing.indptr) - 1
    room = n + len(outgoing.nodes)
    parents, order = np.empty(n, np.int32), np.empty(n, np.int32)
    size = np.zeros(1, np.int64)
    return Outbreak(np.full(n, np.inf), parents, order, size, np.empty(room), np.empty(room, np.int32))


@kernel
def run_outbreak(
    outgoing: Adjacency, dynamics: Dynamics, sources: Ints, horizon: float, stream: Stream, outbreak: Outbreak
) -> int:
    """Spread from distinct `sources`, all reached at time 0, up to `horizon`. Return the size."""
    times, parents, order, last_size, keys, items = outbreak
    for node in order[: last_size[0]]:
        times[node] = np.inf
    waiting = size = 0
    for node in sources:
        times[node], parents[node] = 0.0, -1
        waiting = push(keys, items, waiting, 0.0, node)
    while waiting:
        now, node = keys[0], items[0]
        waiting = pop(keys, items, waiting)
        if now > times[node]:
            continue
        order[size] = node
        size += 1
        period = min(draw_period(dynamics, stream), horizon - now)
        for arc in range(outgoing.indptr[node], outgoing.indptr[node + 1]):
            other = outgoing.nodes[arc]
            if times[other] <= now:
                continue
            arrival = now + draw_delay(dynamics, arc, period, stream)
            if arrival < times[other]:
                times[other], parents[other] = arrival, node
                waiting = push(keys, items, waiting, arrival, other)
    last_size[0] = size
    return size
