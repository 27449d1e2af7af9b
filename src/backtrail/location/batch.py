"""Many outbreaks on one network."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Label
from ..clock import plain_time
from ..errors import InputError, check_count
from ..formats import as_network, as_readings
from ..jobs import Where, Workers, run_parts
from ..network import Network
from ..readings import Readings
from ..result import Provenance, Result, label_column
from .located import Located, standings
from .locating import locate

if TYPE_CHECKING:
    import polars as pl

_OF_EACH_OUTBREAK = ("as_of", "unlisted")


def locate_many(
    network: Any,
    outbreaks: Any,
    *,
    top: int = 10,
    weights: str | None = None,
    executor: Workers = None,
    checkpoint: Where = None,
    **options: Any,
) -> "Batch":
    """Locate the source of each of many outbreaks on one network, side by side.

    Each gets the answer that `locate` would give it. One that `locate` refuses, because no monitor
    was reached, say, is reported in `Batch.refused` and does not stop the others.

    Parameters
    ----------
    network, weights
        As for `locate`. The network is prepared once.
    outbreaks
        A mapping from names to readings, as `read_outbreaks` returns, or a list of readings.
    top
        How many candidates to keep for each outbreak.
    executor
        A `concurrent.futures.Executor`, or the address of a Dask scheduler. By default, threads.
    checkpoint
        A file in which to save each finished outbreak, and from which to resume.
    **options
        The other arguments of `locate`, for all outbreaks.

    Examples
    --------
    >>> from backtrail import Spread
    >>> line = Network.from_links([("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")])
    >>> cases = {"May": {"a": 12.0, "e": 12.1}, "June": {"a": 41.0, "e": 43.1}}
    >>> locate_many(line, cases, spread=Spread(delay="normal(1, 0.25)")).best
    {'May': 'c', 'June': 'b'}
    """
    network = as_network(network, weights)
    named = outbreaks if isinstance(outbreaks, Mapping) else dict(enumerate(_listed(outbreaks)))
    if not named:
        raise InputError("There are no outbreaks to locate. Give the readings of at least one.")
    cases = {name: as_readings(readings) for name, readings in named.items()}
    # A wrong label is found now, and not after hours of work.
    observed = [
        case.on(network, skip_unmatched=options.get("skip_unmatched", False)) for case in cases.values()
    ]
    job = _Job(network, check_count("top", top), options)
    records = run_parts(
        _Job.record, job, cases.values(), executor=executor, checkpoint=checkpoint, description="Locating"
    )
    answered = [record for record in records if "refused" not in record]
    if not answered:
        raise InputError(records[0]["refused"])
    settings = {key: value for key, value in answered[0]["settings"].items() if key not in _OF_EACH_OUTBREAK}
    inputs: dict[str, Any] = {"network": network}
    if len({case.origin for case in observed}) == 1 and observed[0].origin:
        inputs["readings"] = observed[0]
    else:
        inputs |= {f"readings {name}": case for name, case in zip(cases, observed, strict=True)}
    provenance = Provenance(options.get("seed", 0), settings, inputs)
    return Batch(job, cases, dict(zip(cases, records, strict=True)), provenance)


def _listed(outbreaks: Any) -> list[Any]:
    if not isinstance(outbreaks, list | tuple | Iterator):
        raise InputError(
            "outbreaks must be a mapping from names to readings, or a list of readings, not a "
            f"{type(outbreaks).__name__}. For a file or a frame with an outbreak column, use read_outbreaks."
        )
    return list(outbreaks)


@dataclass(frozen=True, eq=False)
class _Job:
    network: Network
    top: int
    options: Mapping[str, Any]

    def locate(self, readings: Readings) -> Located:
        return locate(self.network, readings, **self.options)

    def record(self, readings: Readings) -> dict[str, Any]:
        """What is kept of one outbreak: plain values, by node numbers, that can be sent and saved."""
        try:
            found = self.locate(readings)
        except InputError as error:
            return {"refused": str(error)}
        nodes, estimate = found.order[: self.top].copy(), found.estimate
        facts: dict[str, Any] = {"summary": found.summary()}
        if estimate.probabilities is not None:
            facts["credible_set_size"] = len(found.credible_set(0.9))
        if estimate.posterior:
            facts["start"] = plain_time(found.start)
            facts["cannot_tell"] = found.cannot_tell
        return {
            "nodes": nodes,
            "columns": standings(found, nodes),
            "facts": facts,
            "settings": dict(found.provenance.settings),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Batch(Result):
    """The best candidates for the source of each outbreak.

    ``batch[name]`` gives one outbreak's whole `Located`. It is computed again, to the same answer, so
    that a batch needs no memory for outbreaks x nodes.
    """

    _job: _Job
    _cases: Mapping[Any, Readings]
    _records: Mapping[Any, dict[str, Any]]
    provenance: Provenance

    def __len__(self) -> int:
        return len(self._cases)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._cases)

    def __getitem__(self, name: Any) -> Located:
        return self._job.locate(self._cases[name])

    @property
    def network(self) -> Network:
        """The network that was searched."""
        return self._job.network

    @property
    def best(self) -> dict[Any, Label]:
        """The likeliest source of each outbreak that was located."""
        return {name: self.network.labels[record["nodes"][0]] for name, record in self._answered.items()}

    @property
    def refused(self) -> dict[Any, str]:
        """The outbreaks that could not be located, each with the reason."""
        return {name: record["refused"] for name, record in self._records.items() if "refused" in record}

    @property
    def _answered(self) -> dict[Any, dict[str, Any]]:
        return {name: record for name, record in self._records.items() if "refused" not in record}

    def to_frame(self) -> "pl.DataFrame":
        """The candidates of every outbreak, best first. A ``note`` marks a refusal, or a doubt."""
        return self._table(self._job.top)

    def preview(self, rows: int = 10) -> "pl.DataFrame":
        """The best candidate of each of the first outbreaks."""
        table = self._table(1).head(rows).drop("rank")
        return table if table["note"].count() else table.drop("note")

    def _table(self, top: int) -> "pl.DataFrame":
        import polars as pl

        blank = dict.fromkeys(next(iter(self._answered.values()))["columns"], np.full(1, np.nan))
        frames, nodes = [], []
        for name, record in self._records.items():
            doubt = record.get("facts", {}).get("cannot_tell")
            note = record.get("refused") or (doubt and f"Cannot tell: {doubt}")
            columns = {
                key: values[:top].astype(float) for key, values in record.get("columns", blank).items()
            }
            frame = pl.DataFrame(columns, nan_to_null=True)
            frames.append(
                frame.select(pl.lit(str(name)).alias("outbreak"), pl.all(), note=pl.lit(note, pl.String))
            )
            nodes.append(record.get("nodes", [-1])[:top])
        return pl.concat(frames).insert_column(1, label_column("node", self.network, np.concatenate(nodes)))

    def summary(self) -> list[str]:
        """How many outbreaks were located, and which were not."""
        method = self.provenance.settings["method"]
        lines = [f"Located {len(self._answered):,} of {len(self):,} outbreaks, by {method}."]
        if doubts := sum(bool(record["facts"].get("cannot_tell")) for record in self._answered.values()):
            lines.append(f"For {doubts:,} of them the readings cannot tell; see the column 'note'.")
        if refused := self.refused:
            name, reason = next(iter(refused.items()))
            lines.append(f"Not located: {len(refused):,}, of which the first is {name}. {reason}")
        first, *others = (record["facts"]["summary"] for record in self._answered.values())
        return lines + [line for line in first if all(line in summary for summary in others)]

    def _fields(self) -> dict[str, Any]:
        outbreaks = []
        for name, record in self._records.items():
            if "refused" in record:
                outbreaks.append({"outbreak": name, "candidates": [], "refused": record["refused"]})
                continue
            columns = {"node": self.network.labels_of(record["nodes"])}
            columns |= {key: values.tolist() for key, values in record["columns"].items()}
            candidates = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
            outbreaks.append({"outbreak": name, "candidates": candidates, **record["facts"]})
        return {"method": self.provenance.settings["method"], "outbreaks": outbreaks}

    def __repr__(self) -> str:
        return f"<Batch: {self.summary()[0]}>"
