"""The F and t distributions, as tests use them. Every table gets its F and p from here."""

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
    return f, f_tail(f, extra_df, residual_df)


def f_tail(f: ArrayLike, df: ArrayLike, residual_df: ArrayLike) -> Floats:
    arguments = (np.asarray(each, float) for each in (df, residual_df, f))
    return np.asarray(special.fdtrc(*arguments))


def t_tails(t: ArrayLike, df: ArrayLike) -> Floats:
    """The two-sided p-value."""
    return np.asarray(2 * special.stdtr(np.asarray(df, float), -np.abs(t)))


def t_quantile(level: ArrayLike, df: ArrayLike) -> Floats:
    """The multiple of a standard error that gives a two-sided interval."""
    return np.asarray(-special.stdtrit(np.asarray(df, float), (1 - np.asarray(level, float)) / 2))


def f_quantile(level: ArrayLike, df: ArrayLike, residual_df: ArrayLike) -> Floats:
    return np.asarray(
        special.fdtri(*(np.asarray(each, float) for each in (df, residual_df, level)))
    )
