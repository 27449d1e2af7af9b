"""Unknown spreads, wrong readings, case lists, several sources and the check of fit."""

import json

import networkx as nx
import numpy as np
import polars as pl
import pytest
from locating.test_locate import FROM_TEN, LINE, NARROW, WORLD, outbreak, times_of

import backtrail as bt


def holds(interval, value, slack=0.15):
    return interval.low * (1 - slack) <= value <= interval.high * (1 + slack)


@pytest.mark.parametrize(("variability", "transmission"), [(0.25, 1.0), (0.8, 1.0), (0.25, 0.7)])
def test_an_unknown_spread_is_inferred(variability, transmission):
    spread = bt.Spread(f"gamma(3, {3 * variability})", transmission)
    inferred = bt.locate(WORLD, outbreak(spread, monitors=1.0, cutoff=30, seed=3).readings).parameters
    assert holds(inferred["mean delay"], 3)
    assert holds(inferred["variability"], variability, slack=0.3)
    assert holds(inferred["transmission"], transmission)


def test_what_is_stated_is_not_inferred():
    found = bt.locate(LINE, FROM_TEN, spread=bt.Spread("gamma(1, 0.2)", "unknown"))
    assert list(found.parameters) == ["transmission", "dispersion"]


@pytest.mark.parametrize("spread", [NARROW, None])
@pytest.mark.parametrize("wrong", [{19: 45.0}, {19: 51.3}, {5: 58.0}, {13: None}], ids=str)
def test_one_wrong_reading_is_named_and_decides_nothing(wrong, spread):
    found = bt.locate(LINE, FROM_TEN | wrong, spread=spread)
    assert found.best == 10
    assert list(found.suspect_readings) == list(wrong) or (spread is None and not found.suspect_readings)


def test_a_wrong_direction_decides_nothing():
    via = {node: node + (1 if node < 10 else -1) for node in FROM_TEN} | {15: 16}
    assert bt.locate(LINE, bt.Readings(FROM_TEN, via=via), spread=NARROW).best == 10


def test_rounded_times_are_noticed():
    readings = outbreak().readings
    rounded = {node: time and float(round(time)) for node, time in times_of(readings).items()}
    assert any("grid of 1" in line for line in bt.locate(WORLD, rounded, spread=NARROW).summary())


@pytest.mark.parametrize("seed", range(4))
def test_coarse_times_are_not_taken_for_an_instant_spread_along_missing_links(seed):
    network = bt.Network.from_networkx(nx.barabasi_albert_graph(400, 3, seed=1))
    (case,) = bt.simulate_cases(network, NARROW, cases=1, monitors=0.3, cutoff=3.2, seed=seed)
    rounded = {node: time and float(round(time)) for node, time in times_of(case.readings).items()}
    found = bt.locate(network, rounded, method="simulated")
    assert holds(found.parameters["mean delay"], 1, slack=0.5)


def test_a_source_that_broadcasts_is_found_on_a_partial_network():
    rng, graph = np.random.default_rng(0), nx.gnm_random_graph(2000, 600, seed=0)
    followers = {hub: rng.choice(range(10, 2000), 40, replace=False).tolist() for hub in range(10)}
    graph.add_edges_from((hub, node) for hub, nodes in followers.items() for node in nodes)
    cases = {*followers[3][:10], *rng.choice(range(10, 2000), 25).tolist()}
    found = bt.locate(
        graph, bt.Readings({node: rng.lognormal(0, 2) for node in cases}, unlisted="unreported")
    )
    assert found.best == 3
    assert found.cannot_tell is None


def test_a_random_list_of_cases_gives_cannot_tell():
    rng = np.random.default_rng(0)
    cases = {node: rng.random() for node in rng.choice(WORLD.labels, 40, replace=False).tolist()}
    assert bt.locate(WORLD, bt.Readings(cases, unlisted="unreported")).cannot_tell


def test_the_share_of_cases_listed_is_inferred():
    case = outbreak(monitors=0.5, seed=4)
    listed = {node: time for node, time in times_of(case.readings).items() if time}
    found = bt.locate(
        WORLD, bt.Readings(listed, as_of=case.readings.as_of, unlisted="unreported"), spread=NARROW
    )
    assert found.rank(case.sources[0]) <= 3
    assert holds(found.parameters["reporting"], 0.5)


def test_a_missing_link_is_allowed_for():
    broken = nx.path_graph(21)
    broken.remove_edge(18, 19)
    assert bt.locate(broken, FROM_TEN, spread=NARROW).best == 10


def from_two_sources():
    ring = nx.cycle_graph(60)
    hops = {node: min(abs(node - 10), abs(node - 40)) for node in range(1, 60, 2)}
    return ring, bt.Readings({n: h + 0.01 * n / 60 if h < 8 else None for n, h in hops.items()}, as_of=8.0)


@pytest.mark.parametrize("sources", [2, "auto"])
def test_several_sources_get_a_shortlist_each(sources):
    found = bt.locate(*from_two_sources(), spread=NARROW, sources=sources)
    assert sorted(found.sources) == [10, 40]
    assert sorted(next(iter(shortlist)) for shortlist in found.shortlists) == [10, 40]
    assert found.source_counts[2] > 0.8
    assert found.probability(40) > 0.8


@pytest.mark.parametrize("spread", [NARROW, None])
def test_two_outbreaks_give_no_confident_single_answer(spread):
    found = bt.locate(*from_two_sources(), spread=spread)
    assert found.probabilities.max() < 0.55
    assert "2 sources" in found.summary()[0]


@pytest.mark.parametrize("spread", [NARROW, None])
def test_shuffled_times_give_cannot_tell_and_flat_probabilities(spread):
    times = times_of(outbreak(cutoff=None).readings)
    shuffled = dict(zip(times, np.random.default_rng(0).permutation(list(times.values())), strict=True))
    found = bt.locate(WORLD, shuffled, spread=spread)
    assert "do not look like a spread" in found.cannot_tell
    assert found.probabilities.max() < 0.05


@pytest.mark.parametrize(
    ("name", "worst"), [("covid-2020-air", 2), ("h1n1-2009-air", 3), ("measles-1861-hagelloch", 5)]
)
def test_real_outbreaks_with_the_source_hidden(data, name, worst):
    folder = data / "outbreaks" / name
    truth = json.loads((folder / "truth.json").read_text())
    times = pl.read_csv(folder / "readings.csv", infer_schema=False).filter(pl.col("node") != truth["source"])
    network = bt.read_network(folder / "network.csv", weights=truth["weight_means"])
    found = bt.locate(network, bt.Readings(times.rows(), as_of=truth["as_of"]))
    assert found.rank(truth["source"]) <= worst
    assert truth["source"] in found.credible_set(0.9)


def test_a_source_that_reported_long_before_the_rest_is_believed(data):
    folder = data / "outbreaks" / "h1n1-2009-air"
    readings = bt.read_readings(folder / "readings.csv", as_of="2009-08-02")
    found = bt.locate(bt.read_network(folder / "network.csv", weights="flow"), readings)
    assert found.best == "Mexico"
    assert "Mexico" not in found.suspect_readings


def test_the_chance_of_a_repeated_attempt_is_inferred():
    case = outbreak(bt.Spread("gamma(1, 0.2)", 0.2, attempts="repeated"), monitors=1.0, cutoff=60)
    found = bt.locate(WORLD, case.readings, spread=bt.Spread("gamma(1, 0.2)", "unknown", attempts="repeated"))
    assert holds(found.parameters["transmission"], 0.2)


def test_the_one_reading_without_a_direction_points_to_itself():
    """Otherwise it could as well have come from any of the unwatched nodes behind it."""
    times = {node: node * 1.01 for node in range(10, 21)}
    readings = bt.Readings(times, via={node: node - 1 for node in range(11, 21)})
    assert bt.locate(LINE, readings, spread=NARROW).probability(10) == pytest.approx(11 / 21, abs=0.1)
