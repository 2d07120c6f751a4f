"""How far each term's variance is inflated by the other terms."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ...formulae.errors import DataError, listing, warn
from ..models.fit import AnyFit, require
from ..models.linear.fit import LinearModel
from ..results.frames import labels, named


def vif(model: AnyFit) -> pd.Series[float] | pd.DataFrame:
    """Variance inflation factors, as in R's car package.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    Series or DataFrame
        If a term has several columns, a table of generalised factors.

    See Also
    --------
    summary, Anova

    Examples
    --------
    >>> from rstyle.anova import lm, vif
    >>> from rstyle.datasets import load_samara
    >>> list(vif(lm("Velocity ~ Load + TreeF", load_samara())))
    ['GVIF', 'Df', 'GVIF^(1/(2*Df))']
    """
    fit = require(model, LinearModel, "vif")
    design, solution, first = fit.model.design, fit.solution, int(fit.model.terms.intercept)
    if len(solution.aliased):
        raise DataError(
            f"The inflation is infinite, because {listing(fit.names[j] for j in solution.aliased)} "
            "can be worked out from the other columns. Remove a term and fit again."
        )
    if len(design.terms) - first < 2:
        raise DataError("vif() needs a model with two terms or more.")
    if not first:
        warn("The model has no intercept, so its variance inflation factors may not be sensible.")
    found = inflation_factors(fit)
    inflation, df = (np.array(each) for each in zip(*found.values()))
    if df.max() == 1:
        return named(inflation, found)
    per_dimension = inflation ** (0.5 / df)
    return pd.DataFrame(
        {"GVIF": inflation, "Df": df, "GVIF^(1/(2*Df))": per_dimension}, labels(found)
    )


def inflation_factors(fit: LinearModel) -> dict[str, tuple[float, int]]:
    """Each term's generalised variance, over what it would be with no other term, and its df."""
    design, solution, first = fit.model.design, fit.solution, int(fit.model.terms.intercept)
    found = {}
    for term, columns in list(zip(design.terms, design.term_columns))[first:]:
        centred, spread = solution.r[first:, columns], solution.r_inverse[columns]
        logs = np.linalg.slogdet(centred.T @ centred)[1] + np.linalg.slogdet(spread @ spread.T)[1]
        found[term.label] = float(np.exp(logs)), len(columns)
    return found
