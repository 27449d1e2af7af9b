"""Place monitors, let an outbreak spread, locate it, and contain it."""

import shlex
from dataclasses import dataclass, replace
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
from ..report import Page, page_of
from ..report.located import located_page
from ..report.placed import placement_page
from ..report.planned import cut_layers, plan_page
from ..result import Provenance, Result
from ..simulation import simulate
from ..spread import Spread
from .country import country

_SPREAD = Spread(delay="gamma(4, 1.5)", unit="days")
_FIRST_DAY = date(2026, 3, 2)
_MONITORS, _ALARMS, _CUTS = 26, 7, 8
_ROWS_SHOWN = 5
_REPORT = "report.html"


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
    def setting(self) -> str:
        """That none of this is real, in a sentence."""
        towns, roads = self.network.n_nodes, self.network.n_links
        return f"This outbreak is simulated, on an invented island of {towns} towns and {roads} roads."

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
        observed, notes = self.found.query.observed, self.found.notes
        files = [shlex.quote(str(self.folder / f"{name}.csv")) for name in ("network", "readings", "nodes")]
        steps = {
            "Place": [f"Chose {_MONITORS} towns to watch, so as to name a source."],
            "Spread": [
                f"An outbreak began in a random town. By {observed.clock.end_text(observed.as_of)} it had "
                f"reached {observed.reached.sum()} of those monitors."
            ],
            "Locate": [*(line for line in self.found.summary() if line not in notes), self.truth],
            "Contain": self.plan.summary()[:2],
            "Report": [f"Open {self.folder / _REPORT} in a browser."],
            "Your turn": ["backtrail locate {} {} --nodes {}".format(*files)],
        }
        return [
            self.setting,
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
    story = Story(folder, outbreak.sources()[0], placement, found, plan, provenance)
    story.report(folder / _REPORT)
    return story


@page_of.register
def _story_page(story: Story) -> Page:
    """The page of `locate` with the cuts drawn in, and the curves and tables of the other two verbs."""
    located = located_page(story.found, cut_layers(story.plan))
    cuts, monitors = plan_page(story.plan), placement_page(story.placement)
    known = story.found.summary()
    return replace(
        located,
        question="A simulated outbreak: where did it start, and what should we cut?",
        answer=[*located.answer, *cuts.answer],
        notes=[f"{story.setting} {story.truth}", *located.notes, *(x for x in cuts.notes if x not in known)],
        sections=[*located.sections, *cuts.sections[1:], *monitors.sections[1:]],
    )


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
