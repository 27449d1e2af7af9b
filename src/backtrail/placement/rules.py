"""The usual rules that look only at the links. They serve networks of any size."""

import numpy as np

from ..arrays import Ints
from ..betweenness import count_paths, search_cost
from ..location.neural.areas import areas_by_degree, by_degree
from .task import CHOOSING, Task

_BETWEENNESS_STEPS = 1e9
_FEWEST_SOURCES = 32


def at_random(task: Task) -> Ints:
    """Watch nodes drawn uniformly."""
    return task.buy(task.generator(CHOOSING).permutation(task.network.n_nodes))


def degree(task: Task) -> Ints:
    """Watch the nodes with the most links."""
    return task.buy(by_degree(task.network))


def betweenness(task: Task) -> Ints:
    """Watch the nodes on the most paths of fewest hops. On a large network, sources are sampled."""
    network = task.network
    searches = max(_FEWEST_SOURCES, int(_BETWEENNESS_STEPS * task.effort / search_cost(network)))
    sources = task.generator(CHOOSING).permutation(network.n_nodes)[:searches]
    # Rounding lets nodes that are alike by symmetry tie, whatever the order of the sums.
    scores = count_paths(network, sources).nodes.astype(np.float32)
    return task.buy(np.argsort(-scores, kind="stable"))


def areas(task: Task) -> Ints:
    """Watch NN-DCCF's observation areas: the largest hub and its neighbours, then the next hub."""
    wanted: dict[int, None] = {}
    for area in areas_by_degree(task.network):
        wanted.update(dict.fromkeys(area[task.allowed[area]].tolist()))
        if len(wanted) >= task.most_monitors and len(bought := task.buy(np.array(list(wanted)))):
            break
    return bought
