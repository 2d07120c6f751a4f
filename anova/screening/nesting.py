"""Refusing a pair of curves that are not nested, for which the F test means nothing."""

from __future__ import annotations

import numpy as np

from ...formulae.errors import ComparisonError
from ..models.least_squares import negligible
from ..models.nonlinear.search.batch import dot
from .fitting import PairFits, copy_of_reduced
from .series import spread_sample

_SAMPLE = 9


def require_nested(fits: PairFits) -> None:
    """Nesting is a matter of the formulas, so a few series can speak for all."""
    pair, fitted = fits.pair, np.flatnonzero(np.isfinite(fits.reduced.rss))
    if fits.is_nested[fitted].all():
        return
    sample = spread_sample(fitted, fits.f, min(len(fitted), _SAMPLE))
    misses = 0
    for series, _, points in fits.data.take(sample).batches():
        lesser, greater = pair.reduced.batch(points), pair.full.batch(points)
        copy = copy_of_reduced(pair, lesser, greater, fits.reduced.estimates[:, sample[series]])
        squares = dot(points.y, points.y * (1 if points.weights is None else points.weights))
        misses += int((copy.rss > negligible(fits.reduced.rss[sample[series]], squares)).sum())
    if misses > len(sample) / 2:
        bounded = np.isfinite(list(pair.full.model.bounds.values())).any()
        raise ComparisonError(
            f"The curves are not nested: {pair.full.tree.label} cannot take the shape of the "
            f"fitted {pair.reduced.tree.label}{' within its bounds' if bounded else ''}, so an F "
            "test between them means nothing.",
            "Write the full model as the reduced one plus a term, or fit each with nls() and "
            "compare them by AIC().",
        )
