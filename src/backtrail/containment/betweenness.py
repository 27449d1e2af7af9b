"""The baselines: edge betweenness, and chance."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..betweenness import search_cost
from ..compiled import kernel
from ..errors import check_count
from ..network import Adjacency, Network
from ..parallel import spans, thread_map
from .cuts import STEPS_A_CALL, Cuts
from .graphs import links_out
from .model import CHOOSING
from .problem import Problem

_FEWEST_SOURCES = 32
_MOST_PATHS = 1e290  # Across a large grid there are more than a float can count.


def at_random(problem: Problem) -> Ints:
    """Cut links in a random order."""
    cuts = Cuts(problem.network, problem.limits)
    cuts.take(np.random.default_rng([problem.seed, CHOOSING]).random(problem.network.n_links))
    return cuts.links


def betweenness(problem: Problem, *, rescore: bool = True, sources: int | str | None = None) -> Ints:
    """Cut the link on the most shortest paths, counted in hops.

    Parameters
    ----------
    rescore
        Score the links again after each cut, or else only once.
    sources
        From how many random nodes to count paths each time, or ``"all"``, which costs nodes x links a
        cut. By default, as many as `effort` allows; where that is few, links are cut in batches.
    """
    network, n = problem.network, problem.network.n_nodes
    rounds = max(problem.limits.expected_cuts, 1) if rescore else 1
    if sources is None:
        searches = int(problem.steps / search_cost(network)) + 1
        count = min(n, max(_FEWEST_SOURCES, searches // rounds))
        rounds = min(rounds, max(1, searches // count))
    else:
        count = n if sources == "all" else min(n, check_count("sources", sources))
    random = np.random.default_rng([problem.seed, CHOOSING])

    def score(live: Bools) -> Floats:
        chosen = np.arange(n) if count == n else random.choice(n, count, replace=False)
        # Rounding lets links that are alike by symmetry tie, whatever the order of the sums.
        return edge_betweenness(network, live, chosen).astype(np.float32)

    return Cuts(network, problem.limits).grow(score, rounds, "Cutting links")


def edge_betweenness(network: Network, live: Bools, sources: Ints) -> Floats:
    """For each live link, its share of the shortest paths from `sources` to all nodes, summed.

    On an undirected network a path counts for more the further a link is from its source, and twice
    at its far end. Over all sources that changes nothing, but a sample no longer favours its own links.
    """
    rows, total = links_out(network), np.zeros(network.n_links)
    size = int(min(STEPS_A_CALL / search_cost(network), len(sources) / 2)) + 1
    parts = [sources[first:stop] for first, stop in spans(len(sources), size)]
    for first, stop in spans(len(parts), 16):
        total += sum(
            thread_map(lambda part: _brandes(rows, live, part, not network.directed), parts[first:stop])
        )
    return total


@kernel
def _brandes(rows: Adjacency, live: Bools, sources: Ints, tilted: bool) -> Floats:
    n, totals = len(rows.indptr) - 1, np.zeros(len(live))
    hops, queue = np.full(n, -1, np.int32), np.empty(n, np.int32)
    paths, beyond = np.empty(n), np.empty(n)
    steps, stops = np.empty(len(rows.nodes), np.int32), np.zeros(n + 1, np.int32)
    for source in sources:
        hops[source], paths[source], queue[0] = 0, 1.0, source
        front, size, used = 0, 1, 0
        while front < size:
            node = queue[front]
            for entry in range(rows.indptr[node], rows.indptr[node + 1]):
                other = rows.nodes[entry]
                if hops[other] < 0 and live[rows.arcs[entry]]:
                    hops[other], paths[other], queue[size] = hops[node] + 1, 0.0, other
                    size += 1
                if hops[other] > hops[node] and live[rows.arcs[entry]]:
                    paths[other] += min(paths[node], _MOST_PATHS)
                    steps[used] = entry
                    used += 1
            front += 1
            stops[front] = used
        for place in range(size - 1, -1, -1):
            node = queue[place]
            own, tilt = (1 / (hops[node] + 1), 2 * hops[node] + 1) if tilted else (1.0, 1)
            hops[node], beyond[node] = -1, 0.0
            for entry in steps[stops[place] : stops[place + 1]]:
                other = rows.nodes[entry]
                carried = min(paths[node], _MOST_PATHS) / paths[other] * (own + beyond[other])
                totals[rows.arcs[entry]] += carried * tilt
                beyond[node] += carried
    return totals
