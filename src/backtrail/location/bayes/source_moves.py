"""Metropolis moves that change which node is a source, when it started, and how many there are."""

import math

import numpy as np

from ...compiled import inlined, subroutine
from ...network import Adjacency
from ...simulation.streams import below, uniform
from .density import (
    arc_chance,
    firing,
    inflow,
    log_node,
    log_source_prior,
    outflow_change,
    passage,
    settle,
)
from .model import COUNT, FIRST, Chain, Model
from .moves import accepts, delay_at, fresh_arrival, fresh_vigour, is_pinned, nudged
from .unknowns import SCALE, TRANSMISSION


@subroutine
def move_source(model: Model, chain: Chain, held: bool) -> None:
    """Propose one change to one of the sources; only to its time if `held`."""
    slot = below(chain.stream, int(chain.values[COUNT]))
    source, choice = chain.sources[slot], uniform(chain.stream) * (0.2 if held else 1.0)
    state = chain.nodes[source]
    if choice < 0.2:
        _try(model, chain, slot, source, source, nudged(model, chain, state.time), state.vigour, 0.0)
    elif choice < 0.4:
        _extend(model, chain, slot)
    elif choice < 0.6:
        _retract(model, chain, slot)
    else:
        _swap(model, chain, slot)


@subroutine
def _extend(model: Model, chain: Chain, slot: int) -> None:
    """Let an in-neighbour start earlier and pass it to the source. `_retract` is the way back."""
    source = chain.sources[slot]
    entry = _pick(chain, model.incoming, source)
    if entry < 0:
        return
    node, arc = model.incoming.nodes[entry], model.incoming.arcs[entry]
    if chain.nodes[node].source or _first_head(model, chain, node)[0] != source:
        return
    lead = delay_at(model, chain, arc, uniform(chain.stream))
    if model.constants.step == 0 and uniform(chain.stream) < 0.5:
        lead = -math.log1p(-uniform(chain.stream)) * _short_lead(model, chain, node)
    odds = _log_arrival(model, chain, node, chain.nodes[node].time) - _log_lead(
        model, chain, node, source, arc, lead
    )
    _try(model, chain, slot, node, node, chain.nodes[source].time - lead, fresh_vigour(chain), odds)


@subroutine
def _retract(model: Model, chain: Chain, slot: int) -> None:
    """Let the first node that the source could have reached take its place, and redraw its own time."""
    source = chain.sources[slot]
    heir, arc = _first_head(model, chain, source)
    if heir < 0 or chain.nodes[heir].source:
        return
    time = fresh_arrival(model, chain, source)
    lead = chain.nodes[heir].time - chain.nodes[source].time
    odds = _log_lead(model, chain, source, heir, arc, lead) - _log_arrival(model, chain, source, time)
    _try(model, chain, slot, heir, source, time, fresh_vigour(chain), odds)


@subroutine
def _swap(model: Model, chain: Chain, slot: int) -> None:
    """Exchange the source's history with that of its first successor, a neighbour, or a sibling."""
    source, choice = chain.sources[slot], uniform(chain.stream)
    rival, odds = _first_head(model, chain, source)[0], 0.0
    if choice > 0.25:
        there = model.incoming if choice < 0.4 else model.outgoing
        back = model.incoming if 0.4 <= choice < 0.55 else model.outgoing
        entry = _pick(chain, there, source)
        rival = there.nodes[entry] if entry >= 0 else -1
        if choice >= 0.55 and rival >= 0:
            rival = model.incoming.nodes[_pick(chain, model.incoming, rival)]
        if rival >= 0:
            odds = np.log(_degree(there, source) / _degree(back, rival))
    if rival < 0 or chain.nodes[rival].source:
        return
    if (is_pinned(model, chain, rival) or is_pinned(model, chain, source)) and uniform(chain.stream) > 0.2:
        return
    old, new = chain.nodes[source], chain.nodes[rival]
    start, start_vigour, time, vigour = old.time, old.vigour, new.time, new.vigour

    odds += _flag(model, chain, rival, True) + _retime(model, chain, rival, start, start_vigour, True)
    odds += _flag(model, chain, source, False) + _retime(model, chain, source, time, vigour, True)
    if (choice > 0.25 or _first_head(model, chain, rival)[0] == source) and accepts(chain, odds):
        chain.sources[slot] = rival
    else:
        old.source, new.source = True, False
        _retime(model, chain, source, start, start_vigour, True)
        _retime(model, chain, rival, time, vigour, True)


@subroutine
def toggle_sources(model: Model, chain: Chain) -> None:
    """Propose, for some of the reached nodes, that one which is no source becomes one, or the reverse."""
    for node in range(len(chain.nodes)):
        state, count = chain.nodes[node], int(chain.values[COUNT])
        if not chain.values[FIRST] < state.time < np.inf or uniform(chain.stream) > 0.25:
            continue
        change = -1 if state.source else 1
        if model.log_count_priors[count + change] == -np.inf:
            continue
        before = log_source_prior(model, chain)
        for slot in range(count):  # Keep this node in the last place, where the count adds or drops it.
            if chain.sources[slot] == node:
                chain.sources[slot] = chain.sources[count - 1]
        chain.sources[min(count, count + change)] = node
        chain.values[COUNT] += change
        if not accepts(
            chain, _flag(model, chain, node, not state.source) + log_source_prior(model, chain) - before
        ):
            chain.values[COUNT], state.source = count, not state.source


@subroutine
def _try(
    model: Model, chain: Chain, slot: int, heir: int, node: int, time: float, vigour: float, odds: float
) -> None:
    """Weigh making `heir` the source in `slot` while `node` takes a new time, and do it if accepted."""
    source, state, first = chain.sources[slot], chain.nodes[node], chain.values[FIRST]
    if model.constants.cut <= time < np.inf or not odds < np.inf:
        return
    odds -= log_source_prior(model, chain)
    if heir != source:
        odds += _flag(model, chain, source, False) + _flag(model, chain, heir, True)
    odds += _retime(model, chain, node, time, vigour, False)
    chain.sources[slot], old, state.time = heir, state.time, time
    accepted = accepts(chain, odds + log_source_prior(model, chain)) and _sources_lead(chain, node, first)
    state.time = old
    if accepted:
        _retime(model, chain, node, time, vigour, True)
    else:
        chain.nodes[heir].source = False
        chain.sources[slot], chain.nodes[source].source, chain.values[FIRST] = source, True, first


@subroutine
def _retime(model: Model, chain: Chain, node: int, time: float, vigour: float, apply: bool) -> float:
    """The log-ratio of giving `node` a new time and vigour, which is done if `apply`."""
    log_ratio, trusted = outflow_change(model, chain, node, time, vigour), 0.0
    for side in range(2):
        when = time if side else chain.nodes[node].time
        log_survival, _, trusted = inflow(model, chain, node, when)
        log_ratio += (2 * side - 1) * (log_survival + log_node(model, chain, node, when, trusted))
    if apply:
        settle(model, chain, node, time, vigour, trusted)
    return log_ratio


@subroutine
def _flag(model: Model, chain: Chain, node: int, source: bool) -> float:
    """Mark `node` as a source or not, and return the log-ratio."""
    state = chain.nodes[node]
    before = log_node(model, chain, node, state.time, state.hazard)
    state.source = source
    return log_node(model, chain, node, state.time, state.hazard) - before


@inlined
def _sources_lead(chain: Chain, moved: int, first: float) -> bool:
    """Whether no other node comes before the first source, which used to start at `first`."""
    everyone = chain.values[FIRST] > first
    for node in range(0 if everyone else moved, len(chain.nodes) if everyone else moved + 1):
        if chain.nodes[node].time <= chain.values[FIRST] and not chain.nodes[node].source:
            return False
    return True


@subroutine
def _first_head(model: Model, chain: Chain, node: int) -> tuple[int, int]:
    """The earliest reached out-neighbour of `node` and the arc to it, or -1."""
    head, best, first = -1, -1, np.inf
    for arc in range(model.outgoing.indptr[node], model.outgoing.indptr[node + 1]):
        if chain.nodes[model.outgoing.nodes[arc]].time < first:
            head, best, first = model.outgoing.nodes[arc], arc, chain.nodes[model.outgoing.nodes[arc]].time
    return head, best


@subroutine
def _log_arrival(model: Model, chain: Chain, node: int, time: float) -> float:
    """The log-density with which `fresh_arrival` draws `time`."""
    log_survival, hazard, _ = inflow(model, chain, node, time)
    return log_survival + (np.log(firing(model, hazard)) if time < np.inf else 0.0)


@inlined
def _short_lead(model: Model, chain: Chain, node: int) -> float:
    return model.constants.hop * chain.values[SCALE] / _degree(model.outgoing, node)


@subroutine
def _log_lead(model: Model, chain: Chain, node: int, source: int, arc: int, lead: float) -> float:
    """The log-density with which `_extend` picks `node`, to start a time `lead` before `source`."""
    chance = chain.values[TRANSMISSION]  # Any would do, as it cancels.
    survival, hazard = passage(model, chain, arc, lead, np.inf, chance)
    density = survival * firing(model, hazard) / arc_chance(model, arc, chance)
    if model.constants.step == 0 and lead > 0:
        short = _short_lead(model, chain, node)
        density = (density + math.exp(-lead / short) / short) / 2
    return np.log(density / _degree(model.incoming, source))


@inlined
def _degree(adjacency: Adjacency, node: int) -> int:
    return adjacency.indptr[node + 1] - adjacency.indptr[node]


@inlined
def _pick(chain: Chain, adjacency: Adjacency, node: int) -> int:
    """A random entry of a node's row, or -1 if it has none."""
    degree = _degree(adjacency, node)
    return adjacency.indptr[node] + below(chain.stream, degree) if degree else -1
