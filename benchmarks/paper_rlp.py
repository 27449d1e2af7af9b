"""The study of the paper on reverse link prediction, on its nine networks.

    python benchmarks/paper_rlp.py [--data FOLDER] [--networks NAME ...] [--once]

Each method cuts until its next cut would split the network. All are then compared after as many
cuts as exact betweenness made; where the best eigenvalue is tied, after more.
"""

from dataclasses import replace

from cutting import load, parser
from measuring import print_head, print_row

import backtrail as bt
from backtrail.containment import largest_eigenvalue, walk_counts

METHODS = {
    "CN": "rlp-cn",
    "JC": "rlp-jc",
    "AA": "rlp-aa",
    "RA": "rlp-ra",
    "PA": "rlp-pa",
    "EB": "betweenness",
}
MOST_EXTRA = 50


def plan(network, name, budget, split, rescore):
    options = {"sources": "all", "rescore": rescore} if name == "EB" else {}
    return bt.contain(network, budget, method=METHODS[name], split=split, **options)


def after(whole, count):
    return replace(whole, numbers=whole.numbers[:count]).remaining


def lowest(values):
    return [name for name, value in values.items() if value <= min(values.values()) * (1 + 1e-9)]


def study(network, rescore):
    """The thresholds, the number of cuts compared, and the eigenvalues and walks of length 5 after them."""
    stopped = {name: plan(network, name, "100%", "stop", rescore) for name in METHODS}
    thresholds = {name: len(each.links) for name, each in stopped.items()}
    first = max(thresholds["EB"], 1)
    for count in range(first, first + MOST_EXTRA):
        # The paper goes on cutting where it needs more cuts than a method's threshold.
        plans = {
            n: p if count <= thresholds[n] else plan(network, n, count, "allow", rescore)
            for n, p in stopped.items()
        }
        left = {name: after(each, count) for name, each in plans.items()}
        eigenvalues = {name: largest_eigenvalue(rest) for name, rest in left.items()}
        if len(lowest(eigenvalues)) == 1:
            break
    return thresholds, count, eigenvalues, {name: walk_counts(rest, 5) for name, rest in left.items()}


def main():
    options = parser(__doc__)
    options.add_argument("--once", action="store_true", help="score betweenness once, not after each cut")
    given = options.parse_args()
    results = {name: study(load(given.data, name), not given.once) for name in given.networks}
    print_head("Cuts before the first split", "Network", *METHODS, "First", "Last")
    for name, (cuts, *_) in results.items():
        ends = ([method for method in cuts if cuts[method] == end(cuts.values())] for end in (min, max))
        print_row(name, *cuts.values(), *map(", ".join, ends))
    print_head("Largest eigenvalue", "Network", "Cuts", "Uncut", *METHODS, "Best")
    for name, (_, count, values, _) in results.items():
        uncut = largest_eigenvalue(load(given.data, name))
        print_row(name, count, *(f"{x:.3f}" for x in (uncut, *values.values())), ", ".join(lowest(values)))
    print_head(
        "Walks of length 5, in per cent of those uncut",
        "Network",
        "Uncut",
        *METHODS,
        "Best at lengths 2 to 5",
    )
    for name, (*_, walks) in results.items():
        uncut = walk_counts(load(given.data, name), 5)[-1]
        best = ("=".join(lowest({method: walks[method][k] for method in walks})) for k in range(1, 5))
        print_row(
            name, f"{uncut:,}", *(100 * counts[-1] / uncut for counts in walks.values()), ", ".join(best)
        )


if __name__ == "__main__":
    main()
