"""The page of `locate`, and of the checks that follow it."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints
from ..location import Located
from ..origin import counted
from ..placement import Checks
from ..result import cell_text
from .arrivals import arrival_sections, suspects_of
from .charts import GREEN, INK, PURPLE, RED
from .excerpt import Excerpt, excerpt_of
from .layers import Lines, Marks
from .monitors import by_time, monitor_marks, reach_marks, reach_texts, reading_texts
from .network_view import network_view
from .page import MOST_ROWS, Fact, Page, Section, Table, clipped, percent
from .routes import Routes, routes_of, source_nodes

_MOST_MARKED, _BEST_SCORES, _BEST_CHECKS = 40, 5, 5
_LEAST_MARKED = 0.01
_ROUTE = "#8a5a2b"
_WARNINGS = ("Readings that look wrong", "No route leads")


def located_page(found: Located, extra: Sequence[Marks | Lines] = ()) -> Page:
    """The answer, the picture with any `extra` layers on top, the fit, and the tables."""
    lines, notes = found.summary(), found.notes
    warnings = [line for line in lines if line.startswith(_WARNINGS)]
    return Page(
        question="Where did it start?",
        answer=[line for line in lines if line not in notes + warnings],
        facts=_facts(found),
        notes=[line for line in notes if line not in warnings],
        sections=[_picture(found, extra), _candidates(found), *arrival_sections(found)],
        warnings=warnings,
    )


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


def _marked(found: Located) -> tuple[Ints, Floats, dict[int, str]]:
    """The candidates to mark, the size of each, and what follows their labels."""
    sources, best = source_nodes(found), found.order[:_MOST_MARKED]
    if found.estimate.probabilities is None:
        best = best[:_BEST_SCORES][np.isfinite(found.estimate.scores[best[:_BEST_SCORES]])]
    else:
        best = best[found.probabilities[best] >= _LEAST_MARKED]
    nodes = np.r_[sources, best[~np.isin(best, sources)]]
    if found.estimate.probabilities is None:
        sizes = np.where(np.isin(nodes, sources) | (found.ranks[nodes] == found.ranks.min()), 26, 16)
        return nodes, sizes, {node: f" (rank {found.ranks[node]:g})" for node in nodes.tolist()}
    sizes = 6 + 34 * np.sqrt(found.probabilities[nodes])
    return nodes, sizes, {node: f" ({percent(found.probabilities[node])})" for node in nodes.tolist()}


def _picture(found: Located, extra: Sequence[Marks | Lines]) -> Section:
    observed, routes = found.query.observed, routes_of(found)
    candidates, sizes, suffixes = _marked(found)
    wrong = observed.nodes[suspects_of(found)]
    reached = observed.nodes[by_time(observed)[: np.count_nonzero(observed.reached)]]
    added = [layer.nodes for layer in extra]
    excerpt = excerpt_of(
        found.network, np.concatenate([candidates, *added, wrong[:20], reached]), routes.parents
    )
    lost = found.estimate.posterior and found.cannot_tell  # Routes would suggest what nothing supports.
    scored = found.estimate.probabilities is None
    layers: list[Marks | Lines] = [
        _route_lines(excerpt, routes, reached[:0] if lost else np.setdiff1d(reached, wrong)),
        Marks("Best scores" if scored else "Possible source", candidates, "circle", sizes, RED, "white"),
        *monitor_marks(observed),
        Marks("Looks wrong", wrong, "diamond", 17, PURPLE, INK),
        *extra,
    ]
    about = [_standings(found, excerpt.nodes), reading_texts(observed, excerpt.nodes)]
    caption = "" if scored else "The larger a red circle, the likelier the source. "
    caption += "Darker monitors were reached earlier."
    if routes.shares is not None and not routes.conditioned:
        caption += " Thicker routes were taken more often in simulations from the likeliest source."
    if routes.conditioned:
        caption += " Thicker routes are more certain."
        layers.insert(0, reach_marks(found.reached))
        about.append(reach_texts(found.reached[excerpt.nodes]))
    return network_view("The network", caption, excerpt, layers, about, suffixes=suffixes, routed=True)


def _route_lines(excerpt: Excerpt, routes: Routes, monitors: Ints) -> Lines:
    """The links of the routes that lead to those `monitors` that are in the picture."""
    used = np.zeros(len(routes.parents), bool)
    for node in monitors[excerpt.positions[monitors] >= 0].tolist():
        while routes.parents[node] >= 0 and not used[node] and excerpt.positions[node] >= 0:
            used[node], node = True, routes.parents[node]
    heads = np.flatnonzero(used)
    thickest = 3.0 if len(heads) < 60 else 1.6
    if routes.shares is None:
        return Lines("Shortest route", routes.parents[heads], heads, _ROUTE, thickest / 2, "arrow")
    widths = thickest * (0.2 + 0.8 * routes.shares[heads])
    return Lines("Likely route", routes.parents[heads], heads, _ROUTE, widths, "arrow")


def _standings(found: Located, nodes: Ints) -> list[str]:
    if found.estimate.probabilities is None:
        return [f"Rank {cell_text(rank)} as the source" for rank in found.ranks[nodes].tolist()]
    return [f"Probability as the source: {percent(chance)}" for chance in found.probabilities[nodes]]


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
