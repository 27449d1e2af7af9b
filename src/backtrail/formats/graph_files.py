"""GML, GraphML, GEXF, node-link JSON and NetworkX's own lists, by way of NetworkX."""

import io
import re
import warnings
from dataclasses import replace
from typing import Any

from ..errors import InputError
from .draft import Draft, names_or_ids
from .graphs import networkx_draft
from .source import Source, parsing
from .tables import read_json


def _gml(source: Source, directed: bool | None) -> Any:
    import networkx as nx

    # NetworkX refuses a repeated link unless told to expect one, and forgets an undirected link's order.
    opening = "graph [ multigraph 1 " + ("directed 1 " if directed else "")
    return nx.parse_gml(re.sub(r"\bgraph\s*\[", opening, source.text(), count=1), label=None)


def _xml(source: Source) -> bytes:
    if b"<!ENTITY" in source.data.replace(b"\0", b""):
        raise InputError(f"{source.name} defines XML entities, which are not read. Export it without them.")
    return source.data.lstrip()


def _graphml(source: Source, directed: bool | None) -> Any:
    import networkx as nx

    graph = nx.read_graphml(io.BytesIO(_xml(source)), force_multigraph=True)
    for _, _, data in graph.edges(data=True):
        data.update(graph.graph.get("edge_default", {}) | data)
    # Here an id is the label, unless a program made up ids and kept the names beside them.
    if not all(re.fullmatch(r"n\d+", node) for node in graph):
        for _, data in graph.nodes(data=True):
            data["label"] = data["name"] = None
    return graph


def _gexf(source: Source, directed: bool | None) -> Any:
    import networkx as nx

    # Publishers spell the namespace in more ways than NetworkX knows; all that is read is alike in each.
    known = b"http://www.gexf.net/1.2draft"
    return nx.read_gexf(io.BytesIO(re.sub(rb"https?://(www\.)?gexf\.net/1\.\d(draft)?", known, _xml(source))))


def _node_link(source: Source, directed: bool | None) -> Any:
    import networkx as nx

    data = read_json(source)
    nodes = [node.get("id", i) for i, node in enumerate(data["nodes"])]
    key = "links" if "links" in data else "edges"
    if strays := {link[end] for link in data[key] for end in ("source", "target")} - set(nodes):
        raise InputError(f"{source.name} has a link to {min(map(repr, strays))}, which is not a node's id.")
    graph = nx.node_link_graph(
        data | {"multigraph": True, "directed": data.get("directed") or directed}, edges=key
    )
    for node, given in zip(nodes, data["nodes"], strict=True):
        if "id" in given:
            graph.nodes[node].update(label=None, name=None)
    return graph


def _attribute_list(source: Source, directed: bool | None) -> Any:
    import networkx as nx

    lines = [line for line in source.text().split("\n") if line.strip() and not line.startswith("# ")]
    if short := [line for line in lines if len(line.split()) < 2]:
        raise InputError(f"{source.name} has a line with no target: {short[0]!r:.60}. Correct it.")
    return nx.parse_edgelist(lines, comments=None, create_using=nx.MultiDiGraph)


def _adjacency_list(source: Source, directed: bool | None) -> Any:
    import networkx as nx

    lines = [line for line in source.text().split("\n") if line.strip() and not line.startswith("#")]
    return nx.parse_adjlist(lines, comments="\0", create_using=nx.MultiDiGraph)


GRAPH_FORMATS = {
    "gml": _gml,
    "graphml": _graphml,
    "gexf": _gexf,
    "node-link": _node_link,
    "networkx": _attribute_list,
    "adjlist": _adjacency_list,
}


def graph_file_draft(
    source: Source, format: str, directed: bool | None, weights: str | None, attribute: str | None
) -> Draft:
    """The network in a file of one of `GRAPH_FORMATS`."""
    with parsing(source.name, format), warnings.catch_warnings(action="ignore"):
        graph = GRAPH_FORMATS[format](source, directed)
    names = [data.get("label") or data.get("name") for _, data in graph.nodes(data=True)]
    labels, notes = names_or_ids(names, list(graph))
    draft = networkx_draft(graph, weights, attribute, source.name)
    draft = replace(draft, labels=labels, notes=draft.notes + notes, origin=source.origin)
    return replace(draft, directed=None) if format in ("networkx", "adjlist") else draft
