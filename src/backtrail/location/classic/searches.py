"""Searches back from many targets at once: by hops on the bits of words, or by lengths on vector lanes.

Both add to `sums`, which has a row for each node. A call of a kernel does a bounded amount of work.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...compiled import inlined, kernel
from ...network import Adjacency
from ...parallel import stop_if_abandoned
from ...simulation.rounds import take_due

COUNT, TOTAL, SQUARES, WITH_TIMES, LARGEST = range(5)
MOST_BITS = 512
"""How many targets `add_hops` should take: a node's bits then fill one line of the processor's cache."""
MOST_LANES = 16
"""How many targets `add_lengths` should take."""

_ARCS_A_CALL = 5_000_000
_SAMPLES = 4  # The least of so many pending distances lets about a fifth of the nodes through.
_CROWDED = 16
_NARROW = 64  # A search is narrow while it has at most one node in so many waiting.


def by_breadth(incoming: Adjacency, targets: Ints) -> tuple[Ints, Adjacency] | None:
    """The nodes that lead to the distinct `targets`, nearest first, and their rows when numbered so.

    On a network like a map, searches pass each node many times, and this keeps what they need side by side
    in memory. Where the search is not narrow there would be nothing to gain, and the answer is ``None``.
    """
    nodes, rows = np.empty(len(incoming.indptr) - 1, np.int32), Adjacency(*map(np.empty_like, incoming))
    nodes[: len(targets)] = targets
    if not (size := _renumber(incoming, len(targets), nodes, rows)):
        return None
    entries = rows.indptr[size]
    return nodes[:size], Adjacency(rows.indptr[: size + 1], rows.nodes[:entries], rows.arcs[:entries])


@kernel
def _renumber(incoming: Adjacency, size: int, nodes: Ints, rows: Adjacency) -> int:
    numbers = np.full(len(nodes), -1, np.int32)
    for place in range(size):
        numbers[nodes[place]] = place
    front = used = rows.indptr[0] = 0
    while front < size:
        if _NARROW * (size - front) > len(nodes):
            return 0
        for entry in range(incoming.indptr[nodes[front]], incoming.indptr[nodes[front] + 1]):
            other = incoming.nodes[entry]
            if numbers[other] < 0:
                numbers[other], nodes[size] = size, other
                size += 1
            rows.nodes[used], rows.arcs[used] = numbers[other], incoming.arcs[entry]
            used += 1
        front += 1
        rows.indptr[front] = used
    return size


class _Bits(NamedTuple):
    """For each node, the targets that it has `seen`, and those that have come to it since as well."""

    seen: Ints
    come: Ints
    queue: Ints
    touched: Ints
    is_touched: Bools


def add_hops(incoming: Adjacency, targets: Ints, times: Floats, sums: Floats) -> None:
    """Breadth-first searches from distinct targets, each on one bit. `times` may be empty."""
    n, bits = len(sums), np.arange(len(targets))
    seen, come = np.zeros((2, n, -(-len(targets) // 64)), np.uint64)
    come[targets, bits // 64] = np.uint64(1) << (bits % 64).astype(np.uint64)
    room = _Bits(seen, come, np.empty(n, np.int32), np.empty(n + 1, np.int32), np.zeros(n, np.bool_))
    room.touched[: len(targets)] = targets
    waiting, hops, table = len(targets), 0, _tabulate(times)
    while waiting:
        stop_if_abandoned()
        waiting, hops = _take_hops(incoming, table, room, waiting, hops, sums, _ARCS_A_CALL)


def _tabulate(times: Floats) -> Floats:
    """For each byte of a node's bits, and each value of it, the sum of its targets' times."""
    by_byte = np.r_[times, np.zeros(-len(times) % 64)].reshape(-1, 8)
    return np.einsum("bi,iv->bv", by_byte, np.arange(256) >> np.arange(8)[:, None] & 1)


@inlined
def _add(sums: Floats, node: int, distance: float, count: float, times: float) -> None:
    """Record `count` targets at this distance from `node`, whose times add up to `times`."""
    sums[node, COUNT] += count
    sums[node, TOTAL] += count * distance
    sums[node, SQUARES] += count * distance * distance
    sums[node, WITH_TIMES] += distance * times
    sums[node, LARGEST] = max(sums[node, LARGEST], distance)


@kernel
def _take_hops(
    incoming: Adjacency, table: Floats, room: _Bits, waiting: int, hops: int, sums: Floats, arcs: int
) -> tuple[int, int]:
    """Go on from the `waiting` touched nodes for about so many `arcs`. Return `waiting` and `hops`."""
    while waiting and arcs > 0:
        size = 0
        for node in room.touched[:waiting]:
            room.is_touched[node] = False
            count, times = _take_news(room, table, np.uint32(node))
            if count:
                _add(sums, node, float(hops), count, times)
                arcs -= incoming.indptr[node + 1] - incoming.indptr[node]
                room.queue[size] = node
                size += 1
        waiting, hops = _pass_on(incoming, room, size), hops + 1
    return waiting, hops


@inlined
def _take_news(room: _Bits, table: Floats, node: np.uint32) -> tuple[int, float]:
    """How many targets are new to a node, and the sum of their times."""
    count, times = 0, 0.0
    for word in range(room.seen.shape[1]):
        news = room.come[node, word] ^ room.seen[node, word]
        room.seen[node, word] ^= news
        if len(table) and news:
            for byte in range(8):
                times += table[8 * word + byte, (news >> np.uint64(8 * byte)) & np.uint64(255)]
        while news:  # LLVM makes one instruction of this.
            news &= news - np.uint64(1)
            count += 1
    return count, times


@inlined
def _pass_on(incoming: Adjacency, room: _Bits, size: int) -> int:
    """Give the queued nodes' bits to their neighbours. List those, and return how many they are."""
    waiting = 0
    for place in range(size):
        node = np.uint32(room.queue[place])
        for entry in range(np.uint32(incoming.indptr[node]), np.uint32(incoming.indptr[node + 1])):
            other = np.uint32(incoming.nodes[entry])
            for word in range(room.seen.shape[1]):
                room.come[other, word] |= room.seen[node, word]
            room.touched[waiting] = other
            waiting += not room.is_touched[other]
            room.is_touched[other] = True
    if _CROWDED * waiting > len(room.is_touched):  # In the order of memory, a crowd is quicker to visit.
        waiting = 0
        for place in range(len(room.is_touched)):
            room.touched[waiting] = place
            waiting += room.is_touched[place]
    return waiting


class _Lanes(NamedTuple):
    """Each node's distance to each target so far, and the least that it has `unsent`, or infinity."""

    distances: Floats
    unsent: Floats
    pending: Ints
    due: Ints


def add_lengths(incoming: Adjacency, lengths: Floats, targets: Ints, times: Floats, sums: Floats) -> None:
    """Shortest paths to distinct targets, each on one lane. `lengths` follow the entries of `incoming`."""
    n = len(sums)
    room = _Lanes(np.full((n, len(targets)), np.inf), np.full(n, np.inf), *np.empty((2, n), np.uint32))
    room.distances[targets, np.arange(len(targets))] = room.unsent[targets] = 0.0
    room.pending[: len(targets)] = targets
    waiting = len(targets)
    while waiting:
        stop_if_abandoned()
        waiting = _relax(incoming, lengths, room, waiting, _ARCS_A_CALL)
    _add_lanes(room.distances, times, sums)


@kernel
def _relax(incoming: Adjacency, lengths: Floats, room: _Lanes, waiting: int, arcs: int) -> int:
    """In rounds, the pending nodes with the nearest news send all their lanes. Return how many still wait."""
    distances, unsent, pending, due = room
    while waiting and arcs > 0:
        count, left = take_due(unsent, pending, np.uint64(waiting), _SAMPLES, due)
        waiting = int(np.int64(left))
        for place in range(count):
            node = due[place]
            unsent[node] = np.inf
            arcs -= incoming.indptr[node + 1] - incoming.indptr[node]
            for entry in range(np.uint32(incoming.indptr[node]), np.uint32(incoming.indptr[node + 1])):
                other = np.uint32(incoming.nodes[entry])
                least = _offer(distances, node, lengths[entry], other)
                if least < unsent[other]:
                    if unsent[other] == np.inf:
                        pending[waiting] = other
                        waiting += 1
                    unsent[other] = least
    return waiting


@inlined
def _offer(distances: Floats, node: np.uint32, length: float, other: np.uint32) -> float:
    """Lower the distances of `other`. Return the least of those that were lowered."""
    least = np.float64(np.inf).view(np.int64)  # Positive floats order as their bits, which runs on vectors.
    for lane in range(distances.shape[1]):
        offer, before = distances[node, lane] + length, distances[other, lane]
        distances[other, lane] = offer if offer < before else before
        least = min(least, np.float64(offer if offer < before else np.inf).view(np.int64))
    return np.int64(least).view(np.float64)


@kernel
def _add_lanes(distances: Floats, times: Floats, sums: Floats) -> None:
    for node in range(len(sums)):
        for lane in range(distances.shape[1]):
            if distances[node, lane] < np.inf:
                _add(sums, node, distances[node, lane], 1.0, times[lane] if len(times) else 0.0)
