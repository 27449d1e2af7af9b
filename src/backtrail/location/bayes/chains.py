"""Stage 3: Metropolis chains over the hidden arrival times, started from the accounts of stage 2."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import kernel
from ...parallel import spans, stop_if_abandoned, thread_map
from ...simulation.streams import Stream, stream_seeds
from .accounts import Accounts
from .density import log_arcs, log_source_prior, reading_factors
from .growth import grow, lay_routes
from .model import COUNT, FIRST, STATE, Chain, Model
from .moves import move_unknown, sweep_times
from .scene import ARRIVED, SILENT, Scene
from .search import Survey
from .source_moves import move_source, toggle_sources
from .unknowns import LAG, SCALE, SHAPE, TRANSMISSION

import os
_CHAINS = int(os.environ.get("CH", 16))
_SWEEPS = int(os.environ.get("SWP", 200))
_PILOT_WORK = 1.6e6
"""Arcs that all chains together may visit before they must show that they mix."""

_SMALL = 40
"""Below this many nodes sweeps are so cheap that many more are made, for a nearly exact answer."""

_MOVING = 0.1
_LEAST_SWEEPS = 12
_SOURCE_MOVES = int(os.environ.get("SM", 8))
_SURVEY_WORTH = float(os.environ.get("SW", 8))
"""How many independent draws from the exact posterior stage 2 is worth."""
DEBUG = {}


class Trace(NamedTuple):
    """For each sweep, the sources (padded with -1) and `Chain.values`; and each node's summed doubt."""

    sources: Ints
    values: Floats
    doubts: Floats


def refine(scene: Scene, model: Model, survey: Survey) -> Survey:
    """Correct stage 2 where the chains mix. Where they do not, they leave its answer nearly as it was."""
    effort, seed, n = scene.query.effort, scene.query.seed, len(model.nodes)
    count = max(4, round(_CHAINS * effort**0.3))
    starts, streams = survey.accounts.draw(count, np.random.default_rng(seed)), stream_seeds(seed, count, 2)
    chains = [start_chain(scene, model, starts, 0, streams[:1])]
    work = sweep_work(model, chains[0])
    wanted = _SWEEPS * _CHAINS * effort / count * (1.3 if len(scene.unknowns.regimes) > 1 else 1)
    wanted *= 1 if scene.window.has_times else 3  # Stage 2 sees only a sample of a snapshot.
    wanted *= np.clip((_SMALL / n) ** 2, 1, 24)
    allowed = _PILOT_WORK * np.clip(scene.query.network.n_links / 3e5, 1, 5)
    pilot = int(wanted * min(1 / 4, allowed / (work * _SWEEPS * _CHAINS)))
    DEBUG.update(sweeps=0, q=survey.accounts.chances(len(model.nodes)), occ=None)
    if pilot < _LEAST_SWEEPS:
        return survey
    chains += [start_chain(scene, model, starts, row, streams[row : row + 1]) for row in range(1, count)]

    def try_out(chain: Chain) -> Trace:
        _run(model, chain, pilot // 2, work, held=True)
        return _run(model, chain, pilot - pilot // 2, work)

    traces = thread_map(try_out, chains, "Starting chains")
    DEBUG.update(sweeps=pilot)
    # More sweeps pay only if the source does move.
    if np.mean([(trace.sources != trace.sources[0]).any() for trace in traces]) >= _MOVING / effort:
        more = int(min(wanted * 3 / 4, 5 * pilot))
        traces = thread_map(lambda chain: _run(model, chain, more, work), chains, "Refining")
        DEBUG.update(sweeps=pilot + more)

    sampled = [_accounts(trace).totalling(1) for trace in traces]
    occ = np.array([accounts.chances(n) for accounts in sampled])
    DEBUG.update(occ=occ)
    worth = _effective_draws(occ)
    share = worth / (worth + _SURVEY_WORTH)
    accounts = Accounts.joined([Accounts.joined(sampled).totalling(share), survey.accounts.totalling(1 - share)])
    return Survey(accounts, survey.faint, np.mean([trace.doubts / len(trace.values) for trace in traces], axis=0))


def _run(model: Model, chain: Chain, sweeps: int, work: float, held: bool = False) -> Trace:
    """As `advance`, in pieces short enough to be interrupted."""
    parts = [advance(model, chain, stop - first, held) for first, stop in spans(sweeps, int(3e7 / work) + 1)]
    sources, values, doubts = zip(*parts, strict=True)
    return Trace(np.concatenate(sources), np.concatenate(values), np.sum(doubts, axis=0))


def _accounts(trace: Trace) -> Accounts:
    rows = len(trace.values)
    return Accounts(np.ones(rows), trace.sources, trace.values[:, FIRST], np.zeros(rows), trace.values[:, :FIRST])


def _effective_draws(chances: Floats) -> float:
    """How many independent draws would agree as well as these chains do, a row each."""
    mean = chances.mean(axis=0)
    scatter = np.square(chances - mean).sum() / (len(chances) - 1)
    return float(len(chances) * max((1 - mean @ mean + 1e-9) / (scatter + 1e-9), 1.0))


def sweep_work(model: Model, chain: Chain) -> float:
    """About how many arcs one sweep of this chain visits."""
    reached, degrees = np.isfinite(chain.nodes["time"]), np.diff(model.incoming.indptr)
    frontier = degrees[chain.nodes["exposed"] > 0].sum()
    return float(degrees[reached].sum() + (5 + 3 * model.leaks.shape[1] * bool(len(model.leaks))) * reached.sum() + 0.15 * frontier + 0.1 * len(degrees) + 300)


def start_chain(scene: Scene, model: Model, accounts: Accounts, row: int, stream: Stream) -> Chain:
    """A state in which the sources of one account explain the readings."""
    ladders, constants, nodes = scene.unknowns.ladders, model.constants, model.nodes
    rungs = np.array([ladder.nearest(value) for ladder, value in zip(ladders, accounts.values[row], strict=True)])
    sources = accounts.sources[row][accounts.sources[row] >= 0]
    values = np.r_[model.ladders[np.arange(len(rungs)), rungs], 0, len(sources)]
    dynamics = scene.unknowns.dynamics_at(scene.dynamics, int(values[SHAPE]), values[TRANSMISSION], values[SCALE])

    fixed, lag = np.full(len(nodes), np.inf), values[LAG]
    latest = min(constants.latest, constants.cut - 1e-6 * constants.span)
    fixed[sources] = np.clip(accounts.start[row], constants.earliest, latest)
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
        fixed = np.minimum(np.rint(fixed / constants.step) * constants.step, np.where(np.isfinite(fixed), constants.end - constants.step, np.inf))
    grown = grow(scene.network.outgoing, dynamics, fixed, not_before, constants.cut, stream)

    state = np.zeros(len(nodes), STATE)
    state["time"], state["period"] = grown.times, grown.periods
    state["source"][sources] = True
    room = np.zeros(len(model.log_count_priors), np.int32)
    room[: len(sources)] = sources
    chain = Chain(state, room, rungs, values, np.empty(np.diff(model.outgoing.indptr).max()), stream)
    advance(model, chain, 0)
    return chain


def advance(model: Model, chain: Chain, sweeps: int, held: bool = False) -> Trace:
    """Run `chain` on. If `held`, only times change."""
    stop_if_abandoned()
    trace = Trace(
        np.full((sweeps, len(model.log_count_priors) - 2), -1, np.int32),
        np.empty((sweeps, len(chain.values))),
        np.zeros(len(model.nodes)),
    )
    unknowns = np.flatnonzero(np.isfinite(model.log_priors[:, 1:2]).any(axis=1) & (not held))
    _advance(model, chain, unknowns, held, trace)
    return trace


@kernel
def _advance(model: Model, chain: Chain, unknowns: Ints, held: bool, trace: Trace) -> None:
    for sweep in range(len(trace.values) + 1):
        if sweep % 32 == 0:  # Clear the rounding errors of the running sums.
            log_arcs(model, chain)
            log_source_prior(model, chain)
        if sweep == len(trace.values):
            break
        sweep_times(model, chain)
        for _ in range((2 if held else _SOURCE_MOVES) * int(chain.values[COUNT])):
            move_source(model, chain, held)
        if not held and sweep % 4 == 0:
            toggle_sources(model, chain)
        if len(unknowns):
            move_unknown(model, chain, unknowns[sweep % len(unknowns)])

        for slot in range(int(chain.values[COUNT])):
            trace.sources[sweep, slot] = chain.sources[slot]
        for place in range(len(chain.values)):
            trace.values[sweep, place] = chain.values[place]
        for node in range(len(model.nodes)):
            if chain.nodes[node].time < np.inf or model.nodes[node].kind == ARRIVED:
                right, wrong = reading_factors(model, chain, node, chain.nodes[node].time)
                trace.doubts[node] += wrong / (right + wrong)
