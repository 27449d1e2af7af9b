"""Networks and results as NetworkX graphs, and so as files for Gephi."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from ..errors import InputError
from ..network import Network

if TYPE_CHECKING:
    from ..result import Result

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def network_graph(network: Network) -> Any:
    """A network as a NetworkX graph."""
    import networkx as nx

    graph = nx.DiGraph() if network.directed else nx.Graph()
    graph.add_nodes_from(network.labels)
    for name, values in network.node_values.items():
        known = {
            label: x for label, x in zip(network.labels, values.tolist(), strict=True) if not math.isnan(x)
        }
        nx.set_node_attributes(graph, known, name)
    ends = network.labels_of(network.tails), network.labels_of(network.heads)
    if network.weights is None:
        graph.add_edges_from(zip(*ends, strict=True))
    else:
        links = zip(*ends, network.weights.tolist(), strict=True)
        graph.add_weighted_edges_from(links, network.weight_meaning or "weight")
    return graph


def annotate(graph: Any, frame: pl.DataFrame, prefix: str = "") -> Any:
    """Set the columns of a frame with ``node``, or ``source`` and ``target``, as attributes of a graph."""
    keys = ["node"] if "node" in frame.columns else ["source", "target"]
    if not set(keys) <= set(frame.columns) or frame.select(keys).is_duplicated().any():
        raise InputError(
            "This result has no single row for each node or link, so it fits no graph. Use a table."
        )
    by_text = {str(label): label for label in graph}  # A frame holds labels such as tuples as their text.
    for row in frame.iter_rows(named=True):
        ends = [label if (label := row.pop(key)) in graph else by_text.get(str(label), label) for key in keys]
        if not (graph.has_node(*ends) if len(ends) == 1 else graph.has_edge(*ends)):
            raise InputError(
                f"The graph has no {'node' if len(ends) == 1 else 'link'} {' to '.join(map(repr, ends))}."
            )
        attributes = {prefix + name: value for name, value in row.items() if value is not None}
        for data in _attributes_at(graph, ends):
            data.update(attributes)
    return graph


def _attributes_at(graph: Any, ends: list[Any]) -> list[dict[str, Any]]:
    if len(ends) == 1:
        return [graph.nodes[ends[0]]]
    between = graph[ends[0]][ends[1]]
    return list(between.values()) if graph.is_multigraph() else [between]


def result_graph(result: "Result") -> Any:
    """The network that a result is about, with the result as attributes."""
    network = result.provenance.inputs.get("network")
    if not isinstance(network, Network):
        raise InputError("This result is not about one network, so it fits no graph. Use a table.")
    return annotate(network_graph(network), result.to_frame())


def write_graph(graph: Any, path: Path, suffix: str) -> None:
    """Write GraphML or GEXF, with labels and attributes as XML and Gephi can hold them."""
    import networkx as nx

    plain = graph.__class__()
    plain.add_nodes_from((_xml_text(node), _xml_values(data)) for node, data in graph.nodes(data=True))
    if len(plain) < len(graph):
        raise InputError(
            "Two labels are the same as text, so a graph file cannot tell them apart. Rename one."
        )
    plain.add_edges_from(
        (_xml_text(u), _xml_text(v), _xml_values(data)) for u, v, data in graph.edges(data=True)
    )
    with path.open("wb") as file:
        (nx.write_gexf if suffix == ".gexf" else nx.write_graphml_xml)(plain, file)


def _xml_text(value: object) -> str:
    return _NOT_IN_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), str(value))


def _xml_values(data: dict[str, Any]) -> dict[str, Any]:
    """Gephi cannot read an infinite number, so it is left out like a missing one."""
    return {
        name: value if isinstance(value, int | float) else _xml_text(value)
        for name, value in data.items()
        if not isinstance(value, float) or math.isfinite(value)
    }
