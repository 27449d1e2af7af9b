"""A binary heap of (time, item) pairs, in two arrays that the caller owns."""

from ..arrays import Floats, Ints
from ..compiled import inlined


@inlined
def push(keys: Floats, items: Ints, size: int, key: float, item: int) -> int:
    """Add a pair, and return the new size."""
    position = size
    while position > 0 and keys[(position - 1) >> 1] > key:
        parent = (position - 1) >> 1
        keys[position], items[position] = keys[parent], items[parent]
        position = parent
    keys[position], items[position] = key, item
    return size + 1


@inlined
def pop(keys: Floats, items: Ints, size: int) -> int:
    """Remove the least pair, which is at position 0, and return the new size."""
    size -= 1
    key, item = keys[size], items[size]
    position, child = 0, 1
    while child < size:
        child += (child + 1 < size) & (keys[child + 1] < keys[child])
        if keys[child] >= key:
            break
        keys[position], items[position] = keys[child], items[child]
        position, child = child, 2 * child + 1
    keys[position], items[position] = key, item
    return size
