"""The arrival times of one outbreak, by rounds that each pass on the earliest pending arrivals together.

Here every period and delay is a pure function of the run's seed and the node or arc. So nodes need not
be taken in the exact order of time: one that is taken too early is taken again, with the same draws,
and the times come out exact. That leaves long loops with few branches, which are about twice
as fast as `events`, but give no order.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints
from ..compiled import inlined, subroutine
from ..network import Adjacency
from ..spread import Dynamics
from .cascades import LiveArcs, draw_live, new_live_arcs
from .draws import attempt_time, draw_delay, draw_period
from .streams import Stream, uniform

NO_LANE = np.uint64(0)

_SAMPLES = 6  # The least of so many pending times lets about a seventh of them through.
_TOGETHER = 128  # So few nodes that their neighbours stay in the cache from one loop to the next.
_APART = np.uint64(0xD1B54A32D192ED03)


class Arrivals(NamedTuple):
    """Room for one outbreak, reused from run to run so that a small one costs little.

    After `find_arrivals` has returned ``size``, ``reached[:size]`` lists the reached nodes, and `times`
    and `parents` hold when and from whom each node was reached (infinity if it was not).
    """

    times: Floats
    parents: Ints
    reached: NDArray[np.uint32]
    size: Ints
    is_pending: Bools
    pending: NDArray[np.uint32]
    due: NDArray[np.uint32]
    arcs: NDArray[np.uint32]
    tails: NDArray[np.uint32]
    offers: Floats  # For each listed contact, first its tail's period, and then its arrival.
    live: LiveArcs
    stream: Stream


class Chance(NamedTuple):
    """All the randomness of one run. With a bit set in `lane`, its live arcs are those of that cascade."""

    seed: np.uint64
    key: np.uint64
    lane: np.uint64


def new_arrivals(outgoing: Adjacency) -> Arrivals:
    """Room for outbreaks on a network with these arcs."""
    n, n_arcs = len(outgoing.indptr) - 1, len(outgoing.nodes)
    # Lists are filled without branches, by writing one past their end.
    return Arrivals(
        times=np.full(n, np.inf),
        parents=np.empty(n, np.int32),
        reached=np.empty(n + 1, np.uint32),
        size=np.zeros(1, np.int64),
        is_pending=np.zeros(n, np.bool_),
        pending=np.empty(n + 1, np.uint32),
        due=np.empty(n, np.uint32),
        arcs=np.empty(n_arcs, np.uint32),
        tails=np.empty(n_arcs, np.uint32),
        offers=np.empty(n_arcs),
        live=new_live_arcs(outgoing),
        stream=np.empty(1, np.uint64),
    )


@subroutine
def find_arrivals(
    outgoing: Adjacency,
    dynamics: Dynamics,
    sources: Ints,
    horizon: float,
    chance: Chance,
    timed: bool,
    room: Arrivals,
) -> int:
    """Spread from distinct `sources`, all reached at time 0, up to `horizon`. Return the size.

    Unless `timed`, every arrival counts as at time 0. With no horizon that reaches the same nodes sooner.
    """
    for node in room.reached[: room.size[0]]:
        room.times[node] = np.inf
    size = waiting = np.uint64(len(sources))
    for place, node in enumerate(sources):
        room.times[node], room.parents[node], room.reached[place], room.pending[place] = 0.0, -1, node, node
    while waiting:
        due, waiting = _take_due(room, waiting)
        for first in range(0, np.int64(due), _TOGETHER):
            tails = room.due[first : min(first + _TOGETHER, np.int64(due))]
            contacts = _list_contacts(outgoing, dynamics, chance, tails, room)
            _draw_offers(dynamics, horizon, chance, timed, contacts, room)
            size, waiting = _accept_offers(outgoing, contacts, size, waiting, room)
    room.size[0] = size
    return room.size[0]


@inlined
def _take_due(room: Arrivals, waiting: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Move the earliest pending nodes to `due`. Return their number, and how many still wait."""
    limit = np.inf
    for sample in range(_SAMPLES):
        limit = min(limit, room.times[room.pending[(2 * sample + 1) * np.int64(waiting) // (2 * _SAMPLES)]])
    due = np.uint64(0)
    for place in range(waiting):
        node = room.pending[place]
        room.due[due], room.pending[place - due] = node, node
        due += np.uint64(room.times[node] <= limit)
    return due, waiting - due


@inlined
def _list_contacts(
    outgoing: Adjacency, dynamics: Dynamics, chance: Chance, tails: NDArray[np.uint32], room: Arrivals
) -> np.uint64:
    """List the arcs from `tails` that could bring an arrival forward. Return their number."""
    count = np.uint64(0)
    for tail in tails:
        now, room.is_pending[tail] = room.times[tail], False
        room.stream[0] = chance.seed + ~np.uint64(tail) * _APART
        period = draw_period(dynamics, room.stream)
        first, stop = np.uint32(outgoing.indptr[tail]), np.uint32(outgoing.indptr[tail + 1])
        if chance.lane:
            draw_live(dynamics, chance.key, first, stop, room.live)
        for arc in range(first, stop):
            useful = room.times[np.uint32(outgoing.nodes[arc])] > now
            if chance.lane:
                useful &= (room.live.lanes[arc] & chance.lane) != NO_LANE
            room.arcs[count], room.tails[count], room.offers[count] = arc, tail, period
            count += np.uint64(useful)
    return count


@subroutine
def _draw_offers(
    dynamics: Dynamics, horizon: float, chance: Chance, timed: bool, contacts: np.uint64, room: Arrivals
) -> None:
    """When each contact would reach its head; infinity if it fails."""
    for place in range(contacts):
        arc, tail = room.arcs[place], room.tails[place]
        now = room.times[tail]
        period = min(room.offers[place], horizon - now)
        room.stream[0] = chance.seed + np.uint64(arc) * _APART
        if chance.lane:
            delay = attempt_time(dynamics, arc, uniform(room.stream))
        else:
            delay = draw_delay(dynamics, arc, period, room.stream)
        room.offers[place] = now + delay
    if not timed:
        for place in range(contacts):
            room.offers[place] = 0.0 if room.offers[place] < np.inf else np.inf


@subroutine
def _accept_offers(
    outgoing: Adjacency, contacts: np.uint64, size: np.uint64, waiting: np.uint64, room: Arrivals
) -> tuple[np.uint64, np.uint64]:
    """Bring arrivals forward. Return the new numbers of reached and of pending nodes."""
    accepted = np.uint64(0)
    for place in range(contacts):
        head, offer = np.uint32(outgoing.nodes[room.arcs[place]]), room.offers[place]
        before = room.times[head]
        room.times[head] = min(offer, before)
        room.reached[size] = head
        size += np.uint64((offer < before) & (before == np.inf))
        room.arcs[accepted], room.tails[accepted] = head, room.tails[place]
        accepted += np.uint64(offer < before)
    for place in range(accepted):
        head = room.arcs[place]
        room.parents[head], room.pending[waiting] = room.tails[place], head
        waiting += np.uint64(not room.is_pending[head])
        room.is_pending[head] = True
    return size, waiting
