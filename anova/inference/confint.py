"""`confint`: intervals for coefficients."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import overload

import numpy as np
import pandas as pd

from ...formulae.errors import RStyleError, quoted, suggestion
from ...formulae.options import probability
from ..display.fits import percent_labels
from ..models.capabilities import Parametric
from ..models.covariance import Covariance, under_covariance
from ..models.fit import AnyFit, require
from ..results.frames import labels
from .means.family import Adjust
from .means.result import Means, quantities_of


@overload
def confint(
    model: AnyFit,
    parm: str | Sequence[str] | None = ...,
    level: float | None = ...,
    *,
    vcov: Covariance | None = ...,
) -> pd.DataFrame: ...
@overload
def confint(model: Means, *, level: float | None = ..., adjust: Adjust | None = ...) -> Means: ...
def confint(
    model: AnyFit | Means,
    parm: str | Sequence[str] | None = None,
    level: float | None = None,
    *,
    vcov: Covariance | None = None,
    adjust: Adjust | None = None,
) -> pd.DataFrame | Means:
    """Confidence intervals for coefficients, or for marginal means and their contrasts.

    Parameters
    ----------
    model : Fit or Means
    parm : str or list of str, optional
        The coefficients' names. By default, all.
    level : float, optional
        The confidence level: 0.95, or the one that the means were made with.
    vcov : DataFrame or function, optional
        Another covariance of a fit's coefficients, such as `vcovHC(m)`, for t intervals.
    adjust : str, optional
        For means and contrasts, another adjustment than their own. See `contrast`.

    Returns
    -------
    DataFrame or Means
        The lower and upper limits. For an `nls` fit they are profile intervals, as in R.

    See Also
    --------
    coef, predict, tidy

    Examples
    --------
    >>> from rstyle.anova import confint, lm
    >>> from rstyle.datasets import load_samara
    >>> list(confint(lm("Velocity ~ Load", load_samara()), level=0.9))
    ['5 %', '95 %']
    """
    if isinstance(model, Means):
        if parm is not None or vcov is not None:
            raise RStyleError(
                "For means, confint() takes level= and adjust=. emmeans() takes vcov=."
            )
        shown = quantities_of(model, "confint").adjusted_by(adjust)
        level = shown.level if level is None else probability("level", level, 0.95)
        return Means(replace(shown, level=level, shows_intervals=True, shows_tests=False))
    fit = require(model, Parametric, "confint")
    if adjust is not None:
        raise RStyleError("adjust= is for the results of emmeans(), pairs() and contrast().")
    level = 0.95 if level is None else probability("level", level, 0.95)
    names = list(fit.estimates.names)
    which = list(range(len(names))) if parm is None else _positions(parm, names)
    if vcov is None:
        limits = fit.confidence_limits(which, level)
    else:
        ends = under_covariance(fit, vcov).coefficients.limits(level)
        limits = {label: end[which] for label, end in zip(percent_labels(level), ends)}
    rows = labels(names[at] for at in which)
    return pd.DataFrame(np.array(list(limits.values())).T, rows, labels(limits), copy=False)


def _positions(parm: str | Sequence[str], names: list[str]) -> list[int]:
    wanted = list(parm) if pd.api.types.is_list_like(parm) else [parm]
    for name in wanted:
        if name not in names:
            is_level = isinstance(name, float)
            hint = (
                " For the confidence level, write level=."
                if is_level
                else suggestion(str(name), names)
            )
            raise RStyleError(f"parm must name coefficients among {quoted(names)}.{hint}")
    return [names.index(str(name)) for name in wanted]
