"""From two columns of labels to node numbers, at a cost in proportion to their length."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ..arrays import Ints, Label
from ..links import split_links

_BLOCK = 2**18


def number_ends(sources: pl.Series, targets: pl.Series) -> tuple[list[Label], Ints, Ints]:
    """The distinct labels, and the position of each link's ends among them.

    Examples
    --------
    >>> number_ends(pl.Series(["b", "c"]), pl.Series(["a", "b"]))
    (['a', 'b', 'c'], array([1, 2], dtype=int32), array([0, 1], dtype=int32))
    """
    if sources.dtype != targets.dtype or not (sources.dtype == pl.String or sources.dtype.is_integer()):
        return split_links(zip(sources, targets, strict=True), ())[:3]
    labels, codes = distinct(pl.concat([sources.rename(""), targets.rename("")]))
    order = labels.arg_sort()
    positions = np.argsort(order.to_numpy()).astype(np.int32)[codes]
    return labels.gather(order).to_list(), positions[: len(sources)], positions[len(sources) :]


def distinct(cells: pl.Series, hash_bits: int = 64, seed: int = 0) -> tuple[pl.Series, Ints]:
    """The distinct cells in no set order, and the position of each cell among them.

    Cells are grouped by sorting their hashes, since a hash table of a million labels misses the cache at
    every step. Each cell is then compared with its group's first, and any that differs is grouped anew.
    """
    row_bits = len(cells).bit_length()
    keys = cells.hash(seed).to_numpy() >> max(row_bits, 64 - hash_bits)
    keys <<= row_bits
    keys |= np.arange(len(cells), dtype=np.uint32)
    keys.sort()
    rows = keys.astype(np.uint32) & np.uint32(2**row_bits - 1)
    keys >>= row_bits
    first = np.r_[True, keys[1:] != keys[:-1]]
    codes = np.empty(len(cells), dtype=np.int32)
    codes[rows] = np.cumsum(first, dtype=np.int32) - 1
    found = cells.gather(rows[first])
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(cells), _BLOCK))
    clashes = np.flatnonzero(np.concatenate([found.gather(codes[block]) != cells[block] for block in blocks]))
    if len(clashes):
        more, more_codes = distinct(cells.gather(clashes), hash_bits, seed + 1)
        codes[clashes] = len(found) + more_codes
        found = pl.concat([found, more])
    return found, codes


def lookalikes(labels: Sequence[Label]) -> list[str]:
    """Text labels that differ from another only in case, spacing or ``.0``, which is often a slip."""
    texts = pl.Series(labels, dtype=pl.String)
    if not texts.str.contains(r"[A-Z\s.[:^ascii:]]").any():
        return []
    loose = texts.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s|\.0$", "")
    codes = distinct(loose)[1]
    shared = np.bincount(codes)[codes] > 1
    return list(map(repr, texts.filter(shared).gather(loose.filter(shared).arg_sort())))
