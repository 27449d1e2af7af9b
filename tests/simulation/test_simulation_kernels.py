"""Each kernel against its slow twin."""

import math

import networkx as nx
import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from simulation import simulation_twins as twins

import backtrail as bt
from backtrail.simulation import heap, streams
from backtrail.simulation.cascades import Timetable, count_cascades, new_cascades
from backtrail.simulation.events import new_outbreak, run_outbreak
from backtrail.simulation.lanes import draw_lanes, relax_lanes
from backtrail.simulation.rounds import new_arrivals

WEIGHTS = {
    "tied": lambda random: random.integers(1, 3),
    "exponential": lambda random: random.exponential(),
    "twelve orders of magnitude": lambda random: 10 ** random.uniform(-6, 6),
}


@pytest.fixture(params=twins.GRAPHS)
def graph(request):
    return twins.GRAPHS[request.param]


@pytest.fixture(params=WEIGHTS)
def network(request, graph):
    random = np.random.default_rng(0)
    return twins.weighted(graph, lambda: WEIGHTS[request.param](random), "delay")


def some_sources(network):
    n = network.n_nodes
    return [np.unique(nodes).astype(np.int32) for nodes in ([0], [n - 1], range(0, n, 3), [n // 2])]


def check_routes(network, delays, nodes, times, parents):
    assert (np.diff(times) >= 0).all()
    when = dict(zip(nodes.tolist(), times.tolist(), strict=True))
    for node, parent in zip(nodes.tolist(), parents.tolist(), strict=True):
        assert when[node] == (0 if parent < 0 else when[parent] + float(network.matrix(delays)[parent, node]))


@pytest.mark.parametrize("horizon", [math.inf, 2.0])
def test_events_find_the_earliest_arrivals_in_order(network, horizon):
    dynamics, room = bt.Spread(delay=1).on(network), new_outbreak(network.outgoing)
    for sources in some_sources(network):  # One room for all, so each run must clean up after the last.
        size = run_outbreak(network.outgoing, dynamics, sources, horizon, streams.stream_seeds(0, 1), room)
        expected = twins.earliest_arrivals(network, dynamics.stretch, sources, horizon)
        assert_array_equal(room.times, expected)
        nodes = room.order[:size]
        assert_array_equal(np.sort(nodes), np.flatnonzero(np.isfinite(expected)))
        check_routes(network, dynamics.stretch, nodes, room.times[nodes], room.parents[nodes])


@pytest.mark.parametrize("horizon", [math.inf, 2.0])
def test_rounds_find_the_earliest_arrivals(network, horizon):
    delays = bt.Spread(delay=1).on(network).stretch
    for sources in some_sources(network):
        runs = bt.simulate(network, bt.Spread(delay=1), source=sources, horizon=horizon, runs=2)
        expected = twins.earliest_arrivals(network, delays, sources, horizon)
        assert_array_equal(runs.times, [expected, expected])
        assert_array_equal(runs.sizes, np.isfinite(expected).sum())
        check_routes(network, delays, *next(runs.histories()))


@pytest.mark.parametrize("chance", [0.1, 0.6])
def test_each_cascade_reaches_what_its_live_arcs_lead_to(graph, chance):
    network = bt.Network.from_networkx(graph)
    dynamics, room = bt.Spread(transmission=chance).on(network), new_cascades(network.outgoing)
    for key in streams.stream_seeds(0, 2):
        sources = np.random.default_rng(key).integers(network.n_nodes, size=(64, 1), dtype=np.int32)
        times, columns = np.empty((64, network.n_nodes)), np.arange(network.n_nodes, dtype=np.int32)
        sizes, timed_sizes = (
            count_cascades(network.outgoing, dynamics, sources, key, room, Timetable(rows, columns, 0, 1.0))
            for rows in (times[:0], times)
        )
        assert_array_equal(sizes, timed_sizes)
        for lane in (0, 31, 63):
            delays = [1.0 if word >> lane & 1 else math.inf for word in room.live.lanes.tolist()]
            assert_array_equal(times[lane], twins.earliest_arrivals(network, delays, sources[lane]))
            assert sizes[lane] == np.isfinite(times[lane]).sum()


def test_cascades_with_a_fixed_delay_have_the_same_times_together_as_alone(graph):
    runs = bt.simulate(bt.Network.from_networkx(graph), bt.Spread(0.1, 0.6), runs=150)
    assert runs.ensemble.by_hops
    alone = np.full_like(runs.times, np.inf)
    for row, history in zip(alone, runs.histories(), strict=True):
        row[history.nodes] = history.times
    assert_array_equal(runs.times, alone)
    watched, part = np.array([alone.shape[1] - 1], np.int32), np.empty((70, 1))
    sizes = runs.ensemble.play((60, 130), new_arrivals(runs.network.outgoing), watched, part)
    assert_array_equal(part, alone[60:130, watched])
    assert_array_equal(sizes, runs.sizes[60:130])


@pytest.mark.parametrize("chance", [1e-4, 0.1, 0.5, 0.999])
def test_live_arcs_are_independent_coins(chance):
    """1e-4 is below the first twelve binary digits, so it is settled only among the ties."""
    star = bt.Network.from_networkx(nx.star_graph(20_000))
    sizes = bt.simulate(star, bt.Spread(transmission=chance), source=0, runs=640).sizes - 1
    law = stats.binom(20_000, chance)
    assert abs(sizes.mean() - law.mean()) < 4 * law.std() / math.sqrt(640)
    assert sizes.std() == pytest.approx(law.std(), rel=0.15)


def lane_table(delays, lanes):
    return delays.pool[delays.offsets[:, None] + np.arange(lanes)]


@pytest.mark.parametrize("spread", [bt.Spread(), bt.Spread("gamma(1, 0.5)", 0.7, infectious=1.5)], ids=repr)
def test_lanes_find_travel_times_from_and_to_the_starts(graph, spread):
    network, lanes = bt.Network.from_networkx(graph), 19
    delays = draw_lanes(network.outgoing, spread.on(network), lanes, streams.stream_seeds(0, 1))
    table, last = lane_table(delays, lanes), network.n_nodes - 1

    def relaxed(adjacency, starts):
        times = np.full((network.n_nodes, lanes), np.inf, np.float32)
        times[starts] = 0
        relax_lanes(adjacency, delays, np.unique(starts).astype(np.int32), times)
        return times

    forward, backward = relaxed(network.outgoing, [0, last]), relaxed(network.incoming, [0])
    for lane in (0, lanes - 1):
        assert_allclose(
            forward[:, lane], twins.earliest_arrivals(network, table[:, lane], [0, last]), rtol=1e-5
        )
        assert_allclose(
            backward[last, lane], twins.earliest_arrivals(network, table[:, lane], [last])[0], rtol=1e-5
        )


@pytest.mark.parametrize("name", ["path", "scale-free"], ids=["own delays", "shared pool"])
def test_lanes_draw_from_the_law(name):
    network = bt.Network.from_networkx(twins.GRAPHS[name])
    dynamics = bt.Spread("exponential(2)", 0.7).on(network)
    drawn = lane_table(draw_lanes(network.outgoing, dynamics, 32, streams.stream_seeds(0, 1)), 32)[
        :70
    ].ravel()
    passed = drawn[np.isfinite(drawn)]
    assert stats.binomtest(len(passed), len(drawn), 0.7).pvalue > 0.001
    assert stats.kstest(passed, stats.expon(scale=2).cdf).pvalue > 0.001


def test_a_lane_gives_a_node_one_period_for_all_its_arcs():
    star = bt.Network.from_networkx(nx.star_graph(5))
    dynamics = bt.Spread(delay=1, infectious="uniform(0, 2)").on(star)
    passed = np.isfinite(
        lane_table(draw_lanes(star.outgoing, dynamics, 64, streams.stream_seeds(0, 1)), 64)[:5]
    )
    assert set(passed.sum(axis=0)) == {0, 5}


@pytest.mark.parametrize(
    "spread", [bt.Spread(), bt.Spread("gamma(1, 0.5)", 0.6, infectious="exponential(2)")], ids=repr
)
def test_events_and_rounds_draw_alike(spread):
    network = bt.Network.from_networkx(nx.karate_club_graph(), weights="ignore")
    dynamics, room, stream = spread.on(network), new_outbreak(network.outgoing), streams.stream_seeds(1, 1)
    sizes = [
        run_outbreak(network.outgoing, dynamics, np.zeros(1, np.int32), 1.5, stream, room)
        for _ in range(2000)
    ]
    assert (
        stats.ks_2samp(sizes, bt.simulate(network, spread, source=0, horizon=1.5, runs=2000).sizes).pvalue
        > 0.001
    )


def test_heap_sorts():
    @numba.njit
    def heap_order(values):
        keys, items, order = (
            np.empty(len(values)),
            np.empty(len(values), np.int32),
            np.empty(len(values), np.int32),
        )
        for size in range(len(values)):
            heap.push(keys, items, size, values[size], size)
        for place in range(len(values)):
            order[place] = items[0]
            heap.pop(keys, items, len(values) - place)
        return order

    values = np.random.default_rng(0).integers(100, size=500).astype(float)
    order = heap_order(values)
    assert_array_equal(values[order], np.sort(values))
    assert len(set(order)) == 500


def test_streams_are_splitmix64_and_draw_from_their_laws():
    @numba.njit
    def draw(stream, count):
        words = [streams.random_bits(stream) for _ in range(count)]
        rest = [
            (streams.uniform(stream), streams.normal(stream), streams.below(stream, 7)) for _ in range(count)
        ]
        return words, rest

    words, rest = draw(np.array([1234567], np.uint64), 5000)
    uniform, normal, below = zip(*rest, strict=True)
    assert words == twins.splitmix64(1234567, 5000)
    assert stats.kstest(uniform, "uniform").pvalue > 0.001
    assert stats.kstest(normal, "norm").pvalue > 0.001
    assert set(below) == set(range(7))
    assert stats.chisquare(np.bincount(below)).pvalue > 0.001
