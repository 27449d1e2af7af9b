"""The classic methods on the inputs that their papers never met, and users' own methods."""

from datetime import date, datetime, timedelta
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import backtrail as bt
from backtrail.location import METHODS
from backtrail.location.classic import common, distances, searches
from backtrail.location.classic.delays import relative_delays
from backtrail.location.query import Estimate

CLASSIC = [name for name, method in METHODS.items() if method.home.startswith("classic.")]
TIMED = [name for name in CLASSIC if METHODS[name].reads == "times"]
GRID = nx.grid_2d_graph(9, 9)
SOURCE = (3, 5)
HOPS = {node: nx.shortest_path_length(GRID, SOURCE, node) for node in GRID if sum(node) % 3 == 0}
LINE = bt.Network.from_links(zip("abcd", "bcde", strict=True))
SPREAD = bt.Spread(delay="normal(1, 0.25)")


def notes(found):
    return " ".join(found.estimate.notes)


@pytest.mark.parametrize("method", ["lptv", "trbs"])
@pytest.mark.parametrize("pace", [1e-6, 1, 3600])
def test_an_unstated_delay_is_fitted(method, pace):
    found = bt.locate(GRID, {node: pace * hops for node, hops in HOPS.items()}, method=method)
    assert found.tied == [SOURCE]
    assert f"mean of {pace:.3g} a link" in notes(found)


@pytest.mark.parametrize("method", TIMED)
def test_dates_and_timestamps(method):
    days = {node: date(2020, 2, 20) + timedelta(weeks=hops) for node, hops in HOPS.items()}
    stamps = {node: datetime(2020, 2, 20) + timedelta(minutes=hops) for node, hops in HOPS.items()}
    for given, unit in [(days, "weeks"), (stamps, "minutes")]:
        assert bt.locate(GRID, given, spread=bt.Spread(delay=1, unit=unit), method=method).tied == [SOURCE]


@pytest.mark.parametrize("method", TIMED)
def test_arrivals_without_a_time_are_owned_up_to(method):
    found = bt.locate(LINE, {"a": 1, "e": 2, "c": True}, spread=SPREAD, method=method)
    assert "without a time were not used (1)" in notes(found)


@pytest.mark.parametrize("method", sorted({*TIMED} - {"effective-distance"}))
def test_a_snapshot_is_sent_to_methods_that_read_one(method):
    with pytest.raises(bt.InputError, match=r"needs arrival times.*lpsi"):
        bt.locate(LINE, {"a": True, "b": False}, method=method)


@pytest.mark.parametrize("method", CLASSIC)
def test_a_network_without_links(method):
    network = bt.Network.from_links([], nodes="ab")
    assert bt.locate(network, {"b": 3.0}, method=method).tied == ["b"]


@pytest.mark.parametrize("method", sorted({*CLASSIC} - {"lpsi", "netsleuth"}))
def test_arrivals_that_no_one_source_explains_are_refused(method):
    with pytest.raises(bt.InputError, match="bayes"):
        bt.locate(bt.Network.from_links(map(tuple, ["ab", "cd"])), {"a": 1, "d": 2}, method=method)


@pytest.mark.parametrize("method", [*TIMED, "jordan"])
def test_only_a_node_upstream_of_all_arrivals_is_possible(method):
    fork = bt.Network.from_links(map(tuple, ["sa", "ab", "bc", "sd", "de"]), directed=True)
    found = bt.locate(fork, {"c": 3, "e": 2}, spread=SPREAD, method=method)
    assert [node for node in fork.labels if found.score(node) > -np.inf] == ["s"]


@pytest.mark.parametrize("method", [*TIMED, "jordan"])
def test_weights_of_unknown_meaning_are_not_guessed(method):
    with pytest.raises(bt.InputError, match="--weights"):
        bt.locate(bt.Network.from_links([("a", "b", 2.0)]), {"a": 1}, method=method)


@pytest.mark.parametrize(
    ("weights", "spread"),
    [
        ("flow", bt.Spread(delay="exponential(3)")),
        ("delay", bt.Spread(delay="gamma(2, 1)", transmission=0.5, attempts="repeated")),
        ("probability", bt.Spread(delay="gamma(2, 1)", attempts="repeated")),
        ("probability", bt.Spread(delay="gamma(2, 1)")),
    ],
)
def test_link_moments_match_simulation(weights, spread):
    star = bt.Network.from_links([("a", "b", 0.2), ("a", "c", 0.7)], directed=True, weights=weights)
    delays = relative_delays(bt.locate(star, {"a": 0}, spread=spread, method="jordan").query)
    runs = bt.simulate(star, spread, source="a", runs=4000)
    drawn = np.array([time for run in range(4000) if (time := runs.arrivals(run).get("b"))])
    assert delays.means[0] == pytest.approx(drawn.mean(), rel=0.05)
    assert delays.variances[0] == pytest.approx(drawn.var(), rel=0.2)


def test_a_link_that_never_transmits_is_no_path():
    spread = bt.Spread(delay=1, transmission={("a", "b"): 0, ("b", "c"): 1, ("c", "d"): 1, ("d", "e"): 1})
    assert bt.locate(LINE, {"b": 1, "e": 4}, spread=spread, method="lptv").score("a") == -np.inf


@pytest.mark.parametrize("method", CLASSIC)
def test_a_prior_of_zero_rules_a_node_out(method):
    found = bt.locate(LINE, {"b": 2, "c": 1, "d": 2}, method=method, prior={"b": 1, "a": 1})
    assert found.sources == [found.best]
    assert found.best in "ab"
    assert "only to rule out" in notes(found)


@pytest.mark.parametrize("method", [*TIMED, "jordan"])
def test_silent_monitors_can_be_ruled_out(method):
    given = {"b": 2, "c": None, "d": 2}
    assert bt.locate(LINE, given, spread=SPREAD, method=method).score("c") > -np.inf
    assert bt.locate(LINE, given, spread=SPREAD, method=method, rule_out_silent=True).score("c") == -np.inf


def test_gmla_with_one_monitor_ranks_by_distance():
    assert bt.locate(LINE, {"a": 1, "e": 2}, method="gmla", earliest=1).top(5) == list("abcde")


def test_directions_that_contradict_each_other_are_dropped():
    given = bt.Readings({"b": 1, "d": 2}, via={"b": "a", "d": "e"})
    found, plain = (bt.locate(LINE, given, spread=SPREAD, method=m) for m in ("direction-induced", "lptv"))
    assert_array_equal(found.estimate.scores, plain.estimate.scores)
    assert "rule out every node" in notes(found)


def test_pearson_can_filter_by_direction():
    given = bt.Readings({"b": 1, "d": 2}, via={"b": "c", "d": "c"})
    assert bt.locate(LINE, given, method="pearson").tied == ["a", "b"]
    assert bt.locate(LINE, given, method="pearson", directions=True).tied == ["c"]


def test_jordan_can_break_ties_by_total_distance():
    given = dict.fromkeys("abd", True)
    assert bt.locate(LINE, given, method="jordan").tied == ["b", "c"]
    assert bt.locate(LINE, given, method="jordan", break_ties=True).tied == ["b"]


def diamonds(*centres):
    graph = nx.grid_2d_graph(24, 24)
    near = {node for centre in centres for node in nx.ego_graph(graph, centre, 4)}
    return graph, {node: node in near for node in graph}


@pytest.mark.parametrize("method", ["lpsi", "netsleuth"])
@pytest.mark.parametrize("sources", [None, 2, "auto"])
def test_two_separate_outbreaks_have_a_source_each(method, sources):
    spread = bt.Spread(delay="geometric(1.01)")
    found = bt.locate(*diamonds((6, 6), (16, 17)), spread=spread, method=method, sources=sources)
    assert sorted(found.sources) == [(6, 6), (16, 17)]


@pytest.mark.parametrize("method", ["lpsi", "netsleuth"])
def test_two_outbreaks_that_touch(method):
    given, spread = diamonds((7, 12), (16, 12)), bt.Spread(delay="geometric(1.01)")
    assert len(bt.locate(*given, method=method).sources) == 1
    assert len(set(bt.locate(*given, method=method, sources=5).sources)) == 5
    assert sorted(bt.locate(*given, spread=spread, method=method, sources="auto").sources) == [
        (7, 12),
        (16, 12),
    ]


@pytest.mark.parametrize(("method", "instead"), [("lptv", "trbs"), ("rumour-centrality", "lpsi")])
def test_a_job_too_large_is_refused_at_once(method, instead):
    ring = bt.Network.from_arrays(range(90_000), np.arange(90_000), np.roll(np.arange(90_000), 1))
    given = dict.fromkeys(range(90_000 if instead == "lpsi" else 3), 1.0)
    with pytest.raises(bt.InputError, match=rf"very slow.*{instead}.*effort=\) 2"):
        bt.locate(ring, given, spread=SPREAD, method=method)
    assert bt.locate(ring, given, spread=SPREAD, method=instead).rank(1) <= 45_001


@pytest.mark.parametrize("method", ["lptv", "trbs", "jordan", "effective-distance", "rumour-centrality"])
def test_work_in_parts_adds_up(method, monkeypatch):
    given = {node: float(sum(node)) for node in GRID}
    whole = bt.locate(GRID, given, spread=SPREAD, method=method).estimate.scores
    monkeypatch.setattr(common, "_WORK_A_CALL", 1)
    monkeypatch.setattr(searches, "_ARCS_A_CALL", 1)
    monkeypatch.setattr(distances, "MOST_BITS", 3)
    monkeypatch.setattr(distances, "MOST_LANES", 3)
    monkeypatch.setenv("BACKTRAIL_THREADS", "3")
    assert_allclose(bt.locate(GRID, given, spread=SPREAD, method=method).estimate.scores, whole, atol=1e-9)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "lpsi", "alpha": 1},
        {"method": "netsleuth", "beta": 0},
        {"method": "gmla", "earliest": 0},
        {"method": "jordan", "within": "reach"},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(bt.InputError, match=list(options)[1]):
        bt.locate(LINE, {"a": 1}, **options)


def test_a_function_sees_labels_and_is_given_what_it_names():
    def earliest(network, times, silent, via, start, bonus=0):
        assert (network, times, silent, via, start) == (LINE, {"b": 2, "d": 1}, ["a"], {"b": "c"}, 0)
        return {node: bonus - time for node, time in times.items()}

    given = bt.Readings({"a": None, "b": 2, "d": 1}, via={"b": "c"})
    found = bt.locate(LINE, given, method=earliest, start=0, sources=2, bonus=10)
    assert (found.method, found.best, found.score("d"), found.rank("a")) == ("earliest", "d", 9, 4)
    assert "one source only" in notes(found)
    assert "start" not in notes(found)


def test_a_function_may_return_an_array():
    assert bt.locate(LINE, {"a": 1}, method=lambda network, times: network.degrees).tied == ["b", "c", "d"]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda network: {}, "Cannot call"),
        (lambda network, times: None, "must return a mapping"),
        (lambda network, times: [1, 2], "5 scores"),
        (lambda network, times: {"a": "high"}, "must return a mapping"),
        (lambda network, times: {"z": 1}, "'z' is not in the network"),
        (lambda network, times: {"a": np.nan}, "'a' as NaN"),
    ],
)
def test_a_faulty_function_is_explained(function, message):
    with pytest.raises(bt.InputError, match=message):
        bt.locate(LINE, {"a": 1}, method=function)


def test_a_model_is_anything_with_a_name_that_can_locate():
    model = SimpleNamespace(name="last", locate=lambda query: Estimate(np.arange(5.0)))
    found = bt.locate(LINE, {"a": 1}, method=model)
    assert (found.method, found.best) == ("last", "e")
