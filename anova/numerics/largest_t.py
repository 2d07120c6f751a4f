"""The largest of several correlated |t| statistics, which Dunnett's adjustment refers to.

Comparisons with one control have correlations r_ij = a_i a_j: each is a_i times one shared normal
value, plus one of its own. Given the shared value and the estimated SD they are independent, so
the tail is a double integral, which a Gauss-Legendre rule takes.

Any other correlations, such as a covariate brings, get the tail of the nearest such pattern, times
a correction. Write the normal values as a direction and a length: the length integrates to an F
tail, and the correction is a ratio of two means over one fixed, even spread of directions.
All the pairs of some means are far from that pattern, so they start from Tukey's instead.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ...formulae.arrays import Floats, Ints
from .distributions import f_tail, t_quantile, t_tails
from .studentized import range_tail

Tail: TypeAlias = Callable[[float, float], float]  # of t and df

_NEGLIGIBLE = 1e-20
_PRECISION = 1e-14
_WIDEST = 10.0  # no normal value passes it
_MOST_LOADING = 0.9  # beyond it, the rule is too coarse for the steps in the integrand
_DIRECTIONS, _BINS = 2**17, 2048


class LargestT:
    def __init__(self, correlations: Floats, pairs: tuple[Ints, Ints] | None = None) -> None:
        """`pairs` has the two means of each statistic, if those are all the pairs of some means."""
        self._correlations, self._count = correlations, len(correlations)
        self._pattern, self._pattern_tail = (
            _shared_factor_pattern(correlations) if pairs is None else _range_pattern(*pairs)
        )

    @np.errstate(all="ignore")
    def tail(self, t: Floats, df: ArrayLike) -> Floats:
        """P(largest |t| > t), for each t. `df` is one number, or one for each t."""
        each_df = np.broadcast_to(np.asarray(df, float), t.shape)
        single = t_tails(t, each_df)
        p = -np.expm1(self._count * np.log1p(-single))  # Sidak's bound
        for at in np.flatnonzero((p > _PRECISION) & (single < 1)):
            p[at] = np.clip(self._tail(t[at], each_df[at]), single[at], p[at])
        return np.asarray(p)

    def quantile(self, level: float, df: ArrayLike) -> Floats:
        """The t with P(largest |t| < t) = `level`, for each df."""
        from scipy.optimize import brentq

        def solved(df: float) -> float:
            def miss(t: float) -> float:
                return float(self.tail(np.array([t]), df)[0]) - (1 - level)

            low, high = t_quantile([level, level ** (1 / self._count)], df)
            return float(brentq(miss, 0.999 * low, 1.001 * high, rtol=1e-10)) if df > 0 else np.nan

        distinct, position = np.unique(np.round(np.asarray(df, float), 9), return_inverse=True)
        return np.asarray(np.array(list(map(solved, distinct)))[position].reshape(np.shape(df)))

    def _tail(self, t: float, df: float) -> float:
        p = self._pattern_tail(t, df)
        if self._reaches is None:
            return p
        tails = f_tail((t / self._reaches[0]) ** 2 / self._count, self._count, df)
        own, patterned = self._reaches[1] @ tails
        return float(p * own / patterned) if patterned else p

    @cached_property
    def _reaches(self) -> tuple[Floats, Floats] | None:
        """Values of the largest |z| at length 1, and their frequencies under the two matrices."""
        if np.abs(self._pattern - self._correlations).max() < 1e-9:
            return None
        frequencies = np.zeros((2, _BINS + 2))
        for row, matrix in zip(frequencies, (self._correlations, self._pattern)):
            sizes, axes = np.linalg.eigh(matrix)
            root = (axes * np.sqrt(np.maximum(sizes, 0))) @ axes.T
            reach = np.abs(root @ _directions(self._count)).max(axis=0)
            beyond, place = np.modf(reach * _BINS)  # shared between the two nearest values
            row += np.bincount(place.astype(np.intp), 1 - beyond, len(row))
            row += np.bincount(place.astype(np.intp) + 1, beyond, len(row))
        return np.maximum(np.arange(_BINS + 2) / _BINS, 1e-9), frequencies


def _shared_factor_pattern(correlations: Floats) -> tuple[Floats, Tail]:
    loadings = _nearest_loadings(correlations)
    pattern = np.outer(loadings, loadings)
    np.fill_diagonal(pattern, 1)
    return pattern, partial(_shared_factor_tail, loadings)


def _range_pattern(first: Ints, second: Ints) -> tuple[Floats, Tail]:
    """That of independent means with one variance."""
    each = np.eye(max(first.max(), second.max()) + 1)
    differences = each[first] - each[second]
    return differences @ differences.T / 2, partial(_range_tail, len(each))


def _range_tail(means: int, t: float, df: float) -> float:
    return float(range_tail(np.sqrt([2]) * t, means, df)[0])


@lru_cache(maxsize=1)
def _directions(count: int) -> Floats:
    """Unit vectors in columns, from Sobol's points, each moved to the middle of its cell."""
    from scipy.stats import qmc

    points = qmc.Sobol(count, scramble=False).random(_DIRECTIONS)
    normal = special.ndtri(points.T + 0.5 / _DIRECTIONS)
    return np.asarray(normal / np.sqrt(np.einsum("ij,ij->j", normal, normal)))


def _nearest_loadings(correlations: Floats) -> Floats:
    """The a_i for which a_i a_j is closest to r_ij, by iterated principal axes."""
    loadings, reduced = np.full(len(correlations), np.sqrt(0.5)), correlations.copy()
    for _ in range(200):
        np.fill_diagonal(reduced, loadings**2)
        sizes, axes = np.linalg.eigh(reduced)
        before = np.abs(loadings)
        loadings = np.clip(axes[:, -1] * np.sqrt(sizes[-1]), -_MOST_LOADING, _MOST_LOADING)
        if np.abs(np.abs(loadings) - before).max() < 1e-12:
            break
    return loadings


@lru_cache(maxsize=2)
def _rule(count: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2


def _shared_factor_tail(loadings: Floats, t: float, df: float) -> float:
    nodes, weights = _rule(64)
    least = np.sqrt(2 * special.gammaincinv(df / 2, _NEGLIGIBLE) / df)
    most = np.clip(_WIDEST / t, least * (1 + 1e-9), np.sqrt(special.chdtri(df, _NEGLIGIBLE) / df))
    s = least + (most - least) * nodes**2
    log_density = (df - 1) * np.log(s) - df * (s - 1) * (s + 1) / 2
    density = np.exp(log_density - log_density.max()) * nodes * weights
    shared, limit = _WIDEST * nodes, t * s[:, None]
    log_within = np.zeros((len(s), len(shared)))
    for loading, times in zip(*np.unique(np.abs(loadings).round(10), return_counts=True)):
        centre, sd = loading * shared, np.sqrt(1 - loading**2)
        outside = special.ndtr((centre - limit) / sd) + special.ndtr((-centre - limit) / sd)
        log_within += times * np.log1p(-np.minimum(outside, 1))
    normal = np.exp(-(shared**2) / 2) * weights
    mean = density @ -np.expm1(log_within) @ normal / (density.sum() * normal.sum())
    return float(mean * special.chdtr(df, df * most**2))
