"""Each node's distances to many targets, summed as they are found, in memory for a few columns."""

from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...network import Adjacency
from ...parallel import spans, thread_count, thread_map
from ...progress import track
from .searches import COUNT, LARGEST, MOST_BITS, MOST_LANES, TOTAL, add_hops, add_lengths, by_breadth
from .trees import NO_LENGTHS

_MANY_TARGETS = 8


class Distances(NamedTuple):
    """For each node, moments of its distances to the targets. They mean nothing unless `complete`."""

    complete: Bools
    mean: Floats
    variance: Floats
    covariance: Floats
    largest: Floats

    def correlation(self, times: Floats) -> Floats:
        """Pearson's correlation of distance with `times`, or 0 where either is constant."""
        scale = np.sqrt(self.variance * times.var()) if np.ptp(times) else np.zeros_like(self.variance)
        return np.divide(self.covariance, scale, out=np.zeros_like(scale), where=scale > 0).round(10)


def distances_to(
    incoming: Adjacency, targets: Ints, lengths: Floats = NO_LENGTHS, times: Floats | None = None
) -> Distances:
    """Search back from every target. The covariance is that of the distances with their `times`."""
    if len(targets) < _MANY_TARGETS or (laid_out := by_breadth(incoming, targets)) is None:
        return _search(incoming, targets, lengths, times)
    nodes, rows = laid_out
    found = _search(rows, np.arange(len(targets)), lengths, times)
    whole = Distances._make(np.zeros(len(incoming.indptr) - 1, part.dtype) for part in found)
    for part, values in zip(whole, found, strict=True):
        part[nodes] = values
    return whole


def _search(incoming: Adjacency, targets: Ints, lengths: Floats, times: Floats | None) -> Distances:
    centred = np.empty(0) if times is None else times - times.mean()
    n, entry_lengths = len(incoming.indptr) - 1, lengths[incoming.arcs] if len(lengths) else lengths

    def search(span: tuple[int, int]) -> Floats:
        part, sums = slice(*span), np.zeros((n, 5))
        if len(lengths):
            add_lengths(incoming, entry_lengths, targets[part], centred[part], sums)
        else:
            add_hops(incoming, targets[part], centred[part], sums)
        return sums

    parts = spans(len(targets), MOST_LANES if len(lengths) else MOST_BITS)
    sums = np.zeros((n, 5))
    with track("Measuring distances" if len(parts) > 1 else None, len(parts)) as advance:
        for first, stop in spans(len(parts), thread_count()):  # In waves, to bound the memory.
            for found in thread_map(search, parts[first:stop]):
                sums[:, :LARGEST] += found[:, :LARGEST]
                np.maximum(sums[:, LARGEST], found[:, LARGEST], out=sums[:, LARGEST])
            advance(stop - first)
    mean, squares, covariance = sums[:, TOTAL:LARGEST].T / len(targets)
    variance = squares - mean**2
    variance[variance < 1e-12 * squares] = 0
    return Distances(sums[:, COUNT] == len(targets), mean, variance, covariance, sums[:, LARGEST])


def search_work(incoming: Adjacency, targets: int, lengths: Floats) -> float:
    """Roughly what `distances_to` costs, in visits to an arc."""
    return targets * len(incoming.nodes) * (1 if len(lengths) else 1 / 8)


def hops_from(adjacency: Adjacency, starts: Ints) -> Floats:
    """The number of hops from the nearest of `starts` to each node; infinity where there is no path."""
    hops = np.full(len(adjacency.indptr) - 1, np.inf)
    for start in starts.astype(np.int32).reshape(-1, 1):
        found = distances_to(adjacency, start)
        np.minimum(hops, found.largest, out=hops, where=found.complete)
    return hops
