"""Files and foreign objects in, tables out."""

from .objects import as_network, as_readings

__all__ = ["as_network", "as_readings"]
