"""Replicates that share their error, as those from one dilution do.

They agree with each other better than with the curve, so a test that counts each as a new point
flags too many. The sign is a lack of fit, beside the scatter among replicates. The means at each
x are independent either way, so they are tested instead.
"""

from __future__ import annotations

import numpy as np
from scipy import special

from ...formulae.arrays import Floats, Ints
from ..numerics.distributions import f_test
from .fitting import PairFits
from .series import SeriesSet

_LEAST_EXCESS = 1.1  # the ratio of the two variances below which the test keeps its size
# Testing means costs little power, so a hint of sharing is enough. A few series cannot show it, so
# theirs are averaged unless they speak against it; but not if that leaves hardly any df.
_DOUBT, _HINT, _EVIDENCE, _PROOF = 0.65, 0.25, 0.05, 0.001
_HARDLY_ANY_DF, _FEW_DF = 3, 20


def can_average(fits: PairFits) -> Ints:
    """The tested series that have replicates, and enough distinct x to test their means."""
    tested = fits.tested
    distinct = fits.distinct_x[tested]
    return tested[(distinct < fits.data.sizes[tested]) & (distinct > len(fits.pair.full.names))]


def _groups(data: SeriesSet) -> Ints:
    """A number for each point, which it shares with its replicates."""
    order, groups = data.order_by_x(), np.empty(len(data.y), np.intp)
    is_first = np.append(True, np.diff(data.x[order]) != 0)
    is_first[data.starts[data.sizes > 0]] = True
    groups[order] = np.cumsum(is_first) - 1
    return groups


def _means(data: SeriesSet, groups: Ints) -> tuple[Floats, Floats]:
    """Each group's weighted mean, and its total weight."""
    weights = np.ones(len(groups)) if data.weights is None else data.weights
    totals = np.bincount(groups, weights)
    return np.bincount(groups, weights * data.y) / totals, totals.astype(float)


@np.errstate(all="ignore")
def shared_error(fits: PairFits, series: Ints, needs_proof: bool) -> float | None:
    """How many times more the means vary than independent errors would make them, if they do."""
    series = series[fits.full.rss[series] > 0]
    if not len(series):
        return None
    data = fits.data.take(series)
    groups = _groups(data)
    squares = (data.y - _means(data, groups)[0][groups]) ** 2
    pure = np.bincount(data.owners, squares * (1 if data.weights is None else data.weights))
    pure_df = data.sizes - fits.distinct_x[series]
    lack_df = fits.residual_df[series] - pure_df
    f, p = f_test(np.maximum(fits.full.rss[series] - pure, 0), lack_df, pure, pure_df)
    # Medians and bounded scores, so that a few wild series cannot decide for the rest.
    excess = float(np.median(f / special.fdtri(lack_df, pure_df, 0.5)))
    scores = special.ndtri(np.clip(p, 1e-4, 1 - 1e-4))
    pooled_p = special.ndtr(scores.sum() / np.sqrt(len(scores)))
    if not needs_proof and _HARDLY_ANY_DF <= lack_df.sum() < _FEW_DF:
        return max(excess, 1.0) if pooled_p < _DOUBT else None
    level = _PROOF if needs_proof else _EVIDENCE if lack_df.sum() < _HARDLY_ANY_DF else _HINT
    return excess if excess > _LEAST_EXCESS and pooled_p < level else None


def total_weights(data: SeriesSet) -> Floats:
    """The weight that each mean has in a fit to all the points."""
    return _means(data, _groups(data))[1]


def means_of(data: SeriesSet, excess: float) -> SeriesSet:
    """The means at each x. More replicates shrink only the part of the error that is their own."""
    groups = _groups(data)
    means, totals = _means(data, groups)
    counts, first = np.bincount(groups), np.unique(groups, return_index=True)[1]
    own_share = 1 / excess
    weights = totals / counts / (own_share * counts.mean() / counts + 1 - own_share)
    sizes = np.bincount(data.owners[first], minlength=len(data))
    return SeriesSet(sizes, data.x[first], means, None if np.ptp(weights) == 0 else weights)
