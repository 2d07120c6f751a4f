"""How far each term's variance is inflated by the other terms."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ...formulae.errors import DataError, listing, warn
from ..models.fit import AnyFit, require
from ..models.linear.fit import LinearModel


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
    labels, inflation, df = [], [], []
    for term, columns in list(zip(design.terms, design.term_columns))[first:]:
        # The term's generalised variance, over what it would be with no other term in the model.
        centred, spread = solution.r[first:, columns], solution.r_inverse[columns]
        logs = np.linalg.slogdet(centred.T @ centred)[1] + np.linalg.slogdet(spread @ spread.T)[1]
        labels.append(term.label)
        inflation.append(np.exp(logs))
        df.append(len(columns))
    if max(df) == 1:
        return pd.Series(inflation, labels)
    per_dimension = np.power(inflation, 0.5 / np.array(df))
    return pd.DataFrame({"GVIF": inflation, "Df": df, "GVIF^(1/(2*Df))": per_dimension}, labels)
