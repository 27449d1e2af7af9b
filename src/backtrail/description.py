"""What a network holds, and how it was read."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .network import Network
from .result import Provenance, Result, label_column

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class Description(Result):
    """The answer of ``backtrail info``."""

    network: Network

    @property
    def provenance(self) -> Provenance:  # type: ignore[override]
        """Only the network: nothing here is random."""
        return Provenance(0, {}, {"network": self.network})

    @cached_property
    def _facts(self) -> dict[str, Any]:
        from scipy.sparse.csgraph import connected_components

        network = self.network
        count, component = connected_components(network.matrix(), connection="weak")
        return {
            "nodes": network.n_nodes,
            "links": network.n_links,
            "directed": network.directed,
            "weighted": network.weights is not None,
            "weights": network.weight_meaning,
            "components": int(count),
            "largest_component": int(np.bincount(component).max()),
            "isolated_nodes": int(np.count_nonzero(network.degrees == 0)),
            "mean_degree": float(network.degrees.mean()),
            "max_degree": int(network.degrees.max()),
            "repeated_links": network.repeats,
            "self_loops": network.self_loops,
            "node_values": list(network.node_values),
        }

    def to_frame(self) -> "pl.DataFrame":
        """Every node with its number of links, the best linked first."""
        import polars as pl

        order = np.argsort(-self.network.degrees, kind="stable")
        degrees = pl.Series("links", self.network.degrees[order])
        return pl.DataFrame([label_column("node", self.network, order), degrees])

    def summary(self) -> list[str]:
        """The network's size, shape and weights, and what was merged or left out."""
        network, facts = self.network, self._facts
        kind = "directed" if network.directed else "undirected"
        lines = [
            f"Nodes: {network.n_nodes:,}. Links: {network.n_links:,}, {kind}.",
            f"Links at a node: {facts['mean_degree']:.3g} on average, {facts['max_degree']:,} at most.",
            f"Components: {facts['components']:,}. Nodes in the largest: {facts['largest_component']:,}. "
            f"Isolated nodes: {facts['isolated_nodes']:,}.",
            f"Repeated links merged: {network.repeats:,}. Self-loops left out: {network.self_loops:,}.",
        ]
        if network.weights is not None and network.n_links:
            meaning = network.weight_meaning or "not stated; give --weights"
            lines.append(
                f"Weights: {network.weights.min():g} to {network.weights.max():g}. Meaning: {meaning}."
            )
        if network.node_values:
            lines.append(f"Values for each node: {', '.join(network.node_values)}.")
        return [*lines, *network.notes]

    def _fields(self) -> dict[str, Any]:
        return self._facts
