"""From weighted accounts to the answer: probabilities, intervals and shortlists."""

from functools import partial

import numpy as np

from ...arrays import Floats, Ints
from ...laws import Law
from ...spread import UNKNOWN, Spread
from ..query import Estimate, Interval, Posterior
from .accounts import Accounts
from .fit import chance_of_no_pattern, distances_from
from .hedging import hedged
from .histories import draw_histories
from .notes import explain
from .scene import Scene
from .search import Survey
from .symmetry import share_among_twins
from .unknowns import DISPERSION, FALSE, LAG, REPORTING, SCALE, SHAPE, TRANSMISSION, VARIABILITIES

_DRAWS = 1000
_SHORTLIST = 10

_ANYWHERE, _BEYOND_EDGE = 0.025, 5
"""Around hubs, the odds of a source outside the region: in any case, and for the share at its edge."""

_UNREFINED = 0.3
"""Without stage 3, those odds grow by the squared variability of delays, up to this."""


def share_at_edge(scene: Scene, accounts: Accounts) -> float:
    """The probability of the least central third of the candidates, if others were left out."""
    if not scene.is_local:
        return 0.0
    return float(
        accounts.chances(len(scene.members))[scene.candidates[2 * len(scene.candidates) // 3 :]].sum()
    )


def _share_outside(scene: Scene, survey: Survey) -> float:
    """The probability that is shared out by nearness alone, mostly among the nodes that were left out.

    A spread that came through hubs may have come from anywhere, unless few other nodes lead there.
    """
    accounts, edge = survey.accounts, share_at_edge(scene, survey.accounts)
    if not scene.has_hubs or len(scene.runners_up) < len(scene.candidates):
        return edge / 2
    odds = _ANYWHERE + _BEYOND_EDGE * edge
    if survey.sampled is None:
        odds += min(float(accounts.weights @ scene.unknowns.variability(accounts.values)) ** 2, _UNREFINED)
    return odds / (1 + odds)


def answer(scene: Scene, survey: Survey, notes: tuple[str, ...] = ()) -> Estimate:
    """Put together all that is reported."""
    query, accounts, window = scene.query, hedged(scene, survey), scene.window
    no_pattern = chance_of_no_pattern(scene, accounts) if scene.unknowns.is_open(FALSE) else 0.0
    no_pattern = min(no_pattern, 0.99)  # What is left keeps the ranks.
    outside = _share_outside(scene, survey)
    probabilities = _probabilities(scene, accounts, survey.faint, outside, no_pattern)

    by_count = np.bincount(accounts.counts, accounts.weights)
    source_counts = {
        count: float(by_count[count]) if count < len(by_count) else 0.0 for count in scene.count_odds
    }
    count = 1 if no_pattern > 0.5 and query.sources is None else int(by_count.argmax())
    shortlists = (
        _shortlists(scene, accounts, count) if count > 1 else [_best(probabilities / probabilities.sum())]
    )

    drawn = (survey.sampled or accounts).draw(_DRAWS, np.random.default_rng(query.seed))
    parameters = _parameters(scene, drawn)
    places = scene.places[window.observed.nodes]
    posterior = Posterior(
        spread=_fitted(scene, drawn),
        start=_interval(window.zero + window.unit * _starts(scene, drawn)),
        parameters=parameters,
        doubts=np.where(places >= 0, survey.doubts[places], 0.0),
        source_counts=source_counts,
        shortlists=shortlists,
        cannot_tell=_why_not(scene, probabilities, no_pattern),
        draw_histories=partial(draw_histories, scene, accounts),
    )
    sources = np.array([nodes[0] for nodes, _ in shortlists])
    left = 1 - probabilities[scene.members[scene.candidates]].sum() / probabilities.sum()
    notes = (*explain(scene, posterior, accounts, left), *notes)
    return Estimate(probabilities, probabilities, sources if count > 1 else None, notes, posterior)


def _probabilities(
    scene: Scene, accounts: Accounts, faint: Floats, outside: float, no_pattern: float
) -> Floats:
    """They add up to one, unless the user asked for several sources: then to the number of them."""
    chances = accounts.chances(len(scene.members), shared=scene.query.sources is None)
    total = chances.sum()
    probabilities = np.zeros(len(scene.prior))
    probabilities[scene.members] = (1 - outside) * share_among_twins(scene, chances + faint)
    if scene.is_local:
        ranked = np.r_[scene.members[scene.candidates], scene.runners_up]
        nearness = 1 / np.maximum(np.arange(len(ranked)), len(scene.candidates))
        probabilities[ranked] += total * (outside + 1e-12) * 0.8 * nearness / nearness.sum()
        probabilities += total * (outside + 1e-14) * 0.2 * scene.prior
    allowed = scene.prior > 0
    flat = allowed / np.count_nonzero(allowed)
    return np.minimum(
        total * ((1 - no_pattern) * probabilities / probabilities.sum() + no_pattern * flat), 1.0
    )


def _why_not(scene: Scene, probabilities: Floats, no_pattern: float) -> str | None:
    if no_pattern > 0.5:
        return (
            "the readings do not look like a spread on this network: nodes reached early are no nearer to "
            "any one node than chance would put them. Check that the two belong together."
        )
    possible = np.count_nonzero(scene.prior)
    if possible > 1 and probabilities.max() < min(0.1, 3 / possible) * probabilities.sum():
        return "the readings say too little; no node is much likelier than the others."
    return None


def _starts(scene: Scene, drawn: Accounts) -> Floats:
    """When each account began. A source that lay dormant began no later than its own report."""
    sources = scene.nodes[drawn.sources[:, 0]]
    dormant = (drawn.start > sources["high"]) & (sources["low"] > -np.inf) & (scene.unknowns.dormancy > 0)
    return np.minimum(np.where(dormant, sources["low"], drawn.start), scene.window.cut)


def _interval(values: Floats) -> Interval:
    return Interval(*np.quantile(values, [0.5, 0.05, 0.95], method="nearest").tolist())


def _parameters(scene: Scene, drawn: Accounts) -> dict[str, Interval]:
    unit, values, is_open = scene.window.unit, drawn.values, scene.unknowns.is_open
    columns = {
        SCALE: ("growth time" if scene.dynamics.growth else "mean delay", values[:, SCALE] * unit),
        SHAPE: ("variability", np.array(VARIABILITIES)[values[:, SHAPE].astype(int)]),
        TRANSMISSION: ("transmission", values[:, TRANSMISSION]),
        DISPERSION: ("dispersion", values[:, DISPERSION] * (values[:, TRANSMISSION] < 1)),
        LAG: ("lag", values[:, LAG] * unit),
        REPORTING: ("reporting", values[:, REPORTING]),
    }
    given = scene.query.spread
    if given and given.transmission == UNKNOWN and isinstance(given.delay, Law) and is_open(SCALE):
        # Repeated attempts were inferred as one long delay.
        attempt = given.delay.mean * scene.window.observed.clock.per_unit(given.unit)
        return {"transmission": _interval(np.minimum(attempt / columns[SCALE][1], 1))}
    return {name: _interval(column) for unknown, (name, column) in columns.items() if is_open(unknown)}


def _fitted(scene: Scene, drawn: Accounts) -> Spread:
    """The stated spread on the readings' clock, with the median in place of each unknown."""
    values, unit = np.median(drawn.values, axis=0), scene.window.unit
    parts = dict(vars(scene.spread if unit == 1 else scene.spread.scaled(unit)))
    if not isinstance(parts["delay"], Law):
        mean, variability = values[SCALE] * unit, VARIABILITIES[int(values[SHAPE])]
        gamma = f"gamma({mean:.3g}, {mean * variability:.3g})"
        parts["delay"] = gamma if scene.unknowns.is_open(SHAPE) else f"exponential({mean:.3g})"
    if parts["transmission"] == UNKNOWN:
        parts["transmission"] = round(values[TRANSMISSION], 3)
    if parts["lag"] == UNKNOWN:
        parts["lag"] = f"exponential({values[LAG] * unit:.3g})" if values[LAG] else None
    return Spread(**parts)


def _best(chances: Floats) -> tuple[Ints, Floats]:
    nodes = np.flatnonzero(chances > 1e-3 * chances.max())
    nodes = nodes[np.argsort(-chances[nodes], kind="stable")][:_SHORTLIST]
    return nodes, chances[nodes]


def _leaders(accounts: Accounts, count: int, n: int) -> Ints:
    """The likeliest sources, passing over any that is mostly the rival of one already taken."""
    chances, leaders = accounts.chances(n, shared=False), np.empty(count, int)
    for slot in range(count):
        leaders[slot] = chances.argmax()
        beside = accounts.rows((accounts.sources == leaders[slot]).any(axis=1)).totalling(1)
        chances = np.minimum(chances, 2 * beside.chances(n, shared=False) + 0.2 * chances)
        chances[leaders[: slot + 1]] = -1
    return leaders


def _shortlists(scene: Scene, accounts: Accounts, count: int) -> list[tuple[Ints, Floats]]:
    """Match the sources of every account to the leaders, by distance."""
    from scipy.optimize import linear_sum_assignment

    accounts = accounts.rows(accounts.counts == count).totalling(1)
    sets, rows = np.unique(np.sort(accounts.sources[:, :count]), axis=0, return_inverse=True)
    leaders = _leaders(accounts, count, len(scene.members))
    distances = np.minimum([distances_from(scene, leader[None])[scene.members] for leader in leaders], 1e9)
    chances = np.zeros((count, len(scene.prior)))
    for sources, weight in zip(sets, np.bincount(rows, accounts.weights), strict=True):
        slots, places = linear_sum_assignment(np.sqrt(distances[:, sources]))
        chances[slots, scene.members[sources[places]]] += weight
    return sorted(map(_best, chances), key=lambda shortlist: -shortlist[1][0])
