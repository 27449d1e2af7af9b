"""The verb, against mathematics, a slow twin and EoN."""

import json
import math
import tracemalloc

import EoN
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from simulation import simulation_twins as twins

import backtrail as bt
from backtrail.spread import MOBILITY

LINK = bt.Network.from_links([("a", "b")])
LINE = bt.Network.from_links([("a", "b"), ("b", "c"), ("c", "d")], nodes=["alone"])
KARATE = bt.Network.from_links(nx.karate_club_graph().edges())
SIR = bt.Spread("exponential(1)", infectious="exponential(0.7)")
SPREADS = [
    bt.Spread(),
    bt.Spread(transmission=0.3),
    SIR,
    bt.Spread(1, 0.3, attempts="repeated", infectious=2),
]


def delays_of(spread, network=LINK):
    return bt.simulate(network, spread, source="a", runs=5000).arrival("b")


def assert_follows(sample, law):
    assert stats.kstest(sample, law.cdf).pvalue > 0.001


def assert_share(events, chance):
    assert stats.binomtest(int(events.sum()), len(events), chance).pvalue > 0.001


def test_three_exponential_links_give_a_gamma_delay():
    runs = bt.simulate(LINE, bt.Spread("exponential(0.5)"), source="a", runs=4000)
    assert_follows(runs.arrival("d"), stats.gamma(3, scale=0.5))


def test_a_clique_fills_in_the_time_that_theory_gives():
    """With k of n reached, the next arrival comes at the rate k (n - k)."""
    last = bt.simulate(nx.complete_graph(30), runs=3000).times.max(axis=1)
    assert stats.ttest_1samp(last, sum(1 / (k * (30 - k)) for k in range(1, 30))).pvalue > 0.001


@pytest.mark.parametrize("horizon", [None, 100], ids=["on lanes", "one by one"])
def test_a_cascade_on_a_triangle_is_reed_frost(horizon):
    p, q = 0.3, 0.7
    sizes = bt.simulate(nx.complete_graph(3), bt.Spread(1, p), runs=8000, horizon=horizon).sizes
    expected = 8000 * np.array([q**2, 2 * p * q**2, p**2 + 2 * p**2 * q])
    assert stats.chisquare(np.bincount(sizes)[1:], expected).pvalue > 0.001


def test_one_period_governs_all_of_a_nodes_links():
    """With equal rates, recovery takes a uniform place in the race with the nine contacts."""
    sizes = bt.simulate(nx.star_graph(9), bt.Spread(infectious="exponential(1)"), source=0, runs=5000).sizes
    assert stats.chisquare(np.bincount(sizes)[1:]).pvalue > 0.001


@pytest.mark.parametrize(
    ("spread", "model"),
    [
        (bt.Spread("uniform(1, 2)", 0.4), {"delay": lambda r: r.uniform(1, 2), "transmission": 0.4}),
        (
            bt.Spread("gamma(2, 1)", 0.4, attempts="repeated", infectious="uniform(0, 8)"),
            {
                "delay": lambda r: r.gamma(4, 0.5),
                "transmission": 0.4,
                "repeated": True,
                "infectious": lambda r: r.uniform(0, 8),
            },
        ),
        (
            bt.Spread("geometric(3)", infectious="geometric(2)"),
            {"delay": lambda r: r.geometric(1 / 3), "infectious": lambda r: r.geometric(1 / 2)},
        ),
    ],
    ids=["cascade", "repeated", "discrete"],
)
def test_runs_match_the_definition(spread, model):
    random = np.random.default_rng(0)
    slow = np.array([twins.outbreak(KARATE, 0, random, **model) for _ in range(500)])
    runs = bt.simulate(KARATE, spread, source=0, runs=4000)
    assert stats.ks_2samp(runs.sizes, np.isfinite(slow).sum(axis=1)).pvalue > 0.001
    assert stats.ks_2samp(runs.arrival(33), slow[:, 33]).pvalue > 0.001


def test_markov_sir_matches_eon():
    random, graph = np.random.default_rng(0), nx.karate_club_graph()
    theirs = [EoN.fast_SIR(graph, 1, 1 / 0.7, initial_infecteds=[0], rng=random) for _ in range(600)]
    sizes = [recovered[-1] for *_, recovered in theirs]
    early = [34 - susceptible[times <= 0.6][-1] for times, susceptible, *_ in theirs]
    assert stats.ks_2samp(bt.simulate(KARATE, SIR, source=0, runs=4000).sizes, sizes).pvalue > 0.001
    assert (
        stats.ks_2samp(bt.simulate(KARATE, SIR, source=0, runs=4000, horizon=0.6).sizes, early).pvalue > 0.001
    )


def test_failed_links_leave_the_delay_of_the_others_alone():
    delays = delays_of(bt.Spread("exponential(2)", 0.3))
    assert_share(np.isfinite(delays), 0.3)
    assert_follows(delays[np.isfinite(delays)], stats.expon(scale=2))


def test_repeated_exponential_attempts_are_one_slower_attempt():
    assert_follows(delays_of(bt.Spread("exponential(2)", 0.25, attempts="repeated")), stats.expon(scale=8))


def test_weights_as_delays_probabilities_and_flows():
    fork = [("a", "b", 0.25), ("a", "c", 0.75)]
    delay, probability, flow = (
        bt.Network.from_links(fork, weights=w) for w in ("delay", "probability", "flow")
    )
    assert_follows(delays_of(bt.Spread("exponential(2)"), delay), stats.expon(scale=0.5))
    assert_share(np.isfinite(delays_of(bt.Spread(transmission=0.5), probability)), 0.125)
    # Exports to b come at a rate that grows e-fold every 2 units of time.
    assert_follows(delays_of(bt.Spread("exponential(2)"), flow), stats.gompertz(0.25 * MOBILITY, scale=2))


def test_each_link_can_have_its_own_chance():
    spread = bt.Spread(transmission={("a", "b"): 1, ("c", "b"): 0.4, ("c", "d"): 0})
    sizes = bt.simulate(LINE, spread, source="a", runs=3000).sizes
    assert set(sizes) == {2, 3}
    assert_share(sizes == 3, 0.4)


@pytest.mark.parametrize("spread", SPREADS, ids=repr)
@pytest.mark.parametrize("horizon", [None, 1.0])
def test_every_view_tells_of_the_same_runs(spread, horizon):
    runs = bt.simulate(KARATE, spread, runs=150, horizon=horizon, sources=2)
    reached = np.isfinite(runs.times)
    assert_array_equal(reached.sum(axis=1), runs.sizes)
    assert_allclose(reached.mean(axis=0), runs.reached)
    assert_array_equal(runs.arrival(7), runs.times[:, 7])
    assert_array_equal(runs.arrivals_frame().group_by("run").len().sort("run")["len"], runs.sizes)
    for run in (0, 70, 149):
        arrivals, parents = runs.arrivals(run), runs.parents(run)
        assert arrivals == {node: runs.times[run, node] for node in np.flatnonzero(reached[run])}
        assert sorted(arrivals.keys() - parents.keys()) == runs.sources(run)
        assert all(
            arrivals[by] < arrivals[node] and KARATE.links_between(by, node) >= 0
            for node, by in parents.items()
        )


@pytest.mark.parametrize("spread", SPREADS, ids=repr)
def test_runs_depend_on_the_seed_alone(spread, monkeypatch):
    def times(threads, runs, seed):
        monkeypatch.setenv("BACKTRAIL_THREADS", str(threads))
        result = bt.simulate(twins.GRAPHS["scale-free"], spread, runs=runs, seed=seed)
        return np.c_[result.sizes, result.times]

    assert_array_equal(times(1, 200, seed=5), times(3, 300, seed=5)[:200])
    assert not np.array_equal(times(1, 20, seed=5), times(1, 20, seed=6))


def test_sizes_need_no_memory_for_runs_times_nodes():
    network = bt.Network.from_networkx(nx.path_graph(20_000))
    bt.simulate(network, SIR)
    tracemalloc.start()
    runs = bt.simulate(network, SIR, runs=50_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000 * 20_000 / 8
    with pytest.raises(bt.InputError, match="8 GB"):
        _ = runs.times


@pytest.mark.parametrize("name", ["disconnected", "directed"])
def test_a_certain_spread_reaches_all_that_its_sources_lead_to(name):
    graph = twins.GRAPHS[name]
    runs = bt.simulate(graph, runs=100, sources=3)
    expected = [len(nx.multi_source_dijkstra_path(graph, runs.sources(run))) for run in range(100)]
    assert runs.sizes.tolist() == expected


def test_a_network_without_links():
    for spread in SPREADS:
        runs = bt.simulate(nx.empty_graph(1), spread, runs=2)
        assert (runs.sizes.tolist(), runs.arrivals(), runs.parents()) == ([1, 1], {0: 0.0}, {})


def test_sources_named_and_drawn():
    assert bt.simulate(LINE, source=["d", "a", "a"]).sources() == ["a", "d"]
    grid = nx.grid_2d_graph(2, 2)
    assert bt.simulate(grid, source=(0, 1)).sources() == [(0, 1)]
    assert bt.simulate(grid, source=((0, 1), (1, 1))).sources() == [(0, 1), (1, 1)]
    drawn = bt.simulate(LINE, runs=2000).to_frame()["source"].value_counts()["count"]
    assert len(drawn) == 5
    assert stats.chisquare(drawn).pvalue > 0.001
    assert all(len(set(bt.simulate(LINE, sources=4, runs=9).sources(run))) == 4 for run in range(9))


def test_readings_tell_only_what_is_known_by_then():
    runs = bt.simulate(LINE, bt.Spread(delay=2, lag=0.5), source="a")
    readings = runs.readings(["a", "b", "c", "alone"], as_of=4.2, directions=True)
    assert_array_equal(readings.latest, [0.5, 2.5, math.inf, math.inf])
    assert (readings.as_of, readings.via) == (4.2, {"b": "a"})
    assert (runs.readings(["d"]).as_of, runs.readings(["d"]).via) == (6.5, {})
    assert bt.simulate(LINE, source="a", horizon=3).readings(["b"]).as_of == 3


def test_lags_follow_their_law_whoever_else_is_watched():
    runs = bt.simulate(nx.star_graph(2000), bt.Spread(delay=1, lag="exponential(3)"), source=0)
    lags = runs.readings(range(1, 2001)).latest - 1
    assert_follows(lags, stats.expon(scale=3))
    assert runs.readings([7]).latest[0] - 1 == lags[6]


def test_a_share_of_monitors_is_the_same_for_every_run():
    runs = bt.simulate(KARATE, runs=2)
    assert len(runs.readings(0.5)) == 17
    assert runs.readings(0.5).labels == runs.readings(0.5, run=1).labels


def test_the_result_explains_itself():
    runs = bt.simulate(LINE, bt.Spread(delay=1), source="a", runs=3, horizon=2)
    assert (
        runs.summary()[0] == "3 runs from a reached a mean of 3.0 of 5 nodes by time 2 (90% of runs: 3 to 3)."
    )
    assert json.loads(json.dumps(runs.to_dict()))["sizes"] == [3, 3, 3]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bt.simulate(LINE, source="alome"), "Did you mean 'alone'"),
        (lambda: bt.simulate(LINE, source=[]), "names no node"),
        (lambda: bt.simulate(LINE, source="a", sources=2), "not both"),
        (lambda: bt.simulate(LINE, sources=6), "only 5 nodes"),
        (lambda: bt.simulate(LINE, runs=0), "runs must be"),
        (lambda: bt.simulate(LINE, runs=10**12), "at most"),
        (lambda: bt.simulate(LINE, seed=-1), "seed must be"),
        (lambda: bt.simulate(LINE, horizon=math.nan), "horizon must be"),
        (lambda: bt.simulate(LINE, "exponential(1)"), "must be a Spread"),
        (lambda: bt.simulate(LINE, bt.Spread(transmission="unknown")), "only locate"),
        (lambda: bt.simulate(bt.Network.from_links([("a", "b", 2.0)])), "--weights"),
        (lambda: bt.simulate(LINE).arrivals(1), "no run 1"),
        (lambda: bt.simulate(LINE).readings(3), "a share such as"),
        (lambda: bt.simulate(LINE).readings(["e"]), "monitor 'e'"),
        (lambda: bt.simulate(LINE).readings(["a"], as_of=-1), "as_of must be"),
        (lambda: bt.simulate(LINE, horizon=1).readings(["a"], as_of=2), "after the horizon"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(bt.InputError, match=message):
        call()
