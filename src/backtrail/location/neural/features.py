"""The four features that GCN-MSL gives each node."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import kernel
from ...network import Network
from ...parallel import spans

FEATURES = ("state", "time", "to-reached", "to-silent")

_GAIN = 4  # State and time are mostly zeros, so without this the distance sums would drown them at first.


def hop_table(network: Network) -> Ints:
    """Row ``m`` holds the hops from each node to ``m``; no route counts as one more than the most."""
    from scipy.sparse.csgraph import dijkstra

    n, backwards = network.n_nodes, network.matrix().T.tocsr()
    table = np.empty((n, n), np.int16)
    for first, stop in spans(n, 256):
        hops = dijkstra(backwards, unweighted=True, indices=np.arange(first, stop))
        table[first:stop] = np.nan_to_num(hops, posinf=-1)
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
