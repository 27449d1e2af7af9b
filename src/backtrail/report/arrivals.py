"""The readings, against what the likeliest source leads one to expect."""

from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, DatetimeTickFormatter, HoverTool, LegendItem, Slope
from bokeh.plotting import figure

from ..arrays import Floats, Ints
from ..clock import Clock
from ..location import Located
from .charts import BLUE, GREY, INK, PURPLE, QUIET, add_legend, chart, whole_ticks
from .monitors import by_time, reading_text
from .page import MOST_ROWS, Section, Table, clipped, percent
from .routes import affordable_runs, expected_readings, hops_to

_MILLISECONDS_A_DAY = 86_400_000


def suspects_of(found: Located) -> Ints:
    """The numbers of the readings that are more likely wrong than right, worst first."""
    return found.posterior.suspects if found.estimate.posterior else np.empty(0, np.int64)


def arrival_sections(found: Located) -> list[Section]:
    """A chart of the readings, if they have times, and their table."""
    observed, runs, suspects = found.query.observed, affordable_runs(found), suspects_of(found)
    order = by_time(observed)
    entries = np.r_[suspects, order[~np.isin(order, suspects)]][:MOST_ROWS]
    nodes = observed.nodes[entries]
    columns = {
        "Monitor": [clipped(label) for label in found.network.labels_of(nodes)],
        "Reached": [reading_text(observed, entry) for entry in entries],
    }
    expected = expected_readings(found, nodes, runs) if runs else hops_to(found, nodes)[None]
    columns |= _expected_columns(observed.clock, expected)
    if posterior := found.estimate.posterior:
        columns["Chance that it is wrong"] = [percent(doubt) for doubt in posterior.doubts[entries]]
    table = Table(columns, len(order), words=("Monitor", "Reached", "Expected", "90% of simulations"))
    listed = Section("The readings", "The earliest come first, after any that look wrong.", table=table)
    if not (observed.timed[entries] & np.isfinite(expected[0])).any():
        return [listed]
    plot = _chart(found, entries, expected, columns)
    return [Section("Do the readings fit?", _caption(found, runs, len(entries)), [plot]), listed]


def _expected_columns(clock: Clock, expected: Floats) -> dict[str, list[str]]:
    if len(expected) == 1:
        return {"Links from the source": ["" if np.isnan(hops) else f"{hops:.0f}" for hops in expected[0]]}
    middles, lows, highs = (
        [clock.text(time) if np.isfinite(time) else "" for time in row] for row in expected
    )
    return {
        "Expected": [middle or "never" for middle in middles],
        "90% of simulations": [low and f"{low} to {high}" for low, high in zip(lows, highs, strict=True)],
    }


def _caption(found: Located, runs: int, shown: int) -> str:
    source = " and ".join(clipped(label, 40) for label in found.sources[:8])
    total = len(found.query.observed.nodes)
    part = f" The first {shown:,} of {total:,} readings are shown." if shown < total else ""
    if not runs:
        return f"If it began at {source}, monitors farther from there should tend to be reached later.{part}"
    return (
        f"Each reading is set against {runs} simulated spreads from {source}; its bar covers 90% of them. "
        "Points near the diagonal fit, and those above it came later than expected. The source and the speed "
        f"come from these same readings, so a good fit is no proof.{part}"
    )


def _chart(found: Located, entries: Ints, expected: Floats, columns: dict[str, list[str]]) -> figure:
    observed, simulated = found.query.observed, len(expected) > 1
    scale = 1 if observed.clock.kind == "number" else _MILLISECONDS_A_DAY
    plot = _axes(simulated, "linear" if scale == 1 else "datetime")
    reached = observed.reached[entries]
    data: dict[str, Any] = {"label": np.array(columns["Monitor"]), "reading": np.array(columns["Reached"])}
    data["y"] = scale * np.where(reached, observed.times[entries], observed.earliest[entries])
    data |= dict(zip(("x", "low", "high"), expected * (scale if simulated else 1), strict=False))
    wrong = np.isin(entries, suspects_of(found))
    overdue = ~reached & (data["x"] < data["y"] if simulated else True)
    kinds = {
        "Reached": (observed.timed[entries] & ~wrong, "square", BLUE, BLUE),
        "Still silent, though due" if simulated else "Still silent": (
            overdue & ~wrong,
            "square",
            "white",
            BLUE,
        ),
        "Looks wrong": (wrong, "diamond", PURPLE, INK),
    }
    items = []
    for name, (members, marker, fill, line) in kinds.items():
        if (members := members & np.isfinite(data["x"])).any():
            source = ColumnDataSource({key: values[members].tolist() for key, values in data.items()})
            bars = (
                [plot.segment("low", "y", "high", "y", source=source, color=GREY, alpha=0.6)]
                if simulated
                else []
            )
            size = 13 if marker == "diamond" else 7
            points = plot.scatter(
                "x", "y", source=source, marker=marker, size=size, fill_color=fill, line_color=line
            )
            items.append(LegendItem(label=name, renderers=[*bars, points]))
    tips = "<b>@label</b>: @reading"
    plot.add_tools(HoverTool(renderers=[item.renderers[-1] for item in items], tooltips=tips, limit=5))
    add_legend(plot, items, columns=3)
    return plot


def _axes(simulated: bool, kind: Any) -> figure:
    if simulated:
        plot = chart("Expected", "Observed", height=380, x_axis_type=kind, y_axis_type=kind)
        plot.add_layout(Slope(gradient=1, y_intercept=0, line_color=QUIET, line_dash="dashed"))
    else:
        plot = chart("Links from the source", "Observed", y_axis_type=kind)
        whole_ticks(plot.xaxis[0])
    plot.y_range.update(range_padding=0.2)
    for axis in plot.axis:
        if isinstance(axis.formatter, DatetimeTickFormatter):
            axis.formatter.update(days="%d %b", months="%b %Y", hours="%d %b %H:%M", context=None)
    return plot
