"""The experiments of the NN-DCCF paper, with bayes as an extra row. See docs/papers/nn-dccf.md.

Each study is one reading of beta: one attempt a link, attempts repeated until one succeeds, or, as a
control, every link transmitting at once. Cases are spread evenly over beta = 0.1, 0.2, ... 0.9.
"""

from dataclasses import replace
from functools import partial

import polars as pl
from measuring import print_table
from reproducing import kept_model, lead_of_bayes, paper_network, parser

import backtrail as bt
from backtrail.location.neural.samples import TRANSMISSIONS

DELAY = "normal(1, 0.25)"
FILES = {"netscience": "ca-netscience", "euroroad": "euroroad", "email": "email-univ", "blogs": "blogs"}
NETWORKS = ("ba500", "ws1000", *FILES)
SPREADS = {
    "once": bt.Spread(DELAY, "unknown"),
    "repeated": bt.Spread(DELAY, "unknown", attempts="repeated"),
    "certain": bt.Spread(DELAY),
}
SAMPLES = {("blogs", "once"): 250_000, ("email", "repeated"): 450_000}  # About twice the defaults.
HEADER = [
    "Method",
    "Cases",
    "Precision (95%)",
    "Mean hops",
    "0 / 1 / 2 / more hops",
    "By beta",
    "Lead of bayes",
]


def draw_cases(network, spread, monitors, count):
    """Cases that take each beta in turn, so that the first few are as mixed as all."""
    betas = TRANSMISSIONS if spread.unknowns else [1.0]
    scenarios = [
        bt.simulate_cases(
            network,
            bt.Spread(DELAY, beta, attempts=spread.attempts),
            cases=count,
            monitors=monitors,
            directions=True,
            seed=seed,
        )
        for seed, beta in enumerate(betas)
    ]
    turns = (divmod(number, len(betas)) for number in range(count))
    return [replace(scenarios[kind][turn], name=f"{betas[kind]} {turn}") for turn, kind in turns]


def row(found, method):
    own = pl.col("method") == method
    precision = found.to_frame().filter(own, measure="accuracy").row(0, named=True)
    near = [found.errors.filter(own, hops=hops)["share"].sum() for hops in range(3)]
    beta = pl.col("case").str.head(3).alias("beta")
    by_beta = found.per_case.filter(own).group_by(beta).agg(pl.col("accuracy").mean()).sort("beta")
    return [
        method,
        precision["cases"],
        "{:.0f} ({:.0f} to {:.0f})".format(*(100 * precision[name] for name in ("value", "low", "high"))),
        f"{found.value(method, 'mean_hops'):.2f}",
        " / ".join(f"{100 * share:.0f}" for share in [*near, abs(1 - sum(near))]),
        " ".join(f"{100 * share:.0f}" for share in by_beta["accuracy"]),
    ]


def study(name, reading, options):
    network, spread = paper_network(name, FILES, options.data), SPREADS[reading]
    train = partial(kept_model, options.models, network=network, method="nn-dccf", spread=spread)
    models = {"nn-dccf": train(f"{name}-{reading}", samples=SAMPLES.get((name, reading)))}
    if options.literal:
        models["literal"] = train(f"{name}-{reading}-literal", literal=True)
    monitors, methods = models["nn-dccf"].monitors, {**models, "trbs": "trbs"}
    cases = draw_cases(network, spread, monitors, options.cases)
    found = bt.evaluate(network, methods, spread=spread, cases=cases)
    rows = [[*row(found, method), ""] for method in methods]
    if options.bayes_cases:
        paired = bt.evaluate(
            network, {"bayes": "bayes", **methods}, spread=spread, cases=cases[: options.bayes_cases]
        )
        rows.append([*row(paired, "bayes"), lead_of_bayes(paired)])
    print_table(f"{name}, {reading} ({network.n_nodes} nodes, {len(monitors)} observers)", HEADER, rows)
    print(f"\nMedian milliseconds a query of nn-dccf: {1000 * found.value('nn-dccf', 'seconds'):.2f}.")


if __name__ == "__main__":
    arguments = parser(__doc__, NETWORKS, SPREADS, 900)
    arguments.add_argument("--literal", action="store_true", help="also train the form that follows the text")
    options = arguments.parse_args()
    for name in options.networks:
        for reading in options.studies:
            study(name, reading, options)
