"""Which nodes a simulated outbreak is read at."""

from collections.abc import Iterable
from numbers import Real

import numpy as np

from ..arrays import Ints
from ..errors import InputError
from ..network import Network


def check_monitors(network: Network, monitors: object) -> float | Ints:
    """The share of the nodes to watch, or the numbers of the listed ones in rising order."""
    if isinstance(monitors, Real) and not isinstance(monitors, bool) and 0 < float(monitors) <= 1:
        return float(monitors)
    if not isinstance(monitors, Iterable) or isinstance(monitors, str):
        raise InputError(
            f"monitors must be a share above 0 and at most 1, or a list of nodes, not {monitors!r}."
        )
    nodes = np.unique([network.index.require(label, "monitor") for label in monitors])
    if not len(nodes):
        raise InputError("monitors must be a share such as 0.3, or list at least one node; it is empty.")
    return nodes
