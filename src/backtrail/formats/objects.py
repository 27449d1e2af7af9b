"""Whatever a verb is given, as a `Network` or as `Readings`."""

from os import PathLike
from typing import Any

from ..network import Network
from ..readings import Readings
from .reading import read_network, read_readings


def as_network(given: Any, weights: str | None = None) -> Network:
    """The network that `given` holds, with its weights read as `weights` says."""
    if isinstance(given, Network):
        return given.with_weights(weights)
    if isinstance(given, str | PathLike):
        return read_network(given, weights=weights)
    return Network.from_networkx(given, weights=weights)


def as_readings(given: Any) -> Readings:
    """The readings that `given` holds."""
    if isinstance(given, str | PathLike):
        return read_readings(given)
    return given if isinstance(given, Readings) else Readings(given)
