"""Whole outbreaks that agree with the readings, from the start up to now."""

import numpy as np

from ...arrays import Floats, Ints
from ...parallel import thread_map
from ...simulation.streams import stream_seeds
from ..query import Histories
from .accounts import Accounts
from .chains import advance, start_chain, sweep_work
from .growth import grow
from .model import Chain, build_model, has_density
from .scene import Scene
from .unknowns import LAG, REPORTING, SCALE, SHAPE, TRANSMISSION

_CHAINS, _LEAST_CHAINS, _EACH = 96, 4, 3
_SWEEP_WORK = 2e4
"""Arcs that a chain may visit for each history."""

_GROWTH_WORK = 1e8
"""Arcs and nodes that all histories together may visit."""


def draw_histories(scene: Scene, accounts: Accounts) -> Histories:
    """Draw the hidden times up to the cut-off for some `accounts`, and simulate on from there."""
    query, model = scene.query, build_model(scene, accounts)
    rng = np.random.default_rng([query.seed, 3])

    def draw(starts: Accounts, row: int) -> list[tuple[Ints, Floats, Ints]]:
        chain = start_chain(scene, model, starts, row, stream_seeds(query.seed, 1, 3, row))
        sweeps = int(min(_SWEEP_WORK * query.effort / sweep_work(model, chain), 4 * query.effort) + 1)
        drawn = []
        for turn in range(_EACH):
            advance(model, chain, has_density(scene) * sweeps * (1 if turn else 3), held=True)
            drawn.append(_carry_on(scene, chain, np.random.default_rng([query.seed, 3, row, turn])))
        return drawn

    reached = np.count_nonzero(query.observed.reached) / scene.watched
    work = _EACH * (query.network.n_nodes + 10 * reached * len(query.network.outgoing.nodes))
    count = int(np.clip(_GROWTH_WORK / work, _LEAST_CHAINS, _CHAINS) * max(1.0, query.effort) ** 0.5)
    starts = accounts.draw(count, rng)
    drawn = thread_map(lambda row: draw(starts, row), range(count), "Drawing outbreaks")
    nodes, times, parents = zip(*(history for some in drawn for history in some), strict=True)
    return Histories(np.cumsum([0, *map(len, nodes)]), *map(np.concatenate, (nodes, times, parents)))


def _carry_on(scene: Scene, chain: Chain, rng: np.random.Generator) -> tuple[Ints, Floats, Ints]:
    """Simulate from a chain's state up to ``as_of``, holding later readings at their times."""
    window, observed, values = scene.window, scene.window.observed, chain.values
    n, end = scene.query.network.n_nodes, max(window.as_of, window.cut)
    fixed, not_before = np.full(n, np.inf), np.full(n, -np.inf)
    if observed.case_list:
        not_before[rng.random(n) < values[REPORTING]] = end
    not_before[observed.nodes] = np.where(window.low < window.as_of, window.low, end) - values[LAG]
    not_before[scene.members] = np.maximum(not_before[scene.members], window.cut)

    # The chain has already decided on the arrivals in its window and region.
    later = np.flatnonzero(observed.reached & ~(window.arrived & (scene.places[observed.nodes] >= 0)))
    first = chain.nodes["time"].min() + 1e-6 * scene.hop
    low = np.maximum(window.low[later], np.where(window.arrived[later], first, window.cut))
    fixed[observed.nodes[later]] = np.maximum(
        rng.uniform(low, np.maximum(low, window.high[later])) - values[LAG], first
    )
    fixed[scene.members] = np.minimum(fixed[scene.members], chain.nodes["time"])
    not_before[fixed < np.inf] = -np.inf

    dynamics = scene.unknowns.dynamics_at(
        scene.whole, int(values[SHAPE]), values[TRANSMISSION], values[SCALE]
    )
    horizon = max(end, np.max(fixed, where=fixed < np.inf, initial=end))
    not_before[not_before >= end] = np.inf
    grown = grow(scene.query.network.outgoing, dynamics, fixed, not_before, horizon, chain.stream)
    grown.parents[scene.members[chain.nodes["source"]]] = -1
    return (
        grown.order.copy(),
        window.zero + window.unit * grown.times[grown.order],
        grown.parents[grown.order],
    )
