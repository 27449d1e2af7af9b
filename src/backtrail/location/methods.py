"""The registry of locating methods. A new method is one file, and one line here."""

from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from .query import Locator


@dataclass(frozen=True)
class Method:
    """Where a method lives, as ``module:function`` under this package, and what it needs and gives."""

    home: str
    reads: Literal["times", "snapshot"] = "times"
    bayesian: bool = False

    def load(self) -> Locator:
        """Import the method."""
        module, function = self.home.split(":")
        return getattr(import_module(f".{module}", __package__), function)


METHODS = {
    "bayes": Method("bayes:refined", bayesian=True),
    "simulated": Method("bayes:simulated", bayesian=True),
}
