import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest
from formats.contents import links, workbook

import backtrail as bt
from backtrail.formats import read_link_list, read_link_values, read_node_list, read_node_values
from backtrail.formats.ends import distinct

PATH = {("a", "b"): None, ("b", "c"): None}
WEIGHTED = {("a", "b"): 1.5, ("b", "c"): 2.0}
NUMBERED = {("1", "2"): None, ("2", "3"): None}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\nb,c", PATH),
        ("a b\nb c\n", PATH),
        ("  a   b \n b   c\n", PATH),
        ("a, b\nb, c\n", PATH),
        ("a,\tb\nb,\tc\n", PATH),
        ('"a" , "b"\n"b" , "c"\n', PATH),
        ("a,b,\nb,c,\n", PATH),
        ("a,b\r\nb,c\rb,a\nc,b", PATH),
        ("sep=;\nFrom;To\na;b\nb;c\n", PATH),
        ("My links\na,b\nb,c\n", PATH),
        ("Links from source to target\nsource target\na b\nb c\n", PATH),
        ("# it's \"quoted\na b\n#a c\n% more\nb c\n", PATH),
        ("#FromNodeId\tToNodeId\na\tb\nb\tc\n", PATH),
        ("person_1,person_2\na,b\nb,c\n", PATH),
        ("Origin airport,Destination airport\na,b\nb,c\n", PATH),
        (",source,target\n0,a,b\n1,b,c\n", PATH),
        ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n', PATH),
        ("source,target\na,b\nsource,target\nb,c\n", PATH),
        ("a b {}\nb c {}\n", PATH),
        ("a,b,2020-01-05\nb,c,2020-01-06\n", PATH),
        ("source,target,year\na,b,1999\nb,c,2001\n", PATH),
        ("a b 1\nb c 1\n", PATH),
        ("i,j,start,end\n1,2,20,40\n2,3,40,60\n", NUMBERED),
        ("one,other,from_date,to_date\na,b,2020-01-05,2020-01-06\nb,c,2020-01-05,\n", PATH),
        ("start time,end time,start station,end station\n1,2,a,b\n3,4,b,c\n", PATH),
        ("source,target\n1,2.0\n2,3.0\n", NUMBERED),
        ("a,b,weight\na,b,1.5\nb,c,2\n", WEIGHTED),
        ("u,v\n1,2\n2,3\n", NUMBERED),
        ("a,b\n1,2\n2,3\n", NUMBERED),
        ("a b 1.5\nb c 2\n", WEIGHTED),
        ("a b 1,5\nb c 2\n", WEIGHTED),
        ("a;b;1,5\nb;c;2\n", WEIGHTED),
        ("a|b|1,5\nb|c|2,0\n", WEIGHTED),
        ("von,nach,menge\na,b,1.5\nb,c,2\n", WEIGHTED),
        ("id,weight,target,source\n7,1.5,b,a\n8,2,c,b\n", WEIGHTED),
        ("source,target,time\na,b,1.5\nb,c,2\n", WEIGHTED),
        ("# weight source target\n1.5 a b\n2 b c\n", WEIGHTED),
        ("a b {'weight': 1.5}\nb c {'weight': 2, 'kind': 'x y'}\n", WEIGHTED),
        ("% sym posweighted\n1 2\t3 1300000000\n2 3\t4 1300000001\n", {("1", "2"): 3, ("2", "3"): 4}),
        ("1 2 3\n2 3 1\n3 1 2\n", {("1", "2"): 3, ("2", "3"): 1, ("1", "3"): 2}),
        ("node1,node2\nnode2,node3\n", {("node1", "node2"): None, ("node2", "node3"): None}),
        ("#flu,#cold\n#cold,c#\n", {("#cold", "#flu"): None, ("#cold", "c#"): None}),
        ("#flu #cold\n#cold c#\n", {("#cold", "#flu"): None, ("#cold", "c#"): None}),
        (
            "Korea, South\tChad\nCongo, Rep\tChad\n",
            {("Chad", "Congo, Rep"): None, ("Chad", "Korea, South"): None},
        ),
        ("St John's,St Mary's\n", {("St John's", "St Mary's"): None}),
        ('source,target\n5" pipe,"say ""a"""\n', {('5" pipe', 'say "a"'): None}),
        ("source,target\ngi|1;x,gi|2;y\n", {("gi|1;x", "gi|2;y"): None}),
        ("999999998 999999999\n", {("999999998", "999999999"): None}),
        ('source,target,flow\na,b,"1,200.5"\nb,c,"1,300"\n', {("a", "b"): 1200.5, ("b", "c"): 1300}),
        ("source;target;probability\na;b;5%\nb;c;12,5 %\n", {("a", "b"): 0.05, ("b", "c"): 0.125}),
    ],
)
def test_ways_of_listing_links(file, text, expected):
    assert links(bt.read_network(file(text))) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("# nothing\n", "no rows"),
        ("source,target\n", "no links"),
        ("a\nb\n", "column of sources"),
        ("source,target\na,b\n\nc,\n", "line 4: the target is empty"),
        ("source,target\na,b\nKorea, South,c\n", "line 3 has more cells"),
        ("source,target,weight\na,b,1,5\nb,c,2,5\n", "line 2 has more cells"),
        ("a b\nb c\nNew York c\n", "line 3 has more cells"),
        ("1 2 3 4\n2 3 1\n3 1\n", "line 3 has fewer cells.*adjlist"),
        ("Contact network\n\n1 2 0.5\n2 3 0.7\n", "line 3 has more cells"),
        ("New York Los Angeles\nSan Jose Los Angeles\n", "is not a weight"),
        ('source,target\na,"b\nb,c\n', "line 2: a quote opens"),
        ("source,target,weight\na,b,1\nb,c,lots\n", "line 3, column 'weight': 'lots' is not a number"),
        ("source,target,weight\na,b,2\nb,c,\n", "line 3: the weight is missing"),
        ("source,target,flow\na,b,2\nb,c,-1\n", "line 3: the weight is -1"),
        ("source,target,probability\na,b,12\n", "line 2.*from 0 to 1"),
        ("source;target;flow\na;b;1,200\n", "'1,200' could be 1200 or 1.2.*--decimal"),
        ("source;target;flow\na;b;1.200\n", "--decimal"),
        ("source;target;flow\na;b;1.5\nb;c;2,5\nc;d;3,5\n", "line 2.*decimal mark"),
        ("a,b\nb,a\nb,c\n", "--directed or --undirected"),
        ("source,target,delay\na,b,1\nb,a,2\n", "--directed or --undirected"),
        ("1 2 1082040961\n2 3 1082155839\n", "weights or times.*--weights"),
        ("a b 20\na b 40\nb c 60\n", "weights or times"),
        ("".join(f"{1000 + 20 * t} {t % 5} {(t + 1) % 5}\n" for t in range(20)), "columns 2 and 3"),
        ("source,target,seats,delay\na,b,1,2\n", "--weight-column"),
        ("origin city,origin code,to\na,b,c\n", "--source-column"),
        ("% bip unweighted\n1 1\n1 2\n2 1\n", "bipartite"),
        ("<!DOCTYPE html>\n<html>Not found</html>", "web page"),
        ("source,target\nSão Paulo,b\n".encode("cp1252"), "line 2.*--encoding"),
        ("source,target\na,b\n".encode("utf-16-le"), "--encoding"),
        (gzip.compress(b"a,b\n" * 100)[:-12], "cannot be read as gzip"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(file, text, message):
    with pytest.raises(bt.InputError, match=message):
        bt.read_network(file(text))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("source;target;flow\na;b;1,200\n", {"decimal": ","}, {("a", "b"): 1.2}),
        ("source;target;flow\na;b;1.200\n", {"decimal": ","}, {("a", "b"): 1200}),
        ("a b 1082040961\nb c 1082155839\n", {"weights": "ignore"}, PATH),
        ("a b 1082040961\n", {"weights": "flow"}, {("a", "b"): 1082040961}),
        ("20 a b\n40 b c\n", {"source_column": 2, "target_column": "3"}, PATH),
        ("Title\nx,y,z\nq,a,b\nq,b,c\n", {"source_column": "Y", "target_column": "z"}, PATH),
        ("source,target,seats,delay\na,b,1,2\n", {"weights": "delay"}, {("a", "b"): 2}),
        ("source,target,p,q\na,b,1,2\n", {"weight_column": "q"}, {("a", "b"): 2}),
        ("this,that\na,b\nb,c\n", {"header": True}, PATH),
        ("from,to\n", {"header": False}, {("from", "to"): None}),
        ("b a c\nc\n", {"format": "adjlist"}, PATH),
        ("a,1 b,2\n", {"format": "whitespace"}, {("a,1", "b,2"): None}),
        ("source,target\nSão,b\n".encode("utf-16"), {"encoding": "utf-16"}, {("São", "b"): None}),
    ],
)
def test_options_settle_what_is_ambiguous(file, text, options, expected):
    assert links(bt.read_network(file(text), **options)) == expected


@pytest.mark.parametrize(
    ("text", "directed", "count"),
    [
        ("a,b\nb,c\n", False, 2),
        ("a,b\nb,a\nb,c\nc,b\n", False, 2),
        ("source,target,passengers\na,b,5\nb,a,6\nb,c,1\n", True, 3),
        ("source,target,passengers\na,b,5\nb,a,0\nb,c,1\n", True, 2),
        ("# Directed graph\na b\nb c\n", True, 2),
        ("% asym\na b\nb c\n", True, 2),
        ("Source,Target,Type\na,b,Directed\nb,c,Undirected\n", True, 3),
    ],
)
def test_direction_is_decided_and_stated(file, text, directed, count):
    network = bt.read_network(file(text))
    assert (network.directed, network.n_links) == (directed, count)
    assert f"read as {'directed' if directed else 'undirected'}" in network.notes[0]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Report\n\nsource,target\na,b\n", "skipped 1 line of title"),
        ("source,target\na,b\n# c,d\n", "1 comment among the rows, the first on line 3"),
        ("source,target,airline\na,b,KLM\n", "not used: column 'airline'"),
        ("source,target\na,b\n#c,d\n", "line 3 begins like a comment"),
        ("New York,b\nb,New\u00a0York\n", "kept apart: 'New York', 'New\\xa0York'"),
        ("von,nach\na,b\nb,c\n", "line 1 is read as data"),
        ('source,target\na,"b\nc,d"\n', "runs over several lines"),
    ],
)
def test_nothing_is_left_out_silently(file, text, note):
    assert note in " ".join(bt.read_network(file(text)).notes)


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_packed_files_need_no_extension(file, packer):
    assert links(bt.read_network(file(packer.compress(b"a,b\nb,c\n")))) == PATH


def test_an_archive_with_a_readme(file):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("readme.html", "<p>Please cite.</p>")
        archive.writestr("net.edges", "a b\nb c\n")
    assert links(bt.read_network(file(data.getvalue()))) == PATH


def test_standard_input_loads_without_scipy_or_networkx():
    code = "import sys, backtrail as bt; network = bt.read_network('-'); "
    code += "print(network, {'scipy', 'networkx', 'numba'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code], input=b"a,b\n", capture_output=True, check=True)
    assert done.stdout.decode().strip() == "<Network: 2 nodes, 1 undirected links> set()"


@pytest.mark.parametrize("hash_bits", [2, 64])
def test_labels_stay_apart_when_their_hashes_collide(hash_bits):
    cells = pl.Series(np.random.default_rng(0).integers(0, 40, 500)).cast(pl.String)
    found, codes = distinct(cells, hash_bits)
    assert sorted(found) == sorted(set(cells))
    assert found.gather(codes).to_list() == cells.to_list()


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(bt.InputError, match="Cannot read"):
            bt.read_network(path)


def test_a_workbook_with_a_title_and_two_sheets(file):
    routes = [["Routes"], [], ["From", "To", "Probability"], [7, "007", 1.25e-12], ["NA", 7, 0.5]]
    path = file(workbook(cases=[["node", "time"], [7, 1]], routes=routes), "book.xlsx")
    assert links(bt.read_network(path)) == {("007", "7"): 1.25e-12, ("7", "NA"): 0.5}
    assert bt.read_readings(path).labels == ["7"]
    with pytest.raises(bt.InputError, match="no sheet 'x', only cases, routes"):
        bt.read_network(path, sheet="x")
    with pytest.raises(bt.InputError, match="--sheet"):
        bt.read_network(file(workbook(one=routes, two=routes)))


def test_a_node_table_adds_nodes_and_values(file):
    nodes = file(
        "Id;Label;Lat;Lon;Population\n1;C;1,5;2;30\n2;lone;3;4;40\n3;a;;;10\n4;b;7;8;20\n", "nodes.csv"
    )
    network = bt.read_network(file("a,b\nb,c\n"), nodes=nodes)
    assert network.labels == ("a", "b", "c", "lone")
    assert network.node_values["population"].tolist() == [10, 20, 30, 40]
    np.testing.assert_array_equal(network.node_values["y"], [np.nan, 7, 1.5, 3])
    assert "'C' to 'c'" in " ".join(network.notes)
    assert network.origin.companions[0].path == nodes


def test_gaps_in_a_node_table_are_stated(file):
    network = bt.read_network(file("a,b\n"), nodes=file("node,prior,pop\na,2,5\n", "nodes.csv"))
    assert {name: values.tolist() for name, values in network.node_values.items()} == {"prior": [2, 0]}
    assert "Populations are not used" in " ".join(network.notes)
    assert bt.read_network(file("a,b\n"), nodes=["a", "A", "z"]).labels == ("A", "a", "b", "z")


@pytest.mark.parametrize(
    ("text", "message"),
    [("node,x\na,1\na,2\n", "twice"), ("node,prior\na,-1\n", "line 2"), ("node\nq\n", "none of the network")],
)
def test_bad_node_tables(file, text, message):
    with pytest.raises(bt.InputError, match=message):
        bt.read_network(file("a,b\n"), nodes=file(text, "nodes.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "New York\n007\nStation\n",
        "Monitor\nNew York\n007\nStation",
        "New York, 007, Station\n",
        "rank,node\n1,New York\n2,007\n3,Station\n",
    ],
)
def test_node_lists(file, text):
    assert read_node_list(file(text)) == ["New York", "007", "Station"]


def test_lists_of_links_and_values(file):
    assert read_link_list(file("rank,source,target,saved\n1,b,a,2\n2,a,c,1\n")) == [("b", "a"), ("a", "c")]
    assert read_link_values(file("a b 0.5\nb c 1\n")) == {("a", "b"): 0.5, ("b", "c"): 1}
    assert read_node_values(file("node;cost\na;1,5\nNA;2\n")) == {"a": 1.5, "NA": 2}
    assert read_node_values(file("node,rank,probability\na,1,0.9\n")) == {"a": 0.9}
    assert read_node_values(file("node,cost,prior\na,1,2\n"), column="prior") == {"a": 2}
    for text, message in [
        ("a,1\na,2\n", "line 2.*again"),
        ("a,1\nb,\n", "line 2"),
        ("a,1,2\n", "one column"),
    ]:
        with pytest.raises(bt.InputError, match=message):
            read_node_values(file(text))
