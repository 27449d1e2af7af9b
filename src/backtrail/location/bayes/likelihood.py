"""Stage 2: the likelihood of the readings, from simulated travel times.

The readings are taken one at a time, as a Kalman filter does: each moves the others' means and
variances through their simulated covariance, and the unknown start is one more variable. A reading's
own factor comes from its simulated draws, smoothed by a heavy-tailed kernel, so skewed delays, detours
and links that fail keep their shape.
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import inlined, summing_kernel
from .screen import wrong_density
from .settings import Tolerance
from .travel import Columns, Travel

_SLACK, _SLACK_PER_READING = 0.2, 0.27
"""Extra variance, as a share of a reading's own, which loosens its ties to the others.

Later readings come by routes that earlier ones have changed, so a covariance describes them ever less well.
"""

_BANDWIDTH = 0.25
"""The least share of a reading's variance that the smoothing kernel takes."""


class Fits(NamedTuple):
    """For sets of sources x settings: the log-likelihood, and the mean and sd of the start."""

    log_likelihood: Floats
    start: Floats
    start_sd: Floats


class _Draws(NamedTuple):
    """The travel times from one set of sources: `deviations` from `mean`, zero where `finite` is zero."""

    deviations: Floats
    finite: Floats
    mean: Floats
    share: Floats
    covariance: Floats


@summing_kernel
def weigh_sets(
    travel: Travel,
    sets: Ints,
    guesses: Floats,
    columns: Columns,
    settings: np.ndarray,
    tolerance: Tolerance,
    doubts: Floats,
) -> Fits:
    """Fit each row of `sets` as the sources, under each setting for which `guesses` holds a start.

    `doubts` is left holding each column's chance of being wrong under the last fit.
    """
    count, _, lanes = travel.times.shape
    draws = _Draws(
        np.empty((count, lanes), np.float32),
        np.empty((count, lanes), np.float32),
        np.empty(count),
        np.empty(count),
        np.empty((count, count)),
    )
    mean, covariance = np.empty(count + 1), np.empty((count + 1, count + 1))
    fits = Fits(np.full(guesses.shape, -np.inf), np.zeros(guesses.shape), np.zeros(guesses.shape))
    for row in range(len(sets)):
        _gather(travel.times, sets[row], columns, draws)
        shared = _drop_shared(columns, draws) if np.isnan(settings[0].start) else 0.0
        _correlate(columns, tolerance, draws)
        for cell in range(len(settings)):
            if not np.isnan(guesses[row, cell]):
                setting = settings[cell]
                log = _filter(
                    draws, columns, setting, tolerance, guesses[row, cell], mean, covariance, doubts
                )
                start, sd = float(mean[count]), np.sqrt(covariance[count, count] + shared * setting.scale**2)
                fits.log_likelihood[row, cell] = log + _precedes(
                    draws, columns, setting, tolerance, start, sd
                )
                fits.start[row, cell], fits.start_sd[row, cell] = start, sd
    return fits


@summing_kernel
def _gather(times: Floats, sources: Ints, columns: Columns, draws: _Draws) -> None:
    """Take the first arrival from any of `sources`, and the chance that each column is reached at all.

    An outbreak takes off or dies as a whole, so a draw counts by how many of the earlier arrivals it has.
    """
    count, lanes = draws.finite.shape
    zero, one = np.float32(0), np.float32(1)
    credit = np.full(lanes, 0.01, np.float32)
    for column in range(count):
        drawn, finite = draws.deviations[column], draws.finite[column]
        drawn.fill(np.inf)
        for source in sources:
            for lane in range(lanes):
                drawn[lane] = min(drawn[lane], times[column, source, lane])
        hits = total = credited = credits = zero
        for lane in range(lanes):
            finite[lane] = one if drawn[lane] < np.float32(np.inf) else zero
            drawn[lane] = drawn[lane] if finite[lane] else zero
            hits += finite[lane]
            total += drawn[lane]
            credited += credit[lane] * finite[lane]
            credits += credit[lane]
        mean, arrival = total / max(hits, one), one if columns.high[column] < np.inf else zero
        draws.mean[column], draws.share[column] = mean, min(credited / credits, one)
        for lane in range(lanes):
            drawn[lane] -= mean * finite[lane]
            credit[lane] += arrival * finite[lane]


@summing_kernel
def _drop_shared(columns: Columns, draws: _Draws) -> float:
    """Take out of each draw the delay that all arrivals share, and return its variance.

    It only moves a free start. Left in, it would pass for noise wherever a draw misses some readings.
    """
    count, lanes = draws.finite.shape
    shared, hits = np.zeros((2, lanes), np.float32)
    for column in range(count):
        if columns.high[column] < np.inf:
            for lane in range(lanes):
                shared[lane] += draws.deviations[column, lane]
                hits[lane] += draws.finite[column, lane]
    squares = np.float32(0)
    for lane in range(lanes):
        shared[lane] /= max(hits[lane], np.float32(1))
        squares += shared[lane] * shared[lane]
    for column in range(count):
        deviations, finite = draws.deviations[column], draws.finite[column]
        total = seen = np.float32(0)
        for lane in range(lanes):
            total += shared[lane] * finite[lane]
            seen += finite[lane]
        bias = total / max(seen, np.float32(1))
        for lane in range(lanes):
            deviations[lane] += (bias - shared[lane]) * finite[lane]
    return squares / lanes


@summing_kernel
def _correlate(columns: Columns, tolerance: Tolerance, draws: _Draws) -> None:
    count, lanes = draws.finite.shape
    covariance, norms = draws.covariance, np.empty(count)
    arrivals = 0
    for column in range(count):
        hits = np.float32(0)
        for lane in range(lanes):
            hits += draws.finite[column, lane]
        norms[column] = 1 / math.sqrt(max(float(hits) - 1, 1.0))
        arrivals += columns.high[column] < np.inf
        for other in range(column + 1):
            product = np.float32(0)
            for lane in range(lanes):
                product += draws.deviations[column, lane] * draws.deviations[other, lane]
            covariance[other, column] = covariance[column, other] = product * norms[column] * norms[other]
    for column in range(count):
        lateness = min(column, arrivals) if columns.low[column] > -np.inf else arrivals / 2
        slack = (_SLACK + _SLACK_PER_READING * lateness) * min(
            covariance[column, column], 10 * tolerance.hop_sd**2
        )
        guessed = (0.3 * draws.mean[column] * norms[column] ** 2) ** 2  # Few draws say little of the spread.
        covariance[column, column] += slack + guessed + tolerance.least_sd**2


@summing_kernel
def _filter(
    draws: _Draws,
    columns: Columns,
    setting: np.void,
    tolerance: Tolerance,
    guess: float,
    mean: Floats,
    covariance: Floats,
    doubts: Floats,
) -> float:
    """The log-likelihood. The last entries of `mean` and `covariance` are left describing the start."""
    count, scale = len(draws.mean), setting["scale"]
    anchor = _prepare(draws, columns, setting, guess, mean, covariance)
    total = 0.0
    for column in range(count):
        wrong, share = wrong_density(columns, tolerance, column, scale), draws.share[column]
        low, high = columns.low[column], columns.high[column]
        doubts[column] = 0.0
        if column == anchor:
            total += np.log(share)
            continue
        variance = covariance[column, column]
        sd = np.sqrt(variance)
        timed = high - low < np.inf
        gap = (((low + high) / 2 if timed else low if high == np.inf else high) - mean[column]) / sd
        # The share of the variance that has the shape of the draws. The kernel takes the rest.
        noise = _noise(columns, setting, column) + min(covariance[count, count], 0.5 * variance)
        if timed and high - low > sd:
            density, below = _within(draws, column, gap, (high - low) / sd, noise / variance), 0.0
        else:
            density, below = _smoothed(draws, column, gap, noise / variance)
        if timed:
            agrees = share * density / sd
            factor = agrees + wrong
            if draws.mean[column] == 0 and gap < 0:
                factor += share * tolerance.dormancy / (tolerance.span + scale * tolerance.hop)
            trust = agrees / factor * min(1.0, 6 / (4 + gap * gap) + 0.1)
            shift, narrowing = trust * gap, trust
        else:
            side = 1.0 if high == np.inf else -1.0  # Truncated from below, or from above.
            agrees = share * (1 - below if side > 0 else below)
            factor = agrees + wrong + (1 - share if side > 0 else 0.0)
            bound = min(side * gap, 4.0)
            pull = _mills(bound)
            shift, narrowing = side * pull * agrees / factor, pull * (pull - bound) * (agrees / factor) ** 2
        total += np.log(factor)
        doubts[column] = wrong / factor
        _condition(mean, covariance, column, shift / sd, min(narrowing, 1.0) / variance)
    if anchor < 0 and np.isnan(setting["start"]):
        total += np.log(1e-4 * (tolerance.span + scale * tolerance.hop))  # Every reading would be wrong.
    return total


@inlined
def _precedes(
    draws: _Draws, columns: Columns, setting: np.void, tolerance: Tolerance, start: float, sd: float
) -> float:
    """The log-chance of two certainties that smoothing blurs.

    The start comes before every arrival, and a silent node is no source, unless those readings are wrong.
    """
    log = 0.0
    for column in range(len(draws.mean)):
        at_source = draws.mean[column] == 0 and draws.share[column] > 0
        if columns.high[column] == np.inf:
            log += np.log(0.05) * draws.share[column] if at_source and setting["lag"] == 0 else 0.0
        elif column < 3 and not at_source:
            before = 0.5 * math.erfc((start - columns.high[column]) / (math.sqrt(2) * sd))
            log += np.log(min(before + 10 * tolerance.wrong[column], 1.0))
    return log


@inlined
def _noise(columns: Columns, setting: np.void, column: int) -> float:
    width = columns.high[column] - columns.low[column]
    return setting["lag_variance"] * columns.haste[column] ** 2 + (
        width * width / 12 if width < np.inf else 0.0
    )


@inlined
def _prepare(
    draws: _Draws, columns: Columns, setting: np.void, guess: float, mean: Floats, covariance: Floats
) -> int:
    """Set the moments of the reports and the start, in the upper triangle.

    A free start is fixed by the timed reading that best agrees with `guess`, which is returned; else -1.
    """
    count, scale = len(draws.mean), setting["scale"]
    anchor, best = -1, np.inf
    if np.isnan(setting["start"]):
        for column in range(count):
            time = (columns.low[column] + columns.high[column]) / 2 - setting["lag"]
            if np.isfinite(time) and draws.share[column] > 0:
                variance = scale * scale * draws.covariance[column, column] + _noise(columns, setting, column)
                misfit = (1 + (time - guess - scale * draws.mean[column]) ** 2 / variance) / draws.share[
                    column
                ]
                if misfit < best:
                    anchor, best = column, misfit
    start_variance = setting["start_variance"]
    for column in range(count):
        mean[column] = guess + scale * draws.mean[column] + setting["lag"] * columns.haste[column]
        blur = setting["blur"] * draws.mean[column]
        for other in range(column, count):
            travel = draws.covariance[column, other] + blur * draws.mean[other]
            covariance[column, other] = scale * scale * travel + start_variance
        covariance[column, column] += _noise(columns, setting, column)
        covariance[column, count] = start_variance
    mean[count], covariance[count, count] = guess, start_variance
    if anchor >= 0:  # Under a flat prior only differences from the anchor count.
        links = covariance[anchor]
        for column in range(anchor):
            links[column] = covariance[column, anchor]
        gap = (columns.low[anchor] + columns.high[anchor]) / 2 - mean[anchor]
        for column in range(count + 1):
            if column != anchor:
                mean[column] += gap
                for other in range(column, count + 1):
                    covariance[column, other] += links[anchor] - links[column] - links[other]
    return anchor


@inlined
def _condition(mean: Floats, covariance: Floats, column: int, shift: float, narrowing: float) -> None:
    """Update the variables after `column` by what was learned of it."""
    links = covariance[column]
    for other in range(column + 1, len(mean)):
        mean[other] += links[other] * shift
        step, row, rest = links[other] * narrowing, covariance[other, other:], links[other:]
        for place in range(len(row)):
            row[place] -= step * rest[place]


@inlined
def _within(draws: _Draws, column: int, gap: float, width: float, smooth: float) -> float:
    """As the density of `_smoothed`, for a wide range, over which a kernel would be too peaked."""
    rest = max(1 - width * width / 12, 0.01)  # The share of the variance that is not the range's.
    smooth, sd = (smooth - 1 + rest) / rest, np.sqrt(rest)
    above = _smoothed(draws, column, (gap + width / 2) / sd, smooth)[1]
    return max(above - _smoothed(draws, column, (gap - width / 2) / sd, smooth)[1], 0.0) / width


@summing_kernel
def _smoothed(draws: _Draws, column: int, gap: float, smooth: float) -> tuple[float, float]:
    """The density and distribution at `gap` of the standardised draws plus Student noise (4 degrees)."""
    smooth = min(max(_BANDWIDTH, smooth), 1.0)
    width = np.sqrt(smooth) * 0.8
    stretch = np.float32(np.sqrt((1 - smooth) / draws.covariance[column, column]) / width)
    centre = np.float32(gap / width)
    deviations, finite = draws.deviations[column], draws.finite[column]
    density = below = hits = np.float32(0)
    for lane in range(len(finite)):
        x = centre - stretch * deviations[lane]
        root = np.float32(1) / np.sqrt(np.float32(1) + np.float32(0.25) * x * x)
        u = x * root
        density += finite[lane] * root * root * root * root * root
        below += finite[lane] * u * (np.float32(1) - u * u * np.float32(1 / 12))
        hits += finite[lane]
    hits = max(hits, np.float32(1))
    return 0.375 * density / (hits * width), min(max(0.5 + 0.375 * float(below / hits), 0.0), 1.0)


@inlined
def _mills(bound: float) -> float:
    """The mean of a standard normal variable, given that it exceeds `bound`."""
    return 0.7978845608 * math.exp(-bound * bound / 2) / math.erfc(bound / math.sqrt(2))
