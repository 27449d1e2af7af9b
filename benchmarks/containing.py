"""The goals of `contain` beside their baselines, at a budget of 10%; reacting; and speed.

    python benchmarks/containing.py [STUDY ...] [--data FOLDER] [--networks NAME ...]

Plans are judged here with SciPy, or with `simulate`, and never by the code that chose them. Times
are CPU time, so set BACKTRAIL_THREADS=1 and OMP_NUM_THREADS=1. The study `scale` runs only if named.
"""

import resource
from functools import partial

import networkx as nx
import numpy as np
from cutting import load, parser
from measuring import cpu_seconds, print_head, print_row
from scipy import stats
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import eigsh

import backtrail as bt
from backtrail.containment.percolation import Percolation
from backtrail.containment.rlp import SCORES
from backtrail.simulation.streams import stream_seeds

# The transmission at which the uncut mean size is 1%, 10% and 50% of the nodes.
CHANCES = {
    "jazz": (0.0154, 0.036, 0.071),
    "netscience": (0.147, 0.321, 0.523),
    "dublin": (0.0486, 0.083, 0.157),
    "school": (0.0081, 0.016, 0.026),
    "email": (0.061, 0.095, 0.25),
    "proteins": (0.059, 0.146, 0.492),
    "flights": (0.0305, 0.108, 0.434),
    "power": (0.498, 0.628, 0.755),
    "road": (0.634, 0.736, 0.804),
}
LAWS = ("exponential(1)", "normal(1, 0.5)")


def final_size(network, chance, cut=(), seeds=None, samples=1000):
    """The mean final size from `seeds`, or from one random node. All plans see the same samples."""
    n, random, sizes, batch = network.n_nodes, np.random.default_rng(1), [], 100
    for _ in range(samples // batch):
        opened = random.random((batch, network.n_links), dtype=np.float32) < chance
        opened[:, list(cut)] = False
        copy, link = np.nonzero(opened)
        ends = (network.tails[link] + copy * n, network.heads[link] + copy * n)
        labels = connected_components(coo_array((np.ones(len(link)), ends), (batch * n,) * 2), False)[1]
        counts = np.bincount(labels)
        reached = None if seeds is None else np.unique(labels.reshape(batch, n)[:, seeds])
        sizes.append((np.sum(counts**2) / n if seeds is None else counts[reached].sum()) / batch)
    return np.mean(sizes)


def drops(network, chance, plans, **options):
    uncut = final_size(network, chance, **options)
    return [100 * (1 - final_size(network, chance, cut, **options) / uncut) for cut in plans]


def table(title, names, rows, average=np.mean):
    print_head(title, "Network", *names)
    figures = []
    for name, row in rows:
        figures.append(row)
        print_row(name, *row)
    print_row(average.__name__.capitalize(), *average(figures, axis=0))


def size(networks):
    def row(name, network):
        rlp, figures = bt.contain(network, "10%", method="rlp-pa").numbers, []
        for chance in CHANCES[name][1:]:
            ours = bt.contain(network, "10%", spread=bt.Spread(transmission=chance))
            figures += drops(network, chance, [rlp, ours.numbers])
        return name, figures

    names = ["Medium: RLP-PA", "size", "Severe: RLP-PA", "size"]
    table("Fall in the mean size, %", names, (row(*pair) for pair in networks.items()))


def unstated(networks):
    def row(name, network):
        plans = [bt.contain(network, "10%", method=method).numbers for method in ("rlp-pa", None)]
        figures = np.array([drops(network, chance, plans) for chance in CHANCES[name]])
        return name, [*figures[:, 1], *figures.mean(axis=0)[::-1]]

    names = ["Mild", "Medium", "Severe", "Mean", "RLP-PA, mean"]
    table("Fall in the mean size with no spread given, %", names, (row(*pair) for pair in networks.items()))


def threshold(networks):
    def row(name, network):
        plans = [bt.contain(network, "10%", goal="threshold", method=method) for method in ("rlp-pa", None)]
        uncut, *cut = (
            eigsh(each.matrix(), 1, which="LA")[0][0] for each in (network, *(p.remaining for p in plans))
        )
        falls = 100 * (1 - np.array([*cut, plans[1].limit]) / uncut)
        return name, [*falls, *100 * falls[:2] / falls[2]]

    names = ["Fall, %: RLP-PA", "threshold", "Proven limit", "% of limit: RLP-PA", "threshold"]
    table("The largest eigenvalue", names, (row(*pair) for pair in networks.items()))


def times_to_half(network, law, runs=1500):
    histories = bt.simulate(network, bt.Spread(law), runs=runs, seed=1).histories()
    return np.array([history.times[(network.n_nodes - 1) // 2] for history in histories])


def delay(networks):
    def row(name, network):
        sources = "all" if network.n_nodes < 500 else 128
        rival, figures = bt.contain(network, "10%", method="betweenness", sources=sources), []
        for law in LAWS:
            ours = bt.contain(network, "10%", goal="delay", spread=bt.Spread(law))
            uncut, *cut = (times_to_half(each, law) for each in (network, rival.remaining, ours.remaining))
            figures += [100 * (times.mean() / uncut.mean() - 1) for times in cut]
        return name, figures + [100 * (np.median(times) / np.median(uncut) - 1) for times in cut]

    names = [
        "Exponential: betweenness",
        "delay",
        "Normal: betweenness",
        "delay",
        "Normal, median run: betweenness",
        "delay",
    ]
    table(
        "Rise in the mean time to reach half, %", names, (row(*pair) for pair in networks.items()), np.median
    )


def greedy_replace(network, chance, seeds, leaving, budget, samples=500):
    """Cut greedily among the seeds' links; then replace cuts, last first, until one is its own best."""
    model = Percolation(network, np.full(network.n_links, chance), seeds)
    live, cuts = np.ones(network.n_links, dtype=bool), []

    def cut_best(among, *purpose):
        worth = model.worth(live, stream_seeds(2, samples, *purpose))
        link = int(np.argmax(np.where(live & among, worth, -1)))
        live[link] = False
        return link

    cuts = [cut_best(leaving, 0, turn) for turn in range(budget)]
    for turn, link in reversed(list(enumerate(cuts))):
        live[link] = True
        if cut_best(True, 1, turn) == link:
            break
    return np.flatnonzero(~live)


def seeded(networks, draws=2):
    def case(name, network, draw):
        chance, seeds = (
            CHANCES[name][1],
            np.random.default_rng(draw).choice(network.n_nodes, 10, replace=False),
        )
        inside = np.isin(network.tails, seeds), np.isin(network.heads, seeds)
        leaving = inside[0] != inside[1]
        budget = int(leaving.sum()) // 2
        degrees = network.degrees[np.where(inside[0], network.heads, network.tails)] * leaving
        plans = [
            np.argsort(-degrees, kind="stable")[:budget],
            greedy_replace(network, chance, seeds.astype(np.int32), leaving, budget),
            bt.contain(network, budget, given=seeds.tolist(), spread=bt.Spread(transmission=chance)).numbers,
        ]
        return drops(network, chance, plans, seeds=seeds, samples=3000)

    rows = (
        (name, np.mean([case(name, each, draw) for draw in range(draws)], axis=0))
        for name, each in networks.items()
    )
    table(
        "Ten known seeds: fall in the mean size, %",
        ["Best-connected neighbours", "GreedyReplace", "size"],
        rows,
    )


class Outbreak:
    """An outbreak with normal(1, 0.5) delays, read by 20% of the nodes once it has reached 4% of them."""

    def __init__(self, network, chance, random):
        self.network, self.chance, self.random = network, chance, random
        n, monitors = network.n_nodes, random.choice(network.n_nodes, network.n_nodes // 5, replace=False)
        self.now, seen = np.inf, 0
        while self.now == np.inf or seen < 2:
            self.source, self.delays = int(random.integers(n)), self.draw()
            self.times = dijkstra(network.matrix(self.delays), indices=self.source)
            self.now = np.sort(self.times)[n // 25]
            seen = np.count_nonzero(self.times[monitors] <= self.now)
        arrivals = {
            int(node): self.times[node] if self.times[node] <= self.now else None for node in monitors
        }
        self.readings = bt.Readings(arrivals, as_of=self.now)
        self.half = np.median(self.times) - self.now

    def draw(self):
        delays = stats.truncnorm.rvs(
            -2, np.inf, 1, 0.5, len(self.network.arc_links), random_state=self.random
        )
        return np.where(self.random.random(len(delays)) < self.chance, delays, np.inf)

    def drops(self, plans, horizon, futures=30):
        """The fall in the nodes reached from now on. What has already crossed a link stays across."""
        network, sent = self.network, self.times[self.network.arc_tails]
        counts = np.zeros(len(plans) + 1)
        for _ in range(futures):
            delays = np.where(sent <= self.now, self.delays, self.draw())
            for number, cut in enumerate([[], *plans]):
                stopped = np.isin(network.arc_links, cut) & (sent + delays > self.now)
                times = dijkstra(network.matrix(np.where(stopped, np.inf, delays)), indices=self.source)
                counts[number] += np.count_nonzero((times > self.now) & (times < self.now + horizon))
        return counts / futures


def readings(networks, cases=8, effort=0.2):
    def row(name, network, chance):
        spread, budget = bt.Spread(LAWS[1], chance), network.n_links // 50
        outbreaks = [Outbreak(network, chance, np.random.default_rng([3, case])) for case in range(cases)]
        horizon = np.median([outbreak.half for outbreak in outbreaks]) if chance == 1 else None
        options = {"spread": spread, "effort": effort, "split": "allow"}
        blind = bt.contain(network, budget, horizon=horizon and horizon + outbreaks[0].now, **options)
        rlp = bt.contain(network, budget, method="rlp-pa")
        counts = 0
        for outbreak in outbreaks:
            found = bt.locate(network, outbreak.readings, spread=spread)
            hops = dijkstra(network.matrix(), indices=found.best)
            around = np.argsort(hops[network.tails] + hops[network.heads], kind="stable")[:budget]
            best, ours = (
                bt.contain(network, budget, given=x, horizon=horizon, **options)
                for x in ([found.best], found)
            )
            plans = [rlp.numbers, blind.numbers, around, best.numbers, ours.numbers]
            counts += outbreak.drops(plans, horizon or np.inf)
        return f"{name}, {chance:g}", 100 * (1 - counts[1:] / counts[0])

    chosen = [name for name in ("netscience", "dublin", "email", "road") if name in networks]
    rows = (row(name, networks[name], chance) for name in chosen for chance in (CHANCES[name][2], 1.0))
    names = [
        "RLP-PA",
        "size, no readings",
        "Links nearest the top candidate",
        "size, given the top candidate",
        "size, given the readings",
    ]
    table("Only readings, 2% of links: fall in the nodes reached from now on, %", names, rows)


def timed(job, rounds=1):
    return cpu_seconds(job, rounds)[0]


def networkx_loop(graph, budget):
    graph, stuck = graph.copy(), set()
    while budget:
        links = [link for link in graph.edges if link not in stuck]
        u, v, _ = max(nx.preferential_attachment(graph, links), key=lambda scored: scored[2])
        graph.remove_edge(u, v)
        if nx.has_path(graph, u, v):
            budget -= 1
        else:
            graph.add_edge(u, v)
            stuck |= {(u, v), (v, u)}


def speed(data):
    from graph_tiger.attacks import run_attack_method

    network = load(data, "email")
    graph, budget = network.to_networkx(), network.n_links // 10
    ours = timed(lambda: bt.contain(network, budget, method="rlp-pa").links, rounds=5)
    print_head(f"{budget} cuts on email", "Method", "CPU ms", "Times RLP-PA")
    for name, seconds in {
        "rlp-pa": ours,
        "rlp-pa, from a NetworkX graph": timed(lambda: bt.contain(graph, budget, method="rlp-pa").links, 5),
        "NetworkX loop": timed(lambda: networkx_loop(graph, budget)),
        "graph-tiger rd_edge": timed(lambda: run_attack_method(graph, "rd_edge", k=budget)),
    }.items():
        print_row(name, 1000 * seconds, seconds / ours)
    methods = [f"rlp-{score}" for score in SCORES]
    time_methods(load(data, "email-enron"), "10%", [*methods, "eigenvector", "pivotal", "detour"])


def time_methods(network, budget, methods):
    print_head(
        f"{network!r}, {budget}"[1:].replace(">", ""),
        "Method",
        "CPU s: plan",
        "Summary",
        "Peak GB",
        "Change, %",
    )
    for method in methods:
        bt.contain(nx.petersen_graph(), 2, method=method).summary()  # Load the kernels.
        seconds, plan = cpu_seconds(partial(bt.contain, network, budget, method=method))
        checking, peak = timed(plan.summary), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        changes = ", ".join(f"{100 * change:+.1f}" for change in plan.effect["change"])
        if plan.has_limit:
            changes += f" (limit {100 * (plan.limit / plan.effect['before'][0] - 1):+.1f})"
        print_row(method, f"{seconds:.2f}", checking, f"{peak:.2f}", changes)


def scale(nodes):
    ends = np.array(nx.barabasi_albert_graph(nodes, 3, seed=1).edges)
    network = bt.Network.from_arrays(range(nodes), *ends.T)
    time_methods(network, "1%", ["rlp-pa", "rlp-aa", "eigenvector", "pivotal"])


def main():
    studies = {study.__name__: study for study in (size, unstated, threshold, delay, seeded, readings)}
    options = parser(__doc__)
    options.add_argument("studies", nargs="*", metavar="STUDY", help=", ".join([*studies, "speed", "scale"]))
    options.add_argument("--nodes", type=int, default=1_000_000, help="the size of the network for scale")
    given = options.parse_args()
    for name in given.studies or [*studies, "speed"]:
        if name in studies:
            studies[name]({each: load(given.data, each) for each in given.networks})
        elif name in ("speed", "scale"):
            speed(given.data) if name == "speed" else scale(given.nodes)
        else:
            options.error(f"there is no study {name!r}")


if __name__ == "__main__":
    main()
