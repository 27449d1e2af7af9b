"""The page of `evaluate`."""

import polars as pl
from bokeh.models import FixedTicker, NumeralTickFormatter, Slope
from bokeh.plotting import figure

from ..evaluation import Evaluation
from ..evaluation.measures import LEVEL, SHARES
from ..result import cell_text
from .charts import BLUE, HALF, QUIET, add_series, chart, share_chart, verbatim, whole_ticks
from .page import MOST_ROWS, Fact, Page, Section, Table, clipped, percent

_MOST_FACTS = 4
_HEADINGS = {
    "method": "Method",
    "cutoff": "Cut-off",
    "accuracy": "Ranked first",
    "top_accuracy": "In the top {:,}",
    "mean_rank": "Mean rank",
    "mean_hops": "Mean error, in links",
    "f1": "F1",
    "coverage": f"In the {LEVEL:.0%} shortlist",
    "set_size": "Size of that list",
    "seconds": "Seconds a case",
}


def evaluation_page(evaluation: Evaluation) -> Page:
    """Accuracy, how far the errors land, and whether stated probabilities can be believed."""
    lines = evaluation.summary()
    sections = [_accuracy(evaluation), _errors(evaluation), _measures(evaluation)]
    return Page("Which method finds the source?", lines[:2], _facts(evaluation), lines[2:], sections)


def _facts(evaluation: Evaluation) -> list[Fact]:
    means = evaluation.per_case.group_by("method", maintain_order=True).agg(pl.col("accuracy").mean())
    best = means.sort("accuracy", descending=True, maintain_order=True).head(_MOST_FACTS)
    return [Fact(clipped(name, 40), percent(share), "ranked the source first") for name, share in best.rows()]


def _by_method(frame: pl.DataFrame, *columns: str) -> dict[str, list[pl.Series]]:
    parts = frame.partition_by("method", maintain_order=True)
    return {part["method"][0]: part.select(columns).get_columns() for part in parts}


def _accuracy(evaluation: Evaluation) -> Section:
    frame = evaluation.to_frame().filter(measure="accuracy")
    caption = "How often each method ranked the true source first, with 95% intervals."
    if len(evaluation.cutoffs) == 1:
        return Section("Accuracy", caption, [_bars(frame)])
    plot = share_chart("Cut-off: time since the start", "Source ranked first")
    timed = frame.drop_nulls("cutoff").sort("cutoff", maintain_order=True)
    add_series(plot, _by_method(timed, "cutoff", "value", "low", "high"), style="0.0%")
    return Section("Accuracy over time", caption, [plot])


def _bars(frame: pl.DataFrame) -> figure:
    rows = list(range(len(frame)))
    values, lows, highs = (frame[name].to_numpy() for name in ("value", "low", "high"))
    height, downwards = 70 + 34 * len(rows), (len(rows) - 0.4, -0.6)
    plot = chart("Source ranked first", "", height=height, x_range=(0, 1.02), y_range=downwards)
    plot.hbar(rows, 0.6, 0, values, color=BLUE, alpha=0.45, line_color=None)
    plot.segment(lows, rows, highs, rows, color=BLUE, line_width=2)
    plot.xaxis.formatter = NumeralTickFormatter(format="0%")
    plot.yaxis.ticker, plot.ygrid.visible = FixedTicker(ticks=rows), False
    plot.yaxis.major_label_overrides = dict(enumerate(map(verbatim, frame["method"])))
    return plot


def _errors(evaluation: Evaluation) -> Section:
    pooled = (
        evaluation.errors.drop_nulls("hops")
        .group_by("method", "hops", maintain_order=True)
        .agg(share=(pl.col("share") * pl.col("cases")).sum() / pl.col("cases").sum())
        .with_columns(pl.col("share").cum_sum().over("method"))
    )
    caption = "How near the best guess comes to the true source, over all cases."
    if evaluation.calibration.is_empty():
        distances = share_chart("Links from the source", "Guesses at most so far off")
        plots, title = [distances], "Errors"
        caption += " None of these methods states a probability, so there is none to check."
    else:
        distances = share_chart("Links from the source", "Guesses at most so far off", HALF)
        plots, title = [distances, _calibration(evaluation)], "Errors and calibration"
        caption += (
            " On the right, how often it was right against the probability stated for it, with 95% intervals."
            " Points below the diagonal are overconfident."
        )
    add_series(distances, _by_method(pooled, "hops", "share"), style="0.0%")
    whole_ticks(distances.xaxis[0])
    return Section(title, caption, plots)


def _calibration(evaluation: Evaluation) -> figure:
    plot = share_chart("Stated probability", "Was right", HALF, x_range=(-0.02, 1.02))
    plot.xaxis.formatter = NumeralTickFormatter(format="0%")
    plot.add_layout(Slope(gradient=1, y_intercept=0, line_color=QUIET, line_dash="dashed"))
    stated = _by_method(evaluation.calibration, "stated", "observed", "low", "high")
    # Methods without probabilities keep their turn, so that each has one colour on the whole page.
    add_series(plot, {name: stated.get(name, ()) for name in evaluation.methods}, style="0%", bands=False)
    return plot


def _measures(evaluation: Evaluation) -> Section:
    frame = evaluation.preview()
    columns = {
        _HEADINGS.get(name, name).format(evaluation.shortlist): [
            _cell(name, value) for value in frame[name].head(MOST_ROWS)
        ]
        for name in frame.columns
    }
    return Section("All measures", table=Table(columns, len(frame), ["Method"]))


def _cell(measure: str, value: float | str | None) -> str:
    if not isinstance(value, float) or measure == "cutoff":
        return clipped(cell_text(value))
    return (
        f"{value:.1%}" if measure in SHARES else f"{value:.2g}" if measure == "seconds" else f"{value:,.2f}"
    )
