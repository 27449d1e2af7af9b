"""The LSTM auto-encoder of NN-DCCF, which gives each node of a path a short vector."""

import numpy as np
import torch
from torch import Tensor, nn

from ....arrays import Ints
from ....network import Network
from ..card import Epoch
from ..paths import draw_paths
from ..settings import Settings
from .fitting import fit
from .layers import Dense, Lstm, random_weights

_SETTINGS = Settings(epochs=5, batch=128, learning_rate=0.02, l2=0.0)


class Encoder(nn.Module):
    """An LSTM on one-hot nodes. A product with a one-hot vector is a row, so that is looked up."""

    def __init__(self, n_nodes: int, size: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.inputs = random_weights(rng, n_nodes + 1, 4 * size, 0.3)
        self.lstm = Lstm(size, rng)

    def forward(self, steps: Tensor) -> Tensor:
        """From steps x paths of nodes plus one, padded with zeros, to their vectors, padded with zeros."""
        projected = self.inputs.index_select(0, steps.flatten()).unflatten(0, steps.shape)
        return self.lstm(projected) * (steps > 0).unsqueeze(2)


class Decoder(nn.Module):
    """An LSTM that turns an encoder's vectors back into nearly one-hot nodes."""

    def __init__(self, n_nodes: int, size: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.inputs = Dense(size, 4 * size, rng)
        self.lstm = Lstm(size, rng)
        self.output = Dense(size, n_nodes, rng)

    def forward(self, vectors: Tensor, present: Tensor) -> Tensor:
        """One row for each of the steps that are `present`, which are numbered as if flattened."""
        return self.output(self.lstm(self.inputs(vectors)).flatten(0, 1)[present]).softmax(1)


def pretrain(encoder: Encoder, network: Network, count: int, rng: np.random.Generator) -> list[Epoch]:
    """Train `encoder` with a decoder, by squared error, to give back `count` paths drawn from the network."""
    device, size = encoder.inputs.device, encoder.inputs.shape[1] // 4
    decoder = Decoder(network.n_nodes, size, rng).to(device)
    paths = draw_paths(network, count, rng)

    def judge(samples: Ints) -> tuple[Tensor, Tensor]:
        steps = torch.as_tensor(paths[samples].T, device=device)
        present = torch.as_tensor(np.flatnonzero(paths[samples].T), device=device)
        outputs, nodes = decoder(encoder(steps), present), steps.flatten()[present] - 1
        # The squared distance to a one-hot vector, without forming one.
        errors = outputs.square().sum(1) - 2 * outputs.gather(1, nodes[:, None])[:, 0] + 1
        return errors.mean(), (outputs.argmax(1) == nodes).float().mean()

    return fit("auto-encoder", nn.ModuleList([encoder, decoder]), judge, len(paths), _SETTINGS, rng)
