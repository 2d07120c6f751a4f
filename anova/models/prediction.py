"""Predictions with their intervals, for any fit that has fitted values."""

from __future__ import annotations

from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.columns import check_length
from ...formulae.errors import DataError, RStyleError
from ...formulae.frame import NewData
from ...formulae.inputs import NewRows, Weights
from ...formulae.options import choose, flag, probability
from ...formulae.rows import read_weights
from ..results.estimates import Combinations
from ..results.frames import labels, own_copy, per_row
from .capabilities import HasFittedValues

Interval: TypeAlias = Literal["none", "confidence", "prediction"]


def prediction(
    fit: HasFittedValues,
    newdata: NewRows | NewData | None,
    interval: Interval | None,
    level: float,
    se_fit: bool,
    weights: Weights | None,
) -> pd.Series[float] | pd.DataFrame:
    """What `predict` returns."""
    kind = choose("interval", interval, (*get_args(Interval), None)) or "none"
    level, se_fit = probability("level", level, 0.95), flag("se_fit", se_fit)
    if weights is not None and kind != "prediction":
        raise RStyleError(
            'weights are those of future observations, so they need interval="prediction".'
        )
    new = None if newdata is None else NewData.of(newdata, fit.frame.memory)
    if kind == "none" and not se_fit:
        if new is None:
            return per_row(fit.fitted, fit.frame.index)
        return per_row(fit.predicted(new), new.labels)
    means = fit.predicted_with_errors(new)
    columns = {"fit": means.values}
    if kind != "none":
        given = None if weights is None else _read(weights, fit, new)
        columns["lwr"], columns["upr"] = limits_of(fit, new, means, kind, level, given)
    if se_fit:
        columns["se_fit"] = means.std_errors
    index = own_copy(fit.frame.index if new is None else new.labels)
    return pd.DataFrame(np.array(list(columns.values())).T, index, labels(columns), copy=False)


def limits_of(
    fit: HasFittedValues,
    new: NewData | None,
    means: Combinations,
    kind: str,
    level: float,
    weights: Floats | None,
) -> tuple[Floats, Floats]:
    """The confidence limits of predicted means, or the limits of a future observation at each."""
    if kind == "prediction":
        variances = means.std_errors**2 + fit.error_variances(new, weights)
        means = Combinations(means.values, np.sqrt(variances), means.df)
    return means.limits(level)


def _read(weights: Weights, fit: HasFittedValues, new: NewData | None) -> Floats:
    rows = fit.frame.as_new_data() if new is None else new
    given = read_weights(weights, rows)
    if len(given) != 1:
        check_length(given, len(rows), "weights")
    if (given.values < 0).any():
        raise DataError("Weights cannot be negative. A weight is a precision: 1/variance.")
    return given.values
