"""Notes and progress, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from ..progress import Advance, displaying

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_A_BAR = 0.7
_SECONDS_BETWEEN_LINES = 10.0


def note(text: str) -> None:
    """Tell the user something that is no part of the result."""
    from ..formats.text import printable

    print(printable(text, keep_lines=True), file=sys.stderr, flush=True)


@contextmanager
def showing_work() -> Iterator[None]:
    """Explain every wait in this block: long work by its progress, and compiling by a note."""
    from numba.core.event import Listener, install_listener

    class CompileNote(Listener):
        given = False

        def on_start(self, event: Any) -> None:
            if not self.given:
                self.given = True
                note("Compiling for this processor. It takes up to a minute, the first time only.")

        def on_end(self, event: Any) -> None:
            pass

    with (
        install_listener("numba:compile", CompileNote()),
        displaying(_bar if sys.stderr.isatty() else _lines),
    ):
        yield


@contextmanager
def _bar(description: str, total: int) -> Iterator[Advance]:
    """A bar that appears only once the work has proved long. Work within it gets none."""
    began, done = time.monotonic(), 0
    bar: Progress | None = None

    def advance(steps: int) -> None:
        nonlocal bar, done
        done += steps
        if bar is None and done < total and time.monotonic() - began > _SECONDS_BEFORE_A_BAR:
            bar = stack.enter_context(_new_bar())
            bar.add_task(description, total=total, completed=done)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack, displaying(None):
        yield advance


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def _lines(description: str, total: int) -> Iterator[Advance]:
    """For a log file: a line now and then."""
    last, done = time.monotonic(), 0

    def advance(steps: int) -> None:
        nonlocal last, done
        done += steps
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            note(f"{description}: {done / total:.0%}")

    with displaying(None):
        yield advance
