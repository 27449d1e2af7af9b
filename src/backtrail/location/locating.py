"""The `locate` verb: check the question, and put it to a method."""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError, check_choice, check_count, check_options, check_positive
from ..formats import as_network, as_readings
from ..observed import Observed
from ..result import Provenance
from ..spread import Spread, check_spread
from .custom import function_locator
from .located import Located
from .methods import METHODS
from .priors import prior_weights
from .query import Locator, Query

MOST_SOURCES = 8


def locate(
    network: Any,
    readings: Any,
    *,
    spread: Spread | None = None,
    method: Any = "bayes",
    weights: str | None = None,
    prior: Mapping[Any, float] | str | None = None,
    start: Any = None,
    sources: int | str | None = None,
    effort: float = 1.0,
    skip_unmatched: bool = False,
    seed: int = 0,
    **options: Any,
) -> Located:
    """Say where a spread began.

    Parameters
    ----------
    network
        A `Network`, or a graph, matrix or frame that holds one.
    readings
        `Readings`, or a mapping or frame that holds them.
    spread
        What is known of how it spreads. Left out, everything about it is inferred.
    method
        A name from `METHODS`, a trained model, or a function of your own. That is called as
        ``function(network, times)``, and returns a mapping from nodes to scores, larger being likelier.
    weights
        What the network's weights mean: ``"flow"``, ``"delay"``, ``"probability"`` or ``"ignore"``.
    prior
        How likely each node is to be the source before any reading; nodes left out cannot be it.
        By default the node table's ``prior`` or ``population``, or else each node's outflow, or
        else ``"uniform"``.
    start
        When the spread began, if that is known.
    sources
        How many sources there are, or ``"auto"``. By default one, unless the readings need more.
    effort
        How much to compute, relative to the default. More comes closer to the exact posterior.
    skip_unmatched
        Leave out readings whose nodes are not in the network, and say so, in place of refusing them.
    seed
        The same seed gives the same answer, on any number of threads.
    **options
        Options of the chosen method.

    Examples
    --------
    >>> from backtrail import Network
    >>> line = Network.from_links([("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")])
    >>> locate(line, {"a": 12.0, "e": 12.1}, spread=Spread(delay="normal(1, 0.25)")).best
    'c'
    """
    network = as_network(network, weights)
    matched = isinstance(readings, Observed)
    observed = readings if matched else as_readings(readings).on(network, skip_unmatched=skip_unmatched)
    if not observed.reached.any():
        raise InputError(
            "No watched node has been reached, so there is nothing to trace yet. Give at least one arrival."
        )
    check_spread(spread)
    chances = prior_weights(network, prior)
    most = min(MOST_SOURCES, network.n_nodes if chances is None else int((chances > 0).sum()))
    if sources not in (None, "auto") and check_count("sources", sources) > most:
        raise InputError(f"sources can be at most {most} here, or 'auto'.")
    query = Query(
        network=network,
        observed=observed,
        spread=spread,
        prior=chances,
        start=None if start is None else _start(observed, start),
        sources=sources,
        effort=check_positive("effort", effort),
        seed=check_count("seed", seed, least=0),
    )
    name, locator = resolve(method)
    check_options(name, locator, options)
    settings = {
        "method": name,
        "spread": spread.to_dict() if spread else "unknown",
        "weights": network.weight_meaning,
        "as_of": observed.clock.end_text(observed.as_of),
        "unlisted": "unreported" if observed.case_list else "unwatched",
        "prior": prior if prior is None or isinstance(prior, str) else "given",
        "start": None if start is None else str(start),
        "sources": sources,
        "effort": effort,
        **options,
    }
    provenance = Provenance(query.seed, settings, {"network": network, "readings": observed})
    return Located(query, name, locator(query, **options), provenance)


def _start(observed: Observed, start: Any) -> tuple[float, float]:
    moment = observed.clock.read(start, "start")
    if moment.first > (first := observed.latest.min()):
        raise InputError(
            f"start ({start}) is after the first reading ({observed.clock.text(first)}). Correct one of them."
        )
    return moment.first, moment.last


def resolve(method: Any) -> tuple[str, Locator]:
    """The name of a method, trained model or scoring function, and the function that answers for it."""
    if hasattr(method, "name") and hasattr(method, "locate"):
        return method.name, method.locate
    if callable(method):
        name = getattr(method, "__name__", type(method).__name__)
        return name, function_locator(name, method)
    check_choice("method", method, METHODS)
    return method, METHODS[method].load()
