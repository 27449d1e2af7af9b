"""A query, cut down to its window of time and its region, as all three stages see it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints
from ...laws import Law
from ...network import Network
from ...spread import UNKNOWN, Dynamics, Spread
from ..priors import source_chances
from ..query import Query
from .leaks import HOPS, count_leaks
from .region import Region, choose_region
from .unknowns import Unknowns, fallibility, list_unknowns
from .window import Window, open_window

HIDDEN, UNLISTED, SILENT, ARRIVED = range(4)
"""What is known of a node: nothing; not on the case list; no report before `low`; a report in a range."""

NODE = np.dtype([("low", "f8"), ("high", "f8"), ("prior", "f8"), ("via", "i4"), ("kind", "i4")])

_READINGS = 30
_LEAST_DIRECTIONS = 5
_CANDIDATES = 300
_WHOLE_NODES, _WHOLE_ARCS = 16, 400
"""A network with no more nodes and arcs than this for each candidate wanted is taken whole."""

_LARGE, _HUB = 5000, 100

_COUNT_ODDS = {None: (1, 0.01, 0.001), "auto": (1, 0.5, 0.25, 0.125, 0.0625)}
"""Prior odds of 1, 2, ... sources."""


@dataclass(frozen=True, eq=False)
class Scene:
    """What the stages work on. Nodes are numbered within the region.

    Attributes
    ----------
    spread
        The user's spread on the working clock, with everything unknown if none was given.
    whole, lengths, prior
        On the whole network: the spread with plain values for its unknowns, each arc's typical delay
        in hops (empty if all are alike), and each node's prior probability.
    hop
        A typical delay, at scale 1.
    members
        The number in the whole network of each node in the region.
    dynamics, leaks
        The spread on the region, and each node's routes out of it, by their number of hops. With leaks,
        the real arcs are followed by one for each node, which stands for all that leave the region there.
    candidates
        The nodes that may be a source, from the most central if the region is only a part.
    runners_up
        The nodes that came next, by their number in the whole network.
    count_odds
        The prior odds of each number of sources that is possible.
    """

    query: Query
    spread: Spread
    window: Window
    unknowns: Unknowns
    whole: Dynamics
    lengths: Floats
    prior: Floats
    hop: float
    members: Ints
    network: Network
    dynamics: Dynamics
    leaks: Floats
    candidates: Ints
    runners_up: Ints
    count_odds: Mapping[int, float]

    @property
    def is_local(self) -> bool:
        """Whether some possible sources were left out."""
        return len(self.candidates) < int(np.count_nonzero(self.prior))

    @cached_property
    def has_hubs(self) -> bool:
        """Whether the network is large, and most routes in the region pass through a few nodes."""
        network = self.query.network
        return network.n_nodes > _LARGE and bool(network.degrees[self.members].max() > _HUB)

    @cached_property
    def places(self) -> Ints:
        """The number in the region of each node of the whole network, or -1."""
        return _places(self.members, self.query.network.n_nodes)

    @cached_property
    def nodes(self) -> np.ndarray:
        """A `NODE` record for each node in the region."""
        window, observed = self.window, self.window.observed
        nodes = np.zeros(len(self.members), NODE)
        nodes["kind"], nodes["via"] = UNLISTED if observed.case_list else HIDDEN, -1
        nodes["low"], nodes["high"], nodes["prior"] = window.cut, np.inf, self.prior[self.members]
        inside = np.flatnonzero(self.places[observed.nodes] >= 0)
        read, arrived = self.places[observed.nodes[inside]], window.arrived[inside]
        low, via = window.low[inside], observed.via[inside]
        nodes["kind"][read] = np.where(arrived, ARRIVED, np.where(np.isfinite(low), SILENT, HIDDEN))
        nodes["low"][read] = np.where(arrived | (low < window.as_of), np.minimum(low, window.cut), window.cut)
        nodes["high"][read] = np.where(arrived, window.high[inside], np.inf)
        nodes["via"][read] = np.where(arrived & (via >= 0), self.places[via], -1)
        return nodes

    @property
    def watched(self) -> int:
        """How many nodes could have reported."""
        observed = self.window.observed
        return self.query.network.n_nodes if observed.case_list else len(observed.nodes)


def set_scene(query: Query, robust: bool, reach: float = 1.0) -> Scene:
    """Prepare `query`. More effort keeps more readings, and more effort or `reach` a larger region."""
    network, observed = query.network, query.observed
    spread = _spread_of(query)
    whole = spread.plain().on(network)
    lengths, hop = _typical_delays(whole, spread.delay_law.mean)
    count_odds = _count_odds(query, robust)
    window = open_window(
        observed,
        query.start,
        count=round(_READINGS * max(query.effort, 0.25) ** 0.5 * (1 if query.sources in (None, 1) else 2)),
        unit=observed.clock.per_unit(spread.unit) if isinstance(spread.delay, Law) else None,
        hop=hop,
        step=0.0 if len(whole.stretch) else whole.step,
    )
    if not isinstance(spread.delay, Law) and (spread.infectious or isinstance(spread.lag, Law)):
        spread = spread.scaled(observed.clock.per_unit(spread.unit) / window.unit)
    prior = _prior(query)
    region = _region(query, window, lengths, prior, reach)
    members: Ints
    candidates: Ints
    leaks: Floats
    if region is None:
        members, candidates = (
            np.arange(network.n_nodes, dtype=np.int32),
            np.flatnonzero(prior).astype(np.int32),
        )
        local, dynamics, leaks = network, whole, np.empty((0, HOPS), np.float32)
    else:
        members, candidates = region.nodes, np.searchsorted(region.nodes, region.candidates).astype(np.int32)
        local, dynamics, leaks = _cut_out(query, whole, region)
    unknowns = list_unknowns(spread, network, window, hop, robust, local=region is not None)
    return Scene(
        query,
        spread,
        window,
        unknowns,
        whole,
        lengths,
        prior,
        hop,
        members,
        local,
        dynamics,
        leaks,
        candidates,
        region.runners_up if region else members[:0],
        count_odds,
    )


def _spread_of(query: Query) -> Spread:
    """The spread to infer or to use."""
    spread, flows = query.spread, query.network.weight_meaning == "flow"
    if spread is None:
        # Between populations, any flow carries a growing outbreak sooner or later.
        return Spread(UNKNOWN, 1.0 if flows and not query.observed.case_list else UNKNOWN, lag=UNKNOWN)
    if spread.attempts == "repeated" and spread.transmission == UNKNOWN and query.network.weights is None:
        # Every link succeeds in the end, so an unknown chance is an unknown time until it does.
        return Spread(UNKNOWN, infectious=spread.infectious, lag=spread.lag, unit=spread.unit)
    return spread


def _prior(query: Query) -> Floats:
    """The chance of being the source, given also which readings name no direction.

    A source has none to name. So where nearly all others do, a reading without one points to itself.
    """
    observed, prior = query.observed, source_chances(query.network, query.prior)
    arrivals, undirected = observed.reached.sum(), observed.nodes[observed.reached & (observed.via < 0)]
    if arrivals - len(undirected) < _LEAST_DIRECTIONS or not len(undirected):
        return prior
    prior[undirected] *= arrivals / len(undirected)
    return prior / prior.sum()


def _cut_out(query: Query, whole: Dynamics, region: Region) -> tuple[Network, Dynamics, Floats]:
    """The region as a network, the spread on it, and its leaks."""
    network, size = query.network, len(region.nodes)
    places = _places(region.nodes, network.n_nodes)
    tails, heads = places[network.arc_tails[region.arcs]], places[network.outgoing.nodes[region.arcs]]
    leakers = places[network.arc_tails[region.leaving]]
    watched = np.full(network.n_nodes, query.observed.case_list)
    watched[query.observed.nodes] = True

    def cut(values: Floats) -> Floats:
        if not len(values):
            return values
        sums, counts = (
            np.bincount(leakers, values[region.leaving], size),
            np.bincount(leakers, minlength=size),
        )
        return np.r_[values[region.arcs], np.where(counts, sums / np.maximum(counts, 1), 1)].astype(
            np.float32
        )

    return (
        Network(range(size), tails, heads, directed=True),
        whole._replace(stretch=cut(whole.stretch), chance=cut(whole.chance)),
        count_leaks(network, region.leaving, leakers, size, watched),
    )


def _typical_delays(dynamics: Dynamics, mean: float) -> tuple[Floats, float]:
    """Each arc's typical delay in hops, and the length of a hop."""
    if not len(dynamics.stretch):
        return dynamics.stretch, mean
    lengths = dynamics.stretch * np.float32(mean)
    if dynamics.growth:
        lengths = np.float32(dynamics.growth) * np.log1p(lengths)
    hop = float(np.median(lengths[:: 1 + len(lengths) // 10_000])) or float(lengths.mean()) or mean
    return lengths / np.float32(hop), hop


def _count_odds(query: Query, robust: bool) -> dict[int, float]:
    if query.sources is not None and query.sources != "auto":
        return {int(query.sources): 1.0}
    odds = _COUNT_ODDS[query.sources] if robust or query.sources else (1,)
    doubt = 1.0 if query.sources else fallibility(len(query.observed.nodes))
    return {
        extra + 1: odd * doubt**extra for extra, odd in enumerate(odds[: int(query.observed.reached.sum())])
    }


def _region(query: Query, window: Window, lengths: Floats, prior: Floats, reach: float) -> Region | None:
    """The region to work in, or ``None`` if the whole network is small enough."""
    network, observed, size = query.network, query.observed, _CANDIDATES * max(query.effort, 0.25)
    if network.n_nodes <= _WHOLE_NODES * size and len(network.outgoing.nodes) <= _WHOLE_ARCS * size:
        return None
    arrivals = observed.nodes[
        np.r_[window.telling, np.setdiff1d(np.flatnonzero(window.arrived), window.telling)]
    ]
    informers = observed.via[window.arrived & (observed.via >= 0)]
    # Between sparse monitors the source may be far from all, and the silent ones farther still.
    spacing = (
        0 if observed.case_list or network.degrees.max() > _HUB else network.n_nodes / len(observed.nodes)
    )
    size = round(reach * max(size, min(6 * spacing, 8 * size)))
    return choose_region(network, lengths, arrivals, informers, prior > 0, size, round(60 * spacing))


def _places(members: Ints, n: int) -> Ints:
    places = np.full(n, -1, dtype=np.int32)
    places[members] = np.arange(len(members))
    return places
