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
    and `parents` hold when and from whom each node was reached (infinity if it was not). So does
    `entries` the arc, unless it is empty.
    """

    times: Floats
    parents: Ints
    entries: Ints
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


def new_arrivals(outgoing: Adjacency, entries: bool = False) -> Arrivals:
    """Room for outbreaks on a network with these arcs."""
    n, n_arcs = len(outgoing.indptr) - 1, len(outgoing.nodes)
    # Lists are filled without branches, by writing one past their end.
    return Arrivals(
        times=np.full(n, np.inf),
        parents=np.empty(n, np.int32),
        entries=np.empty(n if entries else 0, np.int32),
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

    Unless `timed`, every delay counts as 1. With no horizon that reaches the same nodes sooner.
    """
    waiting = begin(sources, room)
    while waiting:
        waiting = take_round(outgoing, dynamics, horizon, chance, timed, waiting, room)
    return room.size[0]


@inlined
def begin(sources: Ints, room: Arrivals) -> np.uint64:
    """Clear the last outbreak, which must have no node pending, and make `sources` pending. Count them."""
    for node in room.reached[: room.size[0]]:
        room.times[node] = np.inf
    for place, node in enumerate(sources):
        room.times[node], room.parents[node], room.reached[place], room.pending[place] = 0.0, -1, node, node
        if len(room.entries):
            room.entries[node] = -1
    room.size[0] = len(sources)
    return np.uint64(len(sources))


@inlined
def take_round(
    outgoing: Adjacency,
    dynamics: Dynamics,
    horizon: float,
    chance: Chance,
    timed: bool,
    waiting: np.uint64,
    room: Arrivals,
) -> np.uint64:
    """Pass on the earliest of the `waiting` arrivals. Return how many wait then."""
    due, waiting = take_due(room.times, room.pending, waiting, _SAMPLES, room.due)
    for first in range(0, np.int64(due), _TOGETHER):
        tails = room.due[first : min(first + _TOGETHER, np.int64(due))]
        contacts = _list_contacts(outgoing, dynamics, chance, timed, tails, room)
        _draw_offers(dynamics, horizon, chance, timed, contacts, room)
        waiting = accept_offers(outgoing, contacts, waiting, room)
    return waiting


@inlined
def node_state(seed: np.uint64, node: int) -> np.uint64:
    """Where the stream of a node's draws begins."""
    return seed + ~np.uint64(node) * _APART


@inlined
def arc_state(seed: np.uint64, arc: int) -> np.uint64:
    """Where the stream of an arc's draws begins."""
    return seed + np.uint64(arc) * _APART


@inlined
def take_due(
    times: Floats, pending: Ints, waiting: np.uint64, samples: int, due: Ints
) -> tuple[np.uint64, np.uint64]:
    """Move the pending nodes no later than any of a few `samples` to `due`. Count them, and the others."""
    limit = np.inf
    for sample in range(samples):
        limit = min(limit, times[pending[(2 * sample + 1) * np.int64(waiting) // (2 * samples)]])
    count = np.uint64(0)
    for place in range(waiting):
        due[count] = pending[place - count] = node = pending[place]
        count += np.uint64(times[node] <= limit)
    return count, waiting - count


@inlined
def _list_contacts(
    outgoing: Adjacency,
    dynamics: Dynamics,
    chance: Chance,
    timed: bool,
    tails: NDArray[np.uint32],
    room: Arrivals,
) -> np.uint64:
    """List the arcs from `tails` that could bring an arrival forward. Return their number."""
    count = np.uint64(0)
    for tail in tails:
        soonest, room.is_pending[tail] = room.times[tail] + (0.0 if timed else 1.0), False
        room.stream[0] = node_state(chance.seed, tail)
        period = draw_period(dynamics, room.stream)
        first, stop = np.uint32(outgoing.indptr[tail]), np.uint32(outgoing.indptr[tail + 1])
        if chance.lane:
            draw_live(dynamics, chance.key, first, stop, room.live)
        for arc in range(first, stop):
            useful = room.times[np.uint32(outgoing.nodes[arc])] > soonest
            if chance.lane:
                useful &= (room.live.lanes[arc] & chance.lane) != NO_LANE
            room.arcs[count], room.tails[count], room.offers[count] = arc, tail, period
            count += np.uint64(useful)
    return count


@inlined
def _draw_offers(
    dynamics: Dynamics, horizon: float, chance: Chance, timed: bool, contacts: np.uint64, room: Arrivals
) -> None:
    """When each contact would reach its head; infinity if it fails."""
    for place in range(contacts):
        arc, tail = room.arcs[place], room.tails[place]
        now = room.times[tail]
        period = min(room.offers[place], horizon - now)
        room.stream[0] = arc_state(chance.seed, arc)
        if chance.lane:
            delay = attempt_time(dynamics, arc, uniform(room.stream))
        else:
            delay = draw_delay(dynamics, arc, period, room.stream)
        room.offers[place] = now + delay
    if not timed:
        for place in range(contacts):
            room.offers[place] = room.times[room.tails[place]] + (
                1 if room.offers[place] < np.inf else np.inf
            )


@inlined
def accept_offers(outgoing: Adjacency, contacts: np.uint64, waiting: np.uint64, room: Arrivals) -> np.uint64:
    """Bring arrivals forward, by the listed `arcs`, `tails` and `offers`. Return how many wait then."""
    size, accepted = np.uint64(room.size[0]), np.uint64(0)
    for place in range(contacts):
        arc, offer = room.arcs[place], room.offers[place]
        head = np.uint32(outgoing.nodes[arc])
        before = room.times[head]
        room.times[head] = min(offer, before)
        room.reached[size] = head
        size += np.uint64((offer < before) & (before == np.inf))
        room.arcs[accepted], room.tails[accepted] = arc, room.tails[place]
        accepted += np.uint64(offer < before)
    room.size[0] = size
    for place in range(accepted):
        head = np.uint32(outgoing.nodes[room.arcs[place]])
        room.parents[head], room.pending[waiting] = room.tails[place], head
        if len(room.entries):
            room.entries[head] = room.arcs[place]
        waiting += np.uint64(not room.is_pending[head])
        room.is_pending[head] = True
    return waiting
