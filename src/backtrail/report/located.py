"""The page of `locate`, and of the checks that follow it."""

from collections.abc import Sequence

import numpy as np

from ..location import Located
from ..origin import counted
from ..placement import Checks
from ..result import cell_text
from .arrivals import arrival_sections, suspects_of
from .charts import GREEN, INK, PURPLE
from .excerpt import excerpt_of
from .layers import Lines, Marks
from .monitors import monitor_marks, reach_marks, reach_texts, reached_in_turn, reading_texts
from .network_view import network_view
from .page import MOST_ROWS, Fact, Page, Section, Table, clipped, percent
from .routes import routes_of
from .sources import route_lines, source_marks, source_texts

_BEST_CHECKS = 5
_WARNINGS = ("Readings that look wrong", "No route leads")


def located_page(found: Located, extra: Sequence[Marks | Lines] = ()) -> Page:
    """The answer, the picture with any `extra` layers on top, the fit, and the tables."""
    lines, notes = found.summary(), found.notes
    warnings = warnings_of(found)
    return Page(
        question="Where did it start?",
        answer=[line for line in lines if line not in notes + warnings],
        facts=_facts(found),
        notes=[line for line in notes if line not in warnings],
        sections=[_picture(found, extra), _candidates(found), *arrival_sections(found)],
        warnings=warnings,
    )


def warnings_of(found: Located) -> list[str]:
    """The sentences of a summary that a reader must not miss."""
    return [line for line in found.summary() if line.startswith(_WARNINGS)]


def checks_page(checks: Checks) -> Page:
    """The nodes to check next, and then the page of what is known so far."""
    found, nodes, gains = checks.found, checks.monitors[:MOST_ROWS], checks.gains[:MOST_ROWS]
    known = located_page(found, [Marks("Check next", nodes[:_BEST_CHECKS], "triangle", 13, GREEN, INK)])
    columns = {
        "Order": [str(order + 1) for order in range(len(nodes))],
        "Node": [clipped(label) for label in found.network.labels_of(nodes)],
        "Expected gain, in bits": [f"{gain:.2f}" for gain in gains],
        "Probability as the source": [percent(chance) for chance in found.probabilities[nodes]],
    }
    bars = {"Expected gain, in bits": np.clip(gains / max(checks.doubt, gains.max(), 1e-9), 0, 1)}
    caption = "One bit is worth as much as halving a list of equally likely sources."
    table = Section("What to check", caption, table=Table(columns, len(checks.monitors), ["Node"], bars))
    return Page(
        question="What should we check next?",
        answer=[*checks.summary()[:2], *known.answer],
        facts=[Fact("Check next", clipped(checks.nodes[0], 40), f"{gains[0]:.2f} bits"), *known.facts[:3]],
        notes=known.notes,
        sections=[known.sections[0], table, *known.sections[1:]],
        warnings=known.warnings,
    )


def _facts(found: Located) -> list[Fact]:
    observed, posterior, sources = found.query.observed, found.estimate.posterior, found.sources
    names = clipped(", ".join(map(str, sources)), 40)
    plural = "s" * (len(sources) > 1)
    if found.estimate.probabilities is None:
        tie = (
            f"tied with {len(found.tied) - 1:,} more" if len(found.tied) > len(sources) else "no probability"
        )
        facts = [Fact(f"Best-scoring source{plural}", names, tie), Fact("Method", clipped(found.method, 40))]
    else:
        chances = ", ".join(percent(found.probability(source)) for source in sources)
        shortlist = counted(len(found.credible_set(0.9)), "node")
        facts = [
            Fact(f"Likeliest source{plural}", names, f"probability {chances}"),
            Fact("Shortlist", shortlist, "with 90% of the probability"),
        ]
    if posterior and posterior.cannot_tell:
        facts[0] = Fact("Likeliest source", "Cannot tell")
    elif posterior:
        start, low, high = map(observed.clock.text, posterior.start)
        facts.append(
            Fact("Began", start, f"90%: {low} to {high}" if found.query.start is None else "as stated")
        )
    reached, when = np.count_nonzero(observed.reached), f"by {observed.clock.end_text(observed.as_of)}"
    if observed.case_list:
        return [*facts, Fact("Cases listed", f"{reached:,}", when)]
    return [*facts, Fact("Monitors reached", f"{reached:,} of {len(observed.nodes):,}", when)]


def _picture(found: Located, extra: Sequence[Marks | Lines]) -> Section:
    observed, routes = found.query.observed, routes_of(found)
    candidates, suffixes = source_marks(found)
    wrong = observed.nodes[suspects_of(found)]
    reached = observed.nodes[reached_in_turn(observed)]
    wanted = np.concatenate([candidates.nodes, *(layer.nodes for layer in extra), wrong[:20], reached])
    excerpt = excerpt_of(found.network, wanted, routes.parents)
    layers: list[Marks | Lines] = [
        route_lines(found, routes, excerpt),
        candidates,
        *monitor_marks(observed),
        Marks("Looks wrong", wrong, "diamond", 17, PURPLE, INK),
        *extra,
    ]
    about = [source_texts(found, excerpt.nodes), reading_texts(observed, excerpt.nodes)]
    scored = found.estimate.probabilities is None
    caption = "" if scored else "The larger a red circle, the likelier the source. "
    caption += "Darker monitors were reached earlier."
    if routes.shares is not None and not routes.conditioned:
        caption += " Thicker routes were taken more often in simulations from the likeliest source."
    if routes.conditioned:
        caption += " Thicker routes are more certain."
        layers.insert(0, reach_marks(found.reached))
        about.append(reach_texts(found.reached[excerpt.nodes]))
    return network_view("The network", caption, excerpt, layers, about, suffixes=suffixes, routed=True)


def _candidates(found: Located) -> Section:
    nodes, scores = found.order[:MOST_ROWS], found.estimate.scores
    least = -np.inf if found.estimate.probabilities is None else min(0.001, found.probabilities.max() / 2)
    nodes = nodes[scores[nodes] > least]
    columns = {
        "Rank": [cell_text(rank) for rank in found.ranks[nodes].tolist()],
        "Node": [clipped(label) for label in found.network.labels_of(nodes)],
    }
    total = int(np.count_nonzero(scores > least))
    if found.estimate.probabilities is None:
        columns["Score"] = [cell_text(score) for score in scores[nodes].tolist()]
        caption = "A larger score is better. Scores rank the nodes, but do not say how sure the method is."
        return Section("The best-scoring sources", caption, table=Table(columns, total, ["Node"]))
    chances = found.probabilities[nodes]
    columns["Probability"] = [percent(chance) for chance in chances]
    if len(found.sources) == 1:
        running = np.cumsum(chances) / found.probabilities.sum()
        columns["With those above"] = [percent(share) for share in np.minimum(running, 1 - 1e-9)]
    table = Table(columns, total, ["Node"], {"Probability": chances})
    caption = f"Nodes with less than {100 * least:.1g}% are left out."
    return Section("The likeliest sources", caption, table=table)
