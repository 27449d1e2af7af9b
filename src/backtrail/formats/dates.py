"""Dates and timestamps as people write them. Where day and month could be swapped, nothing is guessed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import NamedTuple

from ..errors import EntryError

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}

_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:length]: month for month, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)}
_IDLE_WORDS = re.compile(r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|st|nd|rd|th|of|at|t")
_ISO = re.compile(r"\d{4}-(\d\d-\d\d|W\d\d-\d)([T ]\d\d:\d\d.*)?|\d{8}(T\d{4}.*)?")
_TIME_OF_DAY = re.compile(
    r"(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)(:(?P<second>\d\d)([.,](?P<fraction>\d+))?)?(?!\d)"
    r"(\s*(?P<half>[ap])\.?m\b\.?)?"
    r"(\s*(?P<utc>z\b|utc|gmt))?(\s*(?P<sign>[-+])(?P<hours>\d\d?)(:?(?P<minutes>\d\d))?(?!\d))?"
)
_LONGEST = 80
_CENTURY_PIVOT = 69  # As in POSIX: 68 is 2068, and 69 is 1969.


class Dates(NamedTuple):
    """The dates, the order that they turned out to have if it mattered, and what was assumed."""

    values: list[date]
    order: str | None
    notes: list[str]


def read_dates(texts: Sequence[str], order: str | None = None) -> Dates:
    """Read dates and timestamps that share one order of day, month and year.

    Examples
    --------
    >>> [str(day) for day in read_dates(["3/4/2020", "13/4/2020", "5 May 1861"]).values]
    ['2020-04-03', '2020-04-13', '1861-05-05']
    """
    options = [date_options(text, order) for text in texts]
    orders = [order] if order else list(ORDERS)
    for row, option in enumerate(options):
        if not option:
            raise EntryError(
                row,
                f"{texts[row]!r:.60} is not a time. Give a number, a date such as 2020-03-11, "
                "or a timestamp, with any zone as an offset such as +01:00.",
            )
        if not option.keys() & orders:
            why = "as --date-order says" if order else "as the dates above it are"
            raise EntryError(row, f"{texts[row]!r} cannot be read {ORDERS[orders[0]]}, {why}. Correct it.")
        orders = [fit for fit in orders if fit in option]
    for row, option in enumerate(options):
        if len(rivals := {option[fit]: fit for fit in orders}) > 1:
            choices = " or ".join(f"{fit} for {day:%d %B %Y}" for day, fit in rivals.items())
            raise EntryError(row, f"{texts[row]!r} is ambiguous. Give --date-order (date_order=): {choices}.")
    inferred = orders[0] if order is None and len(orders) == 1 else None
    notes = [f"Dates are read {ORDERS[inferred]}, the only order that fits them all."] if inferred else []
    if not all(re.search(r"\d{4}", text) for text in texts):
        notes.append(f"Years of two digits are read as 19{_CENTURY_PIVOT} to 20{_CENTURY_PIVOT - 1}.")
    return Dates([option[orders[0]] for option in options], order or inferred, notes)


def date_options(text: str, order: str | None = None) -> dict[str, date]:
    """What a text means in each order in which it is a date at all."""
    if len(text) > _LONGEST:
        return {}
    with suppress(ValueError):
        if iso := _ISO.fullmatch(text):
            return dict.fromkeys(ORDERS, (datetime if iso[2] or iso[3] else date).fromisoformat(text))
    text = re.sub("[年月日년월일]", " ", text.lower())
    if not (found := _TIME_OF_DAY.search(text)):
        return _day_options(text, order)
    days = _day_options(f"{text[: found.start()]} {text[found.end() :]}", order)
    try:
        return {fit: datetime.combine(day, _time_of_day(found)) for fit, day in days.items()}
    except ValueError:
        return {}


def _day_options(text: str, order: str | None) -> dict[str, date]:
    if re.search(r"[^-a-z0-9\s./,:]", text):
        return {}
    parts = [part for part in re.findall(r"[a-z]+|\d+", text) if not _IDLE_WORDS.fullmatch(part)]
    if len(parts) == 1 and len(parts[0]) == 8:
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    if len(parts) != 3:
        return {}
    named = [place for place, part in enumerate(parts) if part in _MONTH]
    year_first = len(parts[0]) == 4 and parts[0].isdigit()
    if not (named or year_first):
        return {fit: day for fit in ORDERS if (day := _day(parts, fit))}
    short_year_first = order == "ymd" and len(parts[2]) < 4
    day = _day(parts, "mdy" if named == [0] else "ymd" if year_first or short_year_first else "dmy")
    return dict.fromkeys(ORDERS, day) if day else {}


def _day(parts: list[str], order: str) -> date | None:
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    try:
        century = 0 if len(year) == 4 else 1900 if int(year) >= _CENTURY_PIVOT else 2000
        return date(century + int(year), _MONTH.get(month) or int(month), int(day))
    except (ValueError, OverflowError):
        return None


def _time_of_day(found: re.Match[str]) -> time:
    hour, zone = int(found["hour"]), UTC if found["utc"] else None
    if found["half"]:
        if hour > 12:
            raise ValueError(found[0])
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    if found["sign"]:
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        zone = timezone(offset if found["sign"] == "+" else -offset)
    microseconds = int((found["fraction"] or "")[:6].ljust(6, "0"))
    return time(hour, int(found["minute"]), int(found["second"] or 0), microseconds, zone)
