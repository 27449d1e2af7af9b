"""One outbreak by events, in a form that can be changed and changed back.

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
from ..simulation.streams import Stream, below, scramble
from ..spread import Dynamics
from .reached import Reached

WAITING, LOGGED, SETTLED, FRESH, STEPS = range(5)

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

    `order` lists nodes as they are settled, and `entries` holds the arc by which each was reached.
    The log holds every change to `times` and `entries`, so that `undo` can take it back. `tally`
    counts the entries of the heap, the log and `order`, the nodes newly reached, and the steps taken.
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


def new_trace(world: World, live: Bools) -> Trace:
    """Room for outbreaks along the `live` links."""
    n = len(world.outgoing.indptr) - 1
    room = 3 * (n + len(world.arc_links))  # Only the part that is used takes memory.
    return Trace(
        live=live.copy(),
        times=np.full(n, np.inf),
        entries=np.empty(n, np.int32),
        ages=np.zeros(n),
        periods=np.empty(n),
        order=np.empty(2 * n, np.int32),
        keys=np.empty(room),
        items=np.empty(room, np.int32),
        log_nodes=np.empty(room, np.int32),
        log_times=np.empty(room),
        log_entries=np.empty(room, np.int32),
        tally=np.zeros(5, np.int64),
        seed=np.zeros(1, np.uint64),
        stream=np.zeros(1, np.uint64),
    )


@inlined
def _turn_to(trace: Trace, number: int) -> None:
    """Start the stream of a numbered arc; or of the outbreak, by -1; or of a node, by -2 - node."""
    trace.stream[0] = scramble(trace.seed[0] + np.uint64(number))


@inlined
def arrival(world: World, trace: Trace, arc: int, tail: int) -> float:
    """When `arc` would deliver, given that it has not yet."""
    _turn_to(trace, arc)
    stream, age, period = trace.stream, trace.ages[tail], trace.periods[tail]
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
def undo(trace: Trace, logged: int, settled: int) -> None:
    """Go back to when the log and the order had these lengths."""
    for place in range(trace.tally[LOGGED] - 1, logged - 1, -1):
        node = trace.log_nodes[place]
        trace.times[node], trace.entries[node] = trace.log_times[place], trace.log_entries[place]
    trace.tally[LOGGED], trace.tally[SETTLED] = logged, settled
    trace.tally[WAITING] = trace.tally[FRESH] = 0


@inlined
def offer(world: World, trace: Trace, arc: int, tail: int, head: int) -> None:
    """Let `arc`, whose tail is reached, reach its head if it gets there first."""
    latest = trace.times[head]
    if latest > trace.times[tail] and not (world.timeless and latest < math.inf):
        time = arrival(world, trace, arc, tail)
        if time < latest and time <= world.horizon:
            retime(trace, head, time, arc)


@subroutine
def settle(world: World, trace: Trace, most: int) -> None:
    """Spread from the queued nodes in the order of time, until `order` holds `most`."""
    rows, tally = world.outgoing, trace.tally
    while tally[WAITING] and tally[SETTLED] < most:
        now, node = trace.keys[0], trace.items[0]
        tally[WAITING] = pop(trace.keys, trace.items, tally[WAITING])
        if now > trace.times[node]:
            continue
        trace.order[tally[SETTLED]] = node
        tally[SETTLED] += 1
        tally[STEPS] += 16 + 2 * (rows.indptr[node + 1] - rows.indptr[node])
        if trace.ages[node] == 0:
            _turn_to(trace, -2 - node)
            trace.periods[node] = draw_period(world.dynamics, trace.stream)
        for arc in range(rows.indptr[node], rows.indptr[node + 1]):
            if trace.live[world.arc_links[arc]]:
                offer(world, trace, arc, node, rows.nodes[arc])


@subroutine
def _period_given_silence(world: World, trace: Trace, node: int, active: float) -> float:
    """A node's infectious period, given that it lasted `active` and has spared its unreached neighbours."""
    _turn_to(trace, -2 - node)
    rows, stream = world.outgoing, trace.stream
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
def run(world: World, trace: Trace, seed: np.uint64) -> int:
    """Clear the last outbreak, and run the one that `seed` gives. Return its size."""
    for place in range(trace.tally[LOGGED]):
        trace.ages[trace.log_nodes[place]] = 0.0
    undo(trace, 0, 0)
    trace.seed[0] = seed
    _turn_to(trace, -1)
    reached, stream = world.reached, trace.stream
    if len(reached.nodes) == 0:
        retime(trace, below(stream, len(trace.times)), 0.0, -1)
    else:
        account = below(stream, len(reached.indptr) - 1)
        for place in range(reached.indptr[account], reached.indptr[account + 1]):
            retime(trace, reached.nodes[place], 0.0, -1)
        for place in range(reached.indptr[account], reached.indptr[account + 1]):
            node = reached.nodes[place]
            trace.ages[node] = reached.ages[place]
            trace.periods[node] = _period_given_silence(world, trace, node, reached.active[place])
    settle(world, trace, world.most)
    return trace.tally[SETTLED]
