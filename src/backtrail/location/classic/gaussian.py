"""The Gaussian likelihood on each candidate's shortest-path tree: LPTV, GMLA and the direction-induced form.

The textbook factors a covariance matrix for each candidate, at a cost cubic in the monitors. But
delays add along a tree, so the same number follows from merging sibling estimates from the leaves
up, as in Felsenstein's independent contrasts, at a cost linear in the tree.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import inlined, kernel
from ...errors import check_count
from ...network import Adjacency, Network
from ..query import Estimate, Query
from .common import Arrivals, answer, check_work, ruled_out, score_in_parts, timed_arrivals
from .delays import Delays, link_delays
from .distances import distances_to
from .trees import NO_INFORMERS, OUTSIDE, Tree, grow

_USUAL_CLIMB = 100


class _Evidence(NamedTuple):
    """Each monitor's time and its variance, and each node's informer as `grow` takes them."""

    monitors: Ints
    times: Floats
    noise: Floats
    informers: Ints


def lptv(query: Query, *, rule_out_silent: bool = False) -> Estimate:
    """The log-likelihood of the differences between arrival times, for Gaussian delays on a tree.

    Pinto, Thiran and Vetterli, Phys. Rev. Lett. 109, 068702 (2012), without directions.
    """
    arrivals = timed_arrivals(query)
    delays = link_delays(query, arrivals)
    scores = _score_all(query, arrivals, delays, NO_INFORMERS)
    return answer(query, scores, arrivals.notes + delays.notes, silent=rule_out_silent)


def direction_induced(query: Query, *, rule_out_silent: bool = False) -> Estimate:
    """As `lptv`, on trees that enter each monitor only from the neighbour that informed it.

    After Yang, Yang, Peng and others, Knowledge-Based Systems 195, 105674 (2020).
    """
    seen, arrivals = query.observed, timed_arrivals(query)
    delays = link_delays(query, arrivals)
    informers = np.full(query.network.n_nodes, -1, np.int32)
    informers[seen.nodes] = seen.via
    scores, notes = _score_all(query, arrivals, delays, informers), arrivals.notes + delays.notes
    if informers.max() < 0:
        notes += ("No reading has a direction (via), so this is the same as lptv.",)
    elif scores.max() == -np.inf:
        scores = _score_all(query, arrivals, delays, NO_INFORMERS)
        notes += ("The directions (via) rule out every node, so they were not used; this is lptv.",)
    return answer(query, scores, notes, silent=rule_out_silent)


def gmla(query: Query, *, earliest: int | None = None, rule_out_silent: bool = False) -> Estimate:
    """Climb the score of `lptv` from the first monitor, using only the `earliest` monitors.

    By default their number is the square root of the number of nodes. Nodes that the climb never
    scores tie for last place. Paluch, Lu, Suchecki, Szymański and Hołyst, Sci. Rep. 8, 2508 (2018).
    """
    network, arrivals = query.network, timed_arrivals(query)
    kept = round(math.sqrt(network.n_nodes)) if earliest is None else check_count("earliest", earliest)
    delays = link_delays(query, arrivals)
    arrivals = arrivals.take(slice(kept))
    climb = min(network.n_nodes, network.degrees.max() + _USUAL_CLIMB)
    check_work(query, climb * _work_each(network, delays), "bayes, trbs or pearson")
    if len(arrivals.nodes) == 1:
        found = distances_to(network.incoming, arrivals.nodes, delays.lengths)
        scores = np.where(found.complete, -found.mean, -np.inf)
    else:
        score = _scorer(network, arrivals, delays, NO_INFORMERS)
        start = _foot(query, arrivals, delays, score)
        scores = _climb(network.incoming, start, score)
    return answer(query, scores, arrivals.notes + delays.notes, silent=rule_out_silent)


def _foot(query: Query, arrivals: Arrivals, delays: Delays, score: Callable[[Ints], Floats]) -> int:
    """Where the climb starts: the first monitor or, if that cannot be the source, the nearest that can."""
    first, incoming, barred = arrivals.nodes[:1], query.network.incoming, ruled_out(query)
    if first[0] not in barred and np.isfinite(score(first)[0]):
        return int(first[0])
    possible = distances_to(incoming, arrivals.nodes).complete
    possible[barred] = False
    return int(np.argmin(np.where(possible, distances_to(incoming, first, delays.lengths).mean, np.inf)))


def _climb(incoming: Adjacency, node: int, score: Callable[[Ints], Floats]) -> Floats:
    scores = np.full(len(incoming.indptr) - 1, np.nan)
    start, best = np.array([node], np.int32), -np.inf
    while True:
        neighbours = incoming.nodes[incoming.indptr[node] : incoming.indptr[node + 1]]
        if not len(fresh := neighbours[np.isnan(scores[neighbours])]):
            break
        scores[fresh] = score(fresh)
        node = fresh[np.argmax(scores[fresh].round(9))]
        if scores[node] < best - 1e-9 or scores[node] == -np.inf:
            break
        best = scores[node]
    scores[start] = score(start)
    return np.where(np.isnan(scores), -np.inf, scores)


def _score_all(query: Query, arrivals: Arrivals, delays: Delays, informers: Ints) -> Floats:
    network = query.network
    check_work(query, network.n_nodes * _work_each(network, delays), "bayes, trbs or pearson")
    return _scorer(network, arrivals, delays, informers)(np.arange(network.n_nodes, dtype=np.int32))


def _work_each(network: Network, delays: Delays) -> float:
    return len(network.outgoing.nodes) * (8 if len(delays.lengths) else 1)


def _scorer(
    network: Network, arrivals: Arrivals, delays: Delays, informers: Ints
) -> Callable[[Ints], Floats]:
    """A function from candidates to their scores."""
    outgoing, lengths = network.outgoing, delays.lengths
    noise = delays.noise + arrivals.widths**2 / 12  # A time is uniform in its range.
    evidence = _Evidence(arrivals.nodes, arrivals.times, noise, informers)

    def part(roots: Ints) -> Floats:
        tree = Tree.room(outgoing, lengths)
        return _scores(outgoing, lengths, delays.means, delays.variances, evidence, roots, tree)

    return lambda roots: score_in_parts(part, roots, _work_each(network, delays))


@kernel
def _scores(
    outgoing: Adjacency,
    lengths: Floats,
    means: Floats,
    variances: Floats,
    evidence: _Evidence,
    roots: Ints,
    tree: Tree,
) -> Floats:
    monitors, times, noise, informers = evidence
    watched, beliefs = np.zeros(len(tree.above), np.bool_), np.full((len(tree.above), 2), np.inf)
    for node in monitors:
        watched[node] = True
    scores = np.full(len(roots), -np.inf)
    for i, root in enumerate(roots):
        if len(informers) and informers[root] >= 0:
            continue
        size = grow(outgoing, lengths, informers, watched, len(monitors), root, tree)
        if _holds(tree, monitors):
            for k, node in enumerate(monitors):
                beliefs[node, 0], beliefs[node, 1] = times[k], noise[k]
            scores[i] = _fold(tree, size, means, variances, beliefs)
    return scores


@inlined
def _holds(tree: Tree, nodes: Ints) -> bool:
    deepest = -1
    for i in range(len(nodes)):
        deepest = max(deepest, tree.above[nodes[i]])
    return deepest != OUTSIDE


@inlined
def _fold(tree: Tree, size: int, means: Floats, variances: Floats, beliefs: Floats) -> float:
    """Pass each node's estimated time and its variance to its parent, scoring each disagreement.

    A node of which nothing is known has an infinite variance. All nodes are left so.
    """
    misfit, log_determinant, product = 0.0, 0.0, 1.0
    for position in range(size - 1, 0, -1):
        node = np.uint32(tree.order[position])
        if beliefs[node, 1] == np.inf:
            continue
        parent, arc = np.uint32(tree.order[tree.above[node]]), tree.arcs[node] if len(means) > 1 else 0
        time, variance = beliefs[node, 0] - means[arc], beliefs[node, 1] + variances[arc]
        beliefs[node, 1] = np.inf
        if beliefs[parent, 1] == np.inf:
            beliefs[parent, 0], beliefs[parent, 1] = time, variance
            continue
        gap, total = time - beliefs[parent, 0], variance + beliefs[parent, 1]
        share = beliefs[parent, 1] / total
        beliefs[parent, 0] += share * gap
        beliefs[parent, 1] = share * variance
        misfit += gap * gap / total
        product *= total
        if not 1e-100 < product < 1e100:  # One logarithm for many factors.
            log_determinant, product = log_determinant + math.log(product), 1.0
    beliefs[tree.order[0], 1] = np.inf
    return -(misfit + log_determinant + math.log(product)) / 2
