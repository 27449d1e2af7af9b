"""GCN-MSL (Li, Li, Gong, Lei and Yang, Frontiers of Engineering Management, 2025).

The paper's time feature counts from the true start. A model holds one network for that form, used when the
start is given, and another that counts from the earliest reading.
"""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
import torch
from scipy.sparse import diags_array, eye_array
from torch import Tensor, nn

from ....arrays import Floats, Ints
from ....errors import InputError
from ....network import Network
from ...query import Query
from ..card import Card, Epoch
from ..features import hop_table, node_features
from ..samples import Reports, Simulator, check_enough
from ..settings import GcnSettings, Settings
from .fitting import classified, fit
from .layers import Dense, SparseMatrix
from .learner import Learner

_EARLIEST_CUT_OFF = 1.2  # The paper's, in mean delays.
_MOST_CELLS = 10**8  # Of samples x nodes, held in memory.
_SHARE_TOLERANCE = 1.5


def settle(card: Card, simulator: Simulator) -> Settings:
    """The settings, with those that depend on the network filled in."""
    settings = card.settings
    if settings.cut_offs is None:
        latest = simulator.time_to_reach_most()
        settings = replace(settings, cut_offs=(min(_EARLIEST_CUT_OFF * card.mean_delay, latest / 2), latest))
    return replace(settings, samples=settings.samples or min(30_000, _MOST_CELLS // card.n_nodes))


def smoothing_matrix(network: Network, device: torch.device | str = "cpu") -> SparseMatrix:
    """The matrix of the paper's equation 4: links both ways and self-loops, normalised by degree."""
    links = network.matrix()
    links = links.maximum(links.T) + eye_array(network.n_nodes)
    scale = diags_array(links.sum(axis=1) ** -0.5)
    return SparseMatrix((scale @ links @ scale).tocsr(), device)


class Gcn(nn.Module):
    """Graph convolutions, two dense layers for each node, and a softmax over the nodes."""

    def __init__(self, settings: GcnSettings, rng: np.random.Generator) -> None:
        super().__init__()
        inputs = [len(settings.features)] + [settings.width] * (settings.layers - 1)
        self.convolutions = nn.ModuleList(Dense(size, settings.width, rng, gain=2) for size in inputs)
        self.hidden = Dense(settings.width, settings.width, rng, gain=2)
        self.output = Dense(settings.width, 1, rng)
        self._dropout, self._rng = settings.dropout, rng

    def forward(self, smoothing: SparseMatrix, values: Tensor) -> Tensor:
        """From nodes x spreads x features to spreads x nodes. All spreads share one sparse product."""
        n, spreads, _ = values.shape
        values = values.flatten(0, 1)
        for convolution in self.convolutions:
            smoothed = (smoothing @ values.view(n, -1)).view(n * spreads, -1)
            values = self._drop(convolution(smoothed).relu_(), spreads)
        values = self._drop(self.hidden(values).relu_(), spreads)
        return self.output(values).view(n, spreads).T.log_softmax(1)

    def _drop(self, values: Tensor, spreads: int) -> Tensor:
        """Drop a channel at all nodes of a spread. A draw for each node would take most of the training."""
        if not (self.training and self._dropout):
            return values
        kept = self._rng.random(spreads * values.shape[1]) >= self._dropout
        return (values.view(-1, len(kept)) * values.new_tensor(kept / (1 - self._dropout))).view_as(values)


class GcnMsl(Learner):
    """One `Gcn` for a known start, one for an unknown start, or both."""

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        self.settings = cast(GcnSettings, card.settings)
        self.by_start = nn.ModuleDict(
            {
                start: Gcn(self.settings, np.random.default_rng([card.seed, 1, form]))
                for form, start in enumerate(("known", "unknown"))
                if self.settings.start in (start, "either")
            }
        )
        self.uses_start = "known" in self.by_start
        self._tables: tuple[Ints, SparseMatrix] | None = None

    def check(self, query: Query) -> list[str]:
        """Refuse readings without the times that the model needs, and note unfamiliar monitors."""
        observed, card = query.observed, self.card
        if query.start is None and "unknown" not in self.by_start:
            raise InputError("This model needs the start time. Give it, or train with start='either'.")
        notes = []
        if untimed := np.count_nonzero(observed.reached & ~observed.timed):
            notes.append(f"Readings with no earliest time were taken at their latest ({untimed}).")
        if observed.case_list:
            notes.append(
                "This method takes unlisted nodes as unwatched; method='bayes' can use their silence."
            )
        share = len(observed.nodes) / card.n_nodes
        if card.monitors and observed.nodes.tolist() != card.monitors:
            notes.append("These are not the monitors that the model was trained for, so it may be misled.")
        elif not 1 / _SHARE_TOLERANCE < share / card.share < _SHARE_TOLERANCE:
            notes.append(
                f"The readings cover {100 * share:.3g}% of the nodes, but the model was trained for "
                f"{100 * card.share:.3g}%, so it may be misled. List silent monitors too, with an empty time."
            )
        cut_offs = self.settings.cut_offs
        if cut_offs and self._times(query)[1][observed.reached].max() > cut_offs[1] / card.mean_delay:
            notes.append(
                f"The readings run on for longer than any spread that the model saw ({cut_offs[1]:.3g}), so "
                "it may be misled. Train it with later cut_offs."
            )
        return notes

    def _times(self, query: Query) -> tuple[str, Floats]:
        """Which form serves this query, and its time feature for each reading, in mean delays."""
        observed, start = query.observed, query.start if self.uses_start else None
        unit = self.card.mean_delay * observed.clock.per_unit(self.card.spread.get("unit"))
        elapsed = observed.times - (np.mean(start) if start else observed.times.min())
        return "known" if start else "unknown", np.maximum(elapsed / unit, 0)

    def _scores(self, query: Query) -> Tensor:
        if self._tables is None:
            self._tables = hop_table(query.network), smoothing_matrix(query.network)
        times = np.full((1, self.card.n_nodes), np.nan, np.float32)
        start, times[0, query.observed.nodes] = self._times(query)
        return self._outputs(start, *self._tables, times)[0]

    def _outputs(self, start: str, hops: Ints, smoothing: SparseMatrix, times: Floats) -> Tensor:
        features = torch.from_numpy(node_features(hops, times, self.settings.features))
        return self.by_start[start](smoothing, features.to(smoothing.values.device))

    def _learn(self, simulator: Simulator, device: torch.device) -> list[Epoch]:
        settings = self.settings
        parts = simulator.run(cast(int, settings.samples), settings.cut_offs, self._watch)
        sources, times = (np.concatenate(part) for part in zip(*parts, strict=True))
        check_enough(len(sources))
        hops, smoothing = hop_table(simulator.network), smoothing_matrix(simulator.network, device)

        def judge(start: str, samples: Ints) -> tuple[Tensor, Tensor]:
            origin = 0 if start == "known" else np.nanmin(times[samples], axis=1, keepdims=True)
            return classified(
                self._outputs(start, hops, smoothing, times[samples] - origin), sources[samples]
            )

        history = []
        for start, gcn in self.by_start.items():
            rng = np.random.default_rng([self.card.seed, 2])  # Both forms get the same split.
            history += fit(f"start {start}", gcn, partial(judge, start), len(sources), settings, rng)
        return history

    def _watch(self, reports: Reports, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """The sources of the spreads that reached a monitor, and their times, with NaN where none watches."""
        card = self.card
        watched = np.zeros(reports.times.shape, dtype=bool)
        watched[:, card.monitors or slice(round(card.share * card.n_nodes))] = True
        if not card.monitors:
            rng.permuted(watched, axis=1, out=watched)
        times = np.where(watched, reports.times / card.mean_delay, np.nan)
        seen = np.isfinite(times).any(axis=1)
        return reports.sources[seen], times[seen]


build = GcnMsl
