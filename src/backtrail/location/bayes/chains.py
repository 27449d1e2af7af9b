"""One Metropolis chain: its first state, and its sweeps."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import inlined, kernel
from ...parallel import stop_if_abandoned
from ...simulation.streams import Stream
from ...spread import Dynamics
from .accounts import Accounts
from .density import log_arcs, log_source_prior, reading_factors
from .growth import Growth, grow, lay_routes
from .model import COUNT, STATE, Chain, Model
from .moves import move_unknowns, sweep_nodes
from .scene import ARRIVED, SILENT, Scene
from .source_moves import move_source, toggle_sources
from .unknowns import DISPERSION, LAG, SCALE, SHAPE, TRANSMISSION

_SOURCE_MOVES = 10


class Trace(NamedTuple):
    """For each sweep, the sources (padded with -1) and `Chain.values`; and each node's summed doubt."""

    sources: Ints
    values: Floats
    doubts: Floats


def sweep_work(model: Model, chain: Chain) -> float:
    """About how many arcs one sweep of this chain visits."""
    reached, degrees = np.isfinite(chain.nodes["time"]), np.diff(model.incoming.indptr)
    frontier = degrees[chain.nodes["exposed"] > 0].sum()
    return float(
        degrees[reached].sum()
        + (5 + 3 * model.leaks.shape[1] * bool(len(model.leaks))) * reached.sum()
        + 0.15 * frontier
        + 0.1 * len(degrees)
        + 300
    )


def start_chain(scene: Scene, model: Model, accounts: Accounts, row: int, stream: Stream) -> Chain:
    """A state in which the sources of one account explain the readings."""
    ladders = scene.unknowns.ladders
    rungs = np.array(
        [ladder.nearest(value) for ladder, value in zip(ladders, accounts.values[row], strict=True)]
    )
    sources = accounts.sources[row][accounts.sources[row] >= 0]
    values = np.r_[model.ladders[np.arange(len(rungs)), rungs], 0, len(sources)]
    dynamics = scene.unknowns.dynamics_at(
        scene.dynamics, int(values[SHAPE]), values[TRANSMISSION], values[SCALE]
    )

    grown = _first_outbreak(scene, model, dynamics, sources, accounts.start[row], values[LAG], stream)
    state = np.zeros(len(model.nodes), STATE)
    state["time"], state["vigour"] = grown.times, 0.5
    if law := scene.unknowns.period_law:
        reached, periods = grown.order, grown.periods[grown.order]
        state["vigour"][reached] = np.clip(
            (law.cdf(periods) + law.cdf(periods - law.step)) / 2, 1e-6, 1 - 1e-6
        )
    state["source"][sources] = True
    room = np.zeros(len(model.log_count_priors), np.int32)
    room[: len(sources)] = sources
    pending = np.zeros(np.diff(model.outgoing.indptr).max() + len(rungs))
    chain = Chain(state, *map(_apart, (room, rungs, values, pending, stream)))
    advance(model, chain, 0)
    return chain


def _apart(array: np.ndarray) -> np.ndarray:
    """A copy that shares no cache line with another chain's, which would stall both threads."""
    room = np.empty(len(array) + 64, array.dtype)[32:-32]
    room[:] = array
    return room


def _first_outbreak(
    scene: Scene, model: Model, dynamics: Dynamics, sources: Ints, start: float, lag: float, stream: Stream
) -> Growth:
    constants, nodes = model.constants, model.nodes
    fixed = np.full(len(nodes), np.inf)
    latest = min(constants.latest, constants.cut - 1e-6 * constants.span)
    fixed[sources] = np.clip(start, constants.earliest, latest)
    if scene.window.start is None and lag == 0:  # A source with a reading starts within it.
        read = sources[nodes["kind"][sources] == ARRIVED]
        margin = 0.01 * np.minimum(nodes["high"][read] - nodes["low"][read], constants.span)
        fixed[read] = np.clip(fixed[read], nodes["low"][read] + margin, nodes["high"][read] - margin)
    not_before = np.where((nodes["kind"] == SILENT) & (lag == 0), nodes["low"], -np.inf)

    # Routes are laid as if every link transmitted, and pass silent nodes only as a last resort.
    sure = dynamics._replace(transmission=1.0, chance=dynamics.chance[:0], infectious=np.empty((0, 0)))
    passable = np.where(nodes["kind"] == ARRIVED, nodes["low"] - 2 * lag, not_before + constants.span)
    free = grow(scene.network.outgoing, sure, fixed, passable, constants.cut + 3 * constants.span, stream)
    arrivals = np.flatnonzero(nodes["kind"] == ARRIVED)
    arrivals = arrivals[np.lexsort((-free.times[arrivals], nodes["high"][arrivals]))]
    fixed = lay_routes(nodes, free, arrivals, lag, constants.cut)
    if constants.step:
        fixed = np.rint(fixed / constants.step) * constants.step
        fixed[fixed == constants.end] -= constants.step
    return grow(scene.network.outgoing, dynamics, fixed, not_before, constants.cut, stream)


def advance(model: Model, chain: Chain, sweeps: int, held: bool = False) -> Trace:
    """Run `chain` on. If `held`, only times change."""
    stop_if_abandoned()
    trace = Trace(
        np.full((sweeps, len(model.log_count_priors) - 2), -1, np.int32),
        np.empty((sweeps, len(chain.values))),
        np.zeros(len(model.nodes)),
    )
    unknowns = np.flatnonzero(np.isfinite(model.log_priors[:, 1:2]).any(axis=1) & (not held))
    _advance(model, chain, unknowns[unknowns > DISPERSION], held, trace)
    return trace


@kernel
def _advance(model: Model, chain: Chain, unknowns: Ints, held: bool, trace: Trace) -> None:
    for sweep in range(len(trace.values) + 1):
        if sweep % 32 == 0:  # Clear the rounding errors of the running sums.
            log_arcs(model, chain)
            log_source_prior(model, chain)
        if sweep == len(trace.values):
            break
        sweep_nodes(model, chain)
        for _ in range((2 if held else _SOURCE_MOVES) * int(chain.values[COUNT])):
            move_source(model, chain, held)
        if not held and sweep % 4 == 0:
            toggle_sources(model, chain)
        if not held and sweep % 2 == 1:
            move_unknowns(model, chain, SCALE, DISPERSION + 1, 3)
        if len(unknowns):
            unknown = unknowns[sweep % len(unknowns)]
            move_unknowns(model, chain, unknown, unknown + 1, 1)

        for slot in range(int(chain.values[COUNT])):
            trace.sources[sweep, slot] = chain.sources[slot]
        for place in range(len(chain.values)):
            trace.values[sweep, place] = chain.values[place]
        if sweep % 4 == 0:
            _add_doubts(model, chain, min(4, len(trace.values) - sweep), trace.doubts)


@inlined
def _add_doubts(model: Model, chain: Chain, sweeps: int, doubts: Floats) -> None:
    for node in range(len(model.nodes)):
        if chain.nodes[node].time < np.inf or model.nodes[node].kind == ARRIVED:
            right, wrong = reading_factors(model, chain, node, chain.nodes[node].time)
            doubts[node] += sweeps * wrong / (right + wrong)
