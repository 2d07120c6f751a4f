"""A series' correlation with its own past: `acf`, `pacf` and `Box_test`."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.errors import RStyleError
from ...formulae.inputs import Vector
from ...formulae.options import choose, whole_number
from ..display.blocks import Block
from ..display.single_tests import by_lag
from ..display.views import TableView
from ..inference.classical.one_way import chi_squared_test
from ..inference.classical.samples import read_residuals
from ..models.fit import AnyFit
from ..results.frames import per_row
from ..results.single_test import TestResult

_MOST_LAGS = 10_000


class Autocorrelations(TableView):
    """What `acf` and `pacf` return. `plot` draws it.

    Examples
    --------
    >>> from rstyle.anova import acf
    >>> acf([1, 3, 2, 5, 4, 6], lag_max=1).acf.round(3).to_dict()
    {0: 1.0, 1: 0.1}
    """

    def __init__(self, values: Floats, partial: bool, series: str, n_used: int) -> None:
        self._values, self._partial, self._series, self._n_used = values, partial, series, n_used

    @property
    def acf(self) -> pd.Series[float]:
        """The correlations, by lag: from 0, or from 1 if they are partial."""
        first = int(self._partial)
        return per_row(self._values, pd.RangeIndex(first, first + len(self._values), name="lag"))

    @property
    def partial(self) -> bool:
        """Whether each allows for the shorter lags."""
        return self._partial

    @property
    def series(self) -> str:
        """The name of the series."""
        return self._series

    @property
    def n_used(self) -> int:
        """The length of the series."""
        return self._n_used

    def to_frame(self) -> pd.DataFrame:
        return self.acf.to_frame("acf")

    def _blocks(self) -> list[Block]:
        return by_lag(self._values.tolist(), self._partial, self._series)


def _correlations(values: Floats, lags: int) -> Floats:
    centred = (values - values.mean()) / np.ptp(values)
    sums = np.array([centred[lag:] @ centred[: len(centred) - lag] for lag in range(lags + 1)])
    return np.asarray(sums / sums[0])


def _of_series(x: Vector | AnyFit, lag_max: int | None, partial: bool) -> Autocorrelations:
    function = "pacf" if partial else "acf"
    sample = read_residuals(x, function, in_order=True)
    n = len(sample.require(2, function))
    lags = (
        int(10 * math.log10(n))
        if lag_max is None
        else whole_number("lag_max", lag_max, 1, _MOST_LAGS)
    )
    found = _correlations(sample.values, min(lags, n - 1))
    return Autocorrelations(_partial(found) if partial else found, partial, sample.name, n)


def acf(x: Vector | AnyFit, lag_max: int | None = None) -> Autocorrelations:
    """The correlation of a series with itself at each lag.

    Parameters
    ----------
    x : vector or Fit
        A series in time order, or a fit whose rows are in time order.
    lag_max : int, optional
        The longest lag. By default, 10 log10(n).

    Returns
    -------
    Autocorrelations
        The values are its `acf`, and `plot` draws them.

    See Also
    --------
    pacf, Box_test, dwtest

    Examples
    --------
    >>> from rstyle.anova import acf, lm
    >>> from rstyle.datasets import load_dataset
    >>> round(float(acf(lm("dist ~ speed", load_dataset("cars"))).acf[1]), 3)
    0.16
    """
    return _of_series(x, lag_max, partial=False)


def pacf(x: Vector | AnyFit, lag_max: int | None = None) -> Autocorrelations:
    """The correlation at each lag, after allowing for the shorter lags.

    Parameters
    ----------
    x : vector or Fit
        A series in time order, or a fit whose rows are in time order.
    lag_max : int, optional
        The longest lag. By default, 10 log10(n).

    Returns
    -------
    Autocorrelations
        The values are its `acf`, and `plot` draws them.

    See Also
    --------
    acf, Box_test

    Examples
    --------
    >>> from rstyle.anova import lm, pacf
    >>> from rstyle.datasets import load_dataset
    >>> round(float(pacf(lm("dist ~ speed", load_dataset("cars"))).acf[2]), 3)
    -0.161
    """
    return _of_series(x, lag_max, partial=True)


def _partial(correlations: Floats) -> Floats:
    """The last coefficient of each autoregression in turn (Durbin and Levinson)."""
    unexplained, partial = 1.0, np.empty(len(correlations) - 1)
    coefficients = np.empty(len(partial))
    for at in range(len(partial)):
        known = coefficients[:at]
        last = (correlations[at + 1] - known.dot(correlations[at:0:-1])) / unexplained
        known -= last * known[::-1]
        coefficients[at] = partial[at] = last
        unexplained *= 1 - last**2
    return partial


def Box_test(
    x: Vector | AnyFit,
    lag: int = 1,
    type: Literal["Box-Pierce", "Ljung-Box"] = "Box-Pierce",
    fitdf: int = 0,
) -> TestResult:
    """A test of whether the first few autocorrelations are all 0.

    Parameters
    ----------
    x : vector or Fit
        A series in time order, or a fit whose rows are in time order.
    lag : int
        How many to test.
    type : {"Box-Pierce", "Ljung-Box"}
        Ljung and Box's is the better on a short series.
    fitdf : int
        The number of correlation parameters that were fitted.

    Returns
    -------
    TestResult

    See Also
    --------
    acf, dwtest

    Examples
    --------
    >>> from rstyle.anova import Box_test, lm
    >>> from rstyle.datasets import load_dataset
    >>> round(Box_test(lm("dist ~ speed", load_dataset("cars")), type="Ljung-Box").statistic, 4)
    1.3657
    """
    kind = choose("type", type, ("Box-Pierce", "Ljung-Box"))
    sample = read_residuals(x, "Box_test", in_order=True)
    n = len(sample.require(2, "Box_test"))
    lags = whole_number("lag", lag, 1, min(n - 1, _MOST_LAGS))
    if (df := lags - whole_number("fitdf", fitdf)) < 1:
        raise RStyleError(f"lag must be larger than fitdf, {fitdf}, or nothing is left to test.")
    squares = n * _correlations(sample.values, lags)[1:] ** 2
    if kind == "Ljung-Box":
        squares *= (n + 2) / (n - np.arange(1, lags + 1))
    method = "Box-Ljung test" if kind == "Ljung-Box" else "Box-Pierce test"
    return chi_squared_test(method, sample.name, ("X-squared", float(squares.sum())), df)
