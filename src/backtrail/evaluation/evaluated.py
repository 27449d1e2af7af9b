"""The result of `evaluate`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ..arrays import Floats
from ..errors import InputError, check_choice
from ..network import Network
from ..result import Provenance, Result, label_column
from .intervals import Average, bootstrap, wilson
from .measures import MEASURES, SHARES

if TYPE_CHECKING:
    import polars as pl

_Rows: TypeAlias = Sequence[Mapping[str, Any]]

_BINS = 10
_GROUP = {"method": str, "cutoff": float}
_INTERVAL = {"low": float, "high": float, "cases": int}


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result):
    """How well each method found the source, on the same cases. Intervals are at 95%.

    Attributes
    ----------
    shortlist
        How many nodes count as the top for ``top_accuracy``.
    """

    network: Network
    rows: _Rows
    shortlist: int
    notes: tuple[str, ...]
    provenance: Provenance

    @cached_property
    def methods(self) -> list[str]:
        """The names of the methods, as given."""
        return list(dict.fromkeys(row["method"] for row in self.rows))

    @cached_property
    def cutoffs(self) -> list[float | None]:
        """The cut-off times; ``None`` for the end of the spread, or for cases that state none."""
        return list(dict.fromkeys(row["cutoff"] for row in self.rows))

    @cached_property
    def _groups(self) -> dict[tuple[str, float | None], list[Mapping[str, Any]]]:
        groups: dict[Any, list[Any]] = {
            (method, cut): [] for cut, method in product(self.cutoffs, self.methods)
        }
        for row in self.rows:
            groups[row["method"], row["cutoff"]].append(row)
        return groups

    @cached_property
    def _averages(self) -> dict[tuple[str, float | None], dict[str, Average]]:
        several = any(len(row["sources"]) > 1 for row in self.rows)
        counted = several or not self.provenance.settings["tell_sources"]
        measures = [name for name in MEASURES if name != "f1" or counted]
        return {group: dict(_summarise(rows, measures)) for group, rows in self._groups.items()}

    def value(self, method: str, measure: str = "accuracy", cutoff: float | None = None) -> float:
        """One figure of the tidy table. A sweep needs the `cutoff`."""
        check_choice("method", method, self.methods)
        cutoff = self.cutoffs[0] if cutoff is None and len(self.cutoffs) == 1 else cutoff
        if cutoff not in self.cutoffs:
            raise InputError(f"cutoff must be one of {self.cutoffs}, not {cutoff!r}.")
        averages = self._averages[method, cutoff]
        check_choice(f"A measure of {method}", measure, averages)
        return averages[measure].value

    def to_frame(self) -> "pl.DataFrame":
        """The tidy table: ``method, cutoff, measure, value, low, high, cases``."""
        rows = [
            (*group, name, *average)
            for group, each in self._averages.items()
            for name, average in each.items()
        ]
        return _frame(rows, {**_GROUP, "measure": str, "value": float, **_INTERVAL})

    def preview(self, rows: int | None = None) -> "pl.DataFrame":
        """A row for each method and cut-off, and a column for each measure."""
        table = self.to_frame().pivot("measure", index=list(_GROUP), values="value")
        table = table.select(name for name in (*_GROUP, *MEASURES) if name in table.columns)
        return (table.drop("cutoff") if self.cutoffs == [None] else table).slice(0, rows)

    @cached_property
    def per_case(self) -> "pl.DataFrame":
        """A row for each method on each case: the truth, its best guess, and every measure."""
        columns = {**_GROUP, "case": str, "reached": int, "ties": int}
        columns |= {**dict.fromkeys([*MEASURES.values(), "probability"], float), "refusal": str}
        table = _frame([[row[name] for name in columns] for row in self.rows], columns)
        truth = [row["sources"] for row in self.rows]
        sources = label_column("source", self.network, [nodes[0] for nodes in truth])
        if max(map(len, truth)) > 1:
            names = [["; ".join(map(str, self.network.labels_of(nodes)))] for nodes in truth]
            sources = _frame(names, {"source": str}).to_series()
        best = label_column("best", self.network, [row["best"] for row in self.rows])
        return table.insert_column(3, sources).insert_column(4, best)

    @cached_property
    def errors(self) -> "pl.DataFrame":
        """How far guesses land from the source: ``method, cutoff, hops, share, low, high, cases``.

        Guesses with no path to the source have empty ``hops``.
        """
        farthest = max(len(row["hop_shares"]) for row in self.rows)
        table: list[Sequence[Any]] = []
        for group, rows in self._groups.items():
            shares = np.zeros((len(rows), farthest))
            for case, row in enumerate(rows):
                shares[case, : len(row["hop_shares"])] = row["hop_shares"]
            table += [(*group, hops, *wilson(shares[:, hops])) for hops in range(farthest)]
            if (lost := (1 - shares.sum(axis=1)).round(9)).any():
                table.append((*group, None, *wilson(lost)))
        return _frame(table, {**_GROUP, "hops": int, "share": float, **_INTERVAL})

    @cached_property
    def calibration(self) -> "pl.DataFrame":
        """Whether probabilities are honest: ``method, stated, observed, low, high, cases``.

        Cases of all cut-offs are binned in tenths by the probability stated for the best guess;
        ``observed`` is how often that guess was right.
        """
        table = []
        for method in self.methods:
            rows = [row for row in self.rows if row["method"] == method and row["probability"] is not None]
            stated, right = _column(rows, "probability"), _column(rows, "accuracy")
            bins = np.minimum(stated * _BINS, _BINS - 1).astype(int)
            table += [(method, stated[bins == b].mean(), *wilson(right[bins == b])) for b in np.unique(bins)]
        return _frame(table, {"method": str, "stated": float, "observed": float, **_INTERVAL})

    def compare(self, reference: str, measure: str = "accuracy") -> "pl.DataFrame":
        """Each other method minus `reference`: ``method, cutoff, difference, low, high, cases``.

        The cases are paired, so this shows differences that overlapping intervals would hide.
        """
        check_choice("reference", reference, self.methods)
        check_choice("measure", measure, MEASURES)
        column, table = MEASURES[measure], []
        for (method, cutoff), rows in self._groups.items():
            pairs = zip(rows, self._groups[reference, cutoff], strict=True)
            gaps = [a[column] - b[column] for a, b in pairs if None not in (a[column], b[column])]
            if gaps and method != reference:
                table.append((method, cutoff, *bootstrap(np.array(gaps))))
        return _frame(table, {**_GROUP, "difference": float, **_INTERVAL})

    def summary(self) -> list[str]:
        """Which method did best, on what, and what the methods were told."""
        settings = self.provenance.settings
        kind = "simulated" if "simulated" in settings else "supplied"
        sweep = f" at {len(self.cutoffs)} cut-offs" if len(self.cutoffs) > 1 else ""
        facts = {
            "the spread": settings["spread"] != "unknown",
            "the start time": settings["tell_start"],
            "the number of sources": settings["tell_sources"],
        }
        told = " and ".join(fact for fact, known in facts.items() if known) or "nothing but the readings"
        return [
            self._verdict(),
            f"{settings['cases']:,} {kind} cases{sweep}; the methods were told {told}.",
            f"top_accuracy counts the best {self.shortlist:,} of {self.network.n_nodes:,} nodes.",
            *self._caveats(),
            *self.notes,
            *self.network.notes,
        ]

    def _verdict(self) -> str:
        hits = {
            name: _column([r for r in self.rows if r["method"] == name], "accuracy") for name in self.methods
        }
        best, *others = sorted(hits, key=lambda name: -hits[name].mean())
        value, low, high, _ = wilson(hits[best])
        verdict = f"{best} found the source in {value:.1%} of cases (95%: {low:.1%} to {high:.1%})"
        if not others:
            return f"{verdict}."
        clear = (bootstrap(hits[best] - hits[others[0]]).low or 0) > 0
        relation = "ahead of" if clear else "within sampling error of"
        return f"{verdict}, {relation} {others[0]} at {hits[others[0]].mean():.1%}."

    def _caveats(self) -> Iterator[str]:
        refused = [row for row in self.rows if row["refusal"]]
        for method, count in Counter(row["method"] for row in refused).items():
            reason = next(row["refusal"] for row in refused if row["method"] == method)
            yield f"{method} refused {count:,} of the cases; those count as blind guesses. It said: {reason}"
        if any(sum(row["hop_shares"]) < 1 - 1e-9 for row in self.rows):
            yield "Some guesses have no path to the source; mean_hops leaves them out."

    def _fields(self) -> dict[str, Any]:
        return {
            "measures": self.to_frame().to_dicts(),
            "errors": self.errors.to_dicts(),
            "calibration": self.calibration.to_dicts(),
            "shortlist": self.shortlist,
        }

    def __repr__(self) -> str:
        return f"<Evaluation: {self._verdict()}>"


@dataclass(eq=False)
class CaseTable(Result):
    """An evaluation seen case by case, to show or to save."""

    evaluation: Evaluation

    def __post_init__(self) -> None:
        self.provenance = self.evaluation.provenance

    def to_frame(self) -> "pl.DataFrame":
        """A row for each method on each case."""
        return self.evaluation.per_case

    def summary(self) -> list[str]:
        """That of the whole evaluation."""
        return self.evaluation.summary()

    def _fields(self) -> dict[str, Any]:
        return {"cases": self.to_frame().to_dicts()}


def _column(rows: _Rows, name: str) -> Floats:
    return np.array([row[name] for row in rows if row[name] is not None], float)


def _summarise(rows: _Rows, measures: list[str]) -> Iterator[tuple[str, Average]]:
    for name in measures:
        if not len(values := _column(rows, MEASURES[name])):
            continue
        if name in SHARES:
            yield name, wilson(values)
        else:  # A worker's first case includes loading, which the median ignores.
            yield name, bootstrap(values, np.median if name == "seconds" else np.mean)


def _frame(rows: Sequence[Sequence[Any]], schema: Mapping[str, type]) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(rows, schema=schema, orient="row")
