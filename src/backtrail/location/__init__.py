"""Where a spread began."""

from .batch import Batch, locate_many
from .located import Located
from .locating import locate
from .methods import METHODS

__all__ = ["METHODS", "Batch", "Located", "locate", "locate_many"]
