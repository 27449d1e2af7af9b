"""What a `Spread` accepts. What each part does is tested through `simulate`."""

import dataclasses
import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import backtrail as bt

LINKS = [("a", "b"), ("b", "c")]
LINE = bt.Network.from_links(LINKS)


def test_what_is_left_out_takes_its_plain_value():
    spread = bt.Spread()
    dynamics = spread.on(LINE)
    assert (spread.to_dict(), spread.unknowns, str(spread.delay_law)) == ({}, [], "exponential(1)")
    assert (dynamics.transmission, dynamics.repeated, len(dynamics.infectious)) == (1, False, 0)


def test_every_part_is_written_out_and_read_back():
    parts = {
        "delay": "gamma(11, 2)",
        "transmission": 0.5,
        "attempts": "repeated",
        "infectious": "fixed(3)",
        "lag": "unknown",
        "unit": "hours",
    }
    spread = bt.Spread(**parts)
    assert spread.to_dict() == parts
    assert pickle.loads(pickle.dumps(spread)).to_dict() == parts  # As it travels to a worker.
    with pytest.raises(dataclasses.FrozenInstanceError):
        spread.transmission = 1.0


@pytest.mark.parametrize("part", ["delay", "transmission", "lag"])
def test_an_unknown_part_is_named_and_cannot_be_simulated(part):
    spread = bt.Spread(**{part: "unknown"})
    assert spread.unknowns == [part]
    with pytest.raises(bt.InputError, match=f"{part} cannot be 'unknown'"):
        spread.on(LINE)


def test_chances_of_links_multiply_weights_that_are_probabilities():
    network = bt.Network.from_links([("a", "b", 0.5), ("b", "c", 0.2)], weights="probability")
    dynamics = bt.Spread(transmission={("b", "a"): 0.5, ("b", "c"): 1}).on(network)
    assert_allclose(dynamics.chance, [0.25, 0.25, 0.2, 0.2])


@pytest.mark.parametrize(
    ("chances", "message"),
    [
        ({("a", "b"): 0.5}, r"leaves out 1 links, such as \('b', 'c'\)"),
        ({("a", "c"): 0.5}, "no link from 'a' to 'c'"),
        ({("a", "b"): 0.5, ("b", "a"): 0.9, ("b", "c"): 1}, "two chances"),
        ({"a": 0.5}, r"\(source, target\)"),
    ],
)
def test_chances_must_match_the_links(chances, message):
    with pytest.raises(bt.InputError, match=message):
        bt.Spread(transmission=chances).on(LINE)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"transmission": 0}, "above 0"),
        ({"transmission": 1.5}, "at most 1"),
        ({"transmission": math.nan}, "above 0"),
        ({"transmission": "half"}, "above 0"),
        ({"transmission": np.array([0.1, 0.2])}, "above 0"),
        ({"transmission": {("a", "b"): 2}}, "at most 1"),
        ({"attempts": "repeat"}, "Did you mean 'repeated'"),
        ({"infectious": "unknown"}, "cannot be inferred"),
        ({"lag": "gamma(1)"}, "Cannot read"),
        ({"unit": "fortnights"}, "unit must be"),
    ],
)
def test_bad_parts_are_refused(parts, message):
    with pytest.raises(bt.InputError, match=message):
        bt.Spread(**parts)
