"""Results as pandas objects, in memory of their own."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ..display.numbers import Values


def labels(names: Iterable[object]) -> pd.Index[Any]:
    """An index of text. pandas copies one far faster than it makes one, so short ones are kept."""
    names = tuple(names)
    is_short = len(names) <= 50 and all(type(name) is str for name in names)
    return own_copy(_kept_labels(names)) if is_short else pd.Index(list(names), dtype="str")


@lru_cache(maxsize=256)
def _kept_labels(names: tuple[str, ...]) -> pd.Index[Any]:
    return pd.Index(list(names), dtype="str")


def own_copy(index: pd.Index[Any]) -> pd.Index[Any]:
    """Row labels that can be renamed or edited without touching the data's or the fit's."""
    return index.copy(deep=True)


def own_table(table: pd.DataFrame) -> pd.DataFrame:
    return table.copy().set_axis(own_copy(table.index)).set_axis(own_copy(table.columns), axis=1)


def named(values: Floats, names: Iterable[str]) -> pd.Series[float]:
    return pd.Series(values, labels(names), copy=True)


def per_row(values: Floats, index: pd.Index[Any]) -> pd.Series[float]:
    return pd.Series(values, own_copy(index), copy=True)


def square(matrix: Floats, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(matrix, labels(names), labels(names), copy=True)


def data_frame(rows: Sequence[object], columns: Mapping[str, Values]) -> pd.DataFrame:
    numbers = np.array(list(columns.values()), float).reshape(len(columns), len(rows))
    return pd.DataFrame(
        numbers.T,
        index=rows if isinstance(rows, range) else labels(rows),
        columns=labels(columns),
        copy=False,
    )
