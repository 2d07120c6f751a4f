"""`t_test` and `var_test`: the means and the variances of one or two samples."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ....formulae.arrays import Floats
from ....formulae.errors import ComparisonError, DataError, RStyleError, quoted
from ....formulae.inputs import Data, Subset, Vector
from ....formulae.number_text import format_number
from ....formulae.options import flag, number, probability
from ....formulae.parser import parse_formula
from ....formulae.syntax import Call
from ...models.fit import AnyFit, Fit, require
from ...models.least_squares import LeastSquares
from ...results.estimates import Combinations
from ...results.single_test import TestResult
from .alternatives import Alternative, interval, p_value, read_alternative, sentence
from .groups import Groups, read_groups
from .samples import Sample, data_for, evaluate_pairs, name_of, read_pairs, read_sample


class _Question(NamedTuple):
    """What a t test is of, before it is given a null value."""

    method: str
    data_name: str
    subject: str
    estimates: tuple[tuple[str, float], ...]
    quantity: Combinations


def t_test(
    x: str | Vector,
    y: Vector | Data | None = None,
    *,
    data: Data | None = None,
    subset: Subset | None = None,
    alternative: Alternative = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
) -> TestResult:
    """Student's t test of one mean, of two, or of the differences within pairs.

    Parameters
    ----------
    x : str or vector
        The values, or a formula: ``"y ~ group"``, ``"y ~ 1"`` or ``"Pair(a, b) ~ 1"``.
    y : vector, optional
        A second sample. After a formula, the data.
    data, subset : optional
        With a formula, as in `lm`.
    alternative : {"two.sided", "less", "greater"}
        Of the first mean, against `mu` plus any second mean.
    mu : float
        The mean, or the difference, under the null hypothesis.
    paired : bool
        Whether x and y go together row by row. Series are matched by label.
    var_equal : bool
        Whether to pool the variances. By default, it is Welch's test.
    conf_level : float
        The level of the interval.

    Returns
    -------
    TestResult

    See Also
    --------
    var_test, oneway_test, pairwise_t_test, lm

    Examples
    --------
    >>> from rstyle.anova import t_test
    >>> from rstyle.datasets import load_dataset
    >>> round(t_test("len ~ supp", load_dataset("ToothGrowth")).p_value, 5)
    0.06063
    """
    side, null = read_alternative(alternative), number("mu", mu)
    level, pooled = probability("conf_level", conf_level, 0.95), flag("var_equal", var_equal)
    data = data_for(x, y, data, subset)
    if pairs := _pairs(x, y, data, subset, flag("paired", paired)):
        question = _of_mean(*pairs, pooled)
    elif y is None and not isinstance(x, str):
        question = _of_mean(sample := read_sample(x), sample.name, False, pooled)
    elif (groups := _groups(x, y, data, subset, "t_test")).grouping:
        question = _of_difference(_just_two(groups, "t_test"), pooled)
    else:
        question = _of_mean(Sample(groups.response, groups.y), groups.response, False, pooled)
    estimate, error = float(question.quantity.values[0]), float(question.quantity.std_errors[0])
    t, df = float(question.quantity.t(null)[0]), float(np.min(question.quantity.df))

    def limit(p: float) -> float:
        return (
            estimate + error * float(special.stdtrit(df, p)) if 0 < p < 1 else (p - 0.5) * math.inf
        )

    return TestResult(
        method=question.method,
        data_name=question.data_name,
        statistic_name="t",
        statistic=t,
        parameters=(("df", df),),
        p_value=float(p_value(special.stdtr(df, t), special.stdtr(df, -t), side)),
        alternative=sentence(question.subject, side, format_number(null, 15)),
        estimates=question.estimates,
        conf_int=interval(limit, level, side),
        conf_level=level,
    )


def _pairs(
    x: str | Vector, y: object, data: Data | None, subset: Subset | None, paired: bool
) -> tuple[Sample, str, bool] | None:
    """The differences within pairs, if the test is paired, and R's name for the data."""
    left, right = parse_formula(x).operands if isinstance(x, str) else (None, None)
    if isinstance(left, Call) and left.function == "Pair":
        if len(left.arguments) != 2 or right is None or right.label != "1":
            raise left.span.error('For a paired test, write "Pair(before, after) ~ 1".')
        first, second = evaluate_pairs(*left.arguments, data, subset)
        name = left.label
    elif not paired:
        return None
    elif isinstance(x, str) or y is None:
        raise RStyleError(
            "paired=True needs two columns, because nothing else says which values go together.",
            'Write t_test(d["before"], d["after"], paired=True), with a row for each subject.',
        )
    else:
        first, second = read_pairs(x, y)
        name = f"{first.name} and {second.name}"
    return first.less(second), name, True


def _of_mean(sample: Sample, data_name: str, paired: bool, pooled: bool) -> _Question:
    if pooled:
        raise RStyleError("var_equal is for two separate groups. Leave it out.")
    values = sample.require(2, "t_test")
    mean, error = values.mean(keepdims=True), values.std(ddof=1, keepdims=True) / len(values) ** 0.5
    method, subject = ("Paired", "mean difference") if paired else ("One Sample", "mean")
    estimates = ((subject if paired else "mean of x", float(mean[0])),)
    quantity = Combinations(mean, error, len(values) - 1)
    return _Question(f"{method} t-test", data_name, subject, estimates, quantity)


def _of_difference(groups: Groups, pooled: bool) -> _Question:
    if pooled:
        groups.require_pooled_spread("t_test")
    else:
        groups.require_own_spreads("t_test", varied=False)
    names, subject = ["mean of x", "mean of y"], "difference in means"
    if groups.from_formula:
        names = [f"mean in group {level}" for level in groups.levels]
        subject += " between group {} and group {}".format(*groups.levels)
    means = groups.means.tolist()
    method = "Two Sample t-test" if pooled else "Welch Two Sample t-test"
    difference = groups.differences(np.array([0]), np.array([1]), pooled)
    return _Question(method, groups.title(), subject, tuple(zip(names, means)), difference)


def _groups(
    x: str | Vector, y: object, data: Data | None, subset: Subset | None, function: str
) -> Groups:
    if isinstance(x, str):
        return read_groups(x, None, data, subset)
    first, second = read_sample(x), read_sample(y, "y")
    values = [sample.require(1, function, varied=False) for sample in (first, second)]
    codes = np.repeat([0, 1], [len(each) for each in values])
    return Groups(np.concatenate(values), codes, (first.name, second.name), first.name, second.name)


def _just_two(groups: Groups, function: str) -> Groups:
    if len(groups.require_several(function).levels) > 2:
        others = "bartlett_test()" if function == "var_test" else "oneway_test() or anova()"
        raise DataError(
            f"{function}() compares two groups, but {groups.grouping} has {len(groups.levels):,}: "
            f"{quoted(groups.levels)}.",
            f"To compare them all, use {others}. For two of them, add subset=.",
        )
    return groups


def var_test(
    x: str | Vector | AnyFit,
    y: Vector | Data | AnyFit | None = None,
    *,
    data: Data | None = None,
    subset: Subset | None = None,
    ratio: float = 1,
    alternative: Alternative = "two.sided",
    conf_level: float = 0.95,
) -> TestResult:
    """The F test of the ratio of two variances. It relies heavily on normal data.

    Parameters
    ----------
    x : str, vector or Fit
        The first sample, a formula such as ``"y ~ group"``, or a fit.
    y : vector or Fit, optional
        The second sample, or a fit to other observations. After a formula, the data.
    data, subset : optional
        With a formula, as in `lm`.
    ratio : float
        The ratio under the null hypothesis.
    alternative : {"two.sided", "less", "greater"}
    conf_level : float
        The level of the interval.

    Returns
    -------
    TestResult

    See Also
    --------
    leveneTest, bartlett_test, t_test

    Examples
    --------
    >>> from rstyle.anova import var_test
    >>> from rstyle.datasets import load_dataset
    >>> round(var_test("len ~ supp", load_dataset("ToothGrowth")).statistic, 4)
    0.6386
    """
    side, level = read_alternative(alternative), probability("conf_level", conf_level, 0.95)
    if not (null := number("ratio", ratio, least=0)):
        raise RStyleError("ratio must be above 0.")
    data = data_for(x, y, data, subset)
    if isinstance(x, Fit):
        name, variances, (a, b) = _residual_variances(x, y)
    elif y is None and not isinstance(x, str):
        raise RStyleError('var_test() needs two samples, or a formula such as "y ~ group".')
    else:
        groups = _just_two(_groups(x, y, data, subset, "var_test"), "var_test")
        groups.require_own_spreads("var_test")
        name, variances, (a, b) = groups.title(), groups.variances, (groups.sizes - 1).tolist()
    estimate = float(variances[0] / variances[1])
    f = estimate / null
    return TestResult(
        method="F test to compare two variances",
        data_name=name,
        statistic_name="F",
        statistic=f,
        parameters=(("num df", a), ("denom df", b)),
        p_value=float(p_value(special.fdtr(a, b, f), special.fdtrc(a, b, f), side)),
        alternative=sentence("ratio of variances", side, format_number(null, 15)),
        estimates=(("ratio of variances", estimate),),
        conf_int=interval(
            lambda p: estimate * float(special.fdtri(b, a, p)) if 0 < p < 1 else p and math.inf,
            level,
            side,
        ),
        conf_level=level,
    )


def _residual_variances(x: object, y: object) -> tuple[str, Floats, list[int]]:
    fits = [require(given, LeastSquares, "var_test") for given in (x, y)]
    first, second = (fit.frame for fit in fits)
    shared = pd.MultiIndex.from_arrays([first.index.to_flat_index(), first.response]).isin(
        pd.MultiIndex.from_arrays([second.index.to_flat_index(), second.response])
    )
    if shared.mean() > 0.5 or shared.sum() > len(second) / 2:
        raise ComparisonError(
            "The two fits share their observations, so their variances are not independent.",
            "To compare models of the same data, use anova().",
        )
    for fit in fits:
        fit.require_residuals()
    name = f"{name_of(x, 'x')} and {name_of(y, 'y')}"
    return name, np.array([fit.sigma**2 for fit in fits]), [fit.df_residual for fit in fits]
