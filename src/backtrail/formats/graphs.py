"""The graphs of NetworkX, igraph and rustworkx. None of the three is imported here."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from ..arrays import Floats, Label
from ..errors import InputError
from ..origin import counted, some
from .draft import Draft
from .frames import made_by
from .names import choose_weights, closest, meaning_of
from .numbers import number_or_nan

NODE_VALUES = ("x", "y", "population", "prior")

Attributes = Mapping[Any, Any]


def _check_made_by(graph: Any, library: str) -> None:
    if not made_by(graph, library):
        raise InputError(f"Expected a graph of {library}, not {type(graph).__name__}.")


def networkx_draft(graph: Any, weights: str | None, attribute: str | None, name: str = "The graph") -> Draft:
    """The network in a NetworkX graph or multigraph."""
    _check_made_by(graph, "networkx")
    position = {label: i for i, label in enumerate(graph)}
    links = [(position[tail], position[head], data) for tail, head, data in graph.edges(data=True)]
    nodes = [data for _, data in graph.nodes(data=True)]
    return graph_draft(list(position), nodes, links, graph.is_directed(), weights, attribute, name)


def igraph_draft(graph: Any, weights: str | None, attribute: str | None) -> Draft:
    """The network in an igraph graph."""
    _check_made_by(graph, "igraph")
    named = [key for key in ("name", "_nx_name") if key in graph.vs.attributes()]
    labels = graph.vs[named[0]] if named else range(graph.vcount())
    links = [(edge.source, edge.target, edge.attributes()) for edge in graph.es]
    nodes = [vertex.attributes() for vertex in graph.vs]
    return graph_draft(labels, nodes, links, graph.is_directed(), weights, attribute)


def rustworkx_draft(graph: Any, weights: str | None, attribute: str | None) -> Draft:
    """The network in a rustworkx graph, whose edges carry nothing, a weight or a mapping."""
    _check_made_by(graph, "rustworkx")
    indices, payloads = list(graph.node_indices()), graph.nodes()
    nodes = [payload if isinstance(payload, Mapping) else {} for payload in payloads]
    names = [_payload_label(payload) for payload in payloads]
    named = all(isinstance(x, Hashable) and x is not None for x in names) and len(set(names)) == len(names)
    position = {index: i for i, index in enumerate(indices)}
    links = [
        (
            position[tail],
            position[head],
            x if isinstance(x, Mapping) else {"weight": x} if isinstance(x, Real) else {},
        )
        for tail, head, x in graph.weighted_edge_list()
    ]
    return graph_draft(
        names if named else indices, nodes, links, hasattr(graph, "in_degree"), weights, attribute
    )


def _payload_label(payload: Any) -> Any:
    if not isinstance(payload, Mapping):
        return payload
    return next(
        (payload[key] for key in ("__networkx_node__", "name", "label", "id") if key in payload), None
    )


def graph_draft(
    labels: Sequence[Label],
    nodes: Sequence[Attributes],
    links: Sequence[tuple[int, int, Attributes]],
    directed: bool,
    weights: str | None,
    attribute: str | None,
    name: str = "The graph",
) -> Draft:
    """The network with these attributes on its nodes and links."""
    tails, heads = (np.array([link[end] for link in links], dtype=np.intp) for end in (0, 1))
    key = None if weights == "ignore" else _weight_attribute(links, weights, attribute, name)
    values, notes = None, []
    if key is not None:
        given = [data.get(key) for _, _, data in links]
        if key == "weight" and (gaps := sum(value is None for value in given)):
            given = [1.0 if value is None else value for value in given]
            notes.append(f"The weight of {counted(gaps, 'link')} is not given, and is taken to be 1.")
        values = _numbers(given)
    return Draft(
        labels,
        tails,
        heads,
        values,
        meaning=None if key is None else meaning_of(key),
        directed=directed,
        two_way=not directed,
        node_values=_node_values(nodes),
        notes=tuple(notes),
        where=lambda link: f"{name}, link from {labels[tails[link]]!r} to {labels[heads[link]]!r}",
    )


def _keys(items: Any) -> list[str]:
    return sorted(key for key in set().union(*items) if isinstance(key, str))


def _weight_attribute(
    links: Sequence[Any], weights: str | None, attribute: str | None, name: str
) -> str | None:
    keys = _keys(data for _, _, data in links)
    if attribute is None:
        found = choose_weights(keys, weights, name, "--weight-column (attribute= or weights= in Python)")
        return None if found is None else keys[found]
    if attribute not in keys:
        raise InputError(f"{name} has no link attribute {attribute!r}. It has {some(keys) or 'none'}.")
    return attribute


def _node_values(nodes: Sequence[Attributes]) -> dict[str, Floats]:
    keys = _keys(nodes)
    columns = {
        role: [data.get(keys[found[0]]) for data in nodes]
        for role in NODE_VALUES
        if (found := closest(keys, role))
    }
    if not {"x", "y"} <= columns.keys() and {"pos", "graphics", "viz"} & set(keys):
        places = list(map(_place, nodes))
        columns |= {"x": [x for x, _ in places], "y": [y for _, y in places]}
    if not {"x", "y"} <= columns.keys():  # Alone, y is more often a class than a coordinate.
        columns = {role: values for role, values in columns.items() if role not in ("x", "y")}
    return {role: _numbers(values) for role, values in columns.items()}


def _place(data: Attributes) -> tuple[Any, Any]:
    """A node's coordinates as NetworkX, GML or GEXF keeps them."""
    place = data.get("pos", data.get("graphics", data.get("viz")))
    if isinstance(place, Mapping):
        place = place.get("position", place)
        return (place.get("x"), place.get("y")) if isinstance(place, Mapping) else (None, None)
    return (
        (place[0], place[1])
        if isinstance(place, tuple | list | np.ndarray) and len(place) > 1
        else (None, None)
    )


def _numbers(values: Sequence[Any]) -> Floats:
    return np.array(list(map(number_or_nan, values)), dtype=float)
