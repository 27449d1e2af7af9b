"""Silence beyond the region.

A reached node also spreads out of the region, and would soon be reported there. Without that evidence,
an early start far upstream would cost nothing. Each arc that leaves the region counts as one route to
the first watched node along it, whose length is known for one hop and estimated from degrees for more.
"""

import math

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...compiled import inlined
from ...network import Network

HOPS = 4
"""Routes of up to this many hops are counted."""


def count_leaks(network: Network, arcs: Ints, tails: Ints, size: int, watched: Bools) -> Floats:
    """The expected number of routes of 1, 2, ... hops from each of `size` nodes, which the `arcs` leave."""
    degrees = np.diff(network.outgoing.indptr)
    heads, returns = network.outgoing.nodes[arcs], 0 if network.directed else 1
    met = degrees[heads] - returns
    branching = max(
        float(degrees[network.outgoing.nodes[:: 1 + network.n_links // 5000]].mean()) - returns, 1.0
    )
    unwatched = 1 - min(float(watched.mean()), 1 - 1e-9)
    left, leaks = np.ones(len(arcs)), np.empty((size, HOPS), np.float32)
    for hops in range(HOPS):
        found = left * (1 - unwatched ** (met * branching ** (hops - 1)) if hops else watched[heads])
        leaks[:, hops], left = np.bincount(tails, found, size), left - found
    return leaks


@inlined
def route_time(delay: float, hops: int, hop: float) -> float:
    """The quantile of the sum of `hops` delays that matches one delay's, by their means and variances."""
    return hops * hop + math.sqrt(hops) * (delay - hop)


@inlined
def one_delay(time: float, hops: int, hop: float) -> float:
    """The inverse of `route_time`."""
    return hop + (time - hops * hop) / math.sqrt(hops)
