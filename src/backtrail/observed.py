"""Readings matched to a network, as the methods read them."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Bools, Floats, Ints
from .clock import Clock
from .origin import Origin


@dataclass(frozen=True, eq=False)
class Observed:
    """Readings matched to a network, as arrays in the order of the nodes.

    Node ``nodes[i]`` was reached between ``earliest[i]`` and ``latest[i]``, from ``via[i]`` unless that
    is -1. An exact time has equal bounds; "on or before" has no lower bound, and a silent node no upper.
    """

    nodes: Ints
    earliest: Floats
    latest: Floats
    via: Ints
    as_of: float
    clock: Clock = Clock()  # noqa: RUF009
    case_list: bool = False
    reporting: float | None = None
    notes: tuple[str, ...] = ()
    origin: Origin | None = None

    @cached_property
    def reached(self) -> Bools:
        """Which readings report an arrival."""
        return np.isfinite(self.latest)

    @cached_property
    def timed(self) -> Bools:
        """Which readings bound an arrival on both sides."""
        return self.reached & np.isfinite(self.earliest)

    @cached_property
    def times(self) -> Floats:
        """One time a reading: the middle of its range, its only bound, or infinity if silent."""
        return (np.where(self.timed, self.earliest, self.latest) + self.latest) / 2

    @property
    def fingerprint(self) -> str:
        """A checksum of the readings, whatever order they were given in."""
        parts = (self.nodes, self.earliest, self.latest, self.via, [self.as_of])
        return hashlib.sha256(np.concatenate(parts).astype("<f8").tobytes()).hexdigest()
