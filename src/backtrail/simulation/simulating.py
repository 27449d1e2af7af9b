"""The `simulate` verb."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from ..arrays import Ints
from ..errors import InputError, check_count
from ..formats import as_network
from ..jobs import Where, Workers, run_parts
from ..network import Network
from ..result import Provenance
from ..spread import Spread, check_spread
from .ensemble import Ensemble, Purpose
from .runs import Runs

MOST_RUNS = 100_000_000


def simulate(
    network: Any,
    spread: Spread | None = None,
    *,
    source: Any = None,
    sources: int | None = None,
    runs: int = 1,
    horizon: float | None = None,
    weights: str | None = None,
    seed: int = 0,
    executor: Workers = None,
    checkpoint: Where = None,
) -> Runs:
    """Simulate outbreaks that begin at time 0.

    Only the size of each run is kept. Its times and routes are computed again when asked for, from the
    run's own seed, so memory does not grow with runs x nodes.

    Parameters
    ----------
    network
        A `Network`, or a graph, matrix or frame that holds one.
    spread
        How it spreads, with no unknown parts. By default every link transmits, after a delay of
        ``exponential(1)``.
    source
        The node at which every run begins, or a list of them. Left out, each run draws its own.
    sources
        How many sources each run draws, all nodes being as likely. By default one.
    runs
        How many outbreaks to simulate. Asking for more does not change the earlier ones.
    horizon
        The time at which to stop. By default a run goes on until nothing more happens.
    weights
        What the network's weights mean: ``"flow"``, ``"delay"``, ``"probability"`` or ``"ignore"``.
    seed
        The same seed gives the same runs, on any number of threads or machines.
    executor
        A `concurrent.futures.Executor`, or the address of a Dask scheduler. By default, threads.
    checkpoint
        A file in which to save finished runs, and from which to resume.

    Examples
    --------
    >>> line = Network.from_links([("a", "b"), ("b", "c"), ("c", "d")])
    >>> simulate(line, Spread(delay=2), source="b").arrivals()
    {'b': 0.0, 'a': 2.0, 'c': 2.0, 'd': 4.0}
    """
    network = as_network(network, weights)
    check_spread(spread)
    spread = spread or Spread()
    runs, seed = check_count("runs", runs), check_count("seed", seed, least=0)
    if runs > MOST_RUNS:
        raise InputError(f"runs can be at most {MOST_RUNS:,}. For more, repeat with other seeds.")
    if horizon is not None and not (isinstance(horizon, Real) and horizon >= 0):
        raise InputError(f"horizon must be a time of at least 0, not {horizon!r}.")
    if source is not None and sources is not None:
        raise InputError("Give source, which names nodes, or sources, which counts random ones; not both.")
    starts = _drawn(network, sources, runs, seed) if source is None else _named(network, source)
    end = math.inf if horizon is None else float(horizon)
    ensemble = Ensemble.of(network, spread.on(network), starts, end, runs, seed)
    sizes = run_parts(
        Ensemble.sizes,
        ensemble,
        ensemble.size_parts(),
        executor=executor,
        checkpoint=checkpoint,
        description="Simulating",
    )
    settings = {
        "spread": spread.to_dict(),
        "weights": network.weight_meaning,
        "source": None if source is None else network.labels_of(starts[0]),
        "sources": starts.shape[1],
        "runs": runs,
        "horizon": end if end < math.inf else None,
    }
    return Runs(
        network, spread, np.concatenate(sizes), ensemble, Provenance(seed, settings, {"network": network})
    )


def _named(network: Network, source: Any) -> Ints:
    """One row of sources. A tuple that labels a node, as on a grid, is that node."""
    is_label = isinstance(source, tuple | frozenset) and network.index.find(source) is not None
    several = isinstance(source, Iterable) and not isinstance(source, str | bytes) and not is_label
    nodes = {network.index.require(label, "source") for label in (source if several else [source])}
    if not nodes:
        raise InputError("source names no node. Leave it out to start each run at a random one.")
    return np.array([sorted(nodes)], np.int32)


def _drawn(network: Network, sources: int | None, runs: int, seed: int) -> Ints:
    count = 1 if sources is None else check_count("sources", sources)
    if count > network.n_nodes:
        raise InputError(f"sources is {count:,}, but the network has only {network.n_nodes:,} nodes.")
    random = np.random.default_rng([Purpose.SOURCES, seed])
    if count == 1:
        return random.integers(network.n_nodes, size=(runs, 1), dtype=np.int32)
    return np.array(
        [np.sort(random.choice(network.n_nodes, count, replace=False)) for _ in range(runs)], np.int32
    )
