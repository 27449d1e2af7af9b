"""Where to draw each node of an excerpt, in pixels."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial import KDTree

from ..arrays import Floats
from .charts import WIDTH
from .excerpt import Excerpt

FRAME = np.array([WIDTH - 2, 560])

_MARGIN = 32
_MOST_STRETCH = 1.7
_PIVOTS, _ROUNDS = 60, 60
_MOST_BACKDROP = 8000


class Map(NamedTuple):
    """The places of the drawn nodes, how many had no coordinates, and the places of some other nodes."""

    places: Floats
    guessed: int
    backdrop: Floats


def given_places(excerpt: Excerpt) -> Map | None:
    """Places by the user's coordinates, if most nodes have some. The others go among their neighbours."""
    values = excerpt.network.node_values
    if "x" not in values or "y" not in values:
        return None
    others = np.flatnonzero(excerpt.positions < 0)
    others = np.random.default_rng(0).choice(others, min(len(others), _MOST_BACKDROP), replace=False)
    places, backdrop = (np.c_[values["x"][nodes], values["y"][nodes]] for nodes in (excerpt.nodes, others))
    known = np.isfinite(places).all(axis=1)
    if known.mean() <= 0.5 or not np.ptp(places[known], axis=0).any():
        return None
    links = _matrix(excerpt)
    places[~known] = places[known].mean(axis=0)
    for _ in range(_ROUNDS):
        places[~known] = ((links @ places + places) / (links.sum(axis=1)[:, None] + 1))[~known]
    return Map(_fitted(places, places), int(np.count_nonzero(~known)), _fitted(backdrop, places))


def computed_places(excerpt: Excerpt, radii: Floats) -> Floats:
    """Places whose distances resemble the numbers of links between them, and where no marks overlap."""
    links = _matrix(excerpt)
    _, components = connected_components(links, directed=False)
    largest_first = np.argsort(-np.bincount(components), kind="stable")
    groups = [np.flatnonzero(components == each) for each in largest_first]
    places = np.empty((len(components), 2))
    places[np.concatenate(groups)] = _packed([_stress(links[group][:, group]) for group in groups])
    return _parted(_fitted(places, places, _MOST_STRETCH), radii)


def _fitted(places: Floats, bounds: Floats, stretch: float = 1) -> Floats:
    """`places` in pixels, such that `bounds` fill the frame with one axis stretched at most so much."""
    low, high = bounds.min(axis=0), bounds.max(axis=0)
    scales = (FRAME - 2 * _MARGIN) / np.maximum(high - low, 1e-6 * (high - low).max() or 1)
    return (places - (low + high) / 2) * np.minimum(scales, stretch * scales.min()) + FRAME / 2


def _parted(places: Floats, radii: Floats) -> Floats:
    """Push overlapping marks apart. The fewer they are, the more room each gets."""
    room = radii + np.clip(2500 / len(radii) - 2, 0, 9)
    for _ in range(_ROUNDS):
        one, other = KDTree(places).query_pairs(2 * room.max(), output_type="ndarray").T
        steps = places[other] - places[one]
        lengths = np.hypot(*steps.T) + 1e-9
        pushes = steps * (0.4 * np.maximum(room[one] + room[other] - lengths, 0) / lengths)[:, None]
        np.add.at(places, np.r_[one, other], np.r_[-pushes, pushes])
        places = np.clip(places, _MARGIN / 2, FRAME - _MARGIN / 2)
    return places


def _matrix(excerpt: Excerpt) -> csr_array:
    count = len(excerpt.nodes)
    links = coo_array((np.ones(len(excerpt.tails)), (excerpt.tails, excerpt.heads)), shape=(count, count))
    return (links + links.T).tocsr()


def _stress(links: csr_array) -> Floats:
    """Stress majorization of one component, from a start by classical scaling on some pivots."""
    count = links.shape[0]
    if count <= 2:
        return np.c_[np.arange(count), np.zeros(count)]
    hops = shortest_path(links, unweighted=True).astype(np.float32)
    squares = hops[:, :: -(-count // _PIVOTS)] ** 2
    squares = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    vectors, values, _ = np.linalg.svd(squares, full_matrices=False)
    places = vectors[:, :2] * np.sqrt(values[:2])
    places *= hops.max() / np.ptp(places)
    places += np.random.default_rng(0).normal(0, 0.1, places.shape).astype(np.float32)  # Parts twins.
    np.fill_diagonal(hops, np.inf)
    inverse, weights = 1 / hops, 1 / hops**2
    totals = weights.sum(axis=1, keepdims=True)
    for _ in range(_ROUNDS * (4 if count < 300 else 1)):
        x, y = places.T.copy()
        pushes = inverse / np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 + 1e-6)
        better = ((weights - pushes) @ places + pushes.sum(axis=1, keepdims=True) * places) / totals
        places += 0.9 * (better - places)  # A full step of all nodes at once can swing for ever.
    places -= places.mean(axis=0)
    return places @ np.linalg.svd(places, full_matrices=False).Vh.T  # The longer axis goes across.


def _packed(parts: list[Floats]) -> Floats:
    """Parts side by side in columns, the first and largest setting the height."""
    sizes = [np.ptp(part, axis=0) + 1 for part in parts]
    height = max(sizes[0][1], np.sqrt(sum(size.prod() for size in sizes) * FRAME[1] / FRAME[0]))
    left = right = top = 0.0
    moved = []
    for part, (wide, high) in zip(parts, sizes, strict=True):
        if top and top + high > height:
            left, top = right, 0.0
        moved.append(part - part.min(axis=0) + (left, top))
        right, top = max(right, left + wide), top + high
    return np.concatenate(moved)
