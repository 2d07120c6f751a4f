"""Users' tables and columns, of whatever library, as formula values."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sized
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from . import clock
from .cells import from_array, from_series
from .errors import DataError, plural, quoted
from .foreign import foreign_names, foreign_series, is_foreign
from .inputs import Labels, Series
from .labels import lined_up
from .precision import LARGEST_EXACT
from .terms import name_key
from .values import Factor, Matrix, Numbers, Value, as_floats

_NUMERIC = "fiub"


def is_table(thing: object) -> bool:
    if isinstance(thing, pd.DataFrame | Mapping):
        return True
    return is_foreign(thing) and hasattr(type(thing), "schema")


def _instead_of(data: object) -> str:
    if not isinstance(data, str | os.PathLike):
        return (
            'Name each column, as in {"x": [1, 2]}.' if isinstance(data, list | np.ndarray) else ""
        )
    if re.search("~(?![/\\\\])", text := os.fspath(data)):
        return "The formula comes first, and then the data."
    return f"To read a file, use read_csv({text!r})."


class Table:
    """Named columns of one length, from pandas, polars, Arrow or a dict."""

    def __init__(self, data: Any) -> None:
        if isinstance(data, np.ndarray) and data.dtype.names:
            data = pd.DataFrame(data)
        self._is_pandas = isinstance(data, pd.DataFrame)
        if not (self._is_pandas or is_table(data)):
            raise DataError(
                f"The data must be a data frame or a dict of columns: got {type(data).__name__}.",
                _instead_of(data),
            )
        self._given = data
        # pandas' own lookup saves listing the names, where each names one column.
        names = data.columns if self._is_pandas else None
        is_plain = names is not None and names.is_unique and names.nlevels == 1
        self._plain_names: Any = names if is_plain else ()
        self._is_dict = not self._is_pandas and isinstance(data, Mapping)

    @cached_property
    def data(self) -> Any:
        is_lazy = is_foreign(self._given) and hasattr(self._given, "collect")
        return self._given.collect() if is_lazy else self._given

    @cached_property
    def _labelled(self) -> dict[Any, Labels]:
        """The labels of each column of a dict that has them."""
        columns = self.data.items() if self._is_dict else ()
        return {
            key: column.index
            for key, column in columns
            if isinstance(column, pd.Series | pd.DataFrame) and len(column) == self.length
        }

    @property
    def index(self) -> Labels | None:
        """The rows' labels. A dict takes them from its first Series."""
        return self._given.index if self._is_pandas else next(iter(self._labelled.values()), None)

    @cached_property
    def _keys(self) -> list[Any]:
        return foreign_names(self._given) if is_foreign(self._given) else list(self._given)

    @cached_property
    def names(self) -> list[str]:
        return [str(key) for key in self._keys]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, name in enumerate(self.names):
            places.setdefault(name, []).append(place)
        return places

    def __contains__(self, name: str) -> bool:
        return name in self._plain_names or name in self._places

    def raw(self, name: str) -> Any:
        """A column as the user gave it, with its rows in the table's order."""
        if name in self._plain_names:
            return self._given[name]
        place, *others = self._places[name]
        if others:
            raise DataError(
                f'The data has {1 + len(others)} columns named "{name}".', "Rename one."
            )
        if self._is_pandas:
            return self._given.iloc[:, place]
        key = self._keys[place]
        return self._in_order(key) if self._labelled else self.data[key]

    def _in_order(self, key: Any) -> Any:
        (first, index), *others = self._labelled.items()
        if key in self._labelled:
            return lined_up(self.data[key], index, str(key), str(first))
        if _length(self.data[key]) > 1 and not all(index.equals(own) for _, own in others):
            raise DataError(
                f"{key} has no labels, and the Series beside it have theirs in different orders, "
                "so its values cannot be matched to rows.",
                "Put the columns in one DataFrame.",
            )
        return self.data[key]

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
            raise DataError(f'"{name}" could mean {quoted(matches, "or")}.', "Spell it exactly.")
        return matches[0] if matches else None

    def find(self, name: str) -> str | None:
        return name if name in self else self.similar(name)

    @property
    def length(self) -> int:
        return len(self._given.index) if self._is_pandas else self._longest

    @cached_property
    def _longest(self) -> int:
        return max(map(_length, self.data.values()), default=0) if self._is_dict else len(self.data)


def _length(column: object) -> int:
    is_single = isinstance(column, str | bytes) or getattr(column, "ndim", 1) == 0
    return len(column) if isinstance(column, Sized) and not is_single else 1


def to_value(column: Any, name: str) -> Value:
    """A column, list or scalar as a value. It may still share memory with the column."""
    if isinstance(column, pd.Series):
        return _from_series(column, name)
    if isinstance(column, pd.DataFrame):
        return _from_frame(column, name)
    if type(column) is not np.ndarray:
        return to_value(_as_array(column, name), name)
    if column.ndim > 2:
        raise DataError(f"{name} has {column.ndim} dimensions, but a column has one.")
    if column.ndim == 2:
        numbered = pd.DataFrame(column, columns=range(1, column.shape[1] + 1), copy=False)
        return _from_frame(numbered.infer_objects(), name)
    if column.dtype.kind in _NUMERIC:
        return from_array(column.reshape(-1))
    return from_series(pd.Series(column.reshape(-1), copy=False), name)


def _from_series(column: Series, name: str) -> Value:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in _NUMERIC:
        return from_array(column.values)
    if isinstance(dtype, pd.ArrowDtype) and dtype.kind not in _NUMERIC:
        column = foreign_series(cast(Any, column.array).__arrow_array__())
    return from_series(column, name)


def _from_frame(frame: pd.DataFrame, name: str) -> Matrix:
    columns = [to_value(column, name) for _, column in frame.items()]
    if not columns or any(isinstance(column, Factor) for column in columns):
        raise DataError(f"{name} is a table, so all its columns must hold numbers.")
    return Matrix(np.array(list(map(as_floats, columns))).T, tuple(map(str, frame.columns)))


def _as_array(column: Any, name: str) -> Any:
    if is_foreign(column) and not is_table(column):
        return pd.Series([column.as_py()]) if hasattr(column, "as_py") else foreign_series(column)
    if isinstance(column, np.ma.MaskedArray) and column.ndim:
        return pd.Series(column) if column.ndim == 1 else pd.DataFrame(column).to_numpy()
    if isinstance(column, np.ndarray | np.number):
        return np.asarray(column)
    if is_table(column) or isinstance(column, set | frozenset):
        raise DataError(f"{name} is a {type(column).__name__}, but a column of values is needed.")
    if not pd.api.types.is_list_like(column):
        column = [column]
    if isinstance(column, list | tuple) and column and pd.api.types.is_list_like(column[0]):
        if len({np.size(row) for row in column}) > 1:
            raise DataError(
                f"{name} is a list of lists of different lengths.", "Use a dict of columns."
            )
        return pd.DataFrame(list(column)).to_numpy()
    series = pd.Series(column)
    # pandas turns integers into floats to make room for a gap, and long ones lose digits.
    is_rounded = series.dtype == np.float64 and (np.abs(series.to_numpy()) >= LARGEST_EXACT).any()
    return (
        pd.Series(column, dtype=object)
        if is_rounded and isinstance(column, list | tuple)
        else series
    )


def to_series(value: Numbers | Factor, index: Labels | None = None) -> Series:
    """A value as users know it, in memory of its own."""
    if isinstance(value, Factor):
        if value.kind == "text":
            words = np.array([*value.levels, np.nan], object)
            return pd.Series(words[value.codes], index, dtype=object)
        categories = pd.CategoricalDtype(list(value.levels), value.kind == "ordered")
        return pd.Series(pd.Categorical.from_codes(value.codes.copy(), dtype=categories), index)
    if value.is_moment:
        return pd.Series(clock.moments_of(value.seconds, value.zone), index)
    if value.unit:
        return pd.Series(clock.spans_of(value.seconds), index)
    if value.kind == "integer" and (np.abs(value.values) >= LARGEST_EXACT).any():
        integers = value.integers()
        return pd.Series(integers, index, dtype=object if None in integers else None)
    if value.kind == "logical" and not value.missing().any():
        return pd.Series(value.values == 1, index)
    return pd.Series(value.values, index, copy=True)


def check_length(value: Value, rows: int, name: str, owner: str = "the data") -> None:
    if len(value) != rows:
        raise DataError(
            f"{name} has {plural(len(value), 'value')}, but {owner} has {plural(rows, 'row')}.",
            "Every variable needs one value for each row.",
        )
