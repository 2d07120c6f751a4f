"""Standard errors of a screen's estimates, under the noise that the calibrated p allows for.

The estimates are least squares with the given weights, if any, whatever the noise. Near the optimum
each is a sum of a_i * y_i over the points, so its variance is the sum of a_i^2 * var(y_i). The
textbook takes var(y_i) from the given weights. Here it comes from the law of noise, and where
replicates share their error, the points are their means.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...formulae.arrays import Floats, Ints
from ..models.nonlinear.search.local import slope_basis
from .calibration import Calibration
from .fitting import CurveFits, PairFits
from .laws import CONSTANT, Law, Tangent
from .noise import learn_noise
from .replicates import total_weights
from .series import SeriesSet


@np.errstate(all="ignore")
def standard_errors(fits: PairFits, calibration: Calibration) -> Floats:
    """Of the full curve's estimates, as (parameters, series)."""
    laws, means, tested = calibration.noise, calibration.means, fits.tested
    if laws and not fits.pair.reduced.has_x:  # the test had no need to learn the noise
        laws = learn_noise(means or fits)
    errors = np.full_like(fits.full.estimates, np.nan)
    plain, averaged = tested[~calibration.on_means[tested]], np.flatnonzero(calibration.on_means)
    data = fits.data.take(plain)
    errors[:, plain] = _under(fits.full, plain, data, data.weights, laws, calibration.weights)
    if means and len(averaged):
        pulls = total_weights(fits.data.take(averaged))
        errors[:, averaged] = _under(
            fits.full, averaged, means.data.take(means.tested), pulls, laws
        )
    return errors


def _under(
    fits: CurveFits,
    series: Ints,
    data: SeriesSet,
    pulls: Floats | None,
    laws: Sequence[Law],
    known: Floats | None = None,
) -> Floats:
    """The largest standard errors under any of the laws.

    `data` has these series' points or means, and `pulls` the weight of each in the fit. `known`
    has the weights under each law, if the test has worked them out.
    """
    candidate, errors = fits.candidate, np.empty((len(fits.estimates), len(series)))
    is_textbook = list(laws) in ([], [CONSTANT]) and pulls is data.weights
    for some, places, points in data.batches():
        own, pull = series[some], None if pulls is None else pulls[places]
        batch = candidate.batch(points._replace(weights=pull))
        basis = slope_basis(candidate.model, batch, fits.estimates[:, own])
        df = len(places) - len(errors)
        if is_textbook:
            variances = np.array(basis.variances()) * fits.rss[own] / df
        else:
            tangent = Tangent(fits, own, points)
            weights = (
                tangent.weights(laws or [CONSTANT])
                if known is None
                else known[:, places].swapaxes(0, 1)
            )
            noise = tangent.refit(weights)[0] / df / weights
            noise *= 1 if pull is None else pull[:, None]
            variances = np.array(basis.variances(noise)).max(axis=1)
        errors[:, some] = np.sqrt(variances)
    return errors
