"""Laws by which noise grows with the signal, and how well each suits a fit's residuals.

With u the fitted value over the series' largest, the variance is taken as proportional to
r^2 + u^2 (a floor, plus a share of the signal) or to r + u (as for counts). Near its optimum a
curve is a linear model, whose restricted (REML) deviance under weights w is

    (n - p) log(weighted RSS) - sum(log w) + log det(X' W X).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...formulae.arrays import Floats, Ints
from ..models.nonlinear.search.batch import Basis, dot, without
from ..models.nonlinear.search.local import slope_basis, values_at
from .fitting import CurveFits
from .series import Points

# A small fitted value is known only once it has had some weight. So the fit is weighted by stages,
# and each law takes its fitted values from the stage whose floor is nearest to its own.
_STAGES = np.array([2, 0.15, 0.012, 0.001])


class Law(NamedTuple):
    """The variance is proportional to floor^power + |u|^power."""

    floor: float
    power: int = 2
    scale: float = math.nan  # what the fitted values are divided by, if not by each series' largest


CONSTANT = Law(1, 0)


class Tangent:
    """One curve's fits to some series of one length, as linear models."""

    def __init__(self, fits: CurveFits, series: Ints, points: Points) -> None:
        candidate = fits.candidate
        at = candidate.model, candidate.batch(points._replace(weights=None))
        self.fitted = values_at(*at, fits.estimates[:, series])
        self.residuals = points.y - self.fitted
        self.units = [np.nan_to_num(u) for u in slope_basis(*at, fits.estimates[:, series]).units]
        self.given = (
            1.0 if points.weights is None else points.weights
        )  # as means of replicates have
        largest = np.abs(self.fitted).max(axis=0)
        self.largest = np.where(largest > 0, largest, 1)
        self._sizes = [np.abs(self.fitted) / self.largest]

    def weights(self, laws: Sequence[Law]) -> Floats:
        """(points, laws, series)."""
        weights = np.empty((len(self.fitted), len(laws), len(self.largest)))
        for at, (floor, power, scale) in enumerate(laws):
            own = floor * (np.ones(1) if math.isnan(scale) else scale / self.largest)
            stages = np.abs(np.log(own[:, None] ** (power / 2) / _STAGES)).argmin(axis=1)
            sizes = [self._sizes_at(stage) for stage in range(stages.max() + 1)]
            u = sizes[-1] if len(stages) == 1 else np.choose(stages, sizes)
            weights[:, at] = self.given / (own**power + u**power)
        return weights

    def _sizes_at(self, stage: int) -> Floats:
        """The fitted values, over the largest."""
        if stage == len(self._sizes):
            roots = np.sqrt(self.given / (_STAGES[stage] ** 2 + self._sizes[-1] ** 2))
            basis = Basis([unit * roots for unit in self.units])
            left = without(self.residuals * roots, basis.units)[0]
            # A fitted value that is near 0 only by chance must not earn a great weight, so two
            # standard errors are added to it, in squares.
            variance = dot(left, left) / (len(left) - len(self.units))
            doubt = 4 * variance * sum(unit**2 for unit in basis.units)
            squares = ((self.fitted + self.residuals) * roots - left) ** 2 + doubt
            self._sizes.append(np.sqrt(squares) / (roots * self.largest))
        return self._sizes[stage]

    def refit(self, weights: Floats) -> tuple[Floats, Floats]:
        """The RSS and the deviance under each law's weights, as (laws, series)."""
        roots = np.sqrt(weights)
        basis = Basis([unit[:, None] * roots for unit in self.units])
        left = without(self.residuals[:, None] * roots, basis.units)[0]
        rss, lengths = dot(left, left), np.array([column[-1] for column in basis.r])
        determinant = 2 * np.log(np.where(lengths > 0, lengths, 1)).sum(axis=0)
        df = len(left) - (lengths > 0).sum(axis=0)
        return rss, df * np.log(rss) - np.log(weights).sum(axis=0) + determinant
