"""Where the diagnostic panels and the picture of an F test put things. Nothing here draws."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import special

from ...formulae.arrays import Floats
from ...formulae.inputs import Labels
from ..diagnostics.influence import Influence
from ..models.capabilities import HasFittedValues
from ..models.least_squares import LeastSquares


class Residuals(NamedTuple):
    """The rows that count in a fit. The last two are None if it has no leverages."""

    labels: Labels
    fitted: Floats
    raw: Floats
    standardised: Floats
    leverage: Floats | None = None  # NaN where it is 1
    cooks_distance: Floats | None = None

    @classmethod
    def of(cls, fit: HasFittedValues) -> Residuals:
        rows = fit.frame.counted
        known = fit.frame.index[rows], fit.fitted[rows], fit.residuals[rows]
        if not isinstance(fit, LeastSquares):
            return cls(*known, fit.scaled_residuals[rows])
        influence = Influence(fit)
        leverage = np.where(influence.leverage < 1, influence.leverage, np.nan)
        measures = influence.standardised(), leverage, influence.cooks_distance()
        return cls(*known, *(values[rows] for values in measures))

    @property
    def spread(self) -> Floats:
        """The heights of the Scale-Location panel."""
        return np.sqrt(np.abs(self.standardised))


def normal_scores(values: Floats) -> Floats:
    """Where each value would be expected to lie, in a standard normal sample of this size."""
    n = int(np.isfinite(values).sum())
    shift = 3 / 8 if n <= 10 else 1 / 2
    scores = np.full(len(values), np.nan)
    order = np.argsort(np.where(np.isfinite(values), values, np.nan), kind="stable")[:n]
    scores[order] = special.ndtri((np.arange(1, n + 1) - shift) / (n + 1 - 2 * shift))
    return scores


def quartile_line(values: Floats) -> list[tuple[float, float]]:
    """Two points of the line on a normal Q-Q plot."""
    quartiles = [0.25, 0.75]
    return list(zip(special.ndtri(quartiles), np.nanquantile(values, quartiles)))


def cook_contour(distance: float, leverage: Floats, rank: int) -> Floats:
    """The standardised residual at which a row of each leverage has this Cook's distance."""
    return np.sqrt(distance * rank * (1 - leverage) / leverage)


def f_density(f: Floats, df: float, residual_df: float) -> Floats:
    odds = df * f / residual_df
    log = df / 2 * np.log(odds) - (df + residual_df) / 2 * np.log1p(odds)
    return np.asarray(np.exp(log - special.betaln(df / 2, residual_df / 2)) / f)


def f_critical(df: float, residual_df: float) -> float:
    """The F that a true null hypothesis passes 5% of the time."""
    return float(special.fdtri(df, residual_df, 0.95))
