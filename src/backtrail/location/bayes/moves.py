"""Metropolis moves for one node's time, and for the unknowns."""

import math

import numpy as np

from ...compiled import inlined, subroutine
from ...simulation.draws import quantile
from ...simulation.streams import below, uniform
from .density import (
    agreement,
    arc_chance,
    firing,
    inflow,
    log_arcs,
    log_node,
    log_nodes,
    outflow_change,
    settle,
)
from .model import FIRST, LAG_LAW, Chain, Model
from .scene import ARRIVED, SILENT
from .unknowns import DISPERSION, LAG, REPORTING, SCALE, SHAPE, TRANSMISSION


@inlined
def accepts(chain: Chain, log_ratio: float) -> bool:
    """The Metropolis decision. NaN, which compares two impossible states, is a refusal."""
    return log_ratio >= 0 or uniform(chain.stream) < math.exp(log_ratio)


@inlined
def on_lattice(model: Model, time: float) -> float:
    """The nearest time that discrete delays allow."""
    step = model.constants.step
    return np.rint(time / step) * step if step > 0 else time


@inlined
def delay_at(model: Model, chain: Chain, arc: int, level: float) -> float:
    """The quantile of the delay along `arc`, given that it transmits."""
    delay = quantile(model.quantiles[chain.rungs[SHAPE]], 0.0, level) / model.arcs[arc].pace
    growth = model.constants.growth
    return on_lattice(model, chain.values[SCALE] * (growth * math.log1p(delay) if growth > 0 else delay))


@inlined
def fresh_vigour(chain: Chain) -> float:
    """A vigour from its prior, which therefore cancels in every ratio."""
    return max(uniform(chain.stream), 1e-12)


@inlined
def fresh_arrival(model: Model, chain: Chain, node: int) -> float:
    """When the reached in-neighbours would reach `node`; infinity if not by the cut-off.

    The density of this draw is the survival of the in-arcs times their `firing`.
    """
    incoming, first = model.incoming, model.constants.cut
    for entry in range(incoming.indptr[node], incoming.indptr[node + 1]):
        sender = chain.nodes[incoming.nodes[entry]]
        if sender.time < first:
            level = uniform(chain.stream) / arc_chance(model, incoming.arcs[entry], sender.chance)
            if level < 1:
                delay = delay_at(model, chain, incoming.arcs[entry], level)
                if delay <= sender.period:
                    first = min(first, on_lattice(model, sender.time + delay))
    return first if first < model.constants.cut else np.inf


@inlined
def nudged(model: Model, chain: Chain, time: float) -> float:
    """A symmetric step from `time`, of a size that ranges widely since the right one is not known."""
    size = uniform(chain.stream)
    step = (
        (2 * uniform(chain.stream) - 1)
        * (0.05 + 1.3 * size * size)
        * model.constants.hop
        * chain.values[SCALE]
    )
    return on_lattice(model, time + step + math.copysign(model.constants.step / 2, step))


@inlined
def _from_reading(model: Model, chain: Chain, node: int) -> float:
    """A time that a two-sided reading allows, with `agreement` as its density."""
    low, high = model.nodes[node].low, model.nodes[node].high
    lag = chain.values[LAG] * quantile(model.quantiles[LAG_LAW], 0.0, uniform(chain.stream))
    return on_lattice(model, low + uniform(chain.stream) * (high - low) - lag)


@inlined
def is_pinned(model: Model, chain: Chain, node: int) -> bool:
    """Whether a node's time can change only if its reading is wrong, so that moves rarely pay."""
    known = model.nodes[node]
    if known.kind == SILENT:
        return chain.values[LAG] == 0 and known.low >= model.constants.cut - model.constants.step
    return chain.values[LAG] == 0 and known.high - known.low < 1e-3 * model.constants.hop


@subroutine
def sweep_nodes(model: Model, chain: Chain) -> None:
    """Propose new times and vigours for the nodes that are, or could be, reached."""
    uneven = chain.values[DISPERSION] > 0 and chain.values[TRANSMISSION] < 1
    varied = 0.3 * (uneven or model.constants.typical_period < np.inf)
    for node in range(len(chain.nodes)):
        state, known = chain.nodes[node], model.nodes[node]
        if state.exposed == 0 and state.time == np.inf and known.kind != ARRIVED:
            continue
        choice = uniform(chain.stream) / model.attention[node]
        if choice < varied:
            if state.time < np.inf:
                _move_vigour(model, chain, node)
        elif choice < varied + (0.2 if is_pinned(model, chain, node) else 1 - varied) and not state.source:
            _move_time(model, chain, node, known.kind == ARRIVED and known.low > -np.inf)


@subroutine
def _move_vigour(model: Model, chain: Chain, node: int) -> None:
    """Take a symmetric step in the log-odds of a node's vigour."""
    state = chain.nodes[node]
    odds = state.vigour / (1 - state.vigour) * math.exp(5 * (uniform(chain.stream) - 0.5))
    vigour = odds / (1 + odds)
    log_prior = np.log(vigour * (1 - vigour) / (state.vigour * (1 - state.vigour)))
    if accepts(chain, log_prior + outflow_change(model, chain, node, state.time, vigour)):
        settle(model, chain, node, state.time, vigour, state.hazard)


@inlined
def _move_time(model: Model, chain: Chain, node: int, timed: bool) -> None:
    """Nudge a node's time, or redraw it from its in-neighbours or its reading."""
    state, choice = chain.nodes[node], uniform(chain.stream)
    redraw = choice < 0.5
    if not redraw:
        if state.time == np.inf:
            return
        time = nudged(model, chain, state.time)
    else:
        time = (
            _from_reading(model, chain, node)
            if timed and choice < 0.25
            else fresh_arrival(model, chain, node)
        )
        if time == state.time == np.inf:
            return
    if time <= chain.values[FIRST] or model.constants.cut <= time < np.inf:
        return

    vigour = state.vigour if state.time < np.inf else fresh_vigour(chain)
    log_ratio, trusted = outflow_change(model, chain, node, time, vigour), 0.0
    for side in range(2):  # The old time, then the new.
        when = time if side else state.time
        log_survival, hazard, trusted = 0.0, state.hazard, state.hazard
        if model.nodes[node].kind == ARRIVED or not redraw or (side and when < np.inf):
            log_survival, hazard, trusted = inflow(model, chain, node, when)
        if redraw:
            proposal = firing(model, hazard) if when < np.inf else 1.0
            if timed:
                proposal += (
                    agreement(model, chain, node, when)
                    * (model.constants.step or 1.0)
                    / math.exp(log_survival)
                )
            log_survival = -np.log(proposal)
        log_ratio += (2 * side - 1) * (log_survival + log_node(model, chain, node, when, trusted))
    if log_ratio < np.inf and accepts(chain, log_ratio):
        settle(model, chain, node, time, vigour, trusted)


@subroutine
def move_unknowns(model: Model, chain: Chain, first: int, stop: int, tries: int) -> None:
    """Propose, `tries` times, nearby rungs for some of the unknowns in ``range(first, stop)``.

    Those of the spread move together, because slower delays and more failures can stand in for each other.
    """
    held, stale = np.nan, False
    for _ in range(tries):
        if not _propose_rungs(model, chain, first, stop):
            continue
        if np.isnan(held):
            held = _log_density(model, chain, first, stop)
        _exchange_rungs(model, chain, first, stop)
        offered = _log_density(model, chain, first, stop)
        stale = not accepts(chain, offered - held)
        if stale:
            _exchange_rungs(model, chain, first, stop)
        else:
            held = offered
    if stale and first <= DISPERSION:
        log_arcs(model, chain)


@inlined
def _propose_rungs(model: Model, chain: Chain, first: int, stop: int) -> bool:
    """Put rungs in `Chain.pending`, and say whether any differs from the present one."""
    changed = False
    for unknown in range(first, stop):
        reach = 5 if unknown in (SCALE, TRANSMISSION) else 2 if unknown in (LAG, REPORTING) else 1
        size = (1 + below(chain.stream, reach)) * (stop - first == 1 or uniform(chain.stream) < 0.6)
        rung = chain.rungs[unknown] + (size if uniform(chain.stream) < 0.5 else -size)
        if not 0 <= rung < model.ladders.shape[1] or model.log_priors[unknown, rung] == -np.inf:
            rung = chain.rungs[unknown]  # Staying put at the end of a ladder keeps the proposal symmetric.
        chain.pending[unknown], changed = rung, changed or rung != chain.rungs[unknown]
    return changed


@inlined
def _exchange_rungs(model: Model, chain: Chain, first: int, stop: int) -> None:
    for unknown in range(first, stop):
        chain.rungs[unknown], chain.pending[unknown] = int(chain.pending[unknown]), chain.rungs[unknown]
        chain.values[unknown] = model.ladders[unknown, chain.rungs[unknown]]


@inlined
def _log_density(model: Model, chain: Chain, first: int, stop: int) -> float:
    """The logarithm of the factors that depend on the unknowns in ``range(first, stop)``."""
    log = log_arcs(model, chain) if first <= DISPERSION else 0.0
    for unknown in range(first, stop):
        log += model.log_priors[unknown, chain.rungs[unknown]]
    return log + log_nodes(model, chain)
