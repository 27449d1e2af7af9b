"""Whether the readings look like a spread on this network at all.

The check shares nothing with the model of delays. It asks only whether nodes near the likely sources
were reached sooner than the others, as they would not be if the times were shuffled.
"""

import numpy as np

from ...arrays import Floats, Ints
from .accounts import Accounts
from .broadcast import may_broadcast, weigh_broadcasts
from .region import search_ball, spread_over
from .scene import ARRIVED, Scene

_LEAST_ARRIVALS = 8
_MOST_ARRIVALS = 64
_SOURCES_TRIED = 6
_BALL = 30_000
_BROADCAST_DOUBT = 2.5
"""A faint broadcast looks like no pattern at all, so more evidence is asked of one."""

_DECAYS = np.array([0.2, 0.5, 1, 2, 4, 8])[:, None]
"""How quickly, for each hop from the source, the chance of being the next one reached may fall."""


def distances_from(scene: Scene, sources: Ints) -> Floats:
    """Hops from the nearest of `sources` to every node of the whole network; a lower bound if far."""
    network = scene.query.network
    ball = search_ball(network.outgoing, scene.lengths, scene.members[sources], _BALL)
    distances = np.full(network.n_nodes, ball.beyond + 1)
    distances[ball.nodes] = ball.distances
    return distances


def chance_of_no_pattern(scene: Scene, accounts: Accounts) -> float:
    """The probability that the order of the arrivals has nothing to do with the network."""
    observed = scene.window.observed
    arrivals = np.flatnonzero(scene.window.arrived)
    ties = np.unique(observed.latest[arrivals], return_counts=True)[1].max()
    count = min(len(arrivals), scene.watched - ties)
    if count < _LEAST_ARRIVALS:
        return 0.0

    chances = accounts.chances(len(scene.members), shared=False)
    tried = accounts.draw(_SOURCES_TRIED, np.random.default_rng(scene.query.seed))
    logs = []
    for row, repeats in zip(*np.unique(tried.sources, axis=0, return_counts=True), strict=True):
        sources = row[row >= 0]
        importance = np.log(scene.nodes["prior"][sources] / chances[sources]).sum()
        logs.append(
            _log_ratio(scene, arrivals, distances_from(scene, sources)) + importance + np.log(repeats)
        )
    log_factor = np.logaddexp.reduce(logs) - np.log(_SOURCES_TRIED)
    # Once a spread has passed through a hub, the hub shows the pattern better than the source does.
    hub = (scene.network.matrix() @ (scene.nodes["kind"] == ARRIVED)).argmax(keepdims=True)
    log_factor = max(
        log_factor, _log_ratio(scene, arrivals, distances_from(scene, hub)) - np.log(len(scene.prior))
    )
    if may_broadcast(scene):
        log_factor = max(log_factor, weigh_broadcasts(scene).log_factor - _BROADCAST_DOUBT)
    # A real spread shows itself ever more clearly as arrivals add up, so more evidence is asked of many.
    asked = min(0.35 * (count - 20), -1.0)
    return float(np.exp(-np.logaddexp(0, 3 * (log_factor - asked))))


def _log_ratio(scene: Scene, arrivals: Ints, distances: Floats) -> float:
    """How much likelier the order of `arrivals` is if nearer nodes come first than if any may."""
    observed = scene.window.observed
    arrivals = arrivals[np.argsort(observed.latest[arrivals], kind="stable")]
    times = observed.latest[arrivals]
    levels, counts = np.unique(
        distances if observed.case_list else distances[observed.nodes], return_counts=True
    )
    if levels[0] == np.inf:
        return 0.0
    weights = np.exp(-_DECAYS * (distances[observed.nodes[arrivals]] - levels[0]))
    total = np.exp(-_DECAYS * (levels - levels[0])) @ counts

    chosen = spread_over(len(arrivals), _MOST_ARRIVALS)
    earlier = np.searchsorted(times, times[chosen])
    left = total[:, None] - (np.cumsum(weights, axis=1) - weights)[:, earlier]
    ratios = weights[:, chosen] * (scene.watched - earlier) / np.maximum(left, weights[:, chosen] + 1e-12)
    return float(np.logaddexp.reduce(np.log(0.9 * ratios + 0.1).sum(axis=1)) - np.log(len(_DECAYS)))
