"""Functions that turn one kind of value into another."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import clock
from ..errors import DataError, FormulaError, quoted, warn
from ..times import local_dates
from ..values import (
    Factor,
    Matrix,
    Numbers,
    Value,
    as_floats,
    as_labelled,
    as_vector,
    logical,
    read_number,
)
from .registry import r_function

_TRUTH = dict.fromkeys(("TRUE", "True", "true", "T"), 1.0)
_TRUTH |= dict.fromkeys(("FALSE", "False", "false", "F"), 0.0)
_LAST_DAY = 2_932_896  # 31 December 9999


@r_function("as.numeric", "as.double")
def as_numeric(x: Value) -> Value:
    if not isinstance(x, Factor):
        return x if isinstance(x, Matrix) or x.remainders is not None else Numbers(x.values)
    if x.kind != "text":
        return Numbers(x.lookup(np.arange(len(x.levels)) + 1.0))
    words = [word for word in x.used_levels() if word.strip() not in ("", "NA")]
    if unread := [word for word in words if np.isnan(read_number(word))]:
        warn(f"Text that is no number will count as missing: {quoted(unread)}.")
    return Numbers(x.lookup([read_number(level) for level in x.levels]))


@r_function("as.integer")
def as_integer(x: Value) -> Value:
    numbers = as_numeric(as_vector(x))
    assert isinstance(numbers, Numbers)
    return replace(numbers, values=np.trunc(numbers.values) + 0.0, kind="integer")


@r_function("as.logical")
def as_logical(x: Value) -> Value:
    x = as_vector(x)
    if isinstance(x, Numbers):
        return logical(x.values != 0, x.missing())
    if unread := [word for word in x.used_levels() if word not in _TRUTH and word.strip()]:
        raise DataError(
            f"as.logical() reads TRUE and FALSE, not {quoted(unread, 'or')}.",
            'Write a test instead, such as x == "yes".',
        )
    return Numbers(x.lookup([_TRUTH.get(level, np.nan) for level in x.levels]), "logical")


@r_function("as.character")
def as_character(x: Value) -> Value:
    return replace(as_labelled(x), kind="text", contrast=None)


@r_function("as.Date")
def as_date(x: Value, format: str | None = None, *, origin: Value | None = None) -> Value:
    x = as_vector(x)
    if isinstance(x, Numbers) and x.is_moment:
        if format is not None or origin is not None:
            raise FormulaError("These are dates already.", "Leave out format and origin.")
        return local_dates(x)
    if isinstance(x, Numbers) and format is None:
        return _from_day_numbers(x, origin)
    if origin is not None:
        raise FormulaError("origin is for numbers of days, not for dates written as text.")
    words = as_labelled(x)
    words = words.with_levels(words.used_levels())
    if format is None:
        seconds = clock.read_moments(words.levels, None, dates_only=True)
    else:
        seconds = clock.read_formatted_dates(words.levels, format)
    return Numbers(words.lookup(seconds / clock.SECONDS_PER_DAY), "days")


def _from_day_numbers(x: Numbers, origin: Value | None) -> Numbers:
    if x.unit and origin is None:
        raise DataError("A duration is not a date.", "Give the date that it counts from as origin.")
    first = np.zeros(1) if origin is None else as_floats(as_date(origin))
    if len(first) != 1 or np.isnan(first[0]):
        raise FormulaError('origin must be one date, such as "1970-01-01".')
    days = np.floor(x.seconds / clock.SECONDS_PER_DAY if x.unit else x.values) + first[0]
    if (beyond := np.abs(days) > _LAST_DAY).any():
        raise DataError(
            f"as.Date() counts a number as days, and {x.values[beyond][0]:.0f} is too many.",
            'For dates written like 20200128, add format = "%Y%m%d".',
        )
    return Numbers(days, "days")
