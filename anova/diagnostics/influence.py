"""How much each row sways a least-squares fit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints
from ...formulae.options import choose
from ..models.fit import AnyFit, require
from ..models.least_squares import LeastSquares
from ..results.frames import per_row

MOST_LEVERAGE_FOR_HC3 = 1 - 1e-10  # it divides by 1 - leverage, as HC2 and HC4 do
_HIGH_LEVERAGE, _NO_SPARE = 1 - 1e-3, 1e-14
_LITTLE_LEFT = 1e-6  # of the RSS; a subtraction that leaves less has lost too many digits


def q_blocks(fit: LeastSquares) -> Iterator[tuple[slice, Floats]]:
    """The Q of the fit's QR, a block of rows at a time."""
    weights = fit.frame.weights
    for rows, block in fit.slopes():
        q = fit.solution.rotate(block, overwrite=True)
        yield rows, q if weights is None else np.multiply(q, np.sqrt(weights[rows, None]), out=q)


def _q_at(fit: LeastSquares, chosen: Ints) -> Floats:
    q = np.vstack([fit.solution.rotate(block) for _, block in fit.slopes_at(chosen)])
    return q if fit.frame.weights is None else q * np.sqrt(fit.frame.weights[chosen, None])


def leverages(fit: LeastSquares) -> Floats:
    leverage = fit.unweighted_leverages()
    if fit.frame.weights is not None:
        leverage *= fit.frame.weights
    if leverage.max() > _HIGH_LEVERAGE:
        high = np.flatnonzero(leverage > _HIGH_LEVERAGE)
        spare = _off_diagonal_squares(fit, high) / leverage[high]
        leverage[high] = np.where(spare < _NO_SPARE, 1, 1 - spare)
    return leverage


def _off_diagonal_squares(fit: LeastSquares, chosen: Ints) -> Floats:
    """For some rows of the hat matrix, h (1 - h), with none of the cancellation in 1 - h.

    A triangle stands in for all the rows that were not chosen.
    """
    solution = fit.solution
    weights = np.ones(len(fit.frame)) if fit.frame.weights is None else fit.frame.weights.copy()
    own = _q_at(fit, chosen)
    among = own @ own.T
    np.fill_diagonal(among, 0)
    weights[chosen] = 0
    beyond = fit.slopes_triangle(weights)[:, solution.kept] @ solution.back_substitute(own.T)
    return np.asarray(np.einsum("ij,ij->j", among, among) + np.einsum("ij,ij->j", beyond, beyond))


class Influence:
    """Leave-one-out measures for every row, from the leverages alone: nothing is refitted."""

    def __init__(self, fit: LeastSquares) -> None:
        self.fit = fit
        self.leverage = leverages(fit)
        # A row with leverage 1 is fitted exactly whatever its response, so it has no measure.
        self.spare = np.where(self.leverage < 1, 1 - self.leverage, np.nan)

    @np.errstate(all="ignore")
    def sigma_without(self) -> Floats:
        """The residual standard error with each row left out."""
        fit = self.fit
        rss = fit.rss - np.fmax(fit.weighted_residuals**2 / self.spare, 0)
        if fit.df_residual < 2:
            return np.full(len(rss), np.nan)
        if not fit.is_perfect:  # there, rounding error could pick out every row
            for row in np.flatnonzero(rss < _LITTLE_LEFT * fit.rss).tolist():
                rss[row] = self._rss_without(row)
        return np.asarray(np.sqrt(np.maximum(rss, 0) / (fit.df_residual - 1)))

    def _rss_without(self, row: int) -> float:
        """From the other rows' residuals, once this one has stopped pulling the fit."""
        fit, residuals = self.fit, self.fit.weighted_residuals
        pull = _q_at(fit, np.array([row]))[0] * residuals[row] / self.spare[row]
        others = np.delete(residuals + np.concatenate([q @ pull for _, q in q_blocks(fit)]), row)
        rss = float(others @ others)
        return rss if rss > fit.rss_floor else 0.0

    @np.errstate(all="ignore")
    def standardised(self) -> Floats:
        return np.asarray(self.fit.scaled_residuals / np.sqrt(self.spare))

    @np.errstate(all="ignore")
    def studentised(self) -> Floats:
        return np.asarray(
            self.fit.weighted_residuals / (self.sigma_without() * np.sqrt(self.spare))
        )

    @np.errstate(all="ignore")
    def cooks_distance(self) -> Floats:
        odds = self.leverage / self.spare
        return np.asarray(self.standardised() ** 2 * odds / self.fit.rank)

    def per_row(self, values: Floats) -> pd.Series[float]:
        """As in R, a row with weight 0 is left out."""
        frame = self.fit.frame
        return per_row(values[frame.counted], frame.index[frame.counted])


def hatvalues(model: AnyFit) -> pd.Series[float]:
    """Each row's leverage. Together they add up to the number of coefficients.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    Series
        Under the data's index, without rows of weight 0.

    See Also
    --------
    cooks_distance, rstandard, augment

    Examples
    --------
    >>> from rstyle.anova import hatvalues, lm
    >>> from rstyle.datasets import load_samara
    >>> round(float(hatvalues(lm("Velocity ~ Load", load_samara())).sum()), 9)
    2.0
    """
    influence = Influence(require(model, LeastSquares, "hatvalues"))
    return influence.per_row(influence.leverage)


def rstandard(model: AnyFit, type: Literal["sd.1", "predictive"] = "sd.1") -> pd.Series[float]:
    """Residuals scaled to variance 1.

    Parameters
    ----------
    model : Fit
    type : {"sd.1", "predictive"}
        "predictive" gives the leave-one-out prediction errors instead.

    Returns
    -------
    Series
        Under the data's index, without rows of weight 0.

    See Also
    --------
    rstudent, residuals, plot

    Examples
    --------
    >>> from rstyle.anova import lm, rstandard
    >>> from rstyle.datasets import load_samara
    >>> len(rstandard(lm("Velocity ~ Load", load_samara())))
    35
    """
    influence = Influence(require(model, LeastSquares, "rstandard"))
    if choose("type", type, ("sd.1", "predictive")) == "predictive":
        return influence.per_row(influence.fit.weighted_residuals / influence.spare)
    return influence.per_row(influence.standardised())


def rstudent(model: AnyFit) -> pd.Series[float]:
    """Residuals scaled by the residual standard error of the fit without that row.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    Series
        Under the data's index, without rows of weight 0.

    See Also
    --------
    rstandard, cooks_distance

    Examples
    --------
    >>> from rstyle.anova import lm, rstudent
    >>> from rstyle.datasets import load_samara
    >>> bool(rstudent(lm("Velocity ~ Load", load_samara())).abs().max() < 3)
    True
    """
    influence = Influence(require(model, LeastSquares, "rstudent"))
    return influence.per_row(influence.studentised())


def cooks_distance(model: AnyFit) -> pd.Series[float]:
    """How far the fit moves when each row is left out.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    Series
        Under the data's index, without rows of weight 0.

    See Also
    --------
    hatvalues, rstudent, plot

    Examples
    --------
    >>> from rstyle.anova import cooks_distance, lm
    >>> from rstyle.datasets import load_samara
    >>> bool(cooks_distance(lm("Velocity ~ Load", load_samara())).max() < 1)
    True
    """
    influence = Influence(require(model, LeastSquares, "cooks_distance"))
    return influence.per_row(influence.cooks_distance())
