"""Stages 1 and 2 together: find and weigh the sources that could explain the readings."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...parallel import spans, thread_map
from ...progress import track
from .accounts import Accounts
from .likelihood import Fits, weigh_sets
from .scene import Scene
from .screen import screen
from .settings import Tolerance, list_settings, temper_of, tolerance_of
from .travel import Columns, Travel, list_columns, simulate_travel
from .unknowns import LAG, MISSED, REPORTING, SCALE, SHAPE, STRAY, TRANSMISSION, Regime

_FIRST_WAVE, _MOST_BESIDE_PARTNERS = 48, 128
_NEGLIGIBLE = 0.003
_MOST_TRAVEL_TIMES = 2e8
_BEHIND = 2.5
"""How far a regime's log-evidence may trail the best so far, and still matter."""

_SETS_DRAWN = 256
_BLUR = 0.15

_GAIN_IF_ASKED, _GAIN_UNASKED = -5, 3
"""What another source must add to the screened score, priors included, to be weighed in full."""


class Survey(NamedTuple):
    """The answer of stage 2, or of stage 3.

    `faint` holds a further weight for every candidate. It is tiny, and only orders those that no account
    names. `blurred` is each candidate's probability under a heavily tempered likelihood, or less if
    stage 3 has made that needless.
    `doubts` holds, for each node, the chance that its reading is wrong under the best account.
    Stage 3 adds the accounts that it `sampled`, which alone are precise about the start and the unknowns.
    """

    accounts: Accounts
    faint: Floats
    blurred: Floats
    doubts: Floats
    sampled: Accounts | None = None


class _Found(NamedTuple):
    """Accounts of one regime and number of sources, with logarithms in place of weights."""

    accounts: Accounts
    log_faint: Floats
    doubts: Floats
    blurred: Floats


class _Weighed(NamedTuple):
    """Candidates, their log-posteriors and fits as candidates x settings, and everyone's screened score."""

    nodes: Ints
    logs: Floats
    fits: Fits
    screened: Floats


def survey(scene: Scene) -> Survey:
    """Weigh all candidates under every regime, and under every number of sources that matters."""
    columns = list_columns(
        scene, round((40 if scene.query.sources in (None, 1) else 64) * scene.query.effort**0.25)
    )
    searches = _search_regimes(scene, columns)
    found = [one for search in searches for one in search]
    best = max(found, key=lambda one: one.accounts.weights.max())
    accounts, top = Accounts.joined([one.accounts for one in found]), best.accounts.weights.max()
    accounts = accounts._replace(weights=np.exp(accounts.weights - top))

    faint, doubts = np.zeros((2, scene.network.n_nodes))
    log_faint = np.max([one.log_faint for one in found], axis=0)
    faint[scene.candidates] = 1e-6 / (1 + log_faint.max() - log_faint) ** 4
    arrivals = np.flatnonzero(columns.high < np.inf)
    doubts[columns.members[arrivals]] = best.doubts[arrivals]
    blurred = np.mean([search[0].blurred for search in searches], axis=0)
    return Survey(accounts.rows(accounts.weights > 1e-9).totalling(1), faint, blurred, doubts)


def _search_regimes(scene: Scene, columns: Columns) -> list[list[_Found]]:
    """Go from mild regimes to erratic ones, spending little on those that fall far behind."""
    regimes, effort = scene.unknowns.regimes, scene.query.effort
    room = _MOST_TRAVEL_TIMES / (len(columns.low) * len(scene.candidates))
    lanes = 32 * int(np.clip(min((4 if len(regimes) == 1 else 2) * effort**0.5, room / 32), 1, 32))
    searches, evidence = [], np.full(len(regimes), -np.inf)
    with track("Simulating", len(regimes)) as advance:
        for place, regime in enumerate(regimes):
            bar = evidence.max() - _BEHIND - np.log(effort)
            if regime.follows is None or evidence[regime.follows] >= bar:
                searches.append(_Search.of(scene, columns, regime, lanes, bar).run())
                evidence[place] = _log_sum(np.concatenate([one.accounts.weights for one in searches[-1]]))
            advance(1)
    return searches


@dataclass(frozen=True, eq=False)
class _Search:
    """The search within one regime. Sources are numbered by their place among the candidates.

    A log-evidence below `bar` matters too little to be refined.
    """

    scene: Scene
    columns: Columns
    regime: Regime
    travel: Travel
    settings: np.ndarray
    tolerance: Tolerance
    log_prior: Floats
    bar: float

    @classmethod
    def of(cls, scene: Scene, columns: Columns, regime: Regime, lanes: int, bar: float) -> "_Search":
        travel = simulate_travel(scene, columns, regime, lanes)
        settings, tolerance = list_settings(scene, columns, travel), tolerance_of(scene, columns, regime)
        log_prior = np.log(scene.nodes["prior"][scene.candidates])
        return cls(scene, columns, regime, travel, settings, tolerance, log_prior, bar)

    def run(self) -> list[_Found]:
        """Accounts for each number of sources, going up while another source helps."""
        odds, needed = self.scene.count_odds, _GAIN_IF_ASKED if self.scene.query.sources else _GAIN_UNASKED
        found, sources = self._single()
        kept = [found] if 1 in odds else []
        for count in range(2, min(max(odds), len(self.log_prior)) + 1):
            gain, sources = self._add_source(sources)
            if kept and gain + np.log(odds[count] / odds[count - 1]) < needed:
                break
            if count in odds:
                found, sources = self._several(sources)
                kept.append(found)
        return kept

    @property
    def _log_odds(self) -> float:
        """The regime's prior, and the chance that no missing link reached a silent node."""
        strays = self.regime.stray * np.count_nonzero(self.columns.high < np.inf)
        return float(np.log(self.regime.chance) - strays)

    def _screen(self, partners: Ints, cells: Bools | slice = slice(None)) -> tuple[Floats, Floats]:
        settings = self.settings[cells]
        scores, starts = screen(self.travel, partners, self.columns, settings, self.tolerance)
        scores = scores + (settings["log_prior"][:, None] + self.log_prior).astype(np.float32)
        scores[:, partners] = -np.inf
        return scores, starts

    def _add_source(self, sources: Ints) -> tuple[float, Ints]:
        """The best set of one more source, by moving one source at a time, and what it gains in score."""
        cells = self.settings["lag"] == self.settings["lag"].min()
        tries = 6 if self.scene.query.sources else 0

        def best_with(partners: Ints) -> tuple[float, Ints]:
            scores = self._screen(partners, cells)[0].max(axis=0)
            trial = np.append(partners, np.int32(scores.argmax()))
            return scores.max() + self.log_prior[partners].sum(), trial

        def settled(partners: Ints) -> tuple[float, Ints]:
            score, trial = best_with(partners)
            for _ in range(len(trial) * (2 if tries else 1)):
                score, trial = best_with(trial[1:])
            return score, trial

        # One source for two outbreaks settles between them, so also start from beside some readings.
        arrivals = np.flatnonzero(self.columns.high < np.inf)
        picked = arrivals[np.linspace(0, len(arrivals) - 1, tries).astype(int)]
        beside = np.setdiff1d(self.travel.mean[picked].argmin(axis=1), sources).astype(np.int32)
        starts = [sources, *(np.r_[sources[1:], node] for node in beside)]
        score, better = max(map(settled, starts), key=lambda pair: pair[0])
        return score - best_with(sources[1:])[0], better

    def _weigh(self, partners: Ints) -> _Weighed:
        """Fit candidates as one more source, in waves from the best screened until a wave adds little."""
        scores, starts = self._screen(partners)
        best = scores.max(axis=0)
        turns = best.copy()
        if self.scene.is_local:  # The most central go first, whatever their rough score.
            turns[: _FIRST_WAVE // 2] += 1e4
        order = np.argsort(-turns, kind="stable")[: len(best) - len(partners)].astype(np.int32)

        def weigh(span: tuple[int, int]) -> Fits:
            nodes = order[slice(*span)]
            sets = np.column_stack([nodes, np.tile(partners, (len(nodes), 1))])
            kept = scores[:, nodes] >= np.sort(scores[:, nodes], axis=0)[-min(4, len(scores))]
            return self._fit(sets, np.where(kept, starts[:, nodes], np.nan).T)

        parts: list[Fits] = []
        done, stop = 0, round(_FIRST_WAVE * max(1.0, self.scene.query.effort))
        while done < len(order):
            stop = min(stop, len(order))
            parts += thread_map(weigh, [(done + a, done + b) for a, b in spans(stop - done, 48)])
            fits = Fits(*map(np.concatenate, zip(*parts, strict=True)))
            logs = temper_of(self.columns) * fits.log_likelihood + self.settings["log_prior"]
            logs += self.log_prior[order[:stop], None]
            exhausted = _log_sum(logs[stop // 2 :]) < _log_sum(logs) + np.log(_NEGLIGIBLE)
            behind = _log_sum(logs) + self._log_odds + np.log(2) < self.bar
            if exhausted or (stop >= _MOST_BESIDE_PARTNERS if len(partners) else behind):
                break
            done, stop = stop, 2 * stop
        return _Weighed(order[: len(logs)], logs, fits, best)

    def _fit(self, sets: Ints, guesses: Floats, doubts: Floats | None = None) -> Fits:
        doubts = np.empty(len(self.columns.low)) if doubts is None else doubts
        sets, guesses = np.ascontiguousarray(sets, np.int32), np.ascontiguousarray(guesses, float)
        return weigh_sets(self.travel, sets, guesses, self.columns, self.settings, self.tolerance, doubts)

    def _single(self) -> tuple[_Found, Ints]:
        """The accounts of one source, and the best source."""
        weighed = self._weigh(np.empty(0, np.int32))
        rows, cells = np.nonzero(weighed.logs > -np.inf)
        sets, logs = weighed.nodes[rows, None], weighed.logs[rows, cells]
        return self._found(sets, logs, weighed, rows, cells), sets[logs.argmax()]

    def _several(self, sources: Ints) -> tuple[_Found, Ints]:
        """Vary each source with the others held, and take the sources as independent around the best set."""
        rng, sources = np.random.default_rng(self.scene.query.seed), sources.copy()
        sets, evidence = np.empty((_SETS_DRAWN, len(sources)), np.int32), 0.0
        for slot in range(len(sources)):
            weighed = self._weigh(np.delete(sources, slot))
            weights = np.exp(weighed.logs - weighed.logs.max())
            drawn = rng.choice(weights.size, _SETS_DRAWN, p=weights.ravel() / weights.sum())
            (rows, cells), by_node = np.divmod(drawn, weights.shape[1]), weights.sum(axis=1)
            sets[:, slot], sources[slot] = weighed.nodes[rows], weighed.nodes[by_node.argmax()]
            evidence += np.log((slot + 1) * by_node.sum() / by_node.max())
        evidence += weighed.logs.max() + np.log(by_node.max()) + self.log_prior[sources[:-1]].sum()
        sets[(np.diff(np.sort(sets), axis=1) == 0).any(axis=1)] = sources
        logs = np.full(_SETS_DRAWN, evidence - np.log(_SETS_DRAWN))
        return self._found(sets, logs, weighed, rows, cells), sources

    def _found(self, sets: Ints, logs: Floats, weighed: _Weighed, rows: Ints, cells: Ints) -> _Found:
        """An account for each of `sets`, with the setting and start at `rows` and `cells` of `weighed`."""
        scene, regime, best = self.scene, self.regime, logs.argmax()
        start, start_sd = weighed.fits.start[rows, cells], weighed.fits.start_sd[rows, cells]
        guesses, doubts = np.full((1, len(self.settings)), np.nan), np.empty(len(self.columns.low))
        guesses[0, cells[best]] = start[best]
        self._fit(sets[[best]], guesses, doubts)

        # Faults start on their second rung, so that a chain can find them. But a chain's first state
        # ignores leaks, and would put those down to missed arrivals.
        values = np.tile([ladder.values[:2][-1] for ladder in scene.unknowns.ladders], (len(logs), 1))
        values[:, MISSED] *= not len(scene.leaks)
        values[:, [SHAPE, TRANSMISSION, STRAY]] = regime.shape, regime.transmission, regime.stray
        values[:, SCALE], values[:, LAG] = self.settings["scale"][cells], self.settings["lag"][cells]
        values[:, REPORTING] = self.columns.heard.min()
        sources = np.full((len(logs), max(scene.count_odds)), -1, np.int32)
        sources[:, : sets.shape[1]] = scene.candidates[sets]
        log_odds = self._log_odds + np.log(scene.count_odds.get(sets.shape[1], 1))
        accounts = Accounts(logs + log_odds, sources, start, start_sd, values)
        blurred = np.zeros(len(self.log_prior))
        blurred[weighed.nodes] = np.exp(_BLUR * (weighed.logs.max(axis=1) - weighed.logs.max()))
        return _Found(accounts, np.maximum(weighed.screened, -1e6), doubts, blurred / blurred.sum())


def _log_sum(logs: Floats) -> float:
    top = logs.max(initial=-np.inf)
    return float(top + np.log(np.exp(logs - top).sum())) if top > -np.inf else -np.inf
