"""Simulated spreads."""

from .runs import Runs
from .simulating import simulate

__all__ = ["Runs", "simulate"]
