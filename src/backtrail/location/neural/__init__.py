"""Locators that are trained for one network.

Only the modules in `nets` import PyTorch, and only when a model is trained or loaded.
"""

from .model import Model, load_model
from .training import train

__all__ = ["Model", "load_model", "train"]
