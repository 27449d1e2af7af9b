"""Nodes that neither the network nor the readings can tell apart must tie exactly."""

import numpy as np

from ...arrays import Floats, Ints
from .scene import Scene

_MOST_WORK = 2e7


def share_among_twins(scene: Scene, chances: Floats) -> Floats:
    """Average `chances` within each class of interchangeable nodes, which also removes sampling noise."""
    classes = _classes(scene)
    return (np.bincount(classes, chances) / np.bincount(classes))[classes]


def _classes(scene: Scene) -> Ints:
    """Colour refinement: split nodes by the colours of their neighbours until no class splits."""
    network, nodes = scene.network, scene.nodes
    colours = _mixed(
        nodes["low"],
        nodes["high"],
        nodes["prior"],
        nodes["kind"],
        *(scene.leaks.T if len(scene.leaks) else ()),
    )
    recorded = nodes["via"][network.outgoing.nodes] == network.arc_tails
    arc_colours = _mixed(
        recorded, *(x[: len(recorded)] for x in (scene.dynamics.stretch, scene.dynamics.chance) if len(x))
    )
    count = 0
    for _ in range(int(_MOST_WORK / (len(recorded) + 1000))):
        distinct, classes = np.unique(colours, return_inverse=True)
        if len(distinct) in (count, len(nodes)):
            return classes
        count = len(distinct)
        for indptr, others, arcs in (network.outgoing, network.incoming):
            sums = np.r_[np.uint64(0), np.cumsum(_scrambled(colours[others] + arc_colours[arcs]))]
            colours = _scrambled(colours + np.diff(sums[indptr]))
    return np.arange(len(nodes))


def _mixed(*columns: np.ndarray) -> np.ndarray:
    colours = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        colours = _scrambled(colours + (column + 0.0).astype(float).view(np.uint64) + np.uint64(1))
    return colours


def _scrambled(values: np.ndarray) -> np.ndarray:
    values = (values ^ (values >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return values ^ (values >> np.uint64(29))
