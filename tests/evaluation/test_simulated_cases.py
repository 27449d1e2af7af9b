"""Simulated cases, against what the scenario implies."""

import networkx as nx
import numpy as np
import pytest
from scipy.stats import chisquare, kstest

import backtrail as bt

RING = bt.Network.from_networkx(nx.cycle_graph(20))
STEP = bt.Spread(delay=1)


def hops(one, other):
    return min((one - other) % 20, (other - one) % 20)


def test_readings_show_the_true_spread_up_to_the_cutoff():
    cases = bt.simulate_cases(RING, STEP, cases=15, cutoff=[2.5, 6.5], directions=True, sources=2)
    assert [case.cutoff for case in cases] == [2.5] * 15 + [6.5] * 15
    for case in cases:
        given = case.readings
        away = {node: min(hops(node, source) for source in case.sources) for node in range(20)}
        assert len(given) == 6
        assert given.as_of == pytest.approx(case.start + case.cutoff)
        expected = [case.start + away[node] if away[node] < case.cutoff else np.inf for node in given.labels]
        assert given.latest == pytest.approx(expected)
        assert set(given.via) == {node for node in given.labels if 0 < away[node] < case.cutoff}
        assert all(away[informer] == away[node] - 1 for node, informer in given.via.items())


def test_a_snapshot_lists_every_node_without_times():
    case = bt.simulate_cases(RING, STEP, snapshot=True, cutoff=3)[0]
    seen = case.readings.on(RING)
    assert seen.reached.tolist() == [hops(node, case.source) <= 3 for node in range(20)]
    assert not seen.timed.any()


def test_sources_are_even_among_those_that_reach_a_monitor():
    cases = bt.simulate_cases(RING, STEP, cases=600, monitors=[10], cutoff=3.5, hide_source=True)
    sources, counts = np.unique([case.source for case in cases], return_counts=True)
    assert sources.tolist() == [7, 8, 9, 11, 12, 13]
    assert chisquare(counts).pvalue > 0.001


def test_reports_lag_behind_arrivals():
    cases = bt.simulate_cases(RING, bt.Spread(delay=1, lag="exponential(2)"), cases=400, monitors=[0])
    lags = [case.readings.latest[0] - case.start - hops(0, case.source) for case in cases]
    assert kstest(lags, "expon", args=(0, 2)).pvalue > 0.001


def test_a_case_does_not_depend_on_the_others():
    def marks(cases):
        return [case.readings.on(RING).fingerprint for case in cases]

    few = marks(bt.simulate_cases(RING, cases=3, cutoff=4))
    assert few == marks(bt.simulate_cases(RING, cases=5, cutoff=[1, 4])[5:8])
    assert len({*few, *marks(bt.simulate_cases(RING, cases=3, cutoff=4, seed=1))}) == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"monitors": 30}, "monitors must be a share"),
        ({"monitors": 1}, "monitors must be a share"),
        ({"monitors": []}, "monitors must be a share"),
        ({"monitors": [99]}, "monitor 99 is not in the network"),
        ({"cutoff": [1, -1]}, "cutoff must be"),
        ({"cutoff": []}, "cutoff must be"),
        ({"cases": 0}, "cases must be"),
        ({"sources": 21}, "only 20 nodes"),
        ({"snapshot": True}, "--cutoff"),
        ({"spread": bt.Spread(delay="unknown")}, "cannot be 'unknown'"),
        ({"spread": STEP, "cutoff": 0.5, "hide_source": True}, "No monitor was reached"),
    ],
)
def test_impossible_scenarios_are_refused(options, message):
    with pytest.raises(bt.InputError, match=message):
        bt.simulate_cases(RING, **options)[0]
