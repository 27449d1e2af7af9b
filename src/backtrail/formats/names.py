"""The names that people give to columns and attributes."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from ..errors import InputError
from ..links import MEANINGS
from ..origin import some

# The first name of each role is its own, and wins over the rest. Names are matched without case,
# spacing, punctuation or a unit in brackets. No single letter is here, since it could be a label.
_NAMES = {
    "source": "source from src origin orig sender tail start",
    "target": "target to dst dest destination tgt trg receiver recipient head end",
    "weight": "weight weights value strength",
    "flow": "flow flows flux passengers pax travellers travelers commuters trips traffic volume seats "
    "flights",
    "delay": "delay delays latency traveltime transittime",
    "probability": "probability prob chance transmission transmissionprobability",
    "type": "type edgetype direction directed",
    "id": "id edgeid linkid key index unnamed0",
    "node": "node nodes nodeid vertex id name label monitor sensor observer station site location place "
    "country region city town village airport host user account person patient caseid",
    "time": "time date timestamp datetime day week year when arrival arrived onset reachedat firstcase "
    "firstseen detected",
    "earliest": "earliest earliesttime earliestdate notbefore",
    "latest": "latest latesttime latestdate notafter",
    "reached": "reached infected positive affected",
    "via": "via from camefrom infectedby infector informer parent",
    "outbreak": "outbreak outbreakid cascade cascadeid run",
    "as_of": "asof",
    "count": "count cases deaths total number value score level status state",
    "x": "x lon lng long longitude",
    "y": "y lat latitude",
    "population": "population pop inhabitants",
    "prior": "prior",
    "value": "value prior cost probability chance weight",
}
_ROLES = {role: names.split() for role, names in _NAMES.items()}
_FILLERS = {"id", "n", "nid", "node", "vertex", "name", "label"}
_FOUND_AS_A_WORD = {"source", "target", "time", "node", "count", "flow", "delay", "probability"}


@lru_cache(maxsize=4096)
def words(heading: str) -> tuple[str, ...]:
    """The words of a heading.

    Examples
    --------
    >>> words("FromNodeId"), words("travel_time (min)")
    (('from', 'node', 'id'), ('travel', 'time'))
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"[(\[].*", "", heading[:200]))
    return tuple(re.findall(r"[^\W_]+", spaced.casefold()))


def closeness(heading: str, role: str) -> int:
    """3 for the role's own name, 2 for another usual name, 1 if it holds one as a word, and else 0."""
    names, parts = _ROLES[role], words(heading)
    if "".join(parts) == names[0]:
        return 3
    if "".join(parts) in names or "".join(part for part in parts if part not in _FILLERS) in names:
        return 2
    return int(role in _FOUND_AS_A_WORD and any(part in names for part in parts))


def closest(headings: Sequence[str], role: str, taken: Collection[int | None] = ()) -> list[int]:
    """The positions of the headings that fit a role best, leaving out those `taken`."""
    fits = [0 if column in taken else closeness(heading, role) for column, heading in enumerate(headings)]
    best = max(fits, default=0)
    return [column for column, fit in enumerate(fits) if fit == best > 0]


def meaning_of(heading: str) -> str | None:
    """What weights under this name mean, if the name leaves no doubt."""
    return next((meaning for meaning in MEANINGS if closeness(heading, meaning) > 1), None)


def choose_weights(headings: Sequence[str], weights: str | None, name: str, option: str) -> int | None:
    """Which of several columns or attributes holds the weights, going by their names."""
    meant = [column for column, heading in enumerate(headings) if meaning_of(heading)]
    asked = [column for column in meant if meaning_of(headings[column]) == weights]
    bare = closest(headings, "weight")
    found = (asked or bare or meant) if weights else (meant or bare)
    if len(found) > 1:
        rivals = some([repr(headings[column]) for column in found])
        raise InputError(f"{name} has several possible weights: {rivals}. Choose one with {option}.")
    return found[0] if found else None


def option_name(keyword: str) -> str:
    """An option as both the command line and Python spell it."""
    return f"--{keyword.replace('_', '-')} ({keyword}=)"
