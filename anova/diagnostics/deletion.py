"""What leaving out each row would change: the coefficients, its own fit, and their precision."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import special

from ...formulae import limits
from ...formulae.arrays import Floats
from ...formulae.errors import DataError
from ..display.abbreviation import abbreviated
from ..display.blocks import Block
from ..display.influence import influence_table
from ..display.views import TableView
from ..models.fit import AnyFit, require
from ..models.least_squares import LeastSquares
from ..results.frames import labels, own_copy, own_table
from .influence import Influence, q_blocks

_MOST_PRINTED = 99_999  # entries, as in R


class Deletions(Influence):
    def coefficient_changes(self) -> Floats:
        """Each estimate, less what it would be without the row. A row of leverage 1 gets 0."""
        fit = self.fit
        if (entries := len(fit.frame) * fit.rank) > limits.MATRIX_ENTRIES:
            raise DataError(
                f"This table would have {entries:,} entries, and the limit is "
                f"{limits.MATRIX_ENTRIES:,}.",
                "cooks_distance() sums up each row's influence in one number.",
            )
        pull = np.where(self.leverage < 1, fit.weighted_residuals / self.spare, 0)
        changes = np.empty((len(pull), fit.rank), order="F")
        for rows, q in q_blocks(fit):
            changes[rows] = (fit.solution.r_inverse @ np.multiply(q, pull[rows, None], out=q).T).T
        return changes

    @np.errstate(all="ignore")
    def scaled_changes(self) -> Floats:
        unscaled_errors = np.hypot.reduce(self.fit.solution.r_inverse, axis=1)
        changes = self.coefficient_changes()
        changes /= unscaled_errors
        changes /= self.sigma_without()[:, None]
        return changes

    @np.errstate(all="ignore")
    def dffits(self) -> Floats:
        return np.asarray(self.studentised() * np.sqrt(self.leverage / self.spare))

    @np.errstate(all="ignore")
    def covratio(self) -> Floats:
        return np.asarray(
            (self.sigma_without() / self.fit.sigma) ** (2 * self.fit.rank) / self.spare
        )

    @property
    def names(self) -> list[str]:
        return [self.fit.names[at] for at in self.fit.solution.kept]

    def table(self, values: Floats, columns: list[str]) -> pd.DataFrame:
        frame = self.fit.frame
        rows = own_copy(frame.index[frame.counted])
        return pd.DataFrame(values[frame.counted], rows, labels(columns), copy=False)


def dfbeta(model: AnyFit) -> pd.DataFrame:
    """How much each row moves each coefficient: the estimate, less that without the row.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    DataFrame
        A row for each observation, and a column for each coefficient.

    See Also
    --------
    dfbetas, influence_measures

    Examples
    --------
    >>> from rstyle.anova import dfbeta, lm
    >>> from rstyle.datasets import load_dataset
    >>> dfbeta(lm("dist ~ speed", load_dataset("cars"))).shape
    (50, 2)
    """
    deletions = Deletions(require(model, LeastSquares, "dfbeta"))
    return deletions.table(deletions.coefficient_changes(), deletions.names)


def dfbetas(model: AnyFit) -> pd.DataFrame:
    """`dfbeta` in standard errors, with sigma estimated without the row.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    DataFrame
        A row for each observation, and a column for each coefficient.

    See Also
    --------
    dfbeta, dffits, influence_measures

    Examples
    --------
    >>> from rstyle.anova import dfbetas, lm
    >>> from rstyle.datasets import load_dataset
    >>> int(dfbetas(lm("dist ~ speed", load_dataset("cars")))["speed"].idxmax())
    49
    """
    deletions = Deletions(require(model, LeastSquares, "dfbetas"))
    return deletions.table(deletions.scaled_changes(), deletions.names)


def dffits(model: AnyFit) -> pd.Series[float]:
    """How much each row moves its own fitted value, in standard errors.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    Series
        Under the data's index, without rows of weight 0.

    See Also
    --------
    cooks_distance, dfbetas

    Examples
    --------
    >>> from rstyle.anova import dffits, lm
    >>> from rstyle.datasets import load_dataset
    >>> int(dffits(lm("dist ~ speed", load_dataset("cars"))).idxmax())
    49
    """
    deletions = Deletions(require(model, LeastSquares, "dffits"))
    return deletions.per_row(deletions.dffits())


def covratio(model: AnyFit) -> pd.Series[float]:
    """The generalised variance of the estimates without each row, over that with it.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    Series
        Under the data's index, without rows of weight 0.

    See Also
    --------
    dffits, influence_measures

    Examples
    --------
    >>> from rstyle.anova import covratio, lm
    >>> from rstyle.datasets import load_dataset
    >>> int(covratio(lm("dist ~ speed", load_dataset("cars"))).idxmin())
    23
    """
    deletions = Deletions(require(model, LeastSquares, "covratio"))
    return deletions.per_row(deletions.covratio())


class InfluenceMeasures(TableView):
    """What `influence_measures` returns. A row prints with a star if `is_inf` has a True in it.

    Examples
    --------
    >>> from rstyle.anova import influence_measures, lm
    >>> from rstyle.datasets import load_dataset
    >>> marks = influence_measures(lm("dist ~ speed", load_dataset("cars"))).is_inf
    >>> marks.index[marks.any(axis=1)].tolist()
    [1, 2, 23, 49, 50]
    """

    def __init__(self, fit: LeastSquares) -> None:
        deletions, rank, df = Deletions(fit), fit.rank, fit.df_residual
        betas, fits, ratios = deletions.scaled_changes(), deletions.dffits(), deletions.covratio()
        cook, hat = deletions.cooks_distance(), deletions.leverage
        short = ["1_" if name == "(Intercept)" else name for name in deletions.names]
        columns = [
            *(f"dfb.{name}" for name in abbreviated(short)),
            "dffit",
            "cov.r",
            "cook.d",
            "hat",
        ]
        self._table = deletions.table(np.column_stack([betas, fits, ratios, cook, hat]), columns)
        large = [
            np.abs(betas) > 1,
            np.abs(fits) > 3 * np.sqrt(rank / df),
            np.abs(1 - ratios) > 3 * rank / df,
            special.fdtr(rank, df, cook) > 0.5,
            hat > 3 * rank / (rank + df),
        ]
        self._large = deletions.table(np.column_stack(large), columns)
        self._call = fit.origin.text()

    @property
    def is_inf(self) -> pd.DataFrame:
        """Whether each measure passes R's threshold for it."""
        return own_table(self._large)

    def to_frame(self) -> pd.DataFrame:
        return own_table(self._table)

    def _blocks(self) -> list[Block]:
        shown = self._table.head(_MOST_PRINTED // (self._table.shape[1] + 1))
        return influence_table(
            self._call,
            list(map(str, shown.index)),
            list(shown.columns),
            shown.T.to_numpy().tolist(),
            self._large.head(len(shown)).any(axis=1).tolist(),
            len(self._table) - len(shown),
        )


def influence_measures(model: AnyFit) -> InfluenceMeasures:
    """Every measure of influence, with a star on each row that passes one of R's thresholds.

    With k coefficients and n rows, they are: |dfbetas| over 1, |dffits| over 3 sqrt(k/(n - k)), |1
    - covratio| over 3k/(n - k), Cook's distance over the median of F(k, n - k), and leverage over
    3k/n.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    InfluenceMeasures

    See Also
    --------
    dfbetas, dffits, covratio, cooks_distance, hatvalues

    Examples
    --------
    >>> from rstyle.anova import influence_measures, lm
    >>> from rstyle.datasets import load_dataset
    >>> list(influence_measures(lm("dist ~ speed", load_dataset("cars"))))
    ['dfb.1_', 'dfb.sped', 'dffit', 'cov.r', 'cook.d', 'hat']
    """
    fit = require(model, LeastSquares, "influence_measures")
    fit.require_residuals()
    return InfluenceMeasures(fit)
