"""The one exception for bad input, and the checks that every verb shares."""

from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """The input cannot be used. The message says what is wrong, where, and what to do."""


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
