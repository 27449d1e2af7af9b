"""The likely sources and their routes, as layers of the picture."""

import numpy as np

from ..arrays import Ints
from ..location import Located
from ..result import cell_text
from .arrivals import suspects_of
from .charts import RED
from .excerpt import Excerpt
from .layers import Lines, Marks
from .page import percent
from .routes import Routes, source_nodes

_MOST_MARKED, _BEST_SCORES = 40, 5
_LEAST_MARKED = 0.01
_ROUTE = "#8a5a2b"


def source_marks(found: Located) -> tuple[Marks, dict[int, str]]:
    """The best candidates, the likeliest sources first, and what follows their labels."""
    sources, best = source_nodes(found), found.order[:_MOST_MARKED]
    if found.estimate.probabilities is None:
        best = best[:_BEST_SCORES][np.isfinite(found.estimate.scores[best[:_BEST_SCORES]])]
    else:
        best = best[found.probabilities[best] >= _LEAST_MARKED]
    nodes = np.r_[sources, best[~np.isin(best, sources)]]
    if found.estimate.probabilities is None:
        name = "Best scores"
        sizes = np.where(np.isin(nodes, sources) | (found.ranks[nodes] == found.ranks.min()), 26, 16)
        suffixes = {node: f" (rank {found.ranks[node]:g})" for node in nodes.tolist()}
    else:
        name, sizes = "Possible source", 6 + 34 * np.sqrt(found.probabilities[nodes])
        suffixes = {node: f" ({percent(found.probabilities[node])})" for node in nodes.tolist()}
    return Marks(name, nodes, "circle", sizes, RED, "white"), suffixes


def source_texts(found: Located, nodes: Ints) -> list[str]:
    """What to say of the numbered nodes as candidates."""
    if found.estimate.probabilities is None:
        return [f"Rank {cell_text(rank)} as the source" for rank in found.ranks[nodes].tolist()]
    return [f"Probability as the source: {percent(chance)}" for chance in found.probabilities[nodes]]


def route_lines(found: Located, routes: Routes, excerpt: Excerpt) -> Lines:
    """The links of the routes to the reached monitors in the picture, but for those that look wrong."""
    observed, used = found.query.observed, np.zeros(len(routes.parents), bool)
    monitors = np.setdiff1d(observed.nodes[observed.reached], observed.nodes[suspects_of(found)])
    lost = found.estimate.posterior and found.cannot_tell  # Routes would suggest what nothing supports.
    for node in [] if lost else monitors[excerpt.positions[monitors] >= 0].tolist():
        while routes.parents[node] >= 0 and not used[node] and excerpt.positions[node] >= 0:
            used[node], node = True, routes.parents[node]
    heads = np.flatnonzero(used)
    thickest = 3.0 if len(heads) < 60 else 1.6
    if routes.shares is None:
        return Lines("Shortest route", routes.parents[heads], heads, _ROUTE, thickest / 2, "arrow")
    widths = thickest * (0.2 + 0.8 * routes.shares[heads])
    return Lines("Likely route", routes.parents[heads], heads, _ROUTE, widths, "arrow")
