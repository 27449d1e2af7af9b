"""Readings: when the spread reached the watched nodes."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from .arrays import Bools, Floats, Ints, Label
from .clock import Clock, Moment, days_in
from .errors import InputError, check_choice
from .network import Network
from .origin import Origin

_MOST_LISTED = 5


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
        if reporting is not None and (unlisted != "unreported" or not 0 < reporting <= 1):
            raise InputError("reporting must be above 0 and at most 1, and needs unlisted='unreported'.")
        entries = list(times.items() if hasattr(times, "items") else times)
        self.labels: list[Label] = [label for label, _ in entries]
        self.via: dict[Label, Label] = {node: by for node, by in (via or {}).items() if by is not None}
        self.unlisted, self.reporting, self.origin, self.notes = unlisted, reporting, origin, tuple(notes)
        self._rows = None if rows is None else list(rows)

        ranges = [self._range(entry, value) for entry, (_, value) in enumerate(entries)]
        self.clock = self._common_clock(ranges, as_of)
        period = _period(resolution, self.clock)
        self.earliest: Floats = np.array([low.first if low else -np.inf for low, _ in ranges])
        self.latest: Floats = np.array([max(h.last, h.first + period) if h else np.inf for _, h in ranges])
        self.as_of = self._cut_off(as_of, [low or high for low, high in ranges])
        for entry, (_, value) in enumerate(entries):
            if value is True or value is np.True_:
                self.latest[entry] = self.as_of
            elif ranges[entry] == (None, None):
                self.earliest[entry] = self.as_of
        np.minimum(self.latest, self.as_of, out=self.latest, where=np.isfinite(self.latest))
        first: dict[Label, int] = {}
        for entry, label in enumerate(self.labels):
            self._check_same(first.setdefault(label, entry), entry)
        if strays := [node for node in self.via if node not in first]:
            raise InputError(f"via names {strays[0]!r}, which has no reading.")

    def _at(self, entry: int) -> str:
        """Where an entry stands, to open a message."""
        name = self.origin.name if self.origin else "Readings"
        return f"{name}, line {self._rows[entry]}" if self._rows else name

    def _range(self, entry: int, value: Any) -> tuple[Moment | None, Moment | None]:
        if value is None or isinstance(value, bool | np.bool_):
            return None, None
        try:
            if not isinstance(value, tuple | list):
                moment = _moment(value)
                return moment, moment
            if len(value) != 2:
                raise InputError(f"a range is (earliest, latest), not {value!r}.")
            low, high = map(_moment, value)
            if low and high and (low.first > high.last or low.first == high.last > high.first):
                raise InputError(f"earliest ({value[0]}) is after latest ({value[1]}). Swap them.")
        except InputError as error:
            raise InputError(f"{self._at(entry)}, node {self.labels[entry]!r}: {error}") from None
        return low, high

    def _common_clock(self, ranges: list[tuple[Moment | None, Moment | None]], as_of: Any) -> Clock:
        seen = {(end.kind, end.zoned): entry for entry, ends in enumerate(ranges) for end in ends if end}
        if not seen:
            return Clock() if as_of is None else Clock(*Moment.of(as_of)[2:])
        if ("number", False) in seen and len(seen) > 1:
            entry = seen["number", False]
            raise InputError(
                f"{self._at(entry)}: the time of {self.labels[entry]!r} is a number, but others are "
                "dates. Use one kind throughout."
            )
        if ("timestamp", False) in seen and ("timestamp", True) in seen:
            entry = seen["timestamp", False]
            raise InputError(
                f"{self._at(entry)}: the time of {self.labels[entry]!r} has no time zone, but others do. "
                "Give a zone for all or for none."
            )
        return Clock(*max(seen))  # Timestamps sort after dates.

    def _cut_off(self, as_of: Any, beginnings: list[Moment | None]) -> float:
        if as_of is None:
            ends = np.r_[self.earliest, self.latest]
            return float(max(ends[np.isfinite(ends)], default=0.0))
        moment = self.clock.read(as_of, "as_of")
        for entry, begins in enumerate(beginnings):
            if begins and (begins.first > moment.last or begins.first == moment.last > moment.first):
                raise InputError(
                    f"{self._at(entry)}: {self.labels[entry]!r} is read at {self.clock.text(begins.first)}, "
                    f"after as_of ({as_of}). Move --as-of later, or empty this time."
                )
        return moment.last

    def _check_same(self, one: int, other: int) -> None:
        if one == other or (self.earliest[one], self.latest[one]) == (
            self.earliest[other],
            self.latest[other],
        ):
            return
        also = f" (also on line {self._rows[one]})" if self._rows else ""
        raise InputError(
            f"{self._at(other)}: {self.labels[other]!r} is listed twice with different times{also}. "
            "Keep only its first arrival."
        )

    def on(self, network: Network, *, skip_unmatched: bool = False) -> "Observed":
        """Match these readings to the nodes of `network`."""
        notes = list(self.notes)
        entry_of: dict[int, int] = {}
        unmatched, loose = [], []
        for entry, label in enumerate(self.labels):
            node = network.index.find(label)
            if node is None:
                unmatched.append(entry)
                continue
            if str(network.labels[node]) != str(label):
                loose.append(f"{label!r} to {network.labels[node]!r}")
            self._check_same(entry_of.setdefault(node, entry), entry)
        if unmatched and not skip_unmatched:
            raise InputError(self._unmatched_message(network, unmatched))
        if unmatched:
            skipped = _some([repr(self.labels[entry]) for entry in unmatched])
            notes.append(f"Skipped readings whose nodes are not in the network: {skipped}.")
        if loose:
            notes.append(f"Matched labels that differ only in case, spacing or '.0': {_some(loose)}.")
        if repeats := len(self.labels) - len(unmatched) - len(entry_of):
            notes.append(f"Readings that repeat another exactly were counted once ({repeats}).")

        nodes = np.array(sorted(entry_of), dtype=np.int32)
        entries = [entry_of[node] for node in nodes.tolist()]
        via = np.full(len(nodes), -1, dtype=np.int32)
        if self.via:
            via[:] = [self._informer(network, *pair) for pair in zip(entries, nodes.tolist(), strict=True)]
        return Observed(
            nodes=nodes,
            earliest=self.earliest[entries],
            latest=self.latest[entries],
            via=via,
            as_of=self.as_of,
            clock=self.clock,
            case_list=self.unlisted == "unreported",
            reporting=self.reporting,
            notes=tuple(notes),
            origin=self.origin,
        )

    def _unmatched_message(self, network: Network, entries: list[int]) -> str:
        lines = [
            f"{self._at(entry)}: {self.labels[entry]!r} is not in the network."
            f"{network.index.suggestion(self.labels[entry])}"
            for entry in entries[:_MOST_LISTED]
        ]
        if len(entries) > _MOST_LISTED:
            lines.append(f"Nor are {len(entries) - _MOST_LISTED} more.")
        lines.append("Correct the labels, or leave them out with --skip-unmatched (skip_unmatched=True).")
        return "\n".join(lines)

    def _informer(self, network: Network, entry: int, node: int) -> int:
        label = self.labels[entry]
        if label not in self.via:
            return -1
        by = self.via[label]
        informer = network.index.find(by)
        if not math.isfinite(self.latest[entry]):
            fault = "it has no arrival time."
        elif informer is None:
            fault = f"that is not in the network.{network.index.suggestion(by)}"
        elif network.arc_between(informer, node) < 0:
            fault = "no link leads that way."
        else:
            return informer
        raise InputError(
            f"{self._at(entry)}: {label!r} came via {by!r}, but {fault} Correct or empty its via."
        )

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        reached = int(np.isfinite(self.latest).sum())
        by = self.clock.text(self.as_of - (0.5 if self.clock.kind == "date" else 0))
        return f"<Readings: {reached} of {len(self)} nodes reached by {by}>"


@dataclass(frozen=True, eq=False)
class Observed:
    """Readings matched to a network, as arrays in the order of the nodes.

    Node ``nodes[i]`` was reached between ``earliest[i]`` and ``latest[i]``, from ``via[i]`` unless that
    is -1. An exact time has equal bounds; "on or before" has no lower bound, and a silent node no upper.
    """

    nodes: Ints
    earliest: Floats
    latest: Floats
    via: Ints
    as_of: float
    clock: Clock = Clock()  # noqa: RUF009
    case_list: bool = False
    reporting: float | None = None
    notes: tuple[str, ...] = ()
    origin: Origin | None = None

    @cached_property
    def reached(self) -> Bools:
        """Which readings report an arrival."""
        return np.isfinite(self.latest)

    @cached_property
    def timed(self) -> Bools:
        """Which readings bound an arrival on both sides."""
        return self.reached & np.isfinite(self.earliest)

    @cached_property
    def times(self) -> Floats:
        """One time a reading: the middle of its range, its only bound, or infinity if silent."""
        return (np.where(self.timed, self.earliest, self.latest) + self.latest) / 2

    @property
    def fingerprint(self) -> str:
        """A checksum of the readings, whatever order they were given in."""
        parts = (self.nodes, self.earliest, self.latest, self.via, [self.as_of])
        return hashlib.sha256(np.concatenate(parts).astype("<f8").tobytes()).hexdigest()


def _moment(value: Any) -> Moment | None:
    # NaN and NaT, which frames use for an empty cell, differ from themselves; infinity is "never".
    return None if value is None or value != value or value == math.inf else Moment.of(value)


def _period(resolution: float | str | None, clock: Clock) -> float:
    if isinstance(resolution, str) and clock.kind != "number":
        return days_in(resolution)
    if resolution is not None and not (isinstance(resolution, Real) and 0 < resolution < math.inf):
        raise InputError(f"resolution must be a positive number, or with dates a unit, not {resolution!r}.")
    return float(resolution or 0)


def _some(items: list[str]) -> str:
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more
