"""What reports say and draw, checked without a browser."""

import hashlib
from html import unescape
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from bokeh.models import Plot
from scipy.spatial.distance import pdist
from scipy.stats import gamma

import backtrail as bt
from backtrail.cli import main
from backtrail.report import page_of, routes
from backtrail.report.excerpt import excerpt_of, flood, forest
from backtrail.report.layout import FRAME, computed_places, given_places

NARROW = bt.Spread(delay="gamma(1, 0.2)")


def line(count):
    return bt.Network.from_networkx(nx.path_graph(count))


def table(result, title):
    return next(section.table for section in page_of(result).sections if section.title == title).columns


def legend(result):
    return [item.label.value for item in result.plot().select_one({"name": "network"}).legend.items]


def test_a_page_says_everything_that_the_summary_does(results, tmp_path):
    for result in results.values():
        result.report(tmp_path / "page.html")
        text = unescape((tmp_path / "page.html").read_text(encoding="utf-8").split("<script>")[0])
        assert [sentence for sentence in result.summary() if sentence not in text] == []
        assert f"backtrail {bt.__version__} with seed 0" in text
        assert result.provenance.inputs["network"].fingerprint in text


def test_plot_holds_the_figures_of_the_page(results):
    counts = {"located": 2, "plan": 2, "placement": 3, "checks": 2, "sweep": 3, "evaluation": 2}
    assert {kind: len(list(results[kind].plot().select({"type": Plot}))) for kind in counts} == counts


def test_pictures_have_their_layers(results):
    assert {"Possible source", "Reached monitor", "Silent monitor", "Likely route"} <= {
        *legend(results["located"])
    }
    outbreak = {"Possible source", "Likely route", "Probably reached", "Reached monitor"}
    assert {"Cut", *outbreak} <= {*legend(results["plan"])}
    assert legend(results["threshold"]) == ["End of a cut", "Cut"]
    assert legend(results["placement"]) == ["New monitor", "Existing monitor"]


def test_scores_are_never_shown_as_probabilities(results):
    assert list(table(results["scores"], "The best-scoring sources")) == ["Rank", "Node", "Score"]
    assert not any(
        "%" in about for about in results["scores"].plot().select_one({"name": "nodes"}).data["about"]
    )


def test_a_wrong_reading_is_warned_of_and_listed_first():
    times = {node: abs(node - 10.0) for node in range(0, 21, 2)} | {20: 30.0}
    found = bt.locate(line(21), times, spread=NARROW)
    assert page_of(found).warnings == ["Readings that look wrong: 20."]
    assert table(found, "The readings")["Monitor"][0] == "20"
    assert "Looks wrong" in legend(found)


def test_a_plan_tells_what_became_of_its_readings():
    times = {node: abs(node - 10.0) for node in range(4, 17, 2)} | {16: 30.0, "elsewhere": 3.0}
    found = bt.locate(line(21), times, spread=NARROW, skip_unmatched=True)
    plan = bt.contain(found.network, 1, given=found, effort=0.05)
    assert "Skipped readings whose nodes are not in the network: 'elsewhere'." in plan.summary()
    assert "Readings that look wrong: 16." in page_of(plan).warnings


def test_readings_are_shown_as_given():
    given = {0: "2024-05-03", 1: (None, "2024-05-04"), 2: ("2024-05-04", "2024-05-06"), 4: None}
    found = bt.locate(line(5), bt.Readings(given, as_of="2024-05-07"), method=lambda *_: {0: 1})
    columns = table(found, "The readings")
    assert dict(zip(columns["Monitor"], columns["Reached"], strict=True)) == {
        "0": "2024-05-03",
        "1": "by 2024-05-04",
        "2": "2024-05-04 to 2024-05-06",
        "4": "not by 2024-05-07",
    }


def test_expected_readings_follow_the_law_of_a_sum_of_delays():
    found = bt.locate(line(9), {0: 14.0, 4: 10.0, 8: 14.0}, spread=NARROW, start=10, prior={4: 1})
    expected = routes.expected_readings(found, np.array([0]), runs=4000)[:, 0]
    assert expected == pytest.approx(10 + gamma(4 * 25, scale=0.04).ppf([0.5, 0.05, 0.95]), abs=0.05)


@pytest.mark.parametrize("conditioned", [True, False])
def test_routes_prefer_quick_links_to_few(monkeypatch, conditioned):
    monkeypatch.setattr(routes, "_MOST_CONDITIONED", np.inf if conditioned else 0)
    network = bt.Network.from_links([(0, 1, 1), (1, 2, 1), (0, 2, 9), (2, 3, 1)], weights="delay")
    drawn = routes.routes_of(bt.locate(network, {0: 0.0, 3: 3.0}, spread=NARROW, prior={0: 1}))
    assert drawn.conditioned == conditioned
    assert drawn.parents.tolist() == [-1, 0, 1, 2]
    assert drawn.shares[1:] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("directed", [False, True])
def test_flooding_matches_plain_search(directed):
    graph = nx.gnm_random_graph(200, 320, seed=1, directed=directed)
    network, roots = bt.Network.from_networkx(graph), np.array([3, 77])
    parents = forest(network, roots)
    levels = [roots, *flood(network, parents, roots)]
    hops = nx.multi_source_dijkstra_path_length(graph, {3, 77})
    assert sorted((node, hop) for hop, level in enumerate(levels) for node in level) == sorted(hops.items())
    for node in hops.keys() - {3, 77}:
        assert graph.has_edge(parents[node], node)
        assert hops[parents[node]] == hops[node] - 1


@pytest.mark.parametrize("links", [2, 8])
def test_an_excerpt_ties_the_wanted_nodes_together_with_true_links(links):
    graph = nx.barabasi_albert_graph(5000, links, seed=0)
    excerpt = excerpt_of(bt.Network.from_networkx(graph), np.array([4999, 17, 4000, 17]))
    nodes = excerpt.nodes.tolist()
    assert nodes[:3] == [4999, 17, 4000]
    assert len(set(nodes)) == len(nodes) <= 1200
    drawn = nx.Graph(zip(excerpt.nodes[excerpt.tails], excerpt.nodes[excerpt.heads], strict=True))
    assert nx.utils.edges_equal(drawn.edges, graph.subgraph(nodes).edges)
    assert nx.is_connected(drawn)


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(1),
        nx.empty_graph(9),
        nx.path_graph(2),
        nx.path_graph(30),
        nx.star_graph(60),
        nx.complete_graph(12),
    ],
    ids=str,
)
def test_computed_places_lie_apart_inside_the_frame(graph):
    excerpt = excerpt_of(bt.Network.from_networkx(graph), np.array([0]))
    places = computed_places(excerpt, np.full(len(graph), 5.0))
    assert ((places > 0) & (places < FRAME)).all()
    assert (pdist(places) > 10).all()


def test_coordinates_keep_their_shape_and_a_missing_one_goes_between_its_neighbours():
    values = {"x": [0, 4, np.nan, 4], "y": [0, 0, np.nan, 3]}
    network = bt.Network.from_arrays(range(4), [0, 1, 2], [1, 2, 3], node_values=values)
    excerpt = excerpt_of(network, np.arange(4))
    places, guessed, _ = given_places(excerpt)
    scale = (places[1, 0] - places[0, 0]) / 4
    assert (places - places[0]) / scale == pytest.approx(np.array([[0, 0], [4, 0], [4, 1.5], [4, 3]]))
    assert guessed == 1


def test_a_large_network_with_long_labels_makes_a_small_page(large, tmp_path):
    large.report(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 5e6


@pytest.mark.parametrize(
    "make",
    [
        lambda: bt.locate(line(1), {0: 1.0}),
        lambda: bt.locate(line(6), {2: True, 3: True, 5: False}),
        lambda: bt.locate(line(6), bt.Readings({2: 1.0, 3: 2.0}, unlisted="unreported")),
        lambda: bt.locate(line(6), {0: "2024-05-03T10:00Z", 5: "2024-05-03T10:20Z"}),
        lambda: bt.locate(nx.DiGraph([(0, 1), (2, 3)]), {1: 1.0, 3: 2.0}, spread=NARROW),
        lambda: bt.locate(nx.grid_2d_graph(3, 3), {(0, 0): 1.0, (2, 2): 5.0}, spread=NARROW),
        lambda: bt.contain(line(4), 1, effort=0.05),  # Every cut would split it, so none is made.
        lambda: bt.contain(nx.cycle_graph(8), 2, given=[0], goal="delay", effort=0.05),
    ],
)
def test_unusual_results_have_pages(make, tmp_path):
    result = make()
    result.report(tmp_path / "page.html")
    assert result.summary()[0] in unescape((tmp_path / "page.html").read_text(encoding="utf-8"))


def test_other_results_and_other_formats_are_refused(results, tmp_path):
    with pytest.raises(bt.InputError, match="no report or plot for Runs"):
        bt.simulate(line(3)).report(tmp_path / "page.html")
    with pytest.raises(bt.InputError, match=r"End its name with one of \.html"):
        results["scores"].report(tmp_path / "page.pdf")
    assert list(tmp_path.iterdir()) == []


def test_the_command_line_writes_checksums_but_no_folders_and_spares_inputs(tmp_path):
    links, readings, page = tmp_path / "links.csv", tmp_path / "readings.html", tmp_path / "page.html"
    links.write_text("source,target\na,b\nb,c\n")
    readings.write_text("node,time\na,1.5\nc,1.6\n")
    assert main(["locate", links, readings, "--report", page]) == 0
    text = page.read_text(encoding="utf-8")
    assert hashlib.sha256(links.read_bytes()).hexdigest() in text
    assert "links.csv" in text
    assert Path(tmp_path).name not in text
    with pytest.raises(bt.InputError, match="is an input"):
        bt.locate(bt.read_network(links), bt.read_readings(readings)).report(readings)
