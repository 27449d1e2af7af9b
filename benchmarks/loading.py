"""How fast large files load, against NetworkX, and what readings cost a query.

Usage: python benchmarks/loading.py [--lines 5000000]

Each file is read in a fresh process, so that its peak memory is its own. Times are CPU time, without imports.
"""

import argparse
import multiprocessing
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean

import networkx as nx
import numpy as np
import polars as pl
from measuring import cpu_seconds, print_head, print_row

import backtrail as bt
from backtrail.formats import read_network, read_readings

LINKS_PER_NODE = 5


def write_links(path, lines, nodes, *, flows=False, **options):
    random = np.random.default_rng(0)
    ends = np.sort(random.integers(0, nodes, (2, lines)), axis=0)  # No link is listed both ways.
    frame = pl.DataFrame({"source": ends[0], "target": ends[1]}).select(
        ("user_" + pl.all().cast(pl.String)).name.keep()
    )
    if flows:
        frame = frame.with_columns(flow=random.integers(1, 5000, lines))
    frame.write_csv(path, **options)
    return path


def write_readings(path, network, count):
    random = np.random.default_rng(0)
    nodes = network.labels_of(random.choice(network.n_nodes, count, replace=False))
    times = [random.uniform(0, 9) if random.random() < 0.05 else None for _ in nodes]
    pl.DataFrame({"node": nodes, "time": pl.Series(times, dtype=pl.Float64)}).write_csv(path)
    return dict(zip(nodes, times, strict=True))


def load_here(path, library):
    seconds, network = cpu_seconds(
        partial(read_network if library == "backtrail" else nx.read_edgelist, path)
    )
    nodes = network.n_nodes if library == "backtrail" else len(network)
    return nodes, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def apart(function, *arguments, **options):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments, **options).result()


def compare_files(folder, lines, peer):
    plain = {"separator": " ", "include_header": False}
    cases = [
        ("Spaces", lines // 10, plain, ["backtrail"]),
        ("Spaces", lines, plain, ["backtrail", "NetworkX"] if peer else ["backtrail"]),
        ("CSV, every label quoted", lines, {"quote_style": "always"}, ["backtrail"]),
    ]
    numbers = ("Lines", "Nodes", "Seconds", "Peak GB")
    print_head("Files", "File", "Lines", "Reader", "Nodes", "Seconds", "Peak GB", numbers=numbers)
    seconds = []
    for title, count, options, libraries in cases:
        path = apart(write_links, folder / "links.txt", count, count // LINKS_PER_NODE, **options)
        for library in libraries:
            nodes, taken, peak = apart(load_here, path, library)
            seconds.append(taken)
            print_row(title, f"{count:,}", library, f"{nodes:,}", f"{taken:.2f}", f"{peak:.2f}")
    print(f"\nTen times the lines take {seconds[1] / seconds[0]:.1f} times as long.")
    if peer:
        print(f"NetworkX takes {seconds[2] / seconds[1]:.1f} times as long.")


def time_a_query(folder, nodes):
    path = apart(write_links, folder / "flows.csv", 3 * nodes, nodes, flows=True)
    seconds, network = cpu_seconds(partial(read_network, path))
    print_head("A query", "Step", "Milliseconds", numbers=["Milliseconds"])
    print_row(f"Read {network.n_links:,} flows", f"{1000 * seconds:,.0f}")
    many = write_readings(folder / "readings.csv", network, nodes // 10)
    few = dict(list(many.items())[:300])
    steps = {
        f"Read {len(many):,} readings and match them, indexing the labels": (
            lambda: read_readings(folder / "readings.csv").on(network),
            1,
        ),
        f"`Readings(...).on(network)`, {len(many):,} readings": (lambda: bt.Readings(many).on(network), 10),
        f"The same, {len(few)} readings": (lambda: bt.Readings(few).on(network), 1000),
    }
    for title, (work, repeats) in steps.items():
        print_row(title, f"{1000 * cpu_seconds(work, repeats, fmean)[0]:,.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=5_000_000)
    parser.add_argument(
        "--alone", action="store_true", help="leave out NetworkX, which takes most of the time"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare_files(Path(folder), arguments.lines, peer=not arguments.alone)
        time_a_query(Path(folder), arguments.lines // LINKS_PER_NODE)


if __name__ == "__main__":
    main()
