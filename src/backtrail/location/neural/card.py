"""What a model knows about itself besides its weights."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...arrays import Label
from .settings import Settings


class Epoch(NamedTuple):
    """One pass over the training data of one `stage`, and how it then did on the validation data."""

    stage: str
    epoch: int
    training_loss: float
    validation_loss: float
    validation_accuracy: float


def best_epoch(epochs: Iterable[Epoch]) -> Epoch:
    """The one whose weights are kept: the most accurate on validation, and of those the least in loss."""
    return max(epochs, key=lambda epoch: (epoch.validation_accuracy, -epoch.validation_loss))


@dataclass(frozen=True)
class Card:
    """How a model was trained, and for what.

    Attributes
    ----------
    spread
        The simulated spread, as `Spread.to_dict` gives it.
    mean_delay
        The mean delay along a link, in the spread's unit.
    fingerprint
        That of the network.
    share
        The share of nodes that were watched.
    monitors, monitor_labels
        The monitors' numbers, rising, and their labels; empty if they were drawn afresh for each spread.
    areas
        The nodes in each observation area of NN-DCCF.
    """

    method: str
    settings: Settings
    seed: int
    spread: dict[str, Any]
    mean_delay: float
    fingerprint: str
    n_nodes: int
    n_links: int
    share: float
    monitors: list[int]
    monitor_labels: list[Label]
    areas: list[list[int]]
