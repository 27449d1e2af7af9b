"""The four features that GCN-MSL gives each node."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import kernel
from ...network import Network
from ...parallel import spans, thread_map
from ...simulation.cascades import LANES, Timetable, count_cascades, new_cascades
from ...spread import Spread

FEATURES = ("state", "time", "to-reached", "to-silent")

_GAIN = 4  # State and time are mostly zeros, so without this the distance sums would drown them at first.


def hop_table(network: Network) -> Ints:
    """Row ``m`` holds the hops from each node to ``m``; no route counts as one more than the most."""
    n, sure = network.n_nodes, Spread(delay=1).on(network.with_weights("ignore"))
    table, nodes = np.empty((n, n), np.int16), np.arange(n, dtype=np.int32)

    def fill(part: tuple[int, int]) -> None:
        """Hops are the times of cascades that run backwards, and in which every link transmits."""
        room, rows, times = new_cascades(network.incoming), table[slice(*part)], np.empty((LANES, n))
        for first, stop in spans(len(rows), LANES):
            sources, hops = nodes[part[0] + first : part[0] + stop, None], times[: stop - first]
            count_cascades(
                network.incoming, sure, sources, np.uint64(1), room, Timetable(hops, nodes, 0, 1.0)
            )
            rows[first:stop] = np.where(hops < np.inf, hops, -1)

    thread_map(fill, spans(n, 16 * LANES))
    if table.min() < 0:
        table[table < 0] = table.max() + 1
    return table


def node_features(hops: Ints, times: Floats, chosen: Sequence[str] = FEATURES) -> Floats:
    """The `chosen` features, as nodes x spreads x features. Each spread's distance sums are standardised.

    `times` is spreads x nodes: the time feature of a reached monitor, infinity for a silent one, and NaN
    for a node that is not watched.
    """
    reached, silent = np.isfinite(times), np.isinf(times)
    sums = _distance_sums(hops, times).astype(np.float32)
    sums -= sums.mean(axis=2, keepdims=True)
    sums /= np.maximum(sums.std(axis=2, keepdims=True), 1e-3)
    values = (_GAIN * (reached.astype(np.float32) - silent), _GAIN * np.where(reached, times, 0), *sums)
    return np.stack([values[FEATURES.index(name)].T for name in chosen], axis=2)


@kernel
def _distance_sums(hops: Ints, times: Floats) -> Ints:
    """For reached and then for silent monitors, spreads x nodes of summed hops to them."""
    runs, n = times.shape
    sums = np.zeros((2, runs, n), np.int32)
    for monitor in range(n):
        row = hops[monitor]
        for run in range(runs):
            if not np.isnan(times[run, monitor]):
                total = sums[int(np.isinf(times[run, monitor])), run]
                for node in range(n):
                    total[node] += row[node]
    return sums
