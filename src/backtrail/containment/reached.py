"""Who has been reached by now, when a plan reacts to an outbreak."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..laws import Law
from ..location import Located
from ..network import Network
from ..spread import UNKNOWN, Spread


class Reached(NamedTuple):
    """Equally likely accounts of who has been reached, in compressed rows.

    With no accounts, an outbreak starts at one node drawn uniformly. `ages` holds the time since each
    node was reached, and `active` how long it is known to have gone on transmitting after that.
    """

    indptr: Ints
    nodes: Ints
    ages: Floats
    active: Floats

    @classmethod
    def at(cls, nodes: Any) -> Self:
        """The distinct, numbered `nodes`, all reached just now; if there are none, no account."""
        count = len(nodes)
        indptr = np.array([0, count] if count else [0], np.int64)
        return cls(indptr, np.array(nodes, np.int32), np.zeros(count), np.zeros(count))

    @classmethod
    def of_labels(cls, network: Network, labels: Any) -> Self:
        """Nodes known to be infected, taken to have been reached just now."""
        if isinstance(labels, str) or not isinstance(labels, Iterable):
            labels = [labels]
        nodes = sorted({network.index.require(label, "infected node") for label in labels})
        if not nodes:
            raise InputError("given lists no infected node. Leave it out to plan for any outbreak.")
        return cls.at(nodes)

    @classmethod
    def of_posterior(cls, network: Network, found: Located, unit: float) -> Self:
        """The accounts that `locate` drew, with times in this `unit` of the readings' clock."""
        if found.network is not network and tuple(found.network.labels) != tuple(network.labels):
            raise InputError("given was located on a network with other nodes. Give both the same network.")
        indptr, nodes, times, parents = found.posterior.histories
        times = times.astype(float)
        offsets = np.repeat(np.arange(len(indptr) - 1) * network.n_nodes, np.diff(indptr))
        keys, children = offsets + nodes, np.flatnonzero(parents >= 0)
        order = np.argsort(keys)
        senders = order[np.searchsorted(keys, (offsets + parents)[children], sorter=order)]
        active = np.zeros(len(nodes))
        np.maximum.at(active, senders, times[children] - times[senders])
        ages = np.maximum(found.query.observed.as_of - times, 0)
        return cls(indptr.astype(np.int64), nodes.astype(np.int32), ages / unit, active / unit)

    @property
    def accounts(self) -> int:
        """The number of accounts."""
        return len(self.indptr) - 1

    @property
    def mean_size(self) -> float:
        """The mean number of nodes from which an outbreak goes on."""
        return len(self.nodes) / self.accounts if self.accounts else 1.0

    def likeliest(self) -> Self:
        """One account of the mean size, made of the nodes that are most often reached."""
        return self.at(np.argsort(-np.bincount(self.nodes), kind="stable")[: round(self.mean_size)])

    def chances(self, n_nodes: int) -> Floats:
        """The chance that each node has been reached."""
        return np.bincount(self.nodes, minlength=n_nodes) / max(self.accounts, 1)


class Outbreak(NamedTuple):
    """Who has been reached, how it spreads, and whether its transmission was only inferred."""

    reached: Reached
    spread: Spread | None
    inferred: bool = False


def current_outbreak(network: Network, given: Any, spread: Spread | None) -> Outbreak:
    """The outbreak that `given` tells of. What `locate` found fills the gaps in `spread`, in its unit."""
    if not isinstance(given, Located):
        return Outbreak(Reached.at([]) if given is None else Reached.of_labels(network, given), spread)
    clock, stated = given.query.observed.clock, spread or given.query.spread or Spread(transmission=UNKNOWN)
    timed = stated.unit or isinstance(stated.delay, Law) or stated.infectious
    unit = clock.per_unit(stated.unit) if timed else 1.0
    found = given.spread if unit == 1 else given.spread.scaled(1 / unit)
    inferred = stated.transmission == UNKNOWN
    filled = Spread(
        delay=stated.delay if isinstance(stated.delay, Law) else found.delay,
        transmission=found.transmission if inferred else stated.transmission,
        attempts=stated.attempts,
        infectious=stated.infectious,
        unit=stated.unit or (None if clock.kind == "number" else "days"),
    )
    return Outbreak(Reached.of_posterior(network, given, unit), filled, inferred)
