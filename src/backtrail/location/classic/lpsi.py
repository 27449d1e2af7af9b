"""LPSI: source identification by label propagation."""

import math
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from ..query import Estimate, Query
from .common import answer, ruled_out
from .snapshot import both_ways, pieces_of, reached_nodes, snapshot_notes, sources_wanted

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TOLERANCE = 1e-12


def lpsi(query: Query, *, alpha: float = 0.5) -> Estimate:
    """Smooth +1 on the reached nodes and -1 on the others over the network; sources are the peaks.

    `alpha` is the share of a node's label that comes from its neighbours. Wang, Wang, Pei and Ye,
    AAAI 2017, 217.
    """
    if not (isinstance(alpha, Real) and 0 < alpha <= 0.999):
        raise InputError(f"alpha must be above 0 and at most 0.999, not {alpha!r}.")
    matrix, reached = both_ways(query.network), reached_nodes(query)
    labels = propagate(matrix, reached, alpha).round(10)
    scores = np.full(len(labels), -np.inf)
    scores[reached] = labels[reached]
    scores[ruled_out(query)] = -np.inf
    pieces = pieces_of(matrix[reached][:, reached])
    chosen = _choose(scores[reached], _peaks(matrix, labels)[reached], pieces, sources_wanted(query, pieces))
    return answer(query, scores, snapshot_notes(query), sources=reached[chosen])


def propagate(matrix: "csr_array", reached: Ints, alpha: float) -> Floats:
    """The limit of ``f = alpha S f + (1 - alpha) y``, where S is the normalised adjacency matrix."""
    given = np.full(matrix.shape[0], alpha - 1.0)
    given[reached] = 1.0 - alpha
    scale = np.sqrt(alpha / np.maximum(np.diff(matrix.indptr), 1))
    # Chebyshev's weights shrink the error by `rate` a step, where plain repetition gives only alpha.
    rate = alpha / (1 + math.sqrt(1 - alpha**2))
    before, labels, weight = np.zeros_like(given), given, 2.0
    for _ in range(math.ceil(math.log(_TOLERANCE) / math.log(rate))):
        weight = 1 / (1 - alpha**2 * weight / 4)
        before, labels = labels, before + weight * (scale * (matrix @ (scale * labels)) + given - before)
    return labels


def _peaks(matrix: "csr_array", labels: Floats) -> Bools:
    """Which nodes are above all their neighbours."""
    highest, linked = np.full(len(labels), -np.inf), np.diff(matrix.indptr) > 0
    highest[linked] = np.maximum.reduceat(labels[matrix.indices], matrix.indptr[:-1][linked])
    return labels > highest


def _choose(scores: Floats, peaks: Bools, pieces: Ints, wanted: int | None) -> Ints:
    """The best node of each piece, then other peaks, and to make up the number the best of the rest."""
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > -np.inf)]
    leads = np.zeros(len(scores), bool)
    leads[order[np.unique(pieces[order], return_index=True)[1]]] = True
    if wanted is None:
        return order[(leads | peaks)[order]]
    return order[np.lexsort((~(leads | peaks)[order], ~leads[order]))][:wanted]
