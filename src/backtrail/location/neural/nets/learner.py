"""What each neural method provides."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from ....arrays import Floats
from ...query import Query
from ..card import Card, Epoch
from ..files import Weights
from ..samples import Simulator
from .fitting import one_thread


class Learner(nn.Module, ABC):
    """The weights of one model, with the code that trains and applies them."""

    uses_start = False

    def __init__(self, card: Card) -> None:
        super().__init__()
        self.card = card

    @abstractmethod
    def check(self, query: Query) -> list[str]:
        """Refuse readings that the model cannot use, and say how others differ from its training."""

    @abstractmethod
    def _learn(self, simulator: Simulator, device: torch.device) -> list[Epoch]:
        """Train, being on `device`."""

    @abstractmethod
    def _scores(self, query: Query) -> Tensor:
        """The log-softmax output for each node."""

    def learn(self, simulator: Simulator, device: torch.device) -> list[Epoch]:
        """Train on `device`, and come back to the CPU."""
        with one_thread():
            history = self.to(device)._learn(simulator, device)
        self.cpu().eval()
        return history

    def scores(self, query: Query) -> Floats:
        """The log-softmax output for each node."""
        with one_thread(), torch.no_grad():
            return self._scores(query).numpy().astype(np.float64)

    def weights(self) -> Weights:
        """All that was learned, by name."""
        return {name: values.numpy() for name, values in self.state_dict().items()}

    def set_weights(self, weights: Weights) -> None:
        """Take the weights of a model with the same card."""
        self.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
        self.eval()
