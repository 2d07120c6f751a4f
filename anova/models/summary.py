"""What the summaries of fits have in common."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ..display import fits as layout
from ..display.blocks import Block
from ..display.views import TableView
from ..results.estimates import Estimates
from ..results.frames import per_row, square
from ..results.layouts import StarredLayout
from ..results.table import Table
from .least_squares import LeastSquares


class Summary(TableView):
    """The t tests of a least-squares fit's coefficients."""

    def __init__(self, fit: LeastSquares) -> None:
        self._fit, self._kept = fit, ~np.isnan(fit.coefficients)
        self._tests = coefficient_table(fit.estimates)

    def to_frame(self) -> pd.DataFrame:
        frame = self._tests.to_frame()
        return frame if self._kept.all() else frame.loc[self._kept]

    @property
    def coefficients(self) -> pd.DataFrame:
        """Each estimate with its standard error, t and p. Aliased ones are left out."""
        return self.to_frame()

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

    def _coefficient_blocks(self, title: str) -> list[Block]:
        return layout.coefficient_table(title, self._tests.grid(), int((~self._kept).sum()))


def coefficient_table(estimates: Estimates) -> Table:
    style = StarredLayout(layout.DIGITS, blank="NA")
    return Table(tuple(estimates.names), estimates.coefficient_columns(), layout=style)
