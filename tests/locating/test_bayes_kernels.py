"""The locator's kernels against slow, obvious twins."""

import networkx as nx
import numpy as np
import pytest
from numba import njit
from scipy import stats

import backtrail as bt
from backtrail.laws import Law
from backtrail.location.bayes.broadcast import weigh_broadcasts
from backtrail.location.bayes.chains import advance, start_chain
from backtrail.location.bayes.density import log_arcs
from backtrail.location.bayes.leaks import count_leaks
from backtrail.location.bayes.likelihood import _Draws, _within
from backtrail.location.bayes.model import build_model
from backtrail.location.bayes.region import search_ball
from backtrail.location.bayes.scene import set_scene
from backtrail.location.bayes.search import survey
from backtrail.location.bayes.travel import list_columns, simulate_travel
from backtrail.location.query import Query
from backtrail.simulation.streams import stream_seeds


def scene_of(graph, times, spread, **options):
    network = bt.Network.from_networkx(graph)
    return set_scene(
        Query(network, bt.Readings(times, **options).on(network), spread, effort=16), robust=False
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("most", [10, 100])
def test_a_ball_matches_dijkstra_as_far_as_it_claims(seed, most):
    graph = nx.gnm_random_graph(40, 90, seed=seed, directed=True)
    network = bt.Network.from_networkx(graph)
    lengths = np.random.default_rng(seed).uniform(0.5, 2, network.n_links).astype(np.float32)
    matrix = network.matrix(lengths).toarray()
    weight = lambda u, v, _: float(matrix[u, v])  # noqa: E731
    expected = nx.single_source_dijkstra_path_length(graph, 0, weight=weight)
    ball = search_ball(network.outgoing, lengths, np.zeros(1, np.int32), most)
    found = dict(zip(ball.nodes.tolist(), ball.distances, strict=True))
    assert found.keys() <= expected.keys()
    for node, distance in expected.items():
        assert distance >= ball.beyond or found[node] == pytest.approx(distance)


def test_travel_times_on_a_line_are_sums_of_delays():
    scene = scene_of(nx.path_graph(6), {0: 1.0, 5: None}, bt.Spread("exponential(1)"))
    travel = simulate_travel(scene, list_columns(scene, 40), scene.unknowns.regimes[0], lanes=2048)
    assert stats.kstest(travel.times[0, 3], stats.gamma(3).cdf).pvalue > 0.001
    assert travel.mean[1] == pytest.approx([5, 4, 3, 2, 1, 0], rel=0.08)
    assert travel.share[0, 5] == 0  # A silent node cannot have started the first arrival.


def test_a_direction_keeps_the_draws_that_agree_with_it():
    """On a triangle, the way round beats the direct link a quarter of the time."""
    scene = scene_of(nx.cycle_graph(3), {0: 1.0}, bt.Spread("exponential(1)"), via={0: 1})
    travel = simulate_travel(scene, list_columns(scene, 40), scene.unknowns.regimes[0], lanes=4096)
    assert travel.share[0] == pytest.approx([0, 0.75, 0.25], abs=0.03)


def test_the_running_density_matches_one_computed_from_scratch():
    graph, law, chance = nx.gnm_random_graph(50, 110, seed=2), stats.gamma(4, scale=0.25), 0.7
    scene = scene_of(graph, {0: 0.0, 1: 0.7, 2: 1.1, 3: None}, bt.Spread(law, chance), as_of=1.5)
    accounts = survey(scene).accounts
    model = build_model(scene, accounts)
    chain = start_chain(scene, model, accounts.draw(1, np.random.default_rng(0)), 0, stream_seeds(0, 1))
    advance(model, chain, 31)  # Stops just short of the sweep that would recompute the sums.

    times, hazards, log_survival = chain.nodes["time"], np.zeros(50), 0.0
    for u, v in graph.to_directed().edges:
        if (gap := min(times[v], 1.5) - times[u]) > 0:
            log_survival += np.log(1 - chance * law.cdf(gap))
            hazards[v] += chance * law.pdf(gap) / (1 - chance * law.cdf(gap))
    reached = np.isfinite(times)
    assert reached.sum() > 5
    assert chain.nodes["hazard"][reached] == pytest.approx(hazards[reached], rel=0.03, abs=0.01)
    assert njit(lambda m, c: log_arcs(m, c))(model, chain) == pytest.approx(log_survival, rel=1e-3)


def test_broadcasts_match_a_product_over_all_nodes():
    graph, times = nx.gnm_random_graph(30, 70, seed=1), {3: 1.0, 8: 2.1, 9: 2.1, 20: 3.7, 21: 4.9}
    graph.add_edges_from([(3, 8), (3, 20), (8, 9), (9, 21)])
    scene = scene_of(graph, times, None, unlisted="unreported")

    def onward(case):
        later = sum(times.get(other, 0) > times[case] for other in graph[case])
        return (later - 1 + 0.25) / (graph.degree[case] + 5)

    def likelihood(source, rate):
        earlier = sum(time < times.get(source, 0) for time in times.values())
        total = 0.4 * 0.02 ** min(earlier, 3) if source in times else 0.6
        for node in set(graph) - {source}:
            senders = [other for other in graph[node] if times.get(other, np.inf) < times.get(node, 0)]
            unlisted = 25 / 30 * np.exp(-sum(map(onward, senders))) if node in times else 1
            unlisted *= np.exp(-rate * graph.has_edge(source, node))
            total *= 1 - unlisted if node in times else unlisted
        return total

    exact = np.array([sum(likelihood(node, rate) for rate in np.geomspace(0.003, 1, 12)) for node in graph])
    expected = 0.7 * exact / exact.sum() + 0.3 * exact**0.5 / (exact**0.5).sum()
    np.testing.assert_allclose(weigh_broadcasts(scene).chances, expected)


def test_leaks_count_watched_neighbours_exactly():
    network = bt.Network.from_networkx(nx.star_graph(5))
    watched = np.array([0, 1, 1, 0, 0, 0], dtype=bool)
    leaks = count_leaks(network, np.arange(5), np.zeros(5, int), 1, watched)
    assert leaks.tolist() == [[2, 0, 0, 0]]  # The other leaves lead nowhere.


@pytest.mark.parametrize(
    ("law", "repeated"), [("exponential(1)", "exponential(4)"), ("geometric(2)", "geometric(8)")]
)
def test_repeated_attempts_match_their_closed_forms(law, repeated):
    times = np.arange(1.0, 30)
    assert Law.of(law).repeated(0.25).cdf(times) == pytest.approx(Law.of(repeated).cdf(times), abs=2e-3)


def test_hubs_do_not_crowd_the_source_out_of_the_region():
    network = bt.Network.from_networkx(nx.barabasi_albert_graph(20_000, 3, seed=0))
    spread, inside = bt.Spread("normal(1, 0.5)"), []
    for case in bt.simulate_cases(network, spread, cases=40, monitors=0.1, cutoff=3, seed=0):
        scene = set_scene(Query(network, case.readings.on(network), spread), robust=True)
        inside.append(case.sources[0] in scene.members[scene.candidates])
    assert scene.is_local
    assert np.mean(inside) >= 0.85


def test_rounded_arrivals_end_when_the_silent_nodes_were_last_read():
    times = {1: 3.0, 2: 4.0, 3: 4.0, 4: 5.0, 5: 5.0, 8: None}
    window = scene_of(nx.path_graph(9), times, None, as_of=5.2).window
    assert window.rounding == 1
    assert window.cut == window.as_of


@pytest.mark.parametrize("gap", [0, 1, 1.6])
def test_a_wide_range_has_a_level_density(gap):
    draws = _Draws(
        np.zeros((1, 32), np.float32), np.ones((1, 32), np.float32), np.ones(1), np.ones(1), np.ones((1, 1))
    )
    within = njit(lambda draws, gap: _within(draws, 0, gap, 12**0.5, 1.0))
    assert within(draws, gap) == pytest.approx(12**-0.5, rel=0.1)
