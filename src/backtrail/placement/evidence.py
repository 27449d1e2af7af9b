"""A quick stand-in for the locator: readings as independent normals, with an unknown start.

Each candidate source keeps three numbers: its score in bits, the mean of its start time, and the
variance of that, its doubt. A reading updates them as a Kalman filter does. All of it is plain
float32 arithmetic, so that LLVM can vectorise the loops that call it.
"""

import numpy as np

from ..arrays import Floats
from ..compiled import inlined, subroutine

_F = np.float32

VAGUE = _F(1e30)
"""The doubt about the start before any arrival."""

_HALF_LOG2_E = _F(0.7213475)


@inlined
def log2(value: np.float32) -> np.float32:
    """The base-2 logarithm of a positive, finite `value`, within 0.0002."""
    bits = _F(value).view(np.int32)
    x = np.int32((bits & 0x7FFFFF) | 0x3F800000).view(np.float32) - _F(1)
    fraction = x * (_F(1.4380676) + x * (_F(-0.6746666) + x * (_F(0.3179700) + x * _F(-0.0813710))))
    return _F(np.int32((bits >> 23) - 127)) + fraction


@inlined
def exp2(power: np.float32) -> np.float32:
    """Two to the `power`, within 0.02%. The power is first brought within 50 of zero."""
    power = _F(-50) if power < _F(-50) else power
    power = _F(50) if power > _F(50) else power
    whole = np.floor(power)
    x = power - whole
    fraction = _F(1) + x * (_F(0.6954244) + x * (_F(0.2263077) + x * _F(0.0782679)))
    return np.int32((np.int32(whole) + 127) << 23).view(np.float32) * fraction


@inlined
def evidence(miss: np.float32, variance: np.float32, reach: np.float32) -> np.float32:
    """The log-likelihood, in bits, of a reading that is `miss` later than expected; infinity if silent."""
    arrived = miss < _F(np.inf)
    precision = _F(1) / variance
    squared = reach * reach * precision if arrived else (_F(1) - reach) * (_F(1) - reach)
    return _F(0.5) * log2(squared) - (_HALF_LOG2_E * miss * miss * precision if arrived else _F(0))


@inlined
def updated(
    start: np.float32, doubt: np.float32, miss: np.float32, variance: np.float32
) -> tuple[np.float32, np.float32]:
    """The start and its doubt, after an arrival that is `miss` later than expected."""
    share = doubt * (_F(1) / (variance + doubt))
    return start + share * miss, share * variance


@subroutine
def weigh_reading(
    reading: np.float32,
    mean: Floats,
    variance: Floats,
    reach: Floats,
    scores: Floats,
    starts: Floats,
    doubts: Floats,
) -> None:
    """Update every node as a candidate, from one monitor's reading and forecast."""
    if reading == np.inf:
        for node in range(len(scores)):
            scores[node] += log2(_F(1) - reach[node])
        return
    for node in range(len(scores)):
        miss = reading - starts[node] - mean[node]
        scores[node] += evidence(miss, variance[node] + doubts[node], reach[node])
        starts[node], doubts[node] = updated(starts[node], doubts[node], miss, variance[node])
