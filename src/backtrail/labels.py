"""From the user's labels to node numbers."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from .arrays import Ints, Label
from .errors import InputError

_MOST_TO_COMPARE = 20_000


def canonical_order(labels: Sequence[Label]) -> Ints:
    """The positions of `labels` in an order that does not depend on the order given."""
    sortable = len({type(label) for label in labels}) == 1 and isinstance(labels[0], str | int)
    keys: Sequence = labels if sortable else [(type(label).__name__, repr(label)) for label in labels]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int32)


def _loose(label: Label) -> str:
    """What remains of a label without its case, its spacing and the ``.0`` of a spreadsheet."""
    text = "".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", text)


class LabelIndex:
    """Finds nodes by label."""

    def __init__(self, labels: Sequence[Label]) -> None:
        self._labels = labels

    @cached_property
    def _exact(self) -> dict[Label, int]:
        return dict(zip(self._labels, range(len(self._labels)), strict=True))

    @cached_property
    def _by_loose(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for node, label in enumerate(self._labels):
            found.setdefault(_loose(label), []).append(node)
        return found

    def find(self, label: Label) -> int | None:
        """The node with this label, or else the only one that differs just in case, spacing or ``.0``."""
        try:
            node = self._exact.get(label)
        except TypeError:
            raise InputError(f"A node label must be hashable; {label!r} is not.") from None
        if node is None and len(alike := self._by_loose.get(_loose(label), [])) == 1:
            return alike[0]
        return node

    def require(self, label: Label, role: str = "node") -> int:
        """As `find`, but refuse a label that matches no node."""
        node = self.find(label)
        if node is None:
            raise InputError(f"The {role} {label!r} is not in the network.{self.suggestion(label)}")
        return node

    def suggestion(self, label: Label) -> str:
        """A sentence, with a leading space, that names the nearest labels; empty if none is near."""
        key = _loose(label)
        rivals = list(self._by_loose)
        if len(rivals) > _MOST_TO_COMPARE:
            rivals = [rival for rival in rivals if rival[:2] == key[:2]][:_MOST_TO_COMPARE]
        nearest = [node for rival in get_close_matches(key, rivals, n=1) for node in self._by_loose[rival]]
        names = " or ".join(repr(self._labels[node]) for node in nearest[:3])
        return f" Did you mean {names}?" if names else ""
