"""How much each row, or each term, sways a linear fit."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.errors import DataError, check_choice, listing, warn
from ..models.linear.fit import LinearFit, require_linear
from ..models.linear.predict import rotated_blocks, unscaled_variances

_HIGH_LEVERAGE, _FULL_LEVERAGE = 1 - 1e-3, 1 - 1e-14


def _leverages(fit: LinearFit) -> Floats:
    design, weights = fit.model.design, fit.frame.weights
    leverage = unscaled_variances(fit.solution, design) * (1 if weights is None else weights)
    if leverage.max() > _HIGH_LEVERAGE:
        # 1 - h then needs the last digits of h, so Q is made orthogonal a second time.
        def weighted_q() -> Iterator[tuple[slice, Floats]]:
            for rows, q in rotated_blocks(fit.solution, design):
                yield rows, q if weights is None else q * np.sqrt(weights[rows, None])

        correction = np.linalg.inv(sum(q.T @ q for _, q in weighted_q()))
        for rows, q in weighted_q():
            leverage[rows] = np.einsum("ij,ij->i", q @ correction, q)
    return np.where(leverage > _FULL_LEVERAGE, 1, leverage)


class Influence:
    """Leave-one-out measures for every row, from the leverages alone: nothing is refitted."""

    def __init__(self, fit: LinearFit) -> None:
        self.fit = fit
        self.leverage = _leverages(fit)
        # A row with leverage 1 is fitted exactly whatever its response, so it has no measure.
        self.spare = np.where(self.leverage < 1, 1 - self.leverage, np.nan)

    @np.errstate(all="ignore")
    def sigma_without(self) -> Floats:
        """The residual standard error with each row left out."""
        fit = self.fit
        rss = fit.rss - np.fmax(fit.weighted_residuals**2 / self.spare, 0)
        df = fit.df_residual - 1 if fit.df_residual > 1 else np.nan
        return np.asarray(np.sqrt(np.maximum(rss, 0) / df))

    @np.errstate(all="ignore")
    def standardised(self) -> Floats:
        return np.asarray(self.fit.weighted_residuals / (self.fit.sigma * np.sqrt(self.spare)))

    @np.errstate(all="ignore")
    def studentised(self) -> Floats:
        return np.asarray(
            self.fit.weighted_residuals / (self.sigma_without() * np.sqrt(self.spare))
        )

    @np.errstate(all="ignore")
    def cooks_distance(self) -> Floats:
        odds = self.leverage / self.spare
        return np.asarray(self.standardised() ** 2 * odds / self.fit.rank)

    def per_row(self, values: Floats) -> pd.Series[float]:
        """As in R, a row with weight 0 is left out."""
        series, weights = (
            pd.Series(values, self.fit.frame.index, copy=False),
            self.fit.frame.weights,
        )
        return series if weights is None or weights.all() else series[weights > 0]


def hatvalues(model: LinearFit) -> pd.Series[float]:
    """Each row's leverage. Together they add up to the number of coefficients.

    >>> round(float(hatvalues(lm("Velocity ~ Load", Samara)).sum()), 9)
    2.0
    """
    influence = Influence(require_linear(model, "hatvalues"))
    return influence.per_row(influence.leverage)


def rstandard(model: LinearFit, type: str = "sd.1") -> pd.Series[float]:
    """Residuals scaled to variance 1, or with type="predictive", leave-one-out prediction errors.

    >>> len(rstandard(lm("Velocity ~ Load", Samara)))
    35
    """
    check_choice("type", type, ("sd.1", "predictive"))
    influence = Influence(require_linear(model, "rstandard"))
    if type == "predictive":
        return influence.per_row(model.weighted_residuals / influence.spare)
    return influence.per_row(influence.standardised())


def rstudent(model: LinearFit) -> pd.Series[float]:
    """Residuals scaled by the residual standard error of the fit without that row.

    >>> bool(rstudent(lm("Velocity ~ Load", Samara)).abs().max() < 3)
    True
    """
    influence = Influence(require_linear(model, "rstudent"))
    return influence.per_row(influence.studentised())


def cooks_distance(model: LinearFit) -> pd.Series[float]:
    """How far the fit moves when each row is left out.

    >>> bool(cooks_distance(lm("Velocity ~ Load", Samara)).max() < 1)
    True
    """
    influence = Influence(require_linear(model, "cooks_distance"))
    return influence.per_row(influence.cooks_distance())


def vif(model: LinearFit) -> pd.Series[float] | pd.DataFrame:
    """Variance inflation factors; generalised ones, in a table, if a term has several columns.

    >>> list(vif(lm("Velocity ~ Load + TreeF", Samara)))
    ['GVIF', 'Df', 'GVIF^(1/(2*Df))']
    """
    fit = require_linear(model, "vif")
    design, solution, first = fit.model.design, fit.solution, int(fit.model.terms.intercept)
    if len(solution.aliased):
        raise DataError(
            f"The inflation is infinite, because {listing(fit.names[j] for j in solution.aliased)} "
            "can be worked out from the other columns. Remove a term and fit again."
        )
    if len(design.terms) - first < 2:
        raise DataError("vif() needs a model with two terms or more.")
    if not first:
        warn("The model has no intercept, so its variance inflation factors may not be sensible.")
    labels, inflation, df = [], [], []
    for term, columns in list(zip(design.terms, design.term_columns))[first:]:
        # The term's generalised variance, over what it would be with no other term in the model.
        centred, spread = solution.r[first:, columns], solution.r_inverse[columns]
        logs = np.linalg.slogdet(centred.T @ centred)[1] + np.linalg.slogdet(spread @ spread.T)[1]
        labels.append(term.label)
        inflation.append(np.exp(logs))
        df.append(len(columns))
    if max(df) == 1:
        return pd.Series(inflation, labels)
    per_dimension = np.power(inflation, 0.5 / np.array(df))
    return pd.DataFrame({"GVIF": inflation, "Df": df, "GVIF^(1/(2*Df))": per_dimension}, labels)
