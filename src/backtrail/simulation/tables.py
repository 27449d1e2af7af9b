"""The details of simulated runs, as results that can be shown and saved."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Label
from ..result import Provenance, Result
from .runs import Runs

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class RunTable(Result):
    """A table drawn from `runs`, which JSON holds under `name`."""

    runs: Runs
    name: str
    frame: "pl.DataFrame"
    provenance: Provenance
    notes: tuple[str, ...] = ()

    def to_frame(self) -> "pl.DataFrame":
        """The table."""
        return self.frame

    def summary(self) -> list[str]:
        """The summary of the runs, and how to read the table."""
        return [*self.runs.summary(), *self.notes]

    def _fields(self) -> dict[str, Any]:
        return self.runs._fields() | {self.name: self.frame.to_dicts()}


def arrivals_table(runs: Runs) -> RunTable:
    """Every arrival of every run."""
    return RunTable(runs, "arrivals", runs.arrivals_frame(), runs.provenance)


def readings_table(
    runs: Runs, monitors: Iterable[Label] | float, *, as_of: float | None = None, directions: bool = False
) -> RunTable:
    """`Runs.readings` as a readings file holds them; several runs are told apart by ``outbreak``."""
    import polars as pl

    frames, end = [], 0.0
    for run in range(len(runs)):
        readings = runs.readings(monitors, as_of=as_of, run=run, directions=directions)
        columns = [
            pl.Series("node", map(str, readings.labels), pl.String),
            pl.Series(
                "time", np.where(np.isfinite(readings.latest), readings.latest, np.nan), nan_to_null=True
            ),
        ]
        if directions:
            via = [str(readings.via[node]) if node in readings.via else None for node in readings.labels]
            columns.append(pl.Series("via", via, pl.String))
        if len(runs) > 1:
            columns.append(pl.Series("outbreak", np.full(len(readings), run)))
        frames.append(pl.DataFrame(columns))
        end = max(end, readings.as_of)
    settings = {**runs.provenance.settings, "as_of": end, "directions": directions}
    note = f"An empty time means not reached. To locate from these readings, give --as-of {end!r}."
    return RunTable(runs, "readings", pl.concat(frames), replace(runs.provenance, settings=settings), (note,))
