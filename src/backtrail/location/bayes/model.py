"""The tables and the state that stage 3 works on."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...laws import Law
from ...network import Adjacency
from ...simulation.streams import Stream
from .accounts import Accounts
from .scene import ARRIVED, Scene
from .unknowns import FALSE, LAG, SCALE, STRAY, TRANSMISSION, WRONG_DIRECTION

SURVIVAL_CELLS = 1024
"""A survival table holds P(wait > x means) at evenly spaced values of ``x / (1 + x)``."""

LAG_LAW, PERIOD_LAW = -2, -1
"""Rows of the tables of laws. The laws that delays may follow come first."""

ARC = np.dtype([("pace", "f4"), ("chance", "f4"), ("trust", "f4")])
"""One over an arc's mean delay, its own chance of transmitting, and its weight under a recorded direction."""

STATE = np.dtype(
    [
        *((name, "f8") for name in ("time", "hazard", "vigour", "period", "chance")),
        ("exposed", "i4"),
        ("source", "?"),
    ],
    align=True,
)
"""When a node was reached, the summed hazard of its in-arcs then, and how infectious it is.

`vigour` is its rank among all nodes, from 0 to 1. It sets the `period` for which the node can transmit,
and the `chance` that its links do. `exposed` counts its reached in-neighbours.
"""

FIRST, COUNT = STRAY + 1, STRAY + 2
"""After the unknowns, `Chain.values` holds the time of the first source and the number of sources."""


class Constants(NamedTuple):
    """The numbers of a `Model`. Times are on the working clock.

    An unreached node has survived until `end`. The outbreak has lasted about `span` by `cut`, and
    wrong times fall anywhere within `duration`. Arrivals along
    missing links grow in number from `stray_from` on, at `stray_rate` a node for a share of 1. The first
    source starts between `earliest` and `latest`. `step` is 0 unless delays are discrete, and then all
    times lie on a lattice through 0.
    """

    cut: float
    end: float
    span: float
    duration: float
    hop: float
    step: float
    growth: float
    period_step: float
    typical_period: float
    earliest: float
    latest: float
    stray_from: float
    stray_rate: float
    dormancy: float
    arrived: int
    quiet: int


class Model(NamedTuple):
    """All that the density of the hidden arrival times depends on.

    `attention` is the chance that a sweep visits each node. It changes only how quickly chains mix.
    """

    outgoing: Adjacency
    incoming: Adjacency
    arcs: np.ndarray
    nodes: np.ndarray
    attention: Floats
    leaks: Floats
    survival: Floats
    quantiles: Floats
    ladders: Floats
    log_priors: Floats
    log_count_priors: Floats
    constants: Constants


class Chain(NamedTuple):
    """One state of the sampler. `pending` is room for what a proposed move would change."""

    nodes: np.ndarray
    sources: Ints
    rungs: Ints
    values: Floats
    pending: Floats
    stream: Stream


def has_density(scene: Scene) -> bool:
    """Whether stage 3 knows the density of this spread. If not, stage 2 answers alone."""
    dynamics = scene.dynamics
    if dynamics.step and len(dynamics.stretch):  # Ties on no common lattice.
        return False
    varied = len(dynamics.chance) or dynamics.growth or scene.unknowns.is_open(TRANSMISSION)
    return not (dynamics.repeated and varied)


def build_model(scene: Scene, accounts: Accounts) -> Model:
    """Tabulate `scene`. The `accounts` of stage 2 say how far back the start may lie."""
    network, dynamics, unknowns = scene.network, scene.dynamics, scene.unknowns
    laws, ladders = list(unknowns.laws), list(unknowns.ladders)
    arcs = np.ones(len(network.outgoing.nodes) + len(scene.leaks), ARC)
    if dynamics.repeated and has_density(scene):
        laws = [law.repeated(dynamics.transmission) for law in laws]
        arcs["chance"] = 1 / dynamics.transmission
    elif len(dynamics.chance):
        arcs["chance"] = dynamics.chance
    arcs["pace"] = 1 / (laws[0].mean * np.maximum(dynamics.stretch if len(dynamics.stretch) else 1, 1e-12))

    nodes = scene.nodes.copy()
    distrust = WRONG_DIRECTION if unknowns.is_open(FALSE) else 1e-9
    via = nodes["via"][network.outgoing.nodes]
    arcs["trust"][: len(via)] = np.where((via < 0) | (via == network.arc_tails), 1, distrust)
    nodes["prior"] *= np.where(nodes["via"] < 0, 1, distrust)

    rungs = max(len(ladder.values) for ladder in ladders)
    values, log_priors = np.zeros((len(ladders), rungs)), np.full((len(ladders), rungs), -np.inf)
    for row, ladder in enumerate(ladders):
        values[row, : len(ladder.values)], log_priors[row, : len(ladder.values)] = (
            ladder.values,
            np.log(ladder.chances),
        )
    log_count_priors = np.full(max(scene.count_odds) + 2, -np.inf)
    log_count_priors[list(scene.count_odds)] = np.log(list(scene.count_odds.values()))

    period = unknowns.period_law or unknowns.lag_law
    laws.append(unknowns.lag_law)
    return Model(
        outgoing=_unsigned(network.outgoing),
        incoming=_unsigned(network.incoming),
        arcs=arcs,
        nodes=nodes,
        attention=np.ones(len(nodes)),
        leaks=scene.leaks,
        survival=np.array([_survival(law) for law in (*laws, period)]),
        quantiles=np.array([*(law.quantiles / law.mean for law in laws), period.quantiles]),
        ladders=values,
        log_priors=log_priors,
        log_count_priors=log_count_priors,
        constants=_constants(scene, accounts),
    )


def _unsigned(adjacency: Adjacency) -> Adjacency:
    """Spares the kernels a test for negative indices at every arc."""
    return Adjacency(adjacency.indptr, adjacency.nodes.view(np.uint32), adjacency.arcs.view(np.uint32))


def _constants(scene: Scene, accounts: Accounts) -> Constants:
    window, period = scene.window, scene.unknowns.period_law
    step = window.step
    likely = accounts.rows(accounts.weights > 1e-3 * accounts.weights.max())
    hop = scene.hop * float(np.average(likely.values[:, SCALE], weights=likely.weights))
    span = window.cut - min(float(np.average(likely.start, weights=likely.weights)), 0.0) + 0.5 * hop
    earliest = float(np.min(likely.start - 3 * likely.start_sd - likely.values[:, LAG])) - span - 3 * hop
    first, last = window.start or (earliest, window.cut)
    arrived = int(np.count_nonzero(scene.nodes["kind"] == ARRIVED))
    return Constants(
        cut=window.cut,
        end=float(np.ceil(window.cut / step) * step) if step else window.cut,
        span=span,
        duration=span + window.duration - window.cut,
        hop=scene.hop,
        step=step,
        growth=scene.dynamics.growth,
        period_step=period.step if period else 0.0,
        typical_period=period.mean if period else np.inf,
        earliest=first,
        latest=last,
        stray_from=min(window.cut - window.span, window.cut - 0.5 * hop) if window.has_times else earliest,
        stray_rate=arrived / scene.watched / span * (step or 1.0),
        dormancy=scene.unknowns.dormancy,
        arrived=arrived,
        quiet=scene.watched - arrived,
    )


@lru_cache(maxsize=64)
def _survival(law: Law) -> Floats:
    places = np.arange(SURVIVAL_CELLS) / SURVIVAL_CELLS
    waits = law.mean * places / (1 - places)
    if law.step:  # Level between the lattice points, where it is read.
        return np.r_[1 - law.cdf(waits), 0, 0]
    return np.r_[1, 1 - law.cdf(waits[1:]), 0, 0]
