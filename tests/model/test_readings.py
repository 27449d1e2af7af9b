import pickle
from datetime import UTC, date, datetime
from math import inf, nan

import numpy as np
import pytest

from backtrail import InputError, Network, Readings

LINE = Network.from_links([("a", "b"), ("b", "c"), ("c", "Oslo")], directed=True)


def bounds(readings):
    return list(zip(readings.earliest.tolist(), readings.latest.tolist(), strict=True))


def test_every_kind_of_reading():
    given = [2, None, False, nan, inf, True, (1, 3), (None, 3), (1, None), (4, 99), "2.5", np.float32(2)]
    silent = [(9, inf)] * 4
    expected = [(2, 2), *silent, (-inf, 9), (1, 3), (-inf, 3), (1, inf), (4, 9), (2.5, 2.5), (2, 2)]
    assert bounds(Readings(dict(enumerate(given)), as_of=9)) == expected


def test_plain_numbers_take_a_short_cut_to_the_same_bounds():
    times = {"a": 2, "b": None, "c": nan, "d": inf, "e": np.float64(-1.5)}
    for options in ({}, {"as_of": 7}, {"resolution": 2}, {"as_of": 3, "resolution": 2}):
        assert bounds(Readings(times, **options)) == bounds(Readings(times | {"f": False}, **options))[:-1]


def test_a_date_is_a_whole_day():
    readings = Readings({"a": date(1969, 12, 31), "b": None}, as_of="1970-01-02")
    assert bounds(readings) == [(-1, 0), (2, inf)]
    assert repr(readings) == "<Readings: 1 of 2 nodes reached by 1970-01-02>"
    assert Readings({"a": "1970-01-02"}, as_of="1970-01-02").as_of == Readings({"a": "1970-01-02"}).as_of == 2


def test_no_arrival_is_not_yet_a_fault():
    assert not Readings({"a": None}).on(LINE).reached.any()
    assert len(Readings({}).on(LINE).nodes) == 0


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        ([("a", 1), ("a", 2)], {}, "'a' is listed twice"),
        ([("a", 1), ("a", None)], {}, "twice"),
        ({"a": 1, "A": 2}, {}, "twice"),
        ({"a": 5}, {"as_of": 4}, "'a'.*after as_of"),
        ({"a": "2020-03-12"}, {"as_of": "2020-03-11"}, "after as_of"),
        ({"a": 5}, {"as_of": "2020-03-11"}, "as_of is the date"),
        ({"a": 5}, {"as_of": "soon"}, "as_of: 'soon' is not a time"),
        ({"a": 5, "b": "2020-03-11"}, {}, "'a'.*one kind"),
        ({"a": datetime(2020, 3, 1), "b": datetime(2020, 3, 1, tzinfo=UTC)}, {}, "time zone"),
        ({"a": (3, 2)}, {}, "Swap"),
        ({"a": (1, 2, 3)}, {}, "a range is"),
        ({"a": -inf}, {}, "not a time"),
        ({"a": 10**400}, {}, "not a time"),
        ({"a": 1}, {"resolution": "week"}, "resolution"),
        ({"a": 1}, {"reporting": 0.5}, "unlisted='unreported'"),
        ({"a": 1}, {"unlisted": "silent"}, "unwatched, unreported"),
        (["ab"], {}, "mapping"),
        (5, {}, "mapping"),
        ([(["a"], 1)], {}, "hashable"),
        ({"Olso": 1}, {}, "'Olso' is not in the network. Did you mean 'Oslo'"),
        ({"a": 1}, {"via": {"b": "a"}}, "has no reading"),
        ({"b": None}, {"via": {"b": "a"}}, "no arrival time"),
        ({"b": 1}, {"via": {"b": "c"}}, "no link leads that way"),
        ({"c": 1}, {"via": {"c": "Olso"}}, "not in the network. Did you mean 'Oslo'"),
    ],
)
def test_bad_readings(times, options, message):
    with pytest.raises(InputError, match=message) as caught:
        Readings(times, **options).on(LINE)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_matching_says_what_it_did():
    given = [("c", 2), (" OSLO", 3), ("nowhere", 1), ("c", 2), ("a", None)]
    observed = Readings(given, via={" OSLO": "c", "nowhere": "a"}).on(LINE, skip_unmatched=True)
    assert LINE.labels_of(observed.nodes) == ["Oslo", "a", "c"]
    assert (observed.times.tolist(), observed.via.tolist()) == ([3, inf, 2], [3, -1, -1])
    for words in ("not in the network: 'nowhere'", "' OSLO' to 'Oslo'", "1 exact repeat"):
        assert words in " ".join(observed.notes)


def test_row_order_changes_nothing():
    given = [("a", 1), ("b", (2, 3)), ("c", None)]
    assert Readings(given).on(LINE).fingerprint == Readings(given[::-1]).on(LINE).fingerprint
