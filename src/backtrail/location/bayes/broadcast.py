"""The likelihood of a case list when the source itself does most of the spreading.

If nodes differ much in infectiousness and many links are missing, unlisted nodes between the source and
the cases hardly matter. Without them the model needs no simulation: a case came from the source, from an
earlier case, or along a missing link. Times count only by their order.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from .scene import Scene
from .unknowns import DISPERSION, STRAY

_MOST_CASES = 300
_RATES = np.geomspace(0.003, 1, 12)[:, None]
"""How many listed cases the source may cause along a typical link. Each rate is equally likely."""

_ONWARD, _LISTED = 0.05, 0.4
"""The rate of an ordinary case, and the chance that the source is listed."""

_OVERTAKEN = 0.02
"""The chance that a case is listed before its source, for each of the first few; or a source as silent."""


class Broadcasts(NamedTuple):
    """Each candidate's chance, and how much likelier the list is than if the source had reached nobody."""

    chances: Floats
    log_factor: float


def may_broadcast(scene: Scene) -> bool:
    """Whether the readings are a case list, and nothing that was stated rules out a broadcast."""
    return scene.window.observed.case_list and all(map(scene.unknowns.is_open, (DISPERSION, STRAY)))


def weigh_broadcasts(scene: Scene) -> Broadcasts:
    """Weigh each candidate by which of its links lead to cases."""
    network, observed = scene.query.network, scene.window.observed
    order = np.argsort(observed.latest, kind="stable")[: np.count_nonzero(observed.reached)]
    order = order[observed.latest[order] <= observed.latest[order[:_MOST_CASES][-1]]]
    cases, candidates = observed.nodes[order], scene.members[scene.candidates]
    earlier = np.searchsorted(observed.latest[order], observed.earliest[order])  # How many surely came first.

    weights = network.weights if network.weight_meaning in ("flow", "probability") else None
    exposure = network.matrix(None if weights is None else weights[network.arc_links] / weights.mean())
    among = exposure[cases][:, cases].tocoo()
    onward = np.bincount(among.col, among.data * (among.row < earlier[among.col]), len(cases))
    otherwise = 1 - (1 - len(cases) / network.n_nodes) * np.exp(-_ONWARD * onward)

    sent = exposure[candidates]
    direct = sent[:, cases].tocoo()
    sent_to = _RATES * direct.data  # A listed neighbour undoes its share of the silence counted below.
    gains = sent_to + np.log1p(-np.expm1(-sent_to) * (1 / otherwise[direct.col] - 1))
    logs = np.array([np.bincount(direct.row, gain, len(candidates)) for gain in gains], dtype=float)
    logs = np.logaddexp.reduce(logs - _RATES * np.asarray(sent.sum(axis=1)).ravel(), axis=0)

    own = np.full(network.n_nodes, 1 - _LISTED)
    own[observed.nodes] = _OVERTAKEN
    own[cases] = _LISTED / otherwise * _OVERTAKEN ** np.minimum(earlier, 3)
    logs += np.log(own[candidates] * scene.prior[candidates])
    chances = np.exp(logs - logs.max())
    softened = np.sqrt(chances)  # The cases are not as independent as they are taken to be.
    return Broadcasts(
        0.7 * chances / chances.sum() + 0.3 * softened / softened.sum(),
        float(logs.max() + np.log(chances.sum() / len(_RATES))),
    )
