"""Methods that compare a node's distances to the reached nodes: TRBS, Pearson, Jordan, effective distance."""

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...errors import check_choice
from ...network import Adjacency, Network
from ..query import Estimate, Query
from .common import answer, check_work, timed_arrivals
from .delays import link_delays, relative_delays
from .distances import Distances, distances_to, search_work
from .snapshot import induced, reached_nodes


def trbs(query: Query, *, rule_out_silent: bool = False) -> Estimate:
    """Time-reversal backward spreading: minus the variance of the start times that the readings imply.

    Shen, Cao, Wang, Di and Stanley, Phys. Rev. E 93, 032301 (2016).
    """
    arrivals = timed_arrivals(query)
    delays = link_delays(query, arrivals)
    found = _measure(query, arrivals.nodes, delays.lengths, arrivals.times)
    pace, spread = delays.per_length, arrivals.times.var()
    variance = spread - 2 * pace * found.covariance + pace**2 * found.variance
    unit = spread + delays.typical**2  # Rounding, so that cancellation does not break ties.
    scores = np.where(found.complete, -unit * (variance / unit).round(11), -np.inf)
    return answer(query, scores, arrivals.notes + delays.notes, silent=rule_out_silent)


def pearson(query: Query, *, directions: bool = False, rule_out_silent: bool = False) -> Estimate:
    """The correlation of arrival time with distance, or 0 where that is undefined.

    With `directions`, keep only the nodes that are nearer to most informers than to the monitors
    they informed. Xu, Teng, Zhou, Peng, Zhang and Zhang, Physica A 527, 121267 (2019).
    """
    arrivals, lengths = timed_arrivals(query), relative_delays(query).lengths
    found = _measure(query, arrivals.nodes, lengths, arrivals.times)
    possible, notes = found.complete, arrivals.notes
    if directions:
        agreeing = possible & _upstream(query, lengths)
        if agreeing.any():
            possible = agreeing
        else:
            notes += ("No node agrees with most of the directions, so they were not used.",)
    scores = np.where(possible, found.correlation(arrivals.times), -np.inf)
    return answer(query, scores, notes, silent=rule_out_silent)


def jordan(
    query: Query, *, within: str = "network", break_ties: bool = False, rule_out_silent: bool = False
) -> Estimate:
    """The Jordan centre: minus the largest distance to a reached node.

    Paths run `within` the whole ``"network"``, or only the ``"reached"`` nodes. With `break_ties`,
    the smaller sum of distances wins a tie. Zhu and Ying, IEEE/ACM Trans. Netw. 24, 408 (2016).
    """
    check_choice("within", within, ("network", "reached"))
    network, reached, lengths = query.network, reached_nodes(query), relative_delays(query).lengths
    candidates: Ints = np.arange(network.n_nodes)
    incoming, targets = network.incoming, reached
    if within == "reached":
        candidates, incoming = reached, induced(incoming, reached)
        targets = np.arange(len(reached), dtype=np.int32)
    found = _measure(query, targets, lengths, incoming=incoming)
    radius = found.largest
    if break_ties:
        radius = radius + 1e-4 * found.mean if len(lengths) else radius + found.mean / (1 + radius)
    scores = np.full(network.n_nodes, -np.inf)
    scores[candidates] = np.where(found.complete, -radius, -np.inf)
    return answer(query, scores, (), silent=rule_out_silent)


def effective_distance(query: Query, *, rule_out_silent: bool = False) -> Estimate:
    """The correlation of arrival time with effective distance; without times, minus its root mean square.

    Brockmann and Helbing, Science 342, 1337 (2013).
    """
    lengths = effective_lengths(query.network)
    if query.observed.timed.any():
        arrivals = timed_arrivals(query)
        found = _measure(query, arrivals.nodes, lengths, arrivals.times)
        scores, notes = found.correlation(arrivals.times), arrivals.notes
    else:
        found = _measure(query, reached_nodes(query), lengths)
        scores, notes = -np.sqrt(found.mean**2 + found.variance), ()
    return answer(query, np.where(found.complete, scores, -np.inf), notes, silent=rule_out_silent)


def effective_lengths(network: Network) -> Floats:
    """For each arc, 1 - ln of its share of the flow out of its tail.

    A probability counts as a flow, a delay as the inverse of one, and without weights flows are equal.
    """
    weights = network.known_weights()
    flows = np.ones(len(network.arc_links)) if weights is None else weights[network.arc_links]
    if network.weight_meaning == "delay":
        flows = 1 / np.maximum(flows, 1e-12 * flows.max(initial=1e-200))
    outflows = np.bincount(network.arc_tails, flows)[network.arc_tails]
    return 1 + np.log(np.divide(outflows, flows, out=np.full(len(flows), np.inf), where=flows > 0))


def _measure(
    query: Query,
    targets: Ints,
    lengths: Floats,
    times: Floats | None = None,
    incoming: Adjacency | None = None,
) -> Distances:
    incoming = incoming or query.network.incoming
    check_work(query, search_work(incoming, len(targets), lengths), "bayes or lpsi")
    return distances_to(incoming, targets, lengths, times)


def _upstream(query: Query, lengths: Floats) -> Bools:
    """Which nodes are nearer to the informer than to the monitor, for most monitors that name one."""
    seen, incoming = query.observed, query.network.incoming
    pairs = np.stack([seen.via, seen.nodes], axis=1)[seen.via >= 0]
    check_work(query, 2 * len(pairs) * len(incoming.nodes) * 8, "pearson without directions")
    votes = np.zeros(query.network.n_nodes)
    for pair in pairs:
        informer, monitor = (distances_to(incoming, pair[end : end + 1], lengths) for end in (0, 1))
        votes += informer.complete & (informer.mean < monitor.mean)
    return 2 * votes > len(pairs)
