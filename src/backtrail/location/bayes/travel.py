"""Simulated travel times from every candidate to the readings.

One search backwards from a reading serves all candidates and many draws of the delays. Silent
monitors are pooled into a few groups: a group is silent just when its nearest member is, so one search
from all its members serves it, and every candidate faces the same evidence.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import kernel, summing_kernel
from ...network import Adjacency
from ...parallel import spans, thread_map
from ...simulation.draws import arc_chance, attempt_time
from ...simulation.lanes import LaneDelays, draw_lanes, lane_table, relax_lanes
from ...simulation.streams import Stream, stream_seeds, uniform
from ...spread import Dynamics
from .leaks import route_time
from .region import spread_over
from .scene import ARRIVED, SILENT, UNLISTED, Scene
from .unknowns import REPORTING, Regime

_GROUPS = 24
_GUESSED_REPORTING = 0.4
_GUARDED = 3
"""For how many arrivals later nodes are closed. With more, one missed reading would cut off too many."""

_PATIENCE = 2.5
"""Where links fail, a detour of more hops counts as no arrival, since it would swamp the moments."""


class Columns(NamedTuple):
    """The readings of stage 2: timed arrivals, then other arrivals, then groups of silent nodes.

    Column ``c`` holds ``members[indptr[c]:indptr[c + 1]]``, each of which reports its arrival with
    probability `heard`. The first report came between `low` and `high`, and from `via` unless that is -1.
    The first of many reports has a short lag: `haste` times the usual one. From `first_leak` on,
    the members stand for the silent nodes beyond them, outside the region.
    """

    indptr: Ints
    members: Ints
    heard: Floats
    low: Floats
    high: Floats
    via: Ints
    haste: Floats
    first_leak: int


class Travel(NamedTuple):
    """Travel times as columns x candidates x draws, and summaries as columns x candidates.

    A time is infinite where the spread never arrives, or not from the recorded direction. `share`
    is the share of finite draws, and the moments are theirs.
    """

    times: Floats
    mean: Floats
    variance: Floats
    share: Floats


def list_columns(scene: Scene, most: int) -> Columns:
    """Arrange up to `most` arrivals, and the silent nodes, in columns."""
    nodes, window = scene.nodes, scene.window
    arrivals = scene.places[window.observed.nodes[window.telling]]
    arrivals = arrivals[arrivals >= 0]
    arrivals = arrivals[spread_over(len(arrivals), most)]
    arrivals = arrivals[np.argsort(np.isinf(nodes["low"][arrivals]), kind="stable")]

    quiet = np.flatnonzero((nodes["kind"] == SILENT) | (nodes["kind"] == UNLISTED))
    quiet = quiet[np.argsort(-nodes["low"][quiet], kind="stable")]
    pooled = int(np.count_nonzero(nodes["low"][quiet] >= min(window.cut, window.as_of)))
    groups = [quiet[first:pooled:_GROUPS] for first in range(min(pooled, _GROUPS))]
    columns = [*arrivals[:, None], *groups, *quiet[pooled:][:_GROUPS, None]]
    first_leak = len(columns)
    columns += _leak_groups(scene.leaks)

    members = np.concatenate(columns).astype(np.int32)
    indptr = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    reporting = (
        _GUESSED_REPORTING
        if scene.unknowns.is_open(REPORTING)
        else scene.unknowns.ladders[REPORTING].values[0]
    )
    lasts = nodes[members[indptr[1:] - 1]]
    lasts[first_leak:] = (window.cut, np.inf, 0, -1, SILENT)
    heard = np.where(nodes["kind"][members] == UNLISTED, reporting, 1.0)
    heard[indptr[first_leak] :] = reporting
    return Columns(
        indptr=indptr,
        members=members,
        heard=heard,
        low=lasts["low"].copy(),
        high=lasts["high"].copy(),
        via=np.where(lasts["kind"] == ARRIVED, lasts["via"], -1).astype(np.int32),
        haste=np.maximum(np.add.reduceat(heard, indptr[:-1]) / 4, 1) ** -0.5,
        first_leak=first_leak,
    )


def _leak_groups(leaks: Floats) -> list[Ints]:
    """Group the nodes by how much they leak, so that a reached hub does not drown the rest."""
    sizes = leaks[:, :2].sum(axis=1)
    classes = np.where(leaks.any(axis=1), np.digitize(sizes, [6, 25, 100]), -1)
    members = [np.flatnonzero(classes == size) for size in range(4)]
    return [nodes[first::4] for nodes in members for first in range(min(len(nodes), 4))]


def simulate_travel(scene: Scene, columns: Columns, regime: Regime, lanes: int) -> Travel:
    """Draw `lanes` spreads of one regime, at scale 1."""
    count, incoming = len(columns.low), scene.network.incoming
    dynamics = scene.unknowns.dynamics_at(scene.dynamics, regime.shape, regime.transmission)
    streams = stream_seeds(scene.query.seed, count + 1, 1)
    delays = draw_lanes(scene.network.outgoing, dynamics, lanes, streams[count:])
    shape = (count, len(scene.candidates))
    travel = Travel(np.empty((*shape, lanes), np.float32), *np.empty((3, *shape), np.float32))

    failing = regime.transmission < 1 or len(dynamics.chance) or len(dynamics.infectious)
    patience = _PATIENCE * scene.hop if failing and not dynamics.repeated else np.inf

    def fill(span: tuple[int, int]) -> None:
        times, others = (lane_table(scene.network.n_nodes, lanes) for _ in range(2))
        for column in range(*span):
            members, stream = slice(*columns.indptr[column : column + 2]), streams[column : column + 1]
            nodes, heard, closed = (
                columns.members[members],
                columns.heard[members],
                _closed(scene, columns, column),
            )
            times.fill(np.inf)
            if columns.via[column] >= 0:
                _race(incoming, delays, nodes[0], columns.via[column], times, others)
            else:
                if column < columns.first_leak:
                    _start_members(nodes, heard, stream, times)
                else:
                    _start_leaks(
                        dynamics, len(incoming.nodes), scene.leaks, nodes, heard[0], scene.hop, stream, times
                    )
                times[closed] = -np.inf  # Never improved, so never passed through.
                relax_lanes(incoming, delays, nodes, times)
                times[closed] = np.inf
            _record(times, scene.candidates, column, patience, travel)

    thread_map(fill, spans(count, 6))
    return travel


def _closed(scene: Scene, columns: Columns, column: int) -> Ints:
    """The nodes that cannot lie on the route to one of the first arrivals, as they were reached after it."""
    if column >= _GUARDED or scene.unknowns.expects_lag:
        return np.empty(0, int)
    kind = scene.nodes["kind"]
    return np.flatnonzero(
        (scene.nodes["low"] >= columns.high[column]) & ((kind == SILENT) | (kind == ARRIVED))
    )


@kernel
def _start_members(nodes: Ints, heard: Floats, stream: Stream, times: Floats) -> None:
    for place in range(len(nodes)):
        for lane in range(times.shape[1]):
            if heard[place] == 1 or uniform(stream) < heard[place]:
                times[nodes[place], lane] = 0


@kernel
def _start_leaks(
    dynamics: Dynamics,
    n_arcs: int,
    leaks: Floats,
    nodes: Ints,
    heard: float,
    hop: float,
    stream: Stream,
    times: Floats,
) -> None:
    """Start each node at the time that its quickest route out of the region takes to a report."""
    for node in nodes:
        chance = heard
        for hops in range(1, leaks.shape[1] + 1):
            chance *= arc_chance(dynamics, n_arcs + node)
            for lane in range(times.shape[1] if leaks[node, hops - 1] > 0 else 0):
                level = (1 - uniform(stream) ** (1 / leaks[node, hops - 1])) / chance
                if level < 1:
                    time = route_time(attempt_time(dynamics, n_arcs + node, level), hops, hop)
                    times[node, lane] = min(times[node, lane], max(time, 1e-3 * hop))


@kernel
def _race(
    incoming: Adjacency, delays: LaneDelays, node: int, via: int, times: Floats, others: Floats
) -> None:
    """Travel times to `node` in the draws where it is reached from `via`. `others` is room to work in."""
    lanes = times.shape[1]
    others.fill(np.inf)
    senders = incoming.nodes[incoming.indptr[node] : incoming.indptr[node + 1]]
    for place in range(len(senders)):
        offset = delays.offsets[incoming.arcs[incoming.indptr[node] + place]]
        racer = times if senders[place] == via else others
        for lane in range(lanes):
            racer[senders[place], lane] = delays.pool[offset + lane]
            times[node, lane] = others[node, lane] = 0
    relax_lanes(incoming, delays, senders, times)
    relax_lanes(incoming, delays, senders, others)
    for source in range(len(times)):
        for lane in range(lanes):
            lost = source == node or others[source, lane] < times[source, lane]
            times[source, lane] = np.inf if lost else times[source, lane]


@summing_kernel
def _record(times: Floats, candidates: Ints, column: int, patience: float, travel: Travel) -> None:
    """Keep the candidates' times, as infinite where they exceed the quickest draw by over `patience`."""
    zero, one = np.float32(0), np.float32(1)
    lanes = times.shape[1]
    for place in range(len(candidates)):
        drawn, kept = times[candidates[place]], travel.times[column, place]
        count = total = squares = zero
        limit = np.float32(1.3 * drawn.min() + patience if patience < np.inf else np.inf)
        for lane in range(lanes):
            finite = drawn[lane] < limit
            kept[lane] = drawn[lane] if finite else np.float32(np.inf)
            time = drawn[lane] if finite else zero
            count += one if finite else zero
            total += time
            squares += time * time
        mean = total / count if count else np.float32(np.inf)
        travel.mean[column, place] = mean
        travel.variance[column, place] = max(squares / count - mean * mean, zero) if count else zero
        travel.share[column, place] = count / lanes
