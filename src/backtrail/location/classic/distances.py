"""Each node's distances to many targets, summed as they are found, in memory for a few columns."""

from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...compiled import inlined, kernel
from ...network import Adjacency
from ...parallel import spans, thread_count, thread_map
from ...progress import track
from .trees import NO_INFORMERS, NO_LENGTHS, Tree, grow

_WORD = 64
_VISITS_A_CALL = 5_000_000
_COUNT, _TOTAL, _SQUARES, _WITH_TIMES, _LARGEST = range(5)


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
    centred = np.zeros(len(targets)) if times is None else times - times.mean()
    n = len(incoming.indptr) - 1

    def search(span: tuple[int, int]) -> Floats:
        part, sums = slice(*span), np.zeros((n, 5))
        if len(lengths):
            _add_lengths(incoming, lengths, targets[part], centred[part], Tree.room(incoming, lengths), sums)
        else:
            _add_hops(incoming, targets[part], centred[part], sums)
        return sums

    size = max(1, _VISITS_A_CALL // (n + len(incoming.nodes)))
    parts = spans(len(targets), size if len(lengths) else size * _WORD)
    sums = np.zeros((n, 5))
    with track("Measuring distances" if len(parts) > 1 else None, len(parts)) as advance:
        for first, stop in spans(len(parts), thread_count()):  # In waves, to bound the memory.
            for found in thread_map(search, parts[first:stop]):
                sums[:, :_LARGEST] += found[:, :_LARGEST]
                np.maximum(sums[:, _LARGEST], found[:, _LARGEST], out=sums[:, _LARGEST])
            advance(stop - first)
    mean, squares, covariance = sums[:, _TOTAL:_LARGEST].T / len(targets)
    variance = squares - mean**2
    variance[variance < 1e-12 * squares] = 0
    return Distances(sums[:, _COUNT] == len(targets), mean, variance, covariance, sums[:, _LARGEST])


def search_work(incoming: Adjacency, targets: int, lengths: Floats) -> float:
    """Roughly what `distances_to` costs, in visits to an arc."""
    return targets * len(incoming.nodes) * (8 if len(lengths) else 1 / 8)


def hops_from(adjacency: Adjacency, starts: Ints) -> Floats:
    """The number of hops from the nearest of `starts` to each node; infinity where there is no path."""
    hops = np.full(len(adjacency.indptr) - 1, np.inf)
    for start in starts.astype(np.int32).reshape(-1, 1):
        found = distances_to(adjacency, start)
        np.minimum(hops, found.largest, out=hops, where=found.complete)
    return hops


@inlined
def _add(sums: Floats, node: int, distance: float, count: float, times: float) -> None:
    """Record `count` targets at this distance from `node`, whose times add up to `times`."""
    sums[node, _COUNT] += count
    sums[node, _TOTAL] += count * distance
    sums[node, _SQUARES] += count * distance * distance
    sums[node, _WITH_TIMES] += distance * times
    sums[node, _LARGEST] = max(sums[node, _LARGEST], distance)


@kernel
def _add_lengths(
    incoming: Adjacency, lengths: Floats, targets: Ints, times: Floats, tree: Tree, sums: Floats
) -> None:
    nobody, anyone = np.zeros(len(sums), np.bool_), NO_INFORMERS
    for i in range(len(targets)):
        for position in range(grow(incoming, lengths, anyone, nobody, 1, targets[i], tree)):
            node = tree.order[position]
            _add(sums, node, tree.distances[node], 1.0, times[i])


@inlined
def _tabulate(times: Floats, table: Floats) -> None:
    """For each value of each byte of a word, count its targets and add up their times."""
    for target in range(len(times)):
        byte, bit = target >> 3, 1 << (target & 7)
        for lower in range(bit):
            table[byte, bit + lower, 0] = table[byte, lower, 0] + 1
            table[byte, bit + lower, 1] = table[byte, lower, 1] + times[target]


@inlined
def _look_up(table: Floats, word: np.uint64) -> tuple[float, float]:
    count = times = 0.0
    for byte in range(8):
        value = (word >> np.uint64(8 * byte)) & np.uint64(255)
        count += table[byte, value, 0]
        times += table[byte, value, 1]
    return count, times


@inlined
def _pass_on(
    incoming: Adjacency, node: int, word: np.uint64, seen: Ints, coming: Ints, queue: Ints, size: int
) -> int:
    """Give a node's new bits to the neighbours that lack them, and return the size of the next queue."""
    for entry in range(incoming.indptr[node], incoming.indptr[node + 1]):
        other = np.uint32(incoming.nodes[entry])
        news = word & ~seen[other]
        if news:
            if not coming[other]:
                queue[size] = other
                size += 1
            coming[other] |= news
            seen[other] |= news
    return size


@kernel
def _add_hops(incoming: Adjacency, targets: Ints, times: Floats, sums: Floats) -> None:
    """Breadth-first searches from 64 distinct targets at once, each on one bit of a word."""
    n = len(sums)
    words, queues, table = np.zeros((2, n), np.uint64), np.empty((2, n), np.int32), np.zeros((8, 256, 2))
    for first in range(0, len(targets), _WORD):
        seen = np.zeros(n, np.uint64)
        size, hops = min(_WORD, len(targets) - first), 0
        _tabulate(times[first : first + size], table)
        for bit in range(size):
            node = queues[0, bit] = targets[first + bit]
            seen[node] = words[0, node] = np.uint64(1) << np.uint64(bit)
        while size:
            now, waiting = hops & 1, 0
            coming, queue = words[1 - now], queues[1 - now]
            for node in queues[now, :size]:
                count, total = _look_up(table, words[now, node])
                _add(sums, node, float(hops), count, total)
                waiting = _pass_on(incoming, node, words[now, node], seen, coming, queue, waiting)
                words[now, node] = 0
            size, hops = waiting, hops + 1
