"""Putting the same cases to several methods, in independent parts that return plain rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import Any

import numpy as np

from ..errors import InputError
from ..location import Located, locate
from ..location.classic.distances import hops_from
from ..location.classic.snapshot import both_ways
from ..network import Adjacency, Network
from ..observed import Observed
from ..progress import displaying
from .cases import Case
from .measures import measure

_MOST_REHEARSED = 20


@dataclass(frozen=True, eq=False)
class Contest:
    """All that the parts of an evaluation share.

    `entrants` holds, under each method's name, its keyword arguments for `locate`.
    """

    network: Network
    cases: Sequence[Case]
    entrants: Mapping[str, Mapping[str, Any]]
    tell_start: bool
    tell_sources: bool
    hide_source: bool
    skip_unmatched: bool
    shortlist: int

    def rehearse(self) -> None:
        """Have each method answer once, so that a mistake shows at once and compiling is not timed."""
        for name in self.entrants:
            refusals = []
            for position in range(min(_MOST_REHEARSED, len(self.cases))):
                case = self.cases[position]
                seen, _ = case.on(self.network, self.hide_source, self.skip_unmatched)
                if (refusal := self._ask(name, case, seen)[1]) is None:
                    break
                refusals.append(refusal)
            else:
                raise InputError(f"{name} refused the first {len(refusals)} cases: {refusals[0]}")

    def rows(self, span: tuple[int, int]) -> list[dict[str, Any]]:
        """One row for each method on each of the cases in a span. Nodes are given by number."""
        rows = []
        for position in range(*span):
            case = self.cases[position]
            seen, truth = case.on(self.network, self.hide_source, self.skip_unmatched)
            hops = hops_from(self._undirected, truth)
            about = {
                "cutoff": case.cutoff,
                "case": str(position + 1 if case.name is None else case.name),
                "sources": truth.tolist(),
                "reached": int(seen.reached.sum()),
            }
            for name in self.entrants:
                began = perf_counter()
                found, refusal = self._ask(name, case, seen)
                timing = {"seconds": perf_counter() - began if found else None, "refusal": refusal}
                rows.append(
                    {"method": name, **about, **measure(found, truth, hops, self.shortlist), **timing}
                )
        return rows

    def _ask(self, name: str, case: Case, seen: Observed) -> tuple[Located | None, str | None]:
        """A method's answer, or its reason for giving none."""
        told = {
            "start": case.start if self.tell_start else None,
            "sources": len(set(case.sources)) if self.tell_sources else "auto",
        }
        try:
            with displaying(None):
                return locate(self.network, seen, **{**told, **self.entrants[name]}), None
        except InputError as error:
            return None, str(error)

    @cached_property
    def _undirected(self) -> Adjacency:
        matrix = both_ways(self.network)
        nodes = matrix.indices.astype(np.int32, copy=False)
        return Adjacency(matrix.indptr.astype(np.int32, copy=False), nodes, nodes)
