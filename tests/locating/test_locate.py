"""What users see: edge cases, invariances, and the parts of a result."""

import itertools
import json
from datetime import date, datetime, timedelta

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import backtrail as bt

NARROW = bt.Spread("gamma(1, 0.2)")
LINE = nx.path_graph(21)
FROM_TEN = {node: 50.0 + abs(node - 10) for node in range(1, 21, 2)}
WORLD = bt.Network.from_networkx(nx.connected_watts_strogatz_graph(200, 4, 0.1, seed=1))


def outbreak(spread=NARROW, seed=0, **options):
    return bt.simulate_cases(WORLD, spread, cases=1, seed=seed, **({"monitors": 0.3, "cutoff": 6} | options))[
        0
    ]


def times_of(readings):
    return {
        n: float(t) if t < np.inf else None for n, t in zip(readings.labels, readings.latest, strict=True)
    }


def test_finds_the_source_and_its_start():
    untied = {node: time + node * 1e-3 for node, time in FROM_TEN.items()}
    found = bt.locate(LINE, untied, spread=NARROW)
    assert found.credible_set(0.9) == [10]
    # Two links of sd 0.2 fix the start to an sd of 0.14.
    assert found.start_interval == pytest.approx((50.01 - 0.24, 50.01 + 0.23), abs=0.08)
    assert found.probabilities.sum() == pytest.approx(1)
    assert found.cannot_tell is None
    assert not found.suspect_readings


def test_no_arrival_is_refused():
    with pytest.raises(bt.InputError, match="No watched node has been reached"):
        bt.locate(LINE, {1: None})


@pytest.mark.parametrize("spread", [None, NARROW])
def test_one_reading_alone_says_too_little(spread):
    found = bt.locate(nx.cycle_graph(30), {3: 1.0}, spread=spread)
    assert found.probabilities.max() < 0.15
    assert spread is None or "too little" in found.cannot_tell


@pytest.mark.parametrize("method", ["bayes", "simulated"])
def test_interchangeable_nodes_tie_and_it_says_so(method):
    square = [("a", "x"), ("x", "b"), ("a", "y"), ("y", "b")]
    found = bt.locate(bt.Network.from_links(square), {"a": 1.0, "b": 1.0}, spread=NARROW, method=method)
    assert found.tied == ["x", "y"]
    assert found.rank("y") == 1.5
    assert "2 nodes tie" in found.summary()[0]


def test_readings_in_separate_components_get_no_confident_answer():
    found = bt.locate(nx.disjoint_union(nx.path_graph(4), nx.path_graph(4)), {0: 1.0, 4: 1.0}, spread=NARROW)
    assert found.probabilities[:4].sum() == pytest.approx(0.5, abs=0.01)
    assert any("No route leads" in line for line in found.summary())


def test_a_network_without_links_points_to_the_reached_node():
    assert bt.locate(bt.Network.from_links([], nodes="abc"), {"b": 1.0}).best == "b"


def test_a_source_read_with_all_its_neighbours_is_nearly_certain():
    spread = bt.Spread("exponential(1)")
    times = bt.simulate(WORLD, spread, source=7, runs=1).times[0]
    watched = {7, *np.flatnonzero(WORLD.matrix()[[7]].toarray()[0]), *range(0, 200, 20)}
    assert (
        bt.locate(WORLD, {int(node): float(times[node]) for node in watched}, spread=spread).probability(7)
        > 0.85
    )


@pytest.mark.parametrize(("spread", "factor"), [(NARROW, 1), (None, 1), (None, 3600), (None, 1 / 7)])
def test_the_clock_and_the_order_of_rows_change_nothing(spread, factor):
    readings = outbreak().readings
    moved = {n: t and factor * t + 1234.5 for n, t in reversed(times_of(readings).items())}
    before = bt.locate(WORLD, readings, spread=spread)
    after = bt.locate(WORLD, bt.Readings(moved, as_of=factor * readings.as_of + 1234.5), spread=spread)
    np.testing.assert_array_equal(after.probabilities, before.probabilities)
    assert after.start == pytest.approx(factor * before.start + 1234.5)


def test_the_number_of_threads_changes_nothing(monkeypatch):
    answers = []
    for threads in "1", "3":
        monkeypatch.setenv("BACKTRAIL_THREADS", threads)
        found = bt.locate(WORLD, outbreak().readings)
        answers.append(np.r_[found.probabilities, found.reached])
    np.testing.assert_array_equal(*answers)


def test_dates_give_a_start_date():
    days = {
        node: date(1861, 11, 1) + timedelta(7 * (time - 50) + node % 3) for node, time in FROM_TEN.items()
    }
    found = bt.locate(LINE, days, spread=bt.Spread("gamma(7, 1.4)"))
    assert found.best == 10
    assert abs(found.start - date(1861, 11, 1)).days <= 3


def test_timestamps_need_the_unit_of_a_stated_delay():
    stamps = {node: datetime(2024, 5, 1) + timedelta(hours=time) for node, time in FROM_TEN.items()}
    with pytest.raises(bt.InputError, match="needs a unit"):
        bt.locate(LINE, stamps, spread=NARROW)
    found = bt.locate(LINE, stamps, spread=bt.Spread("gamma(1, 0.2)", unit="hours"))
    assert found.best == 10
    assert found.spread.delay.mean == pytest.approx(1 / 24, rel=1e-3)


@pytest.mark.parametrize(
    "spread",
    [
        bt.Spread(stats.lognorm(0.2)),
        bt.Spread("fixed(1)"),
        bt.Spread("uniform(0.8, 1.2)"),
        bt.Spread("weibull(1, 0.2)", 0.95, attempts="repeated"),
        bt.Spread("gamma(1, 0.2)", "unknown", attempts="repeated"),
        bt.Spread("unknown", infectious="fixed(3)"),
        bt.Spread(lag="exponential(0.1)"),
        bt.Spread("gamma(1, 0.2)", lag="unknown"),
    ],
    ids=repr,
)
def test_every_kind_of_spread_is_located_and_carried_on(spread):
    found = bt.locate(LINE, FROM_TEN, spread=spread)
    assert found.best == 10
    assert found.reached_probability(12) > 0.95
    assert not found.spread.unknowns


def test_a_prior_of_zero_rules_a_node_out():
    assert bt.locate(LINE, FROM_TEN, spread=NARROW, prior={8: 1, 9: 1}).probability(10) == 0


def test_the_chance_of_being_reached_follows_the_delay_law():
    """Node 1 began at time 0, so by time 1 each neighbour is reached with chance 1 - 1/e."""
    readings = bt.Readings({1: 0.0}, as_of=1.0)
    found = bt.locate(nx.path_graph(3), readings, spread=bt.Spread("exponential(1)"), prior={1: 1}, effort=9)
    assert found.reached == pytest.approx([1 - 1 / np.e, 1, 1 - 1 / np.e], abs=0.06)


def test_histories_follow_links_and_agree_with_the_readings():
    case = outbreak(cutoff=9)
    found = bt.locate(WORLD, case.readings, spread=NARROW, robust=False)
    indptr, nodes, times, parents = found.posterior.histories
    observed = found.query.observed
    for first, stop in list(itertools.pairwise(indptr))[::20]:
        reached = np.full(WORLD.n_nodes, np.inf)
        reached[nodes[first:stop]] = times[first:stop]
        np.testing.assert_allclose(reached[observed.nodes], observed.latest, atol=1e-3)
        assert parents[first] == -1
        for node, parent in zip(nodes[first:stop], parents[first:stop], strict=True):
            assert parent < 0 or (WORLD.links_between(parent, node) >= 0 and reached[parent] < reached[node])


def test_the_result_as_a_frame_and_as_json():
    found = bt.locate(LINE, FROM_TEN)
    assert found.to_frame().columns == ["node", "rank", "probability", "reached"]
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["candidates"][0]["node"] == 10


def test_a_large_network_is_searched_locally():
    grid = bt.Network.from_networkx(nx.convert_node_labels_to_integers(nx.grid_2d_graph(100, 100)))
    cases = bt.simulate_cases(grid, NARROW, cases=6, monitors=0.2, cutoff=7, seed=1)
    results = [(bt.locate(grid, case.readings, spread=NARROW), case.sources[0]) for case in cases]
    assert all(found.rank(source) <= 4 for found, source in results)
    assert any("nearest nodes were weighed" in line for line in results[0][0].summary())


def test_the_90_percent_set_holds_the_source_about_that_often():
    spread = bt.Spread("normal(1, 0.5)")
    cases = bt.simulate_cases(WORLD, spread, cases=80, monitors=0.2, cutoff=3, seed=2)
    results = [(bt.locate(WORLD, case.readings, spread=spread), case.sources[0]) for case in cases]
    assert np.mean([source in found.credible_set(0.9) for found, source in results]) >= 0.83
    claimed = np.mean([found.probability(found.best) for found, _ in results])
    assert np.mean([found.best == source for found, source in results]) == pytest.approx(claimed, abs=0.14)
