"""The locator against rejection sampling, for each part of the model."""

from functools import cache

import numpy as np
import pytest
from locating.rejection import PROBLEMS, distance, posterior


@cache
def exact(name):
    return posterior(PROBLEMS[name])


@pytest.mark.parametrize("name", PROBLEMS)
def test_default_is_near_the_exact_posterior(name):
    assert distance(PROBLEMS[name].locate(), exact(name)) < 0.05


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
