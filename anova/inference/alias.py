"""`alias`: how each aliased column of a design is made from the others."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.number_text import format_number
from ...formulae.syntax import deparse
from ..display.blocks import Block, Code, Grid, Title
from ..display.views import TableView
from ..models.capabilities import HasDesign
from ..models.fit import AnyFit, require
from ..results.frames import labels

_MOST_DENOMINATOR, _MOST_STEPS = 2000, 10


class Aliases(TableView):
    """What `alias` returns: a row for each aliased coefficient, and a column for each other one.

    Examples
    --------
    >>> from rstyle.anova import alias, lm
    >>> from rstyle.datasets import load_samara
    >>> alias(lm("Velocity ~ Load", load_samara())).to_frame().empty
    True
    """

    def __init__(self, formula: str, rows: list[str], columns: list[str], weights: Floats) -> None:
        self._formula, self._rows, self._columns, self._weights = formula, rows, columns, weights

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self._weights, labels(self._rows), labels(self._columns), copy=True)

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [Title("Model :"), Code(self._formula), ""]
        if not self._weights.size:
            return blocks
        words = [list(map(_as_fraction, column)) for column in self._weights.T.tolist()]
        width = max(len(word) for column in words for word in column)
        cells = [[word.rjust(width) for word in column] for column in words]
        grid = Grid(self._rows, self._columns, cells, worded=range(len(cells)))
        return [*blocks, Title("Complete :"), grid, ""]


def _as_fraction(weight: float) -> str:
    """Its continued fraction, cut where R cuts it."""
    wholes, rest = [math.floor(weight)], weight % 1
    while len(wholes) <= _MOST_STEPS and rest > 1 / _MOST_DENOMINATOR:
        wholes.append(math.floor(1 / rest))
        rest = 1 / rest % 1
    fraction = Fraction(wholes.pop())
    for whole in reversed(wholes):
        fraction = whole + 1 / fraction
    return str(fraction) if fraction or not weight else format_number(weight)


def alias(model: AnyFit) -> Aliases:
    """Why some coefficients are NA: each aliased column as a sum of multiples of the others.

    Parameters
    ----------
    model : Fit

    Returns
    -------
    Aliases

    See Also
    --------
    coef, vif, model_matrix

    Examples
    --------
    >>> from rstyle.anova import alias, lm
    >>> from rstyle.datasets import load_samara
    >>> alias(lm("Velocity ~ TreeF + Tree", load_samara())).to_frame().round(9)
          (Intercept)  TreeF2  TreeF3
    Tree          1.0     1.0     2.0
    """
    fit = require(model, HasDesign, "alias")
    solution, names = fit.estimates.solution, fit.estimates.names
    weights = solution.aliases.T
    # A column that supplies no more than rounding error has no part in the relation.
    supplied = np.abs(weights) * solution.lengths[solution.kept]
    weights = np.where(supplied > 1e-9 * solution.lengths[solution.aliased, None], weights, 0)
    rows, columns = (
        [names[at] for at in part.tolist()] for part in (solution.aliased, solution.kept)
    )
    return Aliases(deparse(fit.tree, wrap=True), rows, columns, weights)
