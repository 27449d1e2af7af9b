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
    "lptv": Method("classic.gaussian:lptv"),
    "gmla": Method("classic.gaussian:gmla"),
    "direction-induced": Method("classic.gaussian:direction_induced"),
    "trbs": Method("classic.geometric:trbs"),
    "pearson": Method("classic.geometric:pearson"),
    "effective-distance": Method("classic.geometric:effective_distance"),
    "jordan": Method("classic.geometric:jordan", reads="snapshot"),
    "rumour-centrality": Method("classic.rumour:rumour_centrality", reads="snapshot"),
    "lpsi": Method("classic.lpsi:lpsi", reads="snapshot"),
    "netsleuth": Method("classic.netsleuth:netsleuth", reads="snapshot"),
    "gcn-msl": Method("neural.extra:gcn_msl"),
    "nn-dccf": Method("neural.extra:nn_dccf"),
}
