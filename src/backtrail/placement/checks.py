"""The nodes to check next, during an outbreak."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, Ints, Label
from ..location import Located
from ..network import Network
from ..result import Provenance, Result
from .information import expected_gains
from .placed import blank_sheet
from .task import Task

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False, repr=False)
class Checks(Result):
    """Nodes to check next, best first. Each is valued as the only next check.

    Attributes
    ----------
    found
        What is known so far.
    monitors
        The numbers of the nodes. `nodes` has their labels.
    gains
        What checking each is expected to tell about the source, in bits.
    """

    found: Located
    monitors: Ints
    gains: Floats
    provenance: Provenance

    @classmethod
    def of(cls, found: Located, task: Task, provenance: Provenance) -> "Checks":
        """Rank the allowed nodes by gain for their cost, and take as many as the budget buys."""
        gains = expected_gains(found, task)
        nodes = task.buy(np.lexsort((-found.probabilities, -gains / task.costs)))
        return cls(found, nodes, gains[nodes], provenance)

    @property
    def network(self) -> Network:
        """The network of the outbreak."""
        return self.found.network

    @property
    def nodes(self) -> list[Label]:
        """The nodes to check, best first."""
        return self.network.labels_of(self.monitors)

    @property
    def doubt(self) -> float:
        """What is still unknown about the source, in bits."""
        chances = self.found.probabilities[self.found.probabilities > 0] / self.found.probabilities.sum()
        return float(np.sum(chances * np.log2(1 / chances)))

    def to_frame(self) -> "pl.DataFrame":
        """A blank readings sheet, with each node's expected gain and its probability as the source."""
        import polars as pl

        return blank_sheet(self.network, self.monitors).with_columns(
            gain_bits=pl.Series(self.gains), probability=pl.Series(self.found.probabilities[self.monitors])
        )

    def preview(self, rows: int = 50) -> "pl.DataFrame":
        """The first few nodes."""
        return self.to_frame().head(rows).select("order", "node", "gain_bits", "probability")

    def summary(self) -> list[str]:
        """Which node to check, and what is known so far."""
        advice = "Each node is valued as the only next check: add its reading, and ask again."
        return [self._answer(), advice, *self.found.summary()]

    def _answer(self) -> str:
        if self.gains[0] < 0.005:
            return "No one check is expected to tell much more about the source."
        return (
            f"Check {self.nodes[0]} next. That should settle {self.gains[0]:.2f} of the "
            f"{self.doubt:.2f} bits of doubt about the source."
        )

    def _fields(self) -> dict[str, Any]:
        return {"nodes": self.nodes, "gain_bits": self.gains.tolist(), "doubt_bits": self.doubt}

    def __repr__(self) -> str:
        return f"<Checks: {self._answer()}>"
