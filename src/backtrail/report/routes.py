"""How a located spread probably travelled, and when it should have arrived."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from ..arrays import Floats, Ints
from ..laws import Law
from ..location import Located
from ..location.query import Histories
from ..network import Network
from ..simulation import simulate
from ..simulation.ensemble import Ensemble
from ..simulation.rounds import new_arrivals
from .excerpt import ROOT, flood, forest

_WORK = 4e7  # Arcs that the simulations may visit in all.
_MOST_CONDITIONED = 2e5  # The work of one run, beyond which the posterior's histories take seconds.
_FEWEST_RUNS, _MOST_RUNS = 20, 400
_MOST_ARRIVALS = 1_000_000
_STEP_COST = 1e-3  # So that rounding gives no link a negative cost.


class Routes(NamedTuple):
    """A forest from the sources.

    Attributes
    ----------
    shares
        How often the link into each node was used; ``None`` if the routes are just the shortest.
    conditioned
        Whether the outbreaks behind `shares` agree with the readings, or only share their source.
    """

    parents: Ints
    shares: Floats | None
    conditioned: bool


def source_nodes(found: Located) -> Ints:
    """The numbers of the likeliest set of sources."""
    return found.order[:1] if found.estimate.sources is None else found.estimate.sources


def affordable_runs(found: Located) -> int:
    """How many outbreaks a page can simulate in about a second; none if too few, or without a model."""
    posterior, runs = found.estimate.posterior, int(_WORK / _work(found.network))
    return min(runs, _MOST_RUNS) if runs >= _FEWEST_RUNS and posterior and not posterior.cannot_tell else 0


def _work(network: Network) -> int:
    return len(network.outgoing.nodes) + 10 * network.n_nodes


def routes_of(found: Located) -> Routes:
    """The routes that likely outbreaks took most often, or else those of the fewest links."""
    network, sources, runs = found.network, source_nodes(found), affordable_runs(found)
    parents, shares = forest(network, sources), None
    conditioned = runs > 0 and _work(network) <= _MOST_CONDITIONED
    if runs:
        shares = _follow(found.posterior.histories if conditioned else _simulated(found, runs // 2), parents)
    flood(network, parents, np.flatnonzero(parents >= ROOT))
    return Routes(parents, shares, conditioned)


def _simulated(found: Located, runs: int) -> Histories:
    """Outbreaks from the likeliest sources, with time to reach what the real one did."""
    horizon = 2 * (found.query.observed.as_of - found.posterior.start.low)
    outbreaks = simulate(
        found.network, found.spread, source=found.sources, runs=runs, horizon=horizon, seed=found.query.seed
    )
    parts = map(np.concatenate, zip(*outbreaks.histories(), strict=True))
    return Histories(np.r_[0, np.cumsum(outbreaks.sizes)], *parts)


def _follow(histories: Histories, parents: Ints) -> Floats:
    """Extend a forest by the chains of links whose shares of the histories have the largest product."""
    count = max(int(np.searchsorted(histories.indptr, _MOST_ARRIVALS)) - 1, 1)
    passed = np.flatnonzero(histories.parents[: histories.indptr[count]] >= 0)
    links = histories.parents[passed], histories.nodes[passed]
    costs = coo_array((np.full(len(passed), 1 / count), links), (len(parents), len(parents))).tocsr()
    costs.data = _STEP_COST - np.log(costs.data)
    roots = np.flatnonzero(parents == ROOT)
    totals, above, _ = dijkstra(costs, indices=roots, return_predecessors=True, min_only=True)
    routed, shares = np.flatnonzero(above >= 0), np.zeros(len(parents))
    parents[routed] = above[routed]
    shares[routed] = np.exp(totals[above[routed]] - totals[routed] + _STEP_COST)
    return shares


def hops_to(found: Located, nodes: Ints) -> Floats:
    """The fewest links from a source to each of `nodes`; NaN if there is no route, or it is very far."""
    sources, hops = source_nodes(found), np.full(found.network.n_nodes, np.nan)
    for level, members in enumerate(
        [sources, *flood(found.network, forest(found.network, sources), sources)]
    ):
        hops[members] = level
    return hops[nodes]


def expected_readings(found: Located, nodes: Ints, runs: int) -> Floats:
    """The median, 5% and 95% points of the readings at `nodes`, in the runs that reach them; else NaN.

    The runs begin at the likeliest sources at the likeliest time, and know nothing of the readings.
    """
    network, spread, seed = found.network, found.spread, found.query.seed
    sources = source_nodes(found).astype(np.int32)[None]
    times = np.empty((runs, len(nodes)))
    ensemble = Ensemble.of(network, spread.on(network), sources, np.inf, runs, seed)
    ensemble.play((0, runs), new_arrivals(network.outgoing), nodes.astype(np.int32), times)
    if isinstance(spread.lag, Law):
        times += spread.lag.quantile(np.random.default_rng(seed).random(times.size)).reshape(times.shape)
    arrived = np.isfinite(times).sum(axis=0)
    rows = np.rint(np.outer([0.5, 0.05, 0.95], np.maximum(arrived - 1, 0))).astype(int)
    points = np.take_along_axis(np.sort(times, axis=0), rows, axis=0)
    return np.where(arrived > 0, found.posterior.start.median + points, np.nan)
