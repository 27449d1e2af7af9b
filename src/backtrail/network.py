"""The network: labelled nodes, and links between them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Ints, Label
from .errors import InputError, check_choice
from .labels import LabelIndex, canonical_order
from .links import WEIGHT_MEANINGS, Listing, merge_links, number_links, split_links, unfit_weight
from .origin import Origin

if TYPE_CHECKING:
    from scipy.sparse import csr_array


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
    listing
        The links as they were given, kept only where `with_weights` may have to merge them again.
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
    listing: Listing | None = None

    @staticmethod
    def from_arrays(
        labels: Sequence[Label],
        tails: ArrayLike,
        heads: ArrayLike,
        values: ArrayLike | None = None,
        *,
        directed: bool | None = False,
        weights: str | None = None,
        node_values: Mapping[str, ArrayLike] | None = None,
        notes: Iterable[str] = (),
        origin: Origin | None = None,
    ) -> "Network":
        """Build from distinct `labels`, and links given as positions in them, with optional `values`.

        With ``directed=None`` the links decide, as those of a file do. `node_values` follow `labels`.
        """
        if len(labels) == 0:
            raise InputError(f"{network_name(origin)} has no nodes.")
        columns = {name: np.asarray(x, dtype=float) for name, x in (node_values or {}).items()}
        for name, column in columns.items():
            if column.shape != (len(labels),):
                raise InputError(f"node_values[{name!r}] must hold one number for each of the labels.")
        ordered, places = canonical_order(labels)
        listing, self_loops = number_links(places, tails, heads, values, directed)
        order = np.argsort(places) if columns else places
        unmerged = Network(
            labels=ordered,
            tails=listing.tails,
            heads=listing.heads,
            node_values={name: column[order] for name, column in columns.items()},
            self_loops=self_loops,
            origin=origin,
        )
        return unmerged._merged(listing._replace(notes=tuple(notes)), weights)

    @staticmethod
    def from_links(
        links: Iterable[Sequence[Any]],
        *,
        directed: bool | None = False,
        weights: str | None = None,
        nodes: Iterable[Label] = (),
    ) -> "Network":
        """Build from ``(source, target)`` or ``(source, target, weight)``; `nodes` adds isolated ones.

        Examples
        --------
        >>> Network.from_links([("a", "b"), ("b", "c")])
        <Network: 3 nodes, 2 undirected links>
        """
        return Network.from_arrays(*split_links(links, nodes), directed=directed, weights=weights)

    @staticmethod
    def from_networkx(graph: Any, *, weights: str | None = None, attribute: str | None = None) -> "Network":
        """Build from a NetworkX graph or multigraph.

        Weights come from the edge `attribute`, or else from one named for its meaning (``flow``,
        ``passengers``, ``delay``, ``probability``...), or else from ``weight``. The node attributes
        ``pos`` (or ``x`` and ``y``), ``population`` and ``prior`` are kept.
        """
        from .formats.graphs import networkx_draft

        return networkx_draft(graph, weights, attribute).build(weights=weights)

    @staticmethod
    def from_igraph(graph: Any, *, weights: str | None = None, attribute: str | None = None) -> "Network":
        """As `from_networkx`, for igraph. Labels are the vertices' ``name``, or else their numbers."""
        from .formats.graphs import igraph_draft

        return igraph_draft(graph, weights, attribute).build(weights=weights)

    @staticmethod
    def from_rustworkx(graph: Any, *, weights: str | None = None, attribute: str | None = None) -> "Network":
        """As `from_networkx`, for rustworkx. Labels are the nodes' payloads, or else their numbers."""
        from .formats.graphs import rustworkx_draft

        return rustworkx_draft(graph, weights, attribute).build(weights=weights)

    @staticmethod
    def from_scipy(matrix: Any, *, directed: bool | None = None, weights: str | None = None) -> "Network":
        """Build from a sparse or dense square matrix, whose entry ``[i, j]`` links node i to node j.

        A symmetric matrix is undirected, and a boolean one unweighted. A zero is no link.
        """
        from .formats.matrices import array_draft

        return array_draft(matrix).build(directed=directed, weights=weights)

    @staticmethod
    def from_frame(frame: Any, **options: Any) -> "Network":
        """Build from a pandas or Polars frame, with the options of `read_network`. Labels keep their type."""
        from .formats import read_network

        return read_network(frame, **options)

    def to_networkx(self) -> Any:
        """As a NetworkX graph, with the weights under the name of their meaning, or else ``weight``."""
        from .formats.export import network_graph

        return network_graph(self)

    def with_weights(self, weights: str | None) -> "Network":
        """The same network, with its weights read as `weights` says; ``None`` changes nothing."""
        if weights is None or weights == self.weight_meaning:
            return self
        check_choice("weights", weights, WEIGHT_MEANINGS)
        if weights == "ignore" and self.weights is None:
            return self
        if weights not in self._reweighted:
            own = Listing(self.tails, self.heads, self.weights, self.directed, self.notes)
            self._reweighted[weights] = self._merged(self.listing or own, weights)
        return self._reweighted[weights]

    @cached_property
    def _reweighted(self) -> dict[str, "Network"]:
        """Kept so that verbs called with the same ``weights=`` share one adjacency and one index."""
        return {}

    def _merged(self, listing: Listing, meaning: str | None) -> "Network":
        name = network_name(self.origin)
        if meaning is not None:
            check_choice("weights", meaning, WEIGHT_MEANINGS)
        if listing.values is None and meaning not in (None, "ignore"):
            raise InputError(
                f"{name} has no weights to read as {meaning}. Leave out --weights (weights=), or name the "
                "column that holds them with --weight-column (weight_column=, or attribute= for a graph)."
            )
        if (
            listing.values is not None
            and meaning != "ignore"
            and (fault := unfit_weight(listing.values, meaning))
        ):
            ends = self.labels_of([listing.tails[fault[0]], listing.heads[fault[0]]])
            raise InputError(f"{name}, link from {ends[0]!r} to {ends[1]!r}: {fault[1]}")
        merged = merge_links(listing, meaning, name)
        return replace(self, **merged._asdict(), weight_meaning=None if meaning == "ignore" else meaning)

    def known_weights(self) -> Floats | None:
        """The weights, for a job whose answer depends on them. Refuses to guess what they mean."""
        if self.weights is not None and self.weight_meaning is None:
            raise InputError(
                f"{network_name(self.origin)} has weights, but nothing says what they mean. Give --weights "
                "(weights= in Python): flow (more is faster), delay (more is slower), probability, or ignore."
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
        link = int(self.links_between(self.index.require(source), self.index.require(target)))
        if link < 0:
            raise InputError(f"The network has no link from {source!r} to {target!r}.")
        return link

    def links_between(self, tails: ArrayLike, heads: ArrayLike) -> Ints:
        """The number of the link from each numbered node in `tails` to the one in `heads`, or -1."""
        if not self.directed:
            tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
        keys = np.asarray(tails, dtype=np.int64) * self.n_nodes + np.asarray(heads)
        links = np.searchsorted(self._link_keys, keys)
        return np.where(self._link_keys[links] == keys, links, -1)

    @cached_property
    def _link_keys(self) -> Ints:
        """A rising number for each link, and then one that every search stops at."""
        return np.r_[self.tails.astype(np.int64) * self.n_nodes + self.heads, self.n_nodes**2]

    @cached_property
    def _arcs(self) -> tuple[Adjacency, Ints]:
        tails, heads, links = self.tails, self.heads, np.arange(self.n_links, dtype=np.int32)
        if not self.directed:
            tails, heads, links = np.r_[heads, tails], np.r_[tails, heads], np.r_[links, links]
        rows = _rows(tails, heads, links, self.n_nodes)
        return rows._replace(arcs=np.arange(len(links), dtype=np.int32)), rows.arcs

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
            digest.update(self.weights.astype("<f8").tobytes())
        return digest.hexdigest()

    def __getstate__(self) -> dict[str, Any]:
        # What is cached is quicker to compute again than to send to a worker.
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Network: {self.n_nodes:,} nodes, {self.n_links:,} {kind} links>"


def network_name(origin: Origin | None) -> str:
    """What to call a network at the start of a message."""
    return origin.name if origin else "The network"


def _rows(owners: Ints, others: Ints, ids: Ints, n: int) -> Adjacency:
    """Group entries by owner. SciPy's conversion is a counting sort, so the cost is linear."""
    from scipy.sparse import coo_array

    rows = coo_array((ids, (owners, others)), shape=(n, n)).tocsr()
    return Adjacency(*(part.astype(np.int32, copy=False) for part in (rows.indptr, rows.indices, rows.data)))
