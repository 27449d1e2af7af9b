"""The methods that choose monitors by trying them on simulated spreads."""

from dataclasses import replace

import numpy as np

from ..arrays import Ints
from ..betweenness import search_cost
from ..errors import InputError
from ..spread import Spread
from .naming import SCREENED, Naming
from .noticing import Noticing
from .rehearsal import MOST_NODES, Cases, Simulator
from .search import Market, Panel, Standing, grow, swap
from .task import CHOOSING, Task

_CELLS, _MOST_CELLS = 4e7, 8e7  # Of nodes x candidates x spreads: the usual, and what 1 GB holds.
_CASE_CELLS = 4e7  # Of cases x candidates.
_SEARCH_STEPS = 3e10  # Of arcs x lanes x candidates.
_SCREENING_STEPS = 6e9  # Of cases x nodes x readings.
_FEWEST_CANDIDATES = 128
_PLENTY, _FEW_MONITORS = 60, 20  # More candidates a monitor named sources no better.
_STEPS_A_MONITOR = 4e8
_NONE = np.empty(0, np.int64)


def search(task: Task) -> Ints:
    """Choose greedily, improve by swaps, and order the result greedily."""
    enough = _PLENTY * _monitors(task) * task.effort if task.goal == "source" else np.inf
    columns = _candidates(task, len(task.spreads), enough)
    market = _market(task, columns)
    rough, fine, pace = (_naming if task.goal == "source" else _noticing)(task, columns)
    chosen = grow(rough, market, _NONE, pace=pace)
    chosen = swap(fine, market, chosen, round(task.effort) + 1, task.generator(CHOOSING))
    watched = market.watched(grow(rough, market, chosen, pace=pace))  # Swaps may have freed some funds.
    final = replace(market, costs=market.costs[watched])
    return columns[watched[grow(rough.only(watched), final, _NONE, pace=pace)]]


def k_median(task: Task) -> Ints:
    """Greedily shorten the mean distance from a source to its nearest monitor."""
    columns = _candidates(task, 1)
    network = (
        task.network.with_weights("ignore") if task.network.weight_meaning == "probability" else task.network
    )
    simulator = Simulator(replace(task, network=network, read_at=np.inf), Spread(delay=1), 1, CHOOSING)
    n = network.n_nodes
    each_node = 1 if np.ptp(task.prior) == 0 else 8
    cases = simulator.cases(columns, min(each_node * n, int(_CASE_CELLS / len(columns))))
    return columns[grow(Noticing.of(cases), _market(task, columns), _NONE, pace=0)]


def _naming(task: Task, columns: Ints) -> tuple[Standing, Standing, float]:
    """The goal on a few cases and on many, and the pace for `grow`."""
    n = task.network.n_nodes
    screened = min(SCREENED, len(task.existing) + task.most_monitors)
    count = _cases(task, columns, min(max(8 * n, 4000), 12_000, _SCREENING_STEPS / (n * screened)))
    lanes = _lanes(task, columns, 128, min(_SEARCH_STEPS, _STEPS_A_MONITOR * _monitors(task)))
    rough, fine = [], []
    for number, spread in enumerate(task.spreads):
        cases, forecast = Simulator(task, spread, lanes, CHOOSING, number).rehearse(columns, count)
        rough.append(Naming.of(cases.thinned(3), forecast, task.prior))
        fine.append(Naming.of(cases, forecast, task.prior))
    return Panel(rough), Panel(fine), 0.5


def _noticing(task: Task, columns: Ints) -> tuple[Standing, Standing, float]:
    """As `_naming`. Here a monitor's own links weigh most, so they are drawn in several sets of lanes."""
    lanes = _lanes(task, columns, 512, _SEARCH_STEPS)
    sets = -(-lanes // 128)
    count = _cases(task, columns, 40_000) // sets + 1
    parts = [
        Simulator(task, spread, lanes // sets, CHOOSING, number, part).cases(columns, count)
        for number, spread in enumerate(task.spreads)
        for part in range(sets)
    ]
    goal = Noticing.of(Cases(*map(np.concatenate, zip(*parts, strict=True))))
    return goal, goal, 0.1


def _monitors(task: Task) -> int:
    """The number of monitors by which the work of naming sources is rationed."""
    return max(task.most_monitors, _FEW_MONITORS)


def _cases(task: Task, columns: Ints, wanted: float) -> int:
    """How many cases to simulate of each spread."""
    return int(min(wanted * task.effort, _CASE_CELLS / len(columns)) / len(task.spreads)) + 1


def _lanes(task: Task, columns: Ints, most: int, funds: float) -> int:
    """How many lanes the searches can afford for `funds` steps, in whole vectors."""
    steps = search_cost(task.network) * len(columns) * len(task.spreads)
    return 16 * int(np.clip(min(funds / steps, most) * task.effort / 16, 2, most / 4))


def _market(task: Task, columns: Ints) -> Market:
    return Market(task.costs[columns], task.funds, owned=len(task.existing))


def _candidates(task: Task, tables: int, enough: float = np.inf) -> Ints:
    """The existing monitors, and then the nodes to choose from: all that are allowed, if few `enough`.

    Otherwise a third are those with the most links for their cost, and the rest are drawn in
    proportion to the prior over the cost.
    """
    n = task.network.n_nodes
    allowed = np.flatnonzero(task.allowed & (task.costs <= task.funds))
    least = min(len(allowed), max(2 * task.most_monitors, _FEWEST_CANDIDATES))
    room = _MOST_CELLS / (n * tables) - len(task.existing)
    if n > MOST_NODES or least > room:
        raise InputError(_too_large(task, room))
    usual = min(_CELLS / n, room, _SEARCH_STEPS * task.effort / (32 * search_cost(task.network) * tables))
    size = max(least, int(min(usual, enough)))
    if size < len(allowed):
        costs = task.costs[allowed]
        keys = task.generator(CHOOSING).exponential(costs / (task.prior[allowed] + 0.1 / n))
        keys[np.argsort(-task.network.degrees[allowed] / costs, kind="stable")[: size // 3]] = 0
        allowed = np.sort(allowed[np.argsort(keys, kind="stable")[:size]])
    return np.r_[task.existing, allowed]


def _too_large(task: Task, room: float) -> str:
    n = task.network.n_nodes
    limit = (
        f"serves at most {MOST_NODES:,} nodes, and the network has {n:,}"
        if n > MOST_NODES
        else f"has room for {max(int(room / 2), 0):,} new monitors on this network of {n:,} nodes"
    )
    return (
        f"Choosing monitors by simulation {limit}. The methods degree, betweenness, areas and random "
        "serve any size: give --method degree (method='degree' in Python), say."
    )
