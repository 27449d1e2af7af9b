"""The likelihood of the readings when the source itself does most of the spreading.

If nodes differ much in infectiousness and many links are missing, unlisted nodes between the source and
the cases hardly matter. Without them the model needs no simulation: a case came from the source, from an
earlier case, or along a missing link. Times count only by their order.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from .scene import Scene
from .unknowns import DISPERSION, STRAY

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_CASES = 300
"""Nor are more than a quarter of the nodes used, since a list of everyone says nothing."""

_RATES = np.geomspace(0.003, 1, 12)[:, None]
"""How many listed cases the source may cause along a typical link. Each rate is equally likely."""

_ONWARD, _LISTED = 0.05, 0.4
"""The rate of an ordinary case, and the chance that a case list has the source."""

_USUAL_LINKS = 5
"""With this many links, a case's own record counts as much as the ordinary rate."""

_OVERTAKEN = 0.02
"""The chance that a case is listed before its source, for each of the first few; or a source as silent."""


class Broadcasts(NamedTuple):
    """Each candidate's chance, and how much likelier the list is than if the source had reached nobody."""

    chances: Floats
    log_factor: float


def may_broadcast(scene: Scene) -> bool:
    """Whether most nodes could report, and nothing that was stated rules out a broadcast."""
    dense = 2 * scene.watched > scene.query.network.n_nodes
    return dense and all(map(scene.unknowns.is_open, (DISPERSION, STRAY)))


def weigh_broadcasts(scene: Scene) -> Broadcasts:
    """Weigh each candidate by which of its links lead to cases."""
    network, observed = scene.query.network, scene.window.observed
    order = np.argsort(observed.latest, kind="stable")[: np.count_nonzero(observed.reached)]
    last = order[: min(_MOST_CASES, scene.watched // 4 + 1)][-1]
    order = order[observed.latest[order] <= observed.latest[last]]
    cases, candidates = observed.nodes[order], scene.members[scene.candidates]
    earlier = np.searchsorted(observed.latest[order], observed.earliest[order])  # How many surely came first.

    weights = network.weights if network.weight_meaning in ("flow", "probability") else None
    exposure = network.matrix(None if weights is None else weights[network.arc_links] / weights.mean())
    watched = np.full(network.n_nodes, float(observed.case_list))
    watched[observed.nodes] = 1
    onward = _onward(exposure[cases], cases, earlier, watched)
    otherwise = 1 - (1 - len(cases) / scene.watched) * np.exp(-onward)

    sent = exposure[candidates]
    direct = sent[:, cases].tocoo()
    sent_to = _RATES * direct.data  # A listed neighbour undoes its share of the silence counted below.
    gains = sent_to + np.log1p(-np.expm1(-sent_to) * (1 / otherwise[direct.col] - 1))
    logs = np.array([np.bincount(direct.row, gain, len(candidates)) for gain in gains], dtype=float)
    logs = np.logaddexp.reduce(logs - _RATES * (sent @ watched), axis=0)

    listed = _LISTED if observed.case_list else 1.0
    own = 1 - listed * watched
    own[observed.nodes] = _OVERTAKEN
    own[cases] = listed / otherwise * _OVERTAKEN ** np.minimum(earlier, 3)
    logs += np.log(own[candidates] * scene.prior[candidates])
    chances = np.exp(logs - logs.max())
    softened = np.sqrt(chances)  # The cases are not as independent as they are taken to be.
    return Broadcasts(
        0.7 * chances / chances.sum() + 0.3 * softened / softened.sum(),
        float(logs.max() + np.log(chances.sum() / len(_RATES))),
    )


def _onward(sent: "csr_array", cases: Ints, earlier: Ints, watched: Floats) -> Floats:
    """Each case's exposure to earlier ones, whose rates are judged by their other links."""
    among = sent[:, cases].tocoo()
    later = among.row < earlier[among.col]
    senders, receivers = among.row[later], among.col[later]
    others = np.bincount(senders, minlength=len(cases))[senders] - 1
    rates = (others + _ONWARD * _USUAL_LINKS) / ((sent @ watched)[senders] + _USUAL_LINKS)
    return np.bincount(receivers, rates * among.data[later], len(cases)).astype(float)
