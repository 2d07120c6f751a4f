"""`oneway_test` and `kruskal_test`: whether several groups differ."""

from __future__ import annotations

import numpy as np
from scipy import special

from ....formulae.arrays import Floats
from ....formulae.inputs import Data, Subset, Vector
from ....formulae.options import flag
from ...numerics.distributions import f_tail
from ...results.single_test import TestResult
from .groups import Grouped, Groups, read_groups
from .samples import Sample


def oneway_test(
    x: Grouped,
    g: Vector | Data | None = None,
    *,
    data: Data | None = None,
    subset: Subset | None = None,
    var_equal: bool = False,
) -> TestResult:
    """Whether the means of several groups differ, by default with unequal variances (Welch).

    Parameters
    ----------
    x : str, vector, or list or dict of vectors
        A formula such as ``"y ~ group"``, the values, or a sample for each group.
    g : vector, optional
        Each value's group. After a formula, the data.
    data, subset : optional
        With a formula, as in `lm`.
    var_equal : bool
        Whether to pool the variances, as `anova` does.

    Returns
    -------
    TestResult

    See Also
    --------
    anova, kruskal_test, pairwise_t_test

    Examples
    --------
    >>> from rstyle.anova import oneway_test
    >>> from rstyle.datasets import load_dataset
    >>> round(oneway_test("weight ~ group", load_dataset("PlantGrowth")).p_value, 5)
    0.01739
    """
    groups = read_groups(x, g, data, subset).require_several("oneway_test")
    method, df = "One-way analysis of means", len(groups.levels) - 1
    if flag("var_equal", var_equal):
        groups.require_pooled_spread("oneway_test")
        f, residual_df = groups.one_way()[0], float(groups.residual_df)
    else:
        groups.require_own_spreads("oneway_test")
        method += " (not assuming equal variances)"
        f, residual_df = _welch(groups)
    return TestResult(
        method=method,
        data_name=groups.title("and"),
        statistic_name="F",
        statistic=f,
        parameters=(("num df", df), ("denom df", residual_df)),
        p_value=float(f_tail(f, df, residual_df)),
    )


def _welch(groups: Groups) -> tuple[float, float]:
    """F and its denominator df, with each mean weighted by its own precision (Welch, 1951)."""
    count, precisions = len(groups.levels), groups.sizes / groups.variances
    shares = precisions / precisions.sum()
    between = precisions @ (groups.effects - shares @ groups.effects) ** 2 / (count - 1)
    doubt = ((1 - shares) ** 2 / (groups.sizes - 1)).sum() / (count**2 - 1)
    return float(between / (1 + 2 * (count - 2) * doubt)), float(1 / (3 * doubt))


def kruskal_test(
    x: Grouped,
    g: Vector | Data | None = None,
    *,
    data: Data | None = None,
    subset: Subset | None = None,
) -> TestResult:
    """The Kruskal-Wallis rank test of whether several groups differ.

    Parameters
    ----------
    x : str, vector, or list or dict of vectors
        A formula such as ``"y ~ group"``, the values, or a sample for each group.
    g : vector, optional
        Each value's group. After a formula, the data.
    data, subset : optional
        With a formula, as in `lm`.

    Returns
    -------
    TestResult

    See Also
    --------
    oneway_test, anova

    Examples
    --------
    >>> from rstyle.anova import kruskal_test
    >>> from rstyle.datasets import load_dataset
    >>> round(kruskal_test("weight ~ group", load_dataset("PlantGrowth")).statistic, 4)
    7.9882
    """
    groups = read_groups(x, g, data, subset).require_several("kruskal_test")
    Sample(groups.response, groups.y).require(2, "kruskal_test")
    if not groups.residual_df:
        groups.require_pooled_spread("kruskal_test")
    # The share of the ranks' variation that lies between groups. This form allows for ties.
    ranks = _centred_ranks(groups.y)
    between = np.square(np.bincount(groups.codes, ranks)) @ (1 / groups.sizes)
    statistic = float((len(ranks) - 1) * between / (ranks @ ranks))
    return chi_squared_test(
        "Kruskal-Wallis rank sum test",
        groups.title(),
        ("Kruskal-Wallis chi-squared", statistic),
        len(groups.levels) - 1,
    )


def _centred_ranks(values: Floats) -> Floats:
    """Ranks less their mean. Tied values share the mean of their ranks."""
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((ties.cumsum() - (ties + len(values)) / 2)[place])


def chi_squared_test(
    method: str, data_name: str, statistic: tuple[str, float], df: int
) -> TestResult:
    name, value = statistic
    return TestResult(
        method=method,
        data_name=data_name,
        statistic_name=name,
        statistic=value,
        parameters=(("df", df),),
        p_value=float(special.chdtrc(df, max(value, 0))),
    )
