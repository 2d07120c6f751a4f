"""`confint`: intervals for coefficients."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...formulae.errors import RStyleError, quoted, suggestion
from ...formulae.options import probability
from ..models.capabilities import Parametric
from ..models.fit import AnyFit, require
from ..results.frames import labels


def confint(
    model: AnyFit, parm: str | Sequence[str] | None = None, level: float = 0.95
) -> pd.DataFrame:
    """Confidence intervals for coefficients.

    Parameters
    ----------
    model : Fit
    parm : str or list of str, optional
        The coefficients' names. By default, all.
    level : float
        The confidence level.

    Returns
    -------
    DataFrame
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
    fit = require(model, Parametric, "confint")
    names = list(fit.estimates.names)
    which = list(range(len(names))) if parm is None else _positions(parm, names)
    limits = fit.confidence_limits(which, probability("level", level, 0.95))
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
