"""One p-value for each assumption of a linear model, and what it points at.

An assumption that can fail in several directions is tested in each, and the smallest p-value is
multiplied by their number (Bonferroni).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from ....formulae.arrays import Floats, Ints
from ....formulae.values import Numbers
from ...inference.classical.groups import Groups
from ...models.linear.fit import LinearModel
from ...numerics.distributions import f_tail
from ..auxiliary import Extension, on_unit_scale
from ..influence import Influence
from ..outliers import extremes
from ..serial import durbin_watson
from ..shape import MOST_FOR_SHAPIRO, shapiro_wilk
from ..spread import distances_from

FITTED = "the fitted values"
_LEAST_DF = 3
_LEAST_IN_GROUP = 3  # in smaller groups, Levene's test does not hold its size


class Evidence(NamedTuple):
    """An assumption that cannot be tested has no statistic, and `test` says why."""

    test: str
    statistic: float = math.nan
    p_value: float = math.nan
    about: str = ""  # the variable, or the row's label, that the smallest p-value came from
    direction: int = 0  # the sign of the trend, of the skew or of the correlation


_TOO_FEW = Evidence("too few residual df")


def _strongest(candidates: Sequence[Evidence], untested: Evidence) -> Evidence:
    tested = [each for each in candidates if not math.isnan(each.p_value)]
    best = min(tested, key=lambda each: each.p_value, default=untested)
    return best._replace(p_value=min(best.p_value * len(tested), 1)) if tested else best


def covariates(fit: LinearModel) -> dict[str, Floats]:
    """The numeric predictors that are one column each."""
    values = fit.model.design.values.items()
    return {label: value.values for label, value in values if isinstance(value, Numbers)}


def linearity(fit: LinearModel) -> Evidence:
    """Whether the square and cube of the fitted values, or any covariate's square, would help."""
    if fit.df_residual < _LEAST_DF:
        return _TOO_FEW
    own = covariates(fit)
    centred = fit.model.design.has_constant
    fitted = on_unit_scale(fit.fitted, fit, centred and not fit.model.terms.offsets)
    squares = (on_unit_scale(x, fit, centred) ** 2 for x in own.values())
    extension = Extension(fit, np.array([fitted**2, fitted**2 * fitted, *squares]).T)
    choices = {label: [at] for at, label in enumerate(own, 2)} | {FITTED: [0, 1]}
    candidates = []
    for about, columns in choices.items():
        f, _, _, p = extension.test(columns)
        candidates.append(Evidence("RESET F" if about == FITTED else "F for a square", f, p, about))
    return _strongest(candidates, Evidence("the model fits a mean for each group"))


def equal_spread(fit: LinearModel, standardised: Floats, rows: Ints) -> Evidence:
    """Whether a residual's distance from the median changes along a number or across a factor."""
    if fit.df_residual < _LEAST_DF:
        return _TOO_FEW
    sizes = np.abs(standardised[rows] - np.median(standardised[rows]))
    sizes -= sizes.mean()
    # Residuals that share their df say less than as many independent values would.
    worth = min(fit.df_residual / len(rows), 1)
    along = covariates(fit)
    if len(fit.model.design.values) > 1 or not along:
        along = {FITTED: fit.fitted, **along}
    candidates = []
    for about, values in along.items():
        x = on_unit_scale(values, fit)[rows]
        if np.ptp(x) and np.ptp(sizes) > 1e-9:
            x -= x.mean()
            r = float(x @ sizes) / math.sqrt((x @ x) * (sizes @ sizes))
            statistic = worth * len(rows) * r**2
            p = float(special.chdtrc(1, statistic))
            candidates.append(Evidence("Glejser chi-squared", statistic, p, about, int(np.sign(r))))
    for about, factor in fit.factors.items():
        groups = Groups.crossing(standardised[rows], [factor.take(rows)], "", "")
        if worth * groups.sizes.min() >= _LEAST_IN_GROUP and len(groups.levels) > 1:
            df = worth * len(rows) - len(groups.levels)
            f = distances_from(groups, "median").one_way()[0] * df / groups.residual_df
            p = float(f_tail(f, len(groups.levels) - 1, df))
            candidates.append(Evidence("Levene's F", f, p, about))
    return _strongest(candidates, Evidence("nothing that the spread could change with"))


def normality(fit: LinearModel, standardised: Floats) -> Evidence:
    if fit.df_residual < _LEAST_DF or np.ptp(standardised) < 1e-9:
        return _TOO_FEW
    z = (standardised - standardised.mean()) / standardised.std()
    skew, excess = float((z**2) @ z / len(z)), float(np.square(z**2).mean() - 3)
    direction = int(np.sign(skew)) if abs(skew) > 2 * math.sqrt(6 / len(z)) else 0
    if len(z) <= MOST_FOR_SHAPIRO:
        return Evidence("Shapiro-Wilk W", *shapiro_wilk(standardised), direction=direction)
    statistic = len(z) / 6 * (skew**2 + excess**2 / 4)
    return Evidence("Jarque-Bera", statistic, float(special.chdtrc(2, statistic)), "", direction)


def outliers(influence: Influence) -> Evidence:
    if influence.fit.df_residual < _LEAST_DF:
        return _TOO_FEW
    (row,), (t,), (p,), tests = extremes(influence, 1)
    label = str(influence.fit.frame.index[row])
    return Evidence("largest rstudent", float(t), min(float(p) * tests, 1), label, int(np.sign(t)))


def independence(fit: LinearModel, order: Ints, time: str) -> Evidence:
    if fit.df_residual < _LEAST_DF:
        return _TOO_FEW
    statistic, p = durbin_watson(fit, order, "two.sided")
    is_high = statistic < 2 or durbin_watson(fit, order, "greater")[1] < 0.5
    return Evidence("Durbin-Watson", statistic, p, time, 1 if is_high else -1)
