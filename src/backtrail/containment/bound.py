"""A proven limit on how far any plan can lower the largest eigenvalue of an undirected network.

For any vector x, the eigenvalue after cutting is at least 2 * sum(w_uv x_u x_v) / |x|^2 over the links
that remain. No plan can take more from that sum than the heaviest set of links that the limits allow.
So every x gives a limit, and the search for a good x needs only to be approximate.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..compiled import kernel
from ..network import Network
from .graphs import bridges, live_matrix
from .limits import Limits

_WIDTHS = (0.3, 0.1, 0.03, 0.01, 0.003)


def eigenvalue_limit(network: Network, strengths: Floats, limits: Limits, steps: float) -> float:
    """A value below which no plan within the `limits` can bring the largest eigenvalue."""
    tails, heads, n = network.tails, network.heads, network.n_nodes
    prices = limits.costs / limits.costs.mean()
    budget = limits.budget / limits.costs.mean()
    iterations = int(np.clip(steps / len(_WIDTHS) / (2 * len(tails) + 20 * n), 10, 150))
    strengths = strengths.astype(float)
    vector = np.sqrt(np.bincount(tails, strengths, n) + np.bincount(heads, strengths, n))
    ratios = np.sort(strengths * vector[tails] * vector[heads] / prices)[::-1]
    if ratios[0] == 0:
        return 0.0
    vector /= math.sqrt(ratios[min(limits.expected_cuts, int(np.count_nonzero(ratios)) - 1)])
    loose = limits.allowed if limits.split == "allow" else limits.allowed & ~bridges(network)
    best = 0.0
    for width in _WIDTHS:
        products = strengths * vector[tails] * vector[heads] / prices
        stiffness = np.where(loose & (abs(products - 1) < width / 2), strengths**2 / (prices * width), 0)
        curvature = np.bincount(tails, stiffness * vector[heads] ** 2, n)
        curvature += np.bincount(heads, stiffness * vector[tails] ** 2, n)
        scale = 1 / np.sqrt(1 + curvature / max(best, 2 * strengths.mean()))

        smoothed = partial(_smoothed, tails, heads, strengths, prices, loose, budget, width)
        vector = _maximise(smoothed, vector, scale, (vector @ vector) / strengths.mean(), iterations)
        best = max(best, limit_from(network, strengths, limits, vector))
    return best


def _maximise(
    function: Callable[[Floats], tuple[float, Floats]], start: Floats, scale: Floats, gauge: float, steps: int
) -> Floats:
    """Climb `function`, times `gauge`, in variables divided by `scale`, so that its curvature is even."""
    from scipy.optimize import minimize

    def negated(scaled: Floats) -> tuple[float, Floats]:
        value, slope = function(scaled * scale)
        return -gauge * value, -gauge * slope * scale

    options = {"maxiter": steps, "maxfun": 2 * steps, "maxcor": 6, "ftol": 1e-12, "gtol": 0}
    return np.abs(minimize(negated, start / scale, method="L-BFGS-B", jac=True, options=options).x * scale)


def limit_from(network: Network, strengths: Floats, limits: Limits, vector: Floats) -> float:
    """The limit that one `vector`, with no negative entry, proves."""
    products = strengths * vector[network.tails] * vector[network.heads]
    loose = limits.allowed
    if limits.split != "allow" and np.ptp(limits.costs) == 0:
        # The cuts that split nothing form a matroid: the heaviest lie outside the lightest spanning forest.
        loose = loose & ~_lightest_forest(network, np.where(loose, products, -1))
    gains, costs = products[loose], limits.costs[loose]
    order = np.argsort(-gains / costs)
    # With unequal costs, allowing a part of the last link can only lower the limit.
    taken = np.interp(limits.budget, np.r_[0, np.cumsum(costs[order])], np.r_[0, np.cumsum(gains[order])])
    return max(0.0, float(2 * (products.sum() - taken) / (vector @ vector)))


def _lightest_forest(network: Network, weights: Floats) -> Bools:
    from scipy.sparse import triu
    from scipy.sparse.csgraph import minimum_spanning_tree

    order = np.argsort(weights)
    ranks = np.empty(len(order))
    ranks[order] = np.arange(1, len(order) + 1)
    forest = np.zeros(len(order), dtype=bool)
    forest[order[minimum_spanning_tree(triu(live_matrix(network, ranks))).data.astype(int) - 1]] = True
    return forest


@kernel
def _smoothed(
    tails: Ints,
    heads: Ints,
    strengths: Floats,
    prices: Floats,
    loose: Bools,
    budget: float,
    width: float,
    x: Floats,
) -> tuple[float, Floats]:
    """The limit and its gradient, where links are cut by degrees as their product per price passes 1."""
    total, slope = -budget, np.zeros(len(x))
    for link in range(len(tails)):
        tail, head = tails[link], heads[link]
        product, price = strengths[link] * x[tail] * x[head], prices[link]
        cut = min(max((product / price - 1) / width + 0.5, 0.0), 1.0) if loose[link] else 0.0
        total += product - cut * (product - price) + price * width * cut * (cut - 1) / 2
        slope[tail] += (1 - cut) * strengths[link] * x[head]
        slope[head] += (1 - cut) * strengths[link] * x[tail]
    length = 0.0
    for entry in x:
        length += entry**2
    value = 2 * total / length
    for node in range(len(x)):
        slope[node] = 2 * (slope[node] - value * x[node]) / length
    return value, slope
