"""Tables and results out, in the format that a file's extension names."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from .output import Inputs, atomic_write
from .text import json_text

if TYPE_CHECKING:
    import polars as pl

    from ..result import Result


def write_table(frame: "pl.DataFrame", path: str | PathLike[str], *, inputs: Inputs = ()) -> None:
    """Write a frame."""
    suffix = Path(path).suffix.lower()
    with atomic_write(path, inputs) as draft:
        if suffix == ".parquet":
            frame.write_parquet(draft)
        elif suffix == ".json":
            draft.write_text(json_text(frame.to_dicts()), encoding="utf-8")
        else:
            frame.write_csv(draft, separator="\t" if suffix == ".tsv" else ",")


def write_result(result: "Result", path: str | PathLike[str]) -> None:
    """Write a result."""
    if Path(path).suffix.lower() != ".json":
        write_table(result.to_frame(), path, inputs=result.provenance.files)
        return
    with atomic_write(path, result.provenance.files) as draft:
        draft.write_text(json_text(result.to_dict()), encoding="utf-8")
