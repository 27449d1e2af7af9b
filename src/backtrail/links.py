"""From links as someone listed them to the links of a simple network: direction, repeats and weights."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bools, Floats, Ints, Label
from .errors import InputError
from .origin import counted

MEANINGS = ("flow", "delay", "probability")
WEIGHT_MEANINGS = (*MEANINGS, "ignore")

_FIT = {
    "flow": (lambda values: values >= 0, "a flow cannot be negative"),
    "delay": (lambda values: values > 0, "a delay must be above 0"),
    "probability": (lambda values: (values >= 0) & (values <= 1), "a probability must be from 0 to 1"),
}
_MERGED = {
    "flow": "their flows add",
    "delay": "the shortest delay counts",
    "probability": "each is an independent chance",
}


class Listing(NamedTuple):
    """Links between different numbered nodes, perhaps repeated. `directed` is ``None`` if nobody said."""

    tails: Ints
    heads: Ints
    values: Floats | None
    directed: bool | None
    notes: tuple[str, ...] = ()


class Merged(NamedTuple):
    """The fields of a `Network` that depend on what its weights mean."""

    tails: Ints
    heads: Ints
    weights: Floats | None
    directed: bool
    repeats: int
    notes: tuple[str, ...]
    listing: Listing | None


def split_links(
    links: Iterable[Sequence[Any]], nodes: Iterable[Label]
) -> tuple[list[Label], Ints, Ints, list[Any] | None]:
    """Pairs or triples as distinct labels, the positions of the links' ends among them, and any values."""
    shape = "(source, target) or (source, target, weight)"
    try:
        rows = list(links)
        width = len(rows[0]) if rows else 2
        for row in rows:
            if isinstance(row, str | bytes) or len(row) != width or width not in (2, 3):
                raise InputError(f"Links must all be {shape}, but one is {row!r}.")
        position = {label: i for i, label in enumerate(dict.fromkeys(nodes))}
        ends = [position.setdefault(end, len(position)) for row in rows for end in tuple(row)[:2]]
        values = [row[2] for row in rows] if width == 3 else None
    except TypeError as error:
        raise InputError(f"Links must all be {shape}, with hashable labels ({error}).") from None
    tails, heads = np.array(ends, dtype=np.intp).reshape(-1, 2).T
    return list(position), tails, heads, values


def number_links(
    places: Ints, tails: ArrayLike, heads: ArrayLike, values: ArrayLike | None, directed: bool | None
) -> tuple[Listing, int]:
    """Check links given as positions in `places`, and renumber them. Also count the self-loops left out."""
    if directed not in (True, False, None):
        raise InputError(f"directed must be True, False or None, not {directed!r}.")
    try:
        weights = None if values is None else np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"A link's weight must be a number ({error}).") from None
    tails, heads = np.asarray(tails), np.asarray(heads)
    if (
        tails.ndim != 1
        or heads.shape != tails.shape
        or (weights is not None and weights.shape != tails.shape)
    ):
        raise InputError("tails, heads and values must each have one entry for each link.")
    for ends in (tails, heads) if len(tails) else ():
        if ends.dtype.kind not in "iu" or ends.min() < 0 or ends.max() >= len(places):
            raise InputError(f"The ends of links must be whole numbers from 0 to {len(places) - 1}.")
    proper = tails != heads
    tails, heads = (places[ends[proper]] if len(ends) else places[:0] for ends in (tails, heads))
    directed = None if directed is None else bool(directed)
    weights = None if weights is None else weights[proper]
    return Listing(tails, heads, weights, directed), len(proper) - len(tails)


def unfit_weight(values: Floats, meaning: str | None) -> tuple[int, str] | None:
    """The position of the first value that cannot be a weight with this meaning, and a message about it."""
    unfit, rule = ~np.isfinite(values), "every link needs a finite number"
    if meaning in _FIT and not unfit.any():
        unfit, rule = ~_FIT[meaning][0](values), _FIT[meaning][1]
    if not unfit.any():
        return None
    first = int(unfit.argmax())
    value = "missing" if np.isnan(values[first]) else f"{values[first]:g}"
    return first, f"the weight is {value}, but {rule}. Correct it, or give --weights ignore (weights=)."


def merge_links(listing: Listing, meaning: str | None, name: str) -> Merged:
    """Settle the direction of a listing, and merge its repeats.

    Repeated flows add, the shortest delay counts, and probabilities combine as independent chances.
    If every link of an undirected network is listed both ways alike, the second way is only a copy.
    """
    keys = _keys(listing.tails, listing.heads)
    values, notes = listing.values, list(listing.notes)
    if meaning == "ignore" or (meaning is None and values is not None and (values == 1).all()):
        values = None
    listed, directed, copies = len(keys), listing.directed, 1

    keys, values = _combine(keys, values, meaning)
    if not directed:
        tails, heads = _ends(keys)
        forward, backward = tails < heads, _keys(heads, tails)
        pairs, merged = _combine(np.minimum(keys, backward), values, meaning)
        mirrored = len(keys) == 2 * len(pairs) > 0 and (
            values is None or np.allclose(values[np.argsort(backward)], values, rtol=1e-9, atol=0)
        )
        if directed is None:
            weighed = meaning if values is None or meaning else "unknown"
            directed, reason = _direction(len(keys) - len(pairs), len(pairs), mirrored, weighed, name)
            notes.insert(0, f"The network is read as {'directed' if directed else 'undirected'}: {reason}.")
        if mirrored and not directed:
            keys, values, copies = pairs, None if values is None else values[forward], 2
        elif not directed:
            keys, values = pairs, merged
    if meaning in _MERGED and (extra := listed - copies * len(keys)):
        notes.append(f"Merged {counted(extra, 'repeated link')}: {_MERGED[meaning]}.")
    repeats = listed - len(keys)
    if values is not None and meaning == "flow" and not values.all():
        notes.append(f"Left out {counted(int((values == 0).sum()), 'link')} with no flow.")
        keys, values = keys[values > 0], values[values > 0]

    tails, heads = map(np.ascontiguousarray, _ends(keys))
    nothing_lost = values is not None and len(keys) == len(listing.tails)
    kept = (
        None
        if listing.values is None or (nothing_lost and not (directed and listing.directed is None))
        else listing
    )
    return Merged(tails, heads, values, directed, repeats, tuple(notes), kept)


def _direction(
    both_ways: int, pairs: int, mirrored: bool, meaning: str | None, name: str
) -> tuple[bool, str]:
    if not both_ways:
        return False, "no link is listed both ways"
    if mirrored:
        return False, "every link is listed both ways alike"
    if meaning == "flow":
        return True, "it lists flows both ways"
    if meaning == "unknown":  # It stays open until the weights have a meaning.
        return True, "it lists weights both ways"
    how = f"{both_ways:,} of its {pairs:,} links both ways" if both_ways < pairs else "two weights for a link"
    raise InputError(
        f"{name} lists {how}, so it could be directed or not. Give --directed or --undirected "
        "(directed=True or False when reading it)."
    )


def _keys(tails: Ints, heads: Ints) -> Ints:
    """One number for each link, which sorts as its ends do: the tail above, the head below."""
    return np.column_stack([heads, tails]).astype("<i4", copy=False).view("<i8").ravel()


def _ends(keys: Ints) -> tuple[Ints, Ints]:
    halves = keys.astype("<i8", copy=False).view("<i4")
    return halves[1::2], halves[::2]


def _firsts(keys: Ints) -> Bools:
    first = np.ones(len(keys), dtype=bool)
    first[1:] = keys[1:] != keys[:-1]
    return first


def _combine(keys: Ints, values: Floats | None, meaning: str | None) -> tuple[Ints, Floats | None]:
    """The distinct keys in rising order, each with its merged value. `keys` may be sorted in place."""
    if values is None:
        keys.sort()
        return keys if (first := _firsts(keys)).all() else keys[first], None
    order = np.argsort(keys)
    keys, values = keys[order], values[order]
    first = _firsts(keys)
    if first.all():
        return keys, values
    # Rounding depends on the order of the terms, which must not depend on the order of the rows.
    shared = np.flatnonzero(~(first & np.r_[first[1:], True]))
    values[shared] = values[shared][np.lexsort((values[shared], keys[shared]))]
    starts = np.flatnonzero(first)
    with np.errstate(divide="ignore", over="ignore"):
        if meaning == "delay":
            merged = np.minimum.reduceat(values, starts)
        elif meaning == "probability":
            merged = -np.expm1(np.add.reduceat(np.log1p(-values), starts))
        else:
            merged = np.add.reduceat(values, starts)
    return keys[first], np.where(np.diff(starts, append=len(keys)) == 1, values[starts], merged)
