"""From `Dynamics` to random delays. Every simulator draws through these."""

import math

import numpy as np

from ..arrays import Floats
from ..compiled import inlined
from ..laws import CELLS
from ..spread import Dynamics
from .streams import Stream, uniform


@inlined
def quantile(table: Floats, step: float, level: float) -> float:
    """The quantile of a law, from its `Law.quantiles` and `Law.step`, at a level in [0, 1)."""
    row = 0
    position = level * CELLS
    if position >= CELLS - 1:
        row = 1
        position = (position - (CELLS - 1)) * CELLS
    cell = min(int(position), CELLS - 1)
    value = table[row, cell] + (position - cell) * (table[row, cell + 1] - table[row, cell])
    return np.rint(value / step) * step if step > 0 else value


@inlined
def arc_chance(dynamics: Dynamics, arc: int) -> float:
    """The chance that one attempt along `arc` succeeds."""
    return dynamics.transmission * dynamics.chance[arc] if len(dynamics.chance) else dynamics.transmission


@inlined
def attempt_time(dynamics: Dynamics, arc: int, level: float) -> float:
    """The quantile at `level` of the time that one attempt along `arc` takes."""
    delay = quantile(dynamics.delay, dynamics.step, level)
    if len(dynamics.stretch):
        delay *= dynamics.stretch[arc]
    return dynamics.growth * math.log1p(delay) if dynamics.growth > 0 else delay


@inlined
def draw_period(dynamics: Dynamics, stream: Stream) -> float:
    """How long a node can transmit."""
    if len(dynamics.infectious) == 0:
        return math.inf
    return quantile(dynamics.infectious, dynamics.infectious_step, uniform(stream))


@inlined
def draw_delay(dynamics: Dynamics, arc: int, period: float, stream: Stream) -> float:
    """The delay along `arc`, or infinity if it does not transmit within `period`."""
    chance = arc_chance(dynamics, arc)
    level = uniform(stream)
    delay = 0.0
    while level >= chance:
        if not dynamics.repeated or chance == 0 or delay > period:
            return math.inf
        delay += attempt_time(dynamics, arc, uniform(stream))
        level = uniform(stream)
    delay += attempt_time(dynamics, arc, level / chance)  # Given success, this is uniform again.
    return delay if delay <= period else math.inf
