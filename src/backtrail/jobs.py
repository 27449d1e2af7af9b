"""Jobs of independent parts: on threads, on any executor, or on a Dask cluster; saved as they go."""

import os
import pkgutil
import platform
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Executor, Future, as_completed
from contextlib import closing, contextmanager
from typing import Any, NamedTuple, TypeAlias, TypeVar
from uuid import uuid4

from .checkpoints import Checkpoint, job_digest
from .errors import InputError
from .parallel import single_threaded, thread_map
from .progress import track
from .version import __version__

S = TypeVar("S")
P = TypeVar("P")
R = TypeVar("R")

Workers: TypeAlias = Executor | str | None
"""Where parts run: an executor, the address of a Dask scheduler, or ``None`` for this machine's threads."""

Where: TypeAlias = str | os.PathLike[str] | None

_Finished: TypeAlias = Generator[tuple[int, Any], None, None]

_CONNECT_SECONDS = 3


def run_parts(
    work: Callable[[S, P], R],
    shared: S,
    parts: Iterable[P],
    *,
    executor: Workers = None,
    checkpoint: Where = None,
    description: str | None = None,
) -> list[R]:
    """Return ``[work(shared, part) for part in parts]``, computed side by side.

    Parameters
    ----------
    work
        A function at the top level of a module, whose result depends only on its arguments. The result
        is made of dicts with text keys, lists, text, numbers, ``None`` and arrays of numbers.
    shared
        What all parts need, such as the network. A worker keeps it from part to part.
    executor
        Any `concurrent.futures.Executor`, or the address of a Dask scheduler. By default, threads.
    checkpoint
        A file in which each part is saved as it finishes. Parts already there are not computed again.
    description
        The words on the progress bar.
    """
    if not isinstance(executor, Executor | str | None):
        raise InputError(
            "executor must be a concurrent.futures.Executor or the address of a Dask scheduler, not "
            f"{executor!r}. For a Dask client, give client.get_executor()."
        )
    parts = list(parts)
    saved = None if checkpoint is None else Checkpoint(checkpoint, job_digest(work, shared, parts))
    results: dict[int, R] = saved.resume() if saved else {}
    waiting = {number: part for number, part in enumerate(parts) if number not in results}

    def finish(number: int, result: R) -> None:
        results[number] = result
        if saved:
            saved.add(number, result)

    if executor is None or not waiting:
        thread_map(lambda number: finish(number, work(shared, parts[number])), waiting, description)
    else:
        with (
            track(description, len(waiting)) as advance,
            closing(_remote(executor, work, shared, waiting)) as done,
        ):
            for number, result in done:
                finish(number, result)
                advance(1)
    return [results[number] for number in range(len(parts))]


class _Parcel:
    """What a job's parts share. A plain class, so that Dask does not search inside it."""

    def __init__(self, work: Callable[[Any, Any], Any], shared: Any) -> None:
        self.work, self.shared = work, shared


class _Missing(NamedTuple):
    """The answer of a worker that has not yet been sent the parcel."""

    worker: tuple[str, int]


_kept: dict[str, _Parcel] = {}
"""In a worker of a plain executor: the parcel of its latest job."""


def _remote(
    executor: Executor | str, work: Callable[[S, P], R], shared: S, parts: Mapping[int, P]
) -> _Finished:
    parcel = _Parcel(work, shared)
    return (
        _on_dask(executor, parcel, parts) if isinstance(executor, str) else _on_any(executor, parcel, parts)
    )


def _run(parcel: _Parcel, part: Any) -> Any:
    with single_threaded():
        return parcel.work(parcel.shared, part)


def _run_if_kept(job: str, parcel: _Parcel | None, part: Any, attempt: int) -> Any:
    """`attempt` only stops an executor that remembers calls from repeating itself."""
    parcel = _kept.get(job, parcel)
    if parcel is None:
        return _Missing((platform.node(), os.getpid()))
    if job not in _kept:
        _kept.clear()
        _kept[job] = parcel
    return _run(parcel, part)


def _on_any(executor: Executor, parcel: _Parcel, parts: Mapping[int, Any]) -> _Finished:
    """An executor cannot address its workers, so they are counted by their answers.

    In each round only the first few parts, one for each known worker, carry the parcel. The others
    come straight back if they meet a worker without it, and go into the next round.
    """
    job, waiting, attempt = uuid4().hex, dict(parts), 0
    workers: set[tuple[str, int]] = set()
    futures: dict[Future[Any], int] = {}
    try:
        while waiting:
            attempt += 1
            futures.clear()
            for place, (number, part) in enumerate(waiting.items()):
                carried = parcel if place < len(workers) else None
                futures[executor.submit(_run_if_kept, job, carried, part, attempt)] = number
            for future in as_completed(futures):
                if isinstance(result := future.result(), _Missing):
                    workers.add(result.worker)
                else:
                    del waiting[futures[future]]
                    yield futures[future], result
    finally:
        _kept.pop(job, None)
        for future in futures:
            future.cancel()


def _on_dask(address: str, parcel: _Parcel, parts: Mapping[int, Any]) -> _Finished:
    """Dask copies the parcel to each worker once, and repeats the parts of a worker that dies."""
    with _connected(address) as client:
        import distributed

        sent = client.scatter(parcel, broadcast=True, hash=False)
        futures = dict(
            zip(client.map(_run, [sent] * len(parts), list(parts.values()), pure=False), parts, strict=True)
        )
        for future in distributed.as_completed(futures, loop=client.loop):
            yield futures[future], future.result()


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("A scheduler needs Dask. Install backtrail with its extra 'cluster'.") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Check the address, which looks like "
            "tcp://HOST:8786, and that the scheduler is running."
        ) from None
    with client:
        _check_workers(client, address)
        try:
            yield client
        except (CancelledError, KilledWorker):
            raise InputError(
                f"The cluster at {address} lost the job: its workers died, or its scheduler stopped. With "
                "--checkpoint (checkpoint=), running the job again goes on from the finished parts."
            ) from None


def _check_workers(client: Any, address: str) -> None:
    versions = client.run(pkgutil.resolve_name, "backtrail:__version__", on_error="return")
    if not versions:
        raise InputError(f"The scheduler at {address} has no workers. Start one: dask worker {address}")
    for worker, version in versions.items():
        if version != __version__:
            raise InputError(f"The worker {worker} needs backtrail {__version__}, but answers: {version}")
