"""The studentized range: the range of k standard normal values, over an estimate s of their SD.

    P(range / s > q) = the mean, over s, of P(range > q s)

The inner chance depends on k alone, so it is tabulated once for each k, as short polynomials. The
mean over s is a Gauss-Legendre sum, taken for all the comparisons at once.
"""

from __future__ import annotations

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ...formulae.arrays import Floats
from .distributions import t_quantile, t_tails

_WIDEST, _PIECES, _DEGREE = 16.0, 64, 7  # no range of a few thousand normal values passes 16
_NEGLIGIBLE = 1e-20
_PRECISION = 1e-14
_AT_ONCE = 512


@cache
def _rule() -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes and weights on (0, 1)."""
    nodes, weights = np.polynomial.legendre.leggauss(96)
    return (nodes + 1) / 2, weights / 2


@lru_cache(maxsize=64)
def _log_range_tail(means: int) -> Floats:
    """log P(range > w) on each piece of (0, 16), as a polynomial in the place within the piece."""
    within = (1 - np.cos(np.pi * (np.arange(_DEGREE + 1) + 0.5) / (_DEGREE + 1))) / 2
    w = (within[:, None] + np.arange(_PIECES))[..., None] * (_WIDEST / _PIECES)
    # The largest value is z, and at least one of the others is below z - w.
    low = np.maximum(special.ndtri(_NEGLIGIBLE ** (1 / means)), w / 2 - 6)
    span = np.maximum(8.5, w / 2 + 6) - low
    nodes, weights = _rule()
    z = low + span * nodes
    below = special.ndtr(z)
    largest = means * np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi) * below ** (means - 1)
    one_far = -np.expm1(special.xlog1py(means - 1, -np.minimum(special.ndtr(z - w) / below, 1)))
    return np.linalg.solve(np.vander(within), np.log((largest * one_far * span) @ weights))


def _integral(q: Floats, means: int, df: Floats) -> Floats:
    """The tail for a column of q, with a column of df or one for all."""
    least = np.sqrt(2 * special.gammaincinv(df / 2, _NEGLIGIBLE) / df)
    most = np.clip(_WIDEST / q, least * (1 + 1e-9), np.sqrt(special.chdtri(df, _NEGLIGIBLE) / df))
    nodes, weights = _rule()
    s = least + (most - least) * nodes**2  # the square smooths the density's start on few df
    log_density = (df - 1) * np.log(s) - df * (s - 1) * (s + 1) / 2
    density = np.exp(log_density - log_density.max(axis=1, keepdims=True)) * (nodes * weights)
    place, piece = np.modf(np.minimum(q * s * (_PIECES / _WIDEST), _PIECES - 1e-9))
    log_tail, *lower_powers = _log_range_tail(means).take(piece.astype(np.intp), axis=1)
    for coefficients in lower_powers:
        log_tail = log_tail * place + coefficients
    mean = (density * np.exp(log_tail)).sum(axis=1) / density.sum(axis=1)
    return np.asarray(mean * special.chdtr(df, df * most**2)[:, 0])


@np.errstate(all="ignore")
def range_tail(q: Floats, means: int, df: ArrayLike) -> Floats:
    """P(studentized range > q), for each q. `df` is one number, or one for each q."""
    df = np.asarray(df, float)
    single = t_tails(q / math.sqrt(2), df)
    # Where even Bonferroni's bound is below the integral's precision, the bound will do.
    p = np.minimum(single * math.comb(means, 2), 1)
    needed = np.flatnonzero((p > _PRECISION) & (means > 2))
    for start in range(0, len(needed), _AT_ONCE):
        some = needed[start : start + _AT_ONCE]
        exact = _integral(q[some, None], means, df[some, None] if df.ndim else df)
        p[some] = np.clip(exact, single[some], p[some])
    return p


@np.errstate(all="ignore")
def range_quantile(level: float, means: int, df: ArrayLike) -> Floats:
    """The q with P(studentized range < q) = `level`, for each df."""
    distinct, position = np.unique(np.asarray(df, float), return_inverse=True)
    # It lies between the quantile of one comparison and Bonferroni's for all of them.
    each = 1 - (1 - level) / math.comb(means, 2)
    low, high = np.log(math.sqrt(2) * t_quantile([[level], [each]], distinct))
    low, high = low - 1e-6, high + 1e-6  # for two means they coincide, and are not exact

    def miss(log_q: Floats) -> Floats:
        return np.asarray(np.log(range_tail(np.exp(log_q), means, distinct) / (1 - level)))

    before, now = high, high - (high - low) / 20
    missed_before = miss(before)
    for _ in range(50):  # secant steps, on logarithms, where it is straightest
        missed = miss(now)
        move = np.where(
            missed == missed_before, 0, missed * (now - before) / (missed_before - missed)
        )
        before, missed_before, now = now, missed, np.clip(now + move, low, high)
        if not (np.abs(move) > 1e-8).any():
            break
    return np.asarray(np.exp(now)[position].reshape(np.shape(df)))
