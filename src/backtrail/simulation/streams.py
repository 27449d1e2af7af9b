"""Random streams for kernels: SplitMix64, whose whole state is one integer.

A stream is an array of one element, so that helpers can advance it in place.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..compiled import inlined
from ..errors import check_count

Stream: TypeAlias = NDArray[np.uint64]

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def stream_seeds(seed: int, count: int, *purpose: int) -> Stream:
    """The first states of `count` independent streams; ``seeds[i : i + 1]`` is a stream.

    Stream ``i`` does not depend on `count`. Another `purpose` gives unrelated streams.
    """
    sequence = np.random.SeedSequence(check_count("seed", seed, least=0), spawn_key=purpose)
    return np.random.PCG64(sequence).random_raw(count)


@inlined
def scramble(state: np.uint64) -> np.uint64:
    """64 random-looking bits that depend only on `state`."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@inlined
def random_bits(stream: Stream) -> np.uint64:
    """The next 64 bits."""
    stream[0] += _GOLDEN
    return scramble(stream[0])


@inlined
def uniform(stream: Stream) -> float:
    """A uniform draw from [0, 1)."""
    return float(np.int64(random_bits(stream) >> np.uint64(11))) * 2.0**-53


@inlined
def below(stream: Stream, stop: int) -> int:
    """A uniform draw from ``range(stop)``."""
    return int(uniform(stream) * stop)


@inlined
def normal(stream: Stream) -> float:
    """A standard normal draw."""
    return math.sqrt(-2 * math.log(1 - uniform(stream))) * math.cos(2 * math.pi * uniform(stream))
