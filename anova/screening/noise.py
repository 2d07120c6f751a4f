"""Learning how the noise grows with the signal.

With u the fitted value over the series' largest, the variance is taken as proportional to
r^2 + u^2 (a floor, plus a share of the signal) or to r + u (as for counts). The choice of r is
by REML: near its optimum the full curve is a linear model, whose restricted deviance is

    (n - p) log(weighted RSS) - sum(log w) + log det(X' W X).

One r serves a whole screen, and the deviances add up. One series says little about r, and its own
best r would flag too many, so every r that is nearly as good is kept.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...formulae.arrays import Floats, Ints
from ..models.nonlinear.search.batch import Basis, dot, without
from ..models.nonlinear.search.local import slope_basis, values_at
from ..numerics.distributions import f_test
from .fitting import PairFits
from .series import Points, spread_sample

_FLOORS = [2.0, 1, 0.5, 0.25, 0.12, 0.06, 0.03, 0.012, 0.005, 0.002, 0.0005, 0.0001]
_STAGES = (0.1, 0.01, 0.001)  # small fitted values are only known once they have had some weight
_NEARLY_AS_GOOD = 1.5
_PLAINLY_WORSE = 6.0  # a law that is so far behind on a sample needs no larger one
_SAMPLE_POINTS, _LEAST_SAMPLE = (2000, 12_000, 60_000), 30
_MANY = 20  # series: enough to tell one kind of law from another
_ALIKE = 0.2  # laws whose weights differ by less than this share give the same test


class Noise(NamedTuple):
    """The variance is proportional to floor^power + |u|^power."""

    floor: float
    power: int = 2
    scale: float = math.nan  # what the fitted values are divided by, if not by each series' largest


CONSTANT = Noise(1, 0)


class _Tangents(NamedTuple):
    """The full fits as linear models."""

    y: Floats
    fitted: Floats
    units: list[Floats]  # an orthonormal basis of the slopes
    given: Floats | None  # weights that the points have anyway, as means of replicates do

    def weights(self, laws: Sequence[Noise]) -> Floats:
        """(points, laws, series), from fitted values that the same weights would give."""
        floors, powers, scales = np.array(laws).T[:, :, None]
        sizes = np.abs(self.fitted[:, None])
        for stage in [*(stage for stage in _STAGES if stage > 2 * floors.min()), 0]:
            roots = np.sqrt(self._precisions(sizes, np.maximum(floors, stage), powers, scales))
            residuals, basis = self._refit(roots)
            # A fitted value that is near 0 only by chance must not earn a great weight,
            # so two standard errors are added to it, in squares.
            variance = dot(residuals, residuals) / (len(self.y) - len(self.units))
            doubt = 4 * variance * sum(unit**2 for unit in basis.units)
            sizes = np.sqrt((self.y[:, None] * roots - residuals) ** 2 + doubt) / roots
        return self._precisions(sizes, floors, powers, scales)

    def _precisions(self, sizes: Floats, floors: Floats, powers: Floats, scales: Floats) -> Floats:
        largest = np.where(np.isnan(scales), sizes.max(axis=0), scales)
        u = sizes / np.where(largest > 0, largest, 1)
        variances = floors**powers + u * np.where(powers == 2, u, powers)
        return np.asarray((1 if self.given is None else self.given[:, None]) / variances)

    def _refit(self, roots: Floats) -> tuple[Floats, Basis]:
        basis = Basis([unit[:, None] * roots for unit in self.units])
        return without((self.y - self.fitted)[:, None] * roots, basis.units)[0], basis

    def deviances(self, weights: Floats) -> Floats:
        """(laws, series), given the weights under each law."""
        residuals, basis = self._refit(np.sqrt(weights))
        lengths = np.array([column[-1] for column in basis.r])
        determinant = 2 * np.log(np.where(lengths > 0, lengths, 1)).sum(axis=0)
        df = len(self.y) - (lengths > 0).sum(axis=0)
        each = df * np.log(dot(residuals, residuals)) - np.log(weights).sum(axis=0) + determinant
        return np.asarray(each)


def _tangents(fits: PairFits, series: Ints) -> Iterator[tuple[Ints, _Tangents]]:
    """Of these series, in batches, with the places of their points among those series' own."""
    full = fits.pair.full
    for some, places, (x, y, given) in fits.data.take(series).batches():
        batch, estimates = full.batch(Points(x, y, None)), fits.full.estimates[:, series[some]]
        units = slope_basis(full.model.curve, batch, estimates).units
        units = [np.nan_to_num(unit) for unit in units]
        yield places, _Tangents(y, values_at(full.model.curve, batch, estimates), units, given)


@np.errstate(all="ignore")
def learn_noise(fits: PairFits) -> list[Noise]:
    """The laws that suit the residuals, the best first."""
    noisy = np.flatnonzero(np.isfinite(fits.f) & (fits.full.rss > 0))
    # If the reduced curve is flat, so is the noise wherever it holds, whatever the law.
    if not len(noisy) or not fits.pair.reduced.has_x or not _has_signal(fits, noisy):
        return [CONSTANT]
    laws: list[Noise] = []
    for points in _SAMPLE_POINTS:
        count = min(len(noisy), max(int(points / fits.data.sizes[noisy].mean()), _LEAST_SAMPLE))
        tangents = [each for _, each in _tangents(fits, spread_sample(noisy, fits.f, count))]
        laws = laws or _laws_to_try(tangents, count)
        is_last = count == len(noisy) or points == _SAMPLE_POINTS[-1]
        laws = _best(laws, tangents, _NEARLY_AS_GOOD if is_last else _PLAINLY_WORSE)
        if is_last or len(laws) == 1:
            break
    return laws


def _has_signal(fits: PairFits, series: Ints) -> bool:
    """Whether any fit stands out from 0. If none does, the fitted values are themselves noise."""
    data, rss = fits.data, fits.full.rss[series]
    squares = data.y**2 * (1 if data.weights is None else data.weights)
    totals = np.bincount(data.owners, squares, len(data))[series]
    best = int((totals / rss).argmax())
    parameters, df = len(fits.pair.full.names), fits.residual_df[series[best]]
    return bool(f_test(totals[best] - rss[best], parameters, rss[best], df)[1] * len(series) < 0.05)


def _laws_to_try(tangents: Sequence[_Tangents], count: int) -> list[Noise]:
    laws = [CONSTANT, *map(Noise, _FLOORS)]
    if count < _MANY:
        return laws
    # Series may also share one floor, however bright each is.
    typical = float(np.median(np.concatenate([np.abs(t.fitted).max(axis=0) for t in tangents])))
    if _best([CONSTANT, Noise(1), Noise(1, 2, typical)], tangents, _PLAINLY_WORSE) == [CONSTANT]:
        return [CONSTANT]
    laws += [Noise(floor, 1) for floor in _FLOORS[1:-2]]
    return laws + [Noise(floor, 2, typical) for floor in _FLOORS]


def _best(laws: Sequence[Noise], tangents: Sequence[_Tangents], margin: float) -> list[Noise]:
    """Those within a margin of the least deviance, less any that is much like a better one."""
    if len(laws) == 1:
        return list(laws)
    weights = [tangent.weights(laws) for tangent in tangents]
    each = np.hstack([tangent.deviances(own) for tangent, own in zip(tangents, weights)])
    deviances = each[:, np.isfinite(each).all(axis=0)].sum(axis=1)

    def are_alike(first: int, second: int) -> bool:
        gaps = [np.ptp(np.log(own[:, first] / own[:, second]), axis=0) for own in weights]
        return bool(np.mean(np.concatenate(gaps) < _ALIKE) > 0.9)

    kept: list[int] = []
    for at in np.argsort(deviances, kind="stable").tolist():
        if deviances[at] <= deviances.min() + margin and not any(are_alike(at, k) for k in kept):
            kept.append(at)
    return [laws[at] for at in kept]


@np.errstate(all="ignore")
def weights_under(laws: Sequence[Noise], fits: PairFits, series: Ints) -> Floats:
    """The weights of these series' points under the first law, then under the second, and so on."""
    weights = np.empty((len(laws), fits.data.sizes[series].sum()))
    for places, tangents in _tangents(fits, series):
        weights[:, places] = tangents.weights(laws).swapaxes(0, 1)
    return weights.ravel()
