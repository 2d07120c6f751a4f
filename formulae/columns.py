"""Users' columns and data frames, of whatever library and dtype, as formula values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from .errors import DataError, plural, quoted
from .number_text import format_number
from .terms import name_key
from .values import (
    LOGICAL_LEVELS,
    SECONDS_PER_DAY,
    Factor,
    Matrix,
    NumberKind,
    Numbers,
    Value,
    as_factor,
)

_NUMBER_KINDS: dict[str, NumberKind] = {
    "f": "double",
    "i": "integer",
    "u": "integer",
    "b": "logical",
}
_NUMERIC_OBJECTS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
# data[name] builds a Series, which takes a third of the time of a small fit. This does not.
_COLUMN_ARRAY = getattr(pd.DataFrame, "_get_column_array", None)


def _library(thing: object) -> str:
    return type(thing).__module__.partition(".")[0]


def is_table(thing: object) -> bool:
    if isinstance(thing, pd.DataFrame | Mapping):
        return True
    return _library(thing) in ("polars", "pyarrow") and hasattr(type(thing), "schema")


class Table:
    """Named columns of one length, from pandas, polars, Arrow or a dict."""

    def __init__(self, data: Any) -> None:
        if isinstance(data, np.ndarray) and data.dtype.names:
            data = pd.DataFrame(data)
        if not is_table(data):
            hint = f" To read a file, use read_csv({data!r})." if isinstance(data, str) else ""
            raise DataError(
                f"The data must be a data frame or a dict of columns: got {type(data).__name__}."
                + hint
            )
        if _library(data) == "polars" and hasattr(data, "collect"):
            data = data.collect()
        self.data = data
        self.index: pd.Index[Any] | None = data.index if isinstance(data, pd.DataFrame) else None

    @cached_property
    def _keys(self) -> list[Any]:
        if isinstance(self.data, Mapping):
            return list(self.data)
        return list(
            self.data.column_names if _library(self.data) == "pyarrow" else self.data.columns
        )

    @cached_property
    def names(self) -> list[str]:
        return [str(key) for key in self._keys]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, name in enumerate(self.names):
            places.setdefault(name, []).append(place)
        return places

    def _places_of(self, name: str) -> list[int]:
        if self.index is not None and name in (columns := self.data.columns):
            place = columns.get_loc(name)  # pandas' own lookup saves listing the names
            if type(place) is int:
                return [place]
        return self._places.get(name, [])

    def __contains__(self, name: str) -> bool:
        return bool(self._places_of(name))

    def raw(self, name: str) -> Any:
        place, *others = self._places_of(name)
        if others:
            raise DataError(f'The data has {1 + len(others)} columns named "{name}". Rename one.')
        if self.index is not None and _COLUMN_ARRAY:
            return _COLUMN_ARRAY(self.data, place)
        return self.data[self._keys[place]]

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name in self.names:
            groups.setdefault(name_key(name), []).append(name)
        return groups

    def similar(self, name: str) -> str | None:
        """The one column that matches apart from letter case or R's `make.names`."""
        matches = self._by_key.get(name_key(name), [])
        if len(matches) > 1:
            raise DataError(f'"{name}" could mean {quoted(matches, "or")}. Spell it exactly.')
        return matches[0] if matches else None

    def find(self, name: str) -> str | None:
        return name if name in self else self.similar(name)

    @property
    def length(self) -> int:
        if not isinstance(self.data, Mapping):
            return len(self.data)
        columns = self.data.values()
        return max((1 if np.isscalar(c) or c is None else len(c) for c in columns), default=0)


def to_value(column: Any, name: str) -> Value:
    """A column, list or scalar as a value. It may still share memory with the column."""
    if isinstance(column, pd.DataFrame):
        if not all(dtype.kind in _NUMBER_KINDS for dtype in column.dtypes):
            raise DataError(f"{name} has several columns, so they must all hold numbers.")
        return Matrix(column.to_numpy(float, na_value=np.nan), tuple(map(str, column.columns)))
    if type(column) is not np.ndarray and not isinstance(column, pd.Series | ExtensionArray):
        column = _as_array(column, name)
    if column.ndim > 2:
        raise DataError(f"{name} has {column.ndim} dimensions, but a column has one.")
    if column.ndim == 2:
        numbered = pd.DataFrame(column, columns=range(1, column.shape[1] + 1), copy=False)
        return to_value(numbered.infer_objects(), name)
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in _NUMBER_KINDS:
        return Numbers(np.asarray(column, float).reshape(-1), _NUMBER_KINDS[dtype.kind])
    if isinstance(column, pd.Categorical):
        return _from_categorical(column)
    if isinstance(dtype, pd.StringDtype):
        codes, distinct = column.factorize()
        return Factor(codes, tuple(np.asarray(distinct, object).tolist()), "text")
    return _from_series(pd.Series(column, copy=False), name)


def _from_categorical(column: Any) -> Factor:
    levels = tuple(map(_label, column.categories.tolist()))
    return _merged(Factor(column.codes, levels, "ordered" if column.ordered else "factor"))


def _as_array(column: Any, name: str) -> Any:
    if _library(column) == "pyarrow":
        return column.to_pandas()
    if _library(column) == "polars":
        if type(column.dtype).__name__ == "Enum":
            return pd.Categorical(column.to_numpy(), column.dtype.categories.to_list())
        return column.to_numpy()
    if isinstance(column, np.ma.MaskedArray):
        return pd.Series(column)
    if isinstance(column, np.ndarray):
        return np.asarray(column)
    if isinstance(column, Mapping | set | frozenset):
        raise DataError(f"{name} is a {type(column).__name__}, but a column of values is needed.")
    if not pd.api.types.is_list_like(column):
        return pd.Series([column])
    if isinstance(column, list | tuple) and column and pd.api.types.is_list_like(column[0]):
        if len({np.size(row) for row in column}) > 1:
            raise DataError(
                f"{name} is a list of lists of different lengths. Use a dict of columns."
            )
        return pd.DataFrame(list(column)).to_numpy()
    return pd.Series(column)


def _from_series(series: pd.Series[Any], name: str) -> Value:
    dtype = series.dtype
    if isinstance(dtype, pd.ArrowDtype) and dtype.kind not in "fiubU":
        series = pd.Series(series.array.__arrow_array__().to_pandas())
        dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _from_categorical(series.array)
    kind = dtype.kind
    contents = pd.api.types.infer_dtype(series, skipna=True) if dtype == np.object_ else ""
    if kind in "fiub" or contents in _NUMERIC_OBJECTS or contents == "boolean":
        numbers = series.to_numpy(float, na_value=np.nan)
        if kind == "b" or contents == "boolean":
            return Numbers(numbers, "logical")
        return Numbers(numbers, "integer" if kind in "iu" or contents == "integer" else "double")
    if isinstance(dtype, pd.PeriodDtype):
        return _from_moments(series.dt.to_timestamp())
    if kind == "M" or contents in ("date", "datetime", "datetime64"):
        return _from_moments(series if kind == "M" else pd.to_datetime(series, utc=True))
    if kind == "m" or contents in ("timedelta", "timedelta64"):
        return _from_seconds(pd.to_timedelta(series).dt.total_seconds())
    if contents == "time":
        return Numbers(pd.to_timedelta(series.astype("string")).dt.total_seconds().to_numpy(float))
    if kind == "c":
        raise DataError(f"{name} holds complex numbers. Use their real part or their size.")
    try:
        codes, distinct = pd.factorize(series)
    except TypeError:
        raise DataError(f"The cells of {name} hold lists. Each must hold one value.") from None
    return _merged(Factor(codes, tuple(map(_label, distinct.tolist())), "text"))


def _from_moments(moments: pd.Series[Any]) -> Numbers:
    if moments.dt.tz is not None:
        moments = moments.dt.tz_convert(None)
    since_1970 = moments.to_numpy() - np.datetime64(0, "s")
    return _from_seconds(since_1970 / np.timedelta64(1, "s"))


def _from_seconds(column: Any) -> Numbers:
    """pandas has no dtype for dates, so a column of whole days is taken to hold dates."""
    seconds = np.asarray(column, float)
    if (seconds % SECONDS_PER_DAY > 0).any():
        return Numbers(seconds, "seconds")
    return Numbers(seconds / SECONDS_PER_DAY, "days")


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


def to_series(value: Numbers | Factor, index: pd.Index[Any] | None = None) -> pd.Series[Any]:
    """A value as users know it, in memory of its own."""
    if isinstance(value, Factor):
        factor = replace(as_factor(value), kind=value.kind)
        categories = pd.CategoricalDtype(list(factor.levels), factor.kind == "ordered")
        series = pd.Series(pd.Categorical.from_codes(factor.codes.copy(), dtype=categories), index)
        return series.astype(object) if value.kind == "text" else series
    if value.kind in ("days", "seconds"):
        return pd.Series(
            pd.to_datetime(value.values, unit="D" if value.kind == "days" else "s"), index
        )
    if value.kind == "logical" and not value.missing().any():
        return pd.Series(value.values == 1, index)
    return pd.Series(value.values, index, copy=True)


def check_length(value: Value, rows: int, name: str) -> None:
    if len(value) != rows:
        raise DataError(
            f"{name} has {plural(len(value), 'value')}, but the data has {plural(rows, 'row')}. "
            "Every variable needs one value for each row."
        )
