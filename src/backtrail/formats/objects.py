"""Whatever a verb is given, as a `Network` or as `Readings`."""

from typing import Any

from ..network import Network
from ..readings import Readings


def as_network(given: Any, weights: str | None = None) -> Network:
    """The network that `given` holds, with its weights read as `weights` says."""
    if isinstance(given, Network):
        return given.with_weights(weights)
    return Network.from_networkx(given, weights=weights)


def as_readings(given: Any) -> Readings:
    """The readings that `given` holds."""
    return given if isinstance(given, Readings) else Readings(given)
