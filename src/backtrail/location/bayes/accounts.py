"""Weighted accounts of how a spread began: what stage 2 and stage 3 both produce."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints


class Accounts(NamedTuple):
    """One row an account.

    Attributes
    ----------
    weights
        Its probability.
    sources
        Its sources, numbered within the region, padded with -1.
    start, start_sd
        When it began, on the working clock, and how uncertain that is within the account.
    values
        A value for each unknown, in the order of `Unknowns.ladders`.
    """

    weights: Floats
    sources: Ints
    start: Floats
    start_sd: Floats
    values: Floats

    @classmethod
    def joined(cls, parts: Sequence["Accounts"]) -> "Accounts":
        """All rows of `parts`."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def rows(self, chosen: np.ndarray) -> "Accounts":
        """The chosen rows."""
        return Accounts(*(column[chosen] for column in self))

    def totalling(self, total: float) -> "Accounts":
        """With the weights scaled to this sum."""
        return self._replace(weights=self.weights * (total / self.weights.sum()))

    @property
    def counts(self) -> Ints:
        """The number of sources in each row."""
        return np.count_nonzero(self.sources >= 0, axis=1)

    def chances(self, n: int, shared: bool = True) -> np.ndarray:
        """Each node's chance of being a source; if `shared`, a row's sources split its weight."""
        weights = self.weights / self.counts if shared else self.weights
        present = self.sources >= 0
        return np.bincount(
            self.sources[present], np.broadcast_to(weights[:, None], present.shape)[present], n
        )

    def draw(self, count: int, rng: np.random.Generator) -> "Accounts":
        """`count` equally likely rows, drawn systematically so that each source gets its fair share."""
        order = np.argsort(self.sources[:, 0], kind="stable")
        running = np.cumsum(self.weights[order])
        drawn = self.rows(
            order[np.searchsorted(running, (np.arange(count) + rng.random()) / count * running[-1])]
        )
        start = drawn.start + drawn.start_sd * np.clip(rng.standard_normal(count), -2, 2)
        return drawn._replace(weights=np.full(count, 1 / count), start=start, start_sd=np.zeros(count))
