"""The result of `locate`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, Ints, Label
from ..clock import Time, plain_time
from ..errors import InputError, check_count, check_share
from ..network import Network
from ..origin import some
from ..result import Provenance, Result, label_column
from ..spread import Spread
from .query import Estimate, Interval, Posterior, Query

if TYPE_CHECKING:
    import polars as pl

_TIE = 1e-9
_MOST_IN_JSON = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Located(Result):
    """Every node, ranked as the source of a spread."""

    query: Query
    method: str
    estimate: Estimate
    provenance: Provenance

    @property
    def network(self) -> Network:
        """The network that was searched."""
        return self.query.network

    @cached_property
    def order(self) -> Ints:
        """The numbers of all nodes, best first."""
        return np.argsort(-self.estimate.scores, kind="stable")

    @cached_property
    def ranks(self) -> Floats:
        """The rank of each numbered node, from 1. Tied nodes share the middle rank."""
        scores = self.estimate.scores[self.order]
        firsts = np.flatnonzero(np.r_[True, ~np.isclose(scores[1:], scores[:-1], rtol=_TIE, atol=0)])
        sizes = np.diff(np.r_[firsts, len(scores)])
        ranks = np.empty(len(scores))
        ranks[self.order] = np.repeat(firsts + (sizes + 1) / 2, sizes)
        return ranks

    @property
    def best(self) -> Label:
        """The likeliest source. See `tied` for others that are as likely."""
        return self.network.labels[int(np.argmax(self.estimate.scores))]

    @property
    def tied(self) -> list[Label]:
        """The nodes that share first place."""
        return self.network.labels_of(np.flatnonzero(self.ranks == self.ranks.min()))

    def top(self, count: int = 5) -> list[Label]:
        """The `count` likeliest sources, best first."""
        return self.network.labels_of(self.order[: check_count("count", count)])

    def rank(self, node: Label) -> float:
        """The rank of a node, from 1. Tied nodes share the middle rank."""
        return float(self.ranks[self.network.index.require(node)])

    def score(self, node: Label) -> float:
        """The method's own score for a node; larger is likelier."""
        return float(self.estimate.scores[self.network.index.require(node)])

    @property
    def probabilities(self) -> Floats:
        """The chance that each numbered node is a source. They add up to the number of sources."""
        if self.estimate.probabilities is None:
            raise InputError(
                f"The method {self.method} gives scores, not probabilities. Use rank, or method='bayes'."
            )
        return self.estimate.probabilities

    def probability(self, node: Label) -> float:
        """The chance that a node is the source, or one of them."""
        return float(self.probabilities[self.network.index.require(node)])

    def credible_set(self, level: float = 0.9) -> list[Label]:
        """The shortest list of nodes that holds the source with probability `level`, with any ties."""
        level = check_share("level", level)
        running = np.cumsum(self.probabilities[self.order])
        last = self.order[np.searchsorted(running, (level - _TIE) * running[-1])]
        return self.network.labels_of(self.order[: np.count_nonzero(self.ranks <= self.ranks[last])])

    @property
    def sources(self) -> list[Label]:
        """The likeliest set of sources."""
        named = self.estimate.sources
        return [self.best] if named is None else self.network.labels_of(named)

    @property
    def posterior(self) -> Posterior:
        """All that a Bayesian method learned besides the source, by node numbers."""
        if self.estimate.posterior is None:
            raise InputError(f"The method {self.method} only ranks the nodes. For this, use method='bayes'.")
        return self.estimate.posterior

    @property
    def start(self) -> Time:
        """When the spread began: the median, as the kind of time that the readings use."""
        return self.query.observed.clock.time(self.posterior.start.median)

    @property
    def start_interval(self) -> tuple[Time, Time]:
        """The range that holds the start with probability 0.9."""
        clock, start = self.query.observed.clock, self.posterior.start
        return clock.time(start.low), clock.time(start.high)

    @property
    def spread(self) -> Spread:
        """The spread as stated or inferred, with its times on the readings' clock."""
        return self.posterior.spread

    @property
    def parameters(self) -> Mapping[str, Interval]:
        """What was inferred about the spread, with 90% intervals. With dates, times are in days."""
        return self.posterior.parameters

    @property
    def source_counts(self) -> Mapping[int, float]:
        """The probability of each number of sources."""
        return self.posterior.source_counts

    @property
    def shortlists(self) -> list[dict[Label, float]]:
        """For each of the likeliest number of sources, its candidates with their probabilities."""
        return [
            dict(zip(self.network.labels_of(nodes), chances.tolist(), strict=True))
            for nodes, chances in self.posterior.shortlists
        ]

    @property
    def suspect_readings(self) -> dict[Label, float]:
        """The readings that are more likely wrong than right, with that chance, worst first."""
        doubts, worst = self.posterior.doubts, self.posterior.suspects
        labels = self.network.labels_of(self.query.observed.nodes[worst])
        return dict(zip(labels, doubts[worst].tolist(), strict=True))

    @property
    def cannot_tell(self) -> str | None:
        """Why the readings do not settle the question, if they do not."""
        return self.posterior.cannot_tell

    @cached_property
    def reached(self) -> Floats:
        """The chance that each numbered node has been reached by ``as_of``."""
        histories = self.posterior.histories
        return np.bincount(histories.nodes, minlength=self.network.n_nodes) / (len(histories.indptr) - 1)

    def reached_probability(self, node: Label) -> float:
        """The chance that a node has been reached by ``as_of``."""
        return float(self.reached[self.network.index.require(node)])

    @property
    def notes(self) -> list[str]:
        """What the method assumed, and what was assumed or left out in reading the inputs."""
        return [*self.estimate.notes, *self.network.notes, *self.query.observed.notes]

    def _table(self, nodes: Ints, columns: Mapping[str, Floats]) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame({"node": label_column("node", self.network, nodes), **columns})

    def to_frame(self) -> "pl.DataFrame":
        """Every node, best first: its rank, its probability or score, and its chance of being reached."""
        reached = {"reached": self.reached[self.order]} if self.estimate.posterior else {}
        return self._table(self.order, standings(self, self.order) | reached)

    def preview(self, rows: int = 10) -> "pl.DataFrame":
        """The best few nodes that are possible at all."""
        nodes = self.order[:rows]
        least = -np.inf if self.estimate.probabilities is None else 0.0
        nodes = nodes[self.estimate.scores[nodes] > least]
        return self._table(nodes, standings(self, nodes))

    def summary(self) -> list[str]:
        """The answer, how sure it is, when the spread began, and what was assumed."""
        posterior = self.estimate.posterior
        lines = [f"Cannot tell: {posterior.cannot_tell}"] if posterior and posterior.cannot_tell else []
        lines += self._answer()
        if posterior:
            text, start = self.query.observed.clock.text, posterior.start
            if self.query.start is None:
                lines.append(
                    f"It began about {text(start.median)} (90%: {text(start.low)} to {text(start.high)})."
                )
            if suspects := self.suspect_readings:
                lines.append(f"Readings that look wrong: {_names(suspects)}.")
        return lines + self.notes

    def _answer(self) -> list[str]:
        if self.estimate.probabilities is None:
            caveat = f"The method {self.method} gives scores, not probabilities."
            if len(self.sources) > 1:
                return [f"The best-scoring sources are {_names(self.sources)}.", caveat]
            if len(self.tied) > 1:
                return [f"{len(self.tied):,} nodes tie for first place: {_names(self.tied)}.", caveat]
            return [f"The best-scoring source is {self.best}.", caveat]
        if len(self.sources) > 1:
            count = len(self.sources)
            each = [f"{node} ({_percent(self.probability(node))})" for node in self.sources]
            known = self.query.sources == count
            chance = "" if known else f" (probability {_percent(self.source_counts[count])})"
            return [
                f"The readings point to {count} sources{chance}.",
                f"The likeliest are {', '.join(each)}.",
            ]
        chance, size = _percent(self.probability(self.best)), len(self.credible_set(0.9))
        if len(self.tied) > 1:
            tied = self.tied
            answer = f"{len(tied):,} nodes tie as the likeliest source, at {chance} each: {_names(tied)}."
        else:
            answer = f"The likeliest source is {self.best}, with probability {chance}."
        return [answer] if size == 1 else [answer, f"With probability 90% it is among the top {size:,}."]

    def _fields(self) -> dict[str, Any]:
        nodes = self.order[:_MOST_IN_JSON]
        columns = {name: values.tolist() for name, values in standings(self, nodes).items()}
        candidates = [
            {"node": label, **{name: x[i] if np.isfinite(x[i]) else None for name, x in columns.items()}}
            for i, label in enumerate(self.network.labels_of(nodes))
        ]
        fields = {"method": self.method, "candidates": candidates, "tied": self.tied[:_MOST_IN_JSON]}
        fields["sources"] = self.sources
        if self.estimate.probabilities is not None:
            fields["credible_set"] = self.credible_set(0.9)
        if self.estimate.posterior is None:
            return fields
        start = map(plain_time, (self.start, *self.start_interval))
        return fields | {
            "start": dict(zip(Interval._fields, start, strict=True)),
            "parameters": {name: value._asdict() for name, value in self.parameters.items()},
            "source_counts": {str(count): chance for count, chance in self.source_counts.items()},
            "shortlists": [_records(shortlist) for shortlist in self.shortlists],
            "suspect_readings": _records(self.suspect_readings),
            "cannot_tell": self.cannot_tell,
        }

    def __repr__(self) -> str:
        return f"<Located by {self.method}: {self._answer()[0]}>"


def standings(found: Located, nodes: Ints) -> dict[str, Floats]:
    """The rank of each of the numbered nodes, and its probability or else its score."""
    if found.estimate.probabilities is None:
        return {"rank": found.ranks[nodes], "score": found.estimate.scores[nodes]}
    return {"rank": found.ranks[nodes], "probability": found.probabilities[nodes]}


def _records(chances: Mapping[Label, float]) -> list[dict[str, Any]]:
    return [{"node": node, "probability": chance} for node, chance in chances.items()]


def _names(labels: Iterable[Label]) -> str:
    return some([str(label) for label in labels])


def _percent(chance: float) -> str:
    """A chance within a sentence, to two digits and without an exponent.

    Examples
    --------
    >>> [_percent(chance) for chance in (0.995, 0.5, 0.0314, 2.5e-7)]
    ['over 99%', '50%', '3.1%', '0.000025%']
    """
    digits = np.format_float_positional(100 * chance, precision=2, unique=False, fractional=False, trim="-")
    return "over 99%" if chance >= 0.995 else f"{digits}%"
