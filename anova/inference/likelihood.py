"""The normal likelihood of a fit, and the information criteria built on it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import overload

import pandas as pd

from ...formulae.caller import Caller
from ...formulae.number_text import format_number
from ...formulae.options import flag, number
from ..models.capabilities import HasLikelihood
from ..models.fit import AnyFit, require
from ..models.observations import match_observations


class LogLikelihood(float):
    """A number that also knows how many parameters (`df`) and rows (`nobs`) lie behind it.

    Examples
    --------
    >>> from rstyle.anova import lm, logLik
    >>> from rstyle.datasets import load_samara
    >>> logLik(lm("Velocity ~ Load", load_samara())).df
    3
    """

    df: int
    nobs: int

    def __repr__(self) -> str:
        return f"'log Lik.' {format_number(float(self))} (df={self.df})"


def logLik(model: AnyFit, REML: bool | None = None) -> LogLikelihood:
    """The log-likelihood under normal errors.

    Parameters
    ----------
    model : Fit
    REML : bool, optional
        Whether it is the restricted likelihood. By default, it is the one that the fit maximised.

    Returns
    -------
    LogLikelihood
        A float with `df`, which counts sigma too, and `nobs`.

    See Also
    --------
    AIC, BIC

    Examples
    --------
    >>> from rstyle.anova import lm, logLik
    >>> from rstyle.datasets import load_samara
    >>> logLik(lm("Velocity ~ Load * TreeF", load_samara()))
    'log Lik.' 44.03532 (df=7)
    """
    fit = require(model, HasLikelihood, "logLik")
    value, df, nobs = fit.log_likelihood(None if REML is None else flag("REML", REML))
    result = LogLikelihood(value)
    result.df, result.nobs = df, nobs
    return result


@overload
def AIC(model: AnyFit, *, k: float = ...) -> float: ...
@overload
def AIC(model: AnyFit, other: AnyFit, /, *others: AnyFit, k: float = ...) -> pd.DataFrame: ...
def AIC(model: AnyFit, *others: AnyFit, k: float = 2) -> float | pd.DataFrame:
    """Akaike's criterion, -2 logLik + k df. Smaller is better.

    Parameters
    ----------
    model, *others : Fit
        They need not be nested, but must be of the same rows and response.
    k : float
        The penalty for each parameter.

    Returns
    -------
    float, or a DataFrame for several fits

    See Also
    --------
    BIC, logLik, extractAIC, step

    Examples
    --------
    >>> from rstyle.anova import AIC, lm
    >>> from rstyle.datasets import load_samara
    >>> round(AIC(lm("Velocity ~ Load * TreeF", load_samara())), 3)
    -74.071
    """
    penalty = number("k", k, least=0)
    return _criterion("AIC", (model, *others), lambda n: penalty)


@overload
def BIC(model: AnyFit) -> float: ...
@overload
def BIC(model: AnyFit, other: AnyFit, /, *others: AnyFit) -> pd.DataFrame: ...
def BIC(model: AnyFit, *others: AnyFit) -> float | pd.DataFrame:
    """Schwarz's criterion: `AIC` with k = log(n).

    Parameters
    ----------
    model, *others : Fit
        They need not be nested, but must be of the same rows and response.

    Returns
    -------
    float, or a DataFrame for several fits

    See Also
    --------
    AIC, logLik

    Examples
    --------
    >>> from rstyle.anova import BIC, lm
    >>> from rstyle.datasets import load_samara
    >>> Samara = load_samara()
    >>> m1, m2 = lm("Velocity ~ Load", Samara), lm("Velocity ~ Load + TreeF", Samara)
    >>> BIC(m1, m2)["df"].to_dict()
    {'m1': 3, 'm2': 5}
    """
    return _criterion("BIC", (model, *others), math.log)


def _criterion(
    name: str, given: tuple[AnyFit, ...], penalty: Callable[[int], float]
) -> float | pd.DataFrame:
    fits = [require(fit, HasLikelihood, name) for fit in given]
    likelihoods = [fit.log_likelihood(None) for fit in fits]
    values = [each.criterion(penalty(each.observations)) for each in likelihoods]
    if len(fits) == 1:
        return values[0]
    for at, fit in enumerate(fits[1:], 2):
        match_observations(fits[0], fit, (1, at), same_weights=False)
        fits[0].require_comparable_likelihood(fit, f"Models 1 and {at}")
        fit.require_comparable_likelihood(fits[0], f"Models 1 and {at}")
    caller = Caller.capture()
    labels = [caller.name_of(fit, fit.formula) for fit in given]
    return pd.DataFrame({"df": [each.parameters for each in likelihoods], name: values}, labels)
