"""What the Bayesian locator assumed and inferred, in sentences."""

import numpy as np

from ...laws import Law
from ..query import Interval, Posterior
from .accounts import Accounts
from .fit import distances_from
from .scene import Scene
from .unknowns import SCALE

_WORDS = {
    "variability": "sd / mean of delays",
    "transmission": "chance that a link transmits",
    "dispersion": "how much that differs among nodes (sd of log-odds)",
    "lag": "mean reporting lag",
    "reporting": "share of cases listed",
}
_TIMES = ("mean delay", "growth time", "lag")


def explain(scene: Scene, posterior: Posterior, accounts: Accounts, outside: float) -> list[str]:
    """The notes of an answer."""
    window = scene.window
    days = "" if window.observed.clock.kind == "number" else " days"
    notes = [f"Assumed: {'; '.join(_assumptions(scene))}."]
    told = {name: value for name, value in posterior.parameters.items() if name != "dispersion" or value.low}
    if inferred := [_figure(name, value, days) for name, value in told.items()]:
        notes.append(f"Inferred (with 90% intervals): {'; '.join(inferred)}.")
    if not isinstance(scene.spread.delay, Law) and not scene.unknowns.is_open(SCALE):
        notes.append(
            "The times say nothing of the speed or the start, so the answer rests on who was reached."
        )
    if window.rounding:
        notes.append(
            f"All times lie on a grid of {window.rounding:g}{days}, so each was taken as a period that long."
        )
    if (used := np.count_nonzero(window.arrived)) < (total := np.count_nonzero(window.observed.reached)):
        notes.append(
            f"The first {used:,} of {total:,} arrivals were used; the others count only as coming later."
        )
    if scene.is_local:
        share = f"about {outside:.0%}" if outside > 0.01 else "under 1%"
        notes.append(
            f"The {len(scene.candidates):,} nearest nodes were weighed; {share} is left for the others."
        )
    return notes + _unreachable(scene, accounts)


def _assumptions(scene: Scene) -> list[str]:
    query = scene.query
    stated = query.spread.to_dict() if query.spread else {}
    parts = [f"{name} {value}" for name, value in stated.items() if value != "unknown"]
    if query.spread is None:
        parts.append("nothing about the speed")
    if (
        scene.spread.transmission == 1
        and "transmission" not in stated
        and query.network.weight_meaning != "probability"
    ):
        parts.append("every link transmits")
    kind = "directed" if query.network.directed else "undirected"
    meaning = query.network.weight_meaning if query.network.weights is not None else None
    parts.append(f"{kind} links, each weighted by its {meaning}" if meaning else f"{kind} links")
    if query.prior is None and meaning == "flow":
        parts.append("a node with more flow is a likelier source")
    elif query.prior is not None and np.ptp(query.prior):
        parts.append("the given prior")
    parts.append(
        "unlisted nodes were not reached or not reported"
        if query.observed.case_list
        else "unlisted nodes were not watched"
    )
    return parts


def _figure(name: str, value: Interval, days: str) -> str:
    unit = days if name in _TIMES else ""
    median, low, high = (f"{float(f'{x:.2g}'):g}" for x in value)
    return f"{_WORDS.get(name, name)} {median}{unit} ({low} to {high})"


def _unreachable(scene: Scene, accounts: Accounts) -> list[str]:
    """A note on arrivals that the likeliest source has no route to."""
    observed, network = scene.window.observed, scene.query.network
    best = accounts.chances(len(scene.members)).argmax(axis=0, keepdims=True)
    arrivals = observed.nodes[observed.reached]
    cut_off = arrivals[np.isinf(distances_from(scene, best)[arrivals])]
    if not len(cut_off):
        return []
    source, example = network.labels_of([scene.members[best[0]], cut_off[0]])
    return [
        f"No route leads from {source} to {len(cut_off):,} of the reached nodes, such as {example}: there is "
        "another source, a link is missing, or those readings are wrong."
    ]
