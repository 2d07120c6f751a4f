"""R's functions for reading any fit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, overload

import pandas as pd

from ...formulae.errors import RStyleError
from ...formulae.inputs import NewRows, Weights
from ...formulae.options import choose, flag
from ..results.frames import per_row
from .capabilities import FittedModel, HasFittedValues, Parametric
from .covariance import covariance_frame
from .fit import AnyFit, Fit, Summarised, require
from .least_squares import LeastSquares
from .prediction import Interval, PredictionType, prediction
from .summary import CoefficientSummary, Summary

ResidualType = Literal["response", "working", "pearson", "deviance", "normalized"]


def summary(model: Fit[Summarised], *, correlation: bool = False) -> Summarised:
    """The tests of a fit's coefficients, and its overall fit, printed as in R.

    Parameters
    ----------
    model : Fit
    correlation : bool
        Whether to print the correlations of the estimates too.

    Returns
    -------
    LinearSummary, CurveSummary or Table
        What R reads with `$` is an attribute, such as `sigma`, `coefficients` or `r_squared`. The
        summary of an `aov` fit is its ANOVA table.

    See Also
    --------
    anova, confint, tidy, glance

    Examples
    --------
    >>> from rstyle.anova import lm, summary
    >>> from rstyle.datasets import load_fat
    >>> round(summary(lm("Percent.Fat ~ Gender + Age", load_fat())).r_squared, 4)
    0.7461
    """
    require(model, FittedModel, "summary")
    result = model.summary()
    if flag("correlation", correlation):
        if not isinstance(result, Summary):
            raise RStyleError(
                "This summary has no table of correlations to add.",
                "For an aov fit, use summary_lm(m, correlation=True). vcov(m) has the covariances.",
            )
        return result.with_correlation()
    return result


@overload
def coef(model: AnyFit) -> pd.Series[float]: ...
@overload
def coef(model: CoefficientSummary) -> pd.DataFrame: ...
def coef(model: AnyFit | CoefficientSummary) -> pd.Series[float] | pd.DataFrame:
    """The coefficients of a fit.

    Parameters
    ----------
    model : Fit or its summary

    Returns
    -------
    Series or DataFrame
        For a fit, a Series with NaN for aliased coefficients. For a summary, its table.

    See Also
    --------
    confint, vcov, equations

    Examples
    --------
    >>> from rstyle.anova import coef, lm
    >>> from rstyle.datasets import load_fat
    >>> m = lm("Percent.Fat ~ Gender + Age", load_fat())
    >>> round(float(coef(m)["Age"]), 4)
    0.3392
    """
    if not isinstance(model, CoefficientSummary):
        require(model, Parametric, "coef")
    return model.coefficients


def fitted(model: AnyFit) -> pd.Series[float]:
    """The fitted values.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    Series
        One value for each row used, under the data's index.

    See Also
    --------
    residuals, predict, augment

    Examples
    --------
    >>> from rstyle.anova import fitted, lm
    >>> from rstyle.datasets import load_samara
    >>> len(fitted(lm("Velocity ~ Load", load_samara())))
    35
    """
    require(model, HasFittedValues, "fitted")
    return model.fitted_values


def residuals(model: AnyFit, type: ResidualType = "response") -> pd.Series[float]:
    """The response less the fitted values. `resid` is the same function.

    Parameters
    ----------
    model : Fit
    type : {"response", "working", "pearson", "deviance", "normalized"}
        With "pearson" or "deviance", each residual is multiplied by the root of its weight. For a
        `gls` fit, "pearson" divides each by its standard deviation, and "normalized" also takes
        out the correlation.

    Returns
    -------
    Series
        One value for each row used, under the data's index.

    See Also
    --------
    fitted, rstandard, rstudent

    Examples
    --------
    >>> from rstyle.anova import lm, residuals
    >>> from rstyle.datasets import load_fat
    >>> m = lm("Percent.Fat ~ Gender + Age", load_fat())
    >>> round(float(residuals(m).max()), 3)
    8.952
    """
    fit = require(model, HasFittedValues, "residuals")
    types = fit.residual_types()
    return per_row(types[choose("type", type, list(types))](), fit.frame.index)


resid = residuals


@overload
def predict(
    model: AnyFit,
    newdata: NewRows | None = ...,
    *,
    interval: Literal["none"] | None = ...,
    level: float = ...,
    se_fit: Literal[False] = ...,
) -> pd.Series[float]: ...
@overload
def predict(
    model: AnyFit,
    newdata: NewRows | None = ...,
    *,
    interval: Interval | None = ...,
    level: float = ...,
    se_fit: bool = ...,
    weights: Weights | None = ...,
    type: PredictionType = ...,
    terms: str | Sequence[str] | None = ...,
) -> pd.DataFrame: ...
def predict(
    model: AnyFit,
    newdata: NewRows | None = None,
    *,
    interval: Interval | None = None,
    level: float = 0.95,
    se_fit: bool = False,
    weights: Weights | None = None,
    type: PredictionType = "response",
    terms: str | Sequence[str] | None = None,
) -> pd.Series[float] | pd.DataFrame:
    """Predictions for new rows, or for the fitted ones.

    Parameters
    ----------
    model : Fit
    newdata : data frame or dict, optional
        It needs every column that the right of the formula uses. A row with a missing value gives
        NaN.
    interval : {"confidence", "prediction"}, optional
        Limits for the mean, or for one future observation.
    level : float
        The confidence level.
    se_fit : bool
        Whether to add the standard error of each prediction.
    weights : str or array, optional
        The new rows' own weights, for a prediction interval.
    type : {"response", "terms"}
        "terms" gives each term's part in the prediction, less its mean over the fitted rows. With
        `attrs["constant"]` and any offset, the parts add up to the prediction.
    terms : str or list of str, optional
        The terms whose parts are wanted. By default, all.

    Returns
    -------
    Series or DataFrame
        A Series, unless more was asked for: then the columns are `fit` and, as asked, `lwr`, `upr`
        and `se_fit`. With `type="terms"`, each of those has a column for each term.

    See Also
    --------
    fitted, augment, plot_fits

    Examples
    --------
    >>> from rstyle.anova import lm, predict
    >>> from rstyle.datasets import load_fat
    >>> m = lm("Percent.Fat ~ Gender + Age", load_fat())
    >>> list(predict(m, {"Gender": ["F"], "Age": [40]}, interval="confidence"))
    ['fit', 'lwr', 'upr']
    """
    fit = require(model, HasFittedValues, "predict")
    return prediction(fit, newdata, interval, level, se_fit, weights, type, terms)


def formula(model: AnyFit) -> str:
    """The formula of a fit.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    str
        As R writes it, with "." written out.

    See Also
    --------
    update, equations

    Examples
    --------
    >>> from rstyle.anova import formula, lm
    >>> from rstyle.datasets import load_fat
    >>> formula(lm("Percent.Fat~.", load_fat()))
    'Percent.Fat ~ Age + Gender'
    """
    return require(model, FittedModel, "formula").formula


def nobs(model: AnyFit) -> int:
    """The number of observations.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    int
        The rows used, not counting any with weight 0.

    See Also
    --------
    df_residual, glance

    Examples
    --------
    >>> from rstyle.anova import lm, nobs
    >>> from rstyle.datasets import load_samara
    >>> nobs(lm("Velocity ~ Load", load_samara()))
    35
    """
    return require(model, FittedModel, "nobs").frame.observations


def df_residual(model: AnyFit) -> int:
    """The residual degrees of freedom.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    int
        The observations less the coefficients that were estimated.

    See Also
    --------
    nobs, deviance, sigma

    Examples
    --------
    >>> from rstyle.anova import df_residual, lm
    >>> from rstyle.datasets import load_samara
    >>> df_residual(lm("Velocity ~ Load", load_samara()))
    33
    """
    return require(model, HasFittedValues, "df_residual").df_residual


def deviance(model: AnyFit) -> float:
    """The residual sum of squares.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    float
        Weighted, if the fit is.

    See Also
    --------
    sigma, anova

    Examples
    --------
    >>> from rstyle.anova import deviance, lm
    >>> from rstyle.datasets import load_samara
    >>> round(deviance(lm("Velocity ~ Load", load_samara())), 5)
    0.21476
    """
    return require(model, LeastSquares, "deviance").rss


def sigma(model: AnyFit) -> float:
    """The residual standard error.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    float
        The estimated standard deviation of an observation with weight 1.

    See Also
    --------
    deviance, summary

    Examples
    --------
    >>> from rstyle.anova import lm, sigma
    >>> from rstyle.datasets import load_fat
    >>> round(sigma(lm("Percent.Fat ~ Gender + Age", load_fat())), 3)
    4.905
    """
    return require(model, HasFittedValues, "sigma").sigma


def vcov(model: AnyFit, complete: bool = True) -> pd.DataFrame:
    """The covariance matrix of the coefficients.

    Parameters
    ----------
    model : Fit
    complete : bool
        Whether aliased coefficients keep a row and a column, of NaN.

    Returns
    -------
    DataFrame

    See Also
    --------
    coef, confint

    Examples
    --------
    >>> from rstyle.anova import lm, vcov
    >>> from rstyle.datasets import load_fat
    >>> m = lm("Percent.Fat ~ Gender + Age", load_fat())
    >>> round(float(vcov(m).loc["Age", "Age"]) ** 0.5, 4)
    0.1196
    """
    estimates = require(model, Parametric, "vcov").estimates
    return covariance_frame(estimates, flag("complete", complete))
