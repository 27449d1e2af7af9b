"""Accuracy, calibration and speed of the default locator.

    python benchmarks/locating.py DATA [STUDY ...] [--cases N]

Each study prints a Markdown table. `speed` and `million` compare wall times, so run them on an idle machine.
"""

import argparse
import json
import os
import resource
import sys
import time
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
from measuring import outside_graph, print_head, print_row
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.stats import rankdata
from suite_inputs import clustered, road

import backtrail as bt

CLASSIC = ("trbs", "pearson", "lptv", "gmla", "jordan")
SNAPSHOT = ("jordan", "rumour-centrality", "lpsi", "netsleuth")


def row(*cells):
    print_row(*(f"{cell:.3g}" if isinstance(cell, float) else cell for cell in cells))


def judge(network, cases, **options):
    """Means of top-1 credit, top probability, coverage and size of the 90% set, and CPU seconds."""
    rows = []
    for readings, source in cases:
        began = time.process_time()
        found = bt.locate(network, readings, **options)
        seconds, credit = time.process_time() - began, (source in found.tied) / len(found.tied)
        if found.estimate.probabilities is None:
            rows.append((credit, np.nan, np.nan, np.nan, seconds))
        else:
            held = found.credible_set(0.9)
            rows.append((credit, found.probability(found.best), source in held, len(held), seconds))
    return np.mean(rows, axis=0)


def frozen_sets(data, count=None):
    for folder in sorted((data / "cases").iterdir()):
        cases = bt.read_cases(folder / "readings.csv.gz", folder / "truth.csv")[:count]
        about = json.loads((folder / "about.json").read_text())
        yield (
            folder.name,
            bt.read_network(folder / "network.csv"),
            about,
            [(c.readings, c.sources[0]) for c in cases],
        )


def fresh(network, spread, count, monitors, cutoff, **options):
    cases = bt.simulate_cases(
        network, spread, cases=count, monitors=monitors, cutoff=cutoff, seed=2027, **options
    )
    return [(case.readings, case.sources[0] if len(case.sources) == 1 else case.sources) for case in cases]


def exact(data, count):
    """Total variation from rejection sampling on eight nodes."""
    sys.path.append(str(Path(__file__).parents[1] / "tests" / "locating"))
    from rejection import PROBLEMS, distance, posterior

    print_head("Exact", "Problem", "`simulated`", "`bayes`", "`effort=10, robust=False`")
    for name, problem in PROBLEMS.items():
        truth = posterior(problem, runs=600_000)
        options = ({"method": "simulated"}, {}, {"effort": 10, "robust": False})
        row(name, *(f"{distance(problem.locate(**option), truth):.3f}" for option in options))


def frozen(data, count):
    """The frozen sets, given the delay law."""
    print_head(
        "Frozen",
        "Set",
        "Best classic",
        "`simulated`",
        "`bayes`",
        "Mean top probability",
        "Coverage",
        "Set size",
    )
    results = []
    for name, network, about, cases in frozen_sets(data, count):
        spread = bt.Spread(about["delay"])
        classic = max(about["figures"][method]["top1"] for method in CLASSIC if method in about["figures"])
        quick = judge(network, cases, spread=spread, method="simulated")[0]
        results.append([classic, quick, *judge(network, cases, spread=spread)[:4]])
        row(name, *results[-1])
    row("mean", *np.mean(results, axis=0))


def failing(data, count):
    """Links that fail, with 30% monitors read at the end."""
    print_head(
        "Failing links", "Network", "Transmission", "Delay", "`pearson`", "`simulated`", "`bayes`", "Coverage"
    )
    for name, chance, sd in (
        ("ba500-early", 0.5, 0.25),
        ("netscience-sparse", 0.5, 0.25),
        ("ba500-early", 0.3, 0.5),
    ):
        network, spread = (
            bt.read_network(data / "cases" / name / "network.csv"),
            bt.Spread(f"normal(1, {sd})", chance),
        )
        cases = fresh(network, spread, count or 200, 0.3, None)
        others = [
            judge(network, cases, spread=spread, method=method)[0] for method in ("pearson", "simulated")
        ]
        row(name.split("-")[0], chance, spread.delay, *others, *judge(network, cases, spread=spread)[[0, 2]])


def outbreaks(data, count):
    """Real outbreaks, with the source's own reading hidden and no spread given."""
    print_head(
        "Outbreaks",
        "Outbreak",
        "Rank of the source",
        "Its probability",
        "In the 90% set",
        "Ranks under seeds 1 to 4",
    )
    for name in "covid-2020-air", "h1n1-2009-air", "measles-1861-hagelloch":
        folder = data / "outbreaks" / name
        truth = json.loads((folder / "truth.json").read_text())
        network, source = (
            bt.read_network(folder / "network.csv", weights=truth["weight_means"]),
            truth["source"],
        )
        times = pl.read_csv(folder / "readings.csv", infer_schema=False).filter(pl.col("node") != source)
        readings = bt.Readings(times.rows(), as_of=truth["as_of"])
        found, *others = (bt.locate(network, readings, seed=seed) for seed in range(5))
        ranks = ", ".join(f"{other.rank(source):g}" for other in others)
        row(name, found.rank(source), found.probability(source), source in found.credible_set(0.9), ranks)


def twitter(data, count):
    """Real cascades as case lists, with the source's row removed."""
    folder = data / "outbreaks" / "twitter-cascades"
    network = bt.read_network(folder / "network.csv", directed=True, weights="flow")
    rows, results = pl.read_csv(folder / "readings.csv", infer_schema=False), []
    for outbreak, source in pl.read_csv(folder / "truth.csv", infer_schema=False).rows()[:count]:
        listed = rows.filter(pl.col("outbreak") == outbreak, pl.col("node") != source).select("node", "time")
        found = bt.locate(network, bt.Readings(listed.rows(), unlisted="unreported"))
        links = network.matrix()[:, found.query.observed.nodes].sum(axis=1)
        by_links = rankdata(-links)[network.index.find(source)]
        results.append((found.rank(source), by_links, source in found.credible_set(0.9)))
    ours, counted, covered = np.transpose(results)
    print_head(f"{len(results)} cascades", "Method", "First", "In the top ten", "In the 90% set")
    row("`bayes`", np.mean(ours == 1), np.mean(ours <= 10), covered.mean())
    row("Most links to listed accounts", np.mean(counted == 1), np.mean(counted <= 10), "")


def altered(cases, change):
    """The cases with each mapping of times replaced by ``change(times, rng)``."""
    rng = np.random.default_rng(0)
    for readings, source in cases:
        before = {
            node: t if t < np.inf else None for node, t in zip(readings.labels, readings.latest, strict=True)
        }
        times = change(dict(before), rng)
        via = {node: by for node, by in readings.via.items() if times[node] is not None}
        as_of = max(readings.as_of, *(t for t in times.values() if t is not None))
        yield bt.Readings(times, as_of=as_of, via=via), source


def rounded(times, rng):
    return {node: None if t is None else float(round(t)) for node, t in times.items()}


def faulty(times, rng):
    first = min(t for t in times.values() if t is not None)
    times = {node: None if rng.random() < 0.05 else t for node, t in times.items()}
    return times | {list(times)[rng.integers(len(times))]: first - rng.uniform(0.5, 3)}


def unknown(data, count):
    """No spread given, against the true one, as means over the sets."""
    results = {}
    for _, network, about, cases in frozen_sets(data, count or 40):
        spread = bt.Spread(about["delay"])
        trials = {
            "frozen cases": (spread, cases),
            "times rounded to one delay": (spread, list(altered(cases, rounded))),
        }
        monitors = cases[0][0].labels if about["monitors"] == "hubs" else about["monitors"]
        for name, other in (
            ("lognormal delays", bt.Spread("lognormal(1, 0.6)")),
            ("half the links fail", bt.Spread(about["delay"], 0.5)),
        ):
            trials[name] = other, fresh(network, other, len(cases), monitors, about["read_after"])
        for name, (truth, some) in trials.items():
            results.setdefault(name, []).append([judge(network, some, spread=truth), judge(network, some)])
    columns = "Top-1, true spread", "Top-1, none given", "Ratio", "Coverage, none given", "Cost ratio"
    print_head("Unknown spread", "Cases", *columns, "In the worst set")
    for name, sets in results.items():
        given, inferred = np.mean(sets, axis=0)
        worst = max(without[4] / known[4] for known, without in sets)
        row(name, given[0], inferred[0], inferred[0] / given[0], inferred[2], inferred[4] / given[4], worst)


def connected_part(network, readings):
    """The readings in the component with most arrivals, since classic methods refuse any others."""
    observed = readings.on(network)
    parts = connected_components(network.matrix())[1][observed.nodes]
    kept = parts == np.bincount(parts[observed.reached]).argmax()
    times = zip(network.labels_of(observed.nodes[kept]), observed.latest[kept], strict=True)
    return bt.Readings(times, as_of=readings.as_of)


def faults(data, count):
    """Wrong readings and hidden links, given the delay law, as means over the sets."""
    results = {}
    for _, network, about, cases in frozen_sets(data, count or 60):
        spread = bt.Spread(about["delay"])
        shown = np.random.default_rng(0).random(network.n_links) > 0.1
        partial = bt.Network.from_arrays(network.labels, network.tails[shown], network.heads[shown])
        plain = [
            (bt.Readings(zip(r.labels, r.latest, strict=True), as_of=r.as_of), source) for r, source in cases
        ]
        joined = [(connected_part(partial, readings), source) for readings, source in plain]
        trials = {
            "clean": judge(network, cases, spread=spread),
            "clean, `robust=False`": judge(network, cases, spread=spread, robust=False),
            "5% missed and a false early alarm": judge(network, altered(cases, faulty), spread=spread),
            "10% of links hidden, no directions": judge(partial, plain, spread=spread),
        }
        trials |= {
            f"the same, `{method}`": judge(partial, joined, spread=spread, method=method)
            for method in CLASSIC
        }
        for name, result in trials.items():
            results.setdefault(name, []).append(result)
    print_head("Faults", "Cases", "Top-1", "Coverage")
    for name, sets in results.items():
        top, _, coverage, *_ = np.mean(sets, axis=0)
        row(name, top, "" if np.isnan(coverage) else coverage)


def snapshots(data, count):
    """Full snapshots: top-1 accuracy for one source, and F1 for a known number of several."""
    print_head(
        "Snapshots", "Network", "Delay", "Sources", "`bayes`", "Expected", *(f"`{m}`" for m in SNAPSHOT)
    )
    settings = ("ws1000-early", 3.5, 1.5), ("ba500-early", 1.8, 0.5), ("netscience-sparse", 2.2, 0.7)
    for name, *cutoffs in settings:
        network = bt.read_network(data / "cases" / name / "network.csv")
        for delay, cutoff in zip(("normal(1, 0.5)", "exponential(1)"), cutoffs, strict=True):
            spread = bt.Spread(delay)
            for sources in 1, 2, 3:
                size = (count or 300) // (1 if sources == 1 else 4)
                cases = fresh(network, spread, size, 1.0, cutoff, snapshot=True, sources=sources)
                if sources == 1:
                    ours = judge(network, cases, spread=spread)[:2]
                    others = [judge(network, cases, spread=spread, method=m)[0] for m in SNAPSHOT]
                else:
                    ours = f1(network, cases, spread, "bayes")
                    others = ["", "", *(f1(network, cases, spread, m)[0] for m in SNAPSHOT[2:])]
                row(name.split("-")[0], delay, sources, *ours, *others)


def f1(network, cases, spread, method):
    """The mean F1, and the most that any choice of nodes could expect if the probabilities are right."""
    scores = []
    for readings, truth in cases:
        found = bt.locate(network, readings, spread=spread, method=method, sources=len(truth))
        best = np.sort(found.probabilities)[-len(truth) :].mean() if method == "bayes" else np.nan
        scores.append((2 * len({*found.sources} & {*truth}) / (len(found.sources) + len(truth)), best))
    return np.mean(scores, axis=0)


def seconds_of(function, *arguments, **options):
    began = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - began


def dijkstra_pass(network, repeats):
    """The median time of one search. Sources vary, since a processor learns a repeated search by heart."""
    rng = np.random.default_rng(0)
    matrix = network.matrix(rng.uniform(0.5, 1.5, len(network.outgoing.nodes)))
    return np.median(
        [seconds_of(dijkstra, matrix, indices=s) for s in rng.integers(network.n_nodes, size=repeats)]
    )


def speed(data, count):
    """The median query, in passes of SciPy's Dijkstra."""
    print_head(
        "Speed", "Set", "One pass, ms", "`simulated`", "`bayes`", "`bayes`, no spread", "Peak memory, MB"
    )
    for name, network, about, cases in frozen_sets(data, count or 60):
        if name in ("ws1000-early", "email-sparse"):
            spread, one = bt.Spread(about["delay"]), dijkstra_pass(network, 500)
            options = ({"spread": spread, "method": "simulated"}, {"spread": spread}, {})
            passes = [
                np.median([seconds_of(bt.locate, network, r, **o) for r, _ in cases]) / one for o in options
            ]
            row(
                name,
                1e3 * one,
                *map(round, passes),
                resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
            )


def scale_free(n):
    """A Barabasi-Albert network with three links a node, built far faster than by NetworkX."""
    ends, picks = [0, 1, 0, 2, 1, 2], np.random.default_rng(1).random(3 * n).tolist()
    for node in range(3, n):
        ends += [
            end for pick in picks[3 * node : 3 * node + 3] for end in (node, ends[int(pick * len(ends))])
        ]
    return bt.Network.from_arrays(range(n), ends[::2], ends[1::2])


def early_cases(network, spread, count, reached):
    """Cases with 10% monitors, read when `reached` of them have been reached."""
    rng = np.random.default_rng(2027)
    for seed in range(count):
        source, monitors = (
            int(rng.integers(network.n_nodes)),
            rng.choice(network.n_nodes, network.n_nodes // 10, False),
        )
        horizon = 4.0
        while True:
            times = bt.simulate(network, spread, source=source, runs=1, horizon=horizon, seed=seed).times[0][
                monitors
            ]
            if (as_of := float(np.sort(times)[reached - 1])) < np.inf:
                break
            horizon *= 1.3
        yield (
            bt.Readings(
                zip(monitors.tolist(), np.where(times <= as_of, times, np.inf).tolist(), strict=True),
                as_of=as_of,
            ),
            source,
        )


def million(data, count):
    """A million nodes, read when 100 monitors have been reached."""
    network, spread = scale_free(1_000_000), bt.Spread("normal(1, 0.5)")
    one, seconds = dijkstra_pass(network, 5), []

    def timed(cases):
        for case in cases:
            began = time.perf_counter()
            yield case
            seconds.append(time.perf_counter() - began)

    print_head(
        "A million",
        "Spread",
        "Cases",
        "One pass, s",
        "Median query, passes",
        "Top-1",
        "Coverage",
        "Peak memory, MB",
    )
    for name, given, size in ("given", spread, count or 200), ("none given", None, (count or 200) // 4):
        seconds.clear()
        top, _, coverage, *_ = judge(network, timed(early_cases(network, spread, size, 100)), spread=given)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        row(name, size, one, np.median(seconds) / one, top, coverage, peak)


def large(data, count):
    """Large networks of four kinds, read as for `million`, with the delay given and with no spread."""
    columns = "Top-1, given", "Top-1, none given", "Coverage, given", "Coverage, none given", "Cost ratio"
    print_head("Large", "Network", "Delay", *columns)
    n, rng = 100_000, np.random.default_rng(0)
    enron = nx.convert_node_labels_to_integers(outside_graph(data, "email-enron"))
    for name, network in (
        ("scale-free", scale_free(n)),
        ("road", bt.Network.from_arrays(range(n), *road(n, rng))),
        ("clustered", bt.Network.from_arrays(range(n), *clustered(n, rng))),
        ("email-enron", bt.Network.from_networkx(enron)),
    ):
        for spread in bt.Spread("normal(1, 0.5)"), bt.Spread("exponential(1)"):
            cases = list(early_cases(network, spread, count or 80, 100))
            given, inferred = judge(network, cases, spread=spread), judge(network, cases)
            row(name, spread.delay, given[0], inferred[0], given[2], inferred[2], inferred[4] / given[4])


def locality(data, count):
    """What working in a region costs, where the whole network can still be taken."""
    from backtrail.location.bayes import scene

    print_head("Locality", "Network", "Top-1, region", "Top-1, whole", "Coverage, region", "Coverage, whole")
    spread, usual = bt.Spread("normal(1, 0.5)"), scene._WHOLE_NODES
    lattice = bt.Network.from_networkx(nx.connected_watts_strogatz_graph(8000, 4, 0.05, seed=1))
    for name, network in ("scale-free, 8,000 nodes", scale_free(8000)), ("small world, 8,000 nodes", lattice):
        cases = list(early_cases(network, spread, count or 150, 100))
        local = judge(network, cases, spread=spread)
        scene._WHOLE_NODES = network.n_nodes
        whole = judge(network, cases, spread=spread)
        scene._WHOLE_NODES = usual
        row(name, local[0], whole[0], local[2], whole[2])


STUDIES = {
    f.__name__: f
    for f in (
        exact,
        frozen,
        failing,
        outbreaks,
        twitter,
        unknown,
        faults,
        snapshots,
        speed,
        million,
        large,
        locality,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("BACKTRAIL_DATA"))
    parser.add_argument("studies", nargs="*", help=f"any of {', '.join(STUDIES)}; all by default")
    parser.add_argument("--cases", type=int, help="cases in each cell")
    arguments = parser.parse_args()
    if arguments.data is None or not set(arguments.studies) <= set(STUDIES):
        parser.error(f"give the data folder, then any of {', '.join(STUDIES)}")
    for study in arguments.studies or STUDIES:
        STUDIES[study](arguments.data, arguments.cases)
