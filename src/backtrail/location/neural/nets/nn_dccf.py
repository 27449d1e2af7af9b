"""NN-DCCF (Yang, Liu, Zhang and Yao, PLoS ONE 18(5): e0285563, 2023).

With ``literal=True`` this follows the paper's text. By default it departs in three ways, which let it learn
from far fewer spreads: a path begins at the node that informed its area; the first dense layer has one set
of weights for all paths, scaled by the rank of their area; and the encoder goes on learning with it.
"""

from dataclasses import replace
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from ....arrays import Floats, Ints
from ....errors import InputError
from ....parallel import spans
from ...query import Query
from ..card import Card, Epoch
from ..paths import PathTable, find_paths, nodes_of
from ..samples import Reports, Simulator, check_enough
from ..settings import DccfSettings, Settings
from .autoencoder import Encoder, pretrain
from .fitting import classified, fit
from .layers import Dense, SparseMatrix, random_weights
from .learner import Learner

_SAMPLES_A_NODE = 200
_LEAST_SAMPLES = 30_000
_MOST_PATHS = 2 * 10**8  # Of all samples together, held in memory.
_MOST_DRAWN = 30_000  # Paths for the auto-encoder.
_MOST_WEIGHTS = 10**8


def settle(card: Card, simulator: Simulator) -> Settings:
    """The settings, with those that depend on the network filled in."""
    settings = cast(DccfSettings, card.settings)
    inputs = len(card.areas) * settings.paths * settings.path_length * settings.code
    if settings.literal and inputs * settings.width > _MOST_WEIGHTS:
        raise InputError(
            f"The literal nn-dccf is too large for {len(card.areas):,} observation areas. Give fewer "
            "monitors, or leave out literal."
        )
    paths = sum(min(len(area), settings.paths) for area in card.areas)
    samples = min(max(_SAMPLES_A_NODE * card.n_nodes, _LEAST_SAMPLES), _MOST_PATHS // paths)
    return replace(settings, samples=settings.samples or samples)


class PaddedLayer(nn.Module):
    """The paper's first layer: dense, on the areas x paths x path_length x code of its Algorithm 2."""

    def __init__(self, n_areas: int, settings: DccfSettings, rng: np.random.Generator) -> None:
        super().__init__()
        self._paths = settings.paths
        self.dense = Dense(
            n_areas * settings.paths * settings.path_length * settings.code, settings.width, rng
        )

    def forward(self, rows: Any, codes: Tensor) -> Tensor:
        """From the rows of a `PathTable`, and a code for each of its columns, to spreads x width."""
        slots = np.zeros((rows.shape[0], self._paths), np.int64)  # Column 0 is the empty path.
        slots[np.arange(self._paths) < np.diff(rows.indptr)[:, None]] = rows.indices
        padded = codes.index_select(0, torch.as_tensor(slots.ravel(), device=codes.device))
        return self.dense(padded.view(-1, self.dense.weight.shape[1]))


class SharedLayer(nn.Module):
    """A `PaddedLayer` whose weights are the same for every path, but for a scale for each rank of area."""

    def __init__(self, n_areas: int, settings: DccfSettings, rng: np.random.Generator) -> None:
        super().__init__()
        inputs = settings.path_length * settings.code
        self.weight = random_weights(rng, inputs, settings.width, inputs**-0.5)
        self.scales = nn.Parameter(torch.linspace(1, 1 / n_areas, n_areas)[:, None].repeat(1, settings.width))

    def forward(self, rows: Any, codes: Tensor) -> Tensor:
        """As `PaddedLayer.forward`."""
        areas = SparseMatrix(rows, codes.device) @ (codes @ self.weight)
        return (areas.view(-1, *self.scales.shape) * self.scales).sum(1)


class NnDccf(Learner):
    """The encoder of paths, and the classifier: two dense layers with batch normalisation."""

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        self.settings = settings = cast(DccfSettings, card.settings)
        rng = np.random.default_rng([card.seed, 1])
        self.encoder = Encoder(card.n_nodes, settings.code, rng)
        self.first = (PaddedLayer if settings.literal else SharedLayer)(len(card.areas), settings, rng)
        self.normalise = nn.BatchNorm1d(settings.width)
        self.output = Dense(settings.width, card.n_nodes, rng)
        self._indptr = np.cumsum([0, *map(len, card.areas)])
        self._members = np.concatenate(card.areas).astype(np.int32)

    def check(self, query: Query) -> list[str]:
        """Refuse readings from other monitors, or without directions."""
        observed, monitors = query.observed, self.card.monitors
        faults = {
            "is not one of them": np.setdiff1d(observed.nodes, monitors),
            "has no reading": np.setdiff1d([] if observed.case_list else monitors, observed.nodes),
        }
        for fault, nodes in faults.items():
            if len(nodes):
                raise InputError(
                    f"This nn-dccf model serves only the {len(monitors):,} monitors that it was trained for, "
                    f"and {query.network.labels[nodes[0]]!r} {fault}. List exactly those (model.monitors), "
                    "the silent ones with an empty time, or train a model for these."
                )
        lacking = np.count_nonzero(observed.reached & (observed.via < 0))
        if lacking > 1 and lacking == np.count_nonzero(observed.reached):
            raise InputError(
                "nn-dccf needs the neighbour that informed each monitor, and the readings have no via. "
                "Add it, or use gcn-msl or bayes."
            )
        return (
            [f"Reached monitors that have no via may mislead the model ({lacking})."] if lacking > 1 else []
        )

    def _scores(self, query: Query) -> Tensor:
        observed = query.observed
        times = np.full((1, self.card.n_nodes), np.inf, np.float32)
        via = np.full(times.shape, -1, np.int32)
        times[0, observed.nodes], via[0, observed.nodes] = observed.times - observed.times.min(), observed.via
        table = self._table(times, via)
        return self._classify(table.rows, self._encode(table.paths))[0]

    def _table(self, times: Floats, via: Ints) -> PathTable:
        settings = self.settings
        sizes = settings.path_length, settings.paths
        return PathTable.of(find_paths(self._indptr, self._members, times, via, *sizes, not settings.literal))

    def _encode(self, paths: Ints) -> Tensor:
        """One row for each path: the vectors of its nodes, end to end."""
        steps = nodes_of(paths, self.card.n_nodes, self.settings.path_length).T
        return self.encoder(torch.as_tensor(steps, device=self.output.bias.device)).transpose(0, 1).flatten(1)

    def _classify(self, rows: Any, codes: Tensor) -> Tensor:
        return self.output(self.normalise(self.first(rows, codes)).relu()).log_softmax(1)

    def _learn(self, simulator: Simulator, device: torch.device) -> list[Epoch]:
        settings = self.settings
        parts = simulator.run(cast(int, settings.samples), settings.cut_offs, self._watch)
        sources = np.concatenate([sources for sources, _ in parts])
        check_enough(len(sources))
        table = PathTable.joined([table for _, table in parts])
        del parts
        drawn = min(cast(int, settings.samples) // 4, _MOST_DRAWN)
        history = pretrain(self.encoder, simulator.network, drawn, simulator.rng)
        if settings.literal:
            with torch.no_grad():
                codes = torch.cat([self._encode(table.paths[a:b]) for a, b in spans(len(table.paths), 4096)])

        def judge(samples: Ints) -> tuple[Tensor, Tensor]:
            batch = table.select(samples, len(self.card.areas))
            if settings.literal:
                return classified(self._classify(batch.rows, codes), sources[samples])
            batch = batch.compacted()
            return classified(self._classify(batch.rows, self._encode(batch.paths)), sources[samples])

        return history + fit("classifier", self, judge, len(sources), settings, simulator.rng)

    def _watch(self, reports: Reports, rng: np.random.Generator) -> tuple[Ints, PathTable]:
        """The sources and the paths of the spreads that reached a monitor."""
        seen = np.isfinite(reports.times[:, self.card.monitors]).any(axis=1)
        return reports.sources[seen], self._table(reports.times[seen], reports.via[seen])


build = NnDccf
