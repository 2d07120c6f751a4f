"""`coeftest`: the t test of each coefficient, under any covariance."""

from __future__ import annotations

import math
from dataclasses import replace

from ...formulae.options import number
from ..display.blocks import Title
from ..models.capabilities import Parametric
from ..models.covariance import Covariance, under_covariance
from ..models.fit import AnyFit, require
from ..results.layouts import StarredLayout
from ..results.table import Table


def coeftest(model: AnyFit, vcov: Covariance | None = None, df: float | None = None) -> Table:
    """The test of each coefficient against 0.

    Parameters
    ----------
    model : Fit
    vcov : DataFrame or function, optional
        Another covariance of the coefficients, such as `vcovHC(m)`, or just `vcovHC`.
    df : float, optional
        Other degrees of freedom, such as the number of clusters less 1. Infinity gives z tests.

    Returns
    -------
    Table

    See Also
    --------
    summary, confint, vcovHC, vcovCL, NeweyWest

    Examples
    --------
    >>> from rstyle.anova import coeftest, lm, vcovHC
    >>> from rstyle.datasets import load_samara
    >>> m = lm("Velocity ~ Load", load_samara())
    >>> round(coeftest(m, vcov=vcovHC(m))["Load", "t value"], 2)
    11.15
    """
    fit = require(model, Parametric, "coeftest")
    estimates, letter = under_covariance(fit, vcov), "t"
    if df is not None:
        letter = "z" if df == math.inf else "t"
        estimates = replace(estimates, df=df if letter == "z" else number("df", df, least=1))
    labels = ("Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)")
    shown = (fit.listed_coefficients if vcov is None else estimates.solution.kept).tolist()
    return Table(
        [estimates.names[at] for at in shown],
        [
            replace(column, values=tuple(column.values[at] for at in shown))
            for column in estimates.coefficient_columns(labels)
        ],
        heading=("", Title(f"{letter} test of coefficients:"), ""),
        footer=("",),
        layout=StarredLayout(blank="NA"),
    )
