"""Find where a spread on a network began, which links to cut, and where to watch.

Public names load on first use, so that ``backtrail --help`` does not wait for Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .version import __version__

if TYPE_CHECKING:
    from .containment import Plan as Plan
    from .containment import contain as contain
    from .evaluation import Case as Case
    from .evaluation import Evaluation as Evaluation
    from .evaluation import evaluate as evaluate
    from .evaluation import read_cases as read_cases
    from .evaluation import simulate_cases as simulate_cases
    from .formats import read_network as read_network
    from .formats import read_outbreaks as read_outbreaks
    from .formats import read_readings as read_readings
    from .location import Batch as Batch
    from .location import Located as Located
    from .location import locate as locate
    from .location import locate_many as locate_many
    from .location.neural import Model as Model
    from .location.neural import load_model as load_model
    from .location.neural import train as train
    from .network import Network as Network
    from .placement import Checks as Checks
    from .placement import Placement as Placement
    from .placement import place as place
    from .readings import Readings as Readings
    from .simulation import Runs as Runs
    from .simulation import simulate as simulate
    from .spread import Spread as Spread

_HOMES = {
    "read_network": "formats",
    "read_outbreaks": "formats",
    "read_readings": "formats",
    "Network": "network",
    "Readings": "readings",
    "Spread": "spread",
    "Runs": "simulation",
    "simulate": "simulation",
    "Located": "location",
    "locate": "location",
    "Model": "location.neural",
    "load_model": "location.neural",
    "train": "location.neural",
    "Plan": "containment",
    "contain": "containment",
    "Case": "evaluation",
    "Evaluation": "evaluation",
    "evaluate": "evaluation",
    "simulate_cases": "evaluation",
    "read_cases": "evaluation",
    "Batch": "location",
    "locate_many": "location",
    "Placement": "placement",
    "Checks": "placement",
    "place": "placement",
}

__all__ = ["InputError", "__version__"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'backtrail' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted(__all__)
