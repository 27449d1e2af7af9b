"""The terms on which stages 1 and 2 judge a candidate: a grid of settings, and room for wrong readings."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from .scene import Scene
from .travel import Columns, Travel
from .unknowns import FALSE, LAG, SCALE, WRONG_DIRECTION, Regime

_GRID_STEP = 1.5
_TEMPER = 0.7
_WRONG_SILENCE = 0.004

_SLOWER = 0.15
"""A power on the scale for each timed reading, against the bias of `Unknowns.few_routes`."""

SETTING = np.dtype(
    [
        (name, "f8")
        for name in ("scale", "blur", "lag", "lag_variance", "start", "start_variance", "log_prior")
    ]
)
"""One cell of the grid over what needs no new simulation.

`blur` is the relative variance of the scale within the cell. `start` is NaN where the start is free.
"""


class Tolerance(NamedTuple):
    """How much a reading may disagree.

    `wrong` is, for each column, the chance of such a reading whatever the source. `span` and `hop`
    say over how long a wrong time may fall, and no travel time is trusted to better than `least_sd`.
    `hop_sd` is the sd of one typical delay, and `dormancy` is as in `Unknowns`.
    """

    wrong: Floats
    span: float
    hop: float
    least_sd: float
    hop_sd: float
    dormancy: float


def temper_of(columns: Columns) -> float:
    """A power on the likelihood, for the dependence between many readings that a covariance misses."""
    return float(_TEMPER + (1 - _TEMPER) * np.exp(-np.count_nonzero(columns.high < np.inf) / 8))


def tolerance_of(scene: Scene, columns: Columns, regime: Regime) -> Tolerance:
    """How much each column may disagree under `regime`."""
    window, unknowns = scene.window, scene.unknowns
    lenient, faults = unknowns.is_open(FALSE), unknowns.ladders[FALSE]
    false = (faults.values @ faults.chances) ** (
        1 / temper_of(columns)
    )  # Tempering must not make faults cheap.
    # A false time falls anywhere in the whole duration, and a stray arrival within the window.
    stray = regime.stray * np.count_nonzero(window.arrived) / scene.watched
    arrival = false + stray * max(window.duration / (window.span or np.inf), 1)
    # Either names some neighbour, if the reading has a direction.
    senders = np.maximum(np.diff(scene.network.incoming.indptr)[columns.members[columns.indptr[:-1]]], 1)
    arrival = np.where(columns.via >= 0, arrival / senders + lenient * WRONG_DIRECTION, arrival)
    # On a case list a group holds very many nodes, so one missed arrival does not excuse it.
    silence = _WRONG_SILENCE if lenient and not window.observed.case_list else 1e-7
    law = unknowns.laws[regime.shape]
    return Tolerance(
        wrong=np.where(columns.high < np.inf, arrival, silence),
        span=window.duration,
        hop=scene.hop,
        least_sd=0.01 * scene.hop,
        hop_sd=max(law.sd if scene.dynamics.growth else scene.hop * law.sd / law.mean, 0.02 * scene.hop),
        dormancy=unknowns.dormancy,
    )


def list_settings(scene: Scene, columns: Columns, travel: Travel) -> np.ndarray:
    """The settings to try: every scale with every lag and, where no time fixes it, every start."""
    window, unknowns = scene.window, scene.unknowns
    means = travel.mean[columns.high < np.inf]
    reached = np.isfinite(means)
    totals = np.where(reached, means, np.max(means, where=reached, initial=0) + scene.hop).mean(axis=0)
    journey = max(float(np.partition(totals, len(totals) // 100)[len(totals) // 100]), 0.1 * scene.hop)

    scales, blur = unknowns.ladders[SCALE].values, 0.0
    if unknowns.is_open(SCALE):  # Around the speed at which a central node's journeys fill the window.
        scales = np.clip(_GRID_STEP ** np.arange(-6.0, 6) / journey, scales[0], scales[-1])
        blur = np.log(_GRID_STEP) ** 2 / 8
    lags, lag_chances = unknowns.ladders[LAG]
    if unknowns.is_open(LAG):
        rungs, firsts = ([0, 8, 17], [0, 1, 13]) if unknowns.expects_lag else ([0, 14], [0, 1])
        lags, lag_chances = lags[rungs], np.add.reduceat(lag_chances, firsts)
    starts, widths, weights = np.full(1, np.nan), np.zeros(1), np.ones(1)
    if window.start is not None:
        starts, widths = np.full(1, np.mean(window.start)), np.diff(window.start)
    elif not window.has_times:
        edges = np.r_[0, np.geomspace(journey / 6, 6 * max(journey, 2 * scene.hop), 18)]
        widths = weights = np.diff(edges)
        starts = window.cut - edges[1:] + widths / 2

    scale, lag, start = np.indices((len(scales), len(lags), len(starts))).reshape(3, -1)
    settings = np.zeros(len(scale), SETTING)
    settings["scale"], settings["blur"], settings["lag"] = scales[scale], blur, lags[lag]
    settings["lag_variance"] = (lags[lag] * unknowns.lag_law.sd / unknowns.lag_law.mean) ** 2
    settings["start"], settings["start_variance"] = starts[start], widths[start] ** 2 / 8
    settings["log_prior"] = np.log(lag_chances[lag] * weights[start])
    if unknowns.few_routes:
        timed = np.count_nonzero(columns.high - columns.low < np.inf)
        settings["log_prior"] += _SLOWER * timed * np.log(scales[scale])
    return settings
