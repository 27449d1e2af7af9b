"""What the suite times: every verb with every registered method, as a call and as a command line."""

from dataclasses import dataclass, field
from functools import partial

from suite_inputs import DELAY, MONITORS

import backtrail as bt
from backtrail.containment.methods import DEFAULT_METHODS
from backtrail.containment.methods import METHODS as CONTAINING
from backtrail.location import METHODS as LOCATING
from backtrail.location.neural.settings import SETTINGS as NEURAL
from backtrail.placement.methods import METHODS as PLACING

BUDGET = 20
STATED = {"delay": DELAY}


@dataclass(frozen=True)
class Job:
    """`readings` names a file of `Inputs`. `options` are the same in Python and on the command line."""

    verb: str
    variant: str
    options: dict = field(default_factory=dict)
    spread: dict = field(default_factory=dict)
    readings: str | None = None
    default: bool = False

    @property
    def name(self):
        return f"{self.verb} {self.variant}".strip()

    def model_file(self, inputs, way=""):
        """The command line needs a model of its own, since the labels that it reads are text."""
        return inputs.folder / f"{self.variant}{way}.safetensors"

    def call(self, inputs):
        """A function that does the job, on inputs that are already in memory."""
        if self.verb == "info":
            return partial(bt.read_network, inputs.folder / "links.csv")
        network, options = inputs.network, dict(self.options)
        options["spread"] = bt.Spread(**self.spread) if self.spread else None
        verb = partial(getattr(bt, self.verb), network)
        if self.verb == "train":
            monitors = inputs.outbreak["monitors"].tolist()
            return lambda: verb(monitors=monitors, **options).save(self.model_file(inputs))
        if self.verb == "evaluate":
            options["cutoff"] = float(inputs.outbreak["as_of"])
        if self.verb == "locate" and self.variant in NEURAL:
            options["method"] = bt.load_model(self.model_file(inputs))
        if not self.readings:
            return partial(verb, **options)
        readings = inputs.readings(self.readings)
        if self.verb == "locate":
            return partial(verb, readings, **options)
        found = bt.locate(network, readings, spread=options.pop("spread"))
        return partial(verb, given=found, **options)

    def command(self, inputs):
        """The arguments of ``backtrail``."""
        folder, options = inputs.folder, self.options | self.spread
        files = [folder / "links.csv"]
        if self.verb == "train":
            options |= {"monitors": folder / "monitors.csv", "out": self.model_file(inputs, "-command")}
        if self.verb == "evaluate":
            options["cutoff"] = inputs.outbreak["as_of"]
        if self.verb == "locate" and self.variant in NEURAL:
            options["method"] = self.model_file(inputs, "-command")
        if self.verb == "locate":
            files.append(folder / f"{self.readings}.csv")
        elif self.readings:
            options["readings"] = folder / f"{self.readings}.csv"
        return [self.verb, *map(str, files), *(f"--{name}={value}" for name, value in options.items())]


def all_jobs():
    yield Job("info", "", default=True)
    sir = {"delay": "exponential(1)", "infectious": "exponential(3)"}
    timed = {"runs": 10, "horizon": 100_000}  # Without a horizon, sizes need no times.
    yield Job("simulate", "SI", timed, STATED, default=True)
    yield Job("simulate", "SIR", {"runs": 10}, sir)
    yield Job("simulate", "cascades", {"runs": 64}, {"delay": 1, "transmission": 0.3})
    for name in NEURAL:  # Before `locate`, which needs the models.
        yield Job("train", name, {"method": name, "samples": 40, "epochs": 1}, STATED)
    yield Job("locate", "unstated", readings="times", default=True)
    for name, method in LOCATING.items():
        readings = "directions" if name in ("direction-induced", "nn-dccf") else method.reads
        yield Job("locate", name, {"method": name}, STATED, readings, default=name == "bayes")
    for name in CONTAINING:
        yield Job(
            "contain", name, {"method": name, "budget": BUDGET}, default=name in DEFAULT_METHODS.values()
        )
    yield Job("contain", "reacting", {"budget": BUDGET}, STATED, "times")
    for name in PLACING:
        yield Job("place", name, {"method": name, "budget": BUDGET}, STATED, default=name == "search")
    yield Job("place", "early", {"goal": "early", "budget": BUDGET}, STATED)
    yield Job("place", "next", {"budget": BUDGET}, STATED, "times")
    yield Job("evaluate", "", {"cases": 2, "monitors": MONITORS}, STATED)


JOBS = {job.name: job for job in all_jobs()}
