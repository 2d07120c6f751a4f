"""A user's column, of whatever dtype, as a formula value."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, cast

import numpy as np
import pandas as pd

from . import clock, times
from .errors import DataError
from .inputs import Labels, Series
from .labels import is_default
from .number_text import format_number
from .precision import LARGEST_EXACT, as_typed, from_integers, whole_numbers
from .values import LOGICAL_LEVELS, Factor, Numbers

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty", "integer-na"}
_SECOND = np.timedelta64(1, "s")


def from_array(array: Any) -> Numbers:
    """A numpy array of booleans, integers or floats."""
    kind = array.dtype.kind
    if kind in "iu":
        return from_integers(array)
    if kind == "f" and array.itemsize < 8:
        return Numbers(as_typed(array))
    return Numbers(np.asarray(array, float), "logical" if kind == "b" else "double")


def from_series(series: Series, name: str) -> Numbers | Factor:
    dtype = series.dtype
    kind = dtype.kind
    if isinstance(dtype, pd.CategoricalDtype):
        levels = _level_labels(dtype.categories)
        codes = cast("pd.Categorical", series.array).codes
        return _merged(Factor(codes, levels, "ordered" if dtype.ordered else "factor"))
    if isinstance(dtype, pd.StringDtype):
        codes, distinct = series.array.factorize()
        return Factor(codes, tuple(np.asarray(distinct, object).tolist()), "text")
    if kind in "fiub":
        return _from_nullable(series)
    if kind == "c":
        raise DataError(f"{name} holds complex numbers.", "Use their real part or their size.")
    if isinstance(dtype, pd.PeriodDtype):
        series, kind = pd.Series(series.dt.to_timestamp()), "M"
    contents = pd.api.types.infer_dtype(series.dropna()) if dtype == np.object_ else ""
    if contents == "boolean":
        return Numbers(series.to_numpy(float, na_value=np.nan), "logical")
    if contents in _NUMBERS or (contents.startswith("mixed") and _all_numbers(series)):
        return _from_number_objects(series, name)
    if kind == "M" or contents in ("date", "datetime", "datetime64"):
        return _from_moments(series, name)
    if kind == "m" or contents in ("timedelta", "timedelta64"):
        return times.durations(np.asarray(pd.to_timedelta(series).to_numpy() / _SECOND))
    if contents == "time":
        since_midnight = pd.to_timedelta(series.astype("string")).to_numpy()
        return Numbers(np.asarray(since_midnight / _SECOND), "seconds long")
    try:
        codes, found = pd.factorize(series)
    except TypeError:
        raise DataError(f"The cells of {name} hold lists.", "Each must hold one value.") from None
    return _merged(Factor(codes, tuple(map(_label, found.tolist())), "text"))


def _from_nullable(series: Series) -> Numbers:
    dtype: Any = series.dtype
    plain = getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype))
    missing = series.isna().to_numpy()
    numbers = from_array(series.to_numpy(plain, na_value=plain.type(0)))
    return replace(numbers, values=np.where(missing, np.nan, numbers.values))


def _all_numbers(series: Series) -> bool:
    return all(isinstance(cell, Real | Decimal | np.bool_) for cell in series.dropna())


def _from_number_objects(series: Series, name: str) -> Numbers:
    present = series.notna().to_numpy()
    cells = series.to_numpy()[present]
    values = np.full(len(series), np.nan)
    try:
        values[present] = cells
    except OverflowError:
        raise DataError(f"{name} holds a number too large to compute with.") from None
    kinds = set(map(type, cells))
    if kinds == {np.float32}:
        return from_array(values.astype(np.float32))
    is_long = (np.abs(values) >= LARGEST_EXACT).any() and not np.isinf(values).any()
    if is_long and not any(issubclass(k, float) for k in kinds) and not (values % 1 > 0).any():
        return whole_numbers([int(c) if here else None for c, here in zip(series, present)])
    is_integer = kinds and all(issubclass(kind, Integral) for kind in kinds)
    return Numbers(values, "integer" if is_integer else "double")


def _from_moments(series: Series, name: str) -> Numbers:
    if series.dtype.kind == "M":
        moments = pd.DatetimeIndex(series)
        return times.moments(clock.seconds_of(moments), moments.tz)
    zones = list(dict.fromkeys(getattr(cell, "tzinfo", None) for cell in series.dropna()))
    if None in zones and len(zones) > 1:
        raise clock.zone_unknown().about(name)
    seconds = clock.seconds_of(pd.DatetimeIndex(pd.to_datetime(series, utc=True)))
    return times.moments(seconds, zones[0])


def own_labels(column: object) -> tuple[str, ...] | None:
    """The labels that a user gave a Series or a DataFrame, spelt as levels are."""
    if not isinstance(column, pd.Series | pd.DataFrame) or is_default(column.index):
        return None
    return _level_labels(column.index)


def _level_labels(index: Labels) -> tuple[str, ...]:
    if (kind := index.dtype.kind) == "M" and isinstance(index, pd.DatetimeIndex):
        return tuple(clock.moment_labels(index))
    if kind in "iu":
        return tuple(map(str, index.tolist()))
    if kind == "f" and index.dtype == np.float32:
        return tuple(map(_label, as_typed(index.to_numpy()).tolist()))
    return tuple(map(_label, index.tolist()))


def _label(cell: object) -> str:
    if isinstance(cell, str) or type(cell) is int:
        return str(cell)
    if isinstance(cell, bool | np.bool_):
        return LOGICAL_LEVELS[bool(cell)]
    if isinstance(cell, float | np.floating):
        return format_number(float(cell), 15)
    if isinstance(cell, pd.Timestamp):
        return str(cell).removesuffix(" 00:00:00")
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _merged(factor: Factor) -> Factor:
    """Cells such as 1 and "1" read the same, so they are one level."""
    distinct = dict.fromkeys(factor.levels)
    return factor if len(distinct) == len(factor.levels) else factor.with_levels(list(distinct))
