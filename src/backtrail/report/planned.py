"""The page of `contain`."""

import numpy as np
import polars as pl
from bokeh.plotting import figure

from ..arrays import Ints
from ..containment import Plan
from ..containment.plan import InformedPlan
from ..result import cell_text
from .charts import INK, PURPLE, QUIET, WIDTH, add_series, chart, share_chart, whole_ticks
from .excerpt import excerpt_of
from .layers import Lines, Marks
from .located import warnings_of
from .monitors import monitor_marks, reach_marks, reach_texts, reached_in_turn, reading_texts
from .network_view import network_view
from .page import MOST_ROWS, Fact, Page, Section, Table, clipped
from .routes import routes_of, source_nodes
from .sources import route_lines, source_marks, source_texts

_MOST_CROSSED, _MOST_DRAWN = 25, 100
_TITLE = "Where to cut"
_AXES = {"size": "Mean number of nodes reached"}


def plan_page(plan: Plan) -> Page:
    """The cuts, where they lie, and what each further one achieves."""
    lines = plan.summary()
    told = 1 + bool(plan.shortfall) + len(plan.effect) + plan.has_limit
    warnings = [plan.shortfall] if plan.shortfall else []
    warnings += warnings_of(plan.found) if isinstance(plan, InformedPlan) else []
    return Page(
        question="Which links should we cut?",
        answer=[line for line in lines[:told] if line not in warnings],
        facts=_facts(plan),
        notes=[line for line in lines[told:] if line not in warnings],
        sections=[_picture(plan), *([_curves(plan), _cuts(plan)] if len(plan.numbers) else [])],
        warnings=warnings,
    )


def cut_layers(plan: Plan) -> list[Lines]:
    """The cuts as layers of the picture, from the bottom up. Only the first few stand out."""
    tails, heads = (ends[plan.numbers[:_MOST_DRAWN]] for ends in (plan.network.tails, plan.network.heads))
    first, later = slice(_MOST_CROSSED), slice(_MOST_CROSSED, None)
    name = "Cut" if len(tails) <= _MOST_CROSSED else f"First {_MOST_CROSSED} cuts"
    return [
        Lines("Later cuts", tails[later], heads[later], PURPLE, 1.1),
        Lines(name, tails[first], heads[first], INK, 1.5, "cut"),
    ]


def _facts(plan: Plan) -> list[Fact]:
    priced = "" if plan.cost == len(plan.numbers) else f", at a cost of {cell_text(plan.cost)}"
    facts = [Fact("Links to cut", f"{len(plan.numbers):,}", f"of {plan.network.n_links:,}{priced}")]
    effect = plan.effect
    for row in effect.drop_nulls(["before", "after", "change"]).rows(named=True):
        name = row["measure"] if effect["scenario"].n_unique() == 1 else f"{row['scenario']} {row['measure']}"
        values = f"from {cell_text(row['before'])} to {cell_text(row['after'])}"
        facts.append(Fact(name.capitalize(), f"{row['change']:+z.1%}".replace("-", "\u2212"), values))
    return facts


def _picture(plan: Plan) -> Section:
    cuts, count = cut_layers(plan), len(plan.numbers)
    ends = np.concatenate([layer.nodes for layer in reversed(cuts)])
    layers: list[Marks | Lines] = [*cuts, Marks("End of a cut", np.unique(ends), "circle", 5, QUIET, QUIET)]
    caption = f"At most the first {_MOST_DRAWN} of the {count:,} cuts are marked." * (count > _MOST_DRAWN)
    if isinstance(plan, InformedPlan):
        return _informed_picture(plan, ends, layers, caption)
    infected = reach_marks(plan.problem.reached.chances(plan.network.n_nodes), "Infected")
    wanted = np.r_[ends, infected.nodes]
    excerpt = excerpt_of(plan.network, wanted if len(wanted) else np.array([0]))
    return network_view(_TITLE, caption, excerpt, [infected, *layers], [_cut_texts(plan, excerpt.nodes)])


def _informed_picture(plan: InformedPlan, ends: Ints, cuts: list[Marks | Lines], caption: str) -> Section:
    """The `cuts`, over the sources, routes and monitors of the outbreak that they are for."""
    found, chances = plan.found, plan.problem.reached.chances(plan.network.n_nodes)
    observed, routes, halo = found.query.observed, routes_of(found), reach_marks(chances)
    candidates, suffixes = source_marks(found)
    reached = observed.nodes[reached_in_turn(observed)]
    wanted = np.r_[source_nodes(found), ends, candidates.nodes, reached, halo.nodes]
    excerpt = excerpt_of(plan.network, wanted, routes.parents)
    monitors = [marks._replace(named=False) for marks in monitor_marks(observed)]
    layers = [halo, route_lines(found, routes, excerpt), candidates, *cuts, *monitors]
    nodes = excerpt.nodes
    about = [_cut_texts(plan, nodes), source_texts(found, nodes), reading_texts(observed, nodes)]
    about.append(reach_texts(chances[nodes]))
    caption = f"The larger a red circle, the likelier the source. {caption}".strip()
    return network_view(_TITLE, caption, excerpt, layers, about, suffixes=suffixes)


def _cut_texts(plan: Plan, nodes: Ints) -> list[str]:
    network = plan.network
    ends = np.r_[network.tails[plan.numbers], network.heads[plan.numbers]]
    counts = np.bincount(ends, minlength=network.n_nodes)[nodes]
    return [f"Cuts here: {count:,}" if count else "" for count in counts.tolist()]


def _curves(plan: Plan) -> Section:
    curves = plan.curve.partition_by("measure", maintain_order=True)
    plots = [_curve(plan, curve, WIDTH // len(curves) - 8 * (len(curves) > 1)) for curve in curves]
    caption = "Each point makes the first so many cuts of the plan. "
    if plan.goal == "threshold":
        caption += "The lower the eigenvalue, the more contagious a spread must be to take off."
    else:
        caption += "Bands are 95% intervals, from simulations that played no part in choosing the cuts."
    return Section("What the budget buys", caption, plots)


def _curve(plan: Plan, curve: pl.DataFrame, width: int) -> figure:
    measure, priced = curve["measure"][0], plan.cost != len(plan.numbers)
    across, up = "Cost" if priced else "Links cut", _AXES.get(measure, measure.capitalize())
    values = ("value", "low", "high")
    if curve["scenario"].n_unique() > 1:  # Sizes that differ fiftyfold cannot share an axis.
        curve = curve.with_columns(pl.col(values) / pl.col("value").first().over("scenario"))
        plot, style = share_chart(across, "Size, as a share of that without cuts", width), "0.0%"
    else:
        plot, style = chart(across, up, width), "0,0.[000]"
        plot.y_range.start = 0
    if not priced:
        whole_ticks(plot.xaxis[0])
    parts = curve.partition_by("scenario", maintain_order=True)
    add_series(
        plot, {part["scenario"][0]: part.select("cost", *values).get_columns() for part in parts}, style=style
    )
    return plot


def _cuts(plan: Plan) -> Section:
    frame = plan.to_frame().head(MOST_ROWS)
    ends = ("From", "To") if plan.network.directed else ("Between", "And")
    columns = {"Priority": [str(order) for order in frame["priority"]]}
    columns |= {
        end: list(map(clipped, frame[name])) for end, name in zip(ends, ("source", "target"), strict=True)
    }
    if "cost" in frame.columns:
        columns["Cost"] = list(map(cell_text, frame["cost"]))
    return Section(
        "The cuts", "The most important come first.", table=Table(columns, len(plan.numbers), ends)
    )
