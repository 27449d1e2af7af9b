"""The experiments of the GCN-MSL paper, with bayes as an extra row. See docs/papers/gcn-msl.md.

Cells show accuracy / top-gamma% accuracy, both in per cent / mean rank.
"""

from functools import partial

from measuring import print_table
from reproducing import kept_model, lead_of_bayes, paper_network, parser

import backtrail as bt
from backtrail.location.neural.features import FEATURES

SPREAD = bt.Spread(delay="normal(1, 0.5)")
SHARE = 0.3
FILES = {"karate": "karate", "dolphins": "dolphins"}
CUTOFFS = {
    "karate": (1.2, 1.7, 2.2, 2.7),
    "dolphins": (1.2, 2.2, 3.2, 4.2),
    "ba500": (1.2, 1.7, 2.2, 3.2),
    "ws1000": (1.2, 2.2, 3.7, 6.2),
}
GAMMA = {"karate": 10, "dolphins": 5, "ba500": 1, "ws1000": 0.5}
BASELINES = {name: name for name in ("lptv", "trbs", "gmla", "jordan")}
DENSITIES = (0.25, 0.28, 0.3, 0.33, 0.35)
ABLATIONS = {
    "all": FEATURES,
    **{f"without-{out}": [name for name in FEATURES if name != out] for out in FEATURES},
    **{f"only-{name}": [name] for name in FEATURES},
}


class Studies:
    def __init__(self, name, options):
        self.name, self.options, self.cutoffs = name, options, CUTOFFS[name]
        self.network = paper_network(name, FILES, options.data)
        self.train = partial(
            kept_model, options.models, network=self.network, method="gcn-msl", spread=SPREAD
        )
        self.model = self.train(name)

    def evaluate(self, methods, cases, monitors=SHARE, tell_start=True):
        return bt.evaluate(
            self.network,
            methods,
            spread=SPREAD,
            cases=cases,
            monitors=monitors,
            cutoff=self.cutoffs,
            tell_start=tell_start,
            top_percent=GAMMA[self.name],
        )

    def cells(self, found, method):
        measures = ("accuracy", "top_accuracy", "mean_rank")
        values = [[found.value(method, measure, cutoff) for measure in measures] for cutoff in self.cutoffs]
        return [f"{100 * first:.0f} / {100 * top:.0f} / {rank:.1f}" for first, top, rank in values]

    def show(self, study, rows):
        title = f"{self.name}, {study} ({self.options.cases} cases a cut-off, gamma {GAMMA[self.name]})"
        print_table(title, ["Cut-off", *self.cutoffs], rows)

    def bayes_rows(self, label, **scenario):
        """Bayes on the first of the cases, and its lead over the best method that was told as much."""
        if not (cases := min(self.options.bayes_cases, self.options.cases)):
            return []
        found = self.evaluate({"bayes": "bayes", "gcn-msl": self.model, **BASELINES}, cases, **scenario)
        leads = [lead_of_bayes(found, cutoff) for cutoff in self.cutoffs]
        return [[f"{label} ({cases} cases)", *self.cells(found, "bayes")], ["its lead", *leads]]

    def curves(self):
        blind = {"method": self.model, "start": None}
        found = self.evaluate(
            {"gcn-msl, start given": self.model, "gcn-msl": blind, **BASELINES}, self.options.cases
        )
        rows = [[method, *self.cells(found, method)] for method in found.methods]
        rows += self.bayes_rows("bayes, start given") + self.bayes_rows("bayes", tell_start=False)
        self.show("over time", rows)
        cutoff = self.cutoffs[2]
        times = [f"{name} {1000 * found.value(name, 'seconds', cutoff):.2f}" for name in found.methods[1:]]
        print(f"\nMedian milliseconds a query at cut-off {cutoff}: {', '.join(times)}.")

    def density(self):
        found = {share: self.evaluate(self.model, self.options.cases, share) for share in DENSITIES}
        self.show("density", [[f"{share:.0%}", *self.cells(found[share], "gcn-msl")] for share in found])

    def placement(self):
        nodes = bt.place(self.network, budget=round(SHARE * self.network.n_nodes), method="betweenness").nodes
        found = self.evaluate({"gcn-msl, start given": self.model, **BASELINES}, self.options.cases, nodes)
        rows = [[method, *self.cells(found, method)] for method in found.methods]
        self.show("monitors by betweenness", rows + self.bayes_rows("bayes, start given", monitors=nodes))

    def ablation(self):
        models = {
            label: self.train(f"{self.name}-{label}", features=features, start="known", batch=64, epochs=4)
            for label, features in ABLATIONS.items()
        }
        found = self.evaluate(models, self.options.cases)
        self.show("ablations", [[label, *self.cells(found, label)] for label in models])


if __name__ == "__main__":
    options = parser(__doc__, CUTOFFS, ("curves", "density", "placement", "ablation"), 1000).parse_args()
    for name in options.networks:
        studies = Studies(name, options)
        for study in options.studies:
            getattr(studies, study)()
