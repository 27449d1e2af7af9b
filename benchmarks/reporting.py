"""What a report adds to a command, in CPU time and in size.

python benchmarks/reporting.py [DATA_FOLDER]
"""

import os
import sys
import tempfile
from functools import partial
from importlib import import_module
from pathlib import Path

import networkx as nx
import numpy as np
from measuring import cpu_seconds, print_head, print_row

import backtrail as bt

SPREAD = bt.Spread(delay="gamma(1, 0.5)")
MILLION = 1_000_000


def located(network, monitors, share_reached):
    runs = bt.simulate(network, SPREAD, seed=1)
    as_of = np.quantile(next(runs.histories()).times, share_reached)
    return bt.locate(network, runs.readings(monitors, as_of=float(as_of)), spread=SPREAD)


def grid(side):
    nodes = np.arange(side * side).reshape(side, side)
    tails, heads = (
        np.r_[nodes[:-1].ravel(), nodes[:, :-1].ravel()],
        np.r_[nodes[1:].ravel(), nodes[:, 1:].ravel()],
    )
    y, x = np.divmod(nodes.ravel(), side)
    return bt.Network.from_arrays(range(nodes.size), tails, heads, node_values={"x": x, "y": y})


def results(data):
    folder = data / "outbreaks/h1n1-2009-air"
    air = bt.read_network(folder / "network.csv", directed=True, weights="flow")
    yield (
        "h1n1-2009-air",
        "locate",
        bt.locate(air, bt.read_readings(folder / "readings.csv", as_of="2009-08-02")),
    )
    for name in ("road-minnesota", "openflights-2014", "email-enron"):
        network = bt.read_network(data / f"networks/{name}.edges")
        yield name, "locate", located(network, 0.05, 0.5)
    yield name, "contain", bt.contain(network, 1000, method="rlp-pa")
    yield name, "place", bt.place(network, 1000, method="degree")
    # The largest of its kind for which a report draws the posterior's histories.
    yield (
        "Barabási-Albert",
        "locate",
        located(bt.Network.from_networkx(nx.barabasi_albert_graph(9900, 5, 0)), 0.05, 0.5),
    )
    yield "grid, with coordinates", "locate", located(grid(1000), 0.01, 0.05)
    ends = np.random.default_rng(0).integers(MILLION, size=(2, 5 * MILLION))
    yield "random", "locate", located(bt.Network.from_arrays(range(MILLION), *ends), 0.01, 0.05)


def main(data):
    numbers = ("Nodes", "Links", "Seconds", "MB")
    print_head("Reports", "Network", "Nodes", "Links", "Verb", "Seconds", "MB", numbers=numbers)
    loading = None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.html"
        for name, verb, result in results(data):
            result.summary()  # The command computes this in any case.
            loading = loading or cpu_seconds(partial(import_module, "backtrail.report"))[0]
            seconds, network = loading + cpu_seconds(partial(result.report, path))[0], result.network
            megabytes = path.stat().st_size / 1e6
            print_row(name, f"{network.n_nodes:,}", f"{network.n_links:,}", f"`{verb}`", seconds, megabytes)
    print(f"\nEach time includes {loading:.1f} s for importing Bokeh and the report's modules.")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else os.environ["BACKTRAIL_DATA"]))
