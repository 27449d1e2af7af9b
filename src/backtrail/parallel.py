"""Threads for kernels that release the GIL.

Work is split into parts that do not depend on the number of threads, each with its own random
stream, so that the number of threads never changes an answer.
"""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from .errors import InputError
from .progress import track

T = TypeVar("T")
R = TypeVar("R")

_THREAD_NAME = "backtrail-worker"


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
    nested = threading.current_thread().name.startswith(_THREAD_NAME)
    threads = 1 if nested else min(thread_count(), len(items))
    # A pool for each call costs little, and leaves no threads behind for a fork to lose.
    pool = ThreadPoolExecutor(threads, _THREAD_NAME) if threads > 1 else None
    results = []
    try:
        with track(description, len(items)) as advance:
            for result in pool.map(function, items) if pool else map(function, items):
                results.append(result)
                advance(1)
    finally:
        if pool:
            pool.shutdown(wait=False, cancel_futures=True)
    return results


def spans(total: int, size: int) -> list[tuple[int, int]]:
    """Split ``range(total)`` into ``(first, stop)`` pairs of at most `size` items."""
    return [(first, min(first + size, total)) for first in range(0, total, size)]
