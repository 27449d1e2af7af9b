"""The picture of a network, with hover, zoom and search."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from bokeh.layouts import column, row
from bokeh.models import (
    ColumnDataSource,
    CustomJS,
    Div,
    HoverTool,
    LegendItem,
    Row,
    TextInput,
    WheelZoomTool,
)
from bokeh.plotting import figure

from ..arrays import Bools, Floats
from ..origin import counted
from .charts import FONT, GREY, INK, QUIET, RULE, WIDTH, add_legend
from .excerpt import Excerpt
from .layers import Lines, Marks, in_view, segments, xy
from .layout import FRAME, computed_places, given_places
from .page import Section, clipped
from .rendering import asset

_MOST_LINKS, _MOST_MAPPED_LINKS = 2000, 10_000
_MOST_LABELS = 40
_SEE_THROUGH = ":host { background: none !important; }"
_NOT_IN_PRINT = "@media print { :host { display: none !important; } }"
_HINT = "Point at a node for details. Drag to move; Ctrl and scroll, or + and \u2212, to zoom."


def network_view(
    title: str,
    caption: str,
    excerpt: Excerpt,
    layers: Sequence[Marks | Lines],
    about: Iterable[Sequence[str]],
    *,
    suffixes: Mapping[int, str] | None = None,
    routed: bool = False,
) -> Section:
    """Draw an excerpt, and `layers` over it from the bottom up.

    Parameters
    ----------
    about
        Columns of what to say of each node of the excerpt; an empty text is left out.
    suffixes
        What follows the labels of some numbered nodes.
    routed
        Whether a dense network without coordinates is drawn by the excerpt's routes alone.
    """
    plot = _frame()
    radii, named = _radii(excerpt, [layer for layer in layers if isinstance(layer, Marks)])
    places, remarks = _draw_network(plot, excerpt, radii, routed)
    items = [
        LegendItem(label=layer.name, renderers=drawn, index=0)
        for layer in layers
        if (drawn := layer.draw(plot, excerpt, places))
    ]
    add_legend(plot, items[::-1], columns=8)
    columns = _node_columns(excerpt, about, suffixes or {}) | {"radius": radii, **xy(places)}
    order = np.argsort(~named, kind="stable")
    nodes = ColumnDataSource({name: values[order] for name, values in columns.items()}, name="nodes")
    _add_labels(plot, nodes, int(named.sum()))
    _add_hover(plot, nodes)
    return Section(title, " ".join(filter(None, [caption, *remarks])), [column(_search(plot, nodes), plot)])


def _frame() -> figure:
    """A figure whose units are pixels until it is zoomed."""
    wide, high = FRAME.tolist()
    plot = figure(
        frame_width=wide,
        frame_height=high,
        x_range=(0, wide),
        y_range=(0, high),
        tools=["pan", "zoom_in", "zoom_out", "reset"],
        toolbar_location="above",
        toolbar_inner=True,
        min_border=1,
        outline_line_color=RULE,
        name="network",
    )
    wheel = WheelZoomTool(modifiers="ctrl", visible=False)  # Plain scrolling moves the page.
    plot.add_tools(wheel)
    plot.toolbar.update(logo=None, active_scroll=wheel, stylesheets=[_SEE_THROUGH, _NOT_IN_PRINT])
    plot.axis.visible = plot.grid.visible = False
    return plot


def _radii(excerpt: Excerpt, layers: list[Marks]) -> tuple[Floats, Bools]:
    """The room that each node's marks take, and whether it is to be named."""
    radii, named = np.full(len(excerpt.nodes), 2.5), np.zeros(len(excerpt.nodes), bool)
    for marks in layers:
        (at,), values = in_view(excerpt, [marks.nodes], size=marks.size)
        named[at] |= marks.named
        if marks.line:
            radii[at] = np.maximum(radii[at], values["size"] / 2)
    return radii, named


def _draw_network(plot: figure, excerpt: Excerpt, radii: Floats, routed: bool) -> tuple[Floats, list[str]]:
    """Draw the plain nodes and links. Return their places, and what the reader should know of them."""
    count, total = len(excerpt.nodes), excerpt.network.n_nodes
    remarks = [f"Only the {count:,} nodes that matter most here are drawn, of {total:,}."] * (count < total)
    if given := given_places(excerpt):
        places = given.places
        plot.scatter(**xy(given.backdrop), size=2.5, color=RULE, line_color=None)
        if given.guessed:
            remarks.append(
                f"Drawn among neighbours, for lack of coordinates: {counted(given.guessed, 'node')}."
            )
    else:
        if routed and excerpt.is_dense:
            excerpt = excerpt.routes_alone()
            remarks.append("The links are too many to show, so each node has only one route.")
        places = computed_places(excerpt, radii)
        remarks.append("Places follow the links, not a map.")
    links, most = np.arange(len(excerpt.tails)), _MOST_MAPPED_LINKS if given else _MOST_LINKS
    if len(links) > most:
        remarks.append(f"Of the {len(links):,} links among these nodes, {most:,} are drawn in grey.")
        links = np.random.default_rng(0).choice(links, most, replace=False)
    alpha = float(np.clip(count / max(len(links), 1), 0.15, 0.6))
    plot.segment(*segments(places, excerpt.tails[links], excerpt.heads[links]), color=GREY, alpha=alpha)
    plot.scatter(**xy(places), size=5 if count < 400 else 3, color=GREY, line_color=None)
    return places, remarks


def _node_columns(
    excerpt: Excerpt, about: Iterable[Sequence[str]], suffixes: Mapping[int, str]
) -> dict[str, Any]:
    nodes, labels = excerpt.nodes.tolist(), excerpt.network.labels_of(excerpt.nodes)
    degrees = [counted(degree, "link") for degree in excerpt.network.degrees[excerpt.nodes].tolist()]
    texts = {
        "label": [clipped(label, 80) for label in labels],
        "name": [
            clipped(label, 24) + suffixes.get(node, "") for node, label in zip(nodes, labels, strict=True)
        ],
        "about": ["\n".join(filter(None, lines)) for lines in zip(*about, degrees, strict=True)],
    }
    return {name: np.array(values, dtype=object) for name, values in texts.items()}


def _add_labels(plot: figure, nodes: ColumnDataSource, marked: int) -> None:
    fields = ("x", "y", "text", "colour", "x0", "y0", "x1", "y1")
    labels = ColumnDataSource({name: [] for name in fields}, name="labels", syncable=False)
    style = {
        "anchor": "center",
        "text_font": {"value": FONT},
        "text_font_size": "12px",
        "text_color": "colour",
    }
    backing = {"background_fill_color": "white", "background_fill_alpha": 0.75, "padding": 1}
    plot.segment("x0", "y0", "x1", "y1", source=labels, color=INK, line_width=1.1)
    plot.text("x", "y", "text", source=labels, border_radius=3, **style, **backing)
    given = {"plot": plot, "nodes": nodes, "labels": labels, "marked": marked, "most": _MOST_LABELS}
    place = CustomJS(
        args={**given, "font": f"12px {FONT}", "colours": [INK, QUIET]}, code=asset("labels.js"), module=False
    )
    plot.js_on_change("inner_width", place)  # It is first set when the figure is first laid out.
    plot.x_range.js_on_change("end", place)
    plot.y_range.js_on_change("end", place)


def _add_hover(plot: figure, nodes: ColumnDataSource) -> None:
    targets = plot.scatter("x", "y", source=nodes, size=14, alpha=0, hover_line_alpha=1, line_color=INK)
    tips = '<b>@label</b><div style="white-space: pre-line">@about</div>'
    plot.add_tools(HoverTool(renderers=[targets], tooltips=tips, limit=3, visible=False))


def _search(plot: figure, nodes: ColumnDataSource) -> Row:
    rings = ColumnDataSource({"x": [], "y": []}, name="matches")
    plot.scatter("x", "y", source=rings, size=30, fill_color=None, line_color=INK, line_width=2.5)
    box = TextInput(placeholder="Find a node by its label", width=220, margin=(0, 12, 6, 0))
    status = Div(text=_HINT, render_as_text=True, disable_math=True, width=WIDTH - 240, align="center")
    status.update(margin=(0, 0, 6, 0), styles={"color": QUIET, "font-size": "13px"})
    given = {"plot": plot, "nodes": nodes, "rings": rings, "status": status, "hint": _HINT}
    box.js_on_change("value_input", CustomJS(args=given, code=asset("search.js"), module=False))
    return row(box, status, stylesheets=[_NOT_IN_PRINT])
