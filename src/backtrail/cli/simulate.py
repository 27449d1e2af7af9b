"""``backtrail simulate``."""

from ..errors import InputError
from .options import JobOptions, NetworkFile, NetworkOptions, Seed, SpreadOptions, read_monitors
from .output import TableOptions, show


def simulate(
    network: NetworkFile,
    /,
    *,
    source: list[str] | None = None,
    sources: int | None = None,
    runs: int = 1,
    horizon: float | None = None,
    arrivals: bool = False,
    monitors: str | None = None,
    as_of: float | None = None,
    directions: bool = False,
    seed: Seed = 0,
    spread: SpreadOptions = SpreadOptions(),
    network_options: NetworkOptions = NetworkOptions(),
    output: TableOptions = TableOptions(),
    job: JobOptions = JobOptions(),
) -> None:
    """Simulate outbreaks, and what monitors would read.

    Parameters
    ----------
    source
        The node at which every run begins; repeat the option for several. By default a random one.
    sources
        How many random sources each run has.
    runs
        How many outbreaks to simulate.
    horizon
        The time at which to stop.
    arrivals
        List when and from whom each node was reached, in place of the sizes.
    monitors
        List the readings of these monitors, in place of the sizes: a file of nodes, or a share such as `10%`.
    as_of
        When the monitors are read. By default at the horizon, or when the spread is over.
    directions
        Monitors also tell which neighbour the spread came from.
    """
    from .. import simulation
    from ..simulation.tables import arrivals_table, readings_table

    if monitors is None and (directions or as_of is not None):
        raise InputError("--as-of and --directions need --monitors. To stop at a time, give --horizon.")
    if monitors is not None and arrivals:
        raise InputError("Give --arrivals or --monitors, not both.")
    if runs > 1 or not (arrivals or monitors):
        output.refuse_graphs()
    watched = read_monitors(monitors, network_options)
    result = simulation.simulate(
        network_options.read(network),
        spread.build(network_options),
        source=source,
        sources=sources,
        runs=runs,
        horizon=horizon,
        seed=seed,
        **job.keywords,
    )
    if watched is not None:
        show(readings_table(result, watched, as_of=as_of, directions=directions), output)
    else:
        show(arrivals_table(result) if arrivals else result, output)
