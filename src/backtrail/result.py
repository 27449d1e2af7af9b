"""What the results of all verbs have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from os import PathLike
from typing import TYPE_CHECKING, Any

from .network import Network
from .observed import Observed
from .origin import Origin
from .version import __version__

if TYPE_CHECKING:
    import polars as pl

FORMAT_VERSION = 1
"""The version of the layout of `Result.to_dict`, and so of saved JSON."""

_ROWS_SHOWN = 10


@dataclass(frozen=True)
class Provenance:
    """What it takes to get a result again: the seed, the settings, and checksums of the inputs."""

    seed: int
    settings: Mapping[str, Any]
    inputs: Mapping[str, Network | Observed] = field(repr=False)

    @property
    def files(self) -> list[Origin]:
        """The files that the inputs were read from."""
        origins = [given.origin for given in self.inputs.values() if given.origin]
        return [file for origin in origins for file in (origin, *origin.companions)]

    def to_dict(self) -> dict[str, Any]:
        """As plain values. A checksum is that of the file, or else of the object's contents."""
        inputs = {
            role: _file_record(given.origin) if given.origin else {"sha256": given.fingerprint}
            for role, given in self.inputs.items()
        }
        return {"version": __version__, "seed": self.seed, "settings": dict(self.settings), "inputs": inputs}


def _file_record(origin: Origin) -> dict[str, Any]:
    companions = {"with": list(map(_file_record, origin.companions))} if origin.companions else {}
    return {"file": origin.name, "sha256": origin.sha256, **companions}


class Result(ABC):
    """A table, a few sentences about it, and its provenance."""

    provenance: Provenance

    @abstractmethod
    def to_frame(self) -> "pl.DataFrame":
        """The whole result as a Polars frame, under the user's labels."""

    @abstractmethod
    def summary(self) -> list[str]:
        """The answer, and what was assumed, in plain sentences."""

    @abstractmethod
    def _fields(self) -> dict[str, Any]:
        """The part of `to_dict` that is particular to this kind of result."""

    def preview(self, rows: int = _ROWS_SHOWN) -> "pl.DataFrame":
        """The short table that a terminal or a notebook shows."""
        return self.to_frame().head(rows)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values, as ``--json`` prints it."""
        return {
            **self._fields(),
            "summary": self.summary(),
            "provenance": self.provenance.to_dict(),
            "format_version": FORMAT_VERSION,
        }

    def save(self, path: str | PathLike[str]) -> None:
        """Write the result atomically, in the format that the file's extension names."""
        from .formats import write_result

        write_result(self, path)

    def annotate(self, graph: Any, prefix: str = "") -> Any:
        """Set each column of `to_frame` as an attribute of the nodes or edges of a NetworkX graph.

        The graph is changed in place, and returned. `prefix` is put before each attribute's name.
        """
        from .formats.export import annotate

        return annotate(graph, self.to_frame(), prefix)

    def to_networkx(self) -> Any:
        """The network as a new NetworkX graph, with this result as attributes."""
        from .formats.export import result_graph

        return result_graph(self)

    def plot(self) -> Any:
        """The figures of the report, as a Bokeh layout."""
        from .report import plot

        return plot(self)

    def report(self, path: str | PathLike[str]) -> None:
        """Write a self-contained HTML page."""
        from .report import write_report

        write_report(self, path)

    def _repr_html_(self) -> str:
        table = self.preview()
        head = "".join(f"<th>{escape(name)}</th>" for name in table.columns)
        body = "".join(
            f"<tr>{''.join(f'<td>{escape(cell_text(cell))}</td>' for cell in row)}</tr>"
            for row in table.rows()
        )
        words = "<br>".join(map(escape, self.summary()))
        # The classes stop notebooks from typesetting a label that holds dollar signs.
        start = '<div class="tex2jax_ignore mathjax_ignore">'
        return f"{start}<p>{words}</p><table><tr>{head}</tr>{body}</table></div>"


def cell_text(value: object) -> str:
    """A cell of a table, for people to read."""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    return "" if value is None else str(value)


def label_column(name: str, network: Network, nodes: Any) -> "pl.Series":
    """The labels of numbered nodes as a column, empty for -1: integers if they all are, else text."""
    import numpy as np
    import polars as pl

    used, positions = np.unique(nodes, return_inverse=True)
    labels = [network.labels[node] if node >= 0 else None for node in used.tolist()]
    if all(label is None or (type(label) is int and abs(label) < 2**63) for label in labels) and (
        type(network.labels[0]) is int
    ):
        return pl.Series(name, labels, pl.Int64).gather(positions)
    return pl.Series(name, [None if x is None else str(x) for x in labels], pl.String).gather(positions)
