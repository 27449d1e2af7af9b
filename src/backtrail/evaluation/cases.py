"""Cases: readings together with the truth about them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Ints, Label
from ..errors import InputError
from ..formats import as_readings
from ..network import Network
from ..observed import Observed
from ..readings import Readings


@dataclass(frozen=True)
class Case:
    """One outbreak whose sources are known.

    Attributes
    ----------
    readings
        What the methods are shown.
    sources
        A list of the nodes at which it began.
    name
        What to call it in tables.
    start
        When it began, on the readings' clock, if that is known.
    cutoff
        How long after the start it was read. Cases are summarised apart for each cut-off.
    """

    readings: Readings
    sources: Sequence[Label]
    name: str | None = None
    start: Any = None
    cutoff: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.sources, list | tuple) or not self.sources:
            raise InputError(f"A case's sources are a list of nodes, such as ['a'], not {self.sources!r}.")

    @property
    def source(self) -> Label:
        """The source, or the first of several."""
        return self.sources[0]

    def on(self, network: Network, hide_source: bool, skip_unmatched: bool) -> tuple[Observed, Ints]:
        """The readings and the sources, by the numbers of their nodes in `network`."""
        role = "true source" if self.name is None else f"true source of outbreak {self.name!r},"
        sources = np.unique([network.index.require(label, role) for label in self.sources])
        seen = as_readings(self.readings).on(network, skip_unmatched=skip_unmatched)
        if hide_source:
            shown = ~np.isin(seen.nodes, sources)
            columns = ("nodes", "earliest", "latest", "via")
            seen = replace(seen, **{name: getattr(seen, name)[shown] for name in columns})
        return seen, sources
