"""`summary_lm`: the table of coefficients of any linear fit."""

from __future__ import annotations

from ....formulae.options import flag
from ..fit import AnyFit, require
from .fit import LinearModel
from .summary import LinearSummary


def summary_lm(model: AnyFit, *, correlation: bool = False) -> LinearSummary:
    """The summary that `lm` would give, for an `aov` fit, whose own is an ANOVA table.

    Parameters
    ----------
    model : Fit
    correlation : bool
        Whether to print the correlations of the estimates too.

    Returns
    -------
    LinearSummary

    See Also
    --------
    summary, coeftest

    Examples
    --------
    >>> from rstyle.anova import aov, summary_lm
    >>> from rstyle.datasets import load_dataset
    >>> m = aov("weight ~ group", load_dataset("PlantGrowth"))
    >>> round(summary_lm(m)["grouptrt2", "t value"], 3)
    1.772
    """
    fit = require(model, LinearModel, "summary_lm")
    result = LinearSummary(fit, fit.model.terms.intercept)
    return result.with_correlation() if flag("correlation", correlation) else result
