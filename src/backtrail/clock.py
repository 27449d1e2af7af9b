"""Moments as numbers. Dates and timestamps count days since 1970; plain numbers stay as they are."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from .errors import InputError, check_choice

Kind: TypeAlias = Literal["number", "date", "timestamp"]
Time: TypeAlias = float | date | datetime

_EPOCH = datetime(1970, 1, 1)
_WEEK = re.compile(r"\d{4}-?W\d\d")
_DAYS = {"seconds": 1 / 86400, "minutes": 1 / 1440, "hours": 1 / 24, "days": 1.0, "weeks": 7.0}


def days_in(unit: str) -> float:
    """The length of a named unit in days."""
    plural = f"{str(unit).lower().removesuffix('s')}s"
    check_choice("unit", plural, _DAYS)
    return _DAYS[plural]


def plain_time(time: Time) -> float | str:
    """A time as JSON can hold it: a number, or ISO text."""
    return time.isoformat() if isinstance(time, date) else time


class Moment(NamedTuple):
    """A time as given. A date stands for the whole day, so it ends after it begins."""

    first: float
    last: float
    kind: Kind
    zoned: bool = False

    @classmethod
    def of(cls, value: Any) -> "Moment":
        """Read a number, a date, a timestamp, or the ISO text of one, or of a week such as 2020-W11."""
        days_long = 1
        if isinstance(value, np.datetime64):
            value = str(value)
        if isinstance(value, str):
            days_long = 7 if _WEEK.fullmatch(value.strip()) else 1
            value = _from_text(value)
        if isinstance(value, datetime):
            zoned = value.utcoffset() is not None
            days = (value - (_EPOCH.replace(tzinfo=UTC) if zoned else _EPOCH)) / timedelta(days=1)
            return cls(days, days, "timestamp", zoned)
        if isinstance(value, date):
            days = float((value - _EPOCH.date()).days)
            return cls(days, days + days_long, "date")
        if _is_finite_number(value):
            return cls(float(value), float(value), "number")
        raise InputError(
            f"{value!r} is not a time. Give a number, a date such as 2020-03-11, or a timestamp."
        )


def _is_finite_number(value: Any) -> bool:
    if isinstance(value, bool | np.timedelta64) or not isinstance(value, float | Real | Decimal):
        return False
    try:
        return math.isfinite(value)
    except OverflowError:
        return False


def _from_text(text: str) -> Any:
    for read in (float, date.fromisoformat, datetime.fromisoformat):
        try:
            return read(text.strip())
        except ValueError:
            continue
    return text


@dataclass(frozen=True)
class Clock:
    """The kind of times that a set of readings uses. Timestamps with zones are held in UTC."""

    kind: Kind = "number"
    zoned: bool = False

    def read(self, value: Any, name: str) -> Moment:
        """Read a further time, which must be comparable with the readings."""
        try:
            moment = Moment.of(value)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        if (moment.kind == "number") != (self.kind == "number"):
            raise InputError(f"{name} is the {moment.kind} {value}, but the readings are {self.kind}s.")
        if moment.kind == self.kind == "timestamp" and moment.zoned != self.zoned:
            raise InputError(f"Give a time zone for both {name} and the readings, or for neither.")
        return moment

    def time(self, value: float) -> Time:
        """A number on this clock, as the kind of time that the user gave."""
        if self.kind == "number":
            return float(value)
        seconds = round(min(max(value * 86400, -62e9), 253e9))  # The years that datetime can hold.
        moment = _EPOCH + timedelta(seconds=float(seconds))
        return moment.date() if self.kind == "date" else moment.replace(tzinfo=UTC if self.zoned else None)

    def text(self, value: float) -> str:
        """A number on this clock, for people to read."""
        time = self.time(value)
        if not isinstance(time, float):
            return str(time)
        return f"{round(time, 3):.15g}" if abs(time) >= 0.1 else f"{time:.3g}"

    def end_text(self, value: float) -> str:
        """As `text`, for the end of a period such as ``as_of``: a day's end is written as that day."""
        return self.text(value - 0.5 if self.kind == "date" and value % 1 == 0 else value)

    def per_unit(self, unit: str | None) -> float:
        """How far this clock moves in one `unit` of a stated spread."""
        if self.kind == "timestamp" and unit is None:
            raise InputError(
                "The readings are timestamps, so a stated delay needs a unit. Give --unit (unit= in "
                f"Spread): {', '.join(_DAYS)}."
            )
        return 1.0 if self.kind == "number" or unit is None else days_in(unit)
