"""Progress of long work. The library is silent unless a display is installed."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeAlias

Advance: TypeAlias = Callable[[int], None]
Display: TypeAlias = Callable[[str, int], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def displaying(display: Display | None) -> Iterator[None]:
    """Send the progress of all work in this block to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def track(description: str | None, total: int) -> AbstractContextManager[Advance]:
    """Open a task of `total` steps; call the yielded function with the steps just done."""
    display = _display.get()
    if display is None or description is None:
        return nullcontext(lambda steps: None)
    return display(description, total)
