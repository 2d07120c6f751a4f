"""`inverse_predict`: reading a standard curve backwards."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints, Mask
from ...formulae.columns import check_length, is_table
from ...formulae.errors import DataError, ModelWarning, RStyleError, listing, plural, warn
from ...formulae.frame import NewData
from ...formulae.inputs import Data, Vector, Weights
from ...formulae.options import choose, probability
from ...formulae.parser import parse
from ...formulae.rows import read_weights
from ...formulae.syntax import Name
from ...formulae.values import Numbers, Value
from ..models.capabilities import HasFittedValues
from ..models.fit import AnyFit, require
from ..results.frames import labels, own_copy
from .inversion import Inversion, Noise, rows_at

InverseInterval: TypeAlias = Literal["prediction", "confidence"]

_ROWS_AT_ONCE = 500


def inverse_predict(
    model: AnyFit,
    y: float | Vector | Data,
    *,
    interval: InverseInterval = "prediction",
    level: float = 0.95,
    weights: Weights | None = None,
) -> pd.DataFrame:
    """The value of the predictor at which a fit gives each response, with its interval.

    The interval holds every value of the predictor, near the estimate, whose prediction interval
    holds the response. For a straight line, that is Fieller's interval.

    Parameters
    ----------
    model : Fit
        Linear or not.
    y : number, vector or table
        Values of the formula's left side, as `predict` gives them. Or a table with the response's
        own column, and with every other variable of the model but the one to be found.
    interval : {"prediction", "confidence"}
        "prediction" is for a measured response, which has noise of its own. "confidence" is for a
        stated mean, such as a half-way level.
    level : float
    weights : str or vector, optional
        Of the measured responses, as in `predict`: the mean of three readings has weight 3. Code
        may use the predictor, and the fit's own code, such as "1/x^2", is the default.

    Returns
    -------
    DataFrame
        The predictor's column, `lwr` and `upr`. NaN, with a warning, marks a response that the
        curve never gives or gives twice, and a side on which the data set no limit.

    See Also
    --------
    predict, nls

    Examples
    --------
    >>> from rstyle.anova import inverse_predict, lm
    >>> standards = {"conc": [0, 1, 2, 3, 4], "signal": [0.1, 2.0, 4.1, 5.9, 8.1]}
    >>> inverse_predict(lm("signal ~ conc", standards), 5).round(2)
       conc  lwr   upr
    1  2.48  2.3  2.66
    """
    fit = require(model, HasFittedValues, "inverse_predict")
    is_measured = choose("interval", interval, get_args(InverseInterval)) == "prediction"
    level = probability("level", level, 0.95)
    if weights is not None and not is_measured:
        raise RStyleError('weights are those of measurements, so they need interval="prediction".')
    new, targets = _read_responses(fit, y)
    predictor, others = _split_variables(fit, new)
    if predictor in ("lwr", "upr"):
        raise DataError(f"The result has a column {predictor} of its own.", "Rename the predictor.")
    noise = _noise_of(fit, new, predictor, others, weights) if is_measured else lambda x, rows: 0.0
    curve = Inversion(fit, predictor, others, targets, noise, level)
    table, is_ambiguous = np.full((3, len(new)), np.nan), np.zeros(len(new), bool)
    # The curve is followed far beyond the data, where it need not be defined.
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=ModelWarning):
        for first in range(0, len(new), _ROWS_AT_ONCE):
            rows = np.arange(first, min(first + _ROWS_AT_ONCE, len(new)))
            table[:, rows], is_ambiguous[rows] = curve.solve(rows)
    _warn(curve, table, is_ambiguous, new)
    return pd.DataFrame(table.T, own_copy(new.labels), labels([predictor, "lwr", "upr"]))


def _read_responses(fit: HasFittedValues, y: object) -> tuple[NewData, Floats]:
    if is_table(y):
        new = NewData(y, fit.frame.memory)  # type: ignore[arg-type]
        value = new.evaluate(fit.tree.operands[0])
    else:
        response = fit.tree.operands[0]
        name = response.name if isinstance(response, Name) else "(response)"
        table = y.to_frame(name) if isinstance(y, pd.Series) else {name: y}
        new = NewData(table, fit.frame.memory)
        value = new.read(new.table.raw(name), "y")
    if not isinstance(value, Numbers):
        raise DataError(f"y must be numbers: values of {fit.frame.response_label}.")
    return new, value.values


def _split_variables(fit: HasFittedValues, new: NewData) -> tuple[str, dict[str, Value]]:
    """The one variable that the new rows lack, and the values of the others."""
    used = {node.label for expression in fit.explanatory for node in expression.walk()}
    columns = [c for c in fit.frame.columns if c in used and c not in fit.frame.memory.derived]
    lacking = [label for label in columns if not new.table.find(label)]
    if len(lacking) != 1 and len(columns) != 1:
        raise DataError(
            f"inverse_predict() finds one variable, but the fit has {listing(columns) or 'none'}.",
            f"Pass a table with {fit.frame.response_label} and all of them but one."
            if columns
            else "",
        )
    (predictor,) = lacking or columns
    known = fit.frame.columns[predictor]
    in_factors = {node.label for label in fit.factors for node in parse(label).walk()}
    if (
        not isinstance(known, Numbers)
        or known.kind not in ("double", "integer")
        or predictor in in_factors
    ):
        raise DataError(
            f"inverse_predict() finds a number, but {predictor} is not a plain number here."
        )
    return predictor, {label: new.evaluate(parse(label)) for label in columns if label != predictor}


def _noise_of(
    fit: HasFittedValues,
    new: NewData,
    predictor: str,
    others: Mapping[str, Value],
    weights: Weights | None,
) -> Noise:
    """The variance of a measurement, whose weight may depend on the predictor that is sought."""
    code = fit.origin.weights if weights is None else weights
    names = {node.name for node in parse(code).names} if isinstance(code, str) else set()
    columns = names & set(fit.frame.memory.columns) - {predictor}
    if weights is None and isinstance(code, str) and all(map(new.table.find, columns)):
        weights = code
    if isinstance(weights, str) and predictor in names:
        known = {**others, **{name: new.evaluate(parse(name)) for name in columns}}

        def at(x: Floats, rows: Ints) -> Floats | float:
            here = rows_at(fit, known, predictor, x, rows)
            return fit.error_variances(here, read_weights(weights, here).values)

        return at
    given = None if weights is None else read_weights(weights, new)
    if given is not None:
        if len(given) != 1:
            check_length(given, len(new), "weights")
        if (given.values <= 0).any():
            raise DataError("Weights must be above 0.", "A weight is a precision: 1/variance.")
    variances = np.zeros(len(new)) + fit.error_variances(
        new, None if given is None else given.values
    )
    return lambda x, rows: variances[rows]


def _warn(curve: Inversion, table: Floats, is_ambiguous: Mask, new: NewData) -> None:
    estimates, name = table[0], curve.predictor
    is_given = np.all(
        [~value.missing() for value in (Numbers(curve.targets), *curve.others.values())], axis=0
    )
    slack = 1e-9 * (curve.high - curve.low)
    for there, words in (
        (
            is_ambiguous,
            f"the curve gives that response at more than one {name}, so the result is NaN",
        ),
        (
            np.isnan(estimates) & is_given & ~is_ambiguous,
            f"the curve never gives that {curve.fit.frame.response_label}, so the result is NaN",
        ),
        (
            (estimates < curve.low - slack) | (estimates > curve.high + slack),
            f"{name} lies outside the fitted range, {curve.low:g} to {curve.high:g}",
        ),
        (
            np.isfinite(estimates) & np.isnan(table[1:]).any(axis=0),
            f"the data set no limit on one side of {name}, so that end is NaN",
        ),
    ):
        if there.any():
            warn(
                f"In {plural(int(there.sum()), 'row')} ({listing(new.labels[there], 5)}), {words}."
            )
