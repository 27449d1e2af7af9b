"""The `train` verb: check the request, settle what was left open, and hand it to a method."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ...arrays import Ints, Label
from ...errors import InputError, check_count
from ...formats import as_network
from ...network import Network
from ...simulation.monitors import check_monitors
from ...spread import Spread, check_spread
from .areas import areas_of_monitors, areas_of_size, observation_areas, observers
from .card import Card
from .extra import nets
from .model import Model, provenance_of
from .samples import Simulator
from .settings import settings_for

MOST_NODES = 10_000

_PAPER_SHARE = 0.3


def train(
    network: Any,
    method: str = "gcn-msl",
    *,
    spread: Spread | None = None,
    monitors: float | Iterable[Label] | None = None,
    weights: str | None = None,
    device: str = "cpu",
    seed: int = 0,
    **settings: Any,
) -> Model:
    """Train a neural locator for one network, on simulated spreads. Needs the extra ``neural``.

    Parameters
    ----------
    network
        A `Network`, or a graph, matrix or frame that holds one, of at most 10,000 nodes.
    method
        ``"gcn-msl"`` (Li and others, 2025), which reads times and silence, or ``"nn-dccf"`` (Yang and
        others, 2023), which reads times and directions.
    spread
        The spread to simulate. With ``transmission="unknown"``, that runs from 0.1 to 0.9.
    monitors
        A list of nodes, or a share of them. For GCN-MSL a share is drawn afresh for each spread, and is
        0.3 by default. For NN-DCCF it is made of the hubs and their neighbours, by default of the top 1%.
    weights
        What the network's weights mean: ``"flow"``, ``"delay"``, ``"probability"`` or ``"ignore"``.
    device
        Where PyTorch trains, such as ``"cpu"`` or ``"cuda"``. The model always answers on the CPU.
    seed
        On one kind of CPU, the same seed gives the same model, on any number of threads.
    **settings
        Such as `samples`, `epochs` and `patience`; ``docs/training.md`` lists them all.
    """
    chosen = settings_for(method, settings)
    code = nets(method)
    place = nets("fitting").find_device(device)
    network = as_network(network, weights)
    check_spread(spread)
    if network.n_nodes > MOST_NODES:
        raise InputError(
            f"{method} can be trained on at most {MOST_NODES:,} nodes, and this network has "
            f"{network.n_nodes:,}. The method bayes needs no training, and serves any size."
        )
    if network.n_links == 0:
        raise InputError("The network has no links, so nothing can spread on it.")
    spread = spread or Spread()
    rng = np.random.default_rng(check_count("seed", seed, least=0))
    simulator = Simulator(network, spread, rng)
    count, fixed, areas = _watching(network, method, monitors)
    card = Card(
        method=method,
        settings=chosen,
        seed=int(seed),
        spread=spread.to_dict(),
        mean_delay=simulator.mean_delay,
        fingerprint=network.fingerprint,
        n_nodes=network.n_nodes,
        n_links=network.n_links,
        share=count / network.n_nodes,
        monitors=fixed.tolist(),
        monitor_labels=network.labels_of(fixed),
        areas=[area.tolist() for area in areas],
    )
    card = replace(card, settings=code.settle(card, simulator))
    learner = code.build(card)
    return Model(card, learner.learn(simulator, place), learner, provenance_of(card, network=network))


def _watching(network: Network, method: str, monitors: Any) -> tuple[int, Ints, list[Ints]]:
    """How many nodes are watched, which ones if they are fixed, and any observation areas."""
    watched = check_monitors(network, _PAPER_SHARE if monitors is None else monitors)
    if not isinstance(watched, float):
        return len(watched), watched, areas_of_monitors(network, watched) if method == "nn-dccf" else []
    count = max(1, round(watched * network.n_nodes))
    if method == "gcn-msl":
        return count, np.empty(0, np.int32), []
    areas = observation_areas(network) if monitors is None else areas_of_size(network, count)
    fixed = observers(areas)
    return len(fixed), fixed, areas
