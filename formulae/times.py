"""Dates, times and durations as numbers that know their unit and their time zone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo

import numpy as np
import pandas as pd

from . import clock
from .arrays import Floats
from .clock import SECONDS_PER_DAY
from .errors import DataError
from .values import Factor, Numbers, Value, read_number


def moments(seconds: Floats, zone: tzinfo | None = None) -> Numbers:
    """pandas has no dtype for dates, so a column of whole days is taken to hold dates."""
    if (seconds % SECONDS_PER_DAY > 0).any():
        return Numbers(seconds, "seconds", zone)
    return Numbers(seconds / SECONDS_PER_DAY, "days", zone)


def durations(seconds: Floats) -> Numbers:
    if (seconds % SECONDS_PER_DAY > 0).any():
        return Numbers(seconds, "seconds long")
    return Numbers(seconds / SECONDS_PER_DAY, "days long")


def is_time(value: Value) -> bool:
    return isinstance(value, Numbers) and value.unit is not None


def in_unit_of(model: Value, numbers: Floats) -> Numbers:
    """Numbers that are times if `model` is."""
    if isinstance(model, Numbers) and model.unit:
        return Numbers(numbers, model.kind, model.zone)
    return Numbers(numbers)


def counted_like(value: Numbers | Factor, model: Numbers) -> Numbers:
    """A time, or text that spells one, in the unit and the zone of `model`.

    Plain numbers are taken to be in that unit already.
    """
    if isinstance(value, Factor):
        seconds = _read(value.with_levels(value.used_levels()), model)
    elif value.unit is None:
        return Numbers(value.values, model.kind, model.zone)
    elif value.is_moment != model.is_moment:
        raise DataError(
            "A date or time cannot stand in for a duration, or a duration for a date.",
            "To make a duration, subtract one date from another.",
        )
    elif value.zone is None and model.zone is not None:
        seconds = clock.in_zone(value.seconds, model.zone)
    elif value.zone is not None and model.zone is None:
        raise clock.zone_unknown()
    else:
        seconds = value.seconds
    return Numbers(seconds / (model.unit or 1), model.kind, model.zone)


def _read(words: Factor, model: Numbers) -> Floats:
    if model.is_moment:
        return words.lookup(clock.read_moments(words.levels, model.zone))
    return words.lookup([_read_duration(word, model.unit or 1) for word in words.levels])


def _read_duration(word: str, unit: int) -> float:
    if not np.isnan(number := read_number(word)):
        return number * unit
    try:
        is_clock_time = re.fullmatch(r"\d\d?:\d\d", word)
        return pd.Timedelta(word + ":00" if is_clock_time else word) / pd.Timedelta(seconds=1)
    except ValueError:
        raise DataError(f'"{word}" is not a duration such as "2 days" or "01:30:00".') from None


def in_common_unit(values: Sequence[Numbers | Factor]) -> list[Numbers | Factor]:
    """If there is a time among the values, all of them as times in one unit and one zone."""
    times = [value for value in values if isinstance(value, Numbers) and value.unit]
    if not times:
        return list(values)
    zone = next((time.zone for time in times if time.zone is not None), None)
    model = replace(min(times, key=lambda time: time.unit or 1), zone=zone)
    return [counted_like(value, model) for value in values]


def time_arithmetic(operator: str, left: Numbers, right: Numbers) -> tuple[Floats, Floats, Numbers]:
    """Both sides in one unit, and an empty value of the kind that the result has."""
    if left.is_moment and right.is_moment:
        first, second = in_common_unit([left, right])
        assert isinstance(first, Numbers) and isinstance(second, Numbers)
        left, right = first, second
    unit = min(side.unit for side in (left, right) if side.unit)
    x, y = (side.values * ((side.unit or unit) // unit) for side in (left, right))
    anchors = [side for side in (left, right) if side.is_moment]
    if operator not in ("+", "-") or (operator == "+" and len(anchors) == 2):
        return x, y, Numbers(x[:0])
    if len(anchors) == 1 and (operator == "+" or left.is_moment):
        return x, y, Numbers(x[:0], "seconds" if unit == 1 else "days", anchors[0].zone)
    return x, y, Numbers(x[:0], "seconds long" if unit == 1 else "days long")


def local_dates(value: Numbers) -> Numbers:
    """The date that the calendar showed at each moment, where it happened."""
    seconds = clock.clock_seconds(value.seconds, value.zone)
    return Numbers(np.floor(seconds / SECONDS_PER_DAY), "days")
