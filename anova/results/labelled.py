"""Tables whose rows are named by columns of labels, as R's data frames are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...formulae.columns import to_series
from ...formulae.number_text import format_numbers
from ...formulae.values import Factor, Numbers, Value, as_labelled, as_vector
from .columns import Column
from .frames import labels as text_index


def is_number(value: Value) -> bool:
    return isinstance(value, Numbers) and value.kind in ("double", "integer")


def label_text(value: Value, digits: int = 7) -> list[str]:
    """Each row's label. Numbers share their decimals, as in a printed column."""
    if isinstance(value, Numbers) and value.kind == "double":
        return format_numbers(value.values.tolist(), digits)
    return [str(label) for label in as_labelled(value).labels()]


def padded(cells: Sequence[str]) -> list[str]:
    """Cells that were formatted together keep one width, wherever they are printed."""
    width = max(map(len, cells))
    return [cell.rjust(width) for cell in cells]


def labelled_frame(labels: Mapping[str, Value], columns: Sequence[Column]) -> pd.DataFrame:
    """Rows are numbered from 1. A label may share its name with a column of numbers."""
    arrays = [*map(_array, labels.values()), *(np.array(c.values, float) for c in columns)]
    frame = pd.DataFrame(dict(enumerate(arrays)), pd.RangeIndex(1, len(arrays[0]) + 1), copy=False)
    frame.columns = text_index([*labels, *(column.label for column in columns)])
    return frame


def _array(value: Value) -> Any:
    if isinstance(value, Factor):
        return np.array(value.levels, object)[value.codes]
    series = to_series(as_vector(value))
    return series.array
