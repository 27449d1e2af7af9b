"""Placement against the usual rules, next checks against simple habits, and speed.

Usage: python benchmarks/placing.py [source | needed | early | checks | check_speed | speed] [CASES]

The networks come from the folder BACKTRAIL_DATA. Outbreaks are simulated here with SciPy, and all
rules see the same ones. Times are CPU time, so set BACKTRAIL_THREADS=1 and OMP_NUM_THREADS=1.
"""

import os
import resource
import sys
import time
from functools import cache
from itertools import chain, product

import networkx as nx
import numpy as np
from measuring import outside_graph, print_head, print_row
from scipy import stats
from scipy.sparse.csgraph import dijkstra

import backtrail as bt
from backtrail.placement import METHODS

NETWORKS = ("ca-netscience", "infect-dublin", "euroroad", "email-univ", "BA500", "WS500")
LAWS = {"normal(1, 0.25)": stats.truncnorm(-4, np.inf, 1, 0.25), "exponential(1)": stats.expon()}
SHARES = (0.02, 0.05)
RULES = [method for method in METHODS if method != "search"]
MOST_CHECKS = dict(zip(LAWS, (25, 100), strict=True))


@cache
def load(name):
    if name == "BA500":
        graph = nx.barabasi_albert_graph(500, 3, seed=1)
    elif name == "WS500":
        graph = nx.connected_watts_strogatz_graph(500, 4, 0.1, seed=1)
    else:
        graph = outside_graph(os.environ.get("BACKTRAIL_DATA"), name, nodetype=int)
    return bt.Network.from_networkx(nx.convert_node_labels_to_integers(graph, ordering="sorted"))


@cache
def outbreaks(name, law, cases):
    """The source of each case, and its arrival time at every node."""
    network, generator = load(name), np.random.default_rng(1)
    sources = np.resize(generator.permutation(network.n_nodes), cases)
    delays = LAWS[law].rvs(1 << 20, random_state=generator)
    draws = (network.matrix(generator.choice(delays, 2 * network.n_links)) for _ in sources)
    return sources, np.array([dijkstra(draw, indices=s) for draw, s in zip(draws, sources, strict=True)])


def settings():
    return [
        (name, law, round(share * load(name).n_nodes)) for name, law, share in product(NETWORKS, LAWS, SHARES)
    ]


def place(name, law, count, method="search", **options):
    return bt.place(load(name), count, spread=bt.Spread(law), method=method, **options)


def ratio(ours, theirs):
    """The ratio of two means over paired cases, and its standard error."""
    value = ours.mean() / theirs.mean()
    return value, stats.sem(ours - value * theirs) / theirs.mean()


def mean_ratio(ratios):
    values, errors = np.transpose(ratios)
    return f"{values.mean():.2f} ± {np.linalg.norm(errors) / len(errors):.2f}"


def judge(name, law, nodes, cases):
    """For each case, whether `locate` puts the source first, and how many nodes it puts above it."""
    sources, arrivals = outbreaks(name, law, cases)
    results = []
    for source, times in zip(sources.tolist(), arrivals, strict=True):
        readings = dict(zip(nodes, times[nodes], strict=True))
        found = bt.locate(load(name), readings, spread=bt.Spread(law), method="simulated")
        results.append(((source in found.tied) / len(found.tied), found.rank(source) - 1))
    return np.transpose(results)


def source(cases=300):
    """The best rule is the one with the most accurate curve. k-median usually ranks the source highest."""
    print_head("Naming the source", "Network", "Delay", "Monitors", "Best rule", "Promised", "Top-1",
               "Best rule's", "Difference", "Nodes above", "Best rule's", "k-median's")  # fmt: skip
    ratios = {law: [] for law in LAWS}
    for name, law, count in settings():
        plans = {rule: place(name, law, count, rule, effort=3) for rule in RULES}
        best = max(plans, key=lambda rule: plans[rule].accuracy)
        plans["search"] = place(name, law, count)
        judged = {
            method: judge(name, law, plans[method].nodes, cases) for method in {"search", best, "k-median"}
        }
        (wins, above), (its_wins, its_above), (_, median_above) = map(
            judged.get, ["search", best, "k-median"]
        )
        accuracies = (f"{x:.3f}" for x in (plans["search"].accuracy, wins.mean(), its_wins.mean()))
        difference = f"{np.mean(wins - its_wins):+.3f} ± {stats.sem(wins - its_wins):.3f}"
        print_row(
            name,
            law,
            count,
            best,
            *accuracies,
            difference,
            *(f"{x.mean():.1f}" for x in (above, its_above, median_above)),
        )
        ratios[law].append(
            [
                ratio(wins, its_wins),
                ratio(above, its_above),
                ratio(above, min(its_above, median_above, key=np.mean)),
            ]
        )
    print_head(
        "Over all settings",
        "Mean ratio",
        "Top-1",
        "Nodes above, to the best rule",
        "To the lower of that and k-median",
    )
    for label, rows in [*ratios.items(), ("all", list(chain(*ratios.values())))]:
        print_row(label, *map(mean_ratio, zip(*rows, strict=True)))


def needed():
    """How many monitors each rule needs for the accuracy of the search's curve."""
    print_head("Monitors needed", "Network", "Delay", "search", "Accuracy", *RULES)
    for name, law, count in settings():
        accuracy = place(name, law, count).accuracy
        counts = [place(name, law, 4 * count, rule).needed(accuracy) for rule in RULES]
        print_row(name, law, count, f"{accuracy:.2f}", *(number or f"over {4 * count}" for number in counts))


def early(cases=8000):
    print_head("Noticing early", "Network", "Delay", "Monitors", "search", *RULES, "Ratio to the best rule")
    ratios = []
    for name, law, count in settings():
        arrivals = outbreaks(name, law, cases)[1]
        times = [arrivals[:, place(name, law, count, m, goal="early").nodes].min(axis=1) for m in METHODS]
        ratios.append(ratio(times[0], min(times[1:], key=np.mean)))
        print_row(
            name, law, count, *(f"{x.mean():.3f}" for x in times), "{:.3f} ± {:.3f}".format(*ratios[-1])
        )
    print(f"\nMean ratio: {mean_ratio(ratios)}")


def follow(name, law, monitors, source, times, habit):
    """How many checks give the source 90%, or one more than the most that are tried."""
    network, read, generator = load(name), list(monitors), np.random.default_rng(source)
    for done in range(MOST_CHECKS[law] + 1):
        readings = dict(zip(read, times[read], strict=True))
        found = bt.locate(network, readings, spread=bt.Spread(law), method="simulated")
        if found.probability(source) >= 0.9:
            return done
        if habit == "suggested":
            read += bt.place(network, 1, given=found).nodes
        else:
            order = found.order if habit == "top candidate" else generator.permutation(network.n_nodes)
            read.append(int(order[~np.isin(order, read)][0]))
    return MOST_CHECKS[law] + 1


def checks(*cases):
    """From 5% random monitors. `cases` has a number for each law; exponential delays need long runs."""
    habits = ("suggested", "top candidate", "random")
    print_head("Next checks", "Delay", "Cases", *habits, "Ratio to top candidate", "Ratio to random")
    for law, each in zip(LAWS, cases or (30, 3), strict=False):
        counts = []
        for name in NETWORKS:
            monitors = place(name, law, "5%", "random").nodes
            for source, times in zip(*outbreaks(name, law, each), strict=True):
                counts.append([follow(name, law, monitors, int(source), times, habit) for habit in habits])
        ours, *theirs = columns = np.transpose(counts)
        means = (f"{x.mean():.1f} ({np.mean(x > MOST_CHECKS[law]):.0%} unsettled)" for x in columns)
        print_row(law, len(ours), *means, *(mean_ratio([ratio(ours, x)]) for x in theirs))


def check_speed(cases=8):
    print_head("The cost of a next check", "Network", "Delay", "locate", "Next check", "Ratio")
    for name, law in product(("euroroad", "email-univ"), LAWS):
        monitors, seconds = place(name, law, "5%", "random").nodes, []
        for times in outbreaks(name, law, cases)[1]:
            began = time.process_time()
            readings = dict(zip(monitors, times[monitors], strict=True))
            found = bt.locate(load(name), readings, spread=bt.Spread(law))
            located = time.process_time()
            bt.place(load(name), given=found)
            seconds.append((located - began, time.process_time() - located))
        query, check = np.median(seconds, axis=0)
        print_row(name, law, f"{query:.3f} s", f"{check:.3f} s", f"{check / query:.2f}")


def speed():
    print_head(
        "Speed", "Nodes", "Monitors", "Delay", "Method", "Choosing", "Curve", "Accuracy", "Peak memory so far"
    )
    _ = place("BA500", "normal(1, 0.25)", 3, effort=0.1).accuracy  # Load the kernels.
    for n, count, law, method in [
        (1000, 50, "normal(1, 0.25)", "search"),
        (1000, 50, "exponential(1)", "search"),
        (1000, 50, None, "search"),
        (30_000, 200, None, "search"),
        (30_000, 200, None, "degree"),
    ]:
        network = bt.Network.from_networkx(nx.barabasi_albert_graph(n, 3, seed=1))
        began = time.process_time()
        plan = bt.place(network, count, spread=bt.Spread(law), method=method)
        chosen, accuracy = time.process_time(), plan.accuracy
        seconds = (f"{x:.1f} s" for x in (chosen - began, time.process_time() - chosen))
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print_row(
            f"{n:,}", count, law or "not given", method, *seconds, f"{accuracy:.2f}", f"{memory:.1f} GB"
        )


if __name__ == "__main__":
    studies = {study.__name__: study for study in (source, needed, early, checks, check_speed, speed)}
    for study in sys.argv[1:2] or studies:
        studies[study](*map(int, sys.argv[2:]))
