"""Stage 3: Metropolis chains over the hidden arrival times, started from the accounts of stage 2."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats
from ...parallel import spans, thread_map
from ...simulation.streams import stream_seeds
from .accounts import Accounts
from .chains import Trace, advance, start_chain, sweep_work
from .model import FIRST, Chain, Model
from .scene import Scene
from .search import Survey
from .unknowns import SHAPE

_CHAINS = 12
_SWEEPS = 200
_PILOT_WORK = 1.4e6
"""Arcs that all chains together may visit before they must show that they mix."""

_SMALL, _TINY = 40, 20
"""Below these numbers of nodes sweeps are so cheap that many more are made, for a nearly exact answer."""

_NEAR, _LEAST_ATTENTION = 20, 0.3
"""How many nodes every sweep visits, and the least chance for any other."""

_CLEAR = 5
"""With a lead of this many standard errors halfway, the chains stop."""

_MOVING = 0.1
_LEAST_SWEEPS = 12
_SURVEY_WORTH = 20
"""How many independent draws from the exact posterior stage 2 is worth."""


def refine(scene: Scene, model: Model, survey: Survey) -> Survey:
    """Correct stage 2 where the chains mix. Where they do not, they leave its answer nearly as it was."""
    effort, seed, n = scene.query.effort, scene.query.seed, len(model.nodes)
    count = max(4, round(_CHAINS * effort**0.3))
    starts, streams = survey.accounts.draw(count, np.random.default_rng(seed)), stream_seeds(seed, count, 2)
    chains = [start_chain(scene, model, starts, 0, streams[:1])]
    work = sweep_work(model, chains[0])
    pilot, more = _plan(scene, work, count)
    if pilot < _LEAST_SWEEPS:
        if pilot < 2 or not _is_erratic(scene, survey.accounts):
            return survey
        pilot, more = 2 * _LEAST_SWEEPS, 6 * _LEAST_SWEEPS
    chains += [start_chain(scene, model, starts, row, streams[row : row + 1]) for row in range(1, count)]
    model = model._replace(attention=_attention(chains))

    def try_out(chain: Chain) -> Trace:
        _run(model, chain, pilot // 2, work, held=True)
        return _run(model, chain, pilot - pilot // 2, work)

    def run_all(sweeps: int) -> list[Trace]:
        return thread_map(lambda chain: _run(model, chain, sweeps, work), chains, "Refining")

    traces = thread_map(try_out, chains, "Starting chains")
    # More sweeps pay only if the source does move.
    if np.mean([(trace.sources != trace.sources[0]).any() for trace in traces]) >= _MOVING / effort:
        traces = run_all(more // 2)
        if n < _SMALL or _lead(traces, n) < _CLEAR * effort:
            traces = [_joined(halves) for halves in zip(traces, run_all(more - more // 2), strict=True)]

    sampled = [_accounts(trace).totalling(1) for trace in traces]
    # Chains that never left their starts only repeat stage 2, so their first draws do not count.
    worth = _effective_draws(np.array([accounts.chances(n) for accounts in sampled])) - count + 1
    share = worth / (worth + _SURVEY_WORTH)
    pooled = Accounts.joined(sampled)
    accounts = Accounts.joined([pooled.totalling(share), survey.accounts.totalling(1 - share)])
    doubts = np.mean([trace.doubts / len(trace.values) for trace in traces], axis=0)
    # Chains that mix need no hedge. But a region's many hidden times hold an unknown law where it began.
    held = scene.is_local and scene.unknowns.is_open(SHAPE)
    blurred = survey.blurred * (1 if held else min(2 * (1 - share), 1))
    return survey._replace(accounts=accounts, blurred=blurred, doubts=doubts, sampled=pooled)


def _attention(chains: list[Chain]) -> Floats:
    """Visit most often the nodes that some chain reaches early, since they say most about the source."""
    times = np.array([chain.nodes["time"] for chain in chains])
    ranks = np.where(times < np.inf, times.argsort(kind="stable").argsort(kind="stable"), np.inf).min(axis=0)
    return np.clip(_NEAR / (1 + ranks), _LEAST_ATTENTION, 1)


def _plan(scene: Scene, work: float, chains: int) -> tuple[int, int]:
    """The sweeps that each chain makes on trial, and then if it mixes. One sweep visits `work` arcs."""
    wanted = _SWEEPS * _CHAINS * scene.query.effort / chains
    wanted *= 1 if scene.window.has_times else 3  # Stage 2 sees only a sample of a snapshot.
    wanted *= np.clip((_SMALL / scene.network.n_nodes) ** 2, 1, 24)
    wanted *= 2 if scene.network.n_nodes < _TINY else 1
    allowed = _PILOT_WORK * np.clip(scene.query.network.n_links / 1.5e5, 1, 6)
    pilot = int(wanted * min(1 / 4, allowed / (work * _SWEEPS * _CHAINS)))
    return pilot, int(min(wanted * 3 / 4, 5 * pilot))


def _is_erratic(scene: Scene, accounts: Accounts) -> bool:
    """Whether delays probably vary much. Stage 2 is then poor and chains mix, so they are worth more."""
    return bool(accounts.weights @ (scene.unknowns.variability(accounts.values) > 0.6) > 0.5)


def _run(model: Model, chain: Chain, sweeps: int, work: float, held: bool = False) -> Trace:
    """As `advance`, in pieces short enough to be interrupted."""
    pieces = spans(sweeps, int(3e7 / work) + 1)
    return _joined([advance(model, chain, stop - first, held) for first, stop in pieces])


def _joined(parts: Sequence[Trace]) -> Trace:
    sources, values, doubts = zip(*parts, strict=True)
    return Trace(np.concatenate(sources), np.concatenate(values), np.sum(doubts, axis=0))


def _lead(traces: list[Trace], n: int) -> float:
    """By how many standard errors the likeliest source leads the next."""
    chances = np.array([_accounts(trace).totalling(1).chances(n) for trace in traces])
    second, first = np.argsort(chances.sum(axis=0))[-2:]
    leads = chances[:, first] - chances[:, second]
    return float(leads.mean() * np.sqrt(len(leads)) / (leads.std(ddof=1) + 0.01))


def _accounts(trace: Trace) -> Accounts:
    rows = len(trace.values)
    return Accounts(
        np.ones(rows), trace.sources, trace.values[:, FIRST], np.zeros(rows), trace.values[:, :FIRST]
    )


def _effective_draws(chances: Floats) -> float:
    """How many independent draws would agree as well as these chains do, a row each."""
    mean = chances.mean(axis=0)
    scatter = np.square(chances - mean).sum() / (len(chances) - 1)
    return float(len(chances) * max((1 - mean @ mean + 1e-9) / (scatter + 1e-9), 1.0))
