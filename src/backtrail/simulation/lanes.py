"""Many draws of all delays at once, side by side on vector lanes."""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiled import inlined, kernel
from ..network import Adjacency
from ..spread import Dynamics
from .draws import draw_delay, draw_period
from .streams import Stream, below

_POOL = 1 << 15


class LaneDelays(NamedTuple):
    """The delay of arc ``a`` in lane ``w`` is ``pool[offsets[a] + w]``; infinity if it fails."""

    pool: Floats
    offsets: Ints


@kernel
def draw_lanes(outgoing: Adjacency, dynamics: Dynamics, lanes: int, stream: Stream) -> LaneDelays:
    """Draw every arc's delay `lanes` times.

    Where all arcs are alike and independent, they share one pool that fits in the processor's cache,
    each reading it from a random place. Otherwise this takes memory for arcs x lanes.
    """
    n_arcs = len(outgoing.nodes)
    offsets = np.empty(n_arcs, np.int64)
    alike = len(dynamics.stretch) + len(dynamics.chance) + len(dynamics.infectious) == 0
    if alike and n_arcs * lanes > _POOL:
        pool = np.empty(_POOL + lanes, np.float32)
        for place in range(len(pool)):
            pool[place] = draw_delay(dynamics, 0, np.inf, stream)
        for arc in range(n_arcs):
            offsets[arc] = below(stream, _POOL)
        return LaneDelays(pool, offsets)

    pool = np.empty(n_arcs * lanes, np.float32)
    periods = np.empty(lanes)
    for node in range(len(outgoing.indptr) - 1):
        for lane in range(lanes):
            periods[lane] = draw_period(dynamics, stream)
        for arc in range(outgoing.indptr[node], outgoing.indptr[node + 1]):
            offsets[arc] = arc * lanes
            for lane in range(lanes):
                pool[arc * lanes + lane] = draw_delay(dynamics, outgoing.arcs[arc], periods[lane], stream)
    return LaneDelays(pool, offsets)


def lane_table(rows: int, lanes: int) -> Floats:
    """An empty table of times that starts on a cache line, which makes `relax_lanes` quicker."""
    room = np.empty(rows * lanes + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: rows * lanes].reshape(rows, lanes)


@inlined
def _relax(near: Floats, delays: Floats, far: Floats) -> bool:
    improved = False
    for lane in range(len(far)):
        offer = near[lane] + delays[lane]
        better = offer < far[lane]
        far[lane] = offer if better else far[lane]
        improved |= better
    return improved


@kernel
def relax_lanes(adjacency: Adjacency, delays: LaneDelays, starts: Ints, times: Floats) -> None:
    """Lower `times` (float32, nodes x lanes) to the fastest arrivals from the distinct `starts`.

    The caller fills `times` with infinity, or a horizon, and sets the rows of `starts`. Along
    `Network.outgoing` this gives travel times from the starts, and along `Network.incoming`, to them.
    """
    queue, queued = np.empty(len(times) + 1, np.int32), np.zeros(len(times), np.bool_)
    for place, node in enumerate(starts):
        queue[place], queued[node] = node, True
    _drain(adjacency, delays, times, queue, queued, len(starts))


@inlined
def _drain(
    adjacency: Adjacency, delays: LaneDelays, times: Floats, queue: Ints, queued: Bools, waiting: int
) -> None:
    """The queue is a ring with one spare place, so that it is filled without a branch."""
    front, lanes = 0, np.uint64(times.shape[1])
    while waiting:
        node = np.uint32(queue[front])
        front = front + 1 if front + 1 < len(queue) else 0
        waiting -= 1
        near, queued[node] = times[node], False
        for entry in range(np.uint32(adjacency.indptr[node]), np.uint32(adjacency.indptr[node + 1])):
            other = np.uint32(adjacency.nodes[entry])
            offset = np.uint64(delays.offsets[np.uint32(adjacency.arcs[entry])])
            improved = _relax(near, delays.pool[offset : offset + lanes], times[other])
            back = front + waiting
            queue[back if back < len(queue) else back - len(queue)] = other
            waiting += improved & (not queued[other])
            queued[other] |= improved
