"""`linearHypothesis`: the Wald test of any equations in a fit's coefficients."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from ...formulae.arrays import Floats
from ...formulae.errors import ComparisonError, FormulaError, RStyleError, listing
from ...formulae.number_text import format_number
from ...formulae.options import choose
from ...formulae.syntax import deparse
from ..display.blocks import Block, Code, Title
from ..models.capabilities import HasDesign, Parametric
from ..models.covariance import Covariance, under_covariance
from ..models.fit import AnyFit, require
from ..models.least_squares import LeastSquares
from ..numerics.triangle import triangle_of_matrix
from ..results.columns import Column, Role
from ..results.estimates import Estimates
from ..results.table import Table
from .restrictions import Hypothesis, read_restrictions
from .wald import require_variation


def linearHypothesis(
    model: AnyFit,
    hypothesis: Hypothesis,
    rhs: float | Sequence[float] | Floats | pd.Series[Any] | None = None,
    *,
    test: Literal["F", "Chisq"] | None = None,
    vcov: Covariance | None = None,
) -> Table:
    """Test one or more linear equations in the coefficients, all at once.

    Parameters
    ----------
    model : Fit
    hypothesis : str, list of str or matrix
        Equations in the names that `coef` gives, such as "2*wt - 100*hp = 1". With no "=", the
        right side is 0. A matrix has a row for each equation and a column for each coefficient;
        a DataFrame's columns are matched by name.
    rhs : number or list, optional
        The right sides, for a matrix. By default, 0.
    test : {"F", "Chisq"}, optional
        As in R, the default is F for a linear fit, and chi-squared for `nls` and `gls`.
    vcov : DataFrame or function, optional
        Another covariance of the coefficients, such as `vcovHC(m)`.

    Returns
    -------
    Table
        The restricted model against the fit.

    See Also
    --------
    anova, deltaMethod, contrast

    Examples
    --------
    >>> from rstyle.anova import linearHypothesis, lm
    >>> from rstyle.datasets import load_samara
    >>> m = lm("Velocity ~ Load * TreeF", load_samara())
    >>> round(linearHypothesis(m, ["Load:TreeF2 = 0", "Load:TreeF3 = 0"])[2, "Pr(>F)"], 5)
    0.05011
    """
    fit = require(model, Parametric, "linearHypothesis")
    estimates, names = under_covariance(fit, vcov), fit.estimates.names
    is_exact = isinstance(fit, LeastSquares) and isinstance(fit, HasDesign)
    usual = "F" if is_exact or callable(estimates.df) else "Chisq"
    statistic = choose("test", test, ("F", "Chisq", None)) or usual
    rows, right = read_restrictions(hypothesis, rhs, fit)
    equations = [_equation(row, value, names) for row, value in zip(rows, right.tolist())]
    _check(rows, right, equations, estimates)
    fit.require_noise()
    f, df, residual_df, p = wald = estimates.wald(rows, right)
    require_variation(wald)
    columns = [Column("Df", Role.DF, (None, df))]
    if isinstance(fit, LeastSquares) and is_exact and vcov is None:
        squares = f * df * fit.sigma**2
        columns.insert(0, Column("RSS", Role.RSS, (fit.rss + squares, fit.rss)))
        columns.append(Column("Sum of Sq", Role.SQUARES, (None, squares)))
    if statistic == "F" or isinstance(fit, LeastSquares):
        columns.insert(0, Column("Res.Df", Role.RESIDUAL_DF, (residual_df + df, residual_df)))
    if statistic == "F":
        columns.append(Column("F", Role.F, (None, f)))
    else:
        p = float(special.chdtrc(df, f * df))
        columns.append(Column("Chisq", Role.STATISTIC, (None, f * df)))
    heading: list[Block] = [
        "",
        Title("Linear hypothesis test:"),
        *map(Code, equations),
        "",
        "Model 1: restricted model",
        Code(deparse(fit.tree, wrap=True), lead="Model 2: "),
        "",
        *([] if vcov is None else ["Note: Coefficient covariance matrix supplied.", ""]),
    ]
    return Table(
        ("1", "2"),
        (*columns, Column(f"Pr(>{statistic})", Role.P_VALUE, (None, p))),
        heading,
        denominator_df=(0, residual_df),
        models=("restricted model", fit.formula),
    )


def _equation(row: Floats, right: float, names: Sequence[str]) -> str:
    """Spaced as R's car package spaces it."""
    terms = [
        ("-" if weight < 0 else "+")
        + ("" if abs(weight) == 1 else format_number(abs(weight), 15) + " ")
        + name
        for weight, name in zip(row.tolist(), names)
        if weight
    ]
    left = re.sub(r" *\+ *", "  + ", "".join(terms).removeprefix("+")) or "0"
    whole = f"{left} = {format_number(right, 15).replace('+', ' + ')}"
    return re.sub(r" *- *", " - ", whole).strip()


def _check(rows: Floats, right: Floats, equations: Sequence[str], estimates: Estimates) -> None:
    """Each equation must say something new, which the data can speak to."""
    said = [f'"{" ".join(equation.split())}"' for equation in equations]
    for at in np.flatnonzero(~rows.any(axis=1)).tolist():
        raise FormulaError(f"Hypothesis {at + 1} comes to {said[at]}, which has no coefficient.")
    sizes = np.abs(rows).max(axis=0)
    scaled = rows / np.where(sizes, sizes, 1)
    lengths = np.hypot.reduce(scaled, axis=1)
    r, right = triangle_of_matrix(scaled.T / lengths), right / lengths
    for at in range(len(rows)):
        if abs(r[at, at]) > 1e-10:
            continue
        parts = np.linalg.solve(r[:at, :at], r[:at, at])
        earlier = listing(said[other] for other in np.flatnonzero(np.abs(parts) > 1e-9).tolist())
        if abs(parts @ right[:at] - right[at]) > 1e-9 * (np.abs(parts) @ np.abs(right[:at])):
            raise ComparisonError(
                f"The hypotheses contradict each other: {said[at]} cannot hold with {earlier}."
            )
        raise ComparisonError(
            f"The hypothesis {said[at]} is redundant: it follows from {earlier}.", "Leave it out."
        )
    for at in np.flatnonzero(~estimates.estimable(rows)).tolist():
        raise inestimable(f"The hypothesis {said[at]}", estimates)


def inestimable(subject: str, estimates: Estimates) -> RStyleError:
    aliased = listing(estimates.names[at] for at in estimates.solution.aliased.tolist())
    return ComparisonError(
        f"{subject} is not estimable: it depends on {aliased}, which the data cannot determine.",
        "alias(m) shows which coefficients cannot be told apart.",
    )
