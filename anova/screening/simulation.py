"""Calibrating the F test by simulation, where no formula gives its size.

When the extra term is absent, its nonlinear parameters mean nothing, and the search is free to
suit them to the noise. How much that gains is found by trying it: series are drawn from the fitted
reduced models and put through the same search. The seed is fixed, so the answer is too.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...formulae.arrays import Floats, Ints
from ..models.nonlinear.search.local import values_at
from ..models.nonlinear.search.model import ROUGH
from .fitting import PairFits
from .series import SeriesSet, spread_sample

_SEED = 1939
_FIRST_DRAWS, _DRAWS, _DRAWS_FOR_A_LARGE_SCREEN = 200, 2000, 4000
_PLAINLY_NULL = 0.2  # a p above this needs no more draws
_TAIL = 0.01  # below this the draws are too few, and the p follows the textbook p in proportion
_MOST_POINTS = 400


def simulated_p(fits: PairFits, series: Ints) -> Floats:
    """For each of these series, the share of null series whose textbook p is as small."""
    observed: Floats = fits.p_value[series]
    templates = series[fits.full.rss[series] > 0]
    if not len(templates) or (observed == 1).all():  # every p is then 0 or 1
        return observed
    generator = np.random.default_rng(_SEED)
    if len(series) == 1:
        rough = _calibrated(observed, _null_p(fits, templates, _FIRST_DRAWS, generator))
        if rough > _PLAINLY_NULL:
            return rough
    draws = _DRAWS_FOR_A_LARGE_SCREEN if len(series) > 1000 else _DRAWS
    return _calibrated(observed, _null_p(fits, templates, draws, generator))


def _null_p(fits: PairFits, templates: Ints, draws: int, generator: np.random.Generator) -> Floats:
    chosen, counts = np.unique(spread_sample(templates, fits.f, draws), return_counts=True)
    order = np.argsort(fits.f[chosen], kind="stable")
    chosen, counts = chosen[order], counts[order]
    data, reduced = fits.data.take(chosen), fits.pair.reduced
    fitted = np.empty(len(data.y))
    for some, places, points in data.batches():
        estimates = fits.reduced.estimates[:, chosen[some]]
        fitted[places] = values_at(reduced.model, reduced.batch(points), estimates)
    means = _thinned(replace(data, y=fitted))
    variances = fits.full.rss[chosen] / fits.residual_df[chosen] * means.sizes / data.sizes
    copies = np.repeat(np.arange(len(chosen)), counts)
    null = means.take(copies)
    spread = np.sqrt(variances[copies][null.owners] / (1 if null.weights is None else null.weights))
    null = replace(null, y=null.y + spread * generator.standard_normal(len(spread)))
    p = PairFits(fits.pair, null, effort=ROUGH).p_value
    return np.sort(np.nan_to_num(p, nan=1))


def _thinned(data: SeriesSet) -> SeriesSet:
    """Sorted by x, so that the order of rows changes nothing; a long series keeps a spread."""
    sizes = np.minimum(data.sizes, _MOST_POINTS)
    owners = np.repeat(np.arange(len(data)), sizes)
    ranks = np.arange(sizes.sum()) - (np.cumsum(sizes) - sizes)[owners]
    places = data.starts[owners] + ranks * (data.sizes - 1)[owners] // (sizes - 1)[owners]
    return data.at(data.order_by_x()[places], sizes)


def _calibrated(observed: Floats, null: Floats) -> Floats:
    """Interpolated between the sorted null values, and from the 1% point down to 0."""
    shares = np.arange(1, len(null) + 1) / (len(null) + 1)
    known = (shares >= _TAIL) & (null < 1)
    # A gain of nothing at all has a p of 1, however often that happens.
    textbook = [0, *null[known], 1 - 1e-12, 1]
    true = [0, *shares[known], shares[known].max(initial=_TAIL), 1]
    return np.asarray(np.interp(observed, textbook, true))
