"""The F test for extra parameters. Every table in rstyle gets its F and p from here."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ...formulae.arrays import Floats


def f_test(
    extra_ss: ArrayLike, extra_df: ArrayLike, rss: ArrayLike, residual_df: ArrayLike
) -> tuple[Floats, Floats]:
    """F = (extra SS / extra df) / (RSS / residual df), and its upper tail, element by element."""
    with np.errstate(all="ignore"):
        f = np.divide(extra_ss, extra_df) / np.divide(rss, residual_df)
    return f, special.fdtrc(np.asarray(extra_df, float), np.asarray(residual_df, float), f)


def t_quantile(level: float, df: int) -> float:
    """The multiple of a standard error that gives a two-sided interval."""
    return -float(special.stdtrit(df, (1 - level) / 2))
