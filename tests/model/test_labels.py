import itertools

import numpy as np
import pytest

from backtrail import InputError
from backtrail.labels import LabelIndex, canonical_order

LABELS = ["007", "7", "1", "New York", "ab", "AB", "Zürich", "NA", 12, "0042"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("007", "007"),
        (7, "7"),
        (7.0, "7"),
        ("7,0", "7"),
        ("12", 12),
        (" new\u00a0 york", "New York"),
        ("Zu\u0308rich", "Zürich"),
        ("AB", "AB"),
        ("Ab", None),
        ("07", None),
        ("1,000", None),
        ("Zurich", None),
    ],
)
def test_only_unambiguous_differences_are_forgiven(given, expected):
    assert LabelIndex(LABELS).find(given) == (None if expected is None else LABELS.index(expected))


@pytest.mark.parametrize(
    ("given", "hint"), [("Ab", "'ab' or 'AB'"), ("Zurich", "'Zürich'"), ("42", "'0042'")]
)
def test_suggestions(given, hint):
    with pytest.raises(InputError, match=f"Did you mean {hint}"):
        LabelIndex(LABELS).require(given)


def test_labels_with_the_same_hash_are_told_apart():
    nodes, loose = LabelIndex([-1, -2, (0, -1), (0, -2)]).find_all([(0, -2), -2, -1, (0, -1), 5])
    assert (nodes.tolist(), loose) == ([3, 1, 0, 2, -1], [])


def test_the_order_of_mixed_labels_is_fixed():
    orders = set()
    for labels in itertools.permutations([2, "2", (1, 2), np.int64(10)]):
        ordered, places = canonical_order(labels)
        assert [ordered[place] for place in places] == list(labels)
        orders.add(repr(ordered))
    assert orders == {"(10, 2, '2', (1, 2))"}
