"""A user's own scoring function, as a locating method."""

from collections.abc import Callable
from inspect import signature
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..network import Network
from .query import Estimate, Locator, Query
from .unused import unused_notes


def function_locator(name: str, function: Callable[..., Any]) -> Locator:
    """Wrap ``function(network, times)``, which returns a score for each node.

    `times` maps each reached node to its time. The function is also given, by keyword, whichever of
    ``silent``, ``via``, ``as_of``, ``spread``, ``prior``, ``start``, ``sources`` and ``seed`` it names.
    """
    form = signature(function)

    def locator(query: Query, **options: Any) -> Estimate:
        network, seen = query.network, query.observed
        reached = network.labels_of(seen.nodes[seen.reached])
        times = dict(zip(reached, seen.times[seen.reached].tolist(), strict=True))
        asked = {key: value for key, value in _extras(query).items() if key in form.parameters}
        try:
            call = form.bind(network, times, **asked, **options)
        except TypeError as error:
            raise InputError(f"Cannot call {name}(network, times): {error}.") from None
        scores = _scores(name, network, function(*call.args, **call.kwargs))
        return Estimate(scores, notes=unused_notes(query, used=asked))

    return locator


def _extras(query: Query) -> dict[str, Any]:
    network, seen = query.network, query.observed
    told = seen.via >= 0
    return {
        "silent": network.labels_of(seen.nodes[~seen.reached]),
        "via": dict(zip(network.labels_of(seen.nodes[told]), network.labels_of(seen.via[told]), strict=True)),
        "as_of": seen.as_of,
        "spread": query.spread,
        "prior": None if query.prior is None else dict(zip(network.labels, query.prior, strict=True)),
        "start": None if query.start is None else sum(query.start) / 2,
        "sources": query.sources,
        "seed": query.seed,
    }


def _scores(name: str, network: Network, answer: Any) -> Floats:
    """The answer as an array. Nodes that a mapping leaves out are impossible."""
    if hasattr(answer, "items"):
        answer = dict(answer.items())
        nodes = [network.index.require(label, f"node that {name} scored,") for label in answer]
        answer = list(answer.values())
    else:
        nodes = list(range(network.n_nodes))
    values = np.asarray(answer)
    if values.dtype.kind not in "biuf" or values.shape != (len(nodes),):
        raise InputError(
            f"{name} must return a mapping from nodes to scores, or {network.n_nodes} scores in the "
            "order of network.labels."
        )
    scores = np.full(network.n_nodes, -np.inf)
    scores[nodes] = values
    if len(undefined := np.flatnonzero(np.isnan(scores))):
        raise InputError(
            f"{name} scored {network.labels[undefined[0]]!r} as NaN. For an impossible node, give minus "
            "infinity or leave it out."
        )
    return scores
