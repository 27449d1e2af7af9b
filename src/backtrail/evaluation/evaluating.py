"""The `evaluate` verb."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from numbers import Integral, Real
from typing import Any

from ..errors import InputError, check_count
from ..formats import as_network
from ..jobs import Where, Workers, run_parts
from ..location.locating import resolve
from ..network import Network
from ..observed import Observed
from ..parallel import spans
from ..result import Provenance
from ..spread import Spread, check_spread
from .cases import Case
from .contest import Contest
from .evaluated import Evaluation
from .scenario import Scenario, simulate_cases

_MOST_PARTS = 200


def evaluate(
    network: Any,
    methods: Any = ("bayes", "trbs", "pearson", "jordan"),
    *,
    spread: Spread | None = None,
    cases: int | Iterable[Case] = 100,
    monitors: Any = None,
    cutoff: float | Iterable[float] | None = None,
    directions: bool = False,
    snapshot: bool = False,
    sources: int = 1,
    hide_source: bool = False,
    tell_spread: bool = True,
    tell_start: bool = False,
    tell_sources: bool = True,
    top_percent: float = 5.0,
    weights: str | None = None,
    skip_unmatched: bool = False,
    seed: int = 0,
    executor: Workers = None,
    checkpoint: Where = None,
) -> Evaluation:
    """Measure how well methods find the source, all on the same cases.

    Parameters
    ----------
    network
        A `Network`, or a graph, matrix or frame that holds one.
    methods
        Names, trained models or scoring functions: one, a list, or a mapping from the name to show.
        In place of any, a dict of arguments for `locate`, such as ``{"method": "gmla", "earliest": 5}``.
    spread
        The spread to simulate, and what the methods are told of it.
    cases
        How many to simulate for each cut-off; or the cases themselves, from `read_cases`,
        `simulate_cases` or `Case`.
    monitors, cutoff, directions, snapshot, sources
        The scenario to simulate, as for `simulate_cases`. Several cut-offs make a sweep.
    hide_source
        Leave out the source's own reading, which would give it away.
    tell_spread, tell_start, tell_sources
        Whether the methods are told the spread, the start time and the number of sources.
    top_percent
        The length of the shortlist for ``top_accuracy``, as a percentage of the nodes, rounded up.
    weights
        What the network's weights mean: ``"flow"``, ``"delay"``, ``"probability"`` or ``"ignore"``.
    skip_unmatched
        Leave out supplied readings whose nodes are not in the network, in place of refusing them.
    seed
        The same seed gives the same cases and measures, apart from the time taken.
    executor
        A `concurrent.futures.Executor`, or the address of a Dask scheduler. By default, threads.
    checkpoint
        A file in which to save finished cases, and from which to resume.

    Examples
    --------
    >>> line = Network.from_links([(0, 1), (1, 2), (2, 3)])
    >>> evaluate(line, "trbs", spread=Spread(delay=1), monitors=[0, 3]).value("trbs", "accuracy")
    1.0
    """
    network, seed = as_network(network, weights), check_count("seed", seed, least=0)
    check_spread(spread)
    if not (isinstance(top_percent, Real) and 0 < top_percent <= 100):
        raise InputError(f"top_percent must be above 0 and at most 100, not {top_percent!r}.")
    if isinstance(cases, Integral):
        scenario = {"monitors": monitors, "cutoff": cutoff, "directions": directions, "snapshot": snapshot}
        cases = simulate_cases(
            network, spread, cases=int(cases), sources=sources, hide_source=hide_source, seed=seed, **scenario
        )
    elif monitors is not None or cutoff is not None or directions or snapshot or sources != 1:
        raise InputError(
            "monitors, cutoff, directions, snapshot and sources describe cases to simulate. Leave them "
            "out when you supply the cases."
        )
    inputs: dict[str, Network | Observed] = {"network": network}
    told: dict[str, Any] = {"seed": seed}
    if isinstance(cases, Scenario):
        cases = replace(cases, hide_source=hide_source or cases.hide_source)
        spread = _stated(cases.spread) if spread in (None, cases.spread) else spread
        told["prior"] = "uniform"  # As the sources are drawn, whatever the nodes' populations or flows.
        settings, notes = cases.settings(), []
    else:
        cases, first, notes = _usable(network, cases, hide_source, skip_unmatched, tell_start)
        settings = {"hide_source": hide_source}
        if first.origin:
            inputs["readings"] = first
    told["spread"] = spread if tell_spread else None
    entrants = {name: told | arguments for name, arguments in _entrants(methods).items()}
    shortlist = math.ceil(round(network.n_nodes * top_percent / 100, 9))
    contest = Contest(
        network, cases, entrants, tell_start, tell_sources, hide_source, skip_unmatched, shortlist
    )
    contest.rehearse()
    parts = spans(len(cases), math.ceil(len(cases) / _MOST_PARTS))
    rows = run_parts(
        Contest.rows, contest, parts, executor=executor, checkpoint=checkpoint, description="Evaluating"
    )
    settings |= {
        "methods": list(entrants),
        "cases": len(cases),
        "spread": spread.to_dict() if spread and tell_spread else "unknown",
        "tell_start": tell_start,
        "tell_sources": tell_sources,
        "top_percent": top_percent,
        "weights": network.weight_meaning,
    }
    provenance = Provenance(seed, settings, inputs)
    return Evaluation(network, list(chain.from_iterable(rows)), shortlist, tuple(notes), provenance)


def _stated(spread: Spread) -> Spread:
    """A simulated spread with its delay spelt out, since `locate` infers a delay that is left out."""
    parts: dict[str, Any] = {**vars(spread), "delay": spread.delay_law}
    return Spread(**parts)


def _entrants(methods: Any) -> dict[str, dict[str, Any]]:
    """Each method's name, and its own arguments for `locate`."""
    named: list[tuple[Any, Any]]
    if isinstance(methods, Mapping) and "method" not in methods:
        named = list(methods.items())
    else:
        several = isinstance(methods, Iterable) and not isinstance(methods, str | Mapping)
        named = [(None, method) for method in (methods if several else [methods])]
    entrants: dict[str, dict[str, Any]] = {}
    for name, method in named:
        arguments = dict(method) if isinstance(method, Mapping) else {"method": method}
        own_name, _ = resolve(arguments.get("method"))
        name = own_name if name is None else str(name)
        if name in entrants:
            raise InputError(
                f"Two methods are called {name!r}. Name each, as in {{'one': ..., 'other': ...}}."
            )
        entrants[name] = arguments
    if not entrants:
        raise InputError("methods is empty. Name at least one, such as 'bayes'.")
    return entrants


def _usable(
    network: Network, cases: Any, hide_source: bool, skip_unmatched: bool, tell_start: bool
) -> tuple[Sequence[Case], Observed, list[str]]:
    """Check supplied cases. Return those that show an arrival, the readings of one, and notes."""
    given = list(cases) if isinstance(cases, Iterable) else [cases]
    if not all(isinstance(case, Case) for case in given):
        raise InputError("cases must be a whole number, or a list of Case such as read_cases returns.")
    if tell_start and any(case.start is None for case in given):
        raise InputError(
            "Methods cannot be told the start, since a case has none. Add a column start to the truth."
        )
    matched = [case.on(network, hide_source, skip_unmatched)[0] for case in given]
    usable = [case for case, seen in zip(given, matched, strict=True) if seen.reached.any()]
    if not usable:
        raise InputError("No case shows an arrival to trace. Give at least one.")
    notes = []
    if empty := len(given) - len(usable):
        notes.append(f"Cases that show no arrival were left out ({empty:,}).")
    if remarks := [seen.notes for seen in matched if seen.notes]:
        notes.append(
            f"In {len(remarks):,} cases the readings needed a note. The first: {' '.join(remarks[0])}"
        )
    return usable, matched[0], notes
