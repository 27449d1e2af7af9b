"""The training loop: Adam, an 80/20 split, early stopping, and the best epoch kept."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from ....arrays import Ints
from ....errors import InputError
from ....progress import Advance, track
from ..card import Epoch, best_epoch
from ..settings import Settings

Judge: TypeAlias = Callable[[Ints], tuple[Tensor, Tensor]]
"""Gives the mean loss and the accuracy on the numbered samples."""

_VALIDATION_SHARE = 0.2
_WARM_UP = 0.05
_LEAST_STEPS = 10  # In an epoch; with few samples the batches shrink.


def find_device(name: str) -> torch.device:
    """The named device, if PyTorch can compute on it here."""
    try:
        torch.ones(1, device=name).item()
    # PyTorch has a different exception for each way in which a device can be missing.
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:
        reason = str(error).splitlines()[0].split(". ")[0].rstrip(".")
        raise InputError(f"PyTorch cannot use the device {name!r} here ({reason}). Use 'cpu'.") from None
    return torch.device(name or "cpu")


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep PyTorch on one thread, since its sums depend on how many share them."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def classified(log_softmax: Tensor, sources: Ints) -> tuple[Tensor, Tensor]:
    """The cross-entropy and the accuracy of outputs given as samples x nodes."""
    truth = torch.as_tensor(sources, dtype=torch.int64, device=log_softmax.device)
    return nn.functional.nll_loss(log_softmax, truth), (log_softmax.argmax(1) == truth).float().mean()


def fit(
    stage: str, module: nn.Module, judge: Judge, count: int, settings: Settings, rng: np.random.Generator
) -> list[Epoch]:
    """Train `module` on `count` samples, and leave it as it was after its best epoch on validation."""
    validation, training = np.split(rng.permutation(count), [math.ceil(_VALIDATION_SHARE * count)])
    steps = max(len(training) // settings.batch, min(_LEAST_STEPS, len(training) // 2))
    total = steps * settings.epochs
    adam = torch.optim.Adam(module.parameters(), settings.learning_rate, weight_decay=settings.l2, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        adam, lambda step: min((step + 1) / (_WARM_UP * total), 1 - step / total)
    )
    history: list[Epoch] = []
    with track(f"Training ({stage})", total) as advance:
        for number in range(1, settings.epochs + 1):
            module.train()
            loss = _descend(judge, np.array_split(rng.permutation(training), steps), schedule, advance)
            module.eval()
            history.append(Epoch(stage, number, loss, *_validate(judge, validation, settings.batch)))
            if not math.isfinite(history[-1].validation_loss):
                raise InputError("Training diverged. Give a smaller learning_rate.")
            best = best_epoch(history).epoch
            if best == number:
                kept = deepcopy(module.state_dict())
            elif number - best >= settings.patience:
                break
    module.zero_grad()
    module.load_state_dict(kept)
    return history


def _descend(
    judge: Judge, batches: list[Ints], schedule: torch.optim.lr_scheduler.LRScheduler, advance: Advance
) -> float:
    losses = []
    for batch in batches:
        loss, _ = judge(batch)
        schedule.optimizer.zero_grad()
        loss.backward()
        schedule.optimizer.step()
        schedule.step()
        losses.append(loss.item())
        advance(1)
    return float(np.mean(losses))


@torch.no_grad()
def _validate(judge: Judge, samples: Ints, size: int) -> tuple[float, float]:
    batches = np.array_split(samples, math.ceil(len(samples) / size))
    measures = [[measure.item() for measure in judge(batch)] for batch in batches]
    loss, accuracy = np.average(measures, axis=0, weights=[len(batch) for batch in batches]).tolist()
    return loss, accuracy
