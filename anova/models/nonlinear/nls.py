"""`nls`: from a formula, data and any start values to a fitted curve."""

from __future__ import annotations

from ....formulae.caller import Caller
from ....formulae.inputs import Data, Subset, Weights
from ..fit import Fit
from ..origin import Source
from .fit import CurveModel, CurveSummary
from .parameters import Bounds, Starts


def nls(
    formula: str,
    data: Data | None = None,
    start: Starts | None = None,
    *,
    subset: Subset | None = None,
    weights: Weights | None = None,
    lower: Bounds | None = None,
    upper: Bounds | None = None,
) -> Fit[CurveSummary]:
    """Fit a curve by least squares.

    Parameters
    ----------
    formula : str
        Its right side is arithmetic in columns and parameters, or one of R's self-starters, such
        as `SSlogis(x, Asym, xmid, scal)`. `Vm[state]` is a parameter with a value for each group.
    data : table, optional
    start : dict, optional
        A first guess for each parameter, or None to have one found by a global search. For
        `Vm[state]`: one number for all the groups, a dict by level, or a list. A self-starter
        needs no `start`.
    subset, weights : str or vector, optional
        As in `lm`.
    lower, upper : dict or list, optional
        Bounds by name, or in the order of `start`.

    Returns
    -------
    Fit
        A fit that does not converge, or whose parameters the data cannot determine, raises
        ConvergenceError.

    See Also
    --------
    summary, confint, anova, inverse_predict, compare_models

    Examples
    --------
    >>> from rstyle.anova import coef, nls
    >>> decay = {"t": [0, 1, 2, 3], "y": [8, 4, 2, 1]}
    >>> coef(nls("y ~ A * exp(-k * t)", decay, {"A": None, "k": None})).round(6).to_dict()
    {'A': 8.0, 'k': 0.693147}
    """
    source = Source(data, Caller.capture())
    return Fit(CurveModel.of(formula, source, subset, weights, start, lower, upper))
