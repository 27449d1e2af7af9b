"""How good one answer is. Ties count as their average over every way of breaking them."""

from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..location import Located

LEVEL = 0.9
"""The probability of the credible set whose coverage is measured."""

MEASURES = {
    "accuracy": "accuracy",
    "top_accuracy": "top_accuracy",
    "mean_rank": "rank",
    "mean_hops": "hops",
    "f1": "f1",
    "coverage": "coverage",
    "set_size": "set_size",
    "seconds": "seconds",
}
"""Each measure, and the column of the per-case table that it summarises."""

SHARES = ("accuracy", "top_accuracy", "f1", "coverage")


def measure(found: Located | None, truth: Ints, hops: Floats, shortlist: int) -> dict[str, Any]:
    """Measure an answer, given the true sources and each node's distance from the nearest.

    A refusal, ``None``, counts as a tie among all nodes. `shortlist` is the length for top accuracy.
    """
    n, count = len(hops), len(truth)
    ranks = found.ranks if found else np.full(n, (n + 1) / 2)
    named = found.estimate.sources if found else None
    chosen = chance_within(ranks, count)
    if named is not None and len(named) == count > 1:
        chosen = np.bincount(named, minlength=n).astype(float)
    claimed = chance_within(ranks, 1) if named is None else np.bincount(named, minlength=n)
    return {
        "best": int(np.argmin(ranks)) if found else -1,
        "ties": int(np.count_nonzero(ranks == ranks.min())),
        "accuracy": float(chosen[truth].mean()),
        "top_accuracy": float(chance_within(ranks, shortlist)[truth].mean()),
        "rank": float(ranks[truth].mean()),
        "f1": float(2 * claimed[truth].sum() / (claimed.sum() + count)),
        **_errors(chosen / count, hops),
        **_honesty(found, truth),
    }


def chance_within(ranks: Floats, length: int) -> Floats:
    """The chance that each node is among the first `length`, if ties are broken at random."""
    _, group, sizes = np.unique(ranks, return_inverse=True, return_counts=True)
    return np.clip((length - (np.cumsum(sizes) - sizes)) / sizes, 0, 1)[group]


def _errors(shares: Floats, hops: Floats) -> dict[str, Any]:
    """The share of the guess at each distance from the truth, and the mean where there is a path."""
    counted = (shares > 0) & np.isfinite(hops)
    by_hops = np.bincount(hops[counted].astype(int), shares[counted]).astype(float)
    mean = float(np.average(hops[counted], weights=shares[counted])) if counted.any() else None
    return {"hops": mean, "hop_shares": by_hops.tolist()}


def _honesty(found: Located | None, truth: Ints) -> dict[str, Any]:
    if found is None or found.estimate.probabilities is None:
        return dict.fromkeys(("coverage", "set_size", "probability"))
    size = len(found.credible_set(LEVEL))
    return {
        "coverage": float(np.isin(truth, found.order[:size]).mean()),
        "set_size": float(size),
        "probability": float(found.probabilities.max()) if len(truth) == 1 else None,
    }
