"""Tables that already have named columns: pandas and Polars frames, Parquet, and JSON records."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from ..bounds import is_missing
from ..errors import InputError
from ..origin import Origin
from .limits import MOST_LINKS, check_cells, check_limit, most_unpacked
from .source import Source, parsing
from .table import Table


def made_by(given: Any, library: str) -> bool:
    """Whether an object's class is, or comes from, one of a library's, without importing that library."""
    return any(kind.__module__.partition(".")[0] == library for kind in type(given).__mro__)


def is_frame(given: Any) -> bool:
    """Whether this is a pandas or Polars frame."""
    return isinstance(given, pl.DataFrame | pl.LazyFrame) or (made_by(given, "pandas") and given.ndim == 2)


def frame_table(frame: Any, origin: Origin | None = None) -> Table:
    """The table in a pandas or Polars frame, whose cells keep their types."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        headings, columns = frame.columns, [_plain(cells) for cells in frame]
    else:
        index = frame.index
        levels = (
            []
            if _index_only_counts(frame)
            else [index.get_level_values(level) for level in range(index.nlevels)]
        )
        parts = levels + [cells for _, cells in frame.items()]
        headings = ["" if part.name is None else str(part.name) for part in parts]
        columns = [_plain(_from_pandas(part)) for part in parts]
    if not columns:
        raise InputError(f"{origin.name if origin else 'The frame'} has no columns.")
    return Table(columns, np.arange(len(frame)) + 1, origin, headings).trimmed()


def parquet_table(source: Source) -> Table:
    """The table in a Parquet file."""
    with parsing(source.name, "Parquet"):
        scan = pl.scan_parquet(io.BytesIO(source.data))
        rows, schema = scan.select(pl.len()).collect().item(), scan.collect_schema()
        check_limit(source.name, rows, min(MOST_LINKS, most_unpacked(len(source.data)) // 16), "rows")
        flat = [name for name, kind in schema.items() if not (kind.is_nested() or kind == pl.Binary)]
        return frame_table(scan.select(pl.col(name) for name in flat).collect(), source.origin)


def records_table(records: Any, source: Source) -> Table:
    """The table in a JSON list of objects."""
    if not (isinstance(records, list) and records and all(isinstance(row, Mapping) for row in records)):
        raise InputError(f"{source.name} must hold a list of objects, one for each row.")
    headings = list(dict.fromkeys(key for row in records for key in row))
    check_cells(source.name, len(records), len(headings), len(source.data))
    with parsing(source.name, "JSON"):
        columns = {
            key: pl.Series(
                [None if row.get(key) is None else str(row[key]) for row in records], dtype=pl.String
            )
            for key in headings
        }
        return frame_table(pl.DataFrame(columns), source.origin)


def _index_only_counts(frame: Any) -> bool:
    """Whether a pandas frame's index is neither labels nor the side of a square matrix."""
    if frame.index.dtype.kind != "i" or frame.index.name is not None:
        return False
    square = set(frame.index) == set(frame.columns)
    return not square or (len(frame) <= 3 and any(frame.to_numpy().diagonal()))


def _from_pandas(cells: Any) -> pl.Series:
    """Convert without PyArrow, which Polars would need but pandas does not."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf":
        return pl.Series(cells.to_numpy())
    values: Sequence[Any] = [None if is_missing(value) else value for value in cells.tolist()]
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pl.Series(values, dtype=pl.String)
    plain = kinds in ({bool}, {float}, {int}, {int, float}) and all(abs(x) < 2**63 for x in values if x)
    return pl.Series(values, strict=False) if plain else pl.Series(values, dtype=pl.Object)


def _plain(cells: pl.Series) -> pl.Series:
    """A column whose empty cells are null, and whose categories are text."""
    if cells.dtype in (pl.Categorical, pl.Enum, pl.Null):
        cells = cells.cast(pl.String)
    if cells.dtype == pl.String:
        return cells.set((cells == "").fill_null(False), None)
    return cells.fill_nan(None) if cells.dtype.is_float() else cells
