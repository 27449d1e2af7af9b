"""Tables and results out, in the format that a file's extension names."""

import gzip
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ..errors import InputError
from .export import result_graph, write_graph
from .output import Inputs, atomic_write
from .text import guarded, json_text

if TYPE_CHECKING:
    from ..result import Result

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t", ".csv.gz": ",", ".tsv.gz": "\t"}
_GRAPHS = (".graphml", ".gexf")

TABLE_SUFFIXES = (*_SEPARATORS, ".json", ".parquet")
RESULT_SUFFIXES = (*TABLE_SUFFIXES, *_GRAPHS)
PAGE_SUFFIXES = (".html", ".htm")


def check_suffix(path: str | PathLike[str], suffixes: Collection[str] = RESULT_SUFFIXES) -> str:
    """The extension of a file to write, which must be one of `suffixes`."""
    for suffix in suffixes:
        if Path(path).name.lower().endswith(suffix):
            return suffix
    raise InputError(f"Cannot tell how to write {path}. End its name with one of {', '.join(suffixes)}.")


def write_table(frame: pl.DataFrame, path: str | PathLike[str], *, inputs: Inputs = ()) -> None:
    """Write a frame atomically as CSV, TSV, JSON or Parquet, but never over one of `inputs`.

    In CSV and TSV, text that a spreadsheet would run as a formula gets a leading apostrophe, which the
    readers of this package take off again.
    """
    suffix = check_suffix(path, TABLE_SUFFIXES)
    with atomic_write(path, inputs) as draft:
        if suffix == ".parquet":
            frame.write_parquet(draft)
        elif suffix == ".json":
            draft.write_text(json_text(frame.to_dicts()) + "\n", encoding="utf-8")
        else:
            data = _delimited(frame, _SEPARATORS[suffix]).encode()
            draft.write_bytes(gzip.compress(data, 6, mtime=0) if suffix.endswith(".gz") else data)


def _delimited(frame: pl.DataFrame, separator: str) -> str:
    texts = [name for name, kind in frame.schema.items() if kind in (pl.String, pl.Categorical, pl.Enum)]
    frame = frame.with_columns(guarded(frame[name].cast(pl.String)) for name in texts)
    # Unquoted, these could pass for a comment, or be split by a spreadsheet that expects another separator.
    risky = any(frame[name].str.contains(r"^\s*[#%]|[,;|\t]").any() for name in texts)
    return frame.write_csv(separator=separator, quote_style="non_numeric" if risky else "necessary")


def write_result(result: "Result", path: str | PathLike[str]) -> None:
    """Write a result atomically, but never over a file that it was computed from.

    JSON holds `Result.to_dict`; GraphML and GEXF hold the network with the result as attributes; the
    other formats hold `Result.to_frame`.
    """
    suffix, inputs = check_suffix(path), result.provenance.files
    if suffix not in (".json", *_GRAPHS):
        write_table(result.to_frame(), path, inputs=inputs)
        return
    with atomic_write(path, inputs) as draft:
        if suffix == ".json":
            draft.write_text(json_text(result.to_dict()) + "\n", encoding="utf-8")
        else:
            write_graph(result_graph(result), draft, suffix)
