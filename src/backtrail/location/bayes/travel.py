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
from ...simulation.lanes import LaneDelays, draw_lanes, relax_lanes
from ...simulation.streams import Stream, stream_seeds, uniform
from .region import spread_over
from .scene import ARRIVED, SILENT, UNLISTED, Scene
from .unknowns import REPORTING, Regime

_GROUPS = 24
_GUESSED_REPORTING = 0.4
_PATIENCE = 2.5
"""Where links fail, a detour of more hops than this counts as no arrival: rare long ones would swamp the moments."""


class Columns(NamedTuple):
    """The readings of stage 2: timed arrivals, then other arrivals, then groups of silent nodes.

    Column ``c`` holds ``members[indptr[c]:indptr[c + 1]]``, each of which reports its arrival with
    probability `heard`. The first report came between `low` and `high`, and from `via` unless that is -1.
    The first of many reports has a short lag: `haste` times the usual one.
    """

    indptr: Ints
    members: Ints
    heard: Floats
    low: Floats
    high: Floats
    via: Ints
    haste: Floats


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
    pooled = np.count_nonzero(nodes["low"][quiet] >= min(window.cut, window.as_of))
    groups = [quiet[first:pooled:_GROUPS] for first in range(min(pooled, _GROUPS))]
    columns = [*arrivals[:, None], *groups, *quiet[pooled:][:_GROUPS, None]]

    members = np.concatenate(columns).astype(np.int32)
    indptr = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    reporting = _GUESSED_REPORTING if scene.unknowns.is_open(REPORTING) else scene.unknowns.ladders[REPORTING].values[0]
    lasts = nodes[members[indptr[1:] - 1]]
    heard = np.where(nodes["kind"][members] == UNLISTED, reporting, 1.0)
    return Columns(
        indptr=indptr,
        members=members,
        heard=heard,
        low=lasts["low"].copy(),
        high=lasts["high"].copy(),
        via=np.where(lasts["kind"] == ARRIVED, lasts["via"], -1).astype(np.int32),
        haste=np.maximum(np.add.reduceat(heard, indptr[:-1]) / 4, 1) ** -0.5,
    )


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
        times, others = np.empty((2, scene.network.n_nodes, lanes), np.float32)
        for column in range(*span):
            _search(incoming, delays, columns, column, streams[column : column + 1], times, others)
            _record(times, scene.candidates, column, patience, travel)

    thread_map(fill, spans(count, 6))
    return travel


@kernel
def _search(
    incoming: Adjacency, delays: LaneDelays, columns: Columns, column: int, stream: Stream, times: Floats, others: Floats
) -> None:
    """Fill `times` with the travel times to one column. `others` is room to work in."""
    first, stop, via = columns.indptr[column], columns.indptr[column + 1], columns.via[column]
    lanes = times.shape[1]
    times.fill(np.inf)
    if via < 0:
        for place in range(first, stop):
            for lane in range(lanes):
                if columns.heard[place] == 1 or uniform(stream) < columns.heard[place]:
                    times[columns.members[place], lane] = 0
        relax_lanes(incoming, delays, columns.members[first:stop], times)
        return

    # Race the recorded link against all others, with the monitor itself closed to traffic.
    node = columns.members[first]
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
