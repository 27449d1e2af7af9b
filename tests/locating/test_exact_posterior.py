"""The locator against rejection sampling, for each part of the model."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from locating.rejection import PROBLEMS, Problem, distance, posterior, weigh_sets

from backtrail.location.bayes import unknowns


@cache
def exact(name):
    return posterior(PROBLEMS[name])


@pytest.mark.parametrize("name", PROBLEMS)
def test_default_is_near_the_exact_posterior(name):
    assert distance(PROBLEMS[name].locate(), exact(name)) < 0.05


def test_the_number_of_sources_has_its_exact_probability():
    problem = PROBLEMS["any number of sources"]
    weights = weigh_sets(problem)
    single = sum(weight for sources, weight in weights.items() if len(sources) == 1) / sum(weights.values())
    assert 0.1 < single < 0.9
    assert problem.locate(effort=10).source_counts[1] == pytest.approx(single, abs=0.04)


@pytest.mark.parametrize("fault", ["missed", "false", "stray"])
def test_frequent_faults_move_the_answer_as_they_should(fault, monkeypatch):
    clean = Problem({0: 11.2, 3: 11.5, 4: None}, 11.8, options={"start": 10.0})
    ladders = [unknowns.Ladder.of(0.3 if name == fault else 1e-9) for name in ("missed", "false", "stray")]
    monkeypatch.setattr(unknowns, "_faults", lambda *_: ladders)
    found = clean.locate(effort=4)
    assert distance(found, posterior(replace(clean, **{fault: 0.3}))) < 0.04
    assert distance(found, posterior(clean)) > 0.1


def test_uneven_infectiousness_moves_the_answer_as_it_should(monkeypatch):
    spread = {"delay": "normal(1, 0.5)", "transmission": "unknown"}
    times = {0: 11.0, 2: 11.3, 3: None, 5: None, 6: None}
    even = Problem(times, 14.0, spread, transmission=lambda rng, runs: 0.5)
    monkeypatch.setattr(unknowns, "_TRANSMISSIONS", np.array([0.51, 0.49]))
    monkeypatch.setattr(unknowns, "_DISPERSIONS", ((5, 6), (1, 1)))
    found = even.locate(effort=4, robust=False)
    uneven = replace(even, dispersion=lambda rng, runs: rng.choice([5, 6], runs))
    assert distance(found, posterior(uneven, 500_000)) < 0.04
    assert distance(found, posterior(even)) > 0.1


def test_more_effort_comes_nearer():
    names = ["failed links", "a case list", "directions", "geometric delays"]
    low, high = (
        np.mean([distance(PROBLEMS[name].locate(effort=effort, robust=False), exact(name)) for name in names])
        for effort in (0.03, 3)
    )
    assert high < 0.025 < low


def test_simulation_alone_is_roughly_right():
    distances = [
        distance(problem.locate(method="simulated"), exact(name)) for name, problem in PROBLEMS.items()
    ]
    assert np.median(distances) < 0.12
