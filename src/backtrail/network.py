"""The network: labelled nodes, and links between them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Ints, Label
from .errors import InputError, check_choice
from .labels import LabelIndex, canonical_order
from .origin import Origin

if TYPE_CHECKING:
    from scipy.sparse import csr_array

WEIGHT_MEANINGS = ("flow", "delay", "probability", "ignore")


class Adjacency(NamedTuple):
    """Arcs grouped by node, in compressed rows of 32-bit integers.

    An arc is a link in one direction, and its number is its position in `Network.outgoing`. The arcs
    at node ``v`` are ``arcs[indptr[v]:indptr[v + 1]]``; `nodes` holds their other ends, in rising order.
    """

    indptr: Ints
    nodes: Ints
    arcs: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A simple network, directed or not. Build one with a ``from_*`` method or `read_network`.

    Nodes are numbered in the order of their labels and links in the order of their ends, so the
    order of the input never changes a result. Treat the arrays as read-only.

    Attributes
    ----------
    labels
        The user's label of each node.
    tails, heads
        The two ends of each link; in an undirected network the tail has the lower number.
    weights, weight_meaning
        A value for each link, if any, and whether it is a flow, a delay or a probability, if known.
    node_values
        Optional columns with a value for each node: ``x``, ``y``, ``population`` and ``prior``.
    repeats, self_loops
        How many repeated links were merged, and how many links from a node to itself were left out.
    notes
        What was assumed while reading it.
    """

    labels: Sequence[Label]
    tails: Ints
    heads: Ints
    directed: bool = False
    weights: Floats | None = None
    weight_meaning: str | None = None
    node_values: Mapping[str, Floats] = field(default_factory=dict)
    repeats: int = 0
    self_loops: int = 0
    notes: tuple[str, ...] = ()
    origin: Origin | None = None

    @classmethod
    def from_arrays(
        cls,
        labels: Sequence[Label],
        tails: ArrayLike,
        heads: ArrayLike,
        values: ArrayLike | None = None,
        *,
        directed: bool = False,
        weights: str | None = None,
    ) -> Self:
        """Build from distinct `labels`, and links given as positions in them, with optional `values`."""
        n = len(labels)
        if n == 0:
            raise InputError("The network has no nodes.")
        order = canonical_order(labels)
        number = np.empty(n, dtype=np.int64)
        number[order] = np.arange(n)
        tail, head = number[np.asarray(tails, dtype=np.intp)], number[np.asarray(heads, dtype=np.intp)]
        proper = tail != head
        if not directed:
            tail, head = np.minimum(tail, head), np.maximum(tail, head)
        keys, link = np.unique((tail * n + head)[proper], return_inverse=True)
        merged = None if values is None else np.bincount(link, np.asarray(values, dtype=float)[proper])
        network = cls(
            labels=tuple(labels[position] for position in order.tolist()),
            tails=(keys // n).astype(np.int32),
            heads=(keys % n).astype(np.int32),
            directed=directed,
            weights=merged,
            repeats=len(link) - len(keys),
            self_loops=len(proper) - len(link),
        )
        return network.with_weights(weights)

    @classmethod
    def from_links(
        cls,
        links: Iterable[Sequence[Any]],
        *,
        directed: bool = False,
        weights: str | None = None,
        nodes: Iterable[Label] = (),
    ) -> Self:
        """Build from ``(source, target)`` or ``(source, target, weight)``; `nodes` adds isolated ones.

        Examples
        --------
        >>> Network.from_links([("a", "b"), ("b", "c")])
        <Network: 3 nodes, 2 undirected links>
        """
        rows = list(links)
        position = {label: i for i, label in enumerate(dict.fromkeys(nodes))}
        ends = np.array([[position.setdefault(end, len(position)) for end in row[:2]] for row in rows])
        values = [row[2] for row in rows] if rows and len(rows[0]) > 2 else None
        tails, heads = ends.reshape(-1, 2).T
        return cls.from_arrays(list(position), tails, heads, values, directed=directed, weights=weights)

    @classmethod
    def from_networkx(cls, graph: Any, *, weights: str | None = None) -> Self:
        """Build from a NetworkX graph."""
        links = graph.edges(data="weight", default=1.0) if weights else graph.edges()
        return cls.from_links(links, directed=graph.is_directed(), weights=weights, nodes=graph)

    def with_weights(self, weights: str | None) -> Self:
        """The same network, with its weights read as `weights` says; ``None`` changes nothing."""
        if weights is None or weights == self.weight_meaning:
            return self
        check_choice("weights", weights, WEIGHT_MEANINGS)
        if weights == "ignore":
            return replace(self, weights=None, weight_meaning=None)
        return replace(self, weight_meaning=weights)

    def known_weights(self) -> Floats | None:
        """The weights, for a job whose answer depends on them. Refuses to guess what they mean."""
        if self.weights is not None and self.weight_meaning is None:
            raise InputError(
                "The network has weights, but nothing says what they mean. Give --weights (weights= in "
                "Python): flow (more is faster), delay (more is slower), probability, or ignore."
            )
        return self.weights

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.labels)

    @property
    def n_links(self) -> int:
        """The number of links; an undirected link counts once."""
        return len(self.tails)

    @cached_property
    def index(self) -> LabelIndex:
        """Finds node numbers by label."""
        return LabelIndex(self.labels)

    def labels_of(self, nodes: ArrayLike) -> list[Label]:
        """The labels of the numbered nodes."""
        return [self.labels[node] for node in np.asarray(nodes).tolist()]

    def link_of(self, source: Label, target: Label) -> int:
        """The number of the link between two labelled nodes."""
        arc = self.arc_between(self.index.require(source), self.index.require(target))
        if arc < 0:
            raise InputError(f"The network has no link from {source!r} to {target!r}.")
        return int(self.arc_links[arc])

    def arc_between(self, tail: int, head: int) -> int:
        """The number of the arc from one numbered node to another, or -1."""
        indptr, nodes, _ = self.outgoing
        arc = int(indptr[tail] + np.searchsorted(nodes[indptr[tail] : indptr[tail + 1]], head))
        return arc if arc < indptr[tail + 1] and nodes[arc] == head else -1

    @cached_property
    def _arcs(self) -> tuple[Adjacency, Ints]:
        tails, heads, links = self.tails, self.heads, np.arange(self.n_links, dtype=np.int32)
        if not self.directed:
            tails, heads, links = np.r_[heads, tails], np.r_[tails, heads], np.r_[links, links]
        indptr, heads, links = _rows(tails, heads, links, self.n_nodes)
        return Adjacency(indptr, heads, np.arange(len(heads), dtype=np.int32)), links

    @property
    def outgoing(self) -> Adjacency:
        """The arcs that leave each node."""
        return self._arcs[0]

    @cached_property
    def incoming(self) -> Adjacency:
        """The arcs that enter each node."""
        return _rows(self.outgoing.nodes, self.arc_tails, self.outgoing.arcs, self.n_nodes)

    @property
    def arc_links(self) -> Ints:
        """The link that each arc belongs to."""
        return self._arcs[1]

    @cached_property
    def arc_tails(self) -> Ints:
        """The node that each arc leaves."""
        return np.repeat(np.arange(self.n_nodes, dtype=np.int32), np.diff(self.outgoing.indptr))

    @cached_property
    def degrees(self) -> Ints:
        """The number of links at each node, in either direction."""
        return np.bincount(np.r_[self.tails, self.heads], minlength=self.n_nodes)

    def matrix(self, arc_values: Floats | None = None) -> "csr_array":
        """The sparse adjacency matrix, holding ones or a value for each arc."""
        from scipy.sparse import csr_array

        indptr, nodes, _ = self.outgoing
        values = np.ones(len(nodes)) if arc_values is None else arc_values
        return csr_array((values, nodes, indptr), shape=(self.n_nodes, self.n_nodes))

    @cached_property
    def fingerprint(self) -> str:
        """A checksum of the labels, links and weights, whatever order they were given in."""
        digest = hashlib.sha256(repr((self.directed, self.weight_meaning, self.labels)).encode())
        digest.update(self.tails.astype("<i4").tobytes() + self.heads.astype("<i4").tobytes())
        if self.weights is not None:
            digest.update(self.weights.astype("<f4").tobytes())
        return digest.hexdigest()

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Network: {self.n_nodes:,} nodes, {self.n_links:,} {kind} links>"


def _rows(owners: Ints, others: Ints, ids: Ints, n: int) -> Adjacency:
    """Group entries by owner. SciPy's conversion is a counting sort, so the cost is linear."""
    from scipy.sparse import coo_array

    rows = coo_array((ids, (owners, others)), shape=(n, n)).tocsr()
    return Adjacency(*(part.astype(np.int32, copy=False) for part in (rows.indptr, rows.indices, rows.data)))
