"""How likely each node is to be the source, before any reading."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError, check_choice
from ..network import Network


def prior_weights(network: Network, prior: Mapping[Any, float] | str | None) -> Floats | None:
    """A weight for each node, from `prior` or else the node table; ``None`` if neither gives any."""
    weights: Floats | None
    if prior is None:
        weights = network.node_values.get("prior", network.node_values.get("population"))
    elif isinstance(prior, str):
        check_choice("A named prior", prior, ("uniform",))
        weights = np.ones(network.n_nodes)
    elif isinstance(prior, Mapping) and all(isinstance(weight, Real) for weight in prior.values()):
        weights = np.zeros(network.n_nodes)
        weights[[network.index.require(label, "prior's node") for label in prior]] = list(prior.values())
    else:
        raise InputError("prior must map nodes to numbers, or be 'uniform'.")
    if weights is not None and not (np.isfinite(weights).all() and weights.min() >= 0 < weights.max()):
        raise InputError("The prior's weights must be finite and not negative, and some must be positive.")
    return weights


def source_chances(network: Network, weights: Floats | None) -> Floats:
    """`weights` as probabilities. Without any, nodes are alike, or on flows count by their outflow."""
    if weights is None and network.weight_meaning == "flow" and network.weights is not None:
        # Where nodes are populations, a node's traffic stands for its size.
        outflows = np.bincount(network.arc_tails, network.weights[network.arc_links], network.n_nodes)
        weights = np.maximum(outflows.astype(float), 0.1 * network.weights.min(initial=1.0))
    return np.full(network.n_nodes, 1 / network.n_nodes) if weights is None else weights / weights.sum()
