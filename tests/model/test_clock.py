from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pytest

from backtrail import InputError
from backtrail.clock import Clock, Moment


@pytest.mark.parametrize(
    "time",
    [-2.5, date(1861, 10, 30), datetime(1969, 12, 31, 23, 59, 59), datetime(2020, 3, 4, 5, 6, 7, tzinfo=UTC)],
)
def test_times_come_back_as_they_were_given(time):
    moment = Moment.of(time)
    assert Moment.of(str(time)) == moment
    assert Clock(moment.kind, moment.zoned).time(moment.first) == time


def test_zones_meet_in_utc():
    tokyo = datetime(2020, 3, 4, 9, tzinfo=timezone(timedelta(hours=9)))
    assert Moment.of(tokyo) == Moment.of("2020-03-04T00:00Z")


def test_other_types_of_time():
    assert Moment.of(np.datetime64("1970-01-02")) == (1, 2, "date", False)
    assert Moment.of(np.datetime64("1970-01-02T12:00", "ns")) == (1.5, 1.5, "timestamp", False)
    assert Moment.of(Decimal("1.5")) == Moment.of(1.5)
    assert Moment.of("1970-W02") == (4, 11, "date", False)


@pytest.mark.parametrize("value", ["03/04/2020", "nan", True, None, timedelta(1), np.timedelta64(1, "D"), 1j])
def test_what_is_not_a_time(value):
    with pytest.raises(InputError, match="is not a time"):
        Moment.of(value)


def test_units():
    assert Clock("number").per_unit("hours") == Clock("date").per_unit(None) == 1
    assert Clock("timestamp").per_unit("Hour") == 1 / 24
    with pytest.raises(InputError, match="--unit"):
        Clock("timestamp").per_unit(None)
    with pytest.raises(InputError, match="time zone"):
        Clock("timestamp", zoned=True).read("2020-03-04T10:00", "start")


def test_text():
    assert [Clock().text(x) for x in (1583280000.25, 2 / 3, 1.23456e-7, 0)] == [
        "1583280000.25",
        "0.667",
        "1.23e-07",
        "0",
    ]
    assert (Clock("date").text(1), Clock("date").end_text(1)) == ("1970-01-02", "1970-01-01")
    assert Clock("date").time(-np.inf).year < 10
