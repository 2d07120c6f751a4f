"""Whether the spread is the same throughout: `bartlett_test`, `leveneTest` and `bptest`."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np

from ...formulae.arrays import Floats, order_by_code
from ...formulae.coding import CodedTerm
from ...formulae.design import Design
from ...formulae.errors import ComparisonError, DataError, FormulaError, RStyleError, listing
from ...formulae.inputs import Data, Subset, Vector
from ...formulae.model import Model
from ...formulae.options import choose, flag
from ...formulae.terms import model_terms
from ..display.blocks import Title
from ..inference.classical.groups import Grouped, Groups, read_groups
from ..inference.classical.one_way import chi_squared_test
from ..inference.classical.samples import name_of
from ..models.capabilities import PredictsFromDesign
from ..models.fit import AnyFit, Fit, require
from ..models.linear.factorise import triangle_of
from ..models.linear.fit import TOLERANCE, LinearModel
from ..numerics.solve import solve
from ..results.columns import Column, Role
from ..results.single_test import TestResult
from ..results.table import Table


def _read(
    x: Grouped | AnyFit,
    g: Vector | Data | None,
    data: Data | None,
    subset: Subset | None,
    name: str,
) -> Groups:
    """Groups as given, or a fit's residuals in the cells of its factors."""
    if not isinstance(x, Fit):
        return read_groups(x, g, data, subset).require_several(name)
    if not (g is None and data is None and subset is None):
        raise RStyleError(f"A fit has its own rows and groups. Give {name}() only the fit.")
    fit = require(x, PredictsFromDesign, name)
    if not fit.factors:
        raise ComparisonError(
            f"{name}() compares groups, but the model has no factor.",
            "For spread that changes with a number, use bptest(). If a number stands for a group, "
            "write factor() round it.",
        )
    fit.require_residuals()
    rows, right = fit.frame.counted, " and ".join(fit.factors)
    cells = [factor.take(rows) for factor in fit.factors.values()]
    groups = Groups.crossing(
        fit.scaled_residuals[rows], cells, f"residuals of {fit.formula}", right
    )
    return replace(groups, from_formula=True).require_several(name)


def bartlett_test(
    x: Grouped | AnyFit,
    g: Vector | Data | None = None,
    *,
    data: Data | None = None,
    subset: Subset | None = None,
) -> TestResult:
    """Bartlett's test of equal variances. It relies heavily on normal data.

    Parameters
    ----------
    x : str, vector, or list or dict of vectors, or Fit
        A formula such as ``"y ~ group"``, the values, or a sample for each group. A fit gives its
        residuals, grouped by its factors.
    g : vector, optional
        Each value's group. After a formula, the data.
    data, subset : optional
        With a formula, as in `lm`.

    Returns
    -------
    TestResult

    See Also
    --------
    leveneTest, var_test, bptest

    Examples
    --------
    >>> from rstyle.anova import bartlett_test
    >>> from rstyle.datasets import load_dataset
    >>> round(bartlett_test("weight ~ group", load_dataset("PlantGrowth")).p_value, 4)
    0.2371
    """
    groups = _read(x, g, data, subset, "bartlett_test")
    groups.require_own_spreads("bartlett_test")
    df, total = groups.sizes - 1, groups.residual_df
    ratios = groups.variances / (groups.squares.sum() / total)
    correction = 1 + ((1 / df).sum() - 1 / total) / (3 * (len(df) - 1))
    return chi_squared_test(
        "Bartlett test of homogeneity of variances",
        groups.title(),
        ("Bartlett's K-squared", abs(float(df @ np.log(ratios) / correction))),
        len(groups.levels) - 1,
    )


class LeveneTable(Table):
    """R prints this one test as a table. It also has a single test's names."""

    @property
    def statistic(self) -> float:
        return self.number(Role.F, 0)

    @property
    def df(self) -> tuple[int, int]:
        return int(self.number(Role.DF, 0)), int(self.number(Role.DF, 1))

    @property
    def p_value(self) -> float:
        return self.number(Role.P_VALUE, 0)


def leveneTest(
    y: Grouped | AnyFit,
    group: Vector | Data | None = None,
    *,
    data: Data | None = None,
    subset: Subset | None = None,
    center: Literal["median", "mean"] = "median",
) -> LeveneTable:
    """Levene's test of equal spread: an ANOVA of each value's distance from its group's centre.

    Parameters
    ----------
    y : str, vector, or list or dict of vectors, or Fit
        A formula such as ``"y ~ group"``, the values, or a sample for each group. A fit gives its
        residuals, grouped by its factors.
    group : vector, optional
        Each value's group. After a formula, the data.
    data, subset : optional
        With a formula, as in `lm`.
    center : {"median", "mean"}
        The median (Brown and Forsythe's test) copes better with skewed data.

    Returns
    -------
    Table
        It also has `statistic`, `df` and `p_value`.

    See Also
    --------
    bartlett_test, bptest, check_model

    Examples
    --------
    >>> from rstyle.anova import leveneTest
    >>> from rstyle.datasets import load_dataset
    >>> round(leveneTest("weight ~ group", load_dataset("PlantGrowth")).p_value, 4)
    0.3412
    """
    centre = choose("center", center, ("median", "mean"))
    groups = _read(y, group, data, subset, "leveneTest")
    if groups.numeric:
        raise FormulaError(
            f"leveneTest() compares groups, but {listing(groups.numeric)} holds numbers.",
            f"If they stand for groups, write factor({groups.numeric[0]}). If it is a covariate, "
            "fit the model with lm() and give leveneTest() the fit.",
        )
    groups.require_own_spreads("leveneTest", varied=False)
    distances = distances_from(groups, centre)
    if not distances.squares.any():
        raise DataError(
            "Within each group the values are all equally far from its centre, as two values "
            "always are, so Levene's test has nothing to test against."
        )
    f, p = distances.one_way()
    return LeveneTable(
        ("group", " "),
        (
            Column("Df", Role.DF, (len(groups.levels) - 1, groups.residual_df)),
            Column("F value", Role.F, (f, None)),
            Column("Pr(>F)", Role.P_VALUE, (p, None)),
        ),
        (Title(f"Levene's Test for Homogeneity of Variance (center = {centre})"),),
        denominator_df=(groups.residual_df,) * 2,
    )


def distances_from(groups: Groups, centre: str) -> Groups:
    """How far each value is from its own group's median or mean."""
    y = groups.y - groups.y.mean()
    centres = groups.effects
    if centre == "median":
        order = order_by_code(groups.codes, len(centres))
        centres = np.array(list(map(_median, np.split(y[order], groups.sizes.cumsum()[:-1]))))
    distances = np.abs(y - centres[groups.codes])
    in_pairs = (groups.sizes == 2)[groups.codes]  # equal, but for rounding
    distances[in_pairs] = (np.bincount(groups.codes, distances) / 2)[groups.codes[in_pairs]]
    return replace(groups, y=distances)


def _median(values: Floats) -> float:
    """It reorders the values. On a small group, numpy's own is far slower."""
    middle = (len(values) - 1) // 2, len(values) // 2
    values.partition(middle)
    return float(values[middle[0]] + values[middle[1]]) / 2


def bptest(model: AnyFit, varformula: str | None = None, studentize: bool = True) -> TestResult:
    """The Breusch-Pagan test of whether the spread changes with the predictors.

    Parameters
    ----------
    model : Fit
        If it has weights, the test is of what they leave.
    varformula : str, optional
        What the spread may change with, such as ``"~ x + I(x^2)"``. By default, the terms of the
        model.
    studentize : bool
        Whether to use Koenker's version, which does not rely on normal errors.

    Returns
    -------
    TestResult

    See Also
    --------
    leveneTest, check_model, boxcox

    Examples
    --------
    >>> from rstyle.anova import bptest, lm
    >>> from rstyle.datasets import load_dataset
    >>> round(bptest(lm("dist ~ speed", load_dataset("cars"))).statistic, 4)
    3.2149
    """
    fit, studentize = require(model, LinearModel, "bptest"), flag("studentize", studentize)
    fit.require_residuals()
    design = fit.model.design if varformula is None else _design_of(varformula, fit)
    if not design.terms or design.terms[0].parts:  # the mean of the squares always needs a column
        design = design.with_terms((CodedTerm(()), *design.terms))
    squares, rows = fit.scaled_residuals**2, fit.frame.observations
    mean = squares[fit.frame.counted].mean()
    counts = None if fit.frame.weights is None else np.sign(fit.frame.weights)
    triangle = triangle_of(design, squares / mean, counts, centre=1)
    solution = solve(triangle, TOLERANCE, rows, design.time_scales())
    if solution.rank < 2:
        raise ComparisonError("The model has no predictor that the spread could change with.")
    explained = float(np.square(solution.effects[1:]).sum())
    if explained + solution.rss <= 1e-20 * rows or rows == solution.rank:
        raise ComparisonError("The residuals are too few, or all of one size, to show a trend.")
    return chi_squared_test(
        "studentized Breusch-Pagan test" if studentize else "Breusch-Pagan test",
        name_of(model, fit.formula),
        ("BP", rows * explained / (explained + solution.rss) if studentize else explained / 2),
        solution.rank - 1,
    )


def _design_of(varformula: object, fit: LinearModel) -> Design:
    """The columns of a one-sided formula, on the rows of a fit."""
    if not (isinstance(varformula, str) and varformula.lstrip().startswith("~")):
        raise FormulaError(f'varformula must be a formula such as "~ x": got {varformula!r}.')
    terms = model_terms(fit.changed_formula(varformula), None)
    values = {k: fit.origin.on_fit_rows(k, fit.frame, k) for k in terms.predictors}
    if gaps := [label for label, value in values.items() if value.missing().any()]:
        raise DataError(
            f"{listing(gaps)} is missing in some of the fit's rows.", "Fit the model without them."
        )
    return Model.of(terms, replace(fit.frame, variables=fit.frame.variables | values), None).design
