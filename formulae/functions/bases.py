"""Functions that learn a basis from the training data: scale, poly, bs and ns."""

from __future__ import annotations

from itertools import product
from math import comb
from typing import Any

import numpy as np

from .. import limits
from ..arrays import Floats
from ..errors import DataError, FormulaError, warn
from ..operators import common_length, like
from ..polynomials import learn_polynomials
from ..values import Matrix, Numbers, Value, as_floats
from .registry import Context, State, r_function

_HIGHEST_DEGREE = 100


def _numbered(columns: Floats) -> Matrix:
    return Matrix(columns, tuple(str(j + 1) for j in range(columns.shape[1])))


def _check_size(rows: int, columns: int) -> None:
    if columns > limits.DESIGN_COLUMNS or rows * columns > limits.MATRIX_ENTRIES:
        raise FormulaError(
            f"This asks for {columns:,} columns, which is too many.", "Ask for fewer."
        )


@r_function("scale")
def scale(
    x: Value, center: Value | None = None, scale: Value | None = None, *, state: State
) -> Value:
    numbers = as_floats(x)
    if "spread" not in state:
        present = (~np.isnan(numbers)).sum(axis=0)
        state["shift"] = _chosen(center, np.nansum(numbers, axis=0) / present, 0.0)
        squares = np.nansum((numbers - state["shift"]) ** 2, axis=0)
        state["spread"] = _chosen(scale, np.sqrt(squares / np.maximum(present - 1, 1)), 1.0)
    return like(x, (numbers - state["shift"]) / state["spread"])


def _chosen(given: Value | None, if_true: Floats, if_false: float) -> Floats | float:
    if given is None:
        return if_true
    is_logical = isinstance(given, Numbers) and given.kind == "logical"
    if is_logical and as_floats(given).tolist() in ([0], [1]):
        return if_true if as_floats(given)[0] else if_false
    is_known = not is_logical and np.isfinite(as_floats(given)).all()
    if not is_known or as_floats(given).shape != np.atleast_1d(if_true).shape:
        raise FormulaError("center and scale must be TRUE, FALSE or one number for each column.")
    return as_floats(given)


@r_function("poly", "polym")
def poly(
    x: Value, *more: Floats, degree: int | None = None, raw: bool = False, state: State
) -> Value:
    variables = [*np.atleast_2d(as_floats(x).T), *more]
    if len(more) == 1 and state.setdefault("degree follows", len(more[0]) == 1):
        if degree is not None:
            raise FormulaError("poly() is given its degree twice.")
        degree = _checked_degree(variables.pop()[0])
    degree = 1 if degree is None else _checked_degree(degree)
    if len({len(variable) for variable in variables}) > 1:
        raise FormulaError("Name the options of poly(), as in poly(x, 2, raw = TRUE).")
    _check_size(common_length(variables), comb(len(variables) + degree, degree) - 1)
    bases = [_powers(v, degree, raw, state, str(j)) for j, v in enumerate(variables)]
    if len(bases) == 1:
        return _numbered(bases[0])
    degrees: list[tuple[int, ...]] = [()]
    for _ in bases:
        degrees = [(*d, k) for k, d in product(range(degree + 1), degrees) if sum(d) + k <= degree]
    columns = [np.prod([b[:, k - 1] for b, k in zip(bases, d) if k], axis=0) for d in degrees[1:]]
    return Matrix(np.column_stack(columns), tuple(".".join(map(str, d)) for d in degrees[1:]))


def _checked_degree(degree: float) -> int:
    if not 1 <= degree <= _HIGHEST_DEGREE or degree % 1:
        raise FormulaError(f"The degree must be a whole number from 1 to {_HIGHEST_DEGREE}.")
    return int(degree)


def _powers(x: Floats, degree: int, raw: bool, state: State, key: str) -> Floats:
    if raw:
        return np.array([x**power for power in range(1, degree + 1)]).T
    if key in state:
        return np.asarray(state[key].at(x))
    if not np.isfinite(x).all():
        raise DataError(
            "poly() cannot use missing or infinite values.",
            'Remove just those rows first, as in data.dropna(subset="x"), or add raw = TRUE.',
        )
    if len(np.unique(x[:1000])) <= degree and (distinct := len(np.unique(x))) <= degree:
        raise DataError(f"The degree must be less than the number of distinct values, {distinct}.")
    basis, state[key] = learn_polynomials(x, degree)
    return basis


@r_function("bs")
def bs(
    x: Floats,
    df: int | None = None,
    knots: Floats | None = None,
    degree: int = 3,
    intercept: bool = False,
    boundary_knots: Floats | None = None,
    *,
    state: State,
    context: Context,
) -> Value:
    _checked_degree(degree)
    if not state:
        state["knots"] = _all_knots(x, df, degree + intercept, knots, boundary_knots, degree)
    knots = state["knots"]
    if ((x < knots[0]) | (x > knots[-1])).any():
        warn(
            f"Some values lie beyond the boundary knots of {context.call.label}: it is unreliable "
            "there."
        )
    return _numbered(_b_splines(knots, degree)(x)[:, 1 - intercept :])


@r_function("ns")
def ns(
    x: Floats,
    df: int | None = None,
    knots: Floats | None = None,
    intercept: bool = False,
    boundary_knots: Floats | None = None,
    *,
    state: State,
) -> Value:
    if not state:
        state["knots"] = _all_knots(x, df, 1 + intercept, knots, boundary_knots, 3)
    knots = state["knots"]
    ends = knots[[0, -1]]
    # A natural spline goes on as a straight line beyond its ends, where it has no curvature.
    inside = np.clip(x, *ends)
    splines = _b_splines(knots, 3)
    basis = splines(inside)
    if (beyond := np.abs(x - inside) > 0).any():
        basis[beyond] += (x - inside)[beyond, None] * splines(inside[beyond], 1)
    curvature = splines(ends, 2)[:, 1 - intercept :]
    straight_ended = np.linalg.qr(curvature.T + 0.0, mode="complete")[0][:, 2:]
    return _numbered(np.einsum("ij,jk->ik", basis[:, 1 - intercept :], straight_ended, order="F"))


def _all_knots(
    x: Floats, df: int | None, least_df: int, knots: Floats | None, ends: Floats | None, degree: int
) -> Floats:
    """The interior knots, at quantiles unless given, between the repeated boundary knots."""
    x = x[~np.isnan(x)]
    if ends is None:
        ends = np.array([x.min(initial=np.inf), x.max(initial=-np.inf)])
    if len(ends) != 2 or not np.isfinite(ends).all() or ends[0] == ends[1]:
        raise DataError("A spline needs finite values that vary, between two boundary knots.")
    low, high = np.sort(ends)
    if df is not None and df < 1:
        raise FormulaError("df must be a whole number of 1 or more.")
    if knots is not None and df not in (None, len(knots) + least_df):
        raise FormulaError(
            f"These knots make {len(knots) + least_df} columns, but df is {df}.",
            "Give either knots or df.",
        )
    if knots is None:
        if df is not None and df < least_df:
            warn(f"df = {df} is too small for this spline, so {least_df} was used.")
        count = max((df or 0) - least_df, 0)
        _check_size(len(x), count)
        within = x[(x >= low) & (x <= high)]
        if not len(within):
            raise DataError("No values lie between the boundary knots.")
        knots = _moved_inside(np.quantile(within, np.arange(1, count + 1) / (count + 1)), low, high)
    if not ((knots >= low) & (knots <= high)).all():
        raise DataError(f"The knots must lie within the range of the data, {low:g} to {high:g}.")
    return np.concatenate([[low] * (degree + 1), np.sort(knots), [high] * (degree + 1)])


def _moved_inside(knots: Floats, low: float, high: float) -> Floats:
    """Tied data can put a quantile on the boundary. It moves an eighth of the way to the next."""
    for end, nearest in ((low, np.min), (high, np.max)):
        if (knots == end).any() and (knots != end).any():
            knots = np.where(knots == end, end + (nearest(knots[knots != end]) - end) / 8, knots)
    return knots


def _b_splines(knots: Floats, degree: int) -> Any:
    """A function of x, and of a derivative's order, with a column for each B-spline."""
    from scipy.interpolate import BSpline  # slow to import, and most formulas have no spline

    # Knots on a boundary add functions that are zero everywhere, which scipy does not evaluate.
    first = np.count_nonzero(knots == knots[0]) - degree - 1
    last = len(knots) - (np.count_nonzero(knots == knots[-1]) - degree - 1)
    coefficients = np.eye(len(knots) - degree - 1)[first : last - degree - 1]
    return BSpline.construct_fast(np.asarray(knots[first:last], float), coefficients, degree)
