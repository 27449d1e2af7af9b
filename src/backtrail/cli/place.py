"""``backtrail place``."""

from pathlib import Path
from typing import Any, Literal

from ..errors import InputError
from .options import NetworkFile, NetworkOptions, ReadingsOptions, Seed, SpreadOptions, read_prior
from .output import OutputOptions, show


def place(
    network: NetworkFile,
    /,
    *,
    budget: str | None = None,
    goal: Literal["source", "early"] = "source",
    method: str = "search",
    read_at: float | None = None,
    existing: Path | None = None,
    exclude: Path | None = None,
    costs: Path | None = None,
    prior: str | None = None,
    readings: Path | None = None,
    effort: float = 1.0,
    seed: Seed = 0,
    spread: SpreadOptions = SpreadOptions(),
    readings_options: ReadingsOptions = ReadingsOptions(),
    network_options: NetworkOptions = NetworkOptions(),
    output: OutputOptions = OutputOptions(),
) -> None:
    """Choose nodes to watch or, with --readings, the nodes to check next.

    The file that --out writes is a blank readings sheet.

    Parameters
    ----------
    budget
        How many new monitors, or a percentage such as `5%`. With --costs, what they may cost in all.
    goal
        To name the `source`, or to notice a spread `early`.
    method
        `search`, or a usual rule: `k-median`, `degree`, `betweenness`, `areas` or `random`.
    read_at
        How long after a spread's start the monitors are read. By default, after its end.
    existing
        A file of the nodes that are watched already.
    exclude
        A file of the nodes that cannot be watched.
    costs
        A file of `node,cost`.
    prior
        A file of `node,weight` that says how likely each node is to be the source, or `uniform`.
    readings
        The readings so far of an outbreak. Nodes are then ranked by what checking them would tell.
    effort
        How much to compute, relative to the default.
    """
    from .. import placement
    from ..formats import read_node_list, read_node_values

    if readings is None and budget is None:
        raise InputError("Give --budget, such as 20 or 5%, or --readings for the nodes to check next.")
    if readings is None and readings_options != ReadingsOptions():
        raise InputError(
            "--as-of and its like need --readings. To plan for a time of reading, give --read-at."
        )
    text = network_options.text_options
    graph = network_options.read(network)
    model: dict[str, Any] = {
        "spread": spread.build(network_options),
        "prior": read_prior(prior, network_options),
    }
    if readings is not None:
        found = readings_options.locate(graph, readings, network_options, effort=effort, seed=seed, **model)
        model = {"given": found}
    result = placement.place(
        graph,
        budget,
        goal=goal,
        method=method,
        read_at=read_at,
        existing=read_node_list(existing, **text) if existing else (),
        exclude=read_node_list(exclude, **text) if exclude else (),
        costs=read_node_values(costs, **text) if costs else None,
        effort=effort,
        seed=seed,
        **model,
    )
    show(result, output)
