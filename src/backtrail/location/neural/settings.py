"""The settings of the neural methods. Both papers' tables are lost, so the defaults are our own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from ...errors import InputError, check_choice, check_count
from .features import FEATURES
from .paths import LONGEST_PATH

LEAST_SAMPLES = 20


@dataclass(frozen=True)
class Settings:
    """What both methods share. ``docs/training.md`` explains each setting."""

    samples: int | None = None
    cut_offs: tuple[float, float] | None = None
    epochs: int = 6
    patience: int = 3
    batch: int = 16
    learning_rate: float = 0.02
    l2: float = 1e-6

    def __post_init__(self) -> None:
        self._counts(epochs=1, patience=1, batch=2)
        if self.samples is not None:
            self._counts(samples=LEAST_SAMPLES)
        self._fractions("learning_rate", "l2")
        if self.learning_rate == 0:
            raise InputError("learning_rate must be above 0.")
        if self.cut_offs is not None:
            vars(self)["cut_offs"] = _time_range(self.cut_offs)

    def _counts(self, **least: int) -> None:
        for name, bound in least.items():
            vars(self)[name] = check_count(name, getattr(self, name), bound)

    def _fractions(self, *names: str) -> None:
        for name in names:
            value = getattr(self, name)
            if not (isinstance(value, Real) and 0 <= float(value) < 1):
                raise InputError(f"{name} must be at least 0 and below 1, not {value!r}.")
            vars(self)[name] = float(value)


@dataclass(frozen=True)
class GcnSettings(Settings):
    """The settings of GCN-MSL."""

    start: str = "either"
    features: Sequence[str] = FEATURES
    layers: int = 3
    width: int = 32
    dropout: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        self._counts(layers=1, width=1)
        self._fractions("dropout")
        check_choice("start", self.start, ("either", "known", "unknown"))
        if not isinstance(self.features, list | tuple) or not self.features:
            raise InputError(f"features must list some of {', '.join(FEATURES)}, not {self.features!r}.")
        for feature in self.features:
            check_choice("A feature", feature, FEATURES)
        vars(self)["features"] = tuple(feature for feature in FEATURES if feature in self.features)


@dataclass(frozen=True)
class DccfSettings(Settings):
    """The settings of NN-DCCF."""

    epochs: int = 4
    batch: int = 512
    l2: float = 1e-5
    literal: bool = False
    path_length: int = 2
    paths: int = 48
    code: int = 64
    width: int = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        self._counts(path_length=2, paths=1, code=1, width=1)
        if self.path_length > LONGEST_PATH:
            raise InputError(f"path_length can be at most {LONGEST_PATH}, not {self.path_length}.")
        if not isinstance(self.literal, bool):
            raise InputError(f"literal must be True or False, not {self.literal!r}.")


SETTINGS: dict[str, type[Settings]] = {"gcn-msl": GcnSettings, "nn-dccf": DccfSettings}

_LITERAL = {"path_length": 4, "paths": 16, "code": 16, "batch": 256, "learning_rate": 0.003, "l2": 1e-6}


def settings_for(method: str, given: Mapping[str, Any]) -> Settings:
    """The checked settings of a method, with defaults for those not `given`."""
    check_choice("The method to train", method, SETTINGS)
    for name in given:
        check_choice(f"A setting of {method}", name, [field.name for field in fields(SETTINGS[method])])
    return SETTINGS[method](**{**(_LITERAL if given.get("literal") else {}), **given})


def _time_range(given: Any) -> tuple[float, float]:
    numbers = isinstance(given, list | tuple) and all(isinstance(time, Real) for time in given)
    if not (numbers and len(given) == 2 and 0 < given[0] <= given[1] < math.inf):
        raise InputError(f"cut_offs must be two times above 0, (earliest, latest), not {given!r}.")
    return float(given[0]), float(given[1])
