"""The door to the modules that need PyTorch, and what to say when a method is asked for by name."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import NoReturn

from ...errors import InputError
from ..query import Query


def require_extra() -> None:
    """Say how to install the extra ``neural``, unless it is installed."""
    if not (find_spec("torch") and find_spec("safetensors")):
        raise InputError(
            "The neural methods need PyTorch and safetensors. In the project's folder run: "
            'pip install ".[neural]". The default method, bayes, needs neither, and no training.'
        )


def nets(name: str) -> ModuleType:
    """The module in `nets` with this name, or for the method with this name."""
    require_extra()
    return import_module(f".nets.{name.replace('-', '_')}", __package__)


def gcn_msl(query: Query) -> NoReturn:
    """Refuse GCN-MSL without a trained model."""
    _ask_for_model("gcn-msl")


def nn_dccf(query: Query) -> NoReturn:
    """Refuse NN-DCCF without a trained model."""
    _ask_for_model("nn-dccf")


def _ask_for_model(method: str) -> NoReturn:
    require_extra()
    raise InputError(
        f"The method {method} must first be trained for this network. Run: backtrail train NETWORK --method "
        f"{method} --out model.safetensors, and then give --method model.safetensors. In Python, give "
        f"method=backtrail.train(network, {method!r}, spread=...)."
    )
