"""Weight for other sources, where the likelihood is known to be too sharp."""

import numpy as np

from .accounts import Accounts
from .broadcast import may_broadcast, weigh_broadcasts
from .scene import ARRIVED, Scene
from .search import Survey
from .unknowns import LAG, SCALE, SHAPE, STRAY

_CASE_LIST, _PER_UNEXPLAINED = 0.05, 10
"""The odds of a broadcast: on any case list, and where the readings are unexplained."""

_SHARED, _FAR = 0.15, 2.5
"""The odds of the blurred answer where readings share their routes, as they do beyond this many hops."""

_ERRATIC, _ERRATIC_IN_REGION = 0.3, 0.6
"""The same odds, over the sd / mean that the chains found, where delays may well vary more than that."""


def hedged(scene: Scene, survey: Survey) -> Accounts:
    """The accounts of `survey`, and some of a source that broadcasts or of its `blurred` answer."""
    accounts = survey.accounts
    if scene.query.sources not in (None, 1):
        return accounts
    if may_broadcast(scene):  # Many unexplained readings mean many missing links.
        odds = _CASE_LIST * scene.window.observed.case_list + _PER_UNEXPLAINED * _unexplained(scene, survey)
        weights = odds * weigh_broadcasts(scene).chances
    elif scene.unknowns.is_open(SHAPE) and not scene.has_hubs:
        variability = accounts.weights @ scene.unknowns.variability(accounts.values)
        weights = (_ERRATIC_IN_REGION if scene.is_local else _ERRATIC) * variability * survey.blurred
    else:  # Readings that came through a few hubs, or from afar, repeat each other more than they seem to.
        weights = _SHARED * (1 if scene.has_hubs else _remoteness(scene, accounts)) * survey.blurred
    places = np.flatnonzero(weights)
    others = accounts.rows(np.full(len(places), accounts.weights.argmax()))._replace(weights=weights[places])
    others.sources[:, 0], others.sources[:, 1:] = scene.candidates[places], -1
    return Accounts.joined([accounts, others]).totalling(1)


def _remoteness(scene: Scene, accounts: Accounts) -> float:
    """From 0 if the source is near the first timed reading, to 1 if it is far."""
    hops = -(accounts.start + accounts.values[:, LAG]) / (scene.hop * accounts.values[:, SCALE])
    return float(np.clip(accounts.weights @ hops - _FAR, 0, 1)) if scene.window.has_times else 0.0


def _unexplained(scene: Scene, survey: Survey) -> float:
    """Near one if the readings need other sources or missing links, or if a third of them look wrong."""
    accounts = survey.accounts
    partial = accounts.weights @ ((accounts.counts > 1) | (accounts.values[:, STRAY] > 0.1))
    wrong = survey.doubts[scene.nodes["kind"] == ARRIVED].mean()
    return float(np.clip(3 * wrong, partial, 1) ** 2)
