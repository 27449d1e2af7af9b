"""Groups of options that commands share. A command takes each as one parameter, as `locate` shows."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

from ..errors import InputError

if TYPE_CHECKING:
    from ..evaluation import Case
    from ..location import Located
    from ..network import Network
    from ..readings import Readings
    from ..spread import Spread

SPREAD = Group("The spread", sort_key=1)
READINGS = Group("The readings file", sort_key=2)
NETWORK = Group("The network file", sort_key=3)
LONG_JOBS = Group("Long jobs", sort_key=9)

NetworkFile = Annotated[
    Path, Parameter(help="The links: `source,target[,weight]`, or a graph file. `-` is standard input.")
]
Seed = Annotated[int, Parameter(help="The same seed gives the same answer.")]


@Parameter(name="*", group=NETWORK)
@dataclass(frozen=True, kw_only=True)
class NetworkOptions:
    """How to read the network."""

    directed: Annotated[bool | None, Parameter(negative="--undirected")] = None
    """Whether links lead one way only. By default the file decides."""
    weights: Literal["flow", "delay", "probability", "ignore"] | None = None
    """What the weights mean. More flow is faster; more delay is slower."""
    nodes: Path | None = None
    """A table of nodes, which adds isolated ones, coordinates, populations or priors."""
    format: str | None = None
    """The file's format, such as `csv`, `matrix` or `pajek`, if its contents do not tell."""
    sheet: str | None = None
    """The sheet of a workbook."""
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    """Whether the first row names the columns."""
    source_column: str | None = None
    """The column of the nodes that links leave."""
    target_column: str | None = None
    """The column of the nodes that links enter."""
    weight_column: str | None = None
    """The column of weights."""
    encoding: str = "utf-8"
    """The encoding of all text files."""
    decimal: str | None = None
    """The decimal mark in all files, where it is ambiguous."""

    @property
    def text_options(self) -> dict[str, Any]:
        """What holds for every file that a command reads."""
        return {"encoding": self.encoding, "decimal": self.decimal}

    def read(self, path: Path) -> "Network":
        """The network in the file."""
        from ..formats import read_network

        return read_network(path, **vars(self))


@Parameter(name="*", group=READINGS)
@dataclass(frozen=True, kw_only=True)
class ReadingsOptions:
    """How to read the readings."""

    as_of: str | None = None
    """When the monitors were last read. By default the latest reading; a date means the end of that day."""
    unlisted: Literal["unwatched", "unreported"] = "unwatched"
    """What the other nodes are. For a case list, `unreported`: either not reached or not reported."""
    reporting: float | None = None
    """For a case list, the chance that a reached node is listed. By default it is inferred."""
    resolution: str | None = None
    """The length of the period that each time begins, such as `7` or `week`."""
    skip_unmatched: bool = False
    """Leave out readings whose nodes are not in the network."""
    outbreak: str | None = None
    """Take only this outbreak from a file of many."""
    date_order: str | None = None
    """`dmy`, `mdy` or `ymd`, where the dates are ambiguous."""
    readings_sheet: str | None = None
    """The sheet of a workbook."""
    readings_header: Annotated[bool | None, Parameter(negative="--no-readings-header")] = None
    """Whether the first row names the columns."""
    node_column: str | None = None
    """The column of nodes."""
    time_column: str | None = None
    """The column of times."""
    via_column: str | None = None
    """The column of the neighbours that the spread came from."""
    outbreak_column: str | None = None
    """The column that tells outbreaks apart."""

    def locate(self, network: "Network", path: Path, text: NetworkOptions, **options: Any) -> "Located":
        """Locate the one outbreak in the file, whose encoding and decimal mark are those in `text`."""
        from ..formats import read_readings
        from ..location import locate

        readings = read_readings(path, outbreak=self.outbreak, **self._keywords(text))
        return locate(network, readings, skip_unmatched=self.skip_unmatched, **options)

    def read_all(self, path: Path, text: NetworkOptions) -> dict[str, "Readings"]:
        """The chosen outbreak or else all, by name. The name is empty if there is no outbreak column."""
        from ..formats import read_outbreaks

        only = None if self.outbreak is None else [self.outbreak]
        return read_outbreaks(path, only=only, **self._keywords(text))

    def read_cases(self, path: Path, truth: Path, text: NetworkOptions) -> list["Case"]:
        """The outbreaks in the file, with their sources from `truth`."""
        from ..evaluation import read_cases

        return read_cases(path, truth, outbreak=self.outbreak, **self._keywords(text))

    def read_date(self, name: str, date: str) -> Any:
        """The option `name`, which is a date or timestamp in any form that the file could hold."""
        from ..formats.times import read_time

        return read_time(name, date, self.date_order and self.date_order.lower(), decimal=None, dated=True)

    def _keywords(self, text: NetworkOptions) -> dict[str, Any]:
        keywords = {name.removeprefix("readings_"): value for name, value in vars(self).items()}
        keywords |= text.text_options | {"resolution": number_or_text(self.resolution)}
        del keywords["skip_unmatched"], keywords["outbreak"]
        return keywords


@Parameter(name="*", group=SPREAD)
@dataclass(frozen=True, kw_only=True)
class SpreadOptions:
    """What is known of how it spreads."""

    delay: str | None = None
    """The law of a link's delay: `normal(mean, sd)`, `exponential(mean)`, `gamma(mean, sd)`,
    `lognormal(mean, sd)`, `weibull(mean, sd)`, `uniform(low, high)`, `geometric(mean)` or a fixed time."""
    transmission: str | None = None
    """The chance that a link transmits, or a file of `source,target,chance`, or `unknown`."""
    attempts: Literal["once", "repeated"] | None = None
    """Whether a failed attempt is followed by another."""
    infectious: str | None = None
    """The law of the time for which a node can transmit. By default nobody recovers."""
    lag: str | None = None
    """The law of the time from an arrival to its report, or `unknown`."""
    unit: str | None = None
    """The unit of these times, from `seconds` to `weeks`. Needed when readings are timestamps."""

    def build(self, text: NetworkOptions) -> "Spread | None":
        """The spread, or ``None`` if no option states anything."""
        from ..formats import read_link_values
        from ..spread import UNKNOWN, Spread

        stated = {name: value for name, value in vars(self).items() if value is not None}
        if self.transmission not in (None, UNKNOWN):
            chance = number_or_file("--transmission", stated["transmission"])
            is_file = isinstance(chance, Path)
            stated["transmission"] = read_link_values(chance, **text.text_options) if is_file else chance
        return Spread(**stated) if stated else None


@Parameter(name="*", group=LONG_JOBS)
@dataclass(frozen=True, kw_only=True)
class JobOptions:
    """Where a long job runs, and where it is saved."""

    scheduler: str | None = None
    """Run on the Dask cluster whose scheduler has this address."""
    checkpoint: Path | None = None
    """Save finished parts in this file. The same command then resumes from it."""

    @property
    def keywords(self) -> dict[str, Any]:
        """As the verbs take them."""
        return {"executor": self.scheduler, "checkpoint": self.checkpoint}


def number_or_text(text: str | None) -> Any:
    """An option that is a whole number, another number, or a word."""
    for read in (int, float):
        try:
            return read(text or "")
        except ValueError:
            continue
    return text


def number_or_file(option: str, text: str) -> float | Path:
    """An option that is a number, a percentage, or the name of a file."""
    value = number_or_text(text.removesuffix("%"))
    if isinstance(value, int | float):
        return value / 100 if text.endswith("%") else float(value)
    if not Path(text).exists():
        raise InputError(f"{option} takes a number or a file, but {text!r} is neither.")
    return Path(text)


def read_monitors(monitors: str | None, text: NetworkOptions) -> Any:
    """``--monitors``, as a share of the nodes, or as the labels in the file that it names."""
    from ..formats import read_node_list

    given = None if monitors is None else number_or_file("--monitors", monitors)
    return read_node_list(given, **text.text_options) if isinstance(given, Path) else given


def read_prior(prior: str | None, text: NetworkOptions) -> Any:
    """``--prior``, as ``uniform``, or as the weights in the file that it names."""
    from ..formats import read_node_values

    return prior if prior in (None, "uniform") else read_node_values(prior, **text.text_options)


def method_or_model(text: str) -> Any:
    """The name of a locating method, or the trained model in the file of that name."""
    from ..location import METHODS

    if text in METHODS or not (Path(text).suffix or Path(text).is_file()):
        return text
    from ..location.neural import load_model

    return load_model(text)
