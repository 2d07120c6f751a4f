"""What the summaries of fits have in common."""

from __future__ import annotations

import copy
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from ..display import fits as layout
from ..display.blocks import Block, Grid, Title
from ..display.views import TableView
from ..results.estimates import Estimates
from ..results.frames import per_row, square
from ..results.layouts import StarredLayout
from ..results.table import Table
from .least_squares import LeastSquares


class CoefficientSummary(TableView):
    """A summary whose table has the t test of each coefficient."""

    _tests: Table

    def to_frame(self) -> pd.DataFrame:
        return self._tests.to_frame()

    @property
    def coefficients(self) -> pd.DataFrame:
        """Each estimate with its standard error, t and p. Aliased ones are left out."""
        return self.to_frame()


class Summary(CoefficientSummary):
    """The t tests of a least-squares fit's coefficients."""

    def __init__(self, fit: LeastSquares) -> None:
        self._fit, self._kept = fit, ~np.isnan(fit.coefficients)
        self._tests = coefficient_table(fit.estimates)
        self._shows_correlation = False

    def to_frame(self) -> pd.DataFrame:
        frame = super().to_frame()
        return frame if self._kept.all() else frame.loc[self._kept]

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return self._fit.sigma

    @property
    def residuals(self) -> pd.Series[float]:
        """The residuals, each multiplied by the root of its weight."""
        return per_row(self._fit.weighted_residuals, self._fit.frame.index)

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        """The covariance matrix of the estimates, over sigma squared."""
        unscaled = replace(self._fit.estimates, noise=1.0)
        return square(unscaled.covariance, unscaled.names).loc[self._kept, self._kept]

    @property
    def correlation(self) -> pd.DataFrame:
        """The correlations of the estimates."""
        covariance = self.cov_unscaled
        errors = np.sqrt(np.diag(covariance))
        return square(covariance.to_numpy() / np.outer(errors, errors), list(covariance.columns))

    def with_correlation(self) -> Self:
        """The same summary, with the correlations printed below it."""
        fuller = copy.copy(self)
        fuller._shows_correlation = True
        return fuller

    def _correlation_blocks(self, title: str) -> list[Block]:
        """The lower triangle, if it was asked for."""
        if not self._shows_correlation or self._fit.rank < 2:
            return []
        names, matrix = list(self.correlation.columns), self.correlation.to_numpy().round(2) + 0.0
        width = 4 + bool((matrix < 0).any())
        columns = [
            [f"{r:{width}.2f}" if row > at else "" for row, r in enumerate(column)][1:]
            for at, column in enumerate(matrix.tolist()[:-1])
        ]
        return ["", Title(title), Grid(names[1:], names[:-1], columns, worded=range(len(columns)))]

    def _coefficient_blocks(self, title: str) -> list[Block]:
        return layout.coefficient_table(title, self._tests.grid(), int((~self._kept).sum()))


def coefficient_table(estimates: Estimates) -> Table:
    style = StarredLayout(layout.DIGITS, blank="NA")
    return Table(tuple(estimates.names), estimates.coefficient_columns(), layout=style)
