"""The measures against hand-worked answers, and the verb as users call it."""

import json
from concurrent.futures import ProcessPoolExecutor
from itertools import permutations
from multiprocessing import get_context
from types import SimpleNamespace

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest, rankdata

import backtrail as bt
from backtrail.evaluation.intervals import bootstrap, wilson
from backtrail.evaluation.measures import chance_within
from backtrail.location.query import Estimate

LINE = bt.Network.from_links(zip("abcd", "bcde", strict=True))
TREE = bt.Network.from_networkx(nx.random_labeled_tree(30, seed=1))
SPREAD = bt.Spread(delay="normal(1, 0.25)")


def model(name, scores, **answer):
    return SimpleNamespace(name=name, locate=lambda query: Estimate(np.array(scores, float), **answer))


def from_sources(*truths):
    return [bt.Case({"a": 1.0, "e": 2.0}, list(sources)) for sources in truths]


def measures(result):
    return dict(result.to_frame().filter(pl.col("measure") != "seconds").select("measure", "value").rows())


def untimed(result):
    return result.per_case.drop("seconds").rows()


@pytest.mark.parametrize("seed", range(5))
def test_ties_count_as_their_average_over_all_orders(seed):
    scores = np.random.default_rng(seed).integers(3, size=5)
    orders = [sorted(order, key=lambda node: -scores[node]) for order in permutations(range(5))]
    for length in range(1, 6):
        expected = [np.mean([node in order[:length] for order in orders]) for node in range(5)]
        assert chance_within(rankdata(-scores), length) == pytest.approx(expected)


def test_measures_of_one_source():
    result = bt.evaluate(LINE, model("m", [5, 0, 1, 5, 1]), cases=from_sources("a", "c"), top_percent=60)
    expected = {"accuracy": 0.25, "top_accuracy": 0.75, "mean_rank": 2.5, "mean_hops": 1.5}
    assert measures(result) == pytest.approx(expected)
    assert result.errors.select("hops", "share").rows() == [(0, 0.25), (1, 0.25), (2, 0.25), (3, 0.25)]
    assert result.per_case.select("case", "source", "best", "ties", "rank").rows() == [
        ("1", "a", "a", 2, 1.5),
        ("2", "c", "a", 2, 3.5),
    ]


def test_measures_of_several_sources():
    methods = [
        model("three", [3, 2, 1, 0, 0], sources=np.array([0, 1, 4])),
        model("two", [3, 2, 1, 0, 0], sources=np.array([0, 4])),
        model("one", [3, 2, 1, 0, 0]),
    ]
    result = bt.evaluate(LINE, methods, cases=from_sources("ae"))
    assert result.per_case["f1"].to_list() == pytest.approx([0.8, 1, 2 / 3])
    assert result.per_case.select("source", "accuracy", "hops").rows()[1:] == [
        ("a; e", 1, 0),
        ("a; e", 0.5, 0.5),
    ]
    assert result.value("three", "f1") == pytest.approx(0.8)


def test_coverage_and_calibration():
    chances = np.array([0.75, 0.2, 0.05, 0, 0])
    result = bt.evaluate(LINE, model("m", chances, probabilities=chances), cases=from_sources(*"aabc"))
    assert (result.value("m", "coverage"), result.value("m", "set_size")) == (0.75, 2)
    assert result.calibration.select("stated", "observed", "cases").rows() == [(0.75, 0.5, 4)]


def test_distance_ignores_direction_and_owns_up_to_no_path():
    network = bt.Network.from_links(map(tuple, ["ab", "cb", "de"]), directed=True)
    result = bt.evaluate(network, model("m", [0, 0, 1, 1, 0]), cases=from_sources("a"))
    assert result.errors.select("hops", "share").rows()[-2:] == [(2, 0.5), (None, 0.5)]
    assert result.value("m", "mean_hops") == 2
    assert "no path" in " ".join(result.summary())


@pytest.mark.parametrize("hits", [0, 7, 40])
def test_wilson_matches_scipy(hits):
    expected = binomtest(hits, 40).proportion_ci(method="wilson")
    assert wilson(1.0 * (np.arange(40) < hits))[1:3] == pytest.approx(tuple(expected), abs=1e-6)


def test_bootstrap_matches_the_normal_interval():
    values = np.random.default_rng(0).normal(5, 2, 2500)
    _, low, high, _ = bootstrap(values)
    assert high - low == pytest.approx(2 * 1.96 * 2 / 50, rel=0.1)
    assert (high + low) / 2 == pytest.approx(values.mean(), abs=0.01)


@pytest.fixture(scope="module")
def sweep():
    return bt.evaluate(TREE, ["lptv", "jordan"], spread=SPREAD, cutoff=[2, None], cases=40)


def test_a_sweep_puts_the_same_cases_to_every_method(sweep):
    cases = bt.simulate_cases(TREE, SPREAD, cutoff=[2, None], cases=40)
    for method in sweep.methods:
        ranks = [
            bt.locate(TREE, case.readings, spread=SPREAD, method=method).rank(case.source) for case in cases
        ]
        assert sweep.per_case.filter(method=method)["rank"].to_list() == ranks
        assert sweep.value(method, "mean_rank", cutoff=2) == pytest.approx(np.mean(ranks[:40]))


def test_the_tables_agree(sweep):
    table = sweep.to_frame()
    assert ((table["low"] <= table["value"]) & (table["value"] <= table["high"])).all()
    gap = sweep.compare("jordan").row(1, named=True)
    assert gap["difference"] == pytest.approx(sweep.value("lptv") - sweep.value("jordan"))
    assert gap["low"] > 0
    assert sweep.errors.filter(method="lptv", hops=0)["share"][1] == pytest.approx(sweep.value("lptv"))
    assert sweep.preview().shape == (4, 7)
    assert "lptv found the source" in repr(sweep)
    assert "ahead of jordan" in sweep._repr_html_()
    assert json.loads(json.dumps(sweep.to_dict(), allow_nan=False))["measures"] == table.to_dicts()


def test_threads_and_processes_change_nothing(sweep, monkeypatch):
    options = {"spread": SPREAD, "cutoff": [2, None], "cases": 40}
    monkeypatch.setenv("BACKTRAIL_THREADS", "3")
    assert untimed(bt.evaluate(TREE, sweep.methods, **options)) == untimed(sweep)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert untimed(bt.evaluate(TREE, sweep.methods, executor=pool, **options)) == untimed(sweep)


def test_a_checkpoint_spares_finished_cases(tmp_path):
    calls = []

    def earliest(network, times):
        calls.append(times)
        return {node: -time for node, time in times.items()}

    first = bt.evaluate(TREE, earliest, cases=9, checkpoint=tmp_path / "job")
    calls.clear()
    assert bt.evaluate(TREE, earliest, cases=9, checkpoint=tmp_path / "job").per_case.equals(first.per_case)
    assert len(calls) == 1  # The untimed first answer.
    with pytest.raises(bt.InputError, match="another job"):
        bt.evaluate(TREE, earliest, cases=9, cutoff=3, checkpoint=tmp_path / "job")


def test_methods_know_only_what_they_are_told():
    heard = {}

    def listen(network, times, spread, start, sources):
        heard.update(spread=spread and spread.to_dict(), start=start, sources=sources)
        return times

    bt.evaluate(TREE, listen, cases=1, sources=2)
    assert heard == {"spread": {"delay": "exponential(1)"}, "start": None, "sources": 2}
    bt.evaluate(TREE, listen, cases=1, tell_spread=False, tell_start=True, tell_sources=False)
    assert heard == {"spread": None, "start": bt.simulate_cases(TREE)[0].start, "sources": "auto"}


def test_one_method_can_enter_under_two_settings():
    methods = {"all": "gmla", "two": {"method": "gmla", "earliest": 2}}
    result = bt.evaluate(TREE, methods, spread=SPREAD, cases=40)
    assert result.value("all") > result.value("two")


def test_hiding_the_source_takes_away_the_easy_answer():
    cases = [bt.Case({"b": 0, "c": 1}, ["b"]), bt.Case({"d": 0}, ["d"])]
    first = {"first": lambda network, times: {min(times, key=times.get): 1}}
    assert bt.evaluate(LINE, first, cases=cases).value("first") == 1
    hidden = bt.evaluate(LINE, first, cases=cases, hide_source=True)
    assert hidden.value("first") == 0
    assert "Cases that show no arrival were left out (1)." in hidden.summary()


def test_a_refusal_counts_as_a_guess_and_is_reported():
    cases = [bt.Case({"a": True}, ["a"]), bt.Case({"a": 1, "e": 1}, ["c"])]
    result = bt.evaluate(LINE, "trbs", cases=cases, spread=SPREAD)
    assert result.per_case.select("best", "accuracy").rows() == [(None, 0.2), ("c", 1)]
    assert "trbs refused 1 of the cases" in " ".join(result.summary())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "trsb"}, "Did you mean 'trbs'"),
        ({"methods": []}, "at least one"),
        ({"methods": ["trbs", "trbs"]}, "Two methods"),
        ({"methods": {"method": "trbs", "colour": 1}}, "refused the first.*colour"),
        ({"snapshot": True, "cutoff": 2}, "needs arrival times"),
        ({"top_percent": 0}, "top_percent"),
        ({"cases": 2.5}, "cases must be"),
        ({"cases": []}, "No case"),
        ({"cases": from_sources("z")}, "'z' is not in the network"),
        ({"cases": from_sources("a"), "cutoff": 2}, "describe cases to simulate"),
        ({"cases": from_sources("a"), "tell_start": True}, "told the start"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(bt.InputError, match=message):
        bt.evaluate(LINE, **{"methods": "trbs", **options})
