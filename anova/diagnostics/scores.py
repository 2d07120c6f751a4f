"""Each row's pull on a fit's effects, from which every robust covariance is built.

The effects are Q'y, so their error is the sum of the scores q_i e_i, where q_i is a row of Q and
e_i a weighted error. A robust covariance estimates the variance of that sum from the residuals.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints
from ...formulae.errors import DataError, quoted, rows_named, warn
from ...formulae.inputs import Vector
from ...formulae.values import Factor, Numbers, as_vector
from ..models.covariance import covariance_frame
from ..models.fit import AnyFit, require
from ..models.least_squares import LeastSquares
from ..results.estimates import Estimates

_CANCELLED = 1e-7  # as a share of the usual standard error


def fit_with_noise(model: AnyFit, function: str) -> LeastSquares:
    fit = require(model, LeastSquares, function)
    fit.require_noise()
    if not fit.rank:
        raise DataError("The model has no coefficients, so it has no covariance.")
    fit.warn_if_perfect()
    return fit


def scores(fit: LeastSquares, rows: Ints) -> Iterator[tuple[slice, Floats]]:
    """The scores of these rows, in their order, a block at a time."""
    pull = (fit.residuals if fit.frame.weights is None else fit.residuals * fit.frame.weights)[rows]
    for stretch, block in fit.slopes_at(rows):
        q = fit.solution.rotate(block, overwrite=True)
        yield stretch, np.multiply(q, pull[stretch, None], out=q)


def counted_rows(fit: LeastSquares) -> Ints:
    """A row of weight 0 is no observation, so it is in no cluster and takes up no time."""
    return np.arange(len(fit.frame))[fit.frame.counted]


def row_variable(fit: LeastSquares, given: str | Vector, name: str) -> Numbers | Factor:
    """A cluster or a time for each of `counted_rows`."""
    rows = counted_rows(fit)
    value = as_vector(fit.origin.on_fit_rows(given, fit.frame, name)).take(rows)
    if (missing := value.missing()).any():
        raise DataError(
            f"{name} is missing in {rows_named(fit.frame.index[rows[missing]])}.",
            "Fill it in, or fit the model without those rows.",
        )
    return value


def with_noise(fit: LeastSquares, noise: Floats) -> pd.DataFrame:
    """The covariance of the coefficients, if that of the effects is `noise @ noise.T`."""
    robust = replace(fit.estimates, noise=noise)
    if not fit.is_perfect:
        _check_errors_remain(robust, fit.estimates)
    return covariance_frame(robust, complete=False)


def _check_errors_remain(robust: Estimates, usual: Estimates) -> None:
    """Scores that cancel leave standard errors of rounding noise, and p-values of 0."""
    is_lost = robust.coefficients.std_errors < _CANCELLED * usual.coefficients.std_errors
    if not is_lost.any():
        return
    lost = [usual.names[at] for at in np.flatnonzero(is_lost).tolist()]
    cause = (
        f"The robust standard error of {quoted(lost)} is 0 but for rounding, so no test of it "
        "has a meaning. That happens when a group of the model is a single cluster, or has "
        "equal responses."
    )
    cure = "Each group needs several independent rows or clusters that differ."
    if len(lost) == usual.solution.rank:
        raise DataError(cause, cure)
    warn(f"{cause} {cure}")
