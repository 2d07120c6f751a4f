"""The p that decides: one that flags 5% at 5%, whatever the curve and the noise."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...formulae.arrays import Floats, Ints, Mask
from ..models.nonlinear.search.model import ROUGH
from .fitting import PairFits, Progress
from .laws import CONSTANT, Law
from .noise import learn_noise, weights_under
from .replicates import can_average, means_of, shared_error
from .simulation import simulated_p


class Calibration(NamedTuple):
    p: Floats
    noise: list[Law]  # the laws that were allowed for; none if weights were given
    on_means: Mask  # where replicates were averaged first
    is_simulated: bool
    is_doubtful: Mask  # where a weighted fit failed, so that p is 1 for want of evidence
    means: PairFits | None  # the fits to the means; those that it tested are `on_means`
    weights: Floats | None  # (laws, tested points), if learnt and no replicates were averaged


class _Weighed(NamedTuple):
    """Some series, fitted under each law of noise that may hold."""

    fits: PairFits
    places: Ints  # (laws, series): where each stands in the fits
    noise: list[Law]

    def calibrated(self, wanted: Mask) -> tuple[Floats, bool]:
        """The largest p of each wanted series, and whether that took a simulation."""
        fits, places = self.fits, self.places[:, wanted]
        p = np.fmax.reduce(fits.p_by_formula[places])
        weakest = np.nan_to_num(fits.p_value[places], nan=-1).argmax(axis=0)
        chosen = places[weakest, np.arange(len(p))]
        if (lacking := np.isnan(p) & ~np.isnan(fits.p_value[chosen])).any():
            p[lacking] = simulated_p(fits, chosen[lacking])
        return p, bool(lacking.any())


def calibrate(fits: PairFits, progress: Progress) -> Calibration:
    tested, has_weights = fits.tested, fits.data.weights is not None
    p, on_means = np.full(len(fits.data), np.nan), np.zeros(len(fits.data), bool)
    weighed = _weighed(fits, has_weights, progress)
    noise, is_simulated, means = weighed.noise, False, None
    if len(replicated := can_average(fits)) and not (has_weights and len(tested) == 1):
        places = weighed.places[0, np.searchsorted(tested, replicated)]
        if excess := shared_error(weighed.fits, places, needs_proof=has_weights):
            means = PairFits(fits.pair, means_of(fits.data.take(replicated), excess), progress)
            averaged, done = _weighed(means, has_weights, progress), replicated[means.tested]
            p[done], is_simulated = averaged.calibrated(np.ones(len(done), bool))
            on_means[done], noise = True, averaged.noise
    if (rest := ~on_means[tested]).any():
        p[tested[rest]], also_simulated = weighed.calibrated(rest)
        is_simulated |= also_simulated
    exact = fits.full.rss == 0  # there is then no noise to allow for
    p[exact] = fits.p_value[exact]
    is_doubtful = np.isnan(p) & ~np.isnan(fits.p_value)
    p[is_doubtful] = 1
    learnt = None if means or weighed.fits is fits else weighed.fits.data.weights
    weights = None if learnt is None else learnt.reshape(len(noise), -1)
    return Calibration(p, noise, on_means, is_simulated, is_doubtful, means, weights)


def _weighed(fits: PairFits, has_weights: bool, progress: Progress) -> _Weighed:
    tested = fits.tested
    # If the reduced curve is flat, so is the noise wherever it holds, whatever the law.
    laws = [] if has_weights else learn_noise(fits) if fits.pair.reduced.has_x else [CONSTANT]
    if laws in ([], [CONSTANT]):
        return _Weighed(fits, tested[None], laws)
    data = fits.data.take(np.tile(tested, len(laws)))
    weighted = PairFits(
        fits.pair, data.with_weights(weights_under(laws, fits, tested)), progress, ROUGH
    )
    return _Weighed(weighted, np.arange(len(data)).reshape(len(laws), -1), laws)
