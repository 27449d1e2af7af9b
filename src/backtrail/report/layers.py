"""What is marked on the picture of a network: kinds of nodes, and kinds of links."""

from typing import Any, Literal, NamedTuple

import numpy as np
from bokeh.models import ColumnDataSource, GlyphRenderer
from bokeh.plotting import figure

from ..arrays import Floats, Ints
from .excerpt import Excerpt

_SHORTEST_ARROW = 24


class Marks(NamedTuple):
    """Nodes of one kind, by their numbers in the network. `size`, `fill` and `alpha` may be one for each.

    A mark without a `line` is a halo, which others may overlap. Nodes that are `named` get their labels
    first, in the order of the excerpt.
    """

    name: str
    nodes: Ints
    marker: str
    size: Any
    fill: Any
    line: str | None
    alpha: Any = 1.0
    named: bool = True

    def draw(self, plot: figure, excerpt: Excerpt, places: Floats) -> list[GlyphRenderer]:
        """Draw those that are in the excerpt, and return what a key should show."""
        (at,), values = in_view(excerpt, [self.nodes], size=self.size, fill=self.fill, alpha=self.alpha)
        if not len(at):
            return []
        source = ColumnDataSource({**xy(places[at]), **values, "fill": values["fill"].tolist()})
        style: dict[str, Any] = {"fill_color": "fill", "fill_alpha": "alpha", "line_color": self.line}
        return [
            plot.scatter("x", "y", source=source, size="size", marker=self.marker, line_width=1.4, **style)
        ]


class Lines(NamedTuple):
    """Links of one kind, with any `sign` at their middles. `width` may be one for each."""

    name: str
    tails: Ints
    heads: Ints
    colour: str
    width: Any
    sign: Literal["arrow", "cut", None] = None

    @property
    def nodes(self) -> Ints:
        """The two ends of each link in turn."""
        return np.c_[self.tails, self.heads].ravel()

    def draw(self, plot: figure, excerpt: Excerpt, places: Floats) -> list[GlyphRenderer]:
        """Draw those that are in the excerpt, and return what a key should show."""
        (tails, heads), values = in_view(excerpt, [self.tails, self.heads], width=self.width)
        if not len(tails):
            return []
        lines = plot.segment(*segments(places, tails, heads), color=self.colour, line_width=values["width"])
        if self.sign is None:
            return [lines]
        steps = places[heads] - places[tails]
        angles, middles = np.arctan2(steps[:, 1], steps[:, 0]), places[tails] + steps / 2
        if self.sign == "cut":
            style: dict[str, Any] = {"marker": "x", "size": 13, "line_width": 2.5, "angle": angles}
            return [lines, plot.scatter(**xy(middles), color=self.colour, **style)]
        long = np.hypot(*steps.T) > _SHORTEST_ARROW
        style = {
            "marker": "triangle",
            "size": 3 + 1.5 * values["width"][long],
            "angle": angles[long] - np.pi / 2,
        }
        lines.js_link("visible", plot.scatter(**xy(middles[long]), color=self.colour, **style), "visible")
        return [lines]


def in_view(excerpt: Excerpt, ends: list[Ints], **values: Any) -> tuple[Ints, dict[str, Any]]:
    """The positions in the excerpt of the nodes or links that are wholly in it, and their values."""
    at = excerpt.positions[np.array(ends, dtype=np.int64)]
    kept = (at >= 0).all(axis=0)
    return at[:, kept], {name: np.broadcast_to(value, kept.shape)[kept] for name, value in values.items()}


def xy(places: Floats) -> dict[str, Any]:
    """Places as the columns that Bokeh takes."""
    return {"x": places[:, 0].astype(np.float32), "y": places[:, 1].astype(np.float32)}


def segments(places: Floats, tails: Ints, heads: Ints) -> list[Any]:
    """Links as the four columns that Bokeh takes."""
    return [*xy(places[tails]).values(), *xy(places[heads]).values()]
