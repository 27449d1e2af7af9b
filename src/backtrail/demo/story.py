"""Place monitors, let an outbreak spread, locate it, and contain it."""

import shlex
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from ..arrays import Label
from ..containment import Plan, contain
from ..errors import InputError, check_count
from ..formats import read_network, read_readings, write_table
from ..location import Located, locate
from ..network import Network
from ..placement import Placement, place
from ..result import Provenance, Result
from ..simulation import simulate
from ..spread import Spread
from .country import country

_SPREAD = Spread(delay="gamma(4, 1.5)", unit="days")
_FIRST_DAY = date(2026, 3, 2)
_MONITORS, _ALARMS, _CUTS = 26, 7, 8
_ROWS_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class Story(Result):
    """What each verb made of a simulated outbreak, whose true `source` none of them was told."""

    folder: Path
    source: Label
    placement: Placement
    found: Located
    plan: Plan
    provenance: Provenance

    @property
    def network(self) -> Network:
        """The towns and roads."""
        return self.found.network

    @property
    def truth(self) -> str:
        """What really happened, in a sentence."""
        rank = self.found.rank(self.source)
        where = "first" if rank == 1 else f"number {rank:g}"
        return f"The simulation really began at {self.source} on {_FIRST_DAY}. It is ranked {where}."

    def to_frame(self) -> pl.DataFrame:
        """Every town, ranked as the source."""
        return self.found.to_frame()

    def preview(self, rows: int = _ROWS_SHOWN) -> pl.DataFrame:
        """The likeliest sources."""
        return self.found.preview(rows)

    def summary(self) -> list[str]:
        """The story, step by step."""
        network, observed = self.network, self.found.query.observed
        files = [shlex.quote(str(self.folder / f"{name}.csv")) for name in ("network", "readings", "nodes")]
        steps = {
            "Place": [f"Chose {_MONITORS} towns to watch, so as to name a source."],
            "Spread": [
                f"An outbreak began in a random town. By {observed.clock.end_text(observed.as_of)} it had "
                f"reached {observed.reached.sum()} of those monitors."
            ],
            "Locate": [*self.found.summary(), self.truth],
            "Contain": self.plan.summary()[:2],
            "Your turn": ["backtrail locate {} {} --nodes {}".format(*files)],
        }
        return [
            f"A simulated outbreak on an invented island of {network.n_nodes} towns and {network.n_links} roads.",
            "",
            *(f"{'' if row else step:<11}{line}" for step in steps for row, line in enumerate(steps[step])),
        ]

    def _fields(self) -> dict[str, Any]:
        return self.found._fields() | {
            "simulated": True,
            "true_source": self.source,
            "true_start": _FIRST_DAY.isoformat(),
            "monitors": self.placement.nodes,
            "plan": self.plan._fields(),
            "folder": str(self.folder),
        }


def tell_story(folder: Path, seed: int = 0) -> Story:
    """Run every step, through files in `folder`, or beside it if it holds anything.

    The `seed` decides where the outbreak begins and how it spreads.
    """
    seed, folder = check_count("seed", seed, least=0), _empty_folder(folder)
    towns, roads = country()
    write_table(towns, folder / "nodes.csv")
    write_table(roads, folder / "network.csv")
    network = read_network(folder / "network.csv", nodes=folder / "nodes.csv")
    placement = place(network, _MONITORS, spread=_SPREAD, effort=0.3)
    outbreak = simulate(network, _SPREAD, seed=seed)
    write_table(_readings(outbreak.arrivals(), placement.nodes), folder / "readings.csv")
    found = locate(network, read_readings(folder / "readings.csv"))
    plan = contain(network, _CUTS, given=found, effort=0.3)
    provenance = Provenance(seed, found.provenance.settings, found.provenance.inputs)
    return Story(folder, outbreak.sources()[0], placement, found, plan, provenance)


def _readings(arrivals: dict[Label, float], monitors: list[Label]) -> pl.DataFrame:
    """What the monitors have reported by the day on which enough of them raise the alarm."""
    days = {town: _FIRST_DAY + timedelta(days=int(arrivals[town])) for town in monitors}
    today = sorted(days.values())[_ALARMS - 1]
    rows = [(town, day if day <= today else None) for town, day in days.items()]
    return pl.DataFrame(rows, schema=["node", "time"], orient="row").sort("time", "node", nulls_last=True)


def _empty_folder(wanted: Path) -> Path:
    """`wanted`, or else the first of ``wanted-2``, ``wanted-3``... that is new or empty."""
    folder, numbers = wanted.expanduser(), count(2)
    stem = folder if folder.name not in ("", "..") else folder / "backtrail-demo"
    try:
        while folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            folder = stem.with_name(f"{stem.name}-{next(numbers)}")
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Give another --folder."
        ) from None
    return folder
