"""The part of the readings that is used, on a working clock.

The earliest readings carry nearly all the evidence, so time is stopped at one of them and later
arrivals count as silent. The working clock starts at the first reading and is rounded, so that
shifting the user's clock changes no bit of the answer; nor does its unit, if no delay is stated.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...observed import Observed

_GRAIN = 2.0**-16
"""The working clock's resolution, in hops."""

_EXACT_WIDTH = 8 * _GRAIN
"""An exact time is held as a range this narrow, so that every reading is a range."""


@dataclass(frozen=True, eq=False)
class Window:
    """The readings up to the working cut-off.

    Attributes
    ----------
    low, high
        The bounds of each reading in `observed`, on the working clock.
    arrived
        Which readings report an arrival by the cut-off. The others say "not before `low`".
    telling
        The arrived readings that no other reading explains by a direction, earliest first.
    start
        The bounds of the start, if known.
    span
        How long the arrived readings took, leaving out a first one that may be a false alarm.
    zero, unit
        Working time ``x`` is ``zero + unit * x`` on the readings' clock.
    rounding
        The step, on the readings' clock, to which the times were found to be rounded.
    step
        The spacing of the lattice on which discrete delays put all times, or 0.
    """

    observed: Observed
    low: Floats
    high: Floats
    arrived: Bools
    telling: Ints
    cut: float
    as_of: float
    start: tuple[float, float] | None
    span: float
    zero: float
    unit: float
    rounding: float
    step: float

    @property
    def duration(self) -> float:
        """For how long the nodes were read, and so over how long a wrong time may fall."""
        return max(self.as_of, self.cut)

    @property
    def has_times(self) -> bool:
        """Whether any arrived reading has a time."""
        return bool(np.isfinite(self.low[self.arrived]).any())


def open_window(
    observed: Observed,
    start: tuple[float, float] | None,
    count: int,
    unit: float | None,
    hop: float,
    step: float,
) -> Window:
    """Keep the first `count` telling readings, and at most three times as many in all.

    `unit` is the length of the stated spread's unit on the readings' clock, or ``None`` if the speed
    is unknown. In that unit, `hop` is a typical delay and `step` the spacing of discrete delays.
    """
    rounding = 0.0 if step else _rounding(observed, ties=2 if unit else 1, least=5 if unit else 3)
    if rounding:
        observed = _widened(observed, rounding)
    telling = _telling(observed)
    cut = max(observed.as_of, observed.latest[telling].max())
    if len(telling) > count:
        cut = observed.latest[telling[count - 1]]
    if np.count_nonzero(observed.latest <= cut) > 3 * count:
        cut = max(np.partition(observed.latest, 3 * count)[3 * count], observed.latest[telling[0]])
    arrived = observed.latest <= cut
    times = np.sort(observed.times[arrived])
    zero = float(times[0])
    span = cut - (start[0] if start else times[1] if len(times) >= 5 and times[1] < cut else zero)
    low = observed.earliest
    if unit is None:
        # Without a speed, times that all tie or all fall on the cut-off say only who was reached.
        if span == 0 or (start is None and len(times) > 1 and times[0] == times[-1]):
            low, span = np.where(arrived, -np.inf, low), 0.0
        unit, hop = span or cut - zero or 1.0, 1.0
    hop = 2.0 ** round(math.log2(hop))

    def working(time: Floats | float) -> Floats:
        return np.rint((np.asarray(time) - zero) / (unit * hop * _GRAIN)) * (hop * _GRAIN)

    def bounds(low: Floats | float, high: Floats | float) -> tuple[Floats, Floats]:
        low, high = working(low), working(high)
        margin = np.where(low == high, (step or _EXACT_WIDTH * hop) / 2, 0.0)
        return low - margin, high + margin

    def closing(time: float) -> float:
        """With discrete delays, the end of the last step that has begun by `time`."""
        return float((np.floor(working(time) / step + 1e-3) + 0.5) * step if step else working(time))

    low, high = bounds(low, observed.latest)
    low[~observed.reached & (observed.earliest >= observed.as_of)] = closing(observed.as_of)
    first, last = bounds(*start) if start else (np.nan, np.nan)
    return Window(
        observed=observed,
        low=low,
        high=high,
        arrived=arrived,
        telling=telling[arrived[telling]],
        cut=max(closing(cut), float(high[arrived].max())),
        as_of=closing(observed.as_of),
        start=(float(first), float(last)) if start else None,
        span=float(working(zero + span)),
        zero=zero,
        unit=unit,
        rounding=rounding,
        step=step,
    )


def _telling(observed: Observed) -> Ints:
    """The arrivals in the order of time, less those that came from another timed monitor."""
    arrivals = np.flatnonzero(observed.reached)
    unexplained = arrivals[~np.isin(observed.via[arrivals], observed.nodes[observed.timed])]
    arrivals = unexplained if len(unexplained) else arrivals  # Directions that run in a circle.
    return arrivals[np.argsort(observed.latest[arrivals], kind="stable")]


def _rounding(observed: Observed, ties: int, least: int) -> float:
    """The step of a grid that all times lie on, if `ties` among at least `least` times show rounding."""
    earliest, latest = observed.earliest[observed.timed], observed.latest[observed.timed]
    distinct = np.unique(earliest)
    if len(distinct) < 2 or len(earliest) < max(least, len(distinct) + ties):
        return 0.0
    step = float(np.diff(distinct).min())
    places = (distinct - distinct[0]) / step
    on_grid = np.allclose(places, np.rint(places), rtol=0, atol=1e-4)
    return step if on_grid and step > 1.5 * (latest - earliest).max() else 0.0


def _widened(observed: Observed, step: float) -> Observed:
    """Each time as a whole step: the period that a date begins, or that a number is the middle of."""
    numbers = observed.clock.kind == "number"
    earliest = observed.earliest - np.where(observed.timed & numbers, step / 2, 0)
    latest, as_of = np.where(observed.timed, earliest + step, observed.latest), observed.as_of
    if not numbers and as_of <= observed.latest[observed.timed].max():  # It too names a whole period.
        as_of = latest[observed.timed].max()
        earliest[~observed.reached & (earliest >= observed.as_of)] = as_of
    # Arrivals after the last look at the silent nodes would need no explaining.
    latest[observed.timed] = np.minimum(latest[observed.timed], as_of)
    return replace(observed, earliest=earliest, latest=latest, as_of=as_of)
