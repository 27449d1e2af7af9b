"""Results, on standard output and in files."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Group, Parameter

from ..errors import InputError
from .terminal import note

if TYPE_CHECKING:
    import polars as pl

    from ..result import Result

OUTPUT = Group("Output", sort_key=8)

_WRITTEN = ("out", "report")
_UNLIMITED_WIDTH = 10_000


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """Where the result goes, for a command that has no report."""

    json: bool = False
    """Print JSON, for programs, in place of the short table."""
    out: Path | None = None
    """Also write the whole result to this file, in the format that its extension names."""

    def refuse_graphs(self) -> None:
        """Say before the work, and not after it, that the result will not fit a graph file."""
        from ..formats import TABLE_SUFFIXES, check_suffix

        if self.out:
            check_suffix(self.out, TABLE_SUFFIXES)


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class OutputOptions(TableOptions):
    """Where the result goes."""

    report: Path | None = None
    """Also write a self-contained HTML page."""


def check_outputs(arguments: Mapping[str, Any]) -> None:
    """Before any command starts, refuse an ``--out`` or ``--report`` that would fail or do harm.

    Every other argument that could name a file counts as an input, so no command can forget one.
    """
    given = [
        pair
        for name, value in arguments.items()
        for pair in (vars(value).items() if is_dataclass(value) else [(name, value)])
    ]
    written = {name: Path(value) for name, value in given if name in _WRITTEN and value is not None}
    if not written:
        return
    from ..formats import PAGE_SUFFIXES, check_output, check_suffix

    inputs = [value for name, value in given if name not in _WRITTEN and isinstance(value, str | Path)]
    targets = [check_output(path, inputs).resolve() for path in written.values()]
    for value in arguments.values():
        if isinstance(value, TableOptions) and value.out:
            check_suffix(value.out)
    if "report" in written:
        check_suffix(written["report"], PAGE_SUFFIXES)
    targets += [Path(value).resolve() for name, value in given if name == "checkpoint" and value]
    if len(set(targets)) < len(targets):
        raise InputError("--out, --report and --checkpoint must each name a different file.")


def show(result: "Result", output: TableOptions, rows: int | None = None, listed: str | None = None) -> None:
    """Write the files that `output` names, then print the result.

    `rows` sets the length of the table, and in JSON that of the list named `listed`.
    """
    from ..formats import json_text, printable

    if output.out:
        result.save(output.out)
        note(f"Wrote {output.out}")
    if isinstance(output, OutputOptions) and output.report:
        result.report(output.report)
        note(f"Wrote {output.report}")
    if output.json:
        record = result.to_dict()
        if listed:
            record[listed] = record[listed][:rows]
        print(json_text(record))
        return
    table = result.preview() if rows is None else result.preview(rows)
    text = "\n".join(map(printable, result.summary())) + (f"\n\n{_table_text(table)}" if len(table) else "")
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))


def _table_text(frame: "pl.DataFrame") -> str:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from ..formats import printable
    from ..result import cell_text

    table = Table(box=None, pad_edge=False)
    for name, kind in frame.schema.items():
        table.add_column(
            Text(printable(name)), justify="right" if kind.is_numeric() else "left", overflow="fold"
        )
    for row in frame.rows():
        table.add_row(*(Text(printable(cell_text(cell))) for cell in row))  # As Text, so never as markup.
    console = Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH)
    with console.capture() as captured:
        console.print(table)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())
