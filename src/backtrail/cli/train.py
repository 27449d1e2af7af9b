"""``backtrail train``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cyclopts import Group, Parameter

from .options import NetworkFile, NetworkOptions, Seed, SpreadOptions, read_monitors
from .output import TableOptions, show


@Parameter(name="*", group=Group("Training (the defaults depend on the method)", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """The settings of the methods."""

    samples: int | None = None
    """How many spreads to simulate. A fifth of them are held out for validation."""
    cut_offs: tuple[float, float] | None = None
    """The earliest and the latest time after its start at which a simulated spread is read."""
    epochs: int | None = None
    """The most passes over the samples."""
    patience: int | None = None
    """Stop after this many epochs without a better validation accuracy."""
    batch: int | None = None
    """The samples in one step."""
    learning_rate: float | None = None
    """Adam's highest step size."""
    l2: float | None = None
    """The weight of the L2 penalty."""
    width: int | None = None
    """The size of the hidden layers."""
    start: Literal["either", "known", "unknown"] | None = None
    """gcn-msl: whether the start time will be given to `locate`. Naming one halves the training."""
    features: list[str] | None = None
    """gcn-msl: use only these of `state`, `time`, `to-reached` and `to-silent`; repeat the option."""
    layers: int | None = None
    """gcn-msl: the number of graph convolutions."""
    dropout: float | None = None
    """gcn-msl: the chance that a hidden channel is dropped."""
    literal: bool | None = None
    """nn-dccf: follow the paper's text, without the three changes that make it more accurate."""
    path_length: int | None = None
    """nn-dccf: the most nodes in a path."""
    paths: int | None = None
    """nn-dccf: the most paths in an area."""
    code: int | None = None
    """nn-dccf: the size of the auto-encoder's vectors."""


def train(
    network: NetworkFile,
    /,
    *,
    out: Path,
    method: Literal["gcn-msl", "nn-dccf"] = "gcn-msl",
    monitors: str | None = None,
    device: str = "cpu",
    json: bool = False,
    seed: Seed = 0,
    spread: SpreadOptions = SpreadOptions(),
    settings: TrainingOptions = TrainingOptions(),
    network_options: NetworkOptions = NetworkOptions(),
) -> None:
    """Train a neural locator for one network. Then give its file to `locate` or `evaluate` as the method.

    Parameters
    ----------
    out
        The file to write, such as `model.safetensors`.
    method
        `gcn-msl` reads times and silence; `nn-dccf` reads times and directions.
    monitors
        A file of nodes, or a share such as `30%`. By default the papers' own: a random 30% for `gcn-msl`,
        and the top 1% by degree with their neighbours for `nn-dccf`. `--json` lists them.
    device
        Where PyTorch trains, such as `cuda`.
    json
        Print JSON, for programs, in place of the short table.
    """
    from ..location import neural

    model = neural.train(
        network_options.read(network),
        method,
        spread=spread.build(network_options),
        monitors=read_monitors(monitors, network_options),
        device=device,
        seed=seed,
        **{name: value for name, value in vars(settings).items() if value is not None},
    )
    show(model, TableOptions(json=json, out=out))
