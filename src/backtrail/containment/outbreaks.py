"""Outbreaks sampled one at a time: any spread, any direction, any horizon, from any state."""

import math
from copy import copy
from typing import Self

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiled import kernel, subroutine
from ..network import Network
from ..simulation.streams import Stream, stream_seeds
from ..spread import Dynamics
from .cuts import STEPS_A_CALL
from .model import CALIBRATING, Model
from .passage import (
    FRESH,
    STEPS,
    Sweep,
    Trace,
    World,
    arrival,
    new_rooms,
    offer,
    put_in_order,
    retime,
    run,
    settle,
    undo,
)
from .reached import Reached


class Outbreaks(Model):
    """Outbreaks whose outcome is their size at `horizon`, or else the time to reach `most` nodes.

    A link's worth is the number of nodes whose fastest path runs through it. That sees the value of
    a cut that will pay only with others. For the worth of a cut made alone, see `exactly`.
    """

    def __init__(
        self,
        network: Network,
        dynamics: Dynamics,
        reached: Reached,
        horizon: float = math.inf,
        most: int | None = None,
    ) -> None:
        self.timed, self.exact = most is not None, False
        self.world = World(
            outgoing=network.outgoing,
            incoming=network.outgoing,
            arc_links=network.arc_links,
            arc_tails=network.arc_tails,
            dynamics=dynamics,
            reached=reached,
            horizon=min(horizon, np.finfo(float).max),
            most=most or network.n_nodes + 1,
            timeless=horizon == math.inf and most is None,
        )
        self.network = network
        self.cost = self._measured_cost(np.ones(network.n_links, dtype=bool))

    def exactly(self, live: Bools) -> Self:
        """The same outbreaks, with a link's worth found by running each again without it, or with it.

        That costs about one outbreak for each level of its tree, as measured along `live` links.
        """
        twin = copy(self)
        twin.exact, twin.world = True, self.world._replace(incoming=self.network.incoming)
        twin.cost = twin._measured_cost(live)
        return twin

    def _measured_cost(self, live: Bools) -> float:
        (trace, sweep), done = new_rooms(self.world, live), 0
        seeds, worth = stream_seeds(0, 255, CALIBRATING), np.zeros(len(live))
        while done < len(seeds) and trace.tally[STEPS] < STEPS_A_CALL / 10:
            part = seeds[done : 2 * done + 1]
            (_add_pivots if self.exact else _add_traffic)(self.world, trace, sweep, part, worth)
            done += len(part)
        return 100 + trace.tally[STEPS] / done

    def _outcomes(self, live: Bools, seeds: Stream) -> Floats:
        return _outcomes(self.world, *new_rooms(self.world, live), seeds, self.timed)

    def _worth(self, live: Bools, seeds: Stream) -> Floats:
        worth = np.zeros(len(live))
        (_add_pivots if self.exact else _add_traffic)(self.world, *new_rooms(self.world, live), seeds, worth)
        return worth


@kernel
def _outcomes(world: World, trace: Trace, sweep: Sweep, seeds: Stream, timed: bool) -> Floats:
    outcomes = np.empty(len(seeds))
    for sample in range(len(seeds)):
        time = run(world, trace, sweep, seeds[sample])
        outcomes[sample] = time if timed else sweep.room.size[0]
    return outcomes


@kernel
def _add_traffic(world: World, trace: Trace, sweep: Sweep, seeds: Stream, worth: Floats) -> None:
    """A live link earns the nodes behind it. A cut one earns them times the time that it would save."""
    rows, behind = world.outgoing, np.zeros(len(trace.times), np.int32)
    has_cuts = np.zeros(len(trace.times), np.bool_)
    for arc, link in enumerate(world.arc_links):
        has_cuts[world.arc_tails[arc]] |= not trace.live[link]
    for seed in seeds:
        size, end = put_in_order(world, trace, sweep.room, run(world, trace, sweep, seed), behind), 0.0
        for node in trace.order[:size]:
            end = max(end, trace.times[node])
        for node in trace.order[:size]:
            if trace.entries[node] >= 0:
                worth[world.arc_links[trace.entries[node]]] += behind[node]
            for arc in range(rows.indptr[node], rows.indptr[node + has_cuts[node]]):
                link, head = world.arc_links[arc], rows.nodes[arc]
                if not trace.live[link]:
                    saved = min(trace.times[head], end) - arrival(world, trace, arc, node)
                    if saved > 0:
                        worth[link] += saved / end * max(behind[head], 1)
        for node in trace.order[:size]:
            behind[node] = 0


@subroutine
def _lay_out(world: World, trace: Trace, size: int, behind: Ints, ends: Ints, listed: Ints) -> None:
    """List the reached nodes so that the subtree of each is the `behind` nodes before its entry in `ends`."""
    used = 0
    for node in trace.order[:size]:
        if trace.entries[node] < 0:
            place = used
            used += behind[node]
        else:
            parent = world.arc_tails[trace.entries[node]]
            place = ends[parent]
            ends[parent] += behind[node]
        listed[place], ends[node] = node, place + 1


@subroutine
def _reached_anyway(world: World, trace: Trace, link: int, subtree: Ints) -> int:
    """How many nodes of the `subtree` behind `link` are reached without it."""
    rows = world.incoming
    trace.live[link] = False
    for node in subtree:
        retime(trace, node, math.inf, -1)
    for node in subtree:
        trace.tally[STEPS] += 4 + rows.indptr[node + 1] - rows.indptr[node]
        for entry in range(rows.indptr[node], rows.indptr[node + 1]):
            if trace.live[world.arc_links[rows.arcs[entry]]]:
                offer(world, trace, rows.arcs[entry], rows.nodes[entry], node)
    settle(world, trace)
    trace.live[link] = True
    return trace.tally[FRESH]


@kernel
def _add_pivots(world: World, trace: Trace, sweep: Sweep, seeds: Stream, worth: Floats) -> None:
    """A link earns the nodes that are reached with it, and not without."""
    rows, n = world.outgoing, len(trace.times)
    behind, ends, listed = np.zeros(n, np.int32), np.empty(n, np.int32), np.empty(n, np.int32)
    for seed in seeds:
        size = put_in_order(world, trace, sweep.room, run(world, trace, sweep, seed), behind)
        _lay_out(world, trace, size, behind, ends, listed)
        for node in trace.order[:size]:
            if trace.entries[node] >= 0:
                link, subtree = (
                    world.arc_links[trace.entries[node]],
                    listed[ends[node] - behind[node] : ends[node]],
                )
                worth[link] += len(subtree) - _reached_anyway(world, trace, link, subtree)
                undo(trace)
            behind[node] = 0
            for arc in range(rows.indptr[node], rows.indptr[node + 1]):
                if not trace.live[world.arc_links[arc]]:
                    offer(world, trace, arc, node, rows.nodes[arc])
                    settle(world, trace)
                    worth[world.arc_links[arc]] += trace.tally[FRESH]
                    undo(trace)
