"""Where to watch."""

from .checks import Checks
from .methods import METHODS
from .placed import Placement
from .placing import place
from .task import GOALS

__all__ = ["GOALS", "METHODS", "Checks", "Placement", "place"]
