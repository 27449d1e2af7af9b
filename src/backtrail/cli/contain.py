"""``backtrail contain``."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from ..errors import InputError, check_count
from .options import NetworkFile, NetworkOptions, ReadingsOptions, Seed, SpreadOptions
from .output import OutputOptions, show


def contain(
    network: NetworkFile,
    /,
    *,
    budget: str,
    goal: Literal["size", "threshold", "delay"] | None = None,
    method: str | None = None,
    readings: Path | None = None,
    infected: Path | None = None,
    horizon: float | None = None,
    share: str | None = None,
    typical: bool = False,
    costs: str | None = None,
    keep: Path | None = None,
    split: Literal["avoid", "stop", "allow"] | None = None,
    effort: float = 1.0,
    top: int | None = None,
    seed: Seed = 0,
    spread: SpreadOptions = SpreadOptions(),
    readings_options: ReadingsOptions = ReadingsOptions(),
    network_options: NetworkOptions = NetworkOptions(),
    output: OutputOptions = OutputOptions(),
) -> None:
    """Say which links to cut, and what that saves.

    Parameters
    ----------
    budget
        How many links, or a percentage such as `10%`. With --costs, what they may cost in all.
    goal
        Shrink the outbreak's `size` (the default), raise the epidemic `threshold`, or `delay` it.
    method
        By default the best for the goal. Also `rlp-cn`, `rlp-jc`, `rlp-aa`, `rlp-ra`, `rlp-pa`,
        `betweenness` and `random`.
    readings
        The readings of an outbreak under way. The plan is then for whoever may be reached by now.
    infected
        A file of the nodes that are known to be infected, in place of --readings.
    horizon
        For `size`: count the nodes reached within this time from now, not the final size.
    share
        For `delay`: the share of the nodes whose reaching is put off, by default `50%`.
    typical
        For `delay`: slow the typical outbreak, in place of raising the mean time.
    costs
        A file of `source,target,cost`, or `weights` to take the network's own.
    keep
        A file of the links that must stay.
    split
        What to do about a cut that would split the network: `avoid` it (the default), `stop` before
        it, or `allow` it (the default for an outbreak under way).
    effort
        How much to compute, relative to the default.
    top
        How many links to show in the table. --out and --json hold them all.
    """
    from .. import containment
    from ..formats import read_link_list, read_link_values, read_node_list

    if readings and infected:
        raise InputError("Give either --readings or --infected, not both.")
    if readings is None and readings_options != ReadingsOptions():
        raise InputError("--as-of and its like need --readings.")
    rows = None if top is None else check_count("--top", top)
    text = network_options.text_options
    graph = (replace(network_options, weights=None) if costs == "weights" else network_options).read(network)
    shared: dict[str, Any] = {
        "spread": spread.build(network_options),
        "weights": network_options.weights,
        "effort": effort,
        "seed": seed,
    }
    limits: dict[str, Any] = {
        "costs": costs if costs in (None, "weights") else read_link_values(costs, **text),
        "keep": read_link_list(keep, **text) if keep else (),
        "split": split,
    }
    given: Any = read_node_list(infected, **text) if infected else None
    if readings:
        given = readings_options.locate(graph, readings, network_options, **shared)
    options: dict[str, Any] = {"typical": True} if typical else {}
    plan = containment.contain(
        graph,
        budget,
        goal=goal,
        method=method,
        given=given,
        horizon=horizon,
        share=share,
        **limits,
        **shared,
        **options,
    )
    show(plan, output, rows=rows)
