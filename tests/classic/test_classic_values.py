"""The classic methods against values worked by hand, and against their textbook forms."""

import networkx as nx
import numpy as np
import pytest
from classic import classic_twins as twins
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import dijkstra

import backtrail as bt
from backtrail.location.classic.description import description_length
from backtrail.location.classic.distances import distances_to
from backtrail.location.classic.geometric import effective_lengths
from backtrail.location.classic.lpsi import propagate
from backtrail.location.classic.searches import by_breadth

TREE = bt.Network.from_links([(0, 1), (1, 2), (2, 3), (3, 4), (2, 5), (5, 6)])
TIMES = {0: 1.1, 4: 2.9, 6: 3.2}
SNAPSHOT = {node: node < 4 for node in range(7)}
SPREAD = bt.Spread(delay=f"uniform({1 - 0.75**0.5}, {1 + 0.75**0.5})")  # Mean 1, sd 0.5.
MEAN, SD = SPREAD.delay.mean, SPREAD.delay.sd
NEVER = -np.inf


def scores(graph, readings, method, **options):
    if isinstance(graph, nx.Graph):
        links = graph.edges(data="weight") if nx.is_weighted(graph) else graph.edges
        weights = "delay" if nx.is_weighted(graph) else None
        graph = bt.Network.from_links(links, nodes=graph, directed=graph.is_directed(), weights=weights)
    return bt.locate(graph, readings, method=method, **{"spread": SPREAD, **options}).estimate.scores


@pytest.mark.parametrize(
    ("method", "readings", "expected"),
    [
        ("lptv", TIMES, [-2.7028, 0.0972, -2.4362, -7.1028, -17.1028, -8.3028, -19.5028]),
        ("gmla", TIMES, [-2.7028, 0.0972, -2.4362, NEVER, NEVER, NEVER, NEVER]),
        ("trbs", TIMES, [-0.9489, -0.0156, -0.8600, -2.4156, -5.7489, -2.8156, -6.5489]),
        ("pearson", TIMES, [0.9912, 0.9912, 0, -0.3812, -0.3812, -0.6100, -0.6100]),
        ("jordan", TIMES, [-4, -3, -2, -3, -4, -3, -4]),
        ("rumour-centrality", dict.fromkeys(range(7), True), np.log([6, 36, 90, 36, 6, 36, 6])),
        ("lpsi", SNAPSHOT, [0.8288, 0.9301, 0.6713, 0.5260, NEVER, NEVER, NEVER]),
        ("netsleuth", SNAPSHOT, [0.7573, 0.5786, 0.2634, 0.1493, NEVER, NEVER, NEVER]),
    ],
)
def test_worked_scores(method, readings, expected):
    assert_allclose(scores(TREE, readings, method), expected, atol=1e-4, rtol=1e-4)


def test_worked_labels_outside_the_snapshot():
    assert_allclose(propagate(TREE.matrix(), np.arange(4), 0.5)[4:], [-0.3140, -0.6169, -0.7181], atol=1e-4)


def test_worked_effective_distances():
    found = distances_to(TREE.outgoing, np.array([1], np.int32), effective_lengths(TREE))
    assert_allclose(found.mean, [1.6931, 0, 1.6931, 3.7918, 5.4849, 3.7918, 5.4849], atol=1e-4)


@pytest.fixture(params=["cycles", "tree", "lattice", "directed", "weighted", "directed weighted", "apart"])
def graph(request):
    kind, rng = request.param, np.random.default_rng(1)
    made = nx.connected_watts_strogatz_graph(24, 4, 0.3, seed=2)
    if kind == "tree":
        made = nx.random_labeled_tree(24, seed=3)
    if kind == "lattice":
        made = nx.convert_node_labels_to_integers(nx.grid_2d_graph(4, 6))
    if "directed" in kind:
        made = nx.gnm_random_graph(24, 55, seed=4, directed=True)
    if kind == "apart":
        made.add_edges_from([(24, 25), (25, 26)])
        made.add_node(27)
    if "weighted" in kind:
        nx.set_edge_attributes(
            made, {link: rng.integers(2**8, 2**11) / 2**10 for link in made.edges}, "weight"
        )
    return made


def nearest(graph, count):
    """A connected set of nodes around node 0."""
    return sorted(list(nx.bfs_tree(graph, 0))[:count])


@pytest.fixture
def times(graph):
    rng = np.random.default_rng(5)
    watched = rng.choice(nearest(graph, 24), 7, replace=False).tolist()
    return {node: twins.distance(graph, 0, node) + rng.normal(50, 0.4) for node in watched}


def test_lptv(graph, times):
    assert_allclose(scores(graph, times, "lptv"), twins.gaussian(graph, times, MEAN, SD), atol=1e-8)


def test_lptv_counts_lag_and_imprecision_as_noise(graph, times):
    lagged = bt.Spread(delay=SPREAD.delay, lag="exponential(2)")
    ranges = {node: (time - 1.5, time + 1.5) for node, time in times.items()}
    expected = twins.gaussian(graph, times, MEAN, SD, noise=lagged.lag.sd**2 + 3**2 / 12)
    assert_allclose(scores(graph, ranges, "lptv", spread=lagged), expected, atol=1e-8)


def test_direction_induced(graph, times):
    paths = nx.single_source_shortest_path(graph, 0)
    via = {node: paths[node][-2] for node in list(times)[:4] if node}
    found = scores(graph, bt.Readings(times, via=via), "direction-induced")
    assert_allclose(found, twins.gaussian(graph, times, MEAN, SD, via), atol=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_gmla_climbs_the_score_of_the_earliest_monitors(seed):
    graph, rng = nx.connected_watts_strogatz_graph(36, 4, 0.1, seed=seed), np.random.default_rng(seed)
    times = {node: twins.distance(graph, 1, node) + rng.normal(0, 0.5) for node in range(0, 36, 4)}
    earliest = {node: times[node] for node in sorted(times, key=times.get)[:6]}
    expected = twins.climb(graph, next(iter(earliest)), twins.gaussian(graph, earliest, MEAN, SD))
    assert_allclose(scores(graph, times, "gmla"), expected, atol=1e-8)


def test_distance_methods(graph, times):
    clock = np.array(list(times.values()))
    rules = {
        "trbs": lambda row: -np.var(clock - MEAN * row),
        "pearson": lambda row: twins.correlation(clock, row),
        "jordan": lambda row: -row.max() * (MEAN if nx.is_weighted(graph) else 1),
    }
    for method, rule in rules.items():
        assert_allclose(scores(graph, times, method), twins.by_distances(graph, times, rule), atol=1e-8)


def test_more_monitors_than_bits_in_a_word():
    graph = nx.connected_watts_strogatz_graph(170, 4, 0.1, seed=0)
    clock = np.random.default_rng(0).random(150) * 9
    expected = -np.var(clock - MEAN * nx.floyd_warshall_numpy(graph)[:, :150], axis=1)
    assert_allclose(scores(graph, dict(enumerate(clock)), "trbs"), expected, atol=1e-8)


@pytest.mark.parametrize("weighted", [False, True])
def test_distances_to_more_targets_than_one_search_takes(weighted):
    graph, rng = nx.gnm_random_graph(700, 3000, seed=0, directed=True), np.random.default_rng(0)
    network = bt.Network.from_networkx(graph)
    lengths = rng.lognormal(0, 2, network.n_links) if weighted else np.empty(0)
    table = dijkstra(network.matrix(lengths if weighted else None))
    targets = np.flatnonzero(np.isfinite(table[0]))[:600].astype(np.int32)
    table, times = table[:, targets], rng.random(600)
    found, complete = distances_to(network.incoming, targets, lengths, times), np.isfinite(table).all(axis=1)
    assert 0 < complete.sum() < 700
    assert (found.complete == complete).all()
    table = table[complete]
    assert_allclose(found.largest[complete], table.max(axis=1))
    assert_allclose(found.variance[complete], table.var(axis=1))
    assert_allclose(found.covariance[complete], table @ (times - times.mean()) / 600, atol=1e-10)


@pytest.mark.parametrize("weighted", [False, True])
def test_distances_on_a_narrow_network_that_is_numbered_anew(weighted):
    graph, rng = nx.grid_2d_graph(3, 1500).to_directed(), np.random.default_rng(0)
    graph.remove_edges_from(((row, 1401), (row, 1400)) for row in range(3))  # No way back from the far end.
    network = bt.Network.from_networkx(graph)
    targets, times = rng.choice(1400, 9, replace=False).astype(np.int32), rng.random(9)
    lengths = rng.lognormal(0, 1, network.n_links) if weighted else np.empty(0)
    table = dijkstra(network.matrix(lengths if weighted else None).T, indices=targets).T
    found, complete = distances_to(network.incoming, targets, lengths, times), np.isfinite(table).all(axis=1)
    assert len(by_breadth(network.incoming, targets)[0]) == complete.sum() == 3 * 1401
    assert (found.complete == complete).all()
    assert_allclose(found.largest[complete], table[complete].max(axis=1))
    assert_allclose(found.covariance[complete], table[complete] @ (times - times.mean()) / 9, atol=1e-8)


def test_effective_distance(graph, times):
    arcs, clock = graph.to_directed(), list(times.values())
    for tail, _, values in arcs.edges(data=True):
        outflow = sum(1 / other.get("weight", 1) for other in arcs[tail].values())
        values["length"] = 1 - np.log(1 / values.get("weight", 1) / outflow)
    timed = twins.by_distances(arcs, times, lambda row: twins.correlation(clock, row), "length")
    untimed = twins.by_distances(arcs, times, lambda row: -np.hypot(row.mean(), row.std()), "length")
    assert_allclose(scores(graph, times, "effective-distance"), timed, atol=1e-8)
    assert_allclose(scores(graph, dict.fromkeys(times, True), "effective-distance"), untimed, atol=1e-8)


def test_jordan_within_the_reached_nodes(graph):
    reached = nearest(graph, 12)
    unit = MEAN if nx.is_weighted(graph) else 1
    expected = twins.by_distances(graph.subgraph(reached), reached, lambda row: -row.max() * unit)
    found = scores(graph, dict.fromkeys(reached, True), "jordan", within="reached")
    assert_allclose(found[reached], expected)
    assert np.isneginf(np.delete(found, reached)).all()


@pytest.mark.parametrize("size", [1, 2, 3, 14])
def test_snapshot_methods(graph, size):
    reached = nearest(graph, size)
    snapshot = {node: node in reached for node in graph}
    assert_allclose(scores(graph, snapshot, "rumour-centrality"), twins.rumour(graph, reached), atol=1e-8)
    assert_allclose(scores(graph, snapshot, "netsleuth")[reached], twins.netsleuth(graph, reached), atol=1e-6)
    for alpha in (0.1, 0.5, 0.99):
        expected = twins.lpsi(graph, reached, alpha)[reached]
        assert_allclose(scores(graph, snapshot, "lpsi", alpha=alpha)[reached], expected, atol=1e-9)


@pytest.mark.parametrize("beta", [0.02, 0.3, 0.9])
@pytest.mark.parametrize("seeds", [[0], [5, 0, 20]])
def test_description_length(seeds, beta):
    graph = nx.connected_watts_strogatz_graph(40, 4, 0.2, seed=1)
    reached = sorted({*nearest(graph, 25), *seeds})
    matrix = bt.Network.from_links(graph.edges).matrix()
    found = description_length(matrix, np.array(reached), np.array(seeds, np.int32), beta)
    assert found == pytest.approx(twins.description_length(graph, reached, seeds, beta))
