"""The exact posterior on tiny networks, by rejection sampling. It shares no code with the locator.

Each problem states its model twice: as a `Spread` for the locator, and as plain samplers for this file.
"""

import itertools
import math
from dataclasses import dataclass, field

import numpy as np

import backtrail as bt

LINKS = [(0, 1), (1, 2), (2, 3), (3, 4), (1, 4), (4, 5), (5, 6), (2, 6), (6, 7)]
ARCS = [(0, 1), (1, 2), (2, 3), (3, 4), (1, 4), (4, 5), (5, 6), (2, 6), (6, 7), (7, 2), (4, 0), (3, 1)]
N = 8
WINDOW = 0.08


def normal(rng, shape):
    delays = rng.normal(1, 0.5, shape)
    while (bad := delays <= 0).any():
        delays[bad] = rng.normal(1, 0.5, bad.sum())
    return delays


def exponential(rng, shape):
    return rng.exponential(1, shape)


@dataclass
class Problem:
    times: dict
    as_of: float
    spread: dict = field(default_factory=lambda: {"delay": "normal(1, 0.5)"})
    delays: object = normal
    transmission: object = lambda rng, runs: 1.0
    dispersion: object = lambda rng, runs: 0.0
    period: object = lambda rng, shape: np.full(shape, np.inf)
    lag: object = lambda rng, shape: np.zeros(shape)
    via: dict = field(default_factory=dict)
    directed: bool = False
    weights: list | None = None
    meaning: str | None = None
    reporting: float | None = None
    missed: float = 0
    false: float = 0
    stray: float = 0
    options: dict = field(default_factory=dict)

    @property
    def links(self):
        return ARCS if self.directed else LINKS

    def locate(self, **options):
        links = (
            [(*link, w) for link, w in zip(self.links, self.weights, strict=True)]
            if self.weights
            else self.links
        )
        network = bt.Network.from_links(links, directed=self.directed, weights=self.meaning)
        listing = {"unlisted": "unreported", "reporting": self.reporting} if self.reporting else {}
        readings = bt.Readings(self.times, as_of=self.as_of, via=self.via, **listing)
        return bt.locate(network, readings, spread=bt.Spread(**self.spread), **self.options, **options)


def _boosts(sd, rng, runs):
    """A factor on each node's odds of transmitting."""
    return np.exp(sd * rng.logistic(0, math.sqrt(3) / math.pi, (N, runs)))


def _arrivals(problem, offsets, rng):
    """Bellman-Ford from `offsets`, which is nodes x runs; also the offer along each arc."""
    runs = offsets.shape[1]
    arcs = problem.links if problem.directed else problem.links + [(v, u) for u, v in problem.links]
    weights = np.resize(problem.weights or [1.0], len(arcs))[:, None]
    tails = np.array([u for u, _ in arcs])
    delays = problem.delays(rng, (len(arcs), runs)).astype(float)
    typical, boost = problem.transmission(rng, runs), _boosts(problem.dispersion(rng, runs), rng, runs)[tails]
    chances = typical * boost / (1 - typical + typical * boost)
    chances *= weights if problem.meaning == "probability" else 1
    if problem.meaning == "delay":
        delays *= weights
    if problem.meaning == "flow":
        shares = weights / np.bincount(tails, weights[:, 0])[tails, None]
        delays = np.log1p(delays / (0.3 * shares))
    delays[(rng.random(delays.shape) > chances) | (delays > problem.period(rng, (N, runs))[tails])] = np.inf
    times = offsets.copy()
    for _ in range(N - 1):
        for (u, v), delay in zip(arcs, delays, strict=True):
            np.minimum(times[v], times[u] + delay, out=times[v])
    return times, {arc: times[arc[0]] + delay for arc, delay in zip(arcs, delays, strict=True)}


def _likelihood(problem, sources, runs, rng):
    offsets = np.full((N, runs), np.inf)
    later = rng.exponential(rng.choice([1, 0.05], runs), (len(sources) - 1, runs))
    offsets[list(sources)] = rng.permuted(np.r_[np.zeros((1, runs)), later], axis=0)
    if problem.missed or problem.false or problem.stray:
        return _faulty_likelihood(problem, offsets + problem.options["start"], rng)
    times, offers = _arrivals(problem, offsets, rng)
    reports = times + problem.lag(rng, times.shape)
    agrees = np.ones(runs, dtype=bool)
    for node, sender in problem.via.items():
        agrees &= offers[sender, node] == times[node]

    # A flat prior on the start: let one reading fix it, or else draw it from a long stretch of time.
    anchor = next((node for node, time in problem.times.items() if isinstance(time, float)), None)
    if "start" in problem.options:
        anchor, start = None, problem.options["start"]
    elif anchor is None:
        start = problem.as_of - rng.uniform(0, 10, runs)
    else:
        agrees &= np.isfinite(reports[anchor])
        start = np.where(agrees, problem.times[anchor] - reports[anchor], 0)
    reports = reports + start

    for node in range(N):
        reading, report = problem.times.get(node, "unlisted"), reports[node]
        if reading is None or reading is False:
            agrees &= report > problem.as_of
        elif reading is True:
            agrees &= report <= problem.as_of
        elif isinstance(reading, tuple):
            agrees &= (report >= (reading[0] or -np.inf)) & (report <= reading[1])
        elif isinstance(reading, float):
            agrees &= abs(report - reading) < WINDOW
        elif problem.reporting:
            agrees &= (report > problem.as_of) | (rng.random(runs) > problem.reporting)
    return agrees.mean()


def _faulty_likelihood(problem, offsets, rng):
    """For exact or silent readings that may be wrong, from a known start."""
    runs, start = offsets.shape[1], problem.options["start"]
    arrivals = {node: time for node, time in problem.times.items() if time is not None}
    duration = problem.as_of - start + 0.5
    strays = {node: rng.random(runs) < (0.5 if problem.stray else 0) for node in arrivals}
    for node, time in arrivals.items():
        offsets[node, strays[node]] = np.minimum(offsets[node, strays[node]], time)
    times, weights = _arrivals(problem, offsets, rng)[0], np.ones(runs)
    for node, time in problem.times.items():
        if time is None:
            weights *= np.where(times[node] > problem.as_of, 1, problem.missed)
            continue
        rate = problem.stray * len(arrivals) / len(problem.times) / duration
        strayed = (times[node] == time) * rate * 2 * (time - start) / (problem.as_of - start)
        right = np.where(strays[node], strayed, (abs(times[node] - time) < WINDOW) / (2 * WINDOW))
        weights *= right * (1 - problem.missed) + problem.false / duration
    return weights.mean()


def weigh_sets(problem, runs=150_000, seed=0):
    """The prior times the likelihood of each set of sources."""
    rng, wanted = np.random.default_rng(seed), problem.options.get("sources", 1)
    prior = problem.options.get("prior", "uniform")
    arrivals = sum(time is not None for time in problem.times.values())
    weights = {}
    for count in range(1, arrivals + 1) if wanted == "auto" else [wanted]:
        for sources in itertools.combinations(range(N), count):
            weight = math.factorial(count) / (2 * N) ** count
            weight *= 1 if prior == "uniform" else np.prod([prior[node] for node in sources])
            weights[sources] = weight * _likelihood(problem, sources, runs // count**2, rng)
    return weights


def posterior(problem, runs=150_000, seed=0):
    """Each node's chance of being a source, scaled to add up to one."""
    chances = np.zeros(N)
    for sources, weight in weigh_sets(problem, runs, seed).items():
        chances[list(sources)] += weight
    return chances / chances.sum()


def distance(found, exact):
    """The total variation between a result and the exact posterior."""
    return abs(found.probabilities / found.probabilities.sum() - exact).sum() / 2


def _unknown_transmission(rng, runs):
    return np.where(rng.random(runs) < 0.5, 1, rng.uniform(0.1, 1, runs) ** 2)


_WEIGHTS = [1, 2, 0.5, 1, 3, 1, 0.7, 2, 1]
_TIMES = {0: 11.4, 3: 11.0, 7: None}

PROBLEMS = {
    "exact times": Problem({0: 11.9, 3: 11.0, 7: 12.1}, 12.5),
    "one reading": Problem({3: 11.0, 6: None}, 11.8),
    "silent monitors": Problem(_TIMES, 11.8),
    "exponential delays": Problem(_TIMES, 11.8, {"delay": "exponential(1)"}, exponential),
    "directions": Problem({4: 11.0, 6: 11.3}, 12.0, via={4: 3}),
    "failed links": Problem(
        _TIMES, 14.0, {"delay": "normal(1, 0.5)", "transmission": 0.5}, transmission=lambda rng, runs: 0.5
    ),
    "chances per link": Problem(
        _TIMES, 13.0, weights=[0.9, 0.3, 0.8, 0.5, 0.9, 0.2, 0.6, 0.9, 0.4], meaning="probability"
    ),
    "repeated attempts": Problem(
        _TIMES,
        12.5,
        {"delay": "exponential(0.5)", "transmission": 0.5, "attempts": "repeated"},
        exponential,  # A geometric number of exponential waits is exponential.
    ),
    "directed links": Problem({2: 11.0, 5: 11.8, 7: None}, 12.5, directed=True),
    "infectious period": Problem(
        _TIMES,
        14.0,
        {"delay": "exponential(1)", "infectious": "exponential(1)"},
        exponential,
        period=exponential,
    ),
    "geometric delays": Problem(
        {0: 12.0, 3: 11.0, 7: None},
        13.0,
        {"delay": "geometric(2)"},
        lambda rng, shape: rng.geometric(0.5, shape),
    ),
    "delays as weights": Problem(_TIMES, 11.8, weights=_WEIGHTS, meaning="delay"),
    "flows": Problem(
        _TIMES,
        12.5,
        {"delay": "exponential(1)"},
        exponential,
        weights=_WEIGHTS,
        meaning="flow",
        options={"prior": "uniform"},
    ),
    "a prior": Problem(_TIMES, 11.8, options={"prior": dict(enumerate([1, 1, 3, 1, 0.3, 4, 0, 1]))}),
    "a known start": Problem(_TIMES, 11.8, options={"start": 9.8}),
    "ranges": Problem({0: (11.0, 12.0), 3: (None, 11.2), 5: (10.5, 11.5), 7: None}, 12.0),
    "a reporting lag": Problem(
        _TIMES, 12.0, {"delay": "normal(1, 0.5)", "lag": "exponential(1)"}, lag=exponential
    ),
    "a snapshot": Problem({1: True, 2: True, 3: True, 0: False, 5: False, 7: False}, 5.0),
    "snapshot and times": Problem({3: 11.0, 1: True, 6: False, 0: False}, 11.7),
    "a case list": Problem({3: 11.0, 5: 11.3}, 11.6, reporting=0.6),
    "unknown transmission": Problem(
        _TIMES,
        13.0,
        {"delay": "normal(1, 0.5)", "transmission": "unknown"},
        transmission=_unknown_transmission,
        dispersion=lambda rng, runs: rng.integers(1, 7, runs) / 2 * (rng.random(runs) < 0.5),
    ),
    "two sources": Problem({0: 11.0, 7: 11.2, 3: None}, 11.6, options={"sources": 2}),
    "any number of sources": Problem({0: 11.0, 7: 11.2, 3: None}, 11.6, options={"sources": "auto"}),
}
