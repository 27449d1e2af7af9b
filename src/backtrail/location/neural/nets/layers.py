"""Layers that take their randomness as an argument, and a fast product with a sparse matrix."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn


def random_weights(rng: np.random.Generator, rows: int, columns: int, sd: float) -> nn.Parameter:
    """Normal weights, drawn without touching PyTorch's global generator."""
    return nn.Parameter(torch.from_numpy(rng.standard_normal((rows, columns), np.float32)) * sd)


class Dense(nn.Module):
    """A fully connected layer. A `gain` of 2 suits one that a ReLU follows."""

    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = random_weights(rng, outputs, inputs, (gain / inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, values: Tensor) -> Tensor:
        """Apply the layer along the last axis."""
        return nn.functional.linear(values, self.weight, self.bias)


class Lstm(nn.Module):
    """The recurrent half of an LSTM. Its caller projects the inputs, so one-hot inputs can be looked up."""

    def __init__(self, size: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.recurrent = Dense(size, 4 * size, rng)

    def forward(self, projected: Tensor) -> Tensor:
        """From steps x sequences x (4 x size) to steps x sequences x size."""
        outputs: list[Tensor] = []
        cell = projected.new_zeros(())
        for step in projected.unbind():
            gates = step + (self.recurrent(outputs[-1]) if outputs else self.recurrent.bias)
            enter, forget, offer, leave = gates.chunk(4, dim=1)
            cell = forget.sigmoid() * cell + enter.sigmoid() * offer.tanh()
            outputs.append(leave.sigmoid() * cell.tanh())
        return torch.stack(outputs)


class SparseMatrix:
    """A constant SciPy CSR matrix on a device, for differentiable products with dense ones.

    The product is ``embedding_bag``, which on a CPU is many times faster than PyTorch's sparse tensors.
    """

    def __init__(self, matrix: Any, device: torch.device | str = "cpu") -> None:
        self._matrix, self._device = matrix, device
        self.columns, self.starts, self.values = (
            torch.as_tensor(part, dtype=kind, device=device)
            for part, kind in [
                (matrix.indices, torch.int32),
                (matrix.indptr[:-1], torch.int32),
                (matrix.data, torch.float32),
            ]
        )

    @cached_property
    def transposed(self) -> "SparseMatrix":
        """The transpose, which carries gradients back."""
        return SparseMatrix(self._matrix.T.tocsr(), self._device)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self, dense)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: SparseMatrix, dense: Tensor) -> Tensor:
        ctx.matrix = matrix
        return nn.functional.embedding_bag(
            matrix.columns,
            dense.detach().contiguous(),
            matrix.starts,
            mode="sum",
            per_sample_weights=matrix.values,
        )

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, ctx.matrix.transposed @ gradient
