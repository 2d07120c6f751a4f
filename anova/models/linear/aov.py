"""A linear fit that shows itself as an analysis of variance."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from ...display import fits as layout
from ...display.blocks import Block
from ...display.tables import AnovaTable
from ..fit import EPSILON
from .fit import LinearFit
from .sequential import sequential_table


class AovFit(LinearFit):
    """What `aov` returns."""

    @property
    def coefficients(self) -> pd.Series[float]:
        return super().coefficients.dropna()

    def summary(self) -> AnovaTable:
        table = sequential_table(self, warn=bool(self.df_residual))
        if not self.df_residual:
            columns = {name: table.columns[name][:-1] for name in ("Df", "Sum Sq", "Mean Sq")}
            table = replace(table, rows=table.rows[:-1], columns=columns)
        omitted = [layout.omitted_rows(self.frame.omitted)] if self.frame.omitted else []
        # R leaves room for the intercept's row, which it does not show.
        width = len("(Intercept)") * self.model.terms.intercept
        return replace(table, heading=(), digits=layout.DIGITS, row_width=width, footer=omitted)

    def _blocks(self) -> list[Block]:
        table = sequential_table(self, warn=False)
        shown = slice(None if self.df_residual else -1)
        notes = []
        if len(table.rows) > 1:
            if aliased := len(self.solution.aliased):
                notes.append(f"{aliased} out of {len(self.estimates)} effects not estimable")
            diagonal = np.abs(self.solution.r.diagonal()).sum()
            overlap = np.abs(self.solution.rotated[:, :-1]).sum() - diagonal
            orthogonal = overlap <= math.sqrt(EPSILON) * diagonal
            notes.append(
                f"Estimated effects {'are balanced' if orthogonal else 'may be unbalanced'}"
            )
        if self.frame.omitted:
            notes.append(layout.omitted_rows(self.frame.omitted))
        squares, df = table.columns["Sum Sq"][shown], table.columns["Df"][shown]
        sigma = self.sigma if self.df_residual else None
        return layout.aov_fit(self.origin.text(), table.rows[shown], squares, df, sigma, notes)
