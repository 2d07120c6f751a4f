"""Learning how the noise grows with the signal. laws.py has the candidates.

One law serves a whole screen, and the series' deviances add up. One series says little about it,
and its own best law would flag too many, so every law that is nearly as good is kept.

A full curve with nothing to find bends to the noisiest points, and makes them look quiet. So in a
screen, only a series with a clear effect speaks through its full fit, and the rest through their
reduced ones.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...formulae.arrays import Floats, Ints
from ..numerics.distributions import f_test
from .fitting import PairFits
from .laws import CONSTANT, Law, Tangent
from .series import spread_sample

_FLOORS = [1.4, 0.9, 0.5, 0.25, 0.12, 0.06, 0.03, 0.012, 0.005, 0.002, 0.0005, 0.0001]
_FINER_FLOORS = [0.7, 0.35, 0.18, 0.09, 0.045]
_NEARLY_AS_GOOD = 1.5
_PLAINLY_WORSE = 6.0  # a law that is so far behind on a sample needs no larger one
_SAMPLE_POINTS, _LEAST_SAMPLE = (1500, 10_000, 60_000), 30
_MANY = 20  # series: enough to tell one kind of law from another
_ALIKE = 0.2  # laws whose weights differ by less than this share give the same test
_SLIGHT = 0.02  # for each series: weak effects alone can gain a law this much deviance
_CLEAR, _ROUNDS = 0.005, 4


class _Sample:
    """Some series' fits, from which to judge the laws."""

    def __init__(self, fits: PairFits, series: Ints) -> None:
        self.fits, self.is_many = fits, len(series) >= _MANY
        batches = [(series[some], points) for some, _, points in fits.data.take(series).batches()]
        self.full = [Tangent(fits.full, *batch) for batch in batches]
        self.reduced = [Tangent(fits.reduced, *batch) for batch in batches if self.is_many]
        self.residual_df = fits.residual_df[np.concatenate([some for some, _ in batches])]

    def is_constant(self) -> bool | None:
        """A quick look that spares most screens the other laws. None if it cannot tell."""
        laws = [CONSTANT, Law(_FLOORS[0]), Law(_FLOORS[0], 2, self._typical_size())]
        deviances = self._deviances(laws, [tangent.weights(laws) for tangent in self.full])
        lead = deviances[1:].min() - deviances[0] + _SLIGHT * len(self.residual_df)
        return None if abs(lead) < _PLAINLY_WORSE else bool(lead > 0)

    def _typical_size(self) -> float:
        return float(np.median(np.concatenate([tangent.largest for tangent in self.full])))

    def laws_to_try(self) -> list[Law]:
        if not self.is_many:
            return [CONSTANT, *map(Law, _FLOORS)]
        size = self._typical_size()
        return [
            CONSTANT,
            *map(Law, _FLOORS + _FINER_FLOORS),
            *(Law(floor, 1) for floor in _FLOORS[1:-3]),
            # Series may also share one floor, however bright each is.
            *(Law(floor, 2, size) for floor in _FLOORS[:-2] + _FINER_FLOORS),
        ]

    def best(self, laws: Sequence[Law], margin: float) -> list[Law]:
        """Those within a margin of the least deviance, less any that is much like a better one."""
        if len(laws) == 1:
            return list(laws)
        weights = [tangent.weights(laws) for tangent in self.full]
        deviances = self._deviances(laws, weights)

        def are_alike(first: int, second: int) -> bool:
            gaps = [np.ptp(np.log(own[:, first] / own[:, second]), axis=0) for own in weights]
            return bool(np.mean(np.concatenate(gaps) < _ALIKE) > 0.9)

        kept: list[int] = []
        for at in np.argsort(deviances, kind="stable").tolist():
            is_good = deviances[at] <= deviances.min() + margin
            if is_good and not any(are_alike(at, better) for better in kept):
                kept.append(at)
        return [laws[at] for at in kept]

    def _deviances(self, laws: Sequence[Law], weights: Sequence[Floats]) -> Floats:
        rss, by_full = _refitted(self.full, weights)
        deviances = _summed(by_full)
        if not self.is_many:
            return deviances
        gain = _refitted(self.reduced, weights)[0] - rss
        by_reduced = _refitted(self.reduced, [own.weights(laws) for own in self.reduced])[1]
        for _ in range(_ROUNDS):  # which effects are clear depends on the law, and the reverse
            law = deviances.argmin()
            p = f_test(gain[law], self.fits.pair.extra_df, rss[law], self.residual_df)[1]
            deviances = _summed(np.where(p < _CLEAR, by_full, by_reduced))
            if deviances.argmin() == law:
                break
        return deviances


def _refitted(tangents: Sequence[Tangent], weights: Sequence[Floats]) -> Floats:
    return np.concatenate([each.refit(own) for each, own in zip(tangents, weights)], axis=2)


def _summed(deviances: Floats) -> Floats:
    return np.asarray(deviances[:, np.isfinite(deviances).all(axis=0)].sum(axis=1))


@np.errstate(all="ignore")
def learn_noise(fits: PairFits) -> list[Law]:
    """The laws that suit the residuals, the best first."""
    noisy = np.flatnonzero(np.isfinite(fits.f) & (fits.full.rss > 0))
    if not len(noisy) or not _has_signal(fits, noisy):
        return [CONSTANT]
    laws: list[Law] = []
    for points in _SAMPLE_POINTS:
        count = min(len(noisy), max(int(points / fits.data.sizes[noisy].mean()), _LEAST_SAMPLE))
        sample = _Sample(fits, spread_sample(noisy, fits.f, count))
        is_last = count == len(noisy) or points == _SAMPLE_POINTS[-1]
        if not laws and not is_last:
            if (is_constant := sample.is_constant()) is None:
                continue
            if is_constant:
                return [CONSTANT]
        laws = sample.best(
            laws or sample.laws_to_try(), _NEARLY_AS_GOOD if is_last else _PLAINLY_WORSE
        )
        if is_last or len(laws) == 1:
            break
    return laws


def _has_signal(fits: PairFits, series: Ints) -> bool:
    """Whether any fit stands out from 0. If none does, the fitted values are themselves noise."""
    data, rss = fits.data, fits.full.rss[series]
    squares = data.y**2 if data.weights is None else data.y**2 * data.weights
    totals = np.bincount(data.owners, squares, len(data))[series]
    best = int((totals / rss).argmax())
    parameters, df = len(fits.pair.full.names), fits.residual_df[series[best]]
    return bool(f_test(totals[best] - rss[best], parameters, rss[best], df)[1] * len(series) < 0.05)


@np.errstate(all="ignore")
def weights_under(laws: Sequence[Law], fits: PairFits, series: Ints) -> Floats:
    """The weights of these series' points under the first law, then under the second, and so on."""
    data = fits.data.take(series)
    weights = np.empty((len(laws), len(data.y)))
    for some, places, points in data.batches():
        weights[:, places] = Tangent(fits.full, series[some], points).weights(laws).swapaxes(0, 1)
    return weights.ravel()
