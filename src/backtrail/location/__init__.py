"""Where a spread began."""

from .located import Located
from .locating import locate
from .methods import METHODS

__all__ = ["METHODS", "Located", "locate"]
