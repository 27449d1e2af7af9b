import csv
import json
import math
import os
from dataclasses import dataclass
from datetime import date, datetime

import networkx as nx
import numpy as np
import polars as pl
import pytest
from formats.contents import links
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import backtrail as bt
from backtrail.formats import atomic_write, check_output, json_text, printable, read_node_list, write_table
from backtrail.formats.writing import TABLE_SUFFIXES
from backtrail.result import Provenance, Result, label_column

AWKWARD = [
    "007",
    "7",
    "7.0",
    "NA",
    "null",
    "=1+1",
    "'=x",
    "-3",
    "@a",
    "#b",
    "# c",
    "%",
    'a"b',
    "a,b",
    "a\nb",
    "node",
]
LABELS = st.sampled_from([*AWKWARD, "source", "target", "time"]) | st.text(
    st.sampled_from("'\"=-#%,;|\t {}<&*a1") | st.characters(exclude_categories=["Cc", "Cs", "Cn"]),
    min_size=1,
    max_size=5,
).filter(lambda text: text == text.strip())
NUMBERS = st.floats(1e-300, 1e300)
SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@dataclass
class Table(Result):
    frame: pl.DataFrame
    provenance: Provenance

    def to_frame(self):
        return self.frame

    def summary(self):
        return ["<b>done</b>"]

    def _fields(self):
        return {"rows": self.frame.to_dicts()}


def scores(network):
    nodes = np.arange(network.n_nodes)
    frame = pl.DataFrame([label_column("node", network, nodes), pl.Series("score", nodes / 2)])
    return Table(frame, Provenance(0, {}, {"network": network}))


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
@SEEDED
@given(
    st.dictionaries(st.tuples(LABELS, LABELS).filter(lambda x: x[0] != x[1]), NUMBERS, min_size=1, max_size=6)
)
def test_links_round_trip(tmp_path, suffix, flows):
    rows = [(*link, flow) for link, flow in flows.items()]
    write_table(
        pl.DataFrame(rows, ["source", "target", "flow"], orient="row"), path := tmp_path / f"x{suffix}"
    )
    assert links(bt.read_network(path, directed=True)) == flows


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
@SEEDED
@given(
    st.sampled_from([st.floats(-1e6, 1e6), st.dates(), st.datetimes().filter(lambda x: x.hour)]).flatmap(
        lambda times: st.dictionaries(LABELS, st.none() | times, min_size=1, max_size=6)
    )
)
def test_readings_round_trip(tmp_path, suffix, times):
    write_table(
        pl.DataFrame({"node": list(times), "time": list(times.values())}), path := tmp_path / f"x{suffix}"
    )
    found, expected = bt.read_readings(path), bt.Readings(times)
    assert (found.labels, found.clock) == (expected.labels, expected.clock)
    assert (found.earliest.tolist(), found.latest.tolist()) == (
        expected.earliest.tolist(),
        expected.latest.tolist(),
    )
    assert read_node_list(path) == list(times)


@pytest.mark.parametrize("suffix", [".graphml", ".gexf"])
@SEEDED
@given(st.lists(st.tuples(LABELS, LABELS, NUMBERS), min_size=1, max_size=6), st.booleans())
def test_graphs_round_trip(tmp_path, suffix, rows, directed):
    network = bt.Network.from_links(
        [*rows, ("x", "y", 2)], directed=directed, weights="delay", nodes=["lone"]
    )
    scores(network).save(path := tmp_path / f"x{suffix}")
    assert bt.read_network(path).fingerprint == network.fingerprint


def test_formulas_stay_text_in_a_spreadsheet(tmp_path):
    frame = pl.DataFrame({"node": ["=1+1", "+a", "-a", "@a", "\t=a", "a;=b"], "score": [-1.5] * 6})
    write_table(frame, tmp_path / "x.csv")
    text = (tmp_path / "x.csv").read_text()
    rows = list(csv.reader(text.splitlines()))[1:]
    assert [row[0] for row in rows] == ["'=1+1", "'+a", "'-a", "'@a", "'\t=a", "a;=b"]
    assert '"a;=b",-1.5' in text


def test_results_go_onto_a_graph():
    graph = nx.MultiGraph([((0, 1), "b"), ((0, 1), "b")])
    result = scores(bt.Network.from_networkx(graph))
    assert dict(result.annotate(graph, "bt_").nodes(data="bt_score")) == {"b": 0, (0, 1): 0.5}
    cut = Table(pl.DataFrame({"source": ["b"], "target": ["(0, 1)"], "rank": [1]}), result.provenance)
    assert [rank for *_, rank in cut.annotate(graph).edges(data="rank")] == [1, 1]
    assert cut.to_networkx().edges["b", (0, 1)] == {"rank": 1}
    with pytest.raises(bt.InputError, match="has no node"):
        result.annotate(nx.path_graph(2))


def test_graphml_holds_what_xml_and_gephi_can(tmp_path):
    result = scores(bt.Network.from_links([("a\x1b", "<b>")]))
    result.frame = result.frame.with_columns(score=pl.Series([-math.inf, 1.0]), day=date(2020, 3, 4))
    result.save(tmp_path / "x.graphml")
    assert dict(nx.read_graphml(tmp_path / "x.graphml").nodes(data=True)) == {
        "<b>": {"day": "2020-03-04"},
        "a\\x1b": {"score": 1.0, "day": "2020-03-04"},
    }
    assert "<b>" not in result._repr_html_()


def test_no_input_is_overwritten_by_any_name(file, tmp_path):
    path, nodes = file("a,b\n"), file("node\na\n", "nodes.csv")
    result = scores(bt.read_network(path, nodes=nodes))
    (tmp_path / "soft.csv").symlink_to(path)
    (tmp_path / "hard.csv").hardlink_to(path)
    for target in (path, nodes, tmp_path / "soft.csv", tmp_path / "hard.csv"):
        with pytest.raises(bt.InputError, match="is an input"):
            result.save(target)
    assert path.read_text() == "a,b\n"
    result.save(tmp_path / "x.json")
    record = json.loads((tmp_path / "x.json").read_text())["provenance"]["inputs"]["network"]
    assert record["with"][0]["file"] == str(nodes)


def test_a_failed_write_leaves_the_old_file_alone(file, tmp_path):
    path = file("old")
    path.chmod(0o600)

    def interrupted():
        with atomic_write(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    with atomic_write(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_bad_outputs_are_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe", tmp_path / "absent" / "x.csv", tmp_path / ("x" * 300)):
        with pytest.raises(bt.InputError):
            check_output(path)
    with pytest.raises(bt.InputError, match=r"End its name with one of \.csv"):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / "x.xlsx")


def test_json_is_strict():
    value = {
        (1, 2): [np.float32("nan"), -math.inf, np.int64(3)],
        "at": datetime(2020, 3, 4),
        "all": np.ones(1),
    }
    assert json.loads(json_text(value)) == {
        "(1, 2)": [None, None, 3],
        "at": "2020-03-04T00:00:00",
        "all": [1],
    }


def test_control_characters_are_spelled_out():
    assert printable("東京\x1b[2J\r\n\x9b\u202e") == "東京\\x1b[2J\\r\\n\\x9b\\u202e"
    assert printable("a\n\x07", keep_lines=True) == "a\n\\x07"
