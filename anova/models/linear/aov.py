"""A linear fit that shows itself as an analysis of variance."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ....formulae.arrays import Ints
from ....formulae.model import Model
from ...display import fits as layout
from ...display.blocks import Block
from ...numerics.rounding import EPSILON
from ...results.columns import Role
from ...results.layouts import StarredLayout
from ...results.table import Table
from ..origin import Origin
from .fit import LinearModel
from .sequential import sequential_table


class AovModel(LinearModel):
    def __init__(self, model: Model, origin: Origin, tol: float) -> None:
        super().__init__(model, origin, tol)
        self.table = sequential_table(self, model)
        if not self.df_residual:  # there is then no row of residuals, and no test
            untested = [c for c in self.table.columns if c.role not in (Role.F, Role.P_VALUE)]
            columns = tuple(replace(column, values=column.values[:-1]) for column in untested)
            self.table = replace(self.table, rows=self.table.rows[:-1], columns=columns)
        # The kept columns are orthogonal when their triangle is diagonal.
        sizes = np.abs(self.solution.r)
        self.is_balanced = sizes.sum() - sizes.trace() <= math.sqrt(EPSILON) * sizes.trace()

    @property
    def listed_coefficients(self) -> Ints:
        return self.solution.kept

    def summary(self) -> Table:
        if self.df_residual:
            self.warn_if_perfect()
        omitted = (layout.omitted_rows(self.frame.omitted),) if self.frame.omitted else ()
        # R leaves room for the intercept's row, which it does not show.
        width = len("(Intercept)") if self.model.terms.intercept else 0
        style = StarredLayout(layout.DIGITS, row_width=width)
        return replace(self.table, heading=(), layout=style, footer=omitted)

    def blocks(self) -> list[Block]:
        table, notes = self.table, []
        if self.rank > self.model.terms.intercept:
            if aliased := len(self.solution.aliased):
                notes.append(f"{aliased} out of {len(self.coefficients)} effects not estimable")
            balance = "are balanced" if self.is_balanced else "may be unbalanced"
            notes.append(f"Estimated effects {balance}")
        if self.frame.omitted:
            notes.append(layout.omitted_rows(self.frame.omitted))
        squares, df = table.with_role(Role.SQUARES), table.with_role(Role.DF)
        sigma = self.sigma if self.df_residual else None
        return layout.aov_fit(self.origin.text(), table.rows, squares, df, sigma, notes)
