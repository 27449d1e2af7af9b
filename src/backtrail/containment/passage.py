"""One outbreak, found by `simulation.rounds`, in a form that events can change and change back.

Every delay is a function of the sample's seed and the arc, so it can be looked up again, in any
order, and does not depend on which other links are cut.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiled import inlined, subroutine
from ..network import Adjacency
from ..simulation.draws import draw_delay, draw_period
from ..simulation.heap import pop, push
from ..simulation.rounds import (
    NO_LANE,
    Arrivals,
    Chance,
    accept_offers,
    arc_state,
    begin,
    new_arrivals,
    node_state,
    take_round,
)
from ..simulation.streams import Stream, below
from ..spread import Dynamics
from .reached import Reached

WAITING, LOGGED, FRESH, STEPS = range(4)

_TRIES = 64


class World(NamedTuple):
    """A spread on a network, followed from now until `horizon`, or until `most` nodes are reached.

    If it is `timeless`, only the final size matters, and times count hops.
    """

    outgoing: Adjacency
    incoming: Adjacency
    arc_links: Ints
    arc_tails: Ints
    dynamics: Dynamics
    reached: Reached
    horizon: float
    most: int
    timeless: bool


class Trace(NamedTuple):
    """Room for one outbreak.

    `order` lists nodes after their parents, and `entries` holds the arc by which each was reached.
    `periods` are those of the nodes that have `ages`.
    The log holds every change to `times` and `entries`, so that `undo` can take it back. `tally`
    counts the entries of the heap and the log, the nodes newly reached, and the steps taken.
    """

    live: Bools
    times: Floats
    entries: Ints
    ages: Floats
    periods: Floats
    order: Ints
    keys: Floats
    items: Ints
    log_nodes: Ints
    log_times: Floats
    log_entries: Ints
    tally: Ints
    seed: Stream
    stream: Stream


class Sweep(NamedTuple):
    """What `run` needs besides: the spread with no chance along cut links, and room for rounds."""

    dynamics: Dynamics
    room: Arrivals


def new_rooms(world: World, live: Bools) -> tuple[Trace, Sweep]:
    """Room for outbreaks along the `live` links."""
    n, dynamics = len(world.outgoing.indptr) - 1, world.dynamics
    arrivals = new_arrivals(world.outgoing, entries=True)
    room = 3 * (n + len(world.arc_links))  # Only the part that is used takes memory.
    trace = Trace(
        live=live.copy(),
        times=arrivals.times,
        entries=arrivals.entries,
        ages=np.zeros(n),
        periods=np.empty(n),
        order=np.empty(n, np.int32),
        keys=np.empty(room),
        items=np.empty(room, np.int32),
        log_nodes=np.empty(room, np.int32),
        log_times=np.empty(room),
        log_entries=np.empty(room, np.int32),
        tally=np.zeros(4, np.int64),
        seed=np.zeros(1, np.uint64),
        stream=np.zeros(1, np.uint64),
    )
    chance = live[world.arc_links] * (dynamics.chance if len(dynamics.chance) else np.float32(1))
    return trace, Sweep(dynamics._replace(chance=chance), arrivals)


@inlined
def arrival(world: World, trace: Trace, arc: int, tail: int) -> float:
    """When `arc` would deliver, given that it has not yet."""
    stream, age = trace.stream, trace.ages[tail]
    stream[0] = node_state(trace.seed[0], tail)
    period = trace.periods[tail] if age else draw_period(world.dynamics, stream)
    stream[0] = arc_state(trace.seed[0], arc)
    delay = 0.0
    for _ in range(_TRIES):
        delay = draw_delay(world.dynamics, arc, period, stream)
        if age == 0 or delay > age:
            delay -= age
            break
    # A delay that is long overdue is left as a fresh one.
    return trace.times[tail] + (1.0 if world.timeless and delay < math.inf else delay)


@inlined
def retime(trace: Trace, node: int, time: float, entry: int) -> None:
    """Change when and how `node` is reached, and queue it if it is."""
    tally, logged = trace.tally, trace.tally[LOGGED]
    trace.log_nodes[logged] = node
    trace.log_times[logged], trace.log_entries[logged] = trace.times[node], trace.entries[node]
    tally[LOGGED] += 1
    tally[FRESH] += trace.times[node] == math.inf
    trace.times[node], trace.entries[node] = time, entry
    if time < math.inf:
        tally[WAITING] = push(trace.keys, trace.items, tally[WAITING], time, node)


@inlined
def undo(trace: Trace) -> None:
    """Take back every change since `run`."""
    for place in range(trace.tally[LOGGED] - 1, -1, -1):
        node = trace.log_nodes[place]
        trace.times[node], trace.entries[node] = trace.log_times[place], trace.log_entries[place]
    trace.tally[LOGGED] = trace.tally[WAITING] = trace.tally[FRESH] = 0


@inlined
def offer(world: World, trace: Trace, arc: int, tail: int, head: int) -> None:
    """Let `arc`, whose tail is reached, reach its head if it gets there first."""
    latest = trace.times[head]
    if latest > trace.times[tail] and not (world.timeless and latest < math.inf):
        time = arrival(world, trace, arc, tail)
        if time < latest and time <= world.horizon:
            retime(trace, head, time, arc)


@inlined
def _count_steps(world: World, trace: Trace, node: int) -> None:
    trace.tally[STEPS] += 16 + 2 * (world.outgoing.indptr[node + 1] - world.outgoing.indptr[node])


@subroutine
def settle(world: World, trace: Trace) -> None:
    """Spread from the queued nodes, in the order of time."""
    rows, tally = world.outgoing, trace.tally
    while tally[WAITING]:
        now, node = trace.keys[0], trace.items[0]
        tally[WAITING] = pop(trace.keys, trace.items, tally[WAITING])
        if now > trace.times[node]:
            continue
        _count_steps(world, trace, node)
        for arc in range(rows.indptr[node], rows.indptr[node + 1]):
            if trace.live[world.arc_links[arc]]:
                offer(world, trace, arc, node, rows.nodes[arc])


@subroutine
def _period_given_silence(world: World, trace: Trace, node: int, active: float) -> float:
    """A node's infectious period, given that it lasted `active` and has spared its unreached neighbours."""
    rows, stream = world.outgoing, trace.stream
    stream[0] = node_state(trace.seed[0], node)
    period = active
    for _ in range(_TRIES):
        drawn = draw_period(world.dynamics, stream)
        if drawn == math.inf:
            return drawn
        if drawn < active:
            continue
        period, silent = drawn, True
        for arc in range(rows.indptr[node], rows.indptr[node + 1]):
            if silent and trace.times[rows.nodes[arc]] > 0:
                silent = draw_delay(world.dynamics, arc, period, stream) > trace.ages[node]
        if silent:
            break
    return period


@subroutine
def _start(world: World, trace: Trace, room: Arrivals) -> np.uint64:
    """Draw where the outbreak is now, and make its first offers. Return how many nodes are pending."""
    rows, reached, stream, n = world.outgoing, world.reached, trace.stream, len(trace.times)
    stream[0] = node_state(trace.seed[0], n)
    if len(reached.nodes) == 0:
        trace.order[0] = below(stream, n)
        return begin(trace.order[:1], room)
    for node in room.reached[: room.size[0]]:
        trace.ages[node] = 0.0
    account = below(stream, len(reached.indptr) - 1)
    begin(reached.nodes[reached.indptr[account] : reached.indptr[account + 1]], room)
    contacts = np.uint64(0)
    for place in range(reached.indptr[account], reached.indptr[account + 1]):
        node = reached.nodes[place]
        trace.ages[node] = reached.ages[place]
        trace.periods[node] = _period_given_silence(world, trace, node, reached.active[place])
        for arc in range(rows.indptr[node], rows.indptr[node + 1]):
            if trace.live[world.arc_links[arc]] and trace.times[rows.nodes[arc]] > 0:
                time = arrival(world, trace, arc, node)
                room.arcs[contacts], room.tails[contacts], room.offers[contacts] = arc, node, time
                contacts += np.uint64(time <= world.horizon)
    return accept_offers(rows, contacts, np.uint64(0), room)


@inlined
def _kth_time(room: Arrivals, rank: int, values: Floats) -> float:
    """The time with `rank` others before it, by quickselect in the scratch array `values`."""
    count = np.uint64(room.size[0])
    for place in range(count):
        values[place] = room.times[room.reached[place]]
    while True:
        pivot, less, more = values[count >> np.uint64(1)], 0, 0
        for place in range(count):
            less += values[place] < pivot
            more += values[place] > pivot
        through = int(np.int64(count)) - more
        if less <= rank < through:
            return pivot
        sign, rank = (1.0, rank) if rank < less else (-1.0, rank - through)
        kept = np.uint64(0)
        for place in range(count):
            value = values[kept] = values[place]
            kept += np.uint64(sign * value < sign * pivot)
        count = kept


@subroutine
def run(world: World, trace: Trace, sweep: Sweep, seed: np.uint64) -> float:
    """Run the outbreak that `seed` gives. Return when it has `most` nodes; infinity if it never has.

    Times up to then are exact. Some later nodes have a time too, which may be too late.
    """
    room, chance, horizon = sweep.room, Chance(seed, NO_LANE, NO_LANE), world.horizon
    trace.seed[0] = seed
    waiting, bounded = _start(world, trace, room), False
    while waiting:
        waiting = take_round(
            world.outgoing, sweep.dynamics, horizon, chance, not world.timeless, waiting, room
        )
        if room.size[0] - np.int64(waiting) >= world.most and not bounded:
            horizon, bounded = _kth_time(room, world.most - 1, trace.keys), True
        if bounded:
            waiting = _drop_later(room, waiting, horizon)
    return _kth_time(room, world.most - 1, trace.keys) if room.size[0] >= world.most else math.inf


@inlined
def _drop_later(room: Arrivals, waiting: np.uint64, horizon: float) -> np.uint64:
    kept = np.uint64(0)
    for place in range(waiting):
        node = room.pending[kept] = room.pending[place]
        room.is_pending[node] = room.times[node] <= horizon
        kept += np.uint64(room.is_pending[node])
    return kept


@subroutine
def put_in_order(world: World, trace: Trace, room: Arrivals, end: float, behind: Ints) -> int:
    """List the nodes reached by `end` in `order`, and return how many they are.

    `behind` must hold zeros, and gets the size of the subtree of each of them.
    """
    order, size = trace.order, 0
    for leaf in room.reached[: room.size[0]]:
        first, node = size, leaf if trace.times[leaf] <= end else -1
        while node >= 0 and behind[node] == 0:
            _count_steps(world, trace, node)
            order[size], behind[node], node = node, 1, room.parents[node]
            size += 1
        for place in range((size - first) // 2):
            order[first + place], order[size - 1 - place] = order[size - 1 - place], order[first + place]
    for node in order[:size][::-1]:
        if room.parents[node] >= 0:
            behind[room.parents[node]] += behind[node]
    return size
