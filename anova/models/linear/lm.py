"""`lm`: from a formula and data to a fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from ....formulae.caller import Caller
from ....formulae.errors import DataError, listing, plural, warn
from ....formulae.inputs import Contrasts, Data, Subset, Weights
from ..fit import Fit
from ..origin import Origin, Source
from .fit import TOLERANCE, LinearModel
from .summary import LinearSummary


def lm(
    formula: str,
    data: Data | None = None,
    *,
    subset: Subset | None = None,
    weights: Weights | None = None,
    contrasts: Contrasts | None = None,
    tol: float = TOLERANCE,
) -> Fit[LinearSummary]:
    """Fit a linear model by least squares.

    Parameters
    ----------
    formula : str
        R's formula, such as ``"y ~ x * g"``.
    data : data frame or dict, optional
        A pandas, polars or Arrow table, or a dict of columns. A name that is not one of its
        columns is looked for among your own variables.
    subset : str or mask, optional
        The rows to use: R code such as ``"x > 0"``, or a True or False for each row.
    weights : str or array, optional
        Each row's precision, as R code such as ``"1/x^2"`` or as numbers.
    contrasts : dict, optional
        For each factor named, a coding such as ``"contr.sum"``, or a matrix.
    tol : float
        A column is aliased when less than this share of its length is left after the columns
        before it.

    Returns
    -------
    Fit
        It keeps its own copy of the variables. Rows with a missing value are left out.

    See Also
    --------
    summary, anova, predict, update, aov, nls

    Examples
    --------
    >>> from rstyle.anova import coef, lm
    >>> from rstyle.datasets import load_fat
    >>> coef(lm("Percent.Fat ~ Gender + Age", data=load_fat())).round(4).to_dict()
    {'(Intercept)': 15.0708, 'GenderM': -9.7914, 'Age': 0.3392}
    """
    origin = Origin.of("lm", formula, Source(data, Caller.capture()), subset, weights, contrasts)
    return Fit(LinearModel.of(origin, tol))


def lm_on_common_rows(
    formulas: Sequence[str],
    data: Data,
    data_name: str,
    subset: Subset | None,
    weights: Weights | None,
) -> list[Fit[LinearSummary]]:
    """Every formula, on the rows that are complete for all of them, with no caller's variables."""
    origins = (Origin.of("lm", text, Source(data, Caller()), subset, weights) for text in formulas)
    fits = [LinearModel.of(replace(origin, data_name=data_name)) for origin in origins]
    if any(fit.frame.omitted for fit in fits):
        common = reduce(np.intersect1d, (fit.frame.positions for fit in fits))
        if not len(common):
            raise DataError(
                "No row is complete for all the formulas. Leave out the emptiest variable."
            )
        frames = [fit.frame.on_rows(np.isin(fit.frame.positions, common)) for fit in fits]
        fits = [
            fit if frame is fit.frame else fit.refit_on(fit.model.terms, frame)
            for fit, frame in zip(fits, frames)
        ]
        causes = dict.fromkeys(label for frame in frames for label in frame.missing)
        warn(
            f"{plural(frames[0].omitted, 'row')} dropped, for missing "
            f"{listing(causes, last='or') or 'values'}. "
            f"{'Every' if len(frames) > 1 else 'The'} model uses the other {len(frames[0]):,}."
        )
    return [Fit(fit) for fit in fits]
