"""Telling a column of categories from a measurement that a stray cell has turned into text."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd

from .errors import DataError
from .values import Factor

_LOOKS_NUMERIC = re.compile(r"\s*[-+]?[0-9]*([0-9][.,]?|[.,][0-9])[0-9]*([eE][-+]?[0-9]+)?\s*")
_HAS_UNIT = re.compile(r"\s*[-+]?[$€£¥]?\s*[-+]?[0-9][0-9.,' ]*\s*[%$€£¥°a-zA-Zµ/]{0,5}\s*")
# Doses such as 0, 5, 10, 20 and "control" are categories; with more numbers than this they are not.
_FEW_NUMBERS = 4
_RARE = 0.1
_SAMPLE = 10_000


def check_not_measurement(column: Factor, name: str, index: pd.Index[Any] | None) -> None:
    """Refuse text that is really numbers, and name the cell that spoils it."""
    if column.kind != "text" or not any(map(_could_be_number, column.levels[:_SAMPLE])):
        return
    numeric = np.array([bool(_LOOKS_NUMERIC.fullmatch(level)) for level in column.levels[:_SAMPLE]])
    counts = np.bincount(column.codes[column.codes >= 0], minlength=len(numeric))[:_SAMPLE]
    cells, word_cells = counts.sum(), counts[~numeric].sum()
    numbers = np.count_nonzero(counts[numeric])
    as_categories = f"If the values really are categories, write factor({name})."
    rare = word_cells == 1 or word_cells <= _RARE * cells
    if 0 < word_cells < cells / 2 and (numbers > _FEW_NUMBERS or rare):
        row = int(np.isin(column.codes, np.flatnonzero(~numeric)).argmax())
        label = index[row] if index is not None and len(index) == len(column) else row + 1
        raise DataError(
            f'{name} holds numbers, but row {label} has "{column.levels[column.codes[row]]}", '
            "which turns the whole column into text. Correct that cell, or leave it empty if the "
            f"value is missing. {as_categories}"
        )
    mostly_distinct = np.count_nonzero(counts) > max(_FEW_NUMBERS, cells / 2)
    if mostly_distinct and all(map(_could_be_number, column.levels[:_SAMPLE])):
        raise DataError(
            f'{name} holds numbers stored as text, such as "{column.levels[0]}". Remove any unit '
            f"or symbol from the cells, and convert them with pd.to_numeric. {as_categories}"
        )


def _could_be_number(cell: str) -> bool:
    return bool(_HAS_UNIT.fullmatch(cell) or _LOOKS_NUMERIC.fullmatch(cell))
