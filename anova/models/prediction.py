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
from .capabilities import HasFittedValues, PredictsFromDesign, refusal
from .term_predictions import term_parts, terms_frame

Interval: TypeAlias = Literal["none", "confidence", "prediction"]
PredictionType: TypeAlias = Literal["response", "terms"]


def prediction(
    fit: HasFittedValues,
    newdata: NewRows | NewData | None,
    interval: Interval | None,
    level: float,
    se_fit: bool,
    weights: Weights | None,
    type: PredictionType = "response",
    terms: object = None,
) -> pd.Series[float] | pd.DataFrame:
    """What `predict` returns."""
    kind = choose("interval", interval, (*get_args(Interval), None)) or "none"
    level, se_fit = probability("level", level, 0.95), flag("se_fit", se_fit)
    if weights is not None and kind != "prediction":
        raise RStyleError(
            'weights are those of future observations, so they need interval="prediction".'
        )
    new = None if newdata is None else NewData.of(newdata, fit.frame.memory)
    given = None if weights is None else _read(weights, fit, new)
    kinds = ["fit", *(["lwr", "upr"] if kind != "none" else []), *(["se_fit"] if se_fit else [])]
    index = fit.frame.index if new is None else new.labels

    def columns(means: Combinations) -> dict[str, Floats]:
        limits = () if kind == "none" else limits_of(fit, new, means, kind, level, given)
        return dict(zip(kinds, (means.values, *limits, means.std_errors)))

    if choose("type", type, get_args(PredictionType)) == "terms":
        if not isinstance(fit, PredictsFromDesign):
            raise refusal(fit, PredictsFromDesign.requirement, "predict")
        parts, constant = term_parts(fit, new, terms, with_errors=len(kinds) > 1)
        return terms_frame({k: columns(part) for k, part in parts.items()}, kinds, index, constant)
    if terms is not None:
        raise RStyleError('terms picks some of the terms, so it needs type="terms".')
    if len(kinds) == 1:
        return per_row(fit.fitted if new is None else fit.predicted(new), index)
    numbers = np.array(list(columns(fit.predicted_with_errors(new)).values()))
    return pd.DataFrame(numbers.T, own_copy(index), labels(kinds), copy=False)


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
