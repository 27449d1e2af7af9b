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
from .passage import FRESH, LOGGED, STEPS, Trace, World, arrival, new_trace, offer, retime, run, settle, undo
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
            most=most or network.n_nodes,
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
        trace, done = new_trace(self.world, live), 0
        seeds, worth = stream_seeds(0, 255, CALIBRATING), np.zeros(len(live))
        while done < len(seeds) and trace.tally[STEPS] < STEPS_A_CALL / 10:
            part = seeds[done : 2 * done + 1]
            if self.exact:
                _add_pivots(self.world, trace, part, worth)
            else:
                _outcomes(self.world, trace, part, self.timed)
            done += len(part)
        return 100 + trace.tally[STEPS] / done

    def _outcomes(self, live: Bools, seeds: Stream) -> Floats:
        return _outcomes(self.world, new_trace(self.world, live), seeds, self.timed)

    def _worth(self, live: Bools, seeds: Stream) -> Floats:
        worth = np.zeros(len(live))
        (_add_pivots if self.exact else _add_traffic)(self.world, new_trace(self.world, live), seeds, worth)
        return worth


@kernel
def _outcomes(world: World, trace: Trace, seeds: Stream, timed: bool) -> Floats:
    outcomes = np.empty(len(seeds))
    for sample in range(len(seeds)):
        size = run(world, trace, seeds[sample])
        time = trace.times[trace.order[size - 1]] if size == world.most else math.inf
        outcomes[sample] = time if timed else size
    return outcomes


@subroutine
def _count_behind(world: World, trace: Trace, size: int, behind: Ints) -> None:
    """Set `behind` to the size of each reached node's subtree."""
    for place in range(size):
        behind[trace.order[place]] = 1
    for place in range(size - 1, -1, -1):
        node = trace.order[place]
        if trace.entries[node] >= 0:
            behind[world.arc_tails[trace.entries[node]]] += behind[node]


@kernel
def _add_traffic(world: World, trace: Trace, seeds: Stream, worth: Floats) -> None:
    """A live link earns the nodes behind it. A cut one earns them times the time that it would save."""
    rows, behind = world.outgoing, np.zeros(len(trace.times), np.int32)
    for seed in seeds:
        size = run(world, trace, seed)
        _count_behind(world, trace, size, behind)
        end = trace.times[trace.order[size - 1]]
        for node in trace.order[:size]:
            if trace.entries[node] >= 0:
                worth[world.arc_links[trace.entries[node]]] += behind[node]
            for arc in range(rows.indptr[node], rows.indptr[node + 1]):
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
    settle(world, trace, len(trace.order))
    trace.live[link] = True
    return trace.tally[FRESH]


@kernel
def _add_pivots(world: World, trace: Trace, seeds: Stream, worth: Floats) -> None:
    """A link earns the nodes that are reached with it, and not without."""
    rows, n = world.outgoing, len(trace.times)
    behind, ends, listed = np.empty(n, np.int32), np.empty(n, np.int32), np.empty(n, np.int32)
    for seed in seeds:
        size = run(world, trace, seed)
        _count_behind(world, trace, size, behind)
        _lay_out(world, trace, size, behind, ends, listed)
        logged = trace.tally[LOGGED]
        undo(trace, logged, size)
        for node in trace.order[:size]:
            if trace.entries[node] >= 0:
                link, subtree = (
                    world.arc_links[trace.entries[node]],
                    listed[ends[node] - behind[node] : ends[node]],
                )
                worth[link] += len(subtree) - _reached_anyway(world, trace, link, subtree)
                undo(trace, logged, size)
            for arc in range(rows.indptr[node], rows.indptr[node + 1]):
                if not trace.live[world.arc_links[arc]]:
                    offer(world, trace, arc, node, rows.nodes[arc])
                    settle(world, trace, 2 * n)
                    worth[world.arc_links[arc]] += trace.tally[FRESH]
                    undo(trace, logged, size)
