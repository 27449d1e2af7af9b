"""An invented island of towns and roads. It is the same every time."""

from itertools import product

import numpy as np
import polars as pl

from ..arrays import Floats, Ints

_TOWNS = 130
_TRIES = 6
_STEMS = (
    "Alder Ash Birch Bram Cold Dun Elm Fern Gorse Hazel Holly Kings Lark Marl Oak Rook Stan Thorn Wren Yew"
)
_ENDINGS = "bridge by combe dale field ford gate haven mere stead wick worth"


def country() -> tuple[pl.DataFrame, pl.DataFrame]:
    """The table of towns, with their coordinates in kilometres, and the table of roads."""
    random = np.random.default_rng(0)
    names = random.permutation(["".join(name) for name in product(_STEMS.split(), _ENDINGS.split())])[:_TOWNS]
    places = _places(random)
    tails, heads = _roads(places)
    towns = pl.DataFrame({"node": names, "x": places[:, 0].round(1), "y": places[:, 1].round(1)})
    roads = pl.DataFrame({"source": names[tails], "target": names[heads]})
    return towns.sort("node"), roads.sort("source", "target")


def _places(random: np.random.Generator) -> Floats:
    """Each town takes the roomiest of a few random spots, so that none crowds another."""
    angles = random.uniform(0, 2 * np.pi, (_TOWNS, _TRIES))
    coast = 1 + 0.14 * np.sin(3 * angles + 1) + 0.08 * np.sin(5 * angles)
    radii = coast * np.sqrt(random.random(angles.shape))
    spots = np.stack([90 * radii * np.cos(angles), 50 * radii * np.sin(angles)], axis=-1)
    places = spots[:1, 0]
    for choices in spots[1:]:
        room = np.linalg.norm(choices[:, None] - places, axis=-1).min(axis=1)
        places = np.r_[places, [choices[room.argmax()]]]
    return places


def _roads(places: Floats) -> tuple[Ints, ...]:
    """A road joins two towns unless a third lies roughly between them."""
    lengths = np.linalg.norm(places[:, None] - places, axis=-1) ** 2.6
    shortest_detour = (lengths[:, None, :] + lengths[None, :, :]).min(axis=-1)
    return np.nonzero(np.triu(lengths <= shortest_detour, 1))
