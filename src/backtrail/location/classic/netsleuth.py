"""NETSLEUTH: seeds from an eigenvector, and their number from the length of a description."""

import math
from collections.abc import Iterator
from itertools import islice
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from ...laws import Law
from ..query import Estimate, Query
from .common import MOST_WORK, answer, ruled_out
from .description import description_length
from .snapshot import both_ways, pieces_of, reached_nodes, snapshot_notes, sources_wanted

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_SEEDS = 32
_PLAIN_BETA = 0.1
_TOLERANCE = 1e-9
_WORK_A_NODE = 50


def netsleuth(query: Query, *, beta: float | None = None) -> Estimate:
    """The eigenvector of the smallest eigenvalue of the Laplacian's rows and columns for the reached nodes.

    Further seeds are found by treating the earlier ones as not reached. With ``sources="auto"`` they
    are added while that shortens the description of the snapshot, for a chance `beta` of transmission
    in a step. Prakash, Vreeken and Faloutsos, ICDM 2012.
    """
    from scipy.sparse import diags_array

    if beta is not None and not (isinstance(beta, Real) and 0 < beta < 1):
        raise InputError(f"beta must be above 0 and below 1, not {beta!r}.")
    matrix, reached = both_ways(query.network), reached_nodes(query)
    among = matrix[reached][:, reached]
    laplacian = (diags_array(np.diff(matrix.indptr)[reached].astype(float)) - among).tocsr()
    steps = math.ceil(MOST_WORK * query.effort / (among.nnz + _WORK_A_NODE * (len(reached) + 1000)))
    vector, settled = lowest_mode(laplacian, steps)
    pieces, notes = pieces_of(among), snapshot_notes(query)
    if not settled:
        notes += ("The eigenvector did not settle, so the ranking is rough. More effort would help.",)
    seeds = _seeds(laplacian, vector, pieces, ~np.isin(reached, ruled_out(query)), steps)
    if wanted := sources_wanted(query, pieces):
        chosen = list(islice(seeds, wanted))
    else:
        beta = beta or _step_chance(query)
        chosen = _while_shorter(seeds, matrix, reached, int(pieces.max()) + 1, beta)
        notes += (f"The number of sources assumes a chance of transmission (beta) of {beta:.3g} a step.",)
    scores = np.full(query.network.n_nodes, -np.inf)
    scores[reached] = vector
    return answer(query, scores, notes, sources=reached[chosen])


def lowest_mode(laplacian: "csr_array", steps: int) -> tuple[Floats, bool]:
    """The unit eigenvector of the smallest eigenvalue, without signs, and whether it settled in time.

    This is LOBPCG for one vector. Dividing by the degrees keeps hubs from slowing it.
    """
    n = laplacian.shape[0]
    degrees = np.maximum(laplacian.diagonal(), 1)
    vector = np.full(n, n**-0.5)
    image, basis, images = laplacian @ vector, np.zeros((3, n)), np.zeros((3, n))
    for _ in range(steps):
        residual = (image - (vector @ image) * vector) / degrees
        if (size := np.linalg.norm(residual)) < _TOLERANCE:
            break
        # Row 2 holds the last step. All rows have unit length, so a small overlap means dependence.
        basis[0], basis[1] = vector, residual / size
        images[0], images[1] = image, laplacian @ basis[1]
        overlaps, axes = np.linalg.eigh(basis @ basis.T)
        frame = axes[:, overlaps > 1e-10] / np.sqrt(overlaps[overlaps > 1e-10])
        mix = frame @ np.linalg.eigh(frame.T @ (basis @ images.T) @ frame)[1][:, 0]
        step, step_image = mix[1:] @ basis[1:], mix[1:] @ images[1:]
        vector, image = mix[0] * vector + step, mix[0] * image + step_image
        length = np.linalg.norm(step) or 1.0
        basis[2], images[2] = step / length, step_image / length
    return np.abs(vector).round(8), bool(size < _TOLERANCE)


def _seeds(laplacian: "csr_array", vector: Floats, pieces: Ints, allowed: Bools, steps: int) -> Iterator[int]:
    """Seeds in turn, from pieces that have none for as long as there are such."""
    left, unseeded = np.ones((2, len(vector)), bool)
    pool = np.arange(len(vector))
    while allowed[pool].any():
        seed = int(pool[np.argmax(np.where(allowed[pool], vector, -1))])
        yield seed
        left[seed] = False
        unseeded &= pieces != pieces[seed]
        if len(pool := np.flatnonzero(unseeded if (unseeded & allowed).any() else left)):
            vector, _ = lowest_mode(laplacian[pool][:, pool], steps)


def _while_shorter(
    seeds: Iterator[int], matrix: "csr_array", reached: Ints, least: int, beta: float
) -> list[int]:
    if least > _MOST_SEEDS:
        raise InputError(
            f"The reached nodes lie in {least:,} separate pieces, and NETSLEUTH would need a source for "
            "each. Give the number of sources, or use method='bayes'."
        )
    chosen = list(islice(seeds, least))
    length = description_length(matrix, reached, reached[chosen], beta)
    for seed in islice(seeds, _MOST_SEEDS - least):
        if (longer := description_length(matrix, reached, reached[[*chosen, seed]], beta)) >= length:
            break
        chosen, length = [*chosen, seed], longer
    return chosen


def _step_chance(query: Query) -> float:
    """The chance of transmission in a step, if the spread is stated in steps."""
    spread = query.spread
    if not (spread and isinstance(spread.delay, Law) and spread.delay.step):
        return _PLAIN_BETA
    each = spread.transmission if isinstance(spread.transmission, float) else 1.0
    return min(each * spread.delay.step / spread.delay.mean, 0.99)
