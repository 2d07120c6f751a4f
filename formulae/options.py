"""Checks on the options of public functions, so that nothing typed is ignored or misread."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import TypeVar

import numpy as np

from .errors import RStyleError, listing

_Choice = TypeVar("_Choice", bound=str | None)


def choose(name: str, value: object, choices: Sequence[_Choice]) -> _Choice:
    """The choice that `value` names. As in R, any unambiguous start of a word will do."""
    if value is None or (isinstance(value, str) and value):
        begun = [choice for choice in choices if value and choice and str(choice).startswith(value)]
        matches = [choice for choice in choices if choice == value] or begun
        if len(matches) == 1:
            return matches[0]
    raise RStyleError(f"{name} must be {listing(map(repr, choices), 12, 'or')}: got {value!r}.")


def flag(name: str, value: object) -> bool:
    """True or False. Text such as "no" is refused, because Python would take it as true."""
    if isinstance(value, Integral | np.bool_) and value in (0, 1):
        return bool(value)
    raise RStyleError(f"{name} must be True or False: got {value!r}.")


def _as_float(value: object) -> float:
    if isinstance(value, (float, Real)) and not isinstance(value, bool):
        return float(value)
    return math.nan


def number(name: str, value: object, least: float = -math.inf) -> float:
    if math.isfinite(given := _as_float(value)) and given >= least:
        return given
    limit = f" of {least:g} or more" if math.isfinite(least) else ""
    raise RStyleError(f"{name} must be a number{limit}: got {value!r}.")


def whole_number(name: str, value: object, least: int = 0, most: float = math.inf) -> int:
    if (given := _as_float(value)).is_integer() and least <= given <= most:
        return int(given)
    limits = f"from {least} to {most:,}" if math.isfinite(most) else f"of {least} or more"
    raise RStyleError(f"{name} must be a whole number {limits}: got {value!r}.")


def probability(name: str, value: object, example: float) -> float:
    if 0 < (given := _as_float(value)) < 1:
        return given
    raise RStyleError(f"{name} must lie between 0 and 1, such as {example}: got {value!r}.")
