"""Tables of tests and of coefficients, with the digits that R shows."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ...formulae.number_text import format_numbers
from .blocks import Block, Grid
from .numbers import Column, finite, format_p_values, rounded, stars, zap_small
from .views import TableView

_STATISTICS = {"F", "F value", "t value", "Cp"}
_ESTIMATES = ("Estimate", "Std. Error")


def statistics_grid(
    rows: Sequence[str], columns: Mapping[str, Column], digits: int, blank: str = ""
) -> Grid:
    """Format each column by what its R label says it holds. `blank` stands for NA."""
    test_digits = max(1, digits - 1)
    together = _estimates(columns, digits) if _ESTIMATES[0] in columns else {}
    formatted, marks = [], None
    for name, values in columns.items():
        if name.startswith("Pr("):
            cells = format_p_values(values, test_digits)
            if any(p < 0.1 for p in finite(values)):
                marks = [stars(p) for p in values]
        elif name in together:
            cells = together[name]
        elif name in _STATISTICS:
            cells = format_numbers(rounded(values, test_digits), digits)
        else:
            cells = format_numbers(zap_small(values, digits), digits)
        width = 0 if name.startswith("Pr(") else max(map(len, cells), default=0)
        formatted.append(
            [blank if v is None else cell.rjust(width) for v, cell in zip(values, cells)]
        )
    return Grid(rows, list(columns), formatted, stars=marks)


def _estimates(columns: Mapping[str, Column], digits: int) -> dict[str, list[str]]:
    """Estimates and standard errors share decimals: enough for the smallest of them."""
    both = [value for name in _ESTIMATES for value in columns[name]]
    smallest = min((abs(value) for value in finite(both) if value), default=1)
    decimals = max(1, digits - 1 - math.floor(math.log10(smallest)))
    cells = format_numbers(rounded(both, decimals), digits)
    half, width = len(both) // 2, max(map(len, cells))
    cells = [cell.rjust(width) for cell in cells]
    return dict(zip(_ESTIMATES, (cells[:half], cells[half:])))


def plain_grid(rows: Sequence[str], columns: Mapping[str, Column], digits: int = 7) -> Grid:
    return Grid(rows, list(columns), [format_numbers(v, digits) for v in columns.values()])


def named_vector(names: Sequence[str], values: Column, digits: int, gap: int = 1) -> Grid:
    return Grid(None, names, [[cell] for cell in format_numbers(values, digits)], gap)


def labels(names: Iterable[object]) -> pd.Index[Any]:
    """An index of text. Naming the dtype saves pandas most of the work of making it."""
    return pd.Index(list(names), dtype="str")


def data_frame(rows: Sequence[object], columns: Mapping[str, Column]) -> pd.DataFrame:
    numbers = np.array(list(columns.values()), float).reshape(len(columns), len(rows))
    return pd.DataFrame(
        numbers.T,
        index=rows if isinstance(rows, range) else labels(rows),
        columns=labels(columns),
        copy=False,
    )


@dataclass(frozen=True, repr=False, eq=False)
class AnovaTable(TableView):
    """A table of sums of squares and their tests."""

    heading: Sequence[Block]
    rows: Sequence[str]
    columns: Mapping[str, Column]
    denominator_df: Sequence[int] = ()  # of each row's F test
    models: Sequence[str] = ()  # each row's formula, when the rows are models
    digits: int = 5
    row_width: int = 0
    footer: Sequence[Block] = field(default=())

    def grid(self) -> Grid:
        rows = [row.ljust(self.row_width) for row in self.rows]
        return statistics_grid(rows, self.columns, self.digits)

    def _blocks(self) -> list[Block]:
        return [*self.heading, self.grid(), *self.footer]

    def to_frame(self) -> pd.DataFrame:
        return data_frame(range(1, len(self.rows) + 1) if self.models else self.rows, self.columns)
