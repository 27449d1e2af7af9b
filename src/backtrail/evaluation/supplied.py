"""Cases from files: readings with an outbreak column, and a table of their true sources."""

import csv
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats import read_outbreaks
from .cases import Case


@dataclass
class _Truth:
    as_of: Any
    start: Any
    sources: list[str] = field(default_factory=list)


def read_cases(readings: Any, truth: Any, *, outbreak: str | None = None, **options: Any) -> list[Case]:
    """Read outbreaks whose sources are known, for `evaluate`.

    Parameters
    ----------
    readings
        A file of ``outbreak,node,time[,via]``.
    truth
        A file of ``outbreak,source[,as_of][,start]``, with a row for each source of each outbreak.
    outbreak
        Take only the outbreak of this name.
    **options
        As for `read_outbreaks`. An `as_of` here serves the outbreaks that have none in `truth`.
    """
    truths = _read_truth(truth, options)
    otherwise = options.pop("as_of", None)
    as_of = {name: otherwise if known.as_of is None else known.as_of for name, known in truths.items()}
    outbreaks = read_outbreaks(readings, as_of=as_of, **options)
    if unknown := [name for name in outbreaks if name not in truths]:
        raise InputError(f"{truth} gives no source for the outbreak {unknown[0]!r}. Add a row for it.")
    if unread := [name for name in truths if name not in outbreaks]:
        raise InputError(
            f"{readings} has no readings for the outbreak {unread[0]!r}. Remove it from {truth}."
        )
    if outbreak is not None and outbreak not in truths:
        raise InputError(f"{truth} has no outbreak {outbreak!r}.")
    return [
        Case(outbreaks[name], known.sources, name, known.start)
        for name, known in truths.items()
        if outbreak in (None, name)
    ]


def _read_truth(path: Any, options: dict[str, Any]) -> dict[str, _Truth]:
    truths: dict[str, _Truth] = {}
    for row in csv.DictReader(Path(path).read_text(options.get("encoding", "utf-8")).splitlines()):
        times = row.get("as_of") or None, row.get("start") or None
        truths.setdefault(row["outbreak"], _Truth(*times)).sources.append(row["source"])
    return truths
