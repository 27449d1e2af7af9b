"""Threads for kernels that release the GIL.

Work is split into parts that do not depend on the number of threads, each with its own random
stream, so that the number of threads never changes an answer.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

from .errors import InputError
from .progress import track

T = TypeVar("T")
R = TypeVar("R")

# Present only in a worker, and set once nobody waits for its result.
_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def thread_count() -> int:
    """The value of ``BACKTRAIL_THREADS``, or else the number of cores that we may use."""
    if wanted := os.environ.get("BACKTRAIL_THREADS"):
        if not wanted.isdecimal() or int(wanted) < 1:
            raise InputError(f"BACKTRAIL_THREADS must be a positive whole number, not {wanted!r}.")
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_map(function: Callable[[T], R], items: Iterable[T], description: str | None = None) -> list[R]:
    """Apply `function` to every item on a pool of threads, and return the results in order.

    A nested call runs in its caller's thread. With a `description`, progress is tracked.
    """
    items = list(items)
    threads = 1 if _abandoned.get() else min(thread_count(), len(items))
    abandoned = Event()
    # A pool for each call costs little, and leaves no threads behind for a fork to lose.
    pool = ThreadPoolExecutor(threads, "backtrail", _abandoned.set, (abandoned,)) if threads > 1 else None
    results = []
    try:
        with track(description, len(items)) as advance:
            for result in pool.map(function, items) if pool else map(function, items):
                results.append(result)
                advance(1)
                stop_if_abandoned()
    finally:
        abandoned.set()
        if pool:
            pool.shutdown(wait=False, cancel_futures=True)
    return results


def stop_if_abandoned() -> None:
    """End a worker's item after Ctrl-C or another item's failure. Call it between long kernels."""
    abandoned = _abandoned.get()
    if abandoned and abandoned.is_set():
        raise CancelledError


@contextmanager
def single_threaded() -> Iterator[None]:
    """Start no threads in this block, because somebody else's pool already fills the cores."""
    token = _abandoned.set(Event())
    try:
        yield
    finally:
        _abandoned.reset(token)


def spans(total: int, size: int) -> list[tuple[int, int]]:
    """Split ``range(total)`` into ``(first, stop)`` pairs of at most `size` items."""
    return [(first, min(first + size, total)) for first in range(0, total, size)]
