"""Networks so large that only a region is weighed."""

import re

import networkx as nx
import numpy as np
import pytest

import backtrail as bt

NORMAL = bt.Spread("normal(1, 0.5)")


def located(graph, spread, given, cutoff, cases):
    network = bt.Network.from_networkx(graph)
    cases = bt.simulate_cases(network, spread, cases=cases, monitors=0.1, cutoff=cutoff, seed=4)
    return [(bt.locate(network, case.readings, spread=given), case.sources[0]) for case in cases]


def coverage(results):
    return np.mean([source in found.credible_set(0.9) for found, source in results])


def test_hubs_do_not_make_an_unknown_spread_look_erratic():
    results = located(nx.barabasi_albert_graph(40_000, 3, seed=0), NORMAL, None, cutoff=4, cases=12)
    medians = {
        name: np.median([found.parameters[name].median for found, _ in results])
        for name in ("mean delay", "variability", "transmission")
    }
    assert medians == pytest.approx({"mean delay": 1, "variability": 0.5, "transmission": 1}, abs=0.25)


def test_a_spread_through_a_dense_core_may_have_come_from_far_away():
    graph = nx.barabasi_albert_graph(8_000, 10, seed=0)
    spread = bt.Spread("exponential(1)")
    results = located(graph, spread, spread, cutoff=0.35, cases=12)
    assert coverage(results) >= 0.8


def test_the_share_left_for_other_nodes_is_the_one_stated():
    [(found, _)] = located(nx.barabasi_albert_graph(8_000, 3, seed=0), NORMAL, NORMAL, cutoff=4, cases=1)
    weighed, left = re.search(r"The (\d+) nearest nodes .* about (\d+)%", " ".join(found.summary())).groups()
    assert np.sort(found.probabilities)[: -int(weighed)].sum() == pytest.approx(int(left) / 100, abs=0.01)


def test_the_set_allows_for_more_erratic_delays_than_the_chains_found():
    graph = nx.random_geometric_graph(6_000, 0.023, seed=0)
    assert coverage(located(graph, bt.Spread("exponential(1)"), None, cutoff=4, cases=30)) >= 0.85
