from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from placement import placement_twins as twins
from scipy.stats import gamma

import backtrail as bt
from backtrail.betweenness import count_paths
from backtrail.placement import curve, naming
from backtrail.placement.evidence import exp2, log2
from backtrail.placement.noticing import Noticing
from backtrail.placement.rehearsal import Cases, Simulator
from backtrail.placement.search import Market, grow, swap

NONE = np.empty(0, int)


def task_of(graph, spread, **options):
    return bt.place(graph, 1, spread=spread, method="degree", **options).task


@pytest.fixture(params=[{}, {"transmission": 0.7}], ids=["all reached", "some silent"])
def rehearsed(request):
    task = task_of(nx.karate_club_graph(), bt.Spread("gamma(1, 0.6)", **request.param), weights="ignore")
    return task, *Simulator(task, task.spreads[0], 64, 0).rehearse(np.arange(34), 1000)


def test_quick_logarithms_and_powers_are_close():
    from backtrail.compiled import kernel

    both = kernel(lambda value, power: (log2(value), exp2(power)))
    values, powers = np.geomspace(1e-36, 1e30, 999, dtype="f4"), np.linspace(-50, 50, 999, dtype="f4")
    logs, exps = np.transpose([both(*pair) for pair in zip(values, powers, strict=True)])
    assert_allclose(logs, np.log2(values), atol=2e-4)
    assert_allclose(exps, 2.0**powers, rtol=2e-4)


def test_readings_along_a_path_follow_a_gamma_law():
    task = task_of(nx.path_graph(4, nx.DiGraph), bt.Spread("exponential(1)"), prior={0: 1}, read_at=2.5)
    cases, forecast = Simulator(task, task.spreads[0], 4000, 0).rehearse(np.array([0, 3]), 4000)
    own, far = cases.readings.T
    assert (own == 0).all()
    assert np.isfinite(far).mean() == pytest.approx(gamma(3).cdf(2.5), abs=0.025)
    assert far[np.isfinite(far)].mean() == pytest.approx(gamma(3).expect(ub=2.5, conditional=True), abs=0.04)
    assert forecast.reach[3, 0] < 1e-3 < 0.999 < forecast.reach[3, 1]  # Links lead one way.


def test_a_forecast_leaves_out_the_lateness_that_all_nodes_share():
    task = task_of(nx.path_graph(2), bt.Spread("exponential(1)", lag="fixed(3)"))
    _, forecast = Simulator(task, task.spreads[0], 8000, 0).rehearse(np.arange(2), 1)
    assert_allclose(forecast.mean, [[3, 4], [4, 3]], atol=0.04)
    assert_allclose(forecast.variance, 0.25, atol=0.025)  # Each is half a delay from the mean of the two.


def test_sources_are_drawn_in_proportion_to_the_prior():
    task = task_of(nx.path_graph(4), bt.Spread(1), prior={0: 1, 1: 3, 3: 6})
    sources = Simulator(task, task.spreads[0], 16, 0).cases(np.array([0]), 1000).sources
    assert_allclose(np.bincount(sources), [100, 300, 0, 600], atol=1)


@pytest.mark.parametrize("count", [4, 30], ids=["all screened", "some weighed later"])
def test_rivals_are_scored_as_the_closed_form_says(rehearsed, count):
    task, cases, forecast = rehearsed
    rivals = naming.Naming.of(cases, forecast, task.prior).given(np.arange(count)).adding(33).rivals
    exact = twins.scores(cases, forecast, np.r_[:count, 33])
    assert (rivals.nodes[:, 0] == cases.sources).all()
    for case, used in enumerate(rivals.counts):
        starts = rivals.starts[case, :used]
        nodes, scores = rivals.nodes[case, :used], rivals.scores[case, :used]
        sampling = scores - scores[0] - naming.TRUST * (exact[case, nodes] - exact[case, nodes[0]])
        assert len(set(nodes)) == used
        assert np.isfinite(starts).all()
        assert sampling.min() > -0.02  # A sampled rival stands for itself at least,
        assert used == 1 or np.median(sampling[scores >= scores[1:].max()]) < 6  # and a strong one for few.


def test_gains_from_sampled_rivals_match_those_from_all_nodes(rehearsed):
    task, cases, forecast = rehearsed
    held = [5, 14, 24]
    gains = naming.Naming.of(cases, forecast, task.prior).given(np.array(held[:2])).adding(held[2]).gains()
    before, *after = (
        twins.worth(cases, forecast, task.prior, held + more, naming.TRUST, naming.POWER)
        for more in ([], [0], [11], [26], [33])
    )
    assert_allclose(gains[[0, 11, 26, 33]], np.subtract(after, before), rtol=0.15, atol=0.002)


def test_first_places_match_the_closed_form(rehearsed):
    task, cases, forecast = rehearsed
    credit = curve._first_places(cases, forecast, task.prior, np.array([6, 34]))
    for column, count in enumerate([6, 34]):
        exact = twins.scores(cases, forecast, np.arange(count)).argmax(axis=1) == cases.sources
        assert np.mean(np.abs(credit[:, column] - exact)) < 0.02


@pytest.mark.parametrize("seed", range(5))
def test_swaps_end_where_no_single_swap_helps(seed):
    generator = np.random.default_rng(seed)
    readings = generator.exponential(size=(40, 25)).astype("f4")
    readings[generator.random(readings.shape) < 0.3] = np.inf
    goal, market = Noticing.of(Cases(np.zeros(40, int), readings)), Market(np.ones(25), 11, owned=1)

    def time(chosen):
        return np.minimum(readings[:, [0, *chosen]].min(axis=1), goal.penalty).mean()

    greedy = grow(goal, market, NONE, pace=0)
    for place, column in enumerate(greedy):
        assert time([*greedy[:place], column]) <= min(time([*greedy[:place], c]) for c in range(25)) + 1e-6
    swapped = swap(goal, market, generator.permutation(24)[:11] + 1, 8, generator).tolist()
    assert len({0, *swapped}) == 12
    for kept in combinations(swapped, 10):
        assert time(swapped) <= min(time([*kept, column]) for column in range(25)) + 1e-6


@pytest.mark.parametrize("directed", [False, True])
def test_betweenness_matches_networkx(directed):
    graph = nx.gnm_random_graph(40, 60, seed=1, directed=directed)
    network = bt.Network.from_networkx(graph)
    nodes, links = count_paths(network, np.arange(40))
    both_ways = 1 if directed else 2
    assert_allclose(nodes / both_ways, list(nx.betweenness_centrality(graph, normalized=False).values()))
    for link, value in nx.edge_betweenness_centrality(graph, normalized=False).items():
        assert links[network.link_of(*link)] / both_ways == pytest.approx(value)
