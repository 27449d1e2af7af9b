"""The look that all figures share, and the one kind of chart that most of them are."""

import re
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, HoverTool, Legend, LegendItem, NumeralTickFormatter
from bokeh.plotting import figure

from .page import clipped

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes differ too, for grey print.
RED, BLUE, GREEN, PURPLE, ORANGE, SKY = "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK, QUIET, GREY, RULE = "#1d2733", "#566373", "#aab3be", "#e6eaef"
FONT = "Helvetica, Arial, sans-serif"
WIDTH = 960
HALF = WIDTH // 2 - 12

_COLOURS = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY, INK)
_MARKERS = ("circle", "square", "triangle", "diamond", "inverted_triangle", "hex", "plus", "star")


def chart(across: str, up: str, width: int = WIDTH, height: int = 340, **options: Any) -> figure:
    """Empty axes, with their titles."""
    plot = figure(width=width, height=height, tools="", toolbar_location=None, **options)
    plot.outline_line_color = None
    plot.xaxis.axis_label, plot.yaxis.axis_label = across, up
    plot.grid.grid_line_color = RULE
    for axis in plot.axis:
        axis.update(axis_line_color=GREY, major_tick_line_color=GREY, minor_tick_line_color=None)
        axis.update(axis_label_text_font_style="normal", axis_label_text_color=INK)
        axis.update(axis_label_text_font=FONT, major_label_text_font=FONT)
        axis.update(major_label_text_font_size="12px", major_label_text_color=QUIET)
    return plot


def share_chart(across: str, up: str, width: int = WIDTH, **options: Any) -> figure:
    """Empty axes, of which the upright one runs from 0% to 100%."""
    plot = chart(across, up, width, y_range=(-0.02, 1.02), **options)
    plot.yaxis.formatter = NumeralTickFormatter(format="0%")
    return plot


def add_series(
    plot: figure, series: Mapping[str, Sequence[Any]], *, style: str = "0,0.[000]", bands: bool = True
) -> None:
    """Draw ``{name: (x, y)}`` or ``{name: (x, y, low, high)}`` as lines, with bands or else bars.

    `style` is the Numeral.js format of the values that hovering shows. An empty series only uses up
    its colour.
    """
    items = []
    for (name, columns), colour, marker in zip(series.items(), cycle(_COLOURS), cycle(_MARKERS)):
        if not columns:
            continue
        data = dict(zip(("x", "y", "low", "high"), (np.array(x, dtype=float) for x in columns), strict=False))
        source = ColumnDataSource({**data, "name": [clipped(name)] * len(data["x"])})
        tips = f"<b>@name</b> at @x{{0,0.[00]}}: @y{{{style}}}"
        drawn = [plot.line("x", "y", source=source, color=colour, line_width=2)]
        if "low" in data:
            tips += f" (@low{{{style}}} to @high{{{style}}})"
            drawn.append(
                plot.varea(
                    "x", "low", "high", source=source, color=colour, alpha=0.14 if len(series) < 3 else 0.07
                )
                if bands and len(data["x"]) > 1
                else plot.segment("x", "low", "x", "high", source=source, color=colour, alpha=0.5)
            )
        drawn.append(plot.scatter("x", "y", source=source, color=colour, marker=marker, size=7))
        plot.add_tools(HoverTool(renderers=drawn[-1:], tooltips=tips))
        items.append(LegendItem(label={"value": verbatim(name)}, renderers=drawn))
    if len(series) > 1:
        add_legend(plot, items, columns=max(plot.width // 115, 1))


def add_legend(plot: figure, items: Sequence[LegendItem], columns: int) -> None:
    """Put a key below a figure. A click on an entry hides what it stands for."""
    if not items:
        return
    key = Legend(items=list(items), ncols=min(columns, len(items)), location="center", click_policy="hide")
    key.update(border_line_color=None, label_text_font=FONT, label_text_font_size="12.5px")
    key.update(label_text_color=INK, spacing=10, padding=2, margin=6, label_standoff=3)
    plot.add_layout(key, "below")
    if plot.frame_height is None:
        plot.height += 30 * -(-len(items) // columns)


def whole_ticks(axis: Any) -> None:
    """Mark only whole numbers on an axis of counts."""
    axis.ticker.update(min_interval=1, mantissas=[1, 2, 5])


def verbatim(text: str) -> str:
    """Users' text for an axis or a key, with an invisible joiner in whatever Bokeh would typeset as TeX."""
    return re.sub(r"([$\\])", "\\1\u2060", clipped(text, 22))
