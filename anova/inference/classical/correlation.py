"""`cor_test`: Pearson's correlation."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np
from scipy import special

from ....formulae.errors import FormulaError, RStyleError, warn
from ....formulae.inputs import Data, Subset, Vector
from ....formulae.options import choose, probability
from ....formulae.parser import parse
from ....formulae.syntax import Chain, Unary
from ...numerics.rounding import rounding_floor
from ...results.single_test import TestResult
from .alternatives import Alternative, interval, p_value, read_alternative, sentence
from .samples import Sample, data_for, evaluate_pairs, read_pairs

_RANK_METHODS = {"spearman": "spearmanr", "kendall": "kendalltau"}


def cor_test(
    x: str | Vector,
    y: Vector | Data | None = None,
    *,
    data: Data | None = None,
    subset: Subset | None = None,
    alternative: Alternative = "two.sided",
    method: Literal["pearson"] = "pearson",
    conf_level: float = 0.95,
) -> TestResult:
    """The test of Pearson's correlation, with Fisher's interval.

    Parameters
    ----------
    x : str or vector
        The values, or a formula such as ``"~ x + y"``.
    y : vector, optional
        The other values, matched by label if both are Series. After a formula, the data.
    data, subset : optional
        With a formula, as in `lm`.
    alternative : {"two.sided", "less", "greater"}
    method : {"pearson"}
        Rank correlations are in scipy.stats.
    conf_level : float
        The level of the interval.

    Returns
    -------
    TestResult

    See Also
    --------
    lm, t_test

    Examples
    --------
    >>> from rstyle.anova import cor_test
    >>> from rstyle.datasets import load_dataset
    >>> round(cor_test("~ Fertility + Agriculture", load_dataset("swiss")).estimate, 4)
    0.3531
    """
    side, level = read_alternative(alternative), probability("conf_level", conf_level, 0.95)
    if other := _RANK_METHODS.get(choose("method", method, ("pearson", *_RANK_METHODS))):
        raise RStyleError("cor_test() is Pearson's test.", f"For ranks, use scipy.stats.{other}.")
    first, second = _read(x, y, data_for(x, y, data, subset), subset)
    u, v = (each.require(3, "cor_test") - each.values.mean() for each in (first, second))
    u, v = u / np.abs(u).max(), v / np.abs(v).max()
    u, v = u / math.sqrt(u @ u), v / math.sqrt(v @ v)
    r, n = min(max(float(u @ v), -1.0), 1.0), len(u)
    unexplained = float(np.square(v - r * u).sum())  # 1 - r^2, without cancellation
    if unexplained <= rounding_floor(float(n)):
        warn(f"{first.name} and {second.name} lie exactly on a line, so the test is unreliable.")
    t = r * math.sqrt((n - 2) / unexplained) if unexplained else r * math.inf

    def limit(p: float) -> float:
        """On Fisher's scale, where the estimate is nearly normal."""
        if p in (0, 1) or abs(r) == 1:
            return 2 * p - 1 if p in (0, 1) else r
        return math.tanh(math.atanh(r) + special.ndtri(p) / math.sqrt(n - 3))

    return TestResult(
        method="Pearson's product-moment correlation",
        data_name=f"{first.name} and {second.name}",
        statistic_name="t",
        statistic=t,
        parameters=(("df", n - 2),),
        p_value=float(p_value(special.stdtr(n - 2, t), special.stdtr(n - 2, -t), side)),
        alternative=sentence("correlation", side, "0"),
        estimates=(("cor", r),),
        conf_int=interval(limit, level, side) if n > 3 else None,
        conf_level=level,
    )


def _read(
    x: str | Vector, y: object, data: Data | None, subset: Subset | None
) -> tuple[Sample, Sample]:
    if not isinstance(x, str):
        if y is None:
            raise RStyleError('cor_test() needs two columns, or a formula such as "~ x + y".')
        return read_pairs(x, y)
    match parse(x):
        case Unary(operator="~", inner=Chain(operators=("+",), operands=(first, second))):
            return evaluate_pairs(first, second, data, subset)
    raise FormulaError('A correlation has no response. Write the formula as "~ x + y".')
