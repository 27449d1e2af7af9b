"""The simulator beside EoN, NDlib, CyNetDiff and SciPy.

    python benchmarks/simulating.py [NODES ...] [--only WORDS] [--threads] [--scale TIMES]

Networks are Barabasi-Albert with m = 3. Times are CPU time on one core, the best of several rounds in
which the two sides take turns. Ours include the whole public call; a peer's leave out building its
model, which only its first round pays for. With --threads, wall time on one thread is compared with
two, which needs an idle machine.
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import EoN
import networkx as nx
import numpy as np
from cynetdiff.utils import networkx_to_ic_model
from ndlib.models import ModelConfig, epidemics
from scipy.sparse.csgraph import dijkstra

import backtrail as bt

SOURCES = 20
ROUNDS = 3


class Job(NamedTuple):
    """Each side returns one figure a run, whose means should agree."""

    name: str
    peer: str
    theirs: Callable[[], list]
    ours: Callable[[], np.ndarray]


def jobs(n, scale):
    graph = nx.barabasi_albert_graph(n, 3, seed=1)
    network = bt.Network.from_networkx(graph)
    random = np.random.default_rng(0)
    sources = random.choice(n, SOURCES, replace=False).tolist()
    few = scale * max(1, 30_000 // n)

    def sizes(runs, **spread):
        return lambda: bt.simulate(network, bt.Spread(**spread), source=sources, runs=runs).sizes / n

    def reached(runs, **spread):
        return lambda: bt.simulate(network, bt.Spread(**spread), source=sources, runs=runs).times

    def eon(simulator, *arguments, **options):
        def run():
            return simulator(graph, *arguments, initial_infecteds=sources, rng=random, **options)[3][-1] / n

        return lambda: [run() for _ in range(few)]

    @cache
    def cascade_model(chance):
        model, number = networkx_to_ic_model(graph, activation_prob=chance, rng=0)
        model.set_seeds([number[node] for node in sources])
        return model

    def cynetdiff(chance):
        def run():
            model = cascade_model(chance)
            model.reset_model()
            model.advance_until_completion()
            return model.get_num_activated_nodes() / n

        return lambda: [run() for _ in range(20 * few)]

    def first_passage(law, draw):
        # Sources and delays vary, or else the branch predictor learns the search by heart.
        matrices = [network.matrix(draw(2 * network.n_links)) for _ in range(5 * few)]
        return Job(
            f"First passage, {law}: mean time",
            "SciPy `dijkstra`, delays given",
            lambda: [dijkstra(matrix, indices=random.integers(n)).mean() for matrix in matrices],
            lambda: bt.simulate(network, bt.Spread(law), runs=20 * few).times.mean(axis=1),
        )

    markov, theirs = {"delay": "exponential(2)", "infectious": "exponential(1)"}, eon(EoN.fast_SIR, 0.5, 1.0)
    yield Job("Markov SIR", "EoN `fast_SIR`", theirs, sizes(20 * few, **markov))
    yield Job("Markov SIR, with times", "EoN `fast_SIR`", theirs, reached(20 * few, **markov))
    yield Job(
        "SIR, Weibull delays, fixed period",
        "EoN `fast_nonMarkov_SIR`",
        eon(EoN.fast_nonMarkov_SIR, lambda *link: random.weibull(2), lambda node: 0.7),
        sizes(20 * few, delay="weibull(0.88623, 0.46325)", infectious=0.7),
    )
    yield Job(
        "Discrete SIR",
        "NDlib `SIRModel`",
        ndlib_sir(graph, sources, beta=0.1, gamma=0.2),
        sizes(20 * few, delay="geometric(10)", infectious="geometric(5)"),
    )
    for chance in (0.3, 0.1):
        theirs = cynetdiff(chance)
        yield Job(f"Cascades, p = {chance}", "CyNetDiff", theirs, sizes(256 * few, transmission=chance))
        ours = reached(64 * few, delay=1, transmission=chance)
        yield Job(f"Cascades, p = {chance}, with times", "CyNetDiff", theirs, ours)
    yield first_passage("exponential(1)", lambda count: random.exponential(1, count))
    yield first_passage("uniform(0.5, 1.5)", lambda count: random.uniform(0.5, 1.5, count))


def ndlib_sir(graph, sources, **rates):
    @cache
    def built():
        model, settings = epidemics.SIRModel(graph, seed=0), ModelConfig.Configuration()
        for name, rate in rates.items():
            settings.add_model_parameter(name, rate)
        settings.add_model_initial_configuration("Infected", sources)
        model.set_initial_status(settings)
        return model

    def run():
        model = built()
        model.reset(sources)
        while (counts := model.iteration(node_status=False)["node_count"])[1]:
            pass
        return [counts[2] / len(graph)]

    return run


def timed(side, clock=time.process_time):
    """Seconds a run, and the figures. A row of times stands for the share of nodes that it reaches."""
    began = clock()
    figures = side()
    seconds = (clock() - began) / len(figures)
    return seconds, np.isfinite(figures).mean(axis=1) if np.ndim(figures) == 2 else figures


def chosen(sizes, words, scale):
    return ((n, job) for n in sizes for job in jobs(n, scale) if words in job.name)


def compare(cases):
    os.environ["BACKTRAIL_THREADS"] = "1"
    print("| Job | Nodes | Peer | Peer, ms | backtrail, ms | Ratio | Peer's mean | Our mean |")
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    for n, job in cases:
        job.ours()  # Compiles.
        rounds = [(*timed(job.theirs), *timed(job.ours)) for _ in range(ROUNDS)]
        their_times, their_figures, our_times, our_figures = zip(*rounds, strict=True)
        theirs, ours = 1e3 * min(their_times), 1e3 * min(our_times)
        print(
            f"| {job.name} | {n:,} | {job.peer} | {theirs:.4g} | {ours:.3g} | {theirs / ours:.1f} "
            f"| {np.mean(their_figures):.3f} | {np.mean(our_figures):.3f} |",
            flush=True,
        )


def compare_threads(cases):
    print("| Job | Nodes | Two threads against one |\n|---|--:|--:|")
    for n, job in cases:
        job.ours()
        best = {}
        for threads in "12" * 2 * ROUNDS:
            os.environ["BACKTRAIL_THREADS"] = threads
            best[threads] = min(best.get(threads, np.inf), timed(job.ours, time.perf_counter)[0])
        print(f"| {job.name} | {n:,} | {best['1'] / best['2']:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("nodes", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--only", default="", help="only the jobs whose names hold these words")
    parser.add_argument("--threads", action="store_true")
    parser.add_argument("--scale", type=int, default=1, help="take so many times the runs")
    given = parser.parse_args()
    (compare_threads if given.threads else compare)(chosen(given.nodes, given.only, given.scale))
