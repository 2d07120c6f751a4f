"""`summary` of a linear fit."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...display import fits as layout
from ...display.blocks import Block, Title
from ...display.tables import named_vector
from ...numerics.distributions import f_test
from ..fit import Summary

if TYPE_CHECKING:
    from .fit import LinearFit

_FEW_DF = 5  # R lists the residuals themselves up to here


class LinearSummary(Summary):
    """Coefficient tests, R squared and the overall F test."""

    def __init__(self, fit: LinearFit) -> None:
        super().__init__(fit)
        if fit.df_residual:
            fit.warn_if_perfect()
        intercept = int(fit.model.terms.intercept)
        self.df = (fit.rank, fit.df_residual, len(fit.estimates))
        self.model_df = max(fit.rank - intercept, 0)
        explained = float(np.square(fit.solution.effects[intercept:]).sum())
        self.r_squared = self.adj_r_squared = 0.0
        self.f = self.p_value = math.nan
        if self.model_df:
            total = explained + fit.rss
            self.r_squared = explained / total if total else math.nan
            inflation = (fit.frame.observations - intercept) / (fit.df_residual or math.nan)
            self.adj_r_squared = 1 - (1 - self.r_squared) * inflation
            self.f, self.p_value = map(
                float, f_test(explained, self.model_df, fit.rss, fit.df_residual)
            )

    @property
    def fstatistic(self) -> pd.Series[float] | None:
        """The overall F and its two df; None for a model with no predictor."""
        if not self.model_df:
            return None
        return pd.Series(
            {"value": self.f, "numdf": self.model_df, "dendf": self.df[1]}, dtype=float
        )

    @property
    def aliased(self) -> pd.Series[bool]:
        return pd.Series(self._fit.estimates, self._fit.names).isna()

    def _residual_block(self) -> Block:
        fit = self._fit
        if fit.df_residual > _FEW_DF:
            return layout.residual_quartiles(
                np.quantile(fit.weighted_residuals, [0, 0.25, 0.5, 0.75, 1]).tolist()
            )
        if fit.df_residual:
            labels = [str(label) for label in fit.frame.index]
            return named_vector(labels, fit.weighted_residuals.tolist(), layout.DIGITS)
        return f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!"

    def _blocks(self) -> list[Block]:
        fit, weights = self._fit, self._fit.frame.weights
        weighted = weights is not None and weights.min() < weights.max()
        df = (self.model_df, fit.df_residual)
        overall = layout.overall_fit(self.r_squared, self.adj_r_squared, self.f, df, self.p_value)
        return [
            *layout.call_lines(fit.origin.text()),
            Title("Weighted Residuals:" if weighted else "Residuals:"),
            self._residual_block(),
            "",
            *layout.coefficient_table("Coefficients:", fit.names, self._tests),
            "",
            layout.residual_error(self.sigma, fit.df_residual),
            *layout.omitted_note(fit.frame.omitted),
            *(overall if self.model_df else []),
            "",
        ]
