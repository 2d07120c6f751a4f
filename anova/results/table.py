"""Tables of numbers, with what is printed above and below them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from ..display.blocks import Block, Grid
from ..display.numbers import Values
from ..display.views import TableView
from .columns import Column, Role
from .frames import data_frame
from .layouts import Layout, StarredLayout


@dataclass(frozen=True, repr=False, eq=False)
class Table(TableView):
    """A table of tests or estimates, such as `anova` returns.

    `table["Pr(>F)"]` is a column, `table["Residuals", "Sum Sq"]` is one number, and
    `table.to_frame()` is all of it, at full precision.

    Examples
    --------
    >>> from rstyle.anova import anova, lm
    >>> from rstyle.datasets import load_samara
    >>> table = anova(lm("Velocity ~ Load", load_samara()))
    >>> round(table["Residuals", "Sum Sq"], 5)
    0.21476
    """

    rows: Sequence[str]
    columns: Sequence[Column]
    heading: Sequence[Block] = ()
    footer: Sequence[Block] = ()
    layout: Layout = field(default=StarredLayout())
    denominator_df: Sequence[float] = ()  # of each row's F test
    models: Sequence[str] = ()  # each row's formula, when the rows are models
    sums_type: str | None = None  # "I", "II" or "III", when the rows are terms

    def with_role(self, role: Role) -> Values:
        """The column that has this role; all None if there is no such column."""
        absent = (None,) * len(self.rows)
        return next((column.values for column in self.columns if column.role is role), absent)

    def number(self, role: Role, row: int) -> float:
        """One row's value in the column that has this role, or NaN if it has none."""
        value = self.with_role(role)[row]
        return float("nan" if value is None else value)

    def printed(self, row: int) -> dict[Role, str]:
        """One row's cells, as the table shows them."""
        return {c.role: cells[row].strip() for c, cells in zip(self.columns, self.grid().columns)}

    def grid(self) -> Grid:
        return self.layout.grid(self.rows, self.columns)

    def to_frame(self) -> pd.DataFrame:
        rows = range(1, len(self.rows) + 1) if self.models else self.rows
        return data_frame(rows, {column.label: column.values for column in self.columns})

    def _blocks(self) -> list[Block]:
        return [*self.heading, self.grid(), *self.footer]
