"""The suite's networks and outbreaks, written once as files and as arrays."""

import math
import resource
from functools import cached_property

import numpy as np

import backtrail as bt

DELAY = "normal(1, 0.5)"
MONITORS, ALARMS = 0.1, 100
GROUP = 25
SMALLEST = 100


def scale_free(n, random):
    """Barabasi-Albert with m = 3: each link copies a random end of an earlier node's link."""
    tails = np.arange(3 * (n - 1)) // 3 + 1
    copied = random.integers(np.maximum(6 * (tails - 1), 1))  # Even for a tail, odd for a head.
    while len(heads := np.flatnonzero(copied > 5)) and len(heads := heads[copied[heads] % 2 == 1]):
        copied[heads] = copied[copied[heads] // 2]
    return tails, np.where((copied % 2 == 0) & (tails > 1), tails[copied // 2], 0)


def road(n, random):
    """A square grid, thinned to a random spanning tree and 40% of its other links."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    side, nodes = math.isqrt(n), np.arange(n)
    left, above = nodes[:-1][nodes[1:] % side > 0], nodes[:-side]
    tails, heads = np.r_[left, above], np.r_[left + 1, above + side]
    tree = minimum_spanning_tree(coo_array((1 + random.random(len(tails)), (tails, heads)), (n, n))).tocoo()
    kept = random.random(len(tails)) < 0.4
    return np.r_[tree.row, tails[kept]], np.r_[tree.col, heads[kept]]


def clustered(n, random):
    """Groups of 25 in which three pairs in four are linked, and a link from each node to any other."""
    pairs = np.array(np.triu_indices(GROUP, 1))
    groups, kept = np.nonzero(random.random((n // GROUP, pairs.shape[1])) < 0.75)
    tails, heads = groups * GROUP + pairs[:, kept]
    return np.r_[tails, np.arange(n)], np.r_[heads, random.integers(n, size=n)]


FAMILIES = {"scale-free": scale_free, "road": road, "clustered": clustered}


class Inputs:
    """One network in a folder, with an outbreak that is read when 100 monitors, or half, are reached."""

    def __init__(self, folder, family, nodes):
        self.family, self.nodes = family, nodes
        self.folder = folder / f"{family}-{nodes}"

    @property
    def written(self):
        return (self.folder / "outbreak.npz").exists()

    @cached_property
    def smallest(self):
        return Inputs(self.folder.parent, self.family, SMALLEST)

    def write(self):
        import polars as pl

        self.folder.mkdir(parents=True, exist_ok=True)
        random = np.random.default_rng(0)
        ends = random.permutation(self.nodes)[np.array(FAMILIES[self.family](self.nodes, random))]
        network = bt.Network.from_arrays(range(self.nodes), *ends)
        np.save(self.folder / "links.npy", [network.tails, network.heads])
        pl.DataFrame({"source": network.tails, "target": network.heads}).write_csv(self.folder / "links.csv")

        run = bt.simulate(network, bt.Spread(DELAY))
        monitors = random.choice(self.nodes, int(MONITORS * self.nodes), replace=False)
        times, parents = run.times[0], run.parents()
        as_of = np.sort(times[monitors])[min(ALARMS, len(monitors) // 2) - 1]
        seen = [(node, times[node], parents.get(node)) for node in monitors.tolist() if times[node] <= as_of]
        silent = [(node, None, None) for node in monitors.tolist() if times[node] > as_of]
        schema = {"node": int, "time": float, "via": int}
        readings = pl.DataFrame(seen + silent, schema, orient="row")
        snapshot = pl.DataFrame({"node": np.flatnonzero(times <= as_of), "reached": True})
        for name, table in [
            ("directions", readings),
            ("times", readings.drop("via")),
            ("monitors", readings.select("node")),
            ("snapshot", snapshot),
        ]:
            table.write_csv(self.folder / f"{name}.csv")
        np.savez(self.folder / "outbreak.npz", as_of=as_of, monitors=monitors)

    @cached_property
    def outbreak(self):
        return dict(np.load(self.folder / "outbreak.npz"))

    @cached_property
    def network(self):
        """With its adjacency and index built, as they are for every call after a network's first."""
        network = bt.Network.from_arrays(range(self.nodes), *np.load(self.folder / "links.npy"))
        network.incoming, network.index.require(0)
        return network

    def readings(self, kind):
        import polars as pl

        return bt.read_readings(pl.read_csv(self.folder / f"{kind}.csv"))

    def dijkstra(self):
        """The CPU time of one pass from one node, over delays like the outbreak's: the best of a few."""
        from scipy.sparse.csgraph import dijkstra

        delays = np.abs(np.random.default_rng(0).normal(1, 0.5, len(self.network.outgoing.nodes)))
        matrix = self.network.matrix(delays)
        return best_time(lambda: dijkstra(matrix, indices=0), patience=1.5)


def cpu_time():
    """Unlike `time.process_time`, this stays finer than the kernel's tick while a CPU timer is set."""
    return sum(resource.getrusage(resource.RUSAGE_SELF)[:2])


def best_time(call, patience=0.3):
    """The least CPU time of up to five calls. No more begin once `patience` seconds are spent."""
    seconds = []
    while len(seconds) < 5 and sum(seconds) < patience:
        began = cpu_time()
        call()
        seconds.append(cpu_time() - began)
    return min(seconds)
