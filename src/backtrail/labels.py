"""From the user's labels to node numbers."""

import operator
import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from .arrays import Ints, Label
from .errors import InputError

_MOST_TO_COMPARE = 20_000
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]00?")  # Three zeros could be thousands.


def canonical_order(labels: Sequence[Label]) -> tuple[tuple[Label, ...], Ints]:
    """Distinct `labels` in an order that does not depend on the order given, and the place of each in it.

    NumPy scalars become Python's own, so that a label is the same wherever it came from.

    Examples
    --------
    >>> canonical_order(["b", "c", "a"])
    (('a', 'b', 'c'), array([1, 2, 0], dtype=int32))
    """
    kinds = set(map(type, labels))
    if any(issubclass(kind, np.generic) for kind in kinds):
        return canonical_order([label.item() if isinstance(label, np.generic) else label for label in labels])
    sortable = kinds in ({str}, {int})
    places = np.arange(len(labels), dtype=np.int32)
    if sortable and all(map(operator.lt, labels, islice(labels, 1, None))):  # type: ignore[arg-type]
        return tuple(labels), places
    if len(set(labels)) < len(labels):
        raise InputError("Two nodes have the same label. Give each its own.")
    if not sortable and any(label is None or label != label for label in labels):
        raise InputError("A node's label is missing (None or NaN). Fill it in, or remove its links.")
    keys: Sequence = labels if sortable else [(type(label).__name__, repr(label)) for label in labels]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    places[order] = places.copy()
    return tuple(map(labels.__getitem__, order)), places


def _loose(label: Label) -> str:
    """What remains of a label without its case, its spacing and the ``.0`` of a spreadsheet."""
    text = "".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
    whole = text.endswith("0") and _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def _hashes(labels: Sequence[Label]) -> Ints:
    return np.fromiter(map(hash, labels), np.int64, len(labels))


class LabelIndex:
    """Finds nodes by label."""

    def __init__(self, labels: Sequence[Label]) -> None:
        self._labels = labels

    @cached_property
    def _exact(self) -> dict[Label, int]:
        return dict(zip(self._labels, range(len(self._labels)), strict=True))

    @cached_property
    def _loosened(self) -> list[str]:
        return list(map(_loose, self._labels))

    @cached_property
    def _by_loose(self) -> dict[str, int]:
        """The node with each loosened label, or -1 if several have it."""
        found: dict[str, int] = {}
        for node, key in enumerate(self._loosened):
            found[key] = -1 if key in found else node
        return found

    @cached_property
    def _hashed(self) -> tuple[Ints, Ints, NDArray[np.object_]]:
        """The labels' hashes in rising order, with the node and the label of each."""
        hashes = _hashes(self._labels)
        order = np.argsort(hashes).astype(np.int32)
        return hashes[order], order, np.fromiter(self._labels, object, len(order))[order]

    def _by_hash(self, labels: Sequence[Label]) -> Ints:
        """Nearly all exact matches, or -1. Searching in order spares the cache misses of a large dict."""
        hashes, nodes, known = self._hashed
        wanted = _hashes(labels)
        order = np.argsort(wanted)
        places = np.empty(len(labels), dtype=np.intp)
        places[order] = np.searchsorted(hashes[:-1], wanted[order])
        same = hashes[places] == wanted
        np.equal(known[places], np.fromiter(labels, object, len(labels)), where=same.copy(), out=same)
        return np.where(same, nodes[places], -1)

    def find_all(self, labels: Sequence[Label]) -> tuple[Ints, list[int]]:
        """The node of each label as `find` gives it, or -1, and which labels matched only loosely."""
        try:
            nodes = self._by_hash(labels)
        except TypeError as error:
            raise InputError(f"A node's label must be hashable, like text or a number ({error}).") from None
        loose = []
        for position in np.flatnonzero(nodes < 0).tolist():
            label = labels[position]
            node = self._exact[label] if label in self._exact else self._by_loose.get(_loose(label), -1)
            nodes[position] = node
            if node >= 0 and label not in self._exact and str(self._labels[node]) != str(label):
                loose.append(position)
        return nodes, loose

    def find(self, label: Label) -> int | None:
        """The node with this label, or else the only one that differs just in case, spacing or ``.0``."""
        node = self._exact.get(label, -1) if isinstance(label, str | int) else -1
        if node < 0:
            node = int(self.find_all([label])[0][0])
        return node if node >= 0 else None

    def require(self, label: Label, role: str = "node") -> int:
        """As `find`, but refuse a label that matches no node."""
        node = self.find(label)
        if node is None:
            raise InputError(f"The {role} {label!r} is not in the network.{self.suggestion(label)}")
        return node

    def suggestion(self, label: Label) -> str:
        """A sentence, with a leading space, that names the nearest labels; empty if none is near."""
        key = _loose(label)
        # A spreadsheet drops leading zeros, which leaves too little of a short label to compare.
        nearest = [rival for rival in self._by_loose if rival.lstrip("0") == key.lstrip("0")]
        if not nearest:
            few = len(self._labels) <= _MOST_TO_COMPARE
            rivals = (rival for rival in self._by_loose if few or rival[:2] == key[:2])
            nearest = get_close_matches(key, list(islice(rivals, _MOST_TO_COMPARE)), n=1)
        alike = (name for name, loose in zip(self._labels, self._loosened, strict=True) if loose in nearest)
        return f" Did you mean {' or '.join(map(repr, islice(alike, 3)))}?" if nearest else ""
