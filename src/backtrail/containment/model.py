"""What the searches ask of a way to sample outbreaks."""

import math
from abc import ABC, abstractmethod

import numpy as np

from ..arrays import Bools, Floats
from ..parallel import spans, thread_map
from ..simulation.streams import Stream, stream_seeds
from .cuts import STEPS_A_CALL

CALIBRATING, CHOOSING, COMPARING, CHECKING = range(400, 404)
"""Purposes of random streams. Each has its own, so a plan is never checked on what chose it."""

_MOST_SAMPLES = 100_000


class Model(ABC):
    """Outbreaks on a network with only some links live.

    A sample is a function of its seed, link by link, so that two plans meet the same luck.

    Attributes
    ----------
    cost
        About how many steps one sample takes. A step is about the time it takes to look at a link.
    batch
        Samples are best asked for in multiples of this.
    """

    cost: float
    batch = 1

    @abstractmethod
    def _outcomes(self, live: Bools, seeds: Stream) -> Floats:
        """One outcome for each seed."""

    @abstractmethod
    def _worth(self, live: Bools, seeds: Stream) -> Floats:
        """`worth`, summed over the seeds."""

    def outcomes(self, live: Bools, seeds: Stream) -> Floats:
        """The size, or the time, of the outbreak that each seed gives."""
        return np.concatenate(thread_map(lambda part: self._outcomes(live, part), self._parts(seeds)))

    def worth(self, live: Bools, seeds: Stream) -> Floats:
        """What each link adds to an outbreak, if it is live, or would add, if it is cut."""
        total, parts = np.zeros(len(live)), self._parts(seeds)
        for first, stop in spans(len(parts), 16):  # A few at a time, as each is as long as the network.
            for found in thread_map(lambda part: self._worth(live, part), parts[first:stop]):
                total += found
        total /= len(seeds)
        return total

    def seeds(self, steps: float, seed: int, *purpose: int, least: int = 2) -> Stream:
        """The seeds of as many samples as fit in `steps`."""
        count = min(max(int(steps / self.cost), least), _MOST_SAMPLES)
        return stream_seeds(seed, count - count % self.batch if count > self.batch else count, *purpose)

    def _parts(self, seeds: Stream) -> list[Stream]:
        size = min(STEPS_A_CALL / self.cost, len(seeds) / 2)
        size = self.batch * math.ceil(size / self.batch)
        return [seeds[first:stop] for first, stop in spans(len(seeds), size)]
