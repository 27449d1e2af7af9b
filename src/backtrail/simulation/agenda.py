"""The arrivals still to come, handed out in the exact order of time at a constant cost each.

Every offer of an arrival is appended to a log. Those due soon are also linked into buckets of equal
width, and only the current bucket is kept in a heap. The buckets are laid out afresh, from the offers
still open, when they run out or the log has outgrown them. So they fit any scale of time, and a
small outbreak on a large network stays cheap. At worst, all falls in one bucket: a plain heap.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import inlined, subroutine
from .heap import push

FEW = 48
"""So few offers are quicker in the heap alone."""

_BUCKETS_AN_OFFER = 3
_GROWTH = 4


class Agenda(NamedTuple):
    """The log of offers, the buckets as linked lists through it, and the heap."""

    times: Floats
    nodes: Ints
    following: Ints
    heads: Ints
    keys: Floats
    items: Ints


class Layout(NamedTuple):
    """Bucket ``b`` begins at ``origin + b / rate``. The layout lasts until the log holds `limit` offers."""

    origin: float
    rate: float
    buckets: int
    limit: int


@inlined
def file_offer(agenda: Agenda, layout: Layout, current: int, waiting: int, offer: int) -> int:
    """Put a logged offer in the heap or its bucket, unless it lies beyond them. Return the heap's size."""
    entry = np.uint32(offer)
    time = agenda.times[entry]
    bucket = int(min((time - layout.origin) * layout.rate, layout.buckets))
    if bucket <= current:
        return push(agenda.keys, agenda.items, waiting, time, agenda.nodes[entry])
    agenda.following[entry] = agenda.heads[np.uint32(bucket)]  # One spare bucket takes the rest.
    agenda.heads[np.uint32(bucket)] = offer
    return waiting


@inlined
def open_bucket(agenda: Agenda, bucket: int, best: Floats) -> int:
    """Move a bucket's unbeaten offers to the empty heap, and return how many there are."""
    waiting = 0
    offer = agenda.heads[np.uint32(bucket)]
    while offer >= 0:
        entry = np.uint32(offer)
        time, node = agenda.times[entry], agenda.nodes[entry]
        if time == best[np.uint32(node)]:
            waiting = push(agenda.keys, agenda.items, waiting, time, node)
        offer = agenda.following[entry]
    return waiting


@subroutine
def lay_out(agenda: Agenda, logged: int, best: Floats) -> tuple[Layout, int]:
    """Keep only the offers that are still their node's `best`, and link them into new buckets.

    The buckets reach from the earliest offer to the mean one. Also returns the number of offers kept.
    """
    kept = 0
    origin, total = np.inf, 0.0
    for offer in range(logged):
        time, node = agenda.times[offer], agenda.nodes[offer]
        agenda.times[kept], agenda.nodes[kept] = time, node
        kept += time == best[np.uint32(node)]
    for time in agenda.times[:kept]:
        origin, total = min(origin, time), total + time
    window = total / kept - origin
    buckets = min(_BUCKETS_AN_OFFER * kept, len(agenda.heads) - 1)
    rate = buckets / window
    if kept <= FEW // 2 or not 0 < rate < np.inf:
        buckets, rate = 1, 0.0
    layout = Layout(origin, rate, buckets, max(FEW, _GROWTH * kept))
    for bucket in range(buckets + 1):
        agenda.heads[bucket] = -1
    for offer in range(kept):
        file_offer(agenda, layout, -1, 0, offer)
    return layout, kept
