"""The result of `place`."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Ints, Label
from ..errors import InputError, check_share
from ..network import Network
from ..result import Provenance, Result, cell_text, label_column
from .curve import Curve, can_measure, measure
from .task import Task

if TYPE_CHECKING:
    import polars as pl

_AIMS = {"source": "to name the source", "early": "to notice a spread early"}
_USUAL_TARGET = 0.8


@dataclass(frozen=True, eq=False, repr=False)
class Placement(Result):
    """Nodes to watch, in the order in which to add them.

    Attributes
    ----------
    monitors
        The numbers of the new monitors. `nodes` has their labels.
    notes
        What was assumed, in sentences.
    """

    task: Task
    method: str
    monitors: Ints
    notes: tuple[str, ...]
    provenance: Provenance

    @property
    def network(self) -> Network:
        """The network to watch."""
        return self.task.network

    @property
    def goal(self) -> str:
        """``"source"`` or ``"early"``."""
        return self.task.goal

    @property
    def nodes(self) -> list[Label]:
        """The new monitors, in order."""
        return self.network.labels_of(self.monitors)

    @property
    def existing(self) -> list[Label]:
        """The monitors that were there already."""
        return self.network.labels_of(self.task.existing)

    @property
    def cost(self) -> float:
        """What the new monitors cost together."""
        return float(self.task.costs[self.monitors].sum())

    @property
    def measurable(self) -> bool:
        """Whether the network and the monitors are few enough for `curve`."""
        return can_measure(self.task, len(self.task.existing) + len(self.monitors))

    @cached_property
    def _curve(self) -> Curve:
        if not self.measurable:
            raise InputError(
                f"Measuring these monitors on {self.network.n_nodes:,} nodes would take too long. "
                "Try them on a few outbreaks with evaluate instead."
            )
        return measure(self.task, self.monitors)

    @property
    def curve(self) -> "pl.DataFrame":
        """What the first so many monitors achieve, on simulated spreads that were not used to choose them.

        It is computed when first asked for, and only if `measurable`. The columns are:

        - ``monitors``: how many, the existing ones included, and ``cost``: that of the new ones;
        - ``accuracy``: the share of spreads whose source is ranked first, with its standard
          ``accuracy_error``. A spread that is not noticed counts as a miss;
        - ``noticed``: the share of spreads that reach a monitor by the time they are read;
        - ``detection_time``: the mean time from the start of those to the first reading.
        """
        import polars as pl

        cases, counts, accuracy, noticed, time = self._curve
        spent = np.r_[0, np.cumsum(self.task.costs[self.monitors])]
        columns = {
            "monitors": counts,
            "cost": spent[counts - len(self.task.existing)],
            "accuracy": accuracy,
            "accuracy_error": np.sqrt(accuracy * (1 - accuracy) / cases),
            "noticed": noticed,
            "detection_time": time,
        }
        return pl.DataFrame(columns, nan_to_null=True)

    @property
    def accuracy(self) -> float:
        """The expected share of spreads whose source is ranked first, with all the monitors."""
        return float(self._curve.accuracy[-1])

    @property
    def detection_time(self) -> float:
        """The mean time until a monitor is reached, over the spreads that reach any."""
        return float(self._curve.detection_time[-1])

    def needed(self, accuracy: float = _USUAL_TARGET) -> int | None:
        """How many monitors, the existing included, first give this accuracy; ``None`` if all do not."""
        accuracy = check_share("accuracy", accuracy)
        counts = np.arange(self._curve.counts[0], self._curve.counts[-1] + 1)
        enough = counts[np.interp(counts, self._curve.counts, self._curve.accuracy) >= accuracy]
        return int(enough[0]) if len(enough) else None

    def to_frame(self) -> "pl.DataFrame":
        """A blank readings sheet: all monitors in order, the existing first, with an empty ``time``."""
        sheet = blank_sheet(self.network, np.r_[self.task.existing, self.monitors])
        return sheet.with_columns(existing=sheet["order"] <= len(self.task.existing))

    def preview(self, rows: int = 50) -> "pl.DataFrame":
        """The first new monitors, each with what it achieves together with all before it."""
        table = self.to_frame().slice(len(self.task.existing), rows).select("order", "node")
        if not self.measurable:
            return table
        curve = self.curve.drop("accuracy_error")
        return table.join(curve, left_on="order", right_on="monitors", how="left", maintain_order="left")

    def summary(self) -> list[str]:
        """What was chosen, what it achieves, and what was assumed."""
        effect = self._effect() if self.measurable else ["The network is too large to measure their effect."]
        return [self._answer(), *effect, *self.notes, *self.network.notes]

    def _answer(self) -> str:
        count, owned = len(self.monitors), len(self.task.existing)
        aim = _AIMS[self.goal] if self.method == "search" else f"by the rule {self.method}"
        besides = f", besides the {owned:,} that you have" if owned else ""
        cost = "" if self.cost == count else f", at a cost of {cell_text(self.cost)}"
        return f"Chose {count:,} monitor{'s' * (count > 1)} {aim}{besides}{cost}."

    def _effect(self) -> list[str]:
        curve, needed = self._curve, self.needed()
        lines = [
            f"In {curve.cases:,} new simulated spreads, the source was ranked first in {self.accuracy:.0%}."
        ]
        if math.isfinite(self.detection_time):
            time = cell_text(self.detection_time)
            lines.append(f"They noticed {curve.noticed[-1]:.0%} of them, on average {time} after the start.")
        if self.goal == "source" and needed:
            lines.append(f"For {_USUAL_TARGET:.0%} accuracy you need the first {needed:,}.")
        elif self.goal == "source":
            lines.append(f"For {_USUAL_TARGET:.0%} accuracy you need more than these {curve.counts[-1]:,}.")
        return lines

    def _fields(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "goal": self.goal,
            "nodes": self.nodes,
            "existing": self.existing,
            "cost": self.cost,
            "curve": self.curve.to_dicts() if self.measurable else None,
        }

    def __repr__(self) -> str:
        return f"<Placement: {self._answer()}>"


def blank_sheet(network: Network, nodes: Ints) -> "pl.DataFrame":
    """The numbered nodes with an empty time each, as a readings file has them, and their order."""
    import polars as pl

    sheet = label_column("node", network, nodes).to_frame()
    return sheet.with_columns(time=pl.lit(None, pl.Float64), order=pl.int_range(1, len(nodes) + 1))
