"""What every locating method must do. Registering a method in METHODS subjects it to all of this."""

import copy
import json
from functools import cache

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import backtrail as bt
from backtrail.location import METHODS

SPREAD = bt.Spread(delay="normal(1, 0.25)")
LINKS = [(f"n{a}", f"n{b}") for a, b in nx.connected_watts_strogatz_graph(40, 4, 0.1, seed=3).edges]
NETWORK = bt.Network.from_links(LINKS)
MONITORS = [f"n{node}" for node in range(0, 40, 3)]


@cache
def runnable(name):
    """The method as `locate` takes it: its name, or a model if it must be trained."""
    if not METHODS[name].home.startswith("neural"):
        return name
    pytest.importorskip("torch")
    return bt.train(NETWORK, name, spread=SPREAD, monitors=MONITORS, samples=1500, epochs=15)


@pytest.fixture(params=METHODS)
def name(request):
    return request.param


def cases(name, count):
    if METHODS[name].reads == "snapshot":
        return bt.simulate_cases(NETWORK, SPREAD, cases=count, snapshot=True, cutoff=2.4)
    return bt.simulate_cases(NETWORK, SPREAD, cases=count, monitors=MONITORS, directions=True)


def readings(name, shift=0.0, reverse=False):
    given = cases(name, 1)[0].readings
    rows = [
        (label, None if high == np.inf else True if low == -np.inf else low + shift)
        for label, low, high in zip(given.labels, given.earliest, given.latest, strict=True)
    ]
    return bt.Readings(rows[::-1] if reverse else rows, as_of=given.as_of + shift, via=given.via)


def ask(name, network=NETWORK, given=None, **options):
    given = readings(name) if given is None else given
    return bt.locate(network, given, method=runnable(name), **{"spread": SPREAD, **options})


@cache
def usual(name):
    return ask(name)


def test_every_node_is_ranked_under_its_label(name):
    found = usual(name)
    assert found.method == name
    assert sorted(found.top(40)) == sorted(NETWORK.labels)
    assert np.isfinite(found.score(found.best))
    assert not np.isnan(found.estimate.scores).any()
    assert found.ranks.sum() == 40 * 41 / 2
    assert found.to_frame().height == 40
    json.dumps(found.to_dict(), allow_nan=False)


def test_only_a_bayesian_method_claims_probabilities(name):
    found = usual(name)
    if METHODS[name].bayesian:
        assert found.probabilities.sum() == pytest.approx(1)
    else:
        with pytest.raises(bt.InputError, match="scores, not probabilities"):
            found.probability(found.best)


def test_inputs_are_left_as_they_were(name):
    network, given = bt.Network.from_links(LINKS), readings(name)

    def arrays():
        parts = [network.tails, network.heads, *network.outgoing, *network.incoming]
        return [*parts, given.earliest, given.latest, SPREAD.delay.quantiles]

    before = copy.deepcopy(arrays())
    ask(name, network, given)
    for was, now in zip(before, arrays(), strict=True):
        assert_array_equal(was, now)


def test_read_only_arrays_are_accepted(name):
    tails, heads, given = NETWORK.tails.copy(), NETWORK.heads.copy(), readings(name)
    for array in (tails, heads, given.earliest, given.latest):
        array.flags.writeable = False
    network = bt.Network.from_arrays(NETWORK.labels, tails, heads)
    assert_array_equal(ask(name, network, given).estimate.scores, usual(name).estimate.scores)


@pytest.mark.parametrize("threads", ["1", "3"])
def test_same_seed_same_answer_on_any_number_of_threads(name, threads, monkeypatch):
    expected = usual(name).estimate.scores
    monkeypatch.setenv("BACKTRAIL_THREADS", threads)
    assert_array_equal(ask(name).estimate.scores, expected)


def test_the_order_of_the_input_changes_nothing(name):
    network = bt.Network.from_links([link[::-1] for link in LINKS[::-1]])
    found = ask(name, network, readings(name, reverse=True))
    assert_array_equal(found.estimate.scores, usual(name).estimate.scores)


def test_a_shifted_clock_changes_nothing(name):
    later, found = ask(name, given=readings(name, shift=1e4)), usual(name)
    if METHODS[name].bayesian:
        assert_allclose(later.probabilities, found.probabilities, atol=0.01)
    else:
        assert_allclose(later.estimate.scores, found.estimate.scores, rtol=1e-4, atol=1e-4)
    assert later.tied == found.tied


def test_it_needs_no_spread(name):
    found = ask(name, spread=None)
    assert np.isfinite(found.score(found.best))


def test_one_arrival_is_enough(name):
    found = ask(name, given={**dict.fromkeys(MONITORS), "n0": 5.0})
    assert not np.isnan(found.estimate.scores).any()
    assert np.isfinite(found.score("n0"))


@pytest.mark.parametrize("given", [{}, dict.fromkeys(MONITORS)])
def test_readings_without_an_arrival_are_refused(name, given):
    with pytest.raises(bt.InputError):
        ask(name, given=given)


def test_an_unknown_option_is_refused(name):
    with pytest.raises(bt.InputError, match="colour"):
        ask(name, colour="red")


@pytest.mark.parametrize("option", ["prior", "start", "sources"])
def test_what_it_is_told_is_used_or_owned_up_to(name, option):
    before = usual(name)
    value = {
        "prior": dict.fromkeys(NETWORK.labels, 1.0) | {before.best: 1e-9},
        "start": cases(name, 1)[0].start - 2,
        "sources": 2,
    }[option]
    found = ask(name, **{option: value})
    assert not np.isnan(found.estimate.scores).any()
    used = len(found.sources) == 2 or not np.array_equal(found.estimate.scores, before.estimate.scores)
    assert used or any(option in note for note in found.estimate.notes)


def test_it_does_far_better_than_chance(name):
    # A guess has a mean rank of 20.5, with a standard error of 2.1 over these cases.
    result = bt.evaluate(NETWORK, runnable(name), cases=cases(name, 30))
    assert result.value(name, "mean_rank") < 8
