"""Readings: when the spread reached the watched nodes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .arrays import Floats, Ints, Label
from .bounds import bounds_of, is_missing
from .errors import EntryError, InputError, check_choice, check_share
from .network import Network
from .observed import Observed
from .origin import MOST_LISTED, Origin, counted, some


class Readings:
    """What the watched nodes reported.

    Parameters
    ----------
    times
        A mapping, or pairs, from each node to one of:

        - a number, date or timestamp (or its ISO text). A date means that whole day;
        - ``None`` or ``False``: watched, and not reached by `as_of`;
        - ``True``: reached by `as_of`, at an unknown time;
        - ``(earliest, latest)``: reached in that range. Without `earliest`, on or before `latest`.
          Without `latest`, not reached before `earliest`, and not checked since.
    as_of
        When the nodes were last read; by default the latest reading. A date means the end of that day.
    via
        For a reached node, the neighbour that the spread came from.
    unlisted
        ``"unwatched"``: nothing is known of the other nodes. ``"unreported"``: this is a case list, so
        each of the others was either not reached or not reported.
    reporting
        For a case list, the chance that a reached node is listed. Inferred if left out.
    resolution
        The length of the period that each time begins, such as ``7`` or ``"week"``.
    origin, rows
        The file, and the line of each entry of `times`, for messages.

    Examples
    --------
    >>> Readings({"a": 12.5, "c": None}, as_of=14.0, via={"a": "b"})
    <Readings: 1 of 2 nodes reached by 14>
    """

    def __init__(
        self,
        times: Mapping[Any, Any] | Iterable[tuple[Any, Any]],
        *,
        as_of: Any = None,
        via: Mapping[Any, Any] | None = None,
        unlisted: str = "unwatched",
        reporting: float | None = None,
        resolution: float | str | None = None,
        origin: Origin | None = None,
        rows: Iterable[int] | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        check_choice("unlisted", unlisted, ("unwatched", "unreported"))
        if reporting is not None:
            check_share("reporting", reporting)
            if unlisted != "unreported":
                raise InputError(
                    "reporting is for a case list. Give --unlisted unreported (unlisted='unreported')."
                )
        self.unlisted, self.reporting, self.origin, self.notes = unlisted, reporting, origin, tuple(notes)
        self._rows = None if rows is None else list(rows)
        self.labels: list[Label]
        self.labels, values = _columns(times, "Readings")
        try:
            bounds = bounds_of(values, as_of, resolution)
        except EntryError as error:
            raise InputError(f"{self._at(error.entry)}, node {self.labels[error.entry]!r}: {error}") from None
        self.earliest: Floats = bounds.earliest
        self.latest: Floats = bounds.latest
        self.as_of, self.clock = bounds.as_of, bounds.clock
        if not isinstance(times, dict):
            self._check_listed_once()
        informed, informers = _columns({} if via is None else via, "via")
        self.via: dict[Label, Label] = {
            node: by for node, by in zip(informed, informers, strict=True) if not is_missing(by)
        }
        if self.via and (strays := self.via.keys() - self.labels):
            raise InputError(f"via names {min(map(repr, strays))}, which has no reading.")

    def _at(self, entry: int) -> str:
        """Where an entry stands, to open a message."""
        name = self.origin.name if self.origin else "Readings"
        return f"{name}, line {self._rows[entry]}" if self._rows else name

    def _check_listed_once(self) -> None:
        try:
            last = dict(zip(self.labels, range(len(self)), strict=True))
        except TypeError as error:
            raise InputError(f"A node's label must be hashable, like text or a number ({error}).") from None
        if len(last) < len(self):
            self._check_same(np.arange(len(self)), np.array([last[label] for label in self.labels]))

    def _check_same(self, earlier: Ints, later: Ints) -> None:
        """Refuse pairs of entries that are about one node, unless they agree."""
        differ = (self.earliest[earlier] != self.earliest[later]) | (
            self.latest[earlier] != self.latest[later]
        )
        if differ.any():
            one, other = earlier[differ][0], later[differ][0]
            also = f" (also on line {self._rows[one]})" if self._rows else ""
            raise InputError(
                f"{self._at(other)}: {self.labels[other]!r} is listed twice with different times{also}. "
                "Keep only its first arrival."
            )

    def on(self, network: Network, *, skip_unmatched: bool = False) -> Observed:
        """Match these readings to the nodes of `network`."""
        found, loose = network.index.find_all(self.labels)
        unmatched = np.flatnonzero(found < 0).tolist()
        if unmatched and not skip_unmatched:
            raise InputError(self._unmatched_message(network, unmatched))
        entries = np.argsort(found.astype(np.int64) * len(self) + np.arange(len(self)))[len(unmatched) :]
        again = np.diff(found[entries], prepend=-1) == 0
        self._check_same(entries[np.flatnonzero(again) - 1], entries[again])
        entries = entries[~again]
        nodes = found[entries]

        notes = list(self.notes)
        if unmatched:
            skipped = some([repr(self.labels[entry]) for entry in unmatched])
            notes.append(f"Skipped readings whose nodes are not in the network: {skipped}.")
        if loose:
            pairs = some([f"{self.labels[entry]!r} to {network.labels[found[entry]]!r}" for entry in loose])
            notes.append(f"Matched labels that differ only in case, spacing or '.0': {pairs}.")
        if again.any():
            notes.append(f"Left out {counted(int(again.sum()), 'exact repeat')} of a reading.")
        return Observed(
            nodes=nodes,
            earliest=self.earliest[entries],
            latest=self.latest[entries],
            via=self._informers(network, found, nodes),
            as_of=self.as_of,
            clock=self.clock,
            case_list=self.unlisted == "unreported",
            reporting=self.reporting,
            notes=tuple(notes),
            origin=self.origin,
        )

    def _unmatched_message(self, network: Network, entries: Sequence[int]) -> str:
        lines = [
            f"{self._at(entry)}: {self.labels[entry]!r} is not in the network."
            f"{network.index.suggestion(self.labels[entry])}"
            for entry in entries[:MOST_LISTED]
        ]
        if rest := entries[MOST_LISTED:]:
            lines.append(f"Nor are {some([repr(self.labels[entry]) for entry in rest])}.")
        if self.origin and len(entries) == len(self):
            lines.append(
                "No label matches. Correct them, or if the nodes are in another column, name it with "
                "--node-column (node_column=)."
            )
        else:
            lines.append("Correct the labels, or leave them out with --skip-unmatched (skip_unmatched=True).")
        return "\n".join(lines)

    def _informers(self, network: Network, found: Ints, nodes: Ints) -> Ints:
        """The node that each of `nodes` was reached from, or -1. `found` holds the node of each entry."""
        via = np.full(len(nodes), -1, dtype=np.int32)
        if not self.via:
            return via
        entries = np.flatnonzero(np.fromiter(map(self.via.__contains__, self.labels), bool) & (found >= 0))
        names = [self.via[self.labels[entry]] for entry in entries.tolist()]
        informers, _ = network.index.find_all(names)
        places = np.searchsorted(nodes, found[entries])
        via[places] = informers
        faults = {
            "it has no arrival time.": np.isinf(self.latest[entries]),
            "that is not in the network.": informers < 0,
            "no link leads that way.": network.links_between(informers, found[entries]) < 0,
            "it is listed again with another via.": via[places] != informers,
        }
        for fault, where in faults.items():
            if where.any():
                entry, by = entries[where.argmax()], names[where.argmax()]
                hint = network.index.suggestion(by) if informers[where.argmax()] < 0 else ""
                raise InputError(
                    f"{self._at(entry)}: {self.labels[entry]!r} came via {by!r}, but {fault}{hint} "
                    "Correct or empty its via."
                )
        return via

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        reached = int(np.isfinite(self.latest).sum())
        return f"<Readings: {reached} of {len(self)} nodes reached by {self.clock.end_text(self.as_of)}>"


def _columns(given: Any, name: str) -> tuple[list[Any], list[Any]]:
    """The keys and the values of a mapping, a pandas series or pairs."""
    if isinstance(given, Mapping):
        return list(given), list(given.values())
    try:
        pairs = list(given.items() if hasattr(given, "items") else given)
        if not any(isinstance(pair, str) for pair in pairs):
            return [key for key, _ in pairs], [value for _, value in pairs]
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must be a mapping from nodes, or (node, value) pairs, not {given!r:.60}.")
