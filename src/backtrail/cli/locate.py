"""``backtrail locate``."""

from pathlib import Path
from typing import Any

from ..errors import InputError, check_count
from .options import (
    JobOptions,
    NetworkFile,
    NetworkOptions,
    ReadingsOptions,
    Seed,
    SpreadOptions,
    method_or_model,
    number_or_text,
    read_prior,
)
from .output import OutputOptions, show


def locate(
    network: NetworkFile,
    readings: Path,
    /,
    *,
    method: str = "bayes",
    prior: str | None = None,
    start: str | None = None,
    sources: str | None = None,
    effort: float = 1.0,
    top: int | None = None,
    seed: Seed = 0,
    spread: SpreadOptions = SpreadOptions(),
    readings_options: ReadingsOptions = ReadingsOptions(),
    network_options: NetworkOptions = NetworkOptions(),
    output: OutputOptions = OutputOptions(),
    job: JobOptions = JobOptions(),
) -> None:
    """Say where a spread began.

    Parameters
    ----------
    readings
        When the watched nodes were reached: `node,time[,via][,outbreak]`. An empty time means not yet.
    method
        The name of a method, or the file of a trained model.
    prior
        A file of `node,weight` that says how likely each node is beforehand, or `uniform`.
    start
        When the spread began, if that is known.
    sources
        How many sources there are, or `auto`.
    effort
        How much to compute, relative to the default. More comes closer to the exact answer.
    top
        How many candidates to list.
    """
    from .. import location

    top = None if top is None else check_count("--top", top)
    options: dict[str, Any] = {
        "spread": spread.build(network_options),
        "method": method_or_model(method),
        "prior": read_prior(prior, network_options),
        "start": start,
        "sources": number_or_text(sources),
        "effort": effort,
        "skip_unmatched": readings_options.skip_unmatched,
        "seed": seed,
    }
    outbreaks = readings_options.read_all(readings, network_options)
    if start is not None and any(each.clock.kind != "number" for each in outbreaks.values()):
        options["start"] = readings_options.read_date("--start", start)
    if len(outbreaks) == 1 and not any(job.keywords.values()):
        found = location.locate(network_options.read(network), *outbreaks.values(), **options)
        show(found, output, rows=top, listed="candidates")
        return
    if output.report:
        raise InputError("A report tells of one outbreak, located here. Choose it with --outbreak NAME.")
    output.refuse_graphs()
    batch = location.locate_many(
        network_options.read(network), outbreaks, top=top or 10, **job.keywords, **options
    )
    show(batch, output)
