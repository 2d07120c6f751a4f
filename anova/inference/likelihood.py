"""The normal likelihood of a fit, and the information criteria built on it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ...formulae.caller import Caller
from ...formulae.number_text import format_number
from ..models.fit import Fit, require_fit
from ..models.linear.fit import LinearFit, require_linear
from ..models.observations import match_observations


class LogLikelihood(float):
    """A number that also knows how many parameters (`df`) and rows (`nobs`) lie behind it."""

    df: int
    nobs: int

    def __repr__(self) -> str:
        return f"'log Lik.' {format_number(float(self))} (df={self.df})"


def _log(number: float) -> float:
    return math.log(number) if number > 0 else -math.inf


def logLik(model: Fit, REML: bool = False) -> LogLikelihood:
    """The log-likelihood under normal errors. Its `df` counts sigma too.

    >>> logLik(lm("Velocity ~ Load * TreeF", Samara))
    'log Lik.' 44.03532 (df=7)
    """
    fit = require_fit(model, "logLik")
    weights = fit.frame.weights
    n = fit.frame.observations - (fit.rank if REML else 0)
    value = -n / 2 * (math.log(2 * math.pi) + 1 + _log(fit.rss / max(n, 1)))
    if weights is not None:
        value += float(np.log(weights[weights > 0]).sum()) / 2
    if REML:
        value -= float(np.log(np.abs(require_linear(fit, "logLik").solution.r.diagonal())).sum())
    result = LogLikelihood(value)
    result.df, result.nobs = fit.rank + 1, n
    return result


def AIC(model: Fit, *others: Fit, k: float = 2) -> Any:
    """Akaike's criterion, -2 logLik + k df. Several fits give a table.

    The fits need not be nested, but must be of the same rows and response.

    >>> round(AIC(lm("Velocity ~ Load * TreeF", Samara)), 3)
    -74.071
    """
    return _criterion("AIC", (model, *others), lambda n: k)


def BIC(model: Fit, *others: Fit) -> Any:
    """Schwarz's criterion: `AIC` with k = log(n).

    >>> m1, m2 = lm("Velocity ~ Load", Samara), lm("Velocity ~ TreeF", Samara)
    >>> BIC(m1, m2)["df"].to_dict()
    {'m1': 3, 'm2': 4}
    """
    return _criterion("BIC", (model, *others), math.log)


def _criterion(
    name: str, fits: tuple[Fit, ...], penalty: Callable[[int], float]
) -> float | pd.DataFrame:
    likelihoods = [logLik(require_fit(fit, name)) for fit in fits]
    values = [-2 * each + penalty(each.nobs) * each.df for each in likelihoods]
    if len(fits) == 1:
        return values[0]
    for at in range(1, len(fits)):
        match_observations(fits[0], fits[at], (1, at + 1), same_weights=False)
    caller = Caller.capture()
    labels = [caller.name_of(fit, fit.formula) for fit in fits]
    return pd.DataFrame({"df": [each.df for each in likelihoods], name: values}, labels)


def selection_score(rss: float, rank: int, rows: int, scale: float, k: float) -> float:
    """AIC less its constant, or Mallows' Cp when the error variance `scale` is known."""
    return (rss / scale - rows if scale > 0 else rows * _log(rss / rows)) + k * rank


def extractAIC(model: LinearFit, scale: float = 0, k: float = 2) -> tuple[int, float]:
    """The number of coefficients, and the AIC that `drop1`, `add1` and `step` show.

    >>> extractAIC(lm("Velocity ~ Load", Samara))[0]
    2
    """
    fit = require_linear(model, "extractAIC")
    used_df = len(fit.frame) - fit.df_residual  # as in R, a row with weight 0 counts here
    return used_df, selection_score(fit.rss, used_df, len(fit.frame), scale, k)
