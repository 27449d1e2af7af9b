"""A trained model: the result of `train`, and a method for `locate`."""

from dataclasses import asdict, dataclass
from itertools import groupby
from os import PathLike
from typing import TYPE_CHECKING, Any

from ...arrays import Label
from ...errors import InputError
from ...result import Provenance, Result
from ..query import Estimate, Query
from ..unused import unused_notes
from .card import Card, Epoch, best_epoch
from .extra import nets, require_extra
from .files import damaged, read_model, write_model
from .settings import settings_for

if TYPE_CHECKING:
    import polars as pl

    from .nets.learner import Learner


@dataclass(frozen=True, eq=False, repr=False)
class Model(Result):
    """A neural locator for one network. Give it to `locate` or `evaluate` as a method."""

    card: Card
    history: list[Epoch]
    learner: "Learner"
    provenance: Provenance

    @property
    def name(self) -> str:
        """The method, ``"gcn-msl"`` or ``"nn-dccf"``."""
        return self.card.method

    @property
    def settings(self) -> dict[str, Any]:
        """All the settings that it was trained with."""
        return asdict(self.card.settings)

    @property
    def monitors(self) -> list[Label] | None:
        """The monitors that it was trained for; ``None`` if they were drawn afresh for each spread."""
        return list(self.card.monitor_labels) or None

    def locate(self, query: Query) -> Estimate:
        """Score every node by the logarithm of its softmax output, which is not a probability."""
        card, network = self.card, query.network
        if network.fingerprint != card.fingerprint:
            alike = (network.n_nodes, network.n_links) == (card.n_nodes, card.n_links)
            difference = "other links, labels, direction or weights" if alike else _size(network)
            raise InputError(
                f"This {self.name} model was trained on another network, of {_size(card)}; this one has "
                f"{difference}. Give the network as it was read for training, or train a model for this one."
            )
        if not query.observed.timed.any():
            raise InputError(f"{self.name} needs arrival times. For a snapshot use method='bayes'.")
        notes = [f"The model assumes the spread that it was trained on: {self._spread()}."]
        if query.spread is not None and query.spread.to_dict() != card.spread:
            notes.append("The stated spread differs from that, and was not used.")
        notes += self.learner.check(query)
        notes += unused_notes(query, ["start"] if self.learner.uses_start else [])
        return Estimate(self.learner.scores(query), notes=tuple(notes))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model atomically as safetensors, for `load_model`."""
        about = {"card": self._plain_card(), "history": self.history}
        write_model(path, about, self.learner.weights(), self.provenance.files)

    def to_frame(self) -> "pl.DataFrame":
        """The losses and the validation accuracy after each epoch."""
        import polars as pl

        return pl.DataFrame(self.history, schema=list(Epoch._fields), orient="row")

    def preview(self, rows: int = 10) -> "pl.DataFrame":
        """The epoch that was kept from each stage."""
        kept = [best_epoch(epochs) for _, epochs in groupby(self.history, lambda epoch: epoch.stage)]
        return self.to_frame().filter([epoch in kept for epoch in self.history])

    def summary(self) -> list[str]:
        """What the model is for, and what it was trained on."""
        card = self.card
        if not card.monitors:
            watched = f"a random {100 * card.share:.3g}% of the nodes, drawn afresh for each spread"
        else:
            areas = f" in {len(card.areas):,} observation areas" if card.areas else ""
            watched = f"{len(card.monitors):,} fixed nodes{areas}"
        cut_offs = card.settings.cut_offs
        read = (
            "at their end" if cut_offs is None else f"{cut_offs[0]:.3g} to {cut_offs[1]:.3g} after they began"
        )
        return [
            f"A model of {self.name} for one network of {_size(card)}.",
            f"It was trained on {card.settings.samples:,} simulated spreads ({self._spread()}), read {read}.",
            f"The monitors were {watched}.",
        ]

    def _spread(self) -> str:
        stated = {"delay": "exponential(1)"} | self.card.spread
        if stated.get("transmission") == "unknown":
            stated["transmission"] = "0.1 to 0.9"
        return ", ".join(f"{name} {value}" for name, value in stated.items())

    def _plain_card(self) -> dict[str, Any]:
        labels = [label if type(label) is int else str(label) for label in self.card.monitor_labels]
        return asdict(self.card) | {"monitor_labels": labels}

    def _fields(self) -> dict[str, Any]:
        history = [epoch._asdict() for epoch in self.history]
        return {"method": self.name, "monitors": self.monitors, "history": history}

    def __repr__(self) -> str:
        return f"<Model: {self.name} for {_size(self.card)}>"


def load_model(path: str | PathLike[str]) -> Model:
    """Read a model that `Model.save` or ``backtrail train`` wrote. It answers on the CPU."""
    require_extra()
    about, weights = read_model(path)
    try:
        plain = about["card"]
        card = Card(**plain | {"settings": settings_for(plain["method"], plain["settings"])})
        history = [Epoch(*epoch) for epoch in about["history"]]
        learner = nets(card.method).build(card)
        learner.set_weights(weights)
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise damaged(path) from None
    return Model(card, history, learner, provenance_of(card))


def provenance_of(card: Card, **inputs: Any) -> Provenance:
    """What it takes to train a model again."""
    settings = {"method": card.method, "spread": card.spread, **asdict(card.settings)}
    return Provenance(card.seed, settings, inputs)


def _size(network: Any) -> str:
    return f"{network.n_nodes:,} nodes and {network.n_links:,} links"
