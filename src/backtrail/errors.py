"""The exception for bad input, and the checks that every verb shares."""

import math
from collections.abc import Callable, Collection
from difflib import get_close_matches
from inspect import signature
from numbers import Integral, Real


class InputError(ValueError):
    """The input cannot be used. The message says what is wrong, where, and what to do."""


class EntryError(InputError):
    """A fault in one entry of a column. The caller, who knows where that stands, says so."""

    def __init__(self, entry: int, message: str) -> None:
        super().__init__(message)
        self.entry = entry


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of `choices`, suggesting the nearest."""
    if isinstance(value, str) and value in choices:
        return
    nearest = get_close_matches(str(value).lower(), list(choices), n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.{hint}")


def check_count(name: str, value: object, least: int = 1) -> int:
    """Return `value` as a whole number of at least `least`, or refuse it."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def check_positive(name: str, value: object) -> float:
    """Return `value` as a positive, finite number, or refuse it."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a positive, finite number, not {value!r}.")
    return float(value)


def check_share(name: str, value: object) -> float:
    """Return `value` as a number above 0 and at most 1, or refuse it."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{name} must be above 0 and at most 1, such as 0.9, not {value!r}.")
    return float(value)


def check_options(name: str, method: Callable[..., object], options: Collection[str]) -> None:
    """Refuse an option that `method` does not take after its first parameter, the question."""
    _, *parameters = signature(method).parameters.values()
    if any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
        return
    known = [parameter.name for parameter in parameters]
    if unknown := [option for option in options if option not in known]:
        remedy = (
            f"Its options are {', '.join(known)}." if known else "Leave it out, or choose another method."
        )
        raise InputError(f"The method {name} has no option {unknown[0]!r}. {remedy}")
