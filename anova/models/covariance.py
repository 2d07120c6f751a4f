"""Covariance matrices as users hold them, and the way from one back to `Estimates`."""

from __future__ import annotations

import base64
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.errors import ComparisonError, RStyleError, quoted
from ..results.estimates import Estimates
from ..results.frames import square
from .capabilities import Parametric
from .fit import Fit

Covariance: TypeAlias = pd.DataFrame | Floats | Callable[[Any], pd.DataFrame | Floats]

# Keys of a DataFrame's `attrs`. Their values are text, which pandas can copy, compare and save.
_OWNER, _NOISE = "rstyle.coefficients", "rstyle.noise"
_FROM_THIS_FIT = "Make it from the fit that it is passed with, as in vcov=vcovHC(m)."


def covariance_frame(estimates: Estimates, complete: bool) -> pd.DataFrame:
    """With `complete`, aliased coefficients keep their rows. The frame remembers its fit.

    It keeps the `noise` too, which has digits that the matrix loses if the design is collinear.
    """
    shown = np.arange(len(estimates.names)) if complete else estimates.solution.kept
    names = [estimates.names[at] for at in shown.tolist()]
    frame = square(estimates.covariance[np.ix_(shown, shown)], names)
    frame.attrs[_OWNER] = _packed(estimates.values)
    if (
        isinstance(estimates.noise, np.ndarray)
        and estimates.noise.shape == estimates.solution.r.shape
    ):
        frame.attrs[_NOISE] = _packed(estimates.noise)
    return frame


def under_covariance(fit: Parametric, vcov: object, own: Estimates | None = None) -> Estimates:
    """The fit's estimates, or `own`, under the covariance that a user gave as `vcov=`, if any."""
    if fit.estimates.df:
        fit.warn_if_perfect()
    if vcov is None:
        return own or fit.estimates
    estimates = fit.estimates
    if callable(estimates.df):
        raise RStyleError(f"vcov= cannot be used with {fit.description}, whose df rest on its own.")
    given = vcov(Fit(fit)) if callable(vcov) else vcov
    matrix, kept = _kept_part(given, estimates), estimates.solution.kept
    attrs = given.attrs if isinstance(given, pd.DataFrame) else {}
    if _OWNER in attrs and not _is_owner(estimates, _unpacked(attrs[_OWNER])):
        raise ComparisonError(
            "vcov comes from another fit: its coefficients have these names, but other values.",
            _FROM_THIS_FIT,
        )
    if _NOISE in attrs and (noise := _unpacked(attrs[_NOISE])).size == matrix.size:
        remembered = replace(estimates, noise=noise.reshape(matrix.shape))
        if np.array_equal(remembered.covariance[np.ix_(kept, kept)], matrix):  # it is unedited
            return remembered
    _check_is_covariance(matrix)
    return estimates.with_covariance(matrix)


def _kept_part(given: object, estimates: Estimates) -> Floats:
    names, kept = list(estimates.names), estimates.solution.kept
    needed = [names[at] for at in kept]
    if (
        not isinstance(given, pd.DataFrame | np.ndarray)
        or np.asarray(given).dtype.kind not in "fiu"
    ):
        raise RStyleError(f"vcov must be a matrix of numbers, such as vcovHC(m): got {given!r}.")
    if isinstance(given, pd.DataFrame):
        for axis in given.axes:
            if list(axis) not in (names, needed) and not (
                axis.is_unique and set(needed) <= set(axis) <= set(names)
            ):
                raise ComparisonError(
                    f"vcov comes from another model: it has {quoted(axis)}, and the fit has "
                    f"{quoted(needed)}.",
                    _FROM_THIS_FIT,
                )
        if any(list(axis) not in (names, needed) for axis in given.axes):
            given = given.loc[needed, needed]
    matrix = np.asarray(given, float)
    if matrix.shape == (len(names),) * 2:
        return np.asarray(matrix[np.ix_(kept, kept)])
    if matrix.shape != (len(kept),) * 2:
        raise ComparisonError(
            f"vcov must have a row and a column for each of the {len(kept)} coefficients.",
            _FROM_THIS_FIT,
        )
    return matrix


def _is_owner(estimates: Estimates, values: Floats) -> bool:
    if values.shape != estimates.values.shape:
        return False
    slack = 1e-6 * np.nan_to_num(estimates.coefficients.std_errors) + 1e-9 * np.abs(values)
    return not (np.abs(values - estimates.values) > slack).any()


def _check_is_covariance(matrix: Floats) -> None:
    if np.isfinite(matrix).all() and (matrix.diagonal() >= 0).all():
        errors = np.sqrt(np.where(matrix.diagonal(), matrix.diagonal(), 1))
        scaled = matrix / np.outer(errors, errors)
        if np.allclose(scaled, scaled.T, atol=1e-6) and (np.linalg.eigvalsh(scaled) > -1e-6).all():
            return
    raise RStyleError(
        "vcov is not a covariance matrix: it must be symmetric, with no missing value, and give "
        "no combination of the coefficients a negative variance.",
        "For crossed clusters, pass fix=True to vcovCL().",
    )


def _packed(numbers: Floats) -> str:
    return base64.b64encode(numbers.astype("<f8").tobytes()).decode()


def _unpacked(text: str) -> Floats:
    return np.frombuffer(base64.b64decode(text), "<f8")
