"""The observation areas of NN-DCCF (Yang, Liu, Zhang and Yao, PLoS ONE 18(5): e0285563, 2023).

An area is a centre and its neighbours, along links in either direction. Areas may overlap.
"""

from collections.abc import Iterator

import numpy as np

from ...arrays import Ints
from ...network import Network

CENTRE_SHARE = 0.01
"""The paper's share of nodes that are centres."""


def by_degree(network: Network) -> Ints:
    """All nodes from the highest degree down; equal degrees are in the order of their labels."""
    return np.argsort(-network.degrees, kind="stable")


def area_around(network: Network, centre: int) -> Ints:
    """The centre, and then its neighbours in rising order."""
    rows = (network.outgoing, network.incoming)
    neighbours = np.union1d(*(row.nodes[row.indptr[centre] : row.indptr[centre + 1]] for row in rows))
    return np.r_[centre, neighbours].astype(np.int32)


def areas_by_degree(network: Network) -> Iterator[Ints]:
    """The area around every node, from the highest degree down."""
    return (area_around(network, centre) for centre in by_degree(network))


def observation_areas(network: Network, share: float = CENTRE_SHARE) -> list[Ints]:
    """The paper's areas: one around each of the top `share` of nodes by degree, and at least one.

    Examples
    --------
    >>> network = Network.from_links([("a", "b"), ("b", "c"), ("b", "d"), ("d", "e")])
    >>> [network.labels_of(area) for area in observation_areas(network)]
    [['b', 'a', 'c', 'd']]
    """
    centres = by_degree(network)[: max(1, round(share * network.n_nodes))]
    return [area_around(network, centre) for centre in centres]


def areas_of_monitors(network: Network, monitors: Ints) -> list[Ints]:
    """Areas that hold only `monitors`, and all of them.

    From the highest degree down, a monitor becomes a centre if its area takes in one that is in no area yet.
    """
    watched = np.zeros(network.n_nodes, dtype=bool)
    watched[monitors] = True
    left = watched.copy()
    areas = []
    order = by_degree(network)
    for centre in order[watched[order]]:
        area = area_around(network, centre)
        if left[area].any():
            areas.append(area[watched[area]])
            left[area] = False
    return areas


def observers(areas: list[Ints]) -> Ints:
    """The nodes that lie in any of `areas`, in rising order."""
    return np.unique(np.concatenate(areas))


def areas_of_size(network: Network, count: int) -> list[Ints]:
    """Areas with `count` observers in all: the hubs' areas from the top down, the last of them cut short."""
    chosen: dict[int, None] = {}
    for area in areas_by_degree(network):
        chosen |= dict.fromkeys(area.tolist())
        if len(chosen) >= count:
            break
    return areas_of_monitors(network, np.array(list(chosen)[:count]))
