"""``backtrail evaluate``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from ..errors import InputError
from .options import (
    JobOptions,
    NetworkFile,
    NetworkOptions,
    ReadingsOptions,
    Seed,
    SpreadOptions,
    method_or_model,
    number_or_text,
    read_monitors,
)
from .output import OutputOptions, show


@Parameter(name="*", group=Group("Simulated cases", sort_key=0))
@dataclass(frozen=True, kw_only=True)
class ScenarioOptions:
    """The cases to simulate."""

    cases: int | None = None
    """How many to simulate for each cut-off. By default 100."""
    monitors: str | None = None
    """The share of nodes to watch, drawn afresh for each case, or a file of nodes. By default 30%."""
    cutoff: str | None = None
    """How long after the start the monitors are read. Several, such as `1,2,4`, make a sweep."""
    directions: bool = False
    """Monitors also report the neighbour that the spread came from."""
    snapshot: bool = False
    """Every node, or every monitor, reports only whether it has been reached."""
    sources: int | None = None
    """How many nodes start each outbreak. By default one."""

    def keywords(self, text: NetworkOptions) -> dict[str, Any]:
        """Those that were given, as `evaluate` takes them."""
        given = {
            name: value for name, value in vars(self).items() if value is not None and value is not False
        }
        if self.monitors is not None:
            given["monitors"] = read_monitors(self.monitors, text)
        if self.cutoff is not None:
            given["cutoff"] = [number_or_text(time) for time in self.cutoff.split(",")]
        return given


def evaluate(
    network: NetworkFile,
    /,
    *,
    methods: Annotated[list[str] | None, Parameter(alias="--method")] = None,
    readings: Path | None = None,
    truth: Path | None = None,
    hide_source: bool = False,
    tell_spread: Annotated[bool, Parameter(negative="--no-tell-spread")] = True,
    tell_start: bool = False,
    tell_sources: Annotated[bool, Parameter(negative="--no-tell-sources")] = True,
    top_percent: float = 5.0,
    per_case: bool = False,
    seed: Seed = 0,
    scenario: ScenarioOptions = ScenarioOptions(),
    spread: SpreadOptions = SpreadOptions(),
    readings_options: ReadingsOptions = ReadingsOptions(),
    network_options: NetworkOptions = NetworkOptions(),
    output: OutputOptions = OutputOptions(),
    job: JobOptions = JobOptions(),
) -> None:
    """Compare locating methods on the same cases.

    Parameters
    ----------
    methods
        Names of methods or files of trained models, such as `bayes,lptv,trbs`.
    readings
        Your own cases, in place of simulated ones: `outbreak,node,time[,via]`.
    truth
        The true source of each of those: `outbreak,source[,as_of][,start]`.
    hide_source
        Leave out the source's own reading.
    tell_spread
        Tell the methods how it spreads.
    tell_start
        Tell the methods when it began.
    tell_sources
        Tell the methods how many sources there are.
    top_percent
        The percentage of nodes that counts as the top, for `top_accuracy`.
    per_case
        Give a row for each case and method, in place of the averages.
    """
    from .. import evaluation

    output.refuse_graphs()
    options = scenario.keywords(network_options)
    if (readings is None) != (truth is None) or (readings and options):
        raise InputError("Give both --readings and --truth, or else options for simulated cases.")
    if readings is None and readings_options != ReadingsOptions():
        raise InputError("Options for a readings file need --readings and --truth.")
    if readings and truth:
        options["cases"] = readings_options.read_cases(readings, truth, network_options)
    if methods:
        options["methods"] = [method_or_model(name.strip()) for name in ",".join(methods).split(",")]
    result = evaluation.evaluate(
        network_options.read(network),
        spread=spread.build(network_options),
        hide_source=hide_source,
        tell_spread=tell_spread,
        tell_start=tell_start,
        tell_sources=tell_sources,
        top_percent=top_percent,
        skip_unmatched=readings_options.skip_unmatched,
        seed=seed,
        **options,
        **job.keywords,
    )
    show(evaluation.CaseTable(result) if per_case else result, output)
