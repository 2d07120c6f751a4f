"""`outlierTest`: whether the largest residuals are too large for a sample of this size."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...formulae.arrays import Floats, Ints
from ...formulae.errors import ComparisonError
from ...formulae.options import number, whole_number
from ..display.blocks import Block, Grid
from ..display.grids import plain_grid
from ..models.fit import AnyFit, require
from ..models.least_squares import LeastSquares
from ..numerics.distributions import t_tails
from ..results.columns import Column, Role, only_where
from ..results.layouts import Layout
from ..results.table import Table
from .influence import Influence


@dataclass(frozen=True)
class _Layout(Layout):
    """R shows these p-values to five figures."""

    def grid(self, rows: Sequence[str], columns: Sequence[Column]) -> Grid:
        shown = {
            c.label: c.values
            if c.role is Role.STATISTIC
            else [v and float(f"{v:.4e}") for v in c.values]
            for c in columns
        }
        return plain_grid(rows, shown)


def extremes(influence: Influence, most: int) -> tuple[Ints, Floats, Floats, int]:
    """The rows with the largest studentised residuals, those and their p, and the rows tested."""
    fit = influence.fit
    fit.require_residuals()
    if fit.df_residual < 2:
        raise ComparisonError("With 1 residual df, nothing is left to judge a row by without it.")
    rows = np.arange(len(fit.frame))[fit.frame.counted]
    t = influence.studentised()
    rows = rows[~np.isnan(t[rows])]
    sizes, last = -np.abs(t[rows]), min(most, len(rows)) - 1
    among = np.flatnonzero(sizes <= np.partition(sizes, last)[last]) if len(rows) else rows
    top = rows[among[np.argsort(sizes[among], kind="stable")[:most]]]
    return top, t[top], t_tails(t[top], fit.df_residual - 1), len(rows)


def outlierTest(model: AnyFit, cutoff: float = 0.05, n_max: int = 10) -> Table:
    """The largest studentised residuals, with Bonferroni's allowance for looking at every row.

    Parameters
    ----------
    model : Fit
    cutoff : float
        Rows with a Bonferroni p up to this are listed. If there is none, the most extreme row is.
    n_max : int
        The most rows to list.

    Returns
    -------
    Table
        A Bonferroni p above 1 is NA, as in R's car package.

    See Also
    --------
    rstudent, cooks_distance, check_model

    Examples
    --------
    >>> from rstyle.anova import lm, outlierTest
    >>> from rstyle.datasets import load_dataset
    >>> round(outlierTest(lm("dist ~ speed", load_dataset("cars")))[49, "Bonferroni p"], 4)
    0.1285
    """
    fit = require(model, LeastSquares, "outlierTest")
    limit = math.inf if cutoff == math.inf else number("cutoff", cutoff, least=0)
    most = len(fit.frame) if n_max == math.inf else whole_number("n_max", n_max, 1)
    rows, t, p, tests = extremes(Influence(fit), most)
    shown = int(np.count_nonzero(p * tests <= limit))
    heading: tuple[Block, ...] = ()
    if not shown:
        heading = (f"No Studentized residuals with Bonferroni p < {limit:g}", "Largest |rstudent|:")
    kept = slice(shown or 1)
    rows, t, p = rows[kept], t[kept], p[kept]
    columns = (
        Column("rstudent", Role.STATISTIC, tuple(t.tolist())),
        Column("unadjusted p-value", Role.P_VALUE, tuple(p.tolist())),
        Column("Bonferroni p", Role.ADJUSTED_P, only_where((p * tests).tolist(), p * tests <= 1)),
    )
    return Table(tuple(map(str, fit.frame.index[rows])), columns, heading, layout=_Layout())
