"""From the times that a user gives to bounds on each arrival, on one clock."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .arrays import Bools, Floats
from .clock import Clock, Moment, days_in
from .errors import EntryError, InputError

_PLAIN = {float, int, type(None), np.float64, np.float32, np.int64, np.int32}
_NO_MOMENT = (math.nan, math.nan)


class Bounds(NamedTuple):
    """The earliest and latest time of each arrival, as `Observed` describes them."""

    earliest: Floats
    latest: Floats
    as_of: float
    clock: Clock


class _Given(NamedTuple):
    """Where each entry's two moments begin and the upper one ends, or NaN; and an entry on each clock."""

    low: Floats
    high: Floats
    high_end: Floats
    untimed: Bools
    clocks: dict[tuple[Any, bool], int]


def is_missing(value: Any) -> bool:
    """Whether a value is an empty cell: ``None``, or a NaN, NaT or NA."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def bounds_of(values: Sequence[Any], as_of: Any, resolution: float | str | None) -> Bounds:
    """Read the values of `Readings`."""
    given = _numbers(values) or _moments(values)
    clock = _common_clock(given.clocks, as_of)
    earliest, latest = given.low, np.maximum(given.high_end, given.high + _period(resolution, clock))
    if as_of is None:
        end = np.fmax.reduce(np.fmax(earliest, latest), initial=math.nan)
        end = 0.0 if math.isnan(end) else float(end)
    else:
        end = _checked_end(given, clock, as_of)
    silent = np.isnan(earliest) & np.isnan(latest) & ~given.untimed
    earliest = np.where(silent, end, np.fmax(earliest, -np.inf))
    latest = np.where(given.untimed, end, np.fmin(np.minimum(latest, end), np.inf))
    return Bounds(earliest, latest, end, clock)


def _numbers(values: Sequence[Any]) -> _Given | None:
    """The usual case of plain numbers and silences, without a loop in Python."""
    if not _PLAIN.issuperset(map(type, values)):
        return None
    try:
        times = np.array(values, dtype=float)
    except OverflowError:
        return None
    if np.isneginf(times).any():
        return None
    times[np.isinf(times)] = np.nan
    clocks = {} if np.isnan(times).all() else {("number", False): 0}
    return _Given(times, times, times, np.zeros(len(times), dtype=bool), clocks)


def _moments(values: Sequence[Any]) -> _Given:
    ends, untimed = np.full((len(values), 3), np.nan), np.zeros(len(values), dtype=bool)
    entries, rows, clocks = [], [], {}
    for entry, value in enumerate(values):
        if value is None or isinstance(value, bool | np.bool_):
            untimed[entry] = bool(value)
            continue
        try:
            low, high = _range(value)
        except InputError as error:
            raise EntryError(entry, str(error)) from None
        entries.append(entry)
        rows.append((low or _NO_MOMENT)[:1] + (high or _NO_MOMENT)[:2])
        for moment in filter(None, (low, high)):
            clocks[moment.kind, moment.zoned] = entry
    ends[entries] = np.reshape(rows, (-1, 3))
    return _Given(ends[:, 0], ends[:, 1], ends[:, 2], untimed, clocks)


def _range(value: Any) -> tuple[Moment | None, Moment | None]:
    if not isinstance(value, tuple | list | np.ndarray):
        moment = _moment(value)
        return moment, moment
    if getattr(value, "ndim", 1) != 1 or len(value) != 2:
        raise InputError(f"a range is (earliest, latest), not {value!r}.")
    low, high = (None if isinstance(end, float) and end == -math.inf else _moment(end) for end in value)
    if low and high and (low.kind == "number") == (high.kind == "number") and _after(low.first, high):
        raise InputError(f"earliest ({value[0]}) is after latest ({value[1]}). Swap them.")
    return low, high


def _moment(value: Any) -> Moment | None:
    never = isinstance(value, float | np.floating) and value == math.inf
    return None if never or is_missing(value) else Moment.of(value)


def _after(time: Any, moment: Moment) -> Any:
    """Whether a time lies past a moment. The end of a day already belongs to the next."""
    return time >= moment.last if moment.last > moment.first else time > moment.last


def _common_clock(clocks: dict[tuple[Any, bool], int], as_of: Any) -> Clock:
    if not clocks and as_of is not None:
        return Clock(*Moment.of(as_of)[2:])
    if ("number", False) in clocks and len(clocks) > 1:
        raise EntryError(
            clocks["number", False], "its time is a number, but others are dates. Use one kind throughout."
        )
    if ("timestamp", False) in clocks and ("timestamp", True) in clocks:
        raise EntryError(
            clocks["timestamp", False],
            "its time has no time zone, but others do. Give a zone for all or for none.",
        )
    return Clock(*max(clocks)) if clocks else Clock()  # Timestamps sort after dates.


def _checked_end(given: _Given, clock: Clock, as_of: Any) -> float:
    moment = clock.read(as_of, "as_of")
    begins = np.fmin(given.low, given.high)
    if (late := _after(begins, moment)).any():
        entry = int(late.argmax())
        raise EntryError(
            entry,
            f"it is read at {clock.text(begins[entry])}, after as_of ({as_of}). Move --as-of later, or "
            "empty this time.",
        )
    return moment.last


def _period(resolution: float | str | None, clock: Clock) -> float:
    if isinstance(resolution, str) and clock.kind != "number":
        return days_in(resolution)
    if resolution is not None and not (isinstance(resolution, Real) and 0 < float(resolution) < math.inf):
        raise InputError(f"resolution must be a positive number, or with dates a unit, not {resolution!r}.")
    return float(resolution or 0)
