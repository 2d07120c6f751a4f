"""Confidence and prediction intervals round predictions, for either kind of fit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.columns import check_length
from ...formulae.errors import DataError, RStyleError, check_probability, warn
from ...formulae.frame import NewData
from ...formulae.rows import read_weights
from ..numerics.distributions import t_quantile

if TYPE_CHECKING:
    from .fit import Fit


def interval_kind(interval: str | None, level: float) -> str | None:
    """The kind of interval, or None for none. As in R, the start of the word is enough."""
    check_probability("level", level, 0.95)
    if interval is None or interval == "none":
        return None
    for kind in ("confidence", "prediction"):
        if isinstance(interval, str) and interval and kind.startswith(interval):
            return kind
    raise RStyleError(f'interval must be "confidence", "prediction" or None: got {interval!r}.')


def prediction_table(
    fit: Fit,
    new: NewData | None,
    predicted: Floats,
    variances: Floats | None,
    kind: str | None,
    level: float,
    se_fit: bool,
    weights: Any,
) -> pd.Series[float] | pd.DataFrame:
    """What `predict` returns. `variances` are those of the predictions, over sigma squared."""
    index = fit.frame.index if new is None else new.labels
    if variances is None:
        return pd.Series(predicted, index)
    columns = {"fit": predicted}
    if kind:
        noise = _noise(fit, new, weights) if kind == "prediction" else 0.0
        margin = t_quantile(level, fit.df_residual) * fit.sigma * np.sqrt(variances + noise)
        columns |= {"lwr": predicted - margin, "upr": predicted + margin}
    if se_fit:
        columns["se_fit"] = fit.sigma * np.sqrt(variances)
    return pd.DataFrame(columns, index)


def _noise(fit: Fit, new: NewData | None, weights: Any) -> Floats | float:
    """The variance of each future observation, over sigma squared."""
    if weights is not None:
        rows = fit.frame.as_new_data() if new is None else new
        given = read_weights(weights, rows)
        if len(given) != 1:
            check_length(given, len(rows), "weights")
        if (given.values < 0).any():
            raise DataError("Weights cannot be negative. A weight is a precision: 1/variance.")
        precision = given.values
    elif fit.frame.weights is None:
        return 1.0
    elif new is None:
        precision = fit.frame.weights
    else:
        warn("The fit is weighted, but the new rows were taken to have weight 1. Pass weights=.")
        return 1.0
    with np.errstate(divide="ignore"):
        return 1 / precision
