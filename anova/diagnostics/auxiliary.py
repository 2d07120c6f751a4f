"""Regressions that check a linear fit: its own columns with a few more, or another response."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ...formulae.arrays import Floats
from ..models.linear.factorise import triangle_of
from ..models.linear.fit import LinearModel
from ..models.linear.sequential import Gain
from ..numerics.distributions import f_test
from ..numerics.solve import solve
from ..numerics.triangle import triangle_of_matrix

_ALIASED = 1e-7


class Extension:
    """What some extra columns, in any choice, would add to a fit. It reads the data once."""

    def __init__(self, fit: LinearModel, columns: Floats) -> None:
        self.fit, width = fit, fit.model.design.width
        carried = np.vstack([columns.T, fit.residuals]).T  # with each column in one piece
        joint = triangle_of(fit.model.design, carried, fit.frame.weights)
        self.lengths = np.hypot.reduce(joint[:, width:-1], axis=0)
        if fit.rank < width:
            joint = triangle_of_matrix(joint[:, [*fit.solution.kept, *range(width, len(joint))]])
        self.beyond = joint[fit.rank :, fit.rank :]  # the extra columns, then the residuals

    def gain(self, chosen: Iterable[int]) -> Gain:
        columns = list(chosen)
        triangle = triangle_of_matrix(self.beyond[:, [*columns, -1]])
        # A column is judged against its whole length, not against what the fit has left of it.
        left = np.hypot.reduce(triangle[:, :-1], axis=0)
        scales = np.divide(self.lengths[columns], left, out=np.ones(len(left)), where=left > 0)
        solution = solve(triangle, _ALIASED, self.fit.df_residual, scales)
        return Gain(solution.rank, float(solution.effects @ solution.effects))

    def test(self, chosen: Iterable[int]) -> tuple[float, int, int, float]:
        """F, its two df, and p. They are NaN if the columns add nothing, or leave nothing."""
        df, squares = self.gain(chosen)
        left = self.fit.df_residual - df
        if not (df and left):
            return np.nan, df, left, np.nan
        f, p = f_test(squares, df, max(self.fit.rss - squares, 0), left)
        return float(f), df, left, float(p)


def on_unit_scale(values: Floats, fit: LinearModel, centred: bool = True) -> Floats:
    """Values of size 1 at most, whose powers keep their digits. A row of weight 0 gets 0."""
    counted = fit.frame.counted
    shifted = values[counted] - (values[counted].mean() if centred else 0)
    largest, result = np.abs(shifted).max(), np.zeros(len(values))
    if largest > 1e-12 * np.abs(values[counted]).max():
        result[counted] = shifted / largest
    return result
