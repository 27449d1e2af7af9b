"""The sizes of 64 cascades at once, one on each bit of a word.

Where arcs succeed or fail independently and time has no limit, the reached nodes are those that
live arcs lead to, whatever the delays. Whether an arc is live is a pure function of a key, the arc
and the lane, so the event kernel can later replay any one lane with its times.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ints
from ..compiled import inlined, kernel
from ..network import Adjacency
from ..spread import Dynamics
from .draws import arc_chance
from .streams import scramble

LANES = 64

_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
_STRIDE = np.uint64(0x9E3779B97F4A7C15)


class Cascades(NamedTuple):
    """Room for 64 cascades, left clean by each use. A word holds one bit for each lane."""

    reached: NDArray[np.uint64]
    fresh: NDArray[np.uint64]  # Reached, and not yet passed on.
    live: NDArray[np.uint64]  # By arc; drawn when its tail is first visited.
    visited: NDArray[np.bool_]
    touched: NDArray[np.uint32]
    queue: NDArray[np.uint32]


def new_cascades(outgoing: Adjacency) -> Cascades:
    """Room for cascades on a network with these arcs."""
    n = len(outgoing.indptr) - 1
    return Cascades(
        reached=np.zeros(n, np.uint64),
        fresh=np.zeros(n, np.uint64),
        live=np.empty(len(outgoing.nodes), np.uint64),
        visited=np.zeros(n, np.bool_),
        touched=np.empty(n, np.uint32),
        queue=np.empty(1 << n.bit_length(), np.uint32),
    )


@inlined
def live_lanes(key: np.uint64, arc: int, chance: float, lanes: np.uint64) -> np.uint64:
    """Those of `lanes` in which `arc` is live, each independently with this `chance`.

    Every lane compares a uniform number with the chance, one binary digit at a time. Each random
    word settles half of the open lanes, so all 64 take about seven words.
    """
    if chance >= 1:
        return lanes
    digits = np.uint64(np.int64(chance * 2.0**63)) << _ONE
    state = key + np.uint64(arc) * np.uint64(LANES) * _STRIDE
    live = _NONE
    while lanes != _NONE and digits != _NONE:
        for _ in range(4):  # Testing after every digit would cost more in mispredicted branches.
            state += _STRIDE
            digit = _NONE - (digits >> np.uint64(63))
            settled = lanes & (scramble(state) ^ digit)
            live |= settled & digit
            lanes ^= settled
            digits <<= _ONE
    return live


@kernel
def count_cascades(
    outgoing: Adjacency, dynamics: Dynamics, sources: Ints, key: np.uint64, room: Cascades, sizes: Ints
) -> None:
    """Add to ``sizes[lane]`` the size of the cascade from ``sources[lane]``, for up to 64 lanes."""
    reached, fresh, live, visited, touched, queue = room
    wrap = np.uint64(len(queue) - 1)
    front = back = _NONE
    for lane in range(len(sizes)):
        for node in sources[lane]:
            queue[back] = node
            back += np.uint64(fresh[node] == _NONE)
            fresh[node] |= _ONE << np.uint64(lane)
            reached[node] = fresh[node]
    count = 0
    while front != back:
        node = queue[front & wrap]
        front += _ONE
        lanes, fresh[node] = fresh[node], _NONE
        first, stop = np.uint32(outgoing.indptr[node]), np.uint32(outgoing.indptr[node + 1])
        if not visited[node]:
            visited[node], touched[count] = True, node
            count += 1
            for arc in range(first, stop):
                live[arc] = live_lanes(key, arc, arc_chance(dynamics, arc), _ALL)
        for arc in range(first, stop):  # Without branches, since no predictor could guess them.
            other = np.uint32(outgoing.nodes[arc])
            new = lanes & live[arc] & ~reached[other]
            queue[back & wrap] = other
            back += np.uint64((new != _NONE) & (fresh[other] == _NONE))
            reached[other] |= new
            fresh[other] |= new
    for node in touched[:count]:
        lanes, reached[node], visited[node] = reached[node], _NONE, False
        for lane in range(len(sizes)):
            sizes[lane] += np.int64((lanes >> np.uint64(lane)) & _ONE)
