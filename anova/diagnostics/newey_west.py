"""`NeweyWest`: a covariance that allows errors near each other in time to be alike.

The method is that of Newey and West (1987), with their (1994) choice of lag, and the prewhitening
of Andrews and Monahan (1992).
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints
from ...formulae.errors import DataError, rows_named, warn
from ...formulae.inputs import Vector
from ...formulae.options import flag, whole_number
from ...formulae.values import Factor, as_factor
from ..models.capabilities import HasDesign
from ..models.fit import AnyFit
from ..models.least_squares import LeastSquares
from ..results.estimates import root_of
from .scores import counted_rows, fit_with_noise, row_variable, scores, with_noise


def NeweyWest(
    model: AnyFit,
    lag: int | None = None,
    order_by: str | Vector | None = None,
    *,
    prewhite: bool = True,
    adjust: bool = False,
) -> pd.DataFrame:
    """A covariance of the coefficients that allows autocorrelation and unequal variances.

    Parameters
    ----------
    model : Fit
    lag : int, optional
        How many rows apart two errors can be and still count as alike. By default it is chosen
        from the residuals.
    order_by : str or vector, optional
        The time of each row, as in "~ year". It only sorts the rows: a gap in time counts as one
        step. By default, the rows are in order of time.
    prewhite : bool
        Whether to take out a first-order autoregression first, and allow for it afterwards.
    adjust : bool
        Whether to multiply by n/df.

    Returns
    -------
    DataFrame
        Pass it as `vcov=`.

    See Also
    --------
    coeftest, vcovHC, vcovCL

    Examples
    --------
    >>> from rstyle.anova import NeweyWest, lm
    >>> from rstyle.datasets import load_dataset
    >>> m = lm("Employed ~ Population", load_dataset("longley"))
    >>> round(float(NeweyWest(m, lag=2, order_by="~ Year").iloc[1, 1]), 6)
    0.00183
    """
    fit = fit_with_noise(model, "NeweyWest")
    rows, prewhite = _in_order(fit, order_by), flag("prewhite", prewhite)
    scale = len(rows) / fit.df_residual if flag("adjust", adjust) else 1
    if lag is not None:
        lag = whole_number("lag", lag, 0, len(rows) - 1)
    carried = _autoregression(fit, rows) if prewhite else None

    def series() -> Iterator[Floats]:
        if carried is None:
            return (block for _, block in scores(fit, rows))
        return (now - before @ carried for before, now in _with_previous(fit, rows))

    if lag is None:
        summed = fit.solution.r @ _all_but_intercept(fit)
        lag = _automatic_lag(np.concatenate([block @ summed for block in series()]), prewhite)
    noise = root_of(_bartlett(series(), lag, len(rows), fit.rank) * scale)
    if carried is not None:
        noise = np.linalg.solve(np.eye(fit.rank) - carried.T, noise)
    return with_noise(fit, noise)


def _in_order(fit: LeastSquares, order_by: str | Vector | None) -> Ints:
    rows = counted_rows(fit)
    if order_by is None:
        return rows
    if isinstance(order_by, str):
        order_by = order_by.strip().removeprefix("~").strip()
    time = row_variable(fit, order_by, "order_by")
    if isinstance(time, Factor) and time.kind == "text":
        raise DataError(
            "order_by holds text, which need not sort in order of time.",
            "Use numbers, or dates from pd.to_datetime().",
        )
    keys = as_factor(time).codes if isinstance(time, Factor) else time.exactly()
    order = np.argsort(keys, kind="stable")
    if len(tied := np.flatnonzero(keys[order[1:]] == keys[order[:-1]])):
        pair = fit.frame.index[rows[order[tied[0] : tied[0] + 2]]]
        warn(
            f"order_by has the same time in {rows_named(pair)}, so the result depends on the order "
            "of the rows. NeweyWest() is for one series. For several, use "
            'vcovCL(m, "~ series"), or gls() with "corAR1(form = ~ time | series)".'
        )
    return rows[order]


def _with_previous(fit: LeastSquares, rows: Ints) -> Iterator[tuple[Floats, Floats]]:
    """Blocks of the scores from the second on, beside those of one step before."""
    last: Floats = np.empty((0, fit.rank))
    for _, block in scores(fit, rows):
        both = np.vstack([last, block])
        yield both[:-1], both[1:]
        last = block[-1:]


def _autoregression(fit: LeastSquares, rows: Ints) -> Floats:
    """The matrix that best predicts each score from the one before."""
    if len(rows) <= fit.rank + 1:
        raise DataError("There are too few rows to prewhiten.", "Pass prewhite=False.")
    squares, products = np.zeros((2, fit.rank, fit.rank))
    for before, now in _with_previous(fit, rows):
        squares += before.T @ before
        products += before.T @ now
    return np.asarray(np.linalg.lstsq(squares, products, rcond=1e-13)[0])


def _all_but_intercept(fit: LeastSquares) -> Floats:
    """1 for each kept coefficient whose scores help to choose the lag, and 0 for the intercept."""
    if isinstance(fit, HasDesign):
        is_constant = np.array([name == "(Intercept)" for name in fit.names])
    else:
        is_constant = np.all([(block == 1).all(axis=0) for _, block in fit.slopes()], axis=0)
    others = ~is_constant[fit.solution.kept]
    return np.asarray(others if others.any() else ~others, float)


def _automatic_lag(series: Floats, prewhite: bool) -> int:
    n = len(series) + prewhite
    lags = np.arange(min(int((3 if prewhite else 4) * (n / 100) ** (2 / 9)), len(series) - 1) + 1)
    covariances = np.array([series[: len(series) - lag] @ series[lag:] for lag in lags])
    whole, moment = 2 * covariances.sum() - covariances[0], 2 * lags @ covariances
    return math.floor(1.1447 * ((moment / whole) ** 2 * n) ** (1 / 3)) if whole else 0


def _bartlett(blocks: Iterable[Floats], lag: int, length: int, width: int) -> Floats:
    """The sum of u_s u_t', with weights that fall in a line from 1 to 0 at lag + 1 steps apart.

    Two rows j steps apart share lag + 1 - j windows of lag + 1 rows. So it is the sum of w w' over
    the total w of every such window, divided by lag + 1.
    """
    reach = min(lag, length)  # any further windows each hold all the rows
    total, recent, everything = np.zeros((width, width)), np.zeros((reach + 1, width)), 0
    for block in chain(blocks, [np.zeros((reach, width))]):
        running = np.cumsum(np.vstack([recent, block]), axis=0)
        windows = running[reach + 1 :] - running[: len(block)]
        total += windows.T @ windows
        recent = np.vstack([recent[len(block) :], block[-reach - 1 :]])
        everything = everything + block.sum(axis=0)
    return np.asarray((total + (lag - reach) * np.outer(everything, everything)) / (lag + 1))
