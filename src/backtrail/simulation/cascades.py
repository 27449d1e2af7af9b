"""64 cascades at once, one on each bit of a word.

Where arcs succeed or fail independently and time has no limit, the reached nodes are those that
live arcs lead to, whatever the delays. Whether an arc is live is a pure function of a key, the arc
and the lane, so `rounds` can later replay any one lane with its times. Where all delays are the same,
the times of all lanes are found here, hop by hop.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..compiled import inlined, kernel, subroutine
from ..network import Adjacency
from ..parallel import stop_if_abandoned
from ..spread import Dynamics
from .draws import arc_chance
from .streams import scramble

LANES = 64

_CONTACTS = 256
_ARCS_A_CALL = 20_000_000
_BLOCK = np.uint64(32)
_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
_STRIDE = np.uint64(0x9E3779B97F4A7C15)


class LiveArcs(NamedTuple):
    """For each arc the lanes in which it is live, drawn a block of arcs at a time when first needed."""

    lanes: NDArray[np.uint64]
    keys: NDArray[np.uint64]  # For each block, the key that it was drawn for.
    ties: NDArray[np.uint64]


class Cascades(NamedTuple):
    """Room for 64 cascades, left clean by each use. A word holds one bit for each lane."""

    reached: NDArray[np.uint64]
    fresh: NDArray[np.uint64]  # Reached, and not yet passed on.
    held: NDArray[np.uint64]  # To be passed on in this hop.
    live: LiveArcs
    touched: NDArray[np.uint32]
    queue: NDArray[np.uint32]
    senders: NDArray[np.uint32]
    heads: NDArray[np.uint32]  # Contacts that are listed and not yet made,
    carried: NDArray[np.uint64]  # and the lanes of each.


class Timetable(NamedTuple):
    """Where arrivals go: a row of `times` for each lane from `first`, and for each node a column, or -1."""

    times: Floats
    columns: Ints
    first: int
    delay: float


def new_live_arcs(outgoing: Adjacency) -> LiveArcs:
    """With nothing drawn yet; so no key may be 0."""
    n_arcs, block = len(outgoing.nodes), int(_BLOCK)
    return LiveArcs(
        np.empty(n_arcs, np.uint64), np.zeros(n_arcs // block + 1, np.uint64), np.empty(block, np.uint64)
    )


def new_cascades(outgoing: Adjacency) -> Cascades:
    """Room for cascades on a network with these arcs."""
    n = len(outgoing.indptr) - 1
    return Cascades(
        reached=np.zeros(n, np.uint64),
        fresh=np.zeros(n, np.uint64),
        held=np.empty(n, np.uint64),
        live=new_live_arcs(outgoing),
        touched=np.empty(n, np.uint32),
        queue=np.empty(n + 1, np.uint32),
        senders=np.empty(n, np.uint32),
        heads=np.empty(n + _CONTACTS, np.uint32),
        carried=np.empty(n + _CONTACTS, np.uint64),
    )


@inlined
def _toss(key: np.uint64, arc: np.uint64, chance: float, digits: int) -> tuple[np.uint64, np.uint64]:
    """The lanes whose uniform number for `arc` is below `chance`, and those that tie with it.

    All lanes are compared together, by their first binary `digits`. Each digit settles half of the ties.
    """
    bound = np.uint64(np.int64(min(chance * 2.0**53, 2.0**53 - 1))) << np.uint64(11)
    state = key + arc * np.uint64(LANES) * _STRIDE
    below, tied = _NONE, _ALL
    for _ in range(digits):
        state += _STRIDE
        digit = _NONE - (bound >> np.uint64(63))
        settled = tied & (scramble(state) ^ digit)
        below |= settled & digit
        tied ^= settled
        bound <<= _ONE
    return below, tied


@subroutine
def _draw_block(dynamics: Dynamics, key: np.uint64, first: np.uint64, live: LiveArcs) -> None:
    count = min(_BLOCK, np.uint64(len(live.lanes)) - first)
    for place in range(count):  # This loop runs on vectors, and settles all but one arc in 64.
        arc = first + place
        live.lanes[arc], live.ties[place] = _toss(key, arc, arc_chance(dynamics, int(arc)), 12)
    for place in range(count):
        if live.ties[place]:
            arc = first + place
            live.lanes[arc] = _toss(key, arc, arc_chance(dynamics, int(arc)), 53)[0]


@inlined
def draw_live(dynamics: Dynamics, key: np.uint64, first: np.uint32, stop: np.uint32, live: LiveArcs) -> None:
    """Draw the arcs from `first` to `stop`, unless that has been done for this `key`."""
    for block in range(np.uint64(first) // _BLOCK, (np.uint64(stop) + _BLOCK - _ONE) // _BLOCK):
        if live.keys[block] != key:
            live.keys[block] = key
            _draw_block(dynamics, key, block * _BLOCK, live)


def count_cascades(
    outgoing: Adjacency,
    dynamics: Dynamics,
    sources: Ints,
    key: np.uint64,
    room: Cascades,
    table: Timetable,
) -> Ints:
    """The size of the cascade from each row of `sources`, of which there are at most 64.

    If the `table` has rows, it gets their times, which are right if every delay is its `delay`.
    """
    table.times[:] = np.inf
    waiting, count, now = _start(sources, table.first, room), 0, 0.0
    while waiting:
        waiting, count, now = _take_hops(outgoing, dynamics, key, room, table, waiting, count, now)
        stop_if_abandoned()
    return _tally(room, count)[table.first :][: len(sources)]


@kernel
def _start(sources: Ints, first: int, room: Cascades) -> int:
    """Queue the sources of the lanes from `first`, and return their number."""
    waiting = 0
    for row in range(len(sources)):
        for node in sources[row]:
            room.queue[waiting] = node
            waiting += room.fresh[node] == _NONE
            room.fresh[node] |= _ONE << np.uint64(first + row)
            room.reached[node] = room.fresh[node]
    return waiting


@kernel
def _take_hops(
    outgoing: Adjacency,
    dynamics: Dynamics,
    key: np.uint64,
    room: Cascades,
    table: Timetable,
    waiting: int,
    count: int,
    now: float,
) -> tuple[int, int, float]:
    """Go on for a short while. Return the numbers of queued and of touched nodes, and the time."""
    timed, work = len(table.times) > 0, 0
    # Without times, a node passes on whatever has come by its turn, which saves it many turns.
    sending = room.held if timed else room.fresh
    while waiting and work < _ARCS_A_CALL:
        for place in range(waiting):
            node = room.senders[place] = room.queue[place]
            first, stop = np.uint32(outgoing.indptr[node]), np.uint32(outgoing.indptr[node + 1])
            work += int(np.int64(stop - first))
            if room.fresh[node] == room.reached[node]:  # Its first turn.
                draw_live(dynamics, key, first, stop, room.live)
                room.touched[count] = node
                count += 1
            if timed:
                room.held[node], room.fresh[node] = room.fresh[node], _NONE
                _note(table, node, room.held[node], now)
        waiting, now = _pass_on(outgoing, room, sending, waiting), now + table.delay
    return waiting, count, now


@inlined
def _note(table: Timetable, node: np.uint32, lanes: np.uint64, now: float) -> None:
    column = table.columns[node]
    while lanes and column >= 0:
        table.times[np.uint32(np.int64(trailing_zeros(lanes)) - table.first), np.uint32(column)] = now
        lanes &= lanes - _ONE


@inlined
def _pass_on(outgoing: Adjacency, room: Cascades, sending: NDArray[np.uint64], senders: int) -> int:
    """Let the first `senders` pass on what they are `sending`. Return how many nodes that queues."""
    reached, fresh, _, live, _, queue, _, heads, carried = room
    done, waiting = 0, _NONE
    while done < senders:
        # Contacts are listed first and then made, all without branches, which no predictor could guess.
        listed = _NONE
        while done < senders and listed < _CONTACTS:
            node = room.senders[done]
            done += 1
            lanes, sending[node] = sending[node], _NONE
            for arc in range(np.uint32(outgoing.indptr[node]), np.uint32(outgoing.indptr[node + 1])):
                passing = lanes & live.lanes[arc]
                heads[listed], carried[listed] = outgoing.nodes[arc], passing
                listed += np.uint64(passing != _NONE)
        for place in range(listed):
            head = heads[place]
            new = carried[place] & ~reached[head]
            queue[waiting] = head
            waiting += np.uint64((new != _NONE) & (fresh[head] == _NONE))
            reached[head] |= new
            fresh[head] |= new
    return int(np.int64(waiting))


@kernel
def _tally(room: Cascades, count: int) -> Ints:
    """Count the reached nodes of each lane, and clear them."""
    sizes = np.zeros(LANES, np.int64)
    for node in room.touched[:count]:
        lanes, room.reached[node] = room.reached[node], _NONE
        for lane in range(LANES):
            sizes[lane] += np.int64((lanes >> np.uint64(lane)) & _ONE)
    return sizes
