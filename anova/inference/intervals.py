"""`intervals`: confidence intervals for every parameter of a `gls` fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from ...formulae.arrays import Floats
from ...formulae.errors import ConvergenceError
from ...formulae.number_text import format_number
from ...formulae.options import choose, probability
from ..display.blocks import Block, Title
from ..display.grids import named_vector
from ..display.views import TableView
from ..models.fit import AnyFit, require
from ..models.gls.fit import GlsModel
from ..results.columns import Column, Role
from ..results.layouts import PlainLayout
from ..results.table import Table

_LABELS = ("lower", "est.", "upper")
_SIGMA = "Residual standard error"


@dataclass(frozen=True, repr=False, eq=False)
class Intervals(TableView):
    """What `intervals` gives. `to_frame()` has a row for each parameter, with sigma last.

    Examples
    --------
    >>> from rstyle.anova import gls, intervals
    >>> from rstyle.datasets import load_dataset
    >>> m = gls("dist ~ speed", load_dataset("cars"), weights="varPower(form = ~ speed)")
    >>> list(intervals(m).to_frame().index)
    ['(Intercept)', 'speed', 'power', 'sigma']
    """

    level: float
    _tables: Mapping[str, Table]

    def to_frame(self) -> pd.DataFrame:
        return pd.concat([table.to_frame() for table in self._tables.values()])

    def _blocks(self) -> list[Block]:
        percent = format_number(100 * self.level)
        blocks: list[Block] = [Title(f"Approximate {percent}% confidence intervals")]
        for title, table in self._tables.items():
            row = [column.values[0] for column in table.columns]
            shown = named_vector(_LABELS, row, 7) if title == _SIGMA else table.grid()
            blocks += ["", Title(f" {title}:"), shown]
        return blocks


def intervals(
    model: AnyFit, level: float = 0.95, which: Literal["all", "var-cov", "coef"] = "all"
) -> Intervals:
    """Confidence intervals for the coefficients of a `gls` fit, and for its errors' parameters.

    Parameters
    ----------
    model : Fit
        From `gls`.
    level : float
        The confidence level.
    which : {"all", "var-cov", "coef"}
        Every parameter, those of the errors, or the coefficients.

    Returns
    -------
    Intervals
        The coefficients have t intervals. The others come from the curvature of the likelihood,
        on a scale where the parameter has no bounds.

    See Also
    --------
    gls, confint

    Examples
    --------
    >>> from rstyle.anova import gls, intervals
    >>> from rstyle.datasets import load_dataset
    >>> sprays = load_dataset("InsectSprays")
    >>> m = gls("count ~ spray", sprays, weights="varIdent(form = ~ 1 | spray)")
    >>> round(intervals(m)["C", "upper"], 2)
    0.76
    """
    fit = require(model, GlsModel, "intervals")
    level = probability("level", level, 0.95)
    wanted, tables = choose("which", which, ("all", "var-cov", "coef")), {}
    if wanted != "var-cov":
        lower, upper = fit.estimates.coefficients.limits(level)
        limits = np.column_stack([lower, fit.coefficients, upper])
        tables["Coefficients"] = _table(list(fit.estimates.names), limits)
    if wanted != "coef":
        tables |= _of_errors(fit, level)
    return Intervals(level, tables)


def _of_errors(fit: GlsModel, level: float) -> dict[str, Table]:
    errors, free, tail = fit.errors, fit.errors.is_free, (1 - level) / 2
    if not free.any():  # sigma's interval is then exact
        df = fit.log_likelihood(None).observations
        squares = np.array([[special.chdtri(df, tail), df, special.chdtri(df, 1 - tail)]])
        return {_SIGMA: _table(["sigma"], fit.sigma * np.sqrt(df / squares))}
    if fit.uncertainty is None:
        raise ConvergenceError(
            "The likelihood is flat in some parameter of the errors, which so has no interval.",
            'For the coefficients alone, pass which="coef". A simpler structure may fit as well.',
        )
    sides = special.ndtri(tail) * np.array([1, 0, -1])
    margins = np.outer(fit.uncertainty.std_errors, sides)
    limits = np.repeat(fit.parameters[:, None], 3, axis=1)
    limits[free] += margins[:-1]
    tables = {}
    if errors.correlation and free[0]:
        phi = np.array([[errors.correlation.phi(end) for end in limits[0]]])
        tables["Correlation structure"] = _table([errors.correlation.names[1]], phi)
    if free[1:].any():
        shown = np.concatenate([each.shown(limits[own]) for each, own in errors.parts])
        names = [name for name, is_free in zip(errors.variance_names, free[1:]) if is_free]
        tables["Variance function"] = _table(names, shown[free[1:]])
    return tables | {_SIGMA: _table(["sigma"], fit.sigma * np.exp(margins[-1:]))}


def _table(names: list[str], limits: Floats) -> Table:
    roles = (Role.LOWER, Role.ESTIMATE, Role.UPPER)
    return Table(names, tuple(map(Column, _LABELS, roles, limits.T.tolist())), layout=PlainLayout())
