"""The goal of noticing a spread early."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel
from ..parallel import spans, thread_map
from .rehearsal import Cases

_CELLS_A_PART = 1 << 22


@dataclass(frozen=True, eq=False)
class Noticing:
    """How soon some monitors notice each case: a `search.Standing`.

    A case that is never noticed counts as noticed at `penalty`.
    """

    readings: Floats
    penalty: float
    first: Floats

    @classmethod
    def of(cls, cases: Cases) -> Self:
        """Without monitors. Missing a case counts as twice the latest reading of any."""
        latest = cases.readings.max(where=np.isfinite(cases.readings), initial=0)
        penalty = 2 * float(latest) or 1.0
        return cls(cases.readings, penalty, np.full(len(cases.sources), penalty, np.float32))

    def given(self, columns: Ints) -> Self:
        """With just these monitors."""
        return replace(self, first=self.readings.take(columns, axis=1).min(axis=1, initial=self.penalty))

    def adding(self, column: int) -> Self:
        """With one more monitor."""
        return replace(self, first=np.minimum(self.first, self.readings[:, column]))

    def only(self, columns: Ints) -> Self:
        """The same, with fewer monitors to choose from."""
        return replace(self, readings=self.readings.take(columns, axis=1))

    def gains(self, step: int = 1) -> Floats:
        """By how much each monitor would shorten the mean time to notice."""
        cases, width = self.readings.shape
        parts = thread_map(
            lambda span: _savings(self.readings[slice(*span)], self.first[slice(*span)], step),
            spans(cases, _CELLS_A_PART // width + 1),
        )
        return np.sum(parts, axis=0) * step / cases


@kernel
def _savings(readings: Floats, first: Floats, step: int) -> Floats:
    savings = np.zeros(readings.shape[1])
    for case in range(0, len(first), step):
        row, time = readings[case], first[case]
        for column in range(len(savings)):
            savings[column] += time - row[column] if row[column] < time else 0
    return savings
