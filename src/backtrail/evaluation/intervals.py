"""Averages over cases, with 95% confidence intervals."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..parallel import spans

_Z = 1.959964
_RESAMPLES = 1000
_VALUES_AT_ONCE = 2_000_000


class Average(NamedTuple):
    """A value, its interval, and the number of cases behind it."""

    value: float
    low: float | None
    high: float | None
    cases: int


def wilson(shares: Floats) -> Average:
    """The mean of values from 0 to 1. Exact ties give fractions, for which the interval is cautious."""
    n, mean = len(shares), float(shares.mean())
    centre = (n * mean + _Z**2 / 2) / (n + _Z**2)
    half = _Z * float(np.sqrt(max(n * mean * (1 - mean), 0) + _Z**2 / 4)) / (n + _Z**2)
    return Average(mean, min(mean, max(centre - half, 0.0)), max(mean, min(centre + half, 1.0)), n)


def bootstrap(values: Floats, statistic: Callable[..., Any] = np.mean) -> Average:
    """A statistic, with the percentile interval of its resamples. One case gives no interval."""
    n, random = len(values), np.random.default_rng(0)
    if n == 1:
        return Average(float(values[0]), None, None, 1)
    blocks = spans(_RESAMPLES, max(1, _VALUES_AT_ONCE // n))
    resampled = [statistic(random.choice(values, (stop - first, n)), axis=1) for first, stop in blocks]
    low, high = np.quantile(np.concatenate(resampled), [0.025, 0.975]).tolist()
    return Average(float(statistic(values)), low, high, n)
