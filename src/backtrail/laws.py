"""Laws of waiting times. Each is defined once, and kernels read it as tables."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from inspect import signature
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from .arrays import Floats
from .errors import InputError, check_choice

CELLS = 2048
"""Cells in each row of a quantile table."""

_Quantile: TypeAlias = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Law:
    """The law of a waiting time, held as its quantiles.

    Attributes
    ----------
    text
        How it is written, such as ``"gamma(11, 2)"``.
    quantiles
        Row 0 holds the quantiles at ``CELLS + 1`` evenly spaced levels. Row 1 divides the last cell
        of row 0 as finely again, so that long tails are drawn faithfully.
    step
        The spacing of the possible values of a discrete law, or 0.
    """

    text: str
    quantiles: Floats = field(repr=False)
    step: float = 0.0

    @classmethod
    def of(cls, law: Any) -> "Law":
        """Read a name with arguments, a fixed time, or a frozen SciPy law.

        Examples
        --------
        >>> law = Law.of("gamma(11, 2)")
        >>> round(law.mean, 2), round(law.sd, 2)
        (11.0, 2.0)
        """
        if isinstance(law, Law):
            return law
        if isinstance(law, str):
            return _parse(law)
        if isinstance(law, Real):
            return _parse(f"fixed({float(law)})")
        if hasattr(law, "ppf") and hasattr(law, "dist"):
            return _from_scipy(law)
        raise InputError(f"{law!r} is not a law. Write it like 'gamma(11, 2)', or give a frozen SciPy law.")

    @classmethod
    def tabulated(cls, text: str, quantile: _Quantile, step: float = 0.0) -> "Law":
        """Build from a quantile function."""
        levels = np.linspace(0, 1, CELLS + 1)
        table = np.asarray(quantile(np.clip([levels, 1 - (1 - levels) / CELLS], 1e-9, 1 - 1e-8)), float)
        if not np.isfinite(table).all() or table[0, 0] < 0 or table[-1, -1] <= 0:
            raise InputError(f"The law {text} must give positive, finite times.")
        return cls(text, table, step)

    def curve(self) -> tuple[Floats, Floats]:
        """Rising times, and the chance that the wait is over by each."""
        levels = np.linspace(0, 1, CELLS + 1)
        times = np.r_[self.quantiles[0, :-2], self.quantiles[1]]
        return times, np.r_[levels[:-2], 1 - (1 - levels) / CELLS]

    def cdf(self, times: Floats) -> Floats:
        """The chance that the wait is over by each of `times`."""
        if self.step:  # Draws are rounded to the nearest possible value.
            times = (np.floor(times / self.step + 1e-9) + 0.5) * self.step
        return np.interp(times, *self.curve(), left=0, right=1)

    def quantile(self, levels: Floats) -> Floats:
        """The time by which the wait is over with each given chance."""
        times, chances = self.curve()
        found = np.interp(levels, chances, times)
        return np.rint(found / self.step) * self.step if self.step else found

    def _average(self, of: _Quantile) -> float:
        times, chances = self.curve()
        return float(np.trapezoid(of(times), chances))

    @cached_property
    def mean(self) -> float:
        """The mean wait."""
        return self._average(lambda times: times)

    @cached_property
    def sd(self) -> float:
        """The standard deviation of the wait."""
        return math.sqrt(self._average(lambda times: (times - self.mean) ** 2))

    def scaled(self, factor: float) -> "Law":
        """The law of `factor` times the wait."""
        return Law(f"{factor:.3g} x {self.text}", self.quantiles * factor, self.step * factor)

    def repeated(self, chance: float) -> "Law":
        """The law of the time until a success, if each attempt takes this wait and succeeds with `chance`."""
        horizon = 2 * self.quantiles[-1, -1] + 25 * self.mean / chance
        width = self.step or horizon / 2**16
        times = np.arange(int(horizon / width) + 1) * width
        attempt = np.fft.rfft(np.diff(self.cdf(times if self.step else times + width / 2), prepend=0))
        done = np.cumsum(np.fft.irfft(chance * attempt / (1 - (1 - chance) * attempt), len(times)).clip(0))
        text = f"{self.text}, repeated with chance {chance:g}"
        if self.step:
            return Law.tabulated(text, lambda u: times[np.searchsorted(done, u * done[-1])], self.step)
        return Law.tabulated(text, lambda u: np.interp(u * done[-1], done, times + width / 2))

    def __str__(self) -> str:
        return self.text


def _normal(mean: float, sd: float) -> _Quantile:
    from scipy.special import ndtr, ndtri

    return lambda u: np.maximum(mean - sd * ndtri((1 - u) * ndtr(mean / sd)), 0)  # Truncated at zero.


def _exponential(mean: float) -> _Quantile:
    return lambda u: -mean * np.log1p(-u)


def _gamma(mean: float, sd: float) -> _Quantile:
    from scipy.special import gammaincinv

    return lambda u: gammaincinv((mean / sd) ** 2, u) * sd**2 / mean


def _lognormal(mean: float, sd: float) -> _Quantile:
    from scipy.special import ndtri

    variance = math.log1p((sd / mean) ** 2)
    return lambda u: mean * np.exp(math.sqrt(variance) * ndtri(u) - variance / 2)


def _weibull(mean: float, sd: float) -> _Quantile:
    from scipy.special import gammaln

    powers = np.geomspace(1e-4, 20, 20_000)  # 1 / shape, with which sd / mean rises.
    spreads = gammaln(1 + 2 * powers) - 2 * gammaln(1 + powers)
    power = float(np.interp(math.log1p((sd / mean) ** 2), spreads, powers))
    return lambda u: mean / math.gamma(1 + power) * (-np.log1p(-u)) ** power


def _uniform(low: float, high: float) -> _Quantile:
    if high <= low:
        raise InputError(f"uniform(low, high) needs high above low, not {low:g} and {high:g}.")
    return lambda u: low + (high - low) * u


def _geometric(mean: float) -> _Quantile:
    if mean < 1:
        raise InputError(
            f"geometric(mean) takes the mean number of steps, at least 1. For a chance of {mean:g} "
            f"a step, write geometric({1 / mean:g})."
        )
    return _fixed(1) if mean == 1 else lambda u: np.ceil(np.log1p(-u) / math.log1p(-1 / mean))


def _fixed(time: float) -> _Quantile:
    return lambda u: np.full_like(u, time)


_FAMILIES: dict[str, Callable[..., _Quantile]] = {
    "normal": _normal,
    "exponential": _exponential,
    "gamma": _gamma,
    "lognormal": _lognormal,
    "weibull": _weibull,
    "uniform": _uniform,
    "geometric": _geometric,
    "fixed": _fixed,
}


@lru_cache(maxsize=256)
def _parse(text: str) -> Law:
    call = re.fullmatch(r"\s*([a-z]+)\s*(?:\((.*)\))?\s*", text.lower())
    name, inside = (call[1], call[2] or "") if call else ("fixed", text)
    check_choice("A law", name, _FAMILIES)
    names = list(signature(_FAMILIES[name]).parameters)
    try:
        arguments = dict(zip(names, map(float, inside.split(",")), strict=True))
    except ValueError:
        form = f"{name}({', '.join(names)})" if call else "gamma(mean, sd), say, or as a number"
        raise InputError(f"Cannot read the law {text!r}. Write it as {form}.") from None
    for argument, value in arguments.items():
        if not (0 < value < math.inf or (argument == "low" and value == 0)):
            raise InputError(f"In the law {text!r}, {argument} must be positive and finite.")
    step = {"geometric": 1.0, "fixed": arguments.get("time", 0.0)}.get(name, 0.0)
    written = f"{name}({', '.join(f'{value:g}' for value in arguments.values())})"
    return Law.tabulated(written, _FAMILIES[name](**arguments), step)


def _from_scipy(law: Any) -> Law:
    """A frozen SciPy law. A continuous one is truncated at zero, like ``normal``."""
    arguments = [*map(str, law.args), *(f"{key}={value}" for key, value in law.kwds.items())]
    text = f"scipy.stats.{law.dist.name}({', '.join(arguments)})"
    if hasattr(law.dist, "pmf"):
        return Law.tabulated(text, law.ppf, step=1.0)
    negative = float(law.cdf(0))
    return Law.tabulated(text, lambda u: np.maximum(law.ppf(negative + (1 - negative) * u), 0))
