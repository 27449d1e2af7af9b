"""Each kernel against a slow twin, or against mathematics."""

import math
from itertools import compress, pairwise

import networkx as nx
import numpy as np
import pytest
from containment import containment_twins as twins
from numpy.testing import assert_allclose, assert_array_equal

import backtrail as bt
from backtrail.containment import largest_eigenvalue, walk_counts
from backtrail.containment.betweenness import edge_betweenness
from backtrail.containment.graphs import bridges
from backtrail.containment.outbreaks import Outbreaks
from backtrail.containment.percolation import Percolation
from backtrail.containment.reached import Reached
from backtrail.simulation.streams import stream_seeds

KITE = nx.Graph([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 4), (4, 5), (2, 5)])


def all_live(network):
    return np.ones(network.n_links, dtype=bool)


def ends(network):
    return list(zip(network.tails.tolist(), network.heads.tolist(), strict=True))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("score", twins.RLP_SCORES)
def test_each_rlp_cut_has_the_top_score_among_those_that_split_nothing(score, directed):
    graph = twins.awkward(1, directed, nodes=10 if directed else 16)
    links = bt.contain(graph, "100%", method=f"rlp-{score}").links
    for link in links:
        beneath = graph.to_undirected()
        scores = {
            x: twins.RLP_SCORES[score](beneath, *x) for x in graph.edges if not twins.splits(graph, [x])
        }
        assert scores[link] == pytest.approx(max(scores.values()))
        graph.remove_edge(*link)
    assert all(twins.splits(graph, [link]) for link in graph.edges)


def test_the_papers_rule_stops_before_the_first_split():
    graph = twins.awkward(2)
    free, stopped = (bt.contain(graph, "100%", method="rlp-pa", split=split) for split in ("allow", "stop"))
    count = len(stopped.links)
    assert stopped.links == free.links[:count]
    assert not twins.splits(graph, free.links[:count])
    assert twins.splits(graph, free.links[: count + 1])
    assert "next cut would split" in stopped.shortfall


@pytest.mark.parametrize("directed", [False, True])
def test_betweenness_matches_networkx(directed):
    graph = twins.awkward(3, directed)
    network = bt.Network.from_networkx(graph)
    live = np.arange(network.n_links) % 5 > 0
    rest = twins.without(graph, [link for link, kept in zip(ends(network), live, strict=True) if not kept])
    expected = nx.edge_betweenness_centrality(rest, normalized=False)
    found = edge_betweenness(network, live, np.arange(network.n_nodes)) / (1 if directed else 2)
    assert_allclose(
        found, [expected.get(link, expected.get(link[::-1], 0) * (not directed)) for link in ends(network)]
    )


@pytest.mark.parametrize("rescore", [False, True])
def test_betweenness_cuts_the_top_link(rescore):
    graph = twins.awkward(4)
    scores = nx.edge_betweenness_centrality(graph)
    for link in bt.contain(graph, 12, method="betweenness", split="allow", rescore=rescore).links:
        scores = nx.edge_betweenness_centrality(graph) if rescore else scores
        assert scores[link] == pytest.approx(max(scores[other] for other in graph.edges))
        graph.remove_edge(*link)


@pytest.mark.parametrize("chance", [0.1, 0.6])
@pytest.mark.parametrize("sources", [[], [0, 4]])
def test_percolation_gives_the_exact_size_and_worth(chance, sources):
    network, seeds = bt.Network.from_networkx(KITE), stream_seeds(1, 100_001)
    model = Percolation(network, np.full(8, chance), np.array(sources, np.int32))
    live, cut = np.arange(8) != 2, ends(network)[2]
    size = twins.final_size(twins.without(KITE, [cut]), chance, sources)
    others = [twins.without(KITE, [] if link == cut else [cut, link]) for link in ends(network)]
    assert model.outcomes(live, seeds).mean() == pytest.approx(size, rel=0.005)
    worth = [abs(twins.final_size(other, chance, sources) - size) for other in others]
    assert_allclose(model.worth(live, seeds), worth, rtol=0.03)


@pytest.mark.parametrize("graph", [nx.gnm_random_graph(6000, 5000, seed=1), nx.path_graph(5000)], ids=str)
def test_percolation_finds_the_components_of_many_blocks_of_links(graph):
    order = np.random.default_rng(0).permutation(len(graph))
    network = bt.Network.from_arrays(range(len(graph)), *order[np.array(graph.edges).T])
    live = np.arange(network.n_links) % 700 > 0
    rest = twins.without(network.to_networkx(), list(compress(ends(network), ~live)))
    expected = sum(len(piece) ** 2 for piece in nx.connected_components(rest)) / len(graph)
    model = Percolation(network, np.ones(network.n_links), np.empty(0, np.int32))
    assert_allclose(model.outcomes(live, stream_seeds(0, 2)), expected)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("most", [2, 40, 150, 300])
def test_the_time_to_so_many_nodes_and_the_traffic_until_then_match_networkx(directed, tied, most):
    graph, random = nx.gnm_random_graph(300, 700, seed=2, directed=directed), np.random.default_rng(0)
    for link in graph.edges:
        graph.edges[link]["weight"] = random.integers(1, 4 if tied else 2**20) / 4
    network = bt.Network.from_networkx(graph, weights="delay")
    live = np.arange(network.n_links) % 9 > 0
    rest = twins.without(graph, list(compress(ends(network), ~live)))
    times, paths = nx.multi_source_dijkstra(rest, [3])
    end = sorted(times.values())[most - 1] if len(times) >= most else math.inf
    model = Outbreaks(network, bt.Spread(delay=1).on(network), Reached.at([3]), most=most)
    assert_array_equal(model.outcomes(live, stream_seeds(0, 4)), end)
    if not tied:
        used = [network.link_of(*x) for node in times if times[node] <= end for x in pairwise(paths[node])]
        expected = np.bincount(used, minlength=network.n_links)
        assert_array_equal(model.worth(live, stream_seeds(0, 4))[live], expected[live])


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("horizon", [1.0, math.inf])
@pytest.mark.parametrize("sources", [[], [1, 2]])
def test_exact_worth_is_the_change_from_running_each_outbreak_again(directed, horizon, sources):
    network, seeds = bt.Network.from_networkx(twins.awkward(5, directed)), stream_seeds(2, 30)
    dynamics = bt.Spread("exponential(1)", 0.8, infectious="exponential(2)").on(network)
    live = np.arange(network.n_links) % 4 > 0
    model = Outbreaks(network, dynamics, Reached.at(sources), horizon).exactly(live)
    size = model.outcomes(live, seeds).mean()
    flipped = [live ^ (np.arange(network.n_links) == link) for link in range(network.n_links)]
    assert_allclose(
        model.worth(live, seeds), [abs(model.outcomes(x, seeds).mean() - size) for x in flipped], atol=1e-9
    )


def test_traffic_counts_the_nodes_behind_each_link():
    network = bt.Network.from_links([(0, 1), (1, 2), (1, 3), (3, 4)])
    model = Outbreaks(network, bt.Spread().on(network), Reached.at([0]))
    assert_array_equal(model.worth(all_live(network), stream_seeds(0, 5)), [4, 1, 2, 1])


@pytest.mark.parametrize(
    ("spread", "horizon", "expected"),
    [
        (bt.Spread("exponential(1)", 0.5), math.inf, 0.5 * math.exp(-1) / (0.5 + 0.5 * math.exp(-1))),
        (bt.Spread("uniform(0, 3)"), 0.5, 0.25),
        # It is still infectious, and has not transmitted, with chance e^-2; or it recovered first.
        (
            bt.Spread("exponential(1)", infectious="exponential(1)"),
            math.inf,
            math.exp(-2) / (1 + math.exp(-2)),
        ),
    ],
)
def test_a_link_that_has_been_silent_is_less_likely_to_transmit(spread, horizon, expected):
    network = bt.Network.from_links([(0, 1)])
    model = Outbreaks(network, spread.on(network), Reached.at([0])._replace(ages=np.ones(1)), horizon)
    assert model.outcomes(all_live(network), stream_seeds(3, 40_000)).mean() - 1 == pytest.approx(
        expected, abs=0.008
    )


@pytest.mark.parametrize(
    "graph",
    [
        twins.awkward(6),
        twins.awkward(7, directed=True),
        nx.grid_2d_graph(12, 12),
        nx.complete_bipartite_graph(3, 7),
        nx.path_graph(2),
        nx.cycle_graph(40, nx.DiGraph),
        nx.DiGraph([*nx.cycle_graph(60, nx.DiGraph).edges, (0, 30), (45, 10)]),
        nx.path_graph(30, nx.DiGraph),
    ],
)
def test_eigenvalue_and_walks_match_dense_algebra(graph):
    assert largest_eigenvalue(graph) == pytest.approx(twins.eigenvalue(graph), abs=1e-6)
    longest = 40 if len(graph) < 25 else 2
    assert walk_counts(graph, longest) == twins.walks(graph, longest)


@pytest.mark.parametrize("seed", range(24))
def test_brute_force_never_beats_the_limit(seed):
    graph, random = nx.gnm_random_graph(7, 11, seed=seed), np.random.default_rng(seed)
    costs = {link: int(random.integers(1, 3)) for link in graph.edges} if seed % 3 == 0 else None
    keep, whole = list(graph.edges)[: seed % 4], seed % 5 > 0
    if seed % 2:
        nx.set_edge_attributes(graph, {link: random.uniform(0.2, 3) for link in graph.edges}, "weight")
    options = {"split": "avoid" if whole else "allow", "weights": "flow" if seed % 2 else None}
    plan = bt.contain(graph, 3, goal="threshold", costs=costs, keep=keep, **options)
    best = min(
        twins.eigenvalue(twins.without(graph, cut))
        for cut in twins.plans_within(graph, 3, costs, keep, whole)
    )
    assert 0.75 * best < plan.limit <= best + 1e-9
    assert plan.effect["after"][0] == pytest.approx(twins.eigenvalue(twins.without(graph, plan.links)))


@pytest.mark.parametrize("seed", range(8))
def test_bridges_are_those_of_networkx(seed):
    graph = nx.gnm_random_graph(60, 30 + 10 * seed, seed=seed)
    network = bt.Network.from_networkx(graph)
    found = bridges(network)
    pairs = zip(network.labels_of(network.tails[found]), network.labels_of(network.heads[found]), strict=True)
    assert set(map(frozenset, pairs)) == set(map(frozenset, nx.bridges(graph)))
