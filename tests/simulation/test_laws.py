"""Every law, as tables and as the simulator draws it, against SciPy."""

import math

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import backtrail as bt
from backtrail.laws import _FAMILIES, Law

CONTINUOUS = [
    ("normal(1, 0.8)", stats.truncnorm(-1 / 0.8, math.inf, loc=1, scale=0.8)),
    ("exponential(3)", stats.expon(scale=3)),
    ("gamma(6, 2)", stats.gamma(9, scale=2 / 3)),
    ("gamma(1, 2)", stats.gamma(0.25, scale=4)),
    (f"lognormal({math.exp(0.5)}, {math.sqrt((math.e - 1) * math.e)})", stats.lognorm(1)),
    (f"weibull({math.sqrt(math.pi) / 2}, {math.sqrt(1 - math.pi / 4)})", stats.weibull_min(2)),
    (f"weibull(2, {math.sqrt(20)})", stats.weibull_min(0.5)),
    ("uniform(0, 5)", stats.uniform(0, 5)),
    (stats.rayleigh(scale=2), stats.rayleigh(scale=2)),
    (stats.norm(0, 1), stats.halfnorm()),
]
DISCRETE = [("geometric(4)", stats.geom(0.25)), (stats.poisson(3, loc=1), stats.poisson(3, loc=1))]
STAR = bt.Network.from_networkx(nx.star_graph(20_000))


def drawn(law):
    return bt.simulate(STAR, bt.Spread(delay=law), source=0).times[0, 1:]


def test_every_family_is_tested():
    tested = {given.partition("(")[0] for given, _ in CONTINUOUS + DISCRETE if isinstance(given, str)}
    assert tested | {"fixed"} == set(_FAMILIES)


@pytest.mark.parametrize(("given", "exact"), CONTINUOUS + DISCRETE)
def test_tables_match_scipy(given, exact):
    law, levels = Law.of(given), np.array([0.05, 0.3, 0.5, 0.9, 0.99, 0.9999])
    assert (law.mean, law.sd) == pytest.approx((exact.mean(), exact.std()), rel=0.01)
    assert_allclose(law.quantile(levels), exact.ppf(levels), rtol=0.002)
    assert_allclose(law.cdf(exact.ppf(levels)), exact.cdf(exact.ppf(levels)), atol=0.001)
    assert_array_equal(law.cdf(np.array([-1.0, 1e9])), [0, 1])


@pytest.mark.parametrize(("given", "exact"), CONTINUOUS)
def test_continuous_draws_match_scipy(given, exact):
    assert stats.kstest(drawn(given), exact.cdf).pvalue > 0.001


@pytest.mark.parametrize(("given", "exact"), DISCRETE)
def test_discrete_draws_match_scipy(given, exact):
    steps = drawn(given)
    assert_array_equal(steps, np.rint(steps))
    counts = np.bincount(np.minimum(steps, 10).astype(int))[1:]
    assert stats.chisquare(counts, len(steps) * np.r_[exact.pmf(range(1, 10)), exact.sf(9)]).pvalue > 0.001


def test_draws_reach_into_the_far_tail():
    times = bt.simulate(STAR, source=0, runs=100).times[:, 1:]
    assert stats.binomtest(int((times > 10).sum()), times.size, math.exp(-10)).pvalue > 0.001


@pytest.mark.parametrize(
    ("given", "time"), [(2.5, 2.5), ("2.5", 2.5), (" Fixed(0.1) ", 0.1), ("geometric(1)", 1)]
)
def test_fixed_times_are_exact(given, time):
    law = Law.of(given)
    assert set(drawn(law)) == {time}
    assert (law.mean, law.sd) == pytest.approx((time, 0))
    assert_array_equal(law.cdf(np.array([0.99, 1]) * time), [0, 1])


def test_scaling_a_discrete_law_scales_its_steps():
    assert_array_equal(drawn(Law.of("geometric(4)").scaled(0.5)), drawn("geometric(4)") / 2)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("gama(1, 2)", "Did you mean 'gamma'"),
        ("gamma(1)", r"gamma\(mean, sd\)"),
        ("gamma", r"gamma\(mean, sd\)"),
        ("normal(1, x)", "Cannot read"),
        ("", "Cannot read"),
        ("normal(1, 0)", "sd must be positive"),
        ("exponential(inf)", "positive and finite"),
        ("exponential(nan)", "positive and finite"),
        (-1, "must be positive"),
        ("uniform(2, 1)", "high above low"),
        ("geometric(0.25)", r"write geometric\(4\)"),
        (stats.poisson(1, loc=-3), "positive, finite"),
        (stats.expon, "not a law"),
        ([1, 2], "not a law"),
    ],
)
def test_bad_laws_are_refused(given, message):
    with pytest.raises(bt.InputError, match=message):
        Law.of(given)
