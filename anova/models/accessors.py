"""R's functions for reading a fit. They serve `lm` and `nls` fits alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...formulae.errors import RStyleError, check_choice, check_probability, quoted
from ...formulae.number_text import format_numbers
from ..display.tables import labels
from .fit import Fit, Summary, require_fit
from .linear.fit import LinearFit, require_linear


def summary(model: Fit) -> Any:
    """The coefficient tests and the overall fit, printed as in R.

    What R reads with `$` is an attribute: `sigma` and `coefficients`, and for `lm` fits also
    `r_squared`, `adj_r_squared` and `fstatistic`. For an `aov` fit it is the ANOVA table.

    >>> round(summary(lm("Percent.Fat ~ Gender + Age", Fat)).r_squared, 4)
    0.7461
    """
    return require_fit(model, "summary").summary()


def coef(model: Fit | Summary) -> Any:
    """The coefficients as a Series, with NaN for aliased ones; for a summary, its table.

    >>> round(float(coef(lm("Percent.Fat ~ Gender + Age", Fat))["Age"]), 4)
    0.3392
    """
    return (model if isinstance(model, Summary) else require_fit(model, "coef")).coefficients


def fitted(model: Fit) -> pd.Series[float]:
    """The fitted values, under the data's index.

    >>> len(fitted(lm("Velocity ~ Load", Samara)))
    35
    """
    return require_fit(model, "fitted").fitted_values


def residuals(model: Fit, type: str = "response") -> pd.Series[float]:
    """The response less the fitted values. `resid` is the same function.

    With type="pearson" or "deviance", each is multiplied by the root of its weight.

    >>> round(float(residuals(lm("Percent.Fat ~ Gender + Age", Fat)).max()), 3)
    8.952
    """
    check_choice("type", type, ("response", "working", "pearson", "deviance"))
    fit = require_fit(model, "residuals")
    return fit.per_row(fit.weighted_residuals) if type in ("pearson", "deviance") else fit.residuals


resid = residuals


def predict(
    model: Fit,
    newdata: Any = None,
    *,
    interval: str | None = None,
    level: float = 0.95,
    se_fit: bool = False,
    weights: Any = None,
) -> Any:
    """Predictions for new rows, or for the fitted ones.

    The result is a Series, or a DataFrame with `fit` and, as asked, `lwr`, `upr` and `se_fit`.
    `interval` is "confidence" or "prediction". `weights` are the new rows' own, as R code or an
    array, for a prediction interval. A row with a missing value gives NaN.

    >>> m = lm("Percent.Fat ~ Gender + Age", Fat)
    >>> list(predict(m, {"Gender": ["F"], "Age": [40]}, interval="confidence"))
    ['fit', 'lwr', 'upr']
    """
    fit = require_fit(model, "predict")
    return fit.predict(newdata, interval=interval, level=level, se_fit=se_fit, weights=weights)


def formula(model: Fit) -> str:
    """The formula as R writes it, with "." written out.

    >>> formula(lm("Percent.Fat~.", Fat))
    'Percent.Fat ~ Age + Gender'
    """
    return require_fit(model, "formula").formula


def model_matrix(model: LinearFit) -> pd.DataFrame:
    """The design matrix, with R's column names.

    >>> list(model_matrix(lm("Velocity ~ Load + TreeF", Samara)))
    ['(Intercept)', 'Load', 'TreeF2', 'TreeF3']
    """
    fit = require_linear(model, "model_matrix")
    return pd.DataFrame(fit.model.design.matrix(), fit.frame.index, fit.names, copy=False)


def nobs(model: Fit) -> int:
    """The number of rows used, not counting any with weight 0.

    >>> nobs(lm("Velocity ~ Load", Samara))
    35
    """
    return require_fit(model, "nobs").frame.observations


def df_residual(model: Fit) -> int:
    """The residual degrees of freedom.

    >>> df_residual(lm("Velocity ~ Load", Samara))
    33
    """
    return require_fit(model, "df_residual").df_residual


def deviance(model: Fit) -> float:
    """The residual sum of squares, weighted if the fit is.

    >>> round(deviance(lm("Velocity ~ Load", Samara)), 5)
    0.21476
    """
    return require_fit(model, "deviance").rss


def sigma(model: Fit) -> float:
    """The residual standard error.

    >>> round(sigma(lm("Percent.Fat ~ Gender + Age", Fat)), 3)
    4.905
    """
    return require_fit(model, "sigma").sigma


def vcov(model: Fit, complete: bool = True) -> pd.DataFrame:
    """The covariance matrix of the coefficients. Aliased ones get NaN, or go if not `complete`.

    >>> round(float(vcov(lm("Percent.Fat ~ Gender + Age", Fat)).loc["Age", "Age"]) ** 0.5, 4)
    0.1196
    """
    fit = require_fit(model, "vcov")
    matrix = pd.DataFrame(fit.sigma**2 * fit.unscaled_covariance, fit.names, fit.names)
    kept = ~np.isnan(fit.estimates)
    return matrix if complete else matrix.loc[kept, kept]


def confint(
    model: Fit, parm: str | Sequence[str] | None = None, level: float = 0.95
) -> pd.DataFrame:
    """Confidence intervals for the coefficients named in `parm`, or for all.

    For an `nls` fit they are profile intervals, as in R.

    >>> list(confint(lm("Velocity ~ Load", Samara), level=0.9))
    ['5 %', '95 %']
    """
    fit = require_fit(model, "confint")
    check_probability("level", level, 0.95)
    which = list(range(len(fit.names)))
    if parm is not None:
        wanted = list(parm) if pd.api.types.is_list_like(parm) else [parm]
        if not all(name in fit.names for name in wanted):
            hint = " For the confidence level, write level=." if isinstance(parm, float) else ""
            raise RStyleError(f"parm must name coefficients among {quoted(fit.names)}.{hint}")
        which = [fit.names.index(str(name)) for name in wanted]
    percents = [50 * (1 - level), 50 * (1 + level)]
    if isinstance(fit, LinearFit):
        headers = [f"{text} %" for text in format_numbers(percents, 3, scientific=False)]
    else:
        headers = [f"{round(percent, 1):g}%" for percent in percents]
    return pd.DataFrame(
        fit.confidence_limits(which, level),
        labels(fit.names[j] for j in which),
        labels(headers),
        copy=False,
    )
