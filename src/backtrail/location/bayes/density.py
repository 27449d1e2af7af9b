"""The joint density of all arrival times up to the cut-off, and how it changes with one of them.

With survival S and hazard h of an arc, a reached node has the factor ``sum of h`` over its earlier
in-neighbours, or its prior if it is a source. Each arc from a reached node has the factor S, up to the
time of its head or the cut-off. Each node also has the likelihood of its reading.
"""

import math

import numpy as np

from ...compiled import inlined, subroutine
from ...simulation.draws import quantile
from .leaks import one_delay
from .model import COUNT, FIRST, LAG_LAW, PERIOD_LAW, SURVIVAL_CELLS, Chain, Model
from .scene import ARRIVED, HIDDEN, SILENT
from .unknowns import DISPERSION, FALSE, LAG, MISSED, REPORTING, SCALE, SHAPE, STRAY, TRANSMISSION

_SURE = 1 - 1e-6
"""No link is taken as quite certain, so that no state is impossible and a chain can leave any."""

_ORPHAN = 1e-60
"""The factor of a hidden node that nothing reached: not quite zero, so that ratios stay defined."""

_ROUNDING = 1e-11
"""A running sum of hazards below this is only what rounding left of it."""

_TOGETHER = 0.05
"""How far apart, in hops, sources start if they start together."""

_LOGISTIC_SD = math.pi / math.sqrt(3)


@inlined
def _survival(model: Model, law: int | np.uint32, x: float) -> tuple[float, float]:
    """The survival and the density of a law at `x` times its mean."""
    rest = 1 / (1 + x) if x > 0 else 1.0  # Nothing, not even NaN, may lead outside the table.
    position = (1 - rest) * SURVIVAL_CELLS
    cell = np.uint32(np.int32(position))
    above = model.survival[law, cell]
    fall = above - model.survival[law, cell + np.uint32(1)]
    return above - (position - cell) * fall, fall * SURVIVAL_CELLS * rest * rest


@inlined
def traits(model: Model, chain: Chain, vigour: float) -> tuple[float, float]:
    """For how long a node of this `vigour` can transmit, and the chance that its links do."""
    period, chance = np.inf, chain.values[TRANSMISSION]
    if model.constants.typical_period < np.inf:
        period = quantile(model.quantiles[PERIOD_LAW], model.constants.period_step, vigour)
    if chain.values[DISPERSION] > 0 and chance < 1:
        odds = chance * (vigour / (1 - vigour)) ** (chain.values[DISPERSION] / _LOGISTIC_SD)
        chance = odds / (odds + 1 - chance)
    return period, chance


@inlined
def arc_chance(model: Model, arc: int, chance: float) -> float:
    """The chance that `arc` transmits, if its tail has this `chance` and never recovers."""
    return chance * model.arcs[arc].chance * _SURE


@inlined
def passage(
    model: Model, chain: Chain, arc: int, gap: float, period: float, chance: float
) -> tuple[float, float]:
    """The survival and the hazard of `arc`, a time `gap` after its tail was reached.

    For discrete delays, survival is until just before `gap`, and the hazard h fires with chance 1 - exp(-h).
    """
    if not gap > 0:
        return 1.0, 0.0
    constants, law, chance = model.constants, np.uint32(chain.rungs[SHAPE]), arc_chance(model, arc, chance)
    wait, pace = min(gap, period), model.arcs[arc].pace / chain.values[SCALE]
    if constants.step > 0:
        steps, most = np.rint(gap / constants.step), np.floor(period / constants.step + 1e-9)
        before = 1 - chance * (
            1 - _survival(model, law, (min(steps - 1, most) + 0.5) * constants.step * pace)[0]
        )
        after = 1 - chance * (1 - _survival(model, law, (min(steps, most) + 0.5) * constants.step * pace)[0])
        return before, math.log(before / after)
    x = wait * pace
    if constants.growth > 0:
        grown = math.exp(min(wait / (constants.growth * chain.values[SCALE]), 40.0))
        x, pace = (grown - 1) * model.arcs[arc].pace, pace * grown / constants.growth
    later, density = _survival(model, law, x)
    survival = 1 - chance * (1 - later)
    return survival, chance * density * pace / survival if gap <= period else 0.0


@inlined
def firing(model: Model, hazard: float) -> float:
    """The density, or for discrete delays the chance, of an arrival under this summed hazard."""
    hazard = hazard if hazard > _ROUNDING else 0.0
    return -math.expm1(-hazard) if model.constants.step > 0 else hazard


@inlined
def _guess(model: Model, node: int) -> float:
    """The chance that a reading which the network does not explain names the direction that it does."""
    senders = model.incoming.indptr[node + 1] - model.incoming.indptr[node]
    return 1 / max(senders, 1) if model.nodes[node].via >= 0 else 1.0


@inlined
def arrival_factor(model: Model, chain: Chain, node: int, time: float, hazard: float) -> float:
    """The factor of a reached node that is no source: it came along an arc, or along a missing link.

    Only reported arrivals are put down to missing links, which spares sampling all those that nobody saw.
    """
    constants = model.constants
    if model.nodes[node].kind != ARRIVED:
        return firing(model, hazard) + _ORPHAN
    ramp = max(2 * (time - constants.stray_from) / (constants.cut - constants.stray_from), 0.02)
    return firing(model, hazard) + chain.values[STRAY] * constants.stray_rate * ramp * _guess(model, node)


@inlined
def _reported_by(model: Model, chain: Chain, wait: float) -> float:
    """The chance that the lag is shorter than `wait`."""
    if not wait > 0:
        return 0.0
    if chain.values[LAG] == 0 or wait == np.inf:
        return 1.0
    return 1 - _survival(model, LAG_LAW, wait / chain.values[LAG])[0]


@inlined
def agreement(model: Model, chain: Chain, node: int, time: float) -> float:
    """The likelihood of an arrived node's reading if it is right: a density if it has two bounds."""
    low, high = model.nodes[node].low, model.nodes[node].high
    within = _reported_by(model, chain, high - time) - _reported_by(model, chain, low - time)
    return within / (high - low) if low > -np.inf else within


@inlined
def reading_factors(model: Model, chain: Chain, node: int, time: float) -> tuple[float, float]:
    """The likelihood of a node's reading and that it is right, and the same and that it is wrong."""
    known, values = model.nodes[node], chain.values
    if known.kind == ARRIVED:
        right = agreement(model, chain, node, time) * (1 - values[MISSED]) * values[REPORTING]
        if chain.nodes[node].source and known.high < time < np.inf:
            right = model.constants.dormancy / model.constants.duration
        wrong = values[FALSE] * _guess(model, node)
        return right, wrong / model.constants.duration if known.low > -np.inf else wrong
    if known.kind == HIDDEN:
        return 1.0, 0.0
    due = _reported_by(model, chain, known.low - time)
    heard = due if known.kind == SILENT else due * values[REPORTING]
    return 1 - heard, heard * values[MISSED]


@subroutine
def _log_unleaked(model: Model, chain: Chain, node: int, time: float) -> float:
    """The log-chance that nothing beyond the region reported what `node` sent there."""
    values, arc = chain.values, len(model.outgoing.nodes) + node
    gap, hop = model.constants.end - time - values[LAG], model.constants.hop * values[SCALE]
    log, heard = 0.0, values[REPORTING] * (1 - values[MISSED])
    for hops in range(1, model.leaks.shape[1] + 1):
        if model.leaks[node, hops - 1] > 0:
            wait, period = one_delay(gap, hops, hop), model.constants.typical_period
            passed = 1 - passage(model, chain, arc, wait, period, values[TRANSMISSION])[0]
            log += model.leaks[node, hops - 1] * math.log1p(-heard * passed)
        heard *= arc_chance(model, arc, values[TRANSMISSION])
    return log


@inlined
def log_node(model: Model, chain: Chain, node: int, time: float, hazard: float) -> float:
    """The logarithm of a node's own factor: how it came to be reached, if it was, and its reading."""
    right, wrong = reading_factors(model, chain, node, time)
    if time == np.inf:
        return np.log(right + wrong)
    origin = (
        model.nodes[node].prior
        if chain.nodes[node].source
        else arrival_factor(model, chain, node, time, hazard)
    )
    return np.log((right + wrong) * origin) + (
        _log_unleaked(model, chain, node, time) if len(model.leaks) else 0.0
    )


@inlined
def _times(log: float, product: float, factor: float) -> tuple[float, float]:
    """Multiply a number held as ``exp(log) * product``, which needs far fewer logarithms than a sum."""
    product *= factor
    return (log, product) if 1e-150 < product < 1e150 else (log + np.log(product), 1.0)


@inlined
def inflow(model: Model, chain: Chain, node: int, time: float) -> tuple[float, float, float]:
    """Over the arcs into `node` at `time`: log-survival, hazard, and hazard as directions allow."""
    incoming, until = model.incoming, min(time, model.constants.end)
    log, product, hazard, trusted = 0.0, 1.0, 0.0, 0.0
    for entry in range(incoming.indptr[node], incoming.indptr[node + 1]):
        sender = chain.nodes[incoming.nodes[entry]]
        if sender.time < until:
            arc = incoming.arcs[entry]
            survival, rate = passage(model, chain, arc, until - sender.time, sender.period, sender.chance)
            log, product = _times(log, product, survival)
            hazard += rate
            trusted += rate * model.arcs[arc].trust
    return log + np.log(product), hazard, trusted


@inlined
def outflow_change(model: Model, chain: Chain, node: int, time: float, vigour: float) -> float:
    """The log-ratio, over the arcs from `node` and their heads, of giving it a new time and vigour.

    The heads' new hazards are left in `Chain.pending`, for `settle`.
    """
    state, first = chain.nodes[node], model.outgoing.indptr[node]
    period, chance = traits(model, chain, vigour)
    log, product = 0.0, 1.0
    for arc in range(first, model.outgoing.indptr[node + 1]):
        other = model.outgoing.nodes[arc]
        head = chain.nodes[other]
        until, hazard = min(head.time, model.constants.end), head.hazard
        if until > min(time, state.time):
            old, old_rate = passage(model, chain, arc, until - state.time, state.period, state.chance)
            new, new_rate = passage(model, chain, arc, until - time, period, chance)
            if head.time < np.inf:
                hazard += (new_rate - old_rate) * model.arcs[arc].trust
                if not head.source:
                    old *= arrival_factor(model, chain, other, head.time, head.hazard)
                    new *= arrival_factor(model, chain, other, head.time, hazard)
            log, product = _times(log, product, new / old)
        chain.pending[arc - first] = hazard
    return log + np.log(product)


@inlined
def settle(model: Model, chain: Chain, node: int, time: float, vigour: float, hazard: float) -> None:
    """Make the change that `outflow_change` has just weighed."""
    state, first = chain.nodes[node], model.outgoing.indptr[node]
    turned = int(time < np.inf) - int(state.time < np.inf)
    for arc in range(first, model.outgoing.indptr[node + 1]):
        head = chain.nodes[model.outgoing.nodes[arc]]
        head.hazard = chain.pending[arc - first]
        head.exposed += turned
    state.time, state.vigour, state.hazard = time, vigour, hazard
    state.period, state.chance = traits(model, chain, vigour)


@subroutine
def log_source_prior(model: Model, chain: Chain) -> float:
    """The log-prior of the number of sources and their times; this also updates the first time.

    The first starts at any time. The others start about one hop later, or else nearly with it.
    """
    constants, count = model.constants, int(chain.values[COUNT])
    first, total = np.inf, 0.0
    for source in chain.sources[:count]:
        first, total = min(first, chain.nodes[source].time), total + chain.nodes[source].time
    chain.values[FIRST] = first
    if not constants.earliest <= first <= constants.latest:
        return -np.inf
    if count == 1:
        return model.log_count_priors[count]
    hop, density = constants.hop * chain.values[SCALE], 0.0
    for wait in hop, _TOGETHER * hop:
        rate = -math.expm1(-constants.step / wait) if constants.step > 0 else 1 / wait
        density += math.exp((count * first - total) / wait) * rate ** (count - 1) / 2
    return model.log_count_priors[count] + math.lgamma(count) + np.log(density + 1e-300)


@subroutine
def log_arcs(model: Model, chain: Chain) -> float:
    """The log-survival of all arcs. This also recomputes every node's hazard and traits."""
    for node in range(len(chain.nodes)):
        chain.nodes[node].hazard, chain.nodes[node].exposed = 0.0, 0
    log, product = 0.0, 1.0
    for node in range(len(chain.nodes)):
        state = chain.nodes[node]
        if state.time < np.inf:
            state.period, state.chance = traits(model, chain, state.vigour)
            for arc in range(model.outgoing.indptr[node], model.outgoing.indptr[node + 1]):
                head = chain.nodes[model.outgoing.nodes[arc]]
                survival, rate = passage(
                    model,
                    chain,
                    arc,
                    min(head.time, model.constants.end) - state.time,
                    state.period,
                    state.chance,
                )
                log, product = _times(log, product, survival)
                head.hazard += rate * model.arcs[arc].trust
                head.exposed += 1
    return log + np.log(product)


@subroutine
def log_nodes(model: Model, chain: Chain) -> float:
    """The logarithm of all other factors: of the nodes, the sources and the rates of faults."""
    constants, values = model.constants, chain.values
    log = (
        constants.quiet * math.log1p(-values[FALSE] * constants.span / constants.duration)
        - values[STRAY] * constants.arrived
    )
    for node in range(len(chain.nodes)):
        state = chain.nodes[node]
        if state.time < np.inf or model.nodes[node].kind == ARRIVED:
            log += log_node(model, chain, node, state.time, state.hazard)
    return log + log_source_prior(model, chain)
