"""Whether the likelihoods of two `gls` fits can be compared, and tested."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ....formulae.arrays import Floats, Ints
from ....formulae.errors import ComparisonError
from ..linear.fit import LinearModel
from ..linear.nesting import terms_outside
from ..observations import match_observations
from .errors import Errors


def require_same_restriction(first: LinearModel, second: LinearModel, pair: str) -> None:
    """A restricted likelihood is that of the residuals, and depends even on the coding."""
    order = match_observations(second, first)
    if (
        first.rank != second.rank
        or terms_outside(first.columns, second.columns, order)
        or not math.isclose(first.log_determinant(), second.log_determinant(), abs_tol=1e-6)
    ):
        raise ComparisonError(
            f"{pair} differ in their terms or in the coding of them, so their restricted "
            "likelihoods (REML) cannot be compared. Refit each gls() fit by ML, as in "
            'update(m, method="ML").'
        )


def require_errors_nested(
    small: Errors, large: Errors, order: Ints | None, numbers: tuple[int, int]
) -> None:
    """`order` lines the smaller fit's rows up with the larger's."""
    rows = np.arange(small.length) if order is None else order
    if not _has_correlation(small, large, rows):
        what = "correlation"
    elif not _has_variances(small, large, rows):
        what = "variances"
    else:
        return
    raise ComparisonError(
        f"Models {min(numbers)} and {max(numbers)} are not nested, so a test between them has no "
        f"meaning: model {numbers[1]} cannot reproduce the {what} of model {numbers[0]}. Test each "
        "against a model that contains both, or compare them with AIC(m1, m2)."
    )


def _has_correlation(small: Errors, large: Errors, rows: Ints) -> bool:
    mine, theirs = small.correlation, large.correlation
    if mine is None or (mine.specification.is_fixed and not mine.specification.value):
        return theirs is None or bool(large.is_free[0]) or not theirs.specification.value
    if theirs is None or (small.is_free[0] and not large.is_free[0]):
        return False
    (before, gaps), (their_before, their_gaps) = mine.links[rows].T, theirs.links.T
    follows = gaps > 0
    if not np.array_equal(follows, their_gaps > 0) or not np.array_equal(
        before[follows], rows[their_before[follows].astype(np.intp)]
    ):
        return False
    if not large.is_free[0]:
        own = small.between(small.trials[0], gaps)[0]
        return np.allclose(own, large.between(large.trials[0], their_gaps)[0])
    ratios = gaps[follows] / their_gaps[follows]  # the unit of time does not matter
    return np.allclose(ratios, ratios[0])


def _has_variances(small: Errors, large: Errors, rows: Ints) -> bool:
    """Whether an arbitrary choice of the smaller fit's log sds is also open to the larger."""
    from scipy import sparse

    # Each fit has its own fitted values, but for this purpose they are one covariate.
    shared = {v.specification.function: v for v in large.variances if v.specification.uses_fitted}
    back = np.argsort(rows)
    variances = [
        replace(each, covariate=shared[each.specification.function].covariate[back])
        if each.specification.uses_fitted and each.specification.function in shared
        else each
        for each in small.variances
    ]
    arbitrary = np.random.default_rng(0).uniform(1, 2, len(small.is_free)) * small.scales
    chosen = np.where(small.is_free, arbitrary, small.trials[0])
    wanted: Floats = replace(small, variances=variances).log_sd(chosen, rows)
    wanted -= large.log_sd(np.where(large.is_free, 0, large.trials[0]))
    blocks = [
        sparse.csc_array((each.covariate * each.scale, (np.arange(large.length), each.group)))
        for each in large.variances
        if not each.specification.is_fixed
    ]
    columns = sparse.hstack([sparse.csc_array(np.ones((large.length, 1))), *blocks]).tocsr()
    products = (columns.T @ columns).toarray()
    for _ in range(2):  # the second pass removes the rounding error of the first
        wanted -= columns @ np.linalg.lstsq(products, columns.T @ wanted, rcond=None)[0]
    return bool(np.abs(wanted).max() < 1e-6)
