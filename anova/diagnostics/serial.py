"""Whether neighbouring residuals are alike: `dwtest` and `runs_test`."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from ...formulae.arrays import Floats, Ints
from ...formulae.errors import ComparisonError, DataError, rows_named
from ...formulae.inputs import Vector
from ...formulae.options import flag
from ...formulae.values import Factor, Numbers, as_vector
from ..inference.classical.alternatives import Alternative, p_value, read_alternative, sentence
from ..inference.classical.samples import name_of, read_residuals
from ..models.fit import AnyFit, require
from ..models.linear.fit import LinearModel
from ..numerics.quadratic_form import chance_below_zero
from ..results.single_test import TestResult

_APPROXIMATE_FROM, _MOST_EXACT = 100, 4000


def times_of(fit: LinearModel, given: str | Vector, option: str) -> Floats:
    """When each of a fit's rows was observed. As in R, code may start with "~"."""
    code = given.strip().removeprefix("~") if isinstance(given, str) else given
    value = as_vector(fit.origin.on_fit_rows(code, fit.frame, option))
    if isinstance(value, Factor):
        if value.kind != "ordered":
            raise DataError(
                f"{option} must hold numbers or dates, because text has no order in time.",
                "For dates written as text, put as.Date() round the column.",
            )
        value = Numbers(value.lookup(np.arange(len(value.levels), dtype=float)))
    rows = fit.frame.counted
    if (unknown := value.missing()[rows]).any():
        raise DataError(
            f"{option} is missing in {rows_named(fit.frame.index[rows][unknown])}.",
            "Fill it in, or fit the model without those rows.",
        )
    return value.values


def in_time_order(fit: LinearModel, times: Floats | None) -> Ints:
    """The positions of the rows that count, earliest first."""
    rows = np.arange(len(fit.frame))[fit.frame.counted]
    return rows if times is None else rows[np.argsort(times[rows], kind="stable")]


def dwtest(
    model: AnyFit,
    order_by: str | Vector | None = None,
    alternative: Alternative = "greater",
    *,
    exact: bool | None = None,
) -> TestResult:
    """The Durbin-Watson test of autocorrelation in a linear model's residuals.

    Parameters
    ----------
    model : Fit
    order_by : str or vector, optional
        The time of each row. By default, the rows are in order.
    alternative : {"greater", "two.sided", "less"}
        Of the autocorrelation, against 0.
    exact : bool, optional
        By default, as in R, the p is exact below 100 rows and a normal approximation from there on.
        It can be exact for up to 4,000.

    Returns
    -------
    TestResult

    See Also
    --------
    acf, Box_test, runs_test, check_model

    Examples
    --------
    >>> from rstyle.anova import dwtest, lm
    >>> from rstyle.datasets import load_dataset
    >>> round(dwtest(lm("dist ~ speed", load_dataset("cars"))).p_value, 5)
    0.09522
    """
    fit, side = require(model, LinearModel, "dwtest"), read_alternative(alternative)
    order = in_time_order(fit, None if order_by is None else times_of(fit, order_by, "order_by"))
    statistic, p = durbin_watson(fit, order, side, None if exact is None else flag("exact", exact))
    return TestResult(
        method="Durbin-Watson test",
        data_name=name_of(model, fit.formula),
        statistic_name="DW",
        statistic=statistic,
        p_value=p,
        alternative=sentence("autocorrelation", side, "0").replace("not equal to", "not"),
    )


def durbin_watson(
    fit: LinearModel, order: Ints, side: Alternative, exact: bool | None = None
) -> tuple[float, float]:
    """With A the matrix that sums squared steps, the statistic is e'Ae / e'e."""
    fit.require_residuals()
    if fit.df_residual < 2:
        raise ComparisonError("With 1 residual df, the model alone fixes the residuals' pattern.")
    if exact and len(order) > _MOST_EXACT:
        raise DataError(
            f"The exact p takes at most {_MOST_EXACT:,} rows.",
            "Leave out exact=True: with so many, the approximation is close.",
        )
    residuals = fit.scaled_residuals[order]
    statistic = float(np.square(np.diff(residuals)).sum() / (residuals @ residuals))
    if exact or (exact is None and len(order) < _APPROXIMATE_FROM):
        q = np.concatenate([np.empty((0, fit.rank)), *_q_in_order(fit, order)])
        steps = np.diff(np.eye(len(q)) - q @ q.T, axis=0)
        weights = np.linalg.eigvalsh(steps.T @ steps)[fit.rank :] - statistic
        low, high = chance_below_zero(weights), chance_below_zero(-weights)
    else:
        mean, variance = _moments(fit, order)
        z = (statistic - mean) / math.sqrt(variance)
        low, high = special.ndtr(z), special.ndtr(-z)
    return statistic, float(p_value(high, low, side))  # a low statistic is a high correlation


def _q_in_order(fit: LinearModel, order: Ints) -> Iterator[Floats]:
    weights = fit.frame.weights
    for rows, block in fit.model.design.reordered(order).blocks():
        q = fit.solution.rotate(block, overwrite=True)
        yield q if weights is None else q * np.sqrt(weights[order[rows], None])


def _moments(fit: LinearModel, order: Ints) -> tuple[float, float]:
    """The statistic's mean and variance with independent errors (Durbin and Watson, 1950)."""
    qaq, squared_aq = np.zeros((fit.rank, fit.rank)), 0.0
    last_row: Floats | None = None
    last_step: Floats = np.zeros((1, fit.rank))
    for q in _q_in_order(fit, order):
        steps = np.diff(q, axis=0, prepend=q[:1] if last_row is None else last_row)
        qaq += steps.T @ steps
        squared_aq += float(np.square(np.diff(steps, axis=0, prepend=last_step)).sum())
        last_row, last_step = q[-1:], steps[-1:]
    squared_aq += float(np.square(last_step).sum())
    n, df = len(order), fit.df_residual
    trace = 2 * (n - 1) - qaq.trace()
    trace_of_square = 2 * (3 * n - 4) - 2 * squared_aq + np.square(qaq).sum()
    return trace / df, 2 * (trace_of_square - trace**2 / df) / (df * (df + 2))


def runs_test(
    x: Vector | AnyFit, alternative: Alternative = "two.sided", *, exact: bool = True
) -> TestResult:
    """The runs test of whether values above the median come in random order.

    Parameters
    ----------
    x : vector or Fit
        A series in time order, or a fit whose rows are in time order.
    alternative : {"two.sided", "less", "greater"}
        "less" is too few runs, as when neighbours are alike.
    exact : bool
        Whether the p is exact, or a normal approximation.

    Returns
    -------
    TestResult

    See Also
    --------
    dwtest, acf

    Examples
    --------
    >>> from rstyle.anova import runs_test
    >>> round(runs_test([1, 2, 3, 4, 5, 6, 7, 8]).p_value, 4)  # 4 of the 70 orders are so extreme
    0.0571
    """
    sample, side = read_residuals(x, "runs_test", in_order=True), read_alternative(alternative)
    values = sample.require(3, "runs_test")
    is_above = values > np.median(values)
    if not is_above.any():  # most values are the largest, as with a series of 0 and 1
        is_above = values == values.max()
    above, n = int(is_above.sum()), len(values)
    runs = 1 + int(np.count_nonzero(np.diff(is_above)))
    if flag("exact", exact):
        chances = _chances_of_runs(above, n - above)
        name, statistic = "Runs", float(runs)
        p = p_value(chances[: runs - 1].sum(), chances[runs - 2 :].sum(), side)
    else:
        mean = 1 + 2 * above * (n - above) / n
        name, statistic = (
            "Standard Normal",
            (runs - mean) / math.sqrt((mean - 1) * (mean - 2) / (n - 1)),
        )
        p = p_value(special.ndtr(statistic), special.ndtr(-statistic), side)
    return TestResult(
        method="Exact Runs Test" if exact else "Runs Test",
        data_name=sample.name,
        statistic_name=name,
        statistic=statistic,
        p_value=min(float(p), 1),
        alternative=side,
    )


def _chances_of_runs(above: int, below: int) -> Floats:
    """Of 2, 3, ... runs, when every order is equally likely."""
    runs = np.arange(2, 2 * min(above, below) + 2)

    def log_splits(count: int, parts: Ints) -> Floats:
        """The log of the number of ways to cut a row of values into so many runs."""
        logs = special.gammaln(count) - special.gammaln(parts) - special.gammaln(count - parts + 1)
        return np.where(parts <= count, logs, -np.inf)

    fewer, more = runs // 2, (runs + 1) // 2
    ways = np.logaddexp(
        log_splits(above, fewer) + log_splits(below, more),
        log_splits(above, more) + log_splits(below, fewer),
    )
    return np.asarray(special.softmax(ways))
