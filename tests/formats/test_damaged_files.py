"""Oversized and damaged files end in an `InputError`, and nothing worse."""

import gzip
import io
import os
import random
import tracemalloc
import zipfile

import networkx as nx
import polars as pl
import pytest
import xlsxwriter
from formats.contents import workbook

import backtrail as bt
from backtrail.formats import limits, read_link_values, read_node_list, read_node_values

ROUNDS = int(os.environ.get("BACKTRAIL_FUZZ", "60"))
PIECES = [
    *"\"',;|\t \n\r#%*-.:/0019e{}[]<>",
    "\0",
    "é",
    "٣",
    "²",
    "\ufeff",
    "\u2028",
    "NA",
    "inf",
    "1e999",
    "9" * 25,
    "\n\n",
    "source",
    "node",
]


def written(write, *arguments):
    data = io.BytesIO()
    write(*arguments, data)
    return data.getvalue()


def with_nodes(file):
    return bt.read_network(io.StringIO("a,b\n"), nodes=file)


def as_flows(file):
    return bt.read_network(file, weights="flow")


def as_matrix(file):
    return bt.read_network(file, format="matrix")


GRAPH = nx.Graph([("a", "b", {"weight": 2.0}), ("b", "c", {"weight": 1.0})])
SAMPLES = [
    (bt.read_network, 'Title\nsource;target;weight;type\n"a";b;1,5;Directed\nb;c;2;Undirected\n'),
    (bt.read_network, "% sym\n# from to t\n1 2 3\n2 3 4\n"),
    (as_flows, "1\t2\t3\n2\t3\t4\n3\t2\t5\n"),
    (bt.read_network, ",a,b,c\na,0,2,0\nb,3,0,4\nc,0,0,0\n"),
    (as_matrix, "  a b\na 0 1\nb 1 0\n"),
    (bt.read_network, "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1.5\n2 3 2\n"),
    (bt.read_network, "%%MatrixMarket matrix array real symmetric\n2 2\n0\n1\n0\n"),
    (
        bt.read_network,
        '*Vertices 3\n1 "a" 0.1 0.2\n*Arcs\n1 2 1.5\n*Edgeslist\n2 3 1\n*Matrix\n0 1 0\n0 0 0\n1 0 0',
    ),
    (bt.read_network, "a b {'weight': 2}\nb c {}\n"),
    (bt.read_network, '{"nodes": [{"id": 1}, {"id": 2}], "links": [{"source": 1, "target": 2, "value": 3}]}'),
    (bt.read_network, '[{"source": "a", "target": "b", "flow": 1.5}]'),
    (bt.read_network, written(nx.write_gml, GRAPH)),
    (bt.read_network, written(nx.write_graphml, GRAPH)),
    (bt.read_network, written(nx.write_gexf, GRAPH)),
    (bt.read_network, workbook(one=[["source", "target"], ["a", 1]])),
    (bt.read_outbreaks, "outbreak,node,time,via,as_of\n1,a,1.5,b,9\n2,b,,,3\n"),
    (
        bt.read_readings,
        "node,earliest,latest,reached\na,13/04/2020,4 May 2020 10:30 pm +01:00,yes\nb,,2020-W30,\n",
    ),
    (bt.read_readings, "a 2020-03-04 10:00\nb 20200305 11:00:01.5\nc\n"),
    (bt.read_readings, "node;date\na;43894,5\nb;43895\n"),
    (with_nodes, "id,label,x,y,prior\n1,a,0.5,1,2\n2,c,1,1,0\n"),
    (read_node_list, "node\na b\nc\n"),
    (read_node_values, "node,cost\na,1\nb,2\n"),
    (read_link_values, "a,b,0.5\nb,c,5%\n"),
]


def damaged(data, draw):
    for _ in range(draw.choice([1, 1, 2, 3, 6])):
        start = draw.randrange(len(data) + 1)
        end = start + draw.choice([0, 0, 1, 1, 3, 10, len(data)])
        piece = draw.choice(
            [b"", data[draw.randrange(len(data) + 1) :][:12], *(x.encode() for x in draw.sample(PIECES, 3))]
        )
        data = data[:start] + piece + data[end:]
    return data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("number", range(len(SAMPLES)))
def test_damaged_files_load_or_are_refused(number):
    read, sample = SAMPLES[number]
    sample, draw, refused = sample.encode() if isinstance(sample, str) else sample, random.Random(number), 0
    read(io.BytesIO(sample))
    for _ in range(ROUNDS):
        data = damaged(sample, draw)
        try:
            read(io.BytesIO(data))
        except bt.InputError:
            refused += 1
        except BaseException as error:
            error.add_note(f"Reading {data!r}")
            raise
    assert refused


def far_corner():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    return data.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "%%MatrixMarket matrix coordinate pattern general\n2000000000 2000000000 1\n1 2\n",
        "%%MatrixMarket matrix coordinate pattern general\n50000000 50000000 1\n1 2\n",
        "%%MatrixMarket matrix coordinate pattern general\n3 3 99999999999\n1 2\n",
        "%%MatrixMarket matrix array real general\n900000 900000\n1\n",
        "*Vertices 99999999\n*Edges\n1 2\n",
        "a," * 20_000,
        "a," * 10_000 + "\nb,c" * 10_000,
        far_corner(),
    ],
    ids=range(8),
)
def test_huge_claims_are_refused_before_memory_is_taken(file, content):
    path = file(content)
    tracemalloc.start()
    try:
        with pytest.raises(bt.InputError, match="the limit"):
            bt.read_network(path)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_a_huge_file_is_refused_by_its_size(file):
    path = file("")
    os.truncate(path, limits.MOST_BYTES + 1)
    with pytest.raises(bt.InputError, match="the limit"):
        bt.read_network(path)


def test_files_that_unpack_too_far_are_refused(file, monkeypatch):
    monkeypatch.setattr(limits, "_FREE_BYTES", 1000)
    text, archive = b"a,b\n" * 1_000_000, io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("links.csv", text)
    frame = pl.DataFrame({"source": [1] * 1_000_000, "target": 2})
    for data in (gzip.compress(text), archive.getvalue(), written(frame.write_parquet)):
        with pytest.raises(bt.InputError, match="the limit"):
            bt.read_network(file(data))
