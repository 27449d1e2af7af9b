"""The result of `simulate`."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Label
from ..errors import InputError, check_count
from ..laws import Law
from ..network import Network
from ..parallel import thread_map
from ..progress import track
from ..readings import Readings
from ..result import Provenance, Result, label_column
from ..spread import Spread
from .ensemble import Ensemble, Purpose
from .monitors import check_monitors, draw_monitors
from .rounds import new_arrivals

if TYPE_CHECKING:
    import polars as pl

_MOST_CELLS = 500_000_000


class History(NamedTuple):
    """One run: the reached nodes in the order of time, when, and from whom (-1 for a source)."""

    nodes: Ints
    times: Floats
    parents: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Runs(Result):
    """Simulated outbreaks, numbered from 0.

    Attributes
    ----------
    sizes
        How many nodes each run reached, its sources included.
    """

    network: Network
    spread: Spread
    sizes: Ints
    ensemble: Ensemble
    provenance: Provenance

    def __len__(self) -> int:
        return len(self.sizes)

    def sources(self, run: int = 0) -> list[Label]:
        """The nodes at which a run began."""
        return self.network.labels_of(self.ensemble.sources_of(np.array(self._checked(run))))

    def arrivals(self, run: int = 0) -> dict[Label, float]:
        """When a run came to each node that it reached, in the order of time."""
        nodes, times, _ = next(self.histories([run]))
        return dict(zip(self.network.labels_of(nodes), times.tolist(), strict=True))

    def parents(self, run: int = 0) -> dict[Label, Label]:
        """Who reached whom: for each node that a run reached, other than a source, where it came from."""
        nodes, _, parents = next(self.histories([run]))
        passed = parents >= 0
        return dict(zip(*map(self.network.labels_of, (nodes[passed], parents[passed])), strict=True))

    def arrival(self, node: Label) -> Floats:
        """When each run came to one node; infinity where it never did."""
        return self._times_at(np.array([self.network.index.require(node)], np.int32))[:, 0]

    @cached_property
    def times(self) -> Floats:
        """All arrival times: a row for each run, and a column for each of ``network.labels``."""
        self._check_room(len(self) * self.network.n_nodes)
        return self._times_at(np.arange(self.network.n_nodes, dtype=np.int32))

    @cached_property
    def reached(self) -> Floats:
        """The share of the runs that reached each of ``network.labels``."""
        counts = np.zeros(self.network.n_nodes)
        for history in self.histories():
            counts[history.nodes] += 1
        return counts / len(self)

    def histories(self, runs: Iterable[int] | None = None) -> Iterator[History]:
        """The given runs, or all, one at a time and by node numbers."""
        numbers = range(len(self)) if runs is None else [self._checked(run) for run in runs]
        room = new_arrivals(self.network.outgoing)
        with track("Tracing runs", len(numbers)) as advance:
            for run in numbers:
                [size] = self.ensemble.play((run, run + 1), room)
                nodes = room.reached[:size].astype(np.int32)
                nodes = nodes[np.argsort(room.times[nodes], kind="stable")]
                advance(1)
                yield History(nodes, room.times[nodes], room.parents[nodes])

    def readings(
        self,
        monitors: Iterable[Label] | float,
        *,
        as_of: float | None = None,
        run: int = 0,
        directions: bool = False,
    ) -> Readings:
        """What monitors would have reported of one run, each after a draw from the spread's `lag`.

        Parameters
        ----------
        monitors
            The watched nodes, or a share of all nodes, such as ``0.1``, drawn once for all runs.
        as_of
            When the monitors are read. By default the horizon, or else when the run is over.
        directions
            Whether a monitor also tells which neighbour the spread came from.
        """
        random = np.random.default_rng([Purpose.MONITORS, self.provenance.seed])
        watched = draw_monitors(self.network, check_monitors(self.network, monitors, as_listed=True), random)
        history = next(self.histories([run]))
        times, parents = np.full(self.network.n_nodes, np.inf), np.full(self.network.n_nodes, -1)
        times[history.nodes] = history.times + self._lags(run, history)
        parents[history.nodes] = history.parents
        end = self._cut_off(as_of, last=float(times[history.nodes].max()))
        labels_of = self.network.labels_of
        reports = [time if time <= end else None for time in times[watched].tolist()]
        told = watched[(times[watched] <= end) & (parents[watched] >= 0) & directions]
        via = dict(zip(labels_of(told), labels_of(parents[told]), strict=True))
        return Readings(dict(zip(labels_of(watched), reports, strict=True)), as_of=end, via=via)

    def arrivals_frame(self) -> "pl.DataFrame":
        """Every arrival of every run: ``run``, ``node``, ``time`` and ``via``."""
        import polars as pl

        self._check_room(4 * int(self.sizes.sum()))
        nodes, times, parents = map(np.concatenate, zip(*self.histories(), strict=True))
        runs = pl.Series("run", np.repeat(np.arange(len(self)), self.sizes))
        node, via = label_column("node", self.network, nodes), label_column("via", self.network, parents)
        return pl.DataFrame([runs, node, pl.Series("time", times), via])

    def to_frame(self) -> "pl.DataFrame":
        """A row for each run: its number, its source if it has just one, and its size."""
        import polars as pl

        runs = np.arange(len(self))
        columns = [pl.Series("run", runs), pl.Series("size", self.sizes)]
        if self.ensemble.sources.shape[1] == 1:
            columns.insert(1, label_column("source", self.network, self.ensemble.sources_of(runs)[:, 0]))
        return pl.DataFrame(columns)

    def summary(self) -> list[str]:
        """How far the runs went, and what was assumed."""
        count, named = self.ensemble.sources.shape[1], self.provenance.settings["source"] is not None
        if count == 1:
            start = str(self.sources()[0]) if named or len(self) == 1 else "a random node"
        else:
            start = f"{count:,} {'given' if named else 'random'} nodes"
        by = f" by time {self.ensemble.horizon:g}" if self.ensemble.horizon < math.inf else ""
        whole = f"of {self.network.n_nodes:,} nodes{by}"
        if len(self) == 1:
            answer = f"One run from {start} reached {self.sizes[0]:,} {whole}."
        else:
            low, high = np.quantile(self.sizes, [0.05, 0.95], method="inverted_cdf")
            answer = (
                f"{len(self):,} runs from {start} reached a mean of {self.sizes.mean():,.1f} {whole} "
                f"(90% of runs: {low:,} to {high:,})."
            )
        stated = {"delay": self.spread.delay_law} | self.spread.to_dict()
        if self.network.weight_meaning:
            stated["weights as"] = self.network.weight_meaning
        assumed = ", ".join(f"{name} {value}" for name, value in stated.items())
        return [answer, f"Assumed: {assumed}.", *self.network.notes]

    def _fields(self) -> dict[str, Any]:
        return {
            "runs": len(self),
            "mean_size": float(self.sizes.mean()),
            "sizes": self.sizes.tolist(),
            "sources": [self.network.labels_of(row) for row in self.ensemble.sources],
        }

    def __repr__(self) -> str:
        return f"<Runs: {self.summary()[0]}>"

    def _checked(self, run: int) -> int:
        if check_count("run", run, least=0) >= len(self):
            raise InputError(f"There is no run {run}: they are numbered from 0 to {len(self) - 1}.")
        return int(run)

    def _check_room(self, cells: int) -> None:
        if cells > _MOST_CELLS:
            raise InputError(
                f"All these arrivals would take {cells * 8 / 1e9:,.0f} GB. Simulate fewer runs, or take "
                "them one at a time with arrivals(run), or one node at a time with arrival(node)."
            )

    def _times_at(self, watched: Ints) -> Floats:
        times = np.empty((len(self), len(watched)))

        def fill(span: tuple[int, int]) -> None:
            self.ensemble.play(span, new_arrivals(self.network.outgoing), watched, times[slice(*span)])

        thread_map(fill, self.ensemble.parts(), "Tracing runs")
        return times

    def _lags(self, run: int, history: History) -> Floats | float:
        if not isinstance(self.spread.lag, Law):
            return 0.0
        random = np.random.default_rng([Purpose.LAGS, run, self.provenance.seed])
        return self.spread.lag.quantile(random.random(len(history.nodes)))

    def _cut_off(self, as_of: float | None, last: float) -> float:
        horizon = self.ensemble.horizon
        if as_of is None:
            return horizon if horizon < math.inf else last
        if not (isinstance(as_of, Real) and 0 <= as_of < math.inf):
            raise InputError(f"as_of must be a time since the start, of at least 0, not {as_of!r}.")
        if as_of > horizon:
            raise InputError(f"as_of ({as_of:g}) is after the horizon ({horizon:g}). Raise the horizon.")
        return float(as_of)
