"""A linear fit that shows itself as an analysis of variance."""

from __future__ import annotations

from dataclasses import replace

from ....formulae.arrays import Ints
from ....formulae.model import Model
from ...display import fits as layout
from ...display.blocks import Block, Code, Title
from ...results.columns import Role
from ...results.layouts import StarredLayout
from ...results.table import Table
from ..origin import Origin
from .fit import LinearModel
from .sequential import sequential_table, without_residuals


class AovModel(LinearModel):
    def __init__(self, model: Model, origin: Origin, tol: float) -> None:
        super().__init__(model, origin, tol)
        self.table = sequential_table(self, model)
        if not self.df_residual:
            self.table = without_residuals(self.table)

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
            notes = layout.effect_notes(
                self.rank, len(self.coefficients), self.solution.is_orthogonal
            )
        if self.frame.omitted:
            notes.append(layout.omitted_rows(self.frame.omitted))
        squares, df = table.with_role(Role.SQUARES), table.with_role(Role.DF)
        sigma = self.sigma if self.df_residual else None
        terms = layout.aov_terms(table.rows, squares, df, sigma, notes)
        return [Title("Call:"), Code(self.origin.text(), lead="   "), "", *terms]
