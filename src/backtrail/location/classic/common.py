"""What the classic methods share: the readings they use, a limit on work, and the form of the answer."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...errors import InputError
from ...parallel import spans, thread_map
from ..query import Estimate, Query
from ..unused import unused_notes

MOST_WORK = 1e10
"""The visits to an arc that a method may make at the default effort: a few minutes on one core."""

_WORK_A_CALL = 2e7


class Arrivals(NamedTuple):
    """The timed readings, earliest first, with times counted from the first."""

    nodes: Ints
    times: Floats
    widths: Floats
    notes: tuple[str, ...]

    def take(self, which: slice) -> "Arrivals":
        """Some of these readings."""
        return Arrivals(self.nodes[which].copy(), self.times[which].copy(), self.widths[which], self.notes)


def timed_arrivals(query: Query) -> Arrivals:
    """The readings that have a time. A range, such as a date, counts as its middle."""
    seen = query.observed
    entries = np.flatnonzero(seen.timed)
    if not len(entries):
        raise InputError(
            "This method needs arrival times, and no reading has one. For a snapshot use the method "
            "bayes, jordan, rumour-centrality, lpsi or netsleuth."
        )
    entries = entries[np.argsort(seen.times[entries], kind="stable")]
    untimed = np.count_nonzero(seen.reached) - len(entries)
    notes = (f"Arrivals without a time were not used ({untimed:,}).",) if untimed else ()
    times, widths = seen.times[entries], seen.latest[entries] - seen.earliest[entries]
    return Arrivals(seen.nodes[entries], times - times[0], widths, notes)


def check_work(query: Query, work: float, instead: str) -> None:
    """Refuse, before starting, a job of too many visits to an arc."""
    if work > MOST_WORK * query.effort:
        raise InputError(
            f"This method would be very slow on {query.network.n_nodes:,} nodes with these readings. "
            f"Use the method {instead}, or allow it with --effort (effort=) {np.ceil(work / MOST_WORK):.0f}."
        )


def score_in_parts(score: Callable[[Ints], Floats], candidates: Ints, work_each: float) -> Floats:
    """Score the candidates on a pool of threads, in calls short enough to interrupt."""
    size = max(1, int(_WORK_A_CALL / max(work_each, 1)))
    parts = [candidates[first:stop] for first, stop in spans(len(candidates), size)]
    return np.concatenate(thread_map(score, parts, "Scoring candidates" if len(parts) > 1 else None))


def ruled_out(query: Query, silent: bool = False) -> Ints:
    """The nodes whose prior is zero and, if asked, those that are known not to be reached."""
    seen = query.observed
    barred = seen.nodes[~seen.reached & silent]
    return barred if query.prior is None else np.r_[barred, np.flatnonzero(query.prior == 0)]


def answer(
    query: Query, scores: Floats, notes: Iterable[str], *, silent: bool = False, sources: Ints | None = None
) -> Estimate:
    """Rule out what must be, refuse if no node is left, and say what was not used."""
    if scores.max() == -np.inf:
        raise InputError(
            "No one node has a path to every reached node, and this method assumes a single source. "
            "Check the links and their direction, or use method='bayes'."
        )
    scores[ruled_out(query, silent)] = -np.inf
    if scores.max() == -np.inf:
        raise InputError("Every node that this method finds possible is ruled out. Widen the prior.")
    used = [] if sources is None else ["sources"]
    if query.prior is not None and query.prior.min() == 0:
        used.append("prior")
        notes = [*notes, "This method uses the prior only to rule out the nodes where it is zero."]
    return Estimate(scores + 0.0, sources=sources, notes=(*notes, *unused_notes(query, used)))  # No -0.0.
