import csv
import json

import networkx as nx
import pytest
from formats.contents import links

import backtrail as bt


def test_files_as_published_match_their_counts(data):
    folder = data / "as-published"
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        network = bt.read_network(folder / row["file"])
        found = {
            "nodes": network.n_nodes,
            "edges": network.n_links,
            "directed": network.directed,
            "weighted": network.weights is not None,
            "self_loops": network.self_loops,
            "edge_records": network.n_links + network.repeats + network.self_loops,
            "undirected_edges": bt.read_network(folder / row["file"], directed=False).n_links,
        }
        assert found == {name: json.loads(row[name]) for name in found}, row["file"]


def test_plain_edge_lists_agree_with_networkx(data):
    for path in sorted((data / "networks").glob("*.edges"), key=lambda path: path.stat().st_size)[:-2]:
        expected = {tuple(sorted(link)) for link in nx.read_edgelist(path).edges}
        assert set(links(bt.read_network(path))) == expected, path.name


def test_timed_contacts_are_links_without_weights(data):
    network = bt.read_network(data / "networks" / "hospital-contacts.csv")
    assert (network.n_nodes, network.n_links, network.weights) == (75, 1139, None)


def test_every_outbreak_matches_its_network(data):
    paths = [*data.glob("outbreaks/*/readings.csv"), *data.glob("cases/*/readings.csv.gz")]
    assert paths
    for path in paths:
        network = bt.read_network(path.with_name("network.csv"))
        for readings in bt.read_outbreaks(path).values():
            observed = readings.on(network)
            assert (len(observed.nodes), observed.notes) == (len(readings), ())


def test_flows_can_be_named_after_reading(data):
    path = data / "outbreaks" / "h1n1-2009-air" / "network.csv"
    later, at_once = bt.read_network(path).with_weights("flow"), bt.read_network(path, weights="flow")
    assert later.directed
    assert (later.fingerprint, later.notes) == (at_once.fingerprint, at_once.notes)
    with pytest.raises(bt.InputError, match="--directed or --undirected"):
        bt.read_network(path).with_weights("delay")
