"""Areas, features, paths and training samples. None of these needs PyTorch."""

import subprocess
import sys
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from neural import neural_twins as twins
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import gamma, kstest

import backtrail as bt
from backtrail.location.neural import areas, paths
from backtrail.location.neural.features import hop_table, node_features
from backtrail.location.neural.samples import Simulator

GRAPHS = {
    "scale-free": nx.barabasi_albert_graph(40, 2, seed=1),
    "disconnected": nx.gnm_random_graph(30, 25, seed=2),
    "directed": nx.gnm_random_graph(25, 70, seed=3, directed=True),
    "tiny": nx.path_graph(2),
}


@pytest.fixture(params=GRAPHS)
def graph(request):
    return GRAPHS[request.param]


def simulate(network, spread, count, cut_offs=None):
    parts = Simulator(network, spread, np.random.default_rng(0)).run(count, cut_offs, lambda part, _: part)
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def test_the_papers_areas_surround_the_top_hundredth():
    graph = nx.barabasi_albert_graph(300, 2, seed=1)
    hubs = sorted(graph, key=graph.degree, reverse=True)[:3]
    found = areas.observation_areas(bt.Network.from_networkx(graph))
    assert [area.tolist() for area in found] == [[hub, *sorted(graph[hub])] for hub in hubs]


def test_areas_of_monitors_hold_all_of_them_and_no_others(graph):
    network, monitors = bt.Network.from_networkx(graph), np.arange(0, len(graph), 2)
    found = areas.areas_of_monitors(network, monitors)
    assert_array_equal(areas.observers(found), monitors)
    assert all(graph.to_undirected().has_edge(area[0], node) for area in found for node in area[1:])
    assert len(areas.observers(areas.areas_of_size(network, len(monitors)))) == len(monitors)


def test_features_match_their_definitions(graph):
    rng = np.random.default_rng(4)
    times = rng.choice([np.nan, np.inf, 0.0, 0.5, 2.25], (5, len(graph))).astype(np.float32)
    hops = hop_table(bt.Network.from_networkx(graph))
    found = node_features(hops, times)
    for run, row in enumerate(times):
        watched = {node: time for node, time in enumerate(row.tolist()) if not np.isnan(time)}
        assert_allclose(found[:, run], twins.features(graph, watched), atol=1e-4)
    assert_array_equal(node_features(hops, times, ["time", "to-silent"]), found[:, :, [1, 3]])


@pytest.mark.parametrize(("length", "count", "outside"), [(4, 3, False), (3, 20, False), (2, 5, True)])
def test_paths_match_algorithm_one(graph, length, count, outside):
    network = bt.Network.from_networkx(graph)
    groups = [area.tolist() for area in areas.observation_areas(network, 0.2)]
    _, times, via = simulate(network, bt.Spread("exponential(1)", 0.8), 30, (0.5, 5))
    indptr, members = np.cumsum([0, *map(len, groups)]), np.concatenate(groups).astype(np.int32)
    found = paths.find_paths(indptr, members, times, via, length, count, outside)
    # Through every step that training takes, since each must keep the order within a row.
    table = paths.PathTable.joined([paths.PathTable.of(found[:11]), paths.PathTable.of(found[11:])])
    for run in range(30):
        own = table.select(np.array([run]), len(groups)).compacted()
        nodes = [tuple(path[path > 0] - 1) for path in paths.nodes_of(own.paths, len(graph), length)]
        rows = [[nodes[column] for column in own.rows.indices[a:b]] for a, b in pairwise(own.rows.indptr)]
        reached = {node: time for node, time in enumerate(times[run].tolist()) if time < np.inf}
        told = {node: by for node, by in enumerate(via[run].tolist()) if by >= 0}
        assert rows == twins.paths(groups, reached, told, length, count, outside)


def test_directions_that_run_in_a_circle_end():
    times, via = np.zeros((1, 2), np.float32), np.array([[1, 0]], np.int32)
    found = paths.find_paths(np.array([0, 2]), np.array([0, 1], np.int32), times, via, 2, 4, True)
    assert np.count_nonzero(found) == 2


def test_drawn_paths_follow_links_and_never_return(graph):
    drawn = paths.draw_paths(bt.Network.from_networkx(graph), 300, np.random.default_rng(0))
    walks = [(path[path > 0] - 1).tolist() for path in drawn]
    assert all(nx.is_simple_path(graph, walk) for walk in walks)
    assert {len(walk) for walk in walks} == ({2, 3, 4} if len(graph) > 2 else {2})


def test_sampled_times_add_delays_and_the_lag():
    line = bt.Network.from_networkx(nx.path_graph(3))
    sources, times, via = simulate(line, bt.Spread("exponential(1)", lag="exponential(1)"), 6000)
    assert np.bincount(sources).tolist() == [2000] * 3
    assert kstest(times[sources == 0, 2], gamma(3).cdf).pvalue > 0.001
    assert (via[sources == 0] == [-1, 0, 1]).all()


def test_an_unknown_transmission_takes_each_of_the_papers_values():
    _, times, _ = simulate(bt.Network.from_links([(0, 1)]), bt.Spread(1, "unknown"), 18_000)
    crossed = np.isfinite(times).all(axis=1).reshape(9, -1).mean(axis=1)
    assert_allclose(crossed, np.arange(1, 10) / 10, atol=0.04)


def test_without_pytorch_every_door_says_how_to_install_it():
    script = """
import sys
sys.modules["torch"] = None
import backtrail as bt
line = bt.Network.from_links([(0, 1)])
by_name = lambda: bt.locate(line, {0: 1}, method="nn-dccf")
for call in (lambda: bt.train(line), lambda: bt.load_model("model"), by_name):
    try:
        call()
    except bt.InputError as error:
        print(error)
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert printed.count('pip install ".[neural]"') == 3
