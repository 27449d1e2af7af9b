"""Cases from files: readings with an outbreak column, and a table of their true sources."""

from dataclasses import dataclass, field
from typing import Any

from ..arrays import Label
from ..errors import InputError, check_choice
from ..formats import read_outbreaks
from ..formats.headers import Layout
from ..formats.names import words
from ..formats.table import Table
from ..formats.tables import read_table
from ..formats.times import read_times
from .cases import Case

_TIMES = {"asof": "as_of", "start": "start"}


@dataclass
class _Truth:
    sources: list[Label] = field(default_factory=list)
    times: dict[str, Any] = field(default_factory=dict)


def read_cases(readings: Any, truth: Any, *, outbreak: str | None = None, **options: Any) -> list[Case]:
    """Read outbreaks whose sources are known, for `evaluate`.

    Parameters
    ----------
    readings
        A file or frame of ``outbreak,node,time[,via]``.
    truth
        A file or frame of ``outbreak,source[,as_of][,start]``, with a row for each source of each outbreak.
    outbreak
        Take only the outbreak of this name.
    **options
        As for `read_outbreaks`. An `as_of` here serves the outbreaks that have none in `truth`.
    """
    text = {name: options[name] for name in ("encoding", "decimal") if name in options}
    table = read_table(truth, Layout(("outbreak", "source", "as_of"), least=1), **text)
    truths, otherwise = _truths(table, options.get("date_order")), options.pop("as_of", None)
    if outbreak is not None:
        check_choice("outbreak", str(outbreak), truths)
        options["only"] = [outbreak]
    as_of = {name: known.times.get("as_of", otherwise) for name, known in truths.items()}
    options["as_of"] = as_of if any("as_of" in known.times for known in truths.values()) else otherwise
    found = {str(name): each for name, each in read_outbreaks(readings, **options).items()}
    if unknown := [name for name in found if name not in truths]:
        fault = f"gives no source for the outbreak {unknown[0]!r}. Add a row for it."
        raise InputError(f"{table.name} {fault}" if unknown[0] else "The readings need a column outbreak.")
    if outbreak is None and (unread := [name for name in truths if name not in found]):
        raise InputError(
            f"There are no readings for the outbreak {unread[0]!r}. Remove it from {table.name}."
        )
    return [
        Case(each, truths[name].sources, name, truths[name].times.get("start"))
        for name, each in found.items()
    ]


def _truths(table: Table, date_order: str | None) -> dict[str, _Truth]:
    headings = ["".join(words(heading)) for heading in table.headings]
    timed = {role: headings.index(heading) for heading, role in _TIMES.items() if heading in headings}
    name_column, source_column = (table.find(role, taken=timed.values()) for role in ("outbreak", "source"))
    if name_column is None or source_column is None:
        raise InputError(f"{table.name} needs the columns outbreak and source. {table.contents()}")
    names, sources = table.labels(name_column, "outbreak"), table.labels(source_column, "source")
    times = read_times(table, list(timed.values()), date_order, dated=False).columns
    truths: dict[str, _Truth] = {}
    for row, (name, source) in enumerate(zip(names, sources, strict=True)):
        known = truths.setdefault(str(name), _Truth())
        known.sources.append(source)
        for role, cells in zip(timed, times, strict=True):
            if cells[row] is not None and known.times.setdefault(role, cells[row]) != cells[row]:
                raise InputError(
                    f"{table.at(row)}: the outbreak {name!r} already has another {role}. Keep one."
                )
    return truths
