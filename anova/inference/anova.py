"""`anova`: the sequential table of one fit, or the tests between several."""

from __future__ import annotations

from collections.abc import Sequence
from functools import singledispatch
from itertools import pairwise
from typing import Literal

from ...formulae.options import choose
from ..display.blocks import Title
from ..models.capabilities import Comparable, HasTermTests, refusal
from ..models.covariance import Covariance
from ..models.fit import AnyFit, require
from ..models.gls.fit import GlsModel
from ..models.least_squares import LeastSquares
from ..models.linear.fit import LinearModel
from ..results.columns import Column, Role, only_where
from ..results.table import Table
from .likelihood_ratio import likelihood_ratio_tests
from .nesting import model_lines, require_nested_pair
from .wald import sequential_wald_table, wald_comparison

_ROLES = (Role.RESIDUAL_DF, Role.RSS, Role.DF, Role.SQUARES, Role.F, Role.P_VALUE)
_LINEAR_LABELS = ("Res.Df", "RSS", "Df", "Sum of Sq", "F", "Pr(>F)")
_CURVE_LABELS = ("Res.Df", "Res.Sum Sq", "Df", "Sum Sq", "F value", "Pr(>F)")


def anova(
    model: AnyFit, *others: AnyFit, test: Literal["F"] = "F", vcov: Covariance | None = None
) -> Table:
    """The sequential (Type I) table of one fit, or F tests between nested fits.

    Each fit is tested against the one before it. For linear fits, every test divides by the
    residual mean square of the largest model; with an `nls` fit among them, by that of the larger
    model of each pair. If any fit is from `gls`, they are likelihood-ratio tests.

    Parameters
    ----------
    model, *others : Fit
        Fits that are not nested, or not of the same observations, raise ComparisonError.
    test : {"F"}
        Accepted so that R's calls can be copied.
    vcov : DataFrame or function, optional
        For Wald tests of linear fits: a covariance of the larger fit, such as `vcovHC(m2)`, or a
        function that makes one, such as `vcovHC`.

    Returns
    -------
    Table

    See Also
    --------
    Anova, drop1, report, AIC

    Examples
    --------
    >>> from rstyle.anova import anova, lm
    >>> from rstyle.datasets import load_samara
    >>> Samara = load_samara()
    >>> m1, m2 = lm("Velocity ~ Load", Samara), lm("Velocity ~ Load + TreeF", Samara)
    >>> round(anova(m1, m2)[2, "Pr(>F)"], 4)
    0.4319
    """
    choose("test", test, ("F",))
    if vcov is not None:
        fits = [require(fit, LinearModel, "anova") for fit in (model, *others)]
        return wald_comparison(fits, vcov) if others else sequential_wald_table(fits[0], vcov)
    if not others:
        return require(model, HasTermTests, "anova").term_table()
    compared = [require(fit, Comparable, "anova") for fit in (model, *others)]
    tests = (comparison_table.dispatch(type(fit)) for fit in compared)
    # F tests need least squares throughout, so any fit with other tests decides.
    return next((each for each in tests if each is not f_tests), f_tests)(*compared)


@singledispatch
def comparison_table(first: Comparable, *others: Comparable) -> Table:
    """The tests of each fit against the one before it. A kind of fit registers its own."""
    raise refusal(first, Comparable.requirement, "anova")


comparison_table.register(GlsModel, likelihood_ratio_tests)


@comparison_table.register(LeastSquares)
def f_tests(*given: Comparable) -> Table:
    fits = [require(fit, LeastSquares, "anova") for fit in given]
    for at in range(1, len(fits)):
        require_nested_pair(fits, at - 1, at)
    linear = all(isinstance(fit, LinearModel) for fit in fits)
    larger = [max(pair, key=lambda fit: fit.rank) for pair in pairwise(fits)]
    scales = [_containing_all(fits)] * len(larger) if linear else larger
    for fit in dict.fromkeys(scales):
        fit.warn_if_perfect()
    df = [before.df_residual - after.df_residual for before, after in pairwise(fits)]
    squares = [_change_in_rss(before, after, linear) for before, after in pairwise(fits)]
    tests = [fit.f_test(abs(ss), abs(change)) for fit, ss, change in zip(scales, squares, df)]
    columns = (
        tuple(fit.df_residual for fit in fits),
        tuple(fit.rss for fit in fits),
        (None, *df),
        (None, *squares),
        *((None, *only_where(map(float, values), df)) for values in zip(*tests)),
    )
    numbers = tuple(str(number + 1) for number in range(len(fits)))
    return Table(
        numbers,
        tuple(map(Column, _LINEAR_LABELS if linear else _CURVE_LABELS, _ROLES, columns)),
        (Title("Analysis of Variance Table"), "", *model_lines(fits, wrap=linear)),
        denominator_df=(0, *(fit.df_residual for fit in scales)),
        models=tuple(fit.formula for fit in fits),
    )


def _change_in_rss(before: LeastSquares, after: LeastSquares, linear: bool) -> float:
    """The fall in RSS, with what can only be rounding error taken as 0."""
    change = before.rss - after.rss
    if before.rank == after.rank:
        return 0.0 if linear else change
    wrong_way = change * (after.rank - before.rank) < 0
    return 0.0 if wrong_way or (before.is_perfect and after.is_perfect) else change


def _containing_all(fits: Sequence[LeastSquares]) -> LeastSquares:
    """The largest model, whose mean square is a fair denominator only if it has all the others."""
    largest = max(range(len(fits)), key=lambda at: fits[at].rank)
    for at in range(len(fits)):
        towards = at + 1 if at < largest else at - 1
        if at != largest and fits[at].rank > fits[towards].rank:
            require_nested_pair(fits, *sorted((at, largest)))
    return fits[largest]
