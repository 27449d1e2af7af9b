"""Measures of a whole network: its largest eigenvalue, and its numbers of walks."""

from typing import Any

import numpy as np

from ..errors import check_count
from ..formats import as_network
from .spectrum import Spectrum, link_strengths

_LIMB = 30  # Bits. A sum of 2**31 limbs still fits in 64.


def largest_eigenvalue(network: Any, *, weights: str | None = None) -> float:
    """The largest eigenvalue of the adjacency matrix. The epidemic threshold is about its inverse.

    Examples
    --------
    >>> round(largest_eigenvalue([("hub", leaf) for leaf in "abcd"]), 6)
    2.0
    """
    network = as_network(network, weights)
    return Spectrum(network, link_strengths(network)).value(np.ones(network.n_links, dtype=bool), 500)


def walk_counts(network: Any, longest: int = 5) -> list[int]:
    """The exact number of walks of each length from 1 to `longest`, over all ordered pairs of nodes.

    Examples
    --------
    >>> walk_counts([("a", "b"), ("b", "c")], 3)
    [4, 6, 8]
    """
    network = as_network(network, None)
    matrix = network.matrix().astype(np.int64)
    limbs = [np.ones(network.n_nodes, dtype=np.int64)]  # The walks from each node, in base 2**_LIMB.
    counts = []
    for _ in range(check_count("longest", longest)):
        carry = np.zeros(network.n_nodes, dtype=np.int64)
        for place, limb in enumerate(limbs):
            carry, limbs[place] = np.divmod(matrix @ limb + carry, 1 << _LIMB)
        if carry.any():
            limbs.append(carry)
        counts.append(sum(int(limb.sum()) << _LIMB * place for place, limb in enumerate(limbs)))
    return counts
