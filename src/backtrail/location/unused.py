"""What a method must say of the things that it was told and cannot use."""

from collections.abc import Collection

from .query import Query


def unused_notes(query: Query, used: Collection[str] = ()) -> tuple[str, ...]:
    """A sentence for each of ``prior``, ``start`` and ``sources`` that matters and is not in `used`."""
    notes = []
    if "prior" not in used and query.prior is not None and query.prior.min() < query.prior.max():
        notes.append("This method cannot use the prior; method='bayes' can.")
    if "start" not in used and query.start is not None:
        notes.append("This method cannot use the start time; method='bayes' can.")
    if "sources" not in used and query.sources not in (None, 1):
        notes.append("This method looks for one source only; for several sources use method='bayes'.")
    return tuple(notes)
