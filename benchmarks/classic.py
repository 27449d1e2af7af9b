"""The classic methods: speed against peers, and accuracy on frozen cases.

Usage: python benchmarks/classic.py [peers | frozen [DATA]]

Times are CPU time, so set BACKTRAIL_THREADS=1 and OMP_NUM_THREADS=1.
"""

import json
import os
import signal
import sys
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from measuring import cpu_seconds, print_head, print_row
from scipy.sparse.csgraph import breadth_first_order

import backtrail as bt
from backtrail.location import METHODS

SPREAD = bt.Spread(delay="normal(1, 0.5)")
CAP = 15
CLASSIC = [name for name, method in METHODS.items() if method.home.startswith("classic.")]


def capped(function):
    """As `cpu_seconds`, but the answer is None if the call was stopped after CAP seconds."""

    def stop(*_):
        raise TimeoutError

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, CAP)
    try:
        return cpu_seconds(function)
    except TimeoutError:
        return CAP, None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def textbook_lptv(matrix, monitors, times, mean, sd):
    """For each candidate: SciPy's search, the paths' shared links by one product, and a Cholesky factor."""
    from scipy.linalg import solve_triangular

    n, columns = matrix.shape[0], np.arange(len(monitors))
    scores = np.empty(n)
    for root in range(n):
        _, parents = breadth_first_order(matrix, root)
        parents[root] = root
        on_path, nodes = np.zeros((n, len(monitors))), monitors
        while (nodes != root).any():
            on_path[nodes, columns] = nodes != root
            nodes = parents[nodes]
        on_path = on_path[on_path.any(axis=1)]
        signs = on_path[:, 1:] - on_path[:, :1]
        factor = np.linalg.cholesky(sd**2 * signs.T @ signs)
        misfit = solve_triangular(factor, times[1:] - times[0] - mean * signs.sum(axis=0), lower=True)
        scores[root] = -misfit @ misfit / 2 - np.log(factor.diagonal()).sum()
    return scores


def lptv_rows():
    for name, graph, share in [
        ("BA, 500 nodes", nx.barabasi_albert_graph(500, 3, seed=0), 0.3),
        ("WS, 1,000 nodes", nx.watts_strogatz_graph(1000, 4, 0.2, seed=0), 0.3),
        ("WS, 1,000 nodes", nx.watts_strogatz_graph(1000, 4, 0.2, seed=0), 0.05),
    ]:
        network = bt.Network.from_networkx(graph)
        readings = bt.simulate_cases(network, SPREAD, monitors=share)[0].readings
        seen, law = readings.on(network), SPREAD.delay
        ours, found = cpu_seconds(partial(bt.locate, network, readings, spread=SPREAD, method="lptv"), 5)
        textbook = partial(textbook_lptv, network.matrix(), seen.nodes, seen.times, law.mean, law.sd)
        theirs, scores = cpu_seconds(textbook, 2)
        np.testing.assert_allclose(found.estimate.scores, scores, rtol=1e-8, atol=1e-8)
        yield "lptv", f"{name}, {len(seen.nodes)} monitors", "textbook NumPy", ours, theirs, True


def earliest_reached(network, count):
    """The labels of the first nodes that one outbreak reaches."""
    arrivals = bt.simulate(network, SPREAD).arrivals()
    return set(sorted(arrivals, key=arrivals.get)[:count])


def snapshot_rows():
    from cosasi import single_source

    graph = nx.barabasi_albert_graph(10_000, 3, seed=0)
    network = bt.Network.from_networkx(graph)
    for method, options, count, peer in [
        ("jordan", {"within": "reached"}, 2000, single_source.jordan_centrality),
        ("netsleuth", {}, 2000, single_source.netsleuth),
        # With a few hundred reached nodes, cosasi's factorials overflow.
        ("rumour-centrality", {}, 150, partial(single_source.rumor_centrality, only_roots=True)),
    ]:
        reached = earliest_reached(network, count)
        readings = bt.Readings({node: node in reached for node in graph})
        ours, _ = cpu_seconds(partial(bt.locate, network, readings, method=method, **options), 5)
        theirs, answer = capped(partial(peer, graph.subgraph(reached).copy(), graph))
        yield method, f"BA, 10,000 nodes, {count:,} reached", "cosasi", ours, theirs, answer is not None


def peers():
    numbers = ("Ours (ms)", "Peer (ms)", "Ratio")
    print_head("Against peers", "Method", "Case", "Peer", *numbers, numbers=numbers)
    for rows in (lptv_rows, snapshot_rows):
        for method, case, peer, ours, theirs, finished in rows():
            over = "" if finished else "over "
            figures = f"{1e3 * ours:.1f}", f"{over}{1e3 * theirs:,.0f}", f"{over}{theirs / ours:,.0f}"
            print_row(f"`{method}`", case, peer, *figures)


def frozen(data=None):
    methods = [name for name in CLASSIC if METHODS[name].reads == "times" or name == "jordan"]
    names = [f"`{name}`" for name in methods]
    print_head("Accuracy on frozen cases", "Cases", *names, numbers=names)
    for folder in sorted(Path(data or os.environ["BACKTRAIL_DATA"], "cases").iterdir()):
        spread = bt.Spread(delay=json.loads((folder / "about.json").read_text())["delay"])
        cases = bt.read_cases(folder / "readings.csv.gz", folder / "truth.csv")
        result = bt.evaluate(bt.read_network(folder / "network.csv"), methods, spread=spread, cases=cases)
        print_row(folder.name, *(f"{result.value(name):.3f}" for name in methods))


if __name__ == "__main__":
    study, *arguments = sys.argv[1:] or ["peers"]
    {"peers": peers, "frozen": frozen}[study](*arguments)
