"""Whether the residuals have the right shape: `resettest` for curvature, `shapiro_test`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pandas.api.types import is_list_like

from ...formulae.arrays import Floats
from ...formulae.errors import ComparisonError, DataError, RStyleError
from ...formulae.inputs import Vector
from ...formulae.options import choose, whole_number
from ...formulae.values import Factor
from ..inference.classical.samples import name_of, read_residuals
from ..models.fit import AnyFit, require
from ..models.linear.fit import LinearModel
from ..results.single_test import TestResult
from .auxiliary import Extension, on_unit_scale

MOST_FOR_SHAPIRO = 5000


def shapiro_test(x: Vector | AnyFit) -> TestResult:
    """The Shapiro-Wilk test of normality, for 3 to 5,000 values.

    Parameters
    ----------
    x : vector or Fit
        A fit gives its residuals, scaled by their weights.

    Returns
    -------
    TestResult

    See Also
    --------
    check_model, plot, boxcox

    Examples
    --------
    >>> from rstyle.anova import lm, shapiro_test
    >>> from rstyle.datasets import load_dataset
    >>> round(shapiro_test(lm("dist ~ speed", load_dataset("cars"))).p_value, 5)
    0.02152
    """
    sample = read_residuals(x, "shapiro_test")
    if len(values := sample.require(3, "shapiro_test")) > MOST_FOR_SHAPIRO:
        raise DataError(
            f"The Shapiro-Wilk test takes at most {MOST_FOR_SHAPIRO:,} values, and "
            f"{sample.name} has {len(values):,}.",
            "With so many, any test finds some flaw: judge its size on a normal Q-Q plot.",
        )
    w, p = shapiro_wilk(values)
    return TestResult(
        method="Shapiro-Wilk normality test",
        data_name=sample.name,
        statistic_name="W",
        statistic=w,
        p_value=p,
    )


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    from scipy.stats import shapiro  # slow to import

    w, p = shapiro((values - values.mean()) / np.ptp(values))
    return float(w), float(p)


def resettest(
    model: AnyFit,
    power: int | Sequence[int] = (2, 3),
    type: Literal["fitted", "regressor", "princomp"] = "fitted",
) -> TestResult:
    """Ramsey's test of whether powers of the fit would improve a linear model.

    Parameters
    ----------
    model : Fit
    power : int or list of int
        The powers to add.
    type : {"fitted", "regressor", "princomp"}
        What to take powers of: the fitted values, each numeric predictor, or their first principal
        component.

    Returns
    -------
    TestResult

    See Also
    --------
    check_model, boxcox, anova

    Examples
    --------
    >>> from rstyle.anova import lm, resettest
    >>> from rstyle.datasets import load_dataset
    >>> round(resettest(lm("dist ~ speed", load_dataset("cars"))).statistic, 4)
    1.5554
    """
    fit = require(model, LinearModel, "resettest")
    kind = choose("type", type, ("fitted", "regressor", "princomp"))
    given = list(power) if is_list_like(power) else [power]  # type: ignore[arg-type]
    if not (powers := sorted({whole_number("power", each, 2, 10) for each in given})):
        raise RStyleError("power must hold at least one whole number, such as 2.")
    fit.require_residuals()
    bases = [fit.fitted] if kind == "fitted" else _covariates(fit)
    if kind == "princomp":
        table = np.column_stack(bases)
        spread = np.atleast_2d(np.cov(table[fit.frame.counted], rowvar=False))
        bases = [table @ np.linalg.eigh(spread)[1][:, -1]]
    # A shift changes nothing if the model has every lower power, and it saves many digits.
    has_lower = powers[-1] == len(powers) + 1 and not (kind == "fitted" and fit.model.terms.offsets)
    scaled = [
        on_unit_scale(base, fit, has_lower and fit.model.design.has_constant) for base in bases
    ]
    columns = np.array([base**each for each in powers for base in scaled]).T
    f, df, residual_df, p = Extension(fit, columns).test(range(columns.shape[1]))
    if not df:
        raise ComparisonError(
            "The model can already follow these powers, as one with a mean for each group does, so "
            "there is no curvature left to test."
        )
    if not residual_df:
        raise ComparisonError("There are too few rows to add these powers and still test them.")
    return TestResult(
        method="RESET test",
        data_name=name_of(model, fit.formula),
        statistic_name="RESET",
        statistic=f,
        parameters=(("df1", df), ("df2", residual_df)),
        p_value=p,
    )


def _covariates(fit: LinearModel) -> list[Floats]:
    numeric = [v.values for v in fit.model.design.values.values() if not isinstance(v, Factor)]
    if not numeric:
        raise ComparisonError("The model has no numeric predictor to take powers of.")
    return list(np.column_stack(numeric).T)
