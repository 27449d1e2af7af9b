"""Readings, as marks in the picture and as words."""

import numpy as np
from bokeh.palettes import interp_palette

from ..arrays import Floats, Ints
from ..observed import Observed
from .charts import BLUE, ORANGE
from .layers import Marks
from .page import percent

_SHADES = np.array(interp_palette(("#003a63", BLUE, "#a9d6f5"), 16))
_LEAST_CHANCE = 0.05


def by_time(observed: Observed) -> Ints:
    """The numbers of the readings, the earliest first and the silent last."""
    return np.argsort(observed.times, kind="stable")


def reached_in_turn(observed: Observed) -> Ints:
    """The numbers of the readings that report an arrival, the earliest first."""
    return by_time(observed)[: np.count_nonzero(observed.reached)]


def monitor_marks(observed: Observed) -> list[Marks]:
    """Hollow squares for silent monitors, and full ones, darker if earlier, for those reached."""
    reached = reached_in_turn(observed)
    times = observed.times[reached]
    shades = _SHADES[len(_SHADES) * np.searchsorted(times, times) // len(times)]
    size = 10 if len(observed.nodes) < 60 else 8
    silent = observed.nodes[~observed.reached]
    return [
        Marks("Silent monitor", silent, "square", size - 1, "white", BLUE, named=False),
        Marks("Reached monitor", observed.nodes[reached], "square", size, shades, BLUE),
    ]


def reach_marks(chances: Floats, name: str = "Probably reached") -> Marks:
    """A halo around the nodes that may have been reached, the stronger the likelier."""
    nodes = np.flatnonzero(chances >= _LEAST_CHANCE)
    nodes = nodes[np.argsort(-chances[nodes], kind="stable")]
    size = 18 if len(chances) < 200 else 10
    return Marks(name, nodes, "circle", size, ORANGE, None, 0.3 * chances[nodes], named=False)


def reach_texts(chances: Floats) -> list[str]:
    """What to say of nodes with these chances of having been reached."""
    return [
        f"Reached by now in {percent(chance)} of likely outbreaks" if chance else "" for chance in chances
    ]


def reading_text(observed: Observed, entry: int) -> str:
    """One reading, as the user gave it."""
    clock, earliest, latest = observed.clock, observed.earliest[entry], observed.latest[entry]
    if np.isinf(latest):
        return f"not by {clock.end_text(earliest)}"
    if np.isinf(earliest):
        return f"by {clock.end_text(latest)}"
    first, last = clock.text(earliest), clock.end_text(latest)
    return first if first == last or earliest == latest else f"{first} to {last}"


def reading_texts(observed: Observed, nodes: Ints) -> list[str]:
    """What to say of the numbered nodes as monitors."""
    entries = np.minimum(np.searchsorted(observed.nodes, nodes), len(observed.nodes) - 1)
    return [
        f"Monitor, reached: {reading_text(observed, entry)}" if watched else ""
        for entry, watched in zip(entries, observed.nodes[entries] == nodes, strict=True)
    ]
