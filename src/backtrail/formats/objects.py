"""Whatever a verb is given, as a `Network` or as `Readings`."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from ..errors import InputError
from ..network import Network
from ..readings import Readings
from .frames import is_frame, made_by
from .networks import read_network
from .readings import read_readings

_CONVERTERS: dict[str, Any] = {
    "networkx": Network.from_networkx,
    "igraph": Network.from_igraph,
    "rustworkx": Network.from_rustworkx,
    "scipy": Network.from_scipy,
    "numpy": Network.from_scipy,
}


def as_network(given: Any, weights: str | None = None) -> Network:
    """The network in a graph, matrix, frame, file or list of links, with its weights read as stated."""
    if isinstance(given, Network):
        return given.with_weights(weights)
    if _is_table(given):
        return read_network(given, weights=weights)
    if made_by(given, "networkx") and not hasattr(given, "is_directed"):  # A view, such as graph.edges.
        return Network.from_links(given, weights=weights)
    for library, convert in _CONVERTERS.items():
        if made_by(given, library):
            return convert(given, weights=weights)
    if isinstance(given, Iterable) and not isinstance(given, Mapping):
        return Network.from_links(given, weights=weights)
    raise InputError(
        f"A network must be a Network, a graph, a matrix, a frame, a path or a list of links, not "
        f"{type(given).__name__}."
    )


def as_readings(given: Any) -> Readings:
    """The readings in a mapping, a series, pairs, a frame or a file."""
    if isinstance(given, Readings):
        return given
    return read_readings(given) if _is_table(given) else Readings(given)


def _is_table(given: Any) -> bool:
    return isinstance(given, str | PathLike) or is_frame(given) or hasattr(given, "readline")
