import gzip
import io
import json

import networkx as nx
import pytest
import scipy.io
from formats.contents import links, workbook

import backtrail as bt

ONE_WAY = {("a", "b"): 2, ("b", "a"): 3, ("b", "c"): 4}
TWO_WAY = {("a", "b"): 2, ("b", "c"): 4}
WRITERS = {
    "gml": nx.write_gml,
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "pajek": nx.write_pajek,
    "json": lambda graph, file: file.write(json.dumps(nx.node_link_data(graph, edges="links")).encode()),
}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("kind", WRITERS)
def test_what_networkx_writes_reads_back_by_its_contents(file, kind, directed):
    graph = nx.gnm_random_graph(12, 20, seed=1, directed=directed)
    graph = nx.relabel_nodes(graph, dict(enumerate(["007", "7", "NA", "São Paulo", "a, #b", *"cdefghi"])))
    graph.add_node("lone")
    nx.set_edge_attributes(graph, {link: i + 0.5 for i, link in enumerate(graph.edges)}, "weight")
    data = io.BytesIO()
    WRITERS[kind](graph, data)
    network = bt.read_network(file(gzip.compress(data.getvalue()), "nameless"))
    assert network.fingerprint == bt.Network.from_networkx(graph).fingerprint


@pytest.mark.parametrize(
    ("text", "directed", "expected"),
    [
        (",a,b,c\na,0,2,0\nb,3,0,4\nc,0,0,0\n", True, ONE_WAY),
        ("Trips\nfrom/to;c;b;a\na;;2;-\nb;4;-;3\nc;-;;\n", True, ONE_WAY),
        ("   a b c\na  0 2 0\nb  2 0 4\nc  0 4 0\n", False, TWO_WAY),
        ("origin,a,b,c\na,,,\nb,2,,\nc,0,4,\n", False, TWO_WAY),
        (",a,b,c\na,0,2,0\nb,0,0,4\nc,0,0,0\n", True, TWO_WAY),
        (",a,b,c\na,0,2,0\nb,3,0,4\n", True, ONE_WAY),
        (",1,2\n1,0,1\n2,1,0\n", False, {("1", "2"): None}),
        (workbook(od=[[None, "a", "b", "c"], ["a", 0, 2], ["b", 3, None, 4], ["c"]]), True, ONE_WAY),
        ('*Vertices 3\n1 "a"\n2 "b"\n3 c\n*Arcs\n*Edges\n1 2 2 c Blue\n2 3 4\n', False, TWO_WAY),
        ("*vertices 3\n1 a\n2 b\n3 c\n*matrix\n0 2 0\n3 0 4\n0 0 0\n", True, ONE_WAY),
        (
            "*Vertices 3\n*Edgeslist\n2 1 3\n*Partition p\n*Vertices 3\n1\n",
            False,
            {("1", "2"): None, ("2", "3"): None},
        ),
        (
            "*Vertices 3\n*Arcslist\n1 2\n*Edges\n2 3\n",
            True,
            dict.fromkeys([("1", "2"), ("2", "3"), ("3", "2")]),
        ),
        ("%%MatrixMarket matrix array real general\n2 2\n0\n5\n0\n0\n", True, {("2", "1"): 5}),
        ("%%MatrixMarket matrix array real symmetric\n3 3\n0\n0\n5\n0\n0\n0\n", False, {("1", "3"): 5}),
        (
            "graph [ node [ id 1 ] node [ id 2 ] edge [ source 2 target 1 value 2 ] "
            "edge [ source 1 target 2 value 3 ] ]",
            False,
            {("1", "2"): 5},
        ),
    ],
)
def test_matrices_and_sections(file, text, directed, expected):
    network = bt.read_network(file(text))
    assert (network.directed, links(network)) == (directed, expected)


@pytest.mark.parametrize("directed", [False, True])
def test_matrix_market_agrees_with_scipy(tmp_path, directed):
    graph = nx.gnm_random_graph(9, 12, seed=2, directed=directed)
    scipy.io.mmwrite(tmp_path / "m.mtx", nx.to_scipy_sparse_array(graph) * 2.5)
    expected = bt.Network.from_links(
        [(str(u + 1), str(v + 1), 2.5) for u, v in graph.edges], directed=directed
    )
    network = bt.read_network(tmp_path / "m.mtx")
    assert (network.n_nodes, network.directed, links(network)) == (9, directed, links(expected))


def test_graphml_defaults_and_made_up_ids(file):
    text = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="k" for="node" attr.name="name" attr.type="string"/>
    <key id="d" for="edge" attr.name="delay" attr.type="double"><default>3</default></key>
    <graph edgedefault="undirected"><node id="n0"><data key="k">a</data></node>
    <node id="n1"><data key="k">b</data></node><edge source="n0" target="n1"/></graph></graphml>"""
    network = bt.read_network(file(text))
    assert (links(network), network.weight_meaning) == ({("a", "b"): 3}, "delay")
    assert links(bt.read_network(file(text), directed=True)) == {("a", "b"): 3, ("b", "a"): 3}


def test_nodes_with_the_same_name_stay_apart(file):
    network = bt.read_network(file("*Vertices 2\n1 Smith\n2 Smith\n*Edges\n1 2\n"))
    assert network.labels == ("1", "2")
    assert "go by their ids" in " ".join(network.notes)


def test_a_matrix_without_labels_is_read_only_when_asked(file):
    path = file("0 1 0\n1 0 1\n0 1 0\n")
    with pytest.raises(bt.InputError, match="--format matrix"):
        bt.read_network(path)
    assert list(links(bt.read_network(path, format="matrix"))) == [("1", "2"), ("2", "3")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,Total\na,0,1,1\nb,1,0,1\nTotal,1,1,2\n", "totals"),
        (",x,y,z\na,0,1,1\nb,1,0,1\n", "--format matrix"),
        (",a,b,c\na,0,1,0\nb,1,0,one\nc,0,1,0\n", "line 3.*'one'"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 4 1\n1 2\n", "square"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "cut short"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 1\n0 2\n", "line 3.*from 1 to 3"),
        ("*Vertices 2\n*Edges\n1 3\n", "line 3: '3' is not the number of a node"),
        ("*Vertices 2\n*Edges\n1 2 2,5\n", "line 3"),
        ("graph [ node [ id 1 ", "cannot be read as gml"),
        ('<?xml version="1.0"?><!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "entities"),
        ('{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 0, "target": 1}]}', "not a node's id"),
    ],
)
def test_faulty_files(file, text, message):
    with pytest.raises(bt.InputError, match=message):
        bt.read_network(file(text))
