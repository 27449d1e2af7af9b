"""One outbreak at a time, by events in the order of time."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel
from ..network import Adjacency
from ..spread import Dynamics
from .agenda import Agenda, Layout, file_offer, lay_out, open_bucket
from .draws import draw_delay, draw_period
from .heap import pop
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
    reached_at: Floats
    exposed: Ints
    agenda: Agenda


@kernel
def new_outbreak(outgoing: Adjacency) -> Outbreak:
    """Room for outbreaks on a network with these arcs."""
    n = len(outgoing.indptr) - 1
    offers = n + len(outgoing.nodes)
    agenda = Agenda(
        np.empty(offers),
        np.empty(offers, np.int32),
        np.empty(offers, np.int32),
        np.empty(2 * n, np.int32),
        np.empty(offers),
        np.empty(offers, np.int32),
    )
    parents, order, exposed = np.empty(n, np.int32), np.empty(n, np.int32), np.empty(n, np.int32)
    return Outbreak(np.full(n, np.inf), parents, order, np.zeros(1, np.int64), np.empty(n), exposed, agenda)


@kernel
def run_outbreak(
    outgoing: Adjacency, dynamics: Dynamics, sources: Ints, horizon: float, stream: Stream, outbreak: Outbreak
) -> int:
    """Spread from distinct `sources`, all reached at time 0, up to `horizon`. Return the size."""
    # Until the end, `best` holds a node's earliest offer, or minus infinity once it has been reached.
    best, parents, order, last_size, reached_at, exposed, agenda = outbreak
    for node in order[: last_size[0]]:
        best[np.uint32(node)] = np.inf
    logged = waiting = current = size = 0
    for node in sources:
        best[node], parents[node] = 0.0, -1
        agenda.times[logged], agenda.nodes[logged] = 0.0, node
        logged += 1
    layout = Layout(0.0, 0.0, 0, 0)
    while logged:
        while waiting == 0 and current + 1 < layout.buckets:
            current += 1
            waiting = open_bucket(agenda, current, best)
        if waiting == 0 or logged > layout.limit:
            layout, logged = lay_out(agenda, logged, best)
            waiting, current = 0, -1
            continue
        now, tail = agenda.keys[0], np.uint32(agenda.items[0])
        waiting = pop(agenda.keys, agenda.items, waiting)
        if now != best[tail]:
            continue
        order[size], reached_at[size], best[tail] = tail, now, -np.inf
        size += 1

        count = np.uint64(0)
        for arc in range(np.uint32(outgoing.indptr[tail]), np.uint32(outgoing.indptr[tail + 1])):
            exposed[count] = arc  # Listing these first spares an unpredictable branch an arc.
            count += np.uint64(best[np.uint32(outgoing.nodes[arc])] > now)
        period = min(draw_period(dynamics, stream), horizon - now)
        for place in range(count):
            arc = int(np.uint32(exposed[place]))
            arrival = now + draw_delay(dynamics, arc, period, stream)
            head = np.uint32(outgoing.nodes[arc])
            if arrival < best[head]:
                best[head], parents[head] = arrival, tail
                agenda.times[logged], agenda.nodes[logged] = arrival, head
                waiting = file_offer(agenda, layout, current, waiting, logged)
                logged += 1
    for place in range(size):
        best[np.uint32(order[place])] = reached_at[place]
    last_size[0] = size
    return size
