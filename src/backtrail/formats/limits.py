"""The largest inputs that are read, so that a damaged file is refused before it exhausts memory."""

from ..errors import InputError

MOST_BYTES = 4 * 2**30
"""The size of a file, and of what it unpacks to."""

MOST_NODES = 100_000_000
MOST_LINKS = 500_000_000
MOST_COLUMNS = 16_384

_FREE_BYTES, _MOST_EXPANSION = 256 * 2**20, 100
_FREE_NODES = 1_000_000
_FREE_CELLS, _MOST_SPARSENESS = 5_000_000, 8


def check_limit(name: str, count: int, most: int, what: str) -> None:
    """Refuse a count above its limit."""
    if count > most:
        raise InputError(
            f"{name} has {count:,} {what}, but the limit is {most:,}. Check the file, or split it."
        )


def most_unpacked(packed: int) -> int:
    """The most that a file of this size may unpack to. Real tables shrink about tenfold."""
    return min(MOST_BYTES, max(_FREE_BYTES, _MOST_EXPANSION * packed))


def check_claimed_nodes(name: str, claimed: int, size: int) -> None:
    """Refuse a header that claims far more nodes than a file of `size` bytes could mention."""
    check_limit(name, claimed, min(MOST_NODES, _FREE_NODES + size), "nodes by its header")


def check_cells(name: str, rows: int, columns: int, size: int) -> None:
    """Refuse a table that is too wide, or whose few far-flung cells would span a huge empty grid."""
    check_limit(name, columns, MOST_COLUMNS, "columns")
    check_limit(name, rows * columns, _FREE_CELLS + _MOST_SPARSENESS * size, "cells, counting empty ones")
