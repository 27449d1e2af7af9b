from datetime import date

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import rustworkx
from formats.contents import arrivals, links
from scipy import sparse

import backtrail as bt
from backtrail.formats import as_network, as_readings


@pytest.fixture(params=[False, True], ids=["undirected", "directed"])
def graph(request):
    graph = nx.gnm_random_graph(10, 30, seed=3, directed=request.param)
    nx.set_edge_attributes(graph, {link: i + 2.0 for i, link in enumerate(graph.edges)}, "weight")
    return graph


@pytest.mark.parametrize(
    "convert",
    [
        lambda graph: graph,
        igraph.Graph.from_networkx,
        lambda graph: rustworkx.networkx_converter(graph, keep_attributes=True),
        rustworkx.networkx_converter,
        nx.to_scipy_sparse_array,
        lambda graph: sparse.lil_matrix(nx.to_numpy_array(graph)),
        nx.to_numpy_array,
        nx.to_pandas_adjacency,
        nx.to_pandas_edgelist,
        lambda graph: pl.DataFrame(nx.to_pandas_edgelist(graph).to_dict("list")).lazy(),
    ],
)
def test_every_object_gives_the_same_network(graph, convert):
    expected = bt.Network.from_links(graph.edges(data="weight"), directed=graph.is_directed(), weights="flow")
    assert as_network(convert(graph), "flow").fingerprint == expected.fingerprint


def test_attributes_named_for_their_meaning():
    graph = nx.MultiGraph(
        [("a", "b", {"passengers": 2, "delay": 5}), ("b", "a", {"passengers": 3, "delay": 4})]
    )
    assert links(as_network(graph, "flow")) == {("a", "b"): 5}
    assert links(as_network(graph, "delay")) == {("a", "b"): 4}
    assert links(as_network(graph, "ignore")) == {("a", "b"): None}
    with pytest.raises(bt.InputError, match="several possible weights"):
        as_network(graph)
    assert as_network(nx.Graph([(1, 2, {"Latency (ms)": 3})])).weight_meaning == "delay"
    assert links(bt.Network.from_networkx(nx.Graph([(1, 2, {"km": 3})]), attribute="km")) == {(1, 2): 3}
    with pytest.raises(bt.InputError, match="link from 2 to 3: the weight is missing"):
        as_network(nx.Graph([(1, 2, {"delay": 3}), (2, 3)]))


def test_labels_coordinates_and_isolated_nodes_survive_networkx():
    graph = nx.grid_2d_graph(2, 2)
    graph.add_node("lone")
    nx.set_node_attributes(graph, {node: node for node in graph if node != "lone"}, "pos")
    network = as_network(graph)
    assert network.node_values["x"][network.index.require((1, 0))] == 1
    assert nx.utils.edges_equal(network.to_networkx().edges, graph.edges)
    assert set(network.to_networkx()) == set(graph)


def test_sparse_matrices():
    matrix = sparse.coo_array(([1.0, 2.0, 0.0], ([0, 0, 1], [1, 1, 2])), shape=(4, 4))
    network = bt.Network.from_scipy(matrix)
    assert (network.labels, network.directed, links(network)) == ((0, 1, 2, 3), True, {(0, 1): 3})
    assert matrix.nnz == 3
    assert bt.Network.from_scipy(matrix.astype(bool)).weights is None


def test_rustworkx_without_labels_or_with_holes():
    graph = rustworkx.generators.path_graph(4)
    graph.remove_node(0)
    assert list(links(as_network(graph))) == [(1, 2), (2, 3)]


def test_labels_in_frames_keep_their_types():
    frame = pd.DataFrame({"from": [1, (2, 3), "x"], "to": [(2, 3), "x", 1]}).iloc[[2, 0]]
    assert set(as_network(frame).labels) == {1, (2, 3), "x"}
    frame = pd.DataFrame({"source": ["007", "NA"], "target": ["7", "7"]}, dtype="category")
    assert bt.Network.from_frame(frame, directed=True).labels == ("007", "7", "NA")
    assert as_network(pl.DataFrame([(1, 2), (2, 3)], orient="row")).labels == (1, 2, 3)
    assert as_network(pd.DataFrame([(1, 2), (2, 3)])).labels == (1, 2, 3)
    assert links(as_network(pd.DataFrame([(0, 1), (1, 2), (2, 3)]))) == dict.fromkeys(
        [(0, 1), (1, 2), (2, 3)]
    )


@pytest.mark.parametrize(
    "given",
    [
        pd.DataFrame({"node": [1, 2], "time": pd.to_datetime(["1961-03-04", None])}),
        pd.DataFrame({"node": [1, 2], "date": ["4 March 1961", pd.NA]}).set_index("node"),
        pl.DataFrame({"time": [date(1961, 3, 4), None], "node": [1, 2]}),
        pd.Series({1: date(1961, 3, 4), 2: pd.NaT}),
        [(1, np.datetime64("1961-03-04")), (2, np.datetime64("NaT"))],
    ],
)
def test_readings_from_frames_and_series(given):
    assert arrivals(as_readings(given)) == {1: "1961-03-04", 2: None}


def test_an_integer_via_with_gaps_still_matches():
    frame = pd.DataFrame({"node": [1, 2], "time": [0.5, 1.5], "via": [None, 1]})
    observed = as_readings(frame).on(as_network([(1, 2)]))
    assert (observed.via.tolist(), observed.notes) == ([-1, 0], ())


@pytest.mark.parametrize(
    "given", [None, 3, {"a": ["b"]}, np.zeros((3, 2)), nx.Graph(), pd.DataFrame(), ["ab"]]
)
def test_what_is_no_network_is_refused(given):
    with pytest.raises(bt.InputError):
        as_network(given)
