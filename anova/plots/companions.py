"""Columns that were made from another, as x2 from x. Holding one fixed would hide the curve."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...formulae.arrays import Floats

_HIGHEST_DEGREE, _MISS = 8, 1e-3
_MOST_POINTS = 2000


def as_function_of(x: Floats, column: Floats) -> Callable[[Floats], Floats] | None:
    """The smooth function that gives `column` from x, if the data leave no doubt of one."""
    distinct, firsts = np.unique(x, return_index=True)
    degree = min(len(distinct) - 1, len(x) - 4, _HIGHEST_DEGREE)
    if degree < 2 or not np.ptp(column):
        return None
    some = firsts[:: 1 + len(firsts) // _MOST_POINTS]
    scales: list[Callable[[Floats], Floats]] = [np.asarray]
    if distinct[0] >= 0:
        scales += [np.sqrt, np.log] if distinct[0] else [np.sqrt]
    for power in (2, 3, degree):  # the lowest that will do, which cannot swing between the points
        for scale in scales if power <= degree else ():
            curve = np.polynomial.Chebyshev.fit(scale(x[some]), column[some], power, full=True)[0]
            if np.abs(curve(scale(x)) - column).max() <= _MISS * np.ptp(column):
                return lambda places: np.asarray(curve(scale(places)))
    return None
