"""Which nodes a simulated outbreak is read at."""

from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np

from ..arrays import Ints
from ..errors import InputError
from ..network import Network


def check_monitors(network: Network, monitors: object, *, as_listed: bool = False) -> float | Ints:
    """The share of the nodes to watch, or the numbers of the listed ones, in rising order or `as_listed`.

    A whole number is refused, since 1 could mean one node or all of them.
    """
    if isinstance(monitors, Real) and not isinstance(monitors, Integral) and 0 < float(monitors) <= 1:
        return float(monitors)
    if not isinstance(monitors, Iterable) or isinstance(monitors, str):
        raise InputError(f"monitors must be a share such as 0.3, or a list of nodes, not {monitors!r}.")
    nodes = list(dict.fromkeys(network.index.require(label, "monitor") for label in monitors))
    if not nodes:
        raise InputError("monitors must be a share such as 0.3, or list at least one node; it is empty.")
    return np.array(nodes if as_listed else sorted(nodes))


def draw_monitors(network: Network, monitors: float | Ints, random: np.random.Generator) -> Ints:
    """The nodes that `check_monitors` listed, or its share of all nodes, drawn evenly and at least one."""
    if not isinstance(monitors, float):
        return monitors
    return np.sort(random.choice(network.n_nodes, max(1, round(monitors * network.n_nodes)), replace=False))
