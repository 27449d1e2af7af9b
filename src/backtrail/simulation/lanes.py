"""Many draws of all delays at once, side by side on vector lanes."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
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
    n, lanes = times.shape
    queue = np.empty(n, np.int32)
    queued = np.zeros(n, np.bool_)
    waiting = 0
    for node in starts:
        queue[waiting], queued[node] = node, True
        waiting += 1
    front = 0
    while waiting:
        node = queue[front]
        front = front + 1 if front + 1 < n else 0
        waiting -= 1
        queued[node] = False
        for entry in range(adjacency.indptr[node], adjacency.indptr[node + 1]):
            other = adjacency.nodes[entry]
            offset = delays.offsets[adjacency.arcs[entry]]
            if _relax(times[node], delays.pool[offset : offset + lanes], times[other]) and not queued[other]:
                back = front + waiting
                queue[back if back < n else back - n], queued[other] = other, True
                waiting += 1
