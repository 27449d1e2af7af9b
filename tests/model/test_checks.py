"""The checks that the verbs share."""

import math

import networkx as nx
import pytest

import backtrail as bt

RING = nx.cycle_graph(6)
READINGS = {0: 1.0, 2: 1.5}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: bt.locate(RING, READINGS, robuts=False),
            "bayes has no option 'robuts'. Its options are robust",
        ),
        (lambda: bt.contain(RING, 1, typical=True), "pivotal has no option 'typical'. Leave it out"),
        (lambda: bt.contain(RING, 1, method="rlp-cn", score="pa"), "rlp-cn has no option 'score'"),
        (lambda: bt.locate(RING, READINGS, method=lambda network, times: times, k=1), "keyword argument 'k'"),
    ],
)
def test_an_option_that_a_method_lacks_is_refused(call, message):
    with pytest.raises(bt.InputError, match=message):
        call()


@pytest.mark.parametrize("effort", [0, -1, math.inf, math.nan, True, "2"])
def test_effort_is_a_positive_number(effort):
    for verb, question in [(bt.locate, READINGS), (bt.contain, 1), (bt.place, 1)]:
        with pytest.raises(bt.InputError, match="effort must be a positive"):
            verb(RING, question, effort=effort)


@pytest.mark.parametrize("level", [0, 90, "90%", None])
def test_a_level_is_a_share(level):
    found = bt.locate(RING, READINGS, method="jordan")
    with pytest.raises(bt.InputError, match="level must be above 0 and at most 1"):
        found.credible_set(level)


def test_simulated_readings_keep_the_order_of_their_monitors():
    assert bt.simulate(RING).readings([4, 1, 4, 3]).labels == [4, 1, 3]


@pytest.mark.parametrize("values", [[1], [1, 2, 3], 5])
def test_node_values_follow_the_labels(values):
    with pytest.raises(bt.InputError, match="one number for each of the labels"):
        bt.Network.from_arrays(["a", "b"], [0], [1], node_values={"prior": values})
