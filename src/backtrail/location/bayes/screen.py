"""Stage 1: a rough score for every candidate, with the readings taken as independent."""

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import inlined, summing_kernel
from .settings import Tolerance
from .travel import Columns, Travel


@inlined
def wrong_density(columns: Columns, tolerance: Tolerance, column: int, scale: float) -> float:
    """The likelihood of a column if it is wrong."""
    timed = columns.high[column] - columns.low[column] < np.inf
    return tolerance.wrong[column] / (tolerance.span + scale * tolerance.hop if timed else 1.0)


@inlined
def _rough_log(value: np.float32) -> np.float32:
    """The logarithm to within 0.06, read off the bits so that it runs on vector lanes."""
    return np.float32(np.float32(value).view(np.int32) - 1065353216) * np.float32(8.262958e-8)


@summing_kernel
def screen(
    travel: Travel, partners: Ints, columns: Columns, settings: np.ndarray, tolerance: Tolerance
) -> tuple[Floats, Floats]:
    """Score each candidate, together with the `partners`, as the set of sources.

    Return the rough log-likelihoods and the best starts, each as settings x candidates.
    """
    count, n = travel.mean.shape
    mean, variance, log_share = np.empty((3, count, n), np.float32)
    least = np.float32(tolerance.least_sd**2)
    for column in range(count):
        nearest = 0
        rival = np.float32(np.inf)
        for partner in partners:
            if travel.mean[column, partner] < rival:
                nearest, rival = partner, travel.mean[column, partner]
        for node in range(n):
            sender = nearest if rival < travel.mean[column, node] else node
            mean[column, node] = min(travel.mean[column, sender], np.float32(1e6) * np.float32(tolerance.hop))
            variance[column, node] = travel.variance[column, sender] + least
            log_share[column, node] = _rough_log(travel.share[column, sender])

    if np.isnan(settings[0].start):
        _drop_shared(variance, columns, np.float32(tolerance.hop_sd**2))

    scores, starts = np.zeros((2, len(settings), n), np.float32)
    half, zero = np.float32(0.5), np.float32(0)
    for cell in range(len(settings)):
        setting, score, start = settings[cell], scores[cell], starts[cell]
        scale = np.float32(setting.scale)
        if np.isnan(setting.start):
            _fit_starts(mean, variance, columns, setting, start)
        else:
            start.fill(setting.start)
        for column in range(count):
            lag, lag_variance = (
                setting.lag * columns.haste[column],
                setting.lag_variance * columns.haste[column] ** 2,
            )
            low, high = columns.low[column] - lag, columns.high[column] - lag
            floor = np.float32(np.log(wrong_density(columns, tolerance, column, setting.scale)))
            timed = high - low < np.inf
            bound = np.float32((low + high) / 2 if timed else low if high == np.inf else high)
            noise = np.float32(
                lag_variance + setting.start_variance + ((high - low) ** 2 / 12 if timed else 0)
            )
            means, variances, log_shares = mean[column], variance[column], log_share[column]
            if timed:
                say = np.float32(1 / (1 + column / 8))  # Later readings mostly repeat what earlier ones said.
                for node in range(n):
                    gap, spread = (
                        start[node] + scale * means[node] - bound,
                        scale * scale * variances[node] + noise,
                    )
                    fit = log_shares[node] - half * (
                        gap * gap / spread + _rough_log(np.float32(6.28) * spread)
                    )
                    score[node] += say * max(fit, floor)
            elif high < np.inf:
                for node in range(n):
                    gap = max(start[node] + scale * means[node] - bound, zero)
                    fit = log_shares[node] - half * gap * gap / (scale * scale * variances[node] + noise)
                    score[node] += max(fit, floor)
            else:
                for node in range(n):
                    gap = min(start[node] + scale * means[node] - bound, zero)
                    fit = -half * gap * gap / (scale * scale * variances[node] + noise)
                    never = _rough_log(
                        log_shares[node] / (log_shares[node] - np.float32(1)) + np.float32(1e-9)
                    )
                    score[node] += half * max(fit, floor, never)
    return scores, starts


@summing_kernel
def _drop_shared(variance: Floats, columns: Columns, kept: np.float32) -> None:
    """Far from the monitors, most of the way is common to all readings, and only moves a free start."""
    shared = variance[0].copy()
    for column in range(len(variance)):
        if columns.high[column] < np.inf:
            for node in range(len(shared)):
                shared[node] = min(shared[node], variance[column, node])
    for column in range(len(variance)):
        for node in range(len(shared)):
            variance[column, node] = max(
                variance[column, node] - max(shared[node] - kept, 0), min(shared[node], kept)
            )


@summing_kernel
def _fit_starts(mean: Floats, variance: Floats, columns: Columns, setting: np.void, start: Floats) -> None:
    """The start that best fits the timed readings, by reweighting so that a wrong one has no pull."""
    n = len(start)
    scale = np.float32(setting["scale"])
    total, weights = np.empty((2, n), np.float32)
    for turn in range(3):
        total.fill(0)
        weights.fill(0)
        distrust = np.float32(0.5 if turn else 0)
        for column in range(len(mean)):
            width = columns.high[column] - columns.low[column]
            if width == np.inf:
                break
            time = np.float32(columns.low[column] + width / 2 - setting["lag"])
            noise = np.float32(setting["lag_variance"] + width * width / 12)
            means, variances = mean[column], variance[column]
            for node in range(n):
                implied = time - scale * means[node]
                gap = implied - start[node]
                unreachable = np.float32(1e-3) * (scale * means[node]) ** 2
                weight = np.float32(1) / (
                    scale * scale * variances[node] + noise + unreachable + distrust * gap * gap
                )
                total[node] += weight * implied
                weights[node] += weight
        for node in range(n):
            start[node] = total[node] / weights[node]
