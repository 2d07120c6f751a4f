"""`gls`: from a formula, data and a structure for the errors to a fit."""

from __future__ import annotations

from typing import Literal

from ....formulae.caller import Caller
from ....formulae.inputs import Contrasts, Data, Subset
from ..fit import Fit
from ..origin import Origin, Source
from .fit import GlsModel
from .summary import GlsSummary


def gls(
    formula: str,
    data: Data | None = None,
    *,
    correlation: str | None = None,
    weights: str | None = None,
    subset: Subset | None = None,
    method: Literal["REML", "ML"] = "REML",
    contrasts: Contrasts | None = None,
) -> Fit[GlsSummary]:
    """Fit a linear model whose errors are correlated in time, or differ in variance.

    Parameters
    ----------
    formula, data, subset, contrasts
        As in `lm`.
    correlation : str, optional
        R code: ``"corAR1(form = ~ time | series)"``, or `corCAR1` for times that are not whole
        steps apart. Rows may be in any order, and times may have gaps. Without a time, the rows
        of each series are taken to be in order.
    weights : str, optional
        R code: ``"varIdent(form = ~ 1 | g)"`` for a variance in each group, or
        ``"varPower(form = ~ x)"`` for a standard deviation that is a power of x. There are also
        `varExp`, `varFixed` and, for a product of several, `varComb`.
    method : {"REML", "ML"}
        The likelihood to maximise. Only ML can compare fits that differ in their terms.

    Returns
    -------
    Fit
        Rows that lack any variable, of the formula or of the errors, are left out.

    See Also
    --------
    intervals, anova, residuals, lm

    Examples
    --------
    >>> from rstyle.anova import gls, summary
    >>> from rstyle.datasets import load_dataset
    >>> longley = load_dataset("longley")
    >>> m = gls("Employed ~ GNP + Population", longley, correlation="corAR1(form = ~ Year)")
    >>> round(summary(m).phi, 4)
    0.6442
    """
    code = {"correlation": correlation} if isinstance(correlation, str) else {}
    source = Source(data, Caller.capture())
    origin = Origin.of("gls", formula, source, subset, weights, contrasts, code)
    return Fit(GlsModel.of(origin, correlation, method))
