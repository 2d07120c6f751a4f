"""`summary` of a linear fit."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...display import fits as layout
from ...display.blocks import Block, Title
from ...display.grids import named_vector
from ...results.frames import named
from ...results.single_test import TestResult
from ..least_squares import LeastSquares
from ..summary import Summary

_FEW_DF = 5  # R lists the residuals themselves up to here


class Overall(NamedTuple):
    """The fit against the model with only an intercept, or with nothing if it has none."""

    df: int = 0
    r_squared: float = 0.0
    adj_r_squared: float = 0.0
    f: float = math.nan
    p_value: float = math.nan

    @classmethod
    def of(cls, fit: LeastSquares, intercept: bool) -> Overall:
        if (df := fit.rank - intercept) <= 0:
            return cls()
        explained = float(np.square(fit.solution.effects[intercept:]).sum())
        total = explained + fit.rss
        r_squared = explained / total if total and not fit.has_nothing_to_explain else math.nan
        inflation = (fit.frame.observations - intercept) / (fit.df_residual or math.nan)
        f, p = fit.f_test(explained, df)
        return cls(df, r_squared, 1 - (1 - r_squared) * inflation, float(f), float(p))


def overall_figures(fit: LeastSquares, intercept: bool) -> dict[str, float]:
    if fit.df_residual:
        fit.warn_if_perfect()
    overall = Overall.of(fit, intercept)
    return {
        "r.squared": overall.r_squared,
        "adj.r.squared": overall.adj_r_squared,
        "sigma": fit.sigma,
        "statistic": overall.f,
        "p.value": overall.p_value,
        "df": overall.df or math.nan,
    }


class LinearSummary(Summary):
    """What `summary` gives for an `lm` fit: the t tests, R squared and the overall F test.

    Examples
    --------
    >>> from rstyle.anova import lm, summary
    >>> from rstyle.datasets import load_fat
    >>> s = summary(lm("Percent.Fat ~ Gender + Age", load_fat()))
    >>> round(s.adj_r_squared, 4), round(s["Age", "t value"], 3)
    (0.7123, 2.835)
    """

    def __init__(self, fit: LeastSquares, intercept: bool) -> None:
        super().__init__(fit)
        if fit.df_residual:
            fit.warn_if_perfect()
        self._overall = Overall.of(fit, intercept)
        weights = fit.frame.weights
        self._is_weighted = weights is not None and weights.min() < weights.max()
        shown = fit.weighted_residuals
        if fit.df_residual > _FEW_DF:
            shown = np.quantile(shown, [0, 0.25, 0.5, 0.75, 1])
        self._shown_residuals: list[float] = shown.tolist()

    @property
    def r_squared(self) -> float:
        """The share of the variation that the model explains."""
        return self._overall.r_squared

    @property
    def adj_r_squared(self) -> float:
        """R squared, adjusted for the number of coefficients."""
        return self._overall.adj_r_squared

    @property
    def df(self) -> tuple[int, int, int]:
        """The rank, the residual df, and the number of coefficients with aliased ones."""
        return self._fit.rank, self._fit.df_residual, len(self._kept)

    @property
    def fstatistic(self) -> pd.Series[float] | None:
        """The overall F and its two df; None for a model with no predictor."""
        figures = np.array([self._overall.f, self._overall.df, self._fit.df_residual])
        return named(figures, ("value", "numdf", "dendf")) if self._overall.df else None

    @property
    def overall_test(self) -> TestResult:
        """The F test on the summary's last line, with its `p_value`."""
        return TestResult(
            method="F test of all the terms together",
            data_name=self._fit.formula,
            statistic_name="F",
            statistic=self._overall.f,
            parameters=(("num df", self._overall.df), ("denom df", self._fit.df_residual)),
            p_value=self._overall.p_value,
        )

    @property
    def aliased(self) -> pd.Series[bool]:
        """Whether each coefficient is NA, because earlier columns explain its column."""
        return named(self._fit.coefficients, self._fit.names).isna()

    def _residual_block(self) -> Block:
        fit = self._fit
        if fit.df_residual > _FEW_DF:
            return layout.residual_quartiles(self._shown_residuals)
        if fit.df_residual:
            rows = [str(label) for label in fit.frame.index]
            return named_vector(rows, self._shown_residuals, layout.DIGITS)
        return f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!"

    def _blocks(self) -> list[Block]:
        fit, (df, r_squared, adjusted, f, p) = self._fit, self._overall
        return [
            *layout.call_lines(fit.origin.text()),
            Title("Weighted Residuals:" if self._is_weighted else "Residuals:"),
            self._residual_block(),
            "",
            *self._coefficient_blocks("Coefficients:"),
            "",
            layout.residual_error(self.sigma, fit.df_residual),
            *layout.omitted_note(fit.frame.omitted),
            *(layout.overall_fit(r_squared, adjusted, f, (df, fit.df_residual), p) if df else []),
            *self._correlation_blocks("Correlation of Coefficients:"),
            "",
        ]
