"""The page of `place`."""

import math

import numpy as np

from ..placement import Placement
from ..result import cell_text
from .charts import BLUE, GREEN, HALF, INK, add_series, chart, share_chart, whole_ticks
from .excerpt import excerpt_of
from .layers import Marks
from .network_view import network_view
from .page import MOST_ROWS, Fact, Page, Section, Table, clipped, percent

_ERRORS_IN_95 = 1.96


def placement_page(placement: Placement) -> Page:
    """The monitors, where they lie, and what each further one achieves."""
    notes = [*placement.notes, *placement.network.notes]
    curves = [_curves(placement)] if placement.measurable else []
    return Page(
        question="Where should we watch?",
        answer=[line for line in placement.summary() if line not in notes],
        facts=_facts(placement),
        notes=notes,
        sections=[_picture(placement), *curves, _monitors(placement)],
    )


def _facts(placement: Placement) -> list[Fact]:
    facts = [
        Fact("New monitors", f"{len(placement.monitors):,}", f"among {placement.network.n_nodes:,} nodes")
    ]
    if placement.measurable:
        facts.append(Fact("Source ranked first", percent(placement.accuracy), "of simulated spreads"))
        facts.append(Fact("Noticed", percent(placement.curve["noticed"][-1]), "of simulated spreads"))
        if math.isfinite(placement.detection_time):
            facts.append(Fact("Time to notice", cell_text(placement.detection_time), _unit(placement)))
    return facts


def _unit(placement: Placement) -> str:
    return placement.task.spreads[0].unit or "in the delays' unit"


def _picture(placement: Placement) -> Section:
    new, existing = placement.monitors, placement.task.existing
    excerpt = excerpt_of(placement.network, np.r_[new, existing])
    size = 11 if len(new) + len(existing) < 100 else 7
    layers = [
        Marks("Existing monitor", existing, "square", size, BLUE, INK),
        Marks("New monitor", new, "triangle", size + 3, GREEN, INK),
    ]
    orders = {node: order for order, node in enumerate(new.tolist(), len(existing) + 1)}
    texts = dict.fromkeys(existing.tolist(), "Existing monitor")
    texts |= {node: f"Monitor number {order:,}" for node, order in orders.items()}
    about = [texts.get(node, "") for node in excerpt.nodes.tolist()]
    suffixes = {node: f" (#{order})" for node, order in orders.items()}
    caption = "Numbers give the order in which to add the monitors."
    return network_view("Where to watch", caption, excerpt, layers, [about], suffixes=suffixes)


def _curves(placement: Placement) -> Section:
    curve, priced = placement.curve, placement.cost != len(placement.monitors)
    across, budgets = (
        ("Cost of the new monitors", curve["cost"]) if priced else ("Monitors", curve["monitors"])
    )
    accuracy, margin = curve["accuracy"], _ERRORS_IN_95 * curve["accuracy_error"]
    naming = share_chart(across, "Source ranked first", HALF)
    add_series(naming, {"Accuracy": (budgets, accuracy, accuracy - margin, accuracy + margin)}, style="0%")
    noticing = chart(across, f"Mean time to notice ({_unit(placement)})", HALF)
    add_series(noticing, {"Time to notice": (budgets, curve["detection_time"])})
    noticing.y_range.start = 0
    for plot in () if priced else (naming, noticing):
        whole_ticks(plot.xaxis[0])
    caption = (
        "Each point uses the first so many monitors, on simulated spreads that played no part in choosing "
        "them. The band is a 95% interval."
    )
    return Section("What the monitors achieve", caption, [naming, noticing])


def _monitors(placement: Placement) -> Section:
    frame = placement.preview(MOST_ROWS)
    columns = {"Order": list(map(str, frame["order"])), "Node": list(map(clipped, frame["node"]))}
    if not placement.measurable:
        return Section("The monitors", table=Table(columns, len(placement.monitors), ["Node"]))
    for heading, name in {"Source ranked first": "accuracy", "Noticed": "noticed"}.items():
        columns[heading] = ["" if share is None else percent(share) for share in frame[name]]
    columns["Time to notice"] = list(map(cell_text, frame["detection_time"]))
    table = Table(columns, len(placement.monitors), ["Node"])
    return Section("The monitors", "Each row counts its monitor together with all before it.", table=table)
