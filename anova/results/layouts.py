"""How a table's columns are rounded and marked, by their roles."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from ...formulae.number_text import format_numbers
from ..display.blocks import Grid
from ..display.grids import plain_grid
from ..display.numbers import finite, format_p_values, rounded, stars, zap_small
from .columns import Column, Role

_SHARING_DECIMALS = (Role.ESTIMATE, Role.STD_ERROR)
_STATISTICS = (Role.F, Role.STATISTIC, Role.CP)


class Layout(ABC):
    @abstractmethod
    def grid(self, rows: Sequence[str], columns: Sequence[Column]) -> Grid: ...


@dataclass(frozen=True)
class StarredLayout(Layout):
    """R's tables of tests and of coefficients."""

    digits: int = 5
    blank: str = ""  # stands for NA
    row_width: int = 0

    def grid(self, rows: Sequence[str], columns: Sequence[Column]) -> Grid:
        test_digits = max(1, self.digits - 1)
        together = self._shared([c for c in columns if c.role in _SHARING_DECIMALS])
        statistics = self._together([c for c in columns if c.role in _STATISTICS], test_digits)
        formatted, marks = [], None
        for column in columns:
            values, is_p = column.values, column.role in (Role.P_VALUE, Role.ADJUSTED_P)
            if is_p:
                cells = format_p_values(values, test_digits)
                if any(p < 0.1 for p in finite(values)):
                    marks = [stars(p) for p in values]
            elif column.role in _SHARING_DECIMALS:
                cells = together.pop(0)
            elif column.role in _STATISTICS:
                cells = statistics.pop(0)
            else:
                cells = format_numbers(zap_small(values, self.digits), self.digits)
            width = 0 if is_p else max(map(len, cells), default=0)
            formatted.append(
                [self.blank if v is None else cell.rjust(width) for v, cell in zip(values, cells)]
            )
        rows = [row.ljust(self.row_width) for row in rows]
        return Grid(rows, [column.label for column in columns], formatted, stars=marks)

    def _shared(self, columns: Sequence[Column]) -> list[list[str]]:
        """Estimates and standard errors share decimals: enough for the smallest of them."""
        every = [value for column in columns for value in column.values]
        smallest = min((abs(value) for value in finite(every) if value), default=1)
        return self._together(columns, max(1, self.digits - 1 - math.floor(math.log10(smallest))))

    def _together(self, columns: Sequence[Column], decimals: int) -> list[list[str]]:
        """The cells of several columns, formatted as if they were one."""
        every = [value for column in columns for value in column.values]
        if not every:
            return [[] for _ in columns]
        cells = format_numbers(rounded(every, decimals), self.digits)
        length, width = len(every) // len(columns), max(map(len, cells))
        cells = [cell.rjust(width) for cell in cells]
        return [cells[start : start + length] for start in range(0, len(cells), length)]


@dataclass(frozen=True)
class PlainLayout(Layout):
    """R's printing of any matrix, with p-values rounded to `digits` decimals."""

    digits: int = 7

    def grid(self, rows: Sequence[str], columns: Sequence[Column]) -> Grid:
        shown = {
            c.label: rounded(c.values, self.digits) if c.role is Role.ADJUSTED_P else c.values
            for c in columns
        }
        return plain_grid(rows, shown, self.digits)


@dataclass(frozen=True)
class GlsLayout(Layout):
    """The tables of R's nlme package, with p-values to four decimals and no stars."""

    bound: bool = True  # whether a p-value that rounds to 0 is shown as a bound

    def grid(self, rows: Sequence[str], columns: Sequence[Column]) -> Grid:
        return Grid(rows, [column.label for column in columns], list(map(self._cells, columns)))

    def _cells(self, column: Column) -> list[str]:
        is_p = column.role is Role.P_VALUE
        values = rounded(column.values, 4) if is_p else zap_small(column.values, 7)
        return [
            "" if value is None else "<.0001" if is_p and self.bound and not value else cell
            for value, cell in zip(values, format_numbers(values))
        ]
