"""`eta_squared` and `omega_squared`: the share of the variation that each term explains."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import singledispatch
from typing import Literal, NamedTuple, TypeAlias, get_args

from scipy import special

from ...formulae.errors import ComparisonError, RStyleError
from ...formulae.options import choose, flag, probability
from ..models.capabilities import HasTermTests
from ..models.fit import AnyFit, inside, require
from ..models.strata.fit import StrataModel
from ..models.strata.summary import StrataTable
from ..results.columns import Role
from ..results.effect_table import EffectRow, EffectSizes
from ..results.table import Table

Alternative: TypeAlias = Literal["greater", "two.sided", "less"]


class Effect(NamedTuple):
    """A term's sum of squares, the error that it is tested against, and what it is a share of."""

    term: str
    df: float
    squares: float
    error_df: float
    error_mean_square: float
    partial_omega_total: float
    total: float | None = None  # of eta squared; None if the table does not tell
    omega_total: float | None = None
    group: str | None = None  # its stratum


class Effects(NamedTuple):
    rows: Sequence[Effect]
    sums_type: str | None = None  # "I", "II" or "III"
    is_one_way: bool = False  # a partial share is then the whole share, and is named so


@singledispatch
def effects_in(result: object, function: str) -> Effects:
    """The terms of a fit or a table. A kind with several strata registers its own."""
    return effects_in(require(result, HasTermTests, function).term_table(), function)


@effects_in.register
def _in_table(table: Table, function: str) -> Effects:
    df, squares = table.with_role(Role.DF), table.with_role(Role.SQUARES)
    if "Residuals" not in table.rows[-1:] or squares[-1] is None:
        return _from_f_tests(table, function)
    rows = [
        (term, count or 0, total or 0)
        for term, count, total in zip(table.rows, df, squares)
        if term != "(Intercept)"
    ]
    if not df[-1]:
        raise ComparisonError("The model leaves no residual df, so it has no effect sizes.")
    *terms, (_, error_df, error) = rows
    total, n = sum(row[2] for row in rows), sum(row[1] for row in rows) + 1
    mean = error / error_df
    effects = [
        Effect(term, count, own, error_df, mean, own + (n - count) * mean, total, total + mean)
        for term, count, own in terms
    ]
    return Effects(effects, table.sums_type, is_one_way=len(effects) == 1)


@effects_in.register
def _in_fit_with_strata(fit: StrataModel, function: str) -> Effects:
    return _in_strata(fit.summary(), function)


@effects_in.register
def _in_strata(table: StrataTable, function: str) -> Effects:
    """The total has every stratum, and omega squared counts the subjects' variation too."""
    tested = {name: part for name, part in table.strata.items() if part.rows[-1] == "Residuals"}
    if not tested:
        raise ComparisonError("The model leaves no residual df, so it has no effect sizes.")
    total = math.fsum(squares or 0 for squares in table.with_role(Role.SQUARES))
    first, effects = next(iter(tested.values())), []
    subjects, mean = first.number(Role.SQUARES, -1), first.number(Role.MEAN_SQUARE, -1)
    for name, part in tested.items():
        others = subjects + mean + (0 if part is first else part.number(Role.SQUARES, -1))
        effects += [
            effect._replace(
                partial_omega_total=effect.squares + others,
                total=total,
                omega_total=total + mean,
                group=name,
            )
            for effect in _in_table(part, function).rows
        ]
    return Effects(effects, "I")


def _from_f_tests(table: Table, function: str) -> Effects:
    """Partial shares follow from F and its df alone."""
    names = table.models or table.rows
    tests = zip(names, table.with_role(Role.F), table.with_role(Role.DF), table.denominator_df)
    effects = [
        Effect(term, abs(df), f * abs(df), error_df, 1, f * abs(df) + error_df + 1)
        for term, f, df, error_df in tests
        if f is not None and df and term != "(Intercept)"
    ]
    if not effects:
        raise RStyleError(
            f"{function}() needs F tests, and this table has none.",
            'They need residual df, and in drop1() and add1() they need test="F".',
        )
    return Effects(effects, table.sums_type)


def eta_squared(
    model: AnyFit | Table,
    *,
    partial: bool = True,
    ci: float | None = 0.95,
    alternative: Alternative = "greater",
) -> EffectSizes:
    """The share of the variation that each term explains.

    Parameters
    ----------
    model : Fit or Table
        A fit gives the shares of its sequential table. Pass `Anova(m)` for Type II or III.
    partial : bool
        Whether it is a share of the term's own variation plus the error's, or of all.
    ci : float or None
        The confidence level of the intervals, which come from the noncentral F distribution.
    alternative : {"greater", "two.sided", "less"}
        The default, as in R, gives a lower limit only, to agree with the F test.

    Returns
    -------
    EffectSizes

    See Also
    --------
    omega_squared, anova, Anova

    Examples
    --------
    >>> from rstyle.anova import eta_squared, lm
    >>> from rstyle.datasets import load_dataset
    >>> m = lm("breaks ~ wool * tension", load_dataset("warpbreaks"))
    >>> eta_squared(m)["Eta2_partial"].round(3).tolist()
    [0.073, 0.261, 0.149]
    """
    return _effect_sizes("Eta2", effects_in(inside(model), "eta_squared"), partial, ci, alternative)


def omega_squared(
    model: AnyFit | Table,
    *,
    partial: bool = True,
    ci: float | None = 0.95,
    alternative: Alternative = "greater",
) -> EffectSizes:
    """Eta squared, less what a term would explain by chance. It is never below 0.

    Parameters
    ----------
    model, partial, ci, alternative
        As in `eta_squared`.

    Returns
    -------
    EffectSizes

    See Also
    --------
    eta_squared

    Examples
    --------
    >>> from rstyle.anova import lm, omega_squared
    >>> from rstyle.datasets import load_dataset
    >>> m = lm("breaks ~ wool * tension", load_dataset("warpbreaks"))
    >>> omega_squared(m)["Omega2_partial"].round(3).tolist()
    [0.049, 0.217, 0.106]
    """
    effects = effects_in(inside(model), "omega_squared")
    return _effect_sizes("Omega2", effects, partial, ci, alternative)


def _effect_sizes(
    measure: str, effects: Effects, partial: bool, ci: float | None, alternative: object
) -> EffectSizes:
    sums_type, partial = effects.sums_type, flag("partial", partial)
    if partial and effects.is_one_way:
        sums_type, partial = None, False
    side = choose("alternative", alternative, get_args(Alternative))
    level = None if ci is None else probability("ci", ci, 0.95)
    if level is None and side != "greater":
        raise RStyleError("alternative= is about the intervals, so leave out ci=None.")
    if not effects.rows:
        raise ComparisonError("The model has no terms, so it has no effect sizes.")
    rows = []
    for effect in effects.rows:
        share = _share(effect, measure, partial)
        limits = _limits(share, effect, level, side) if level else ()
        rows.append(EffectRow(effect.group, effect.term, share, limits))
    return EffectSizes(rows, measure + "_partial" * partial, level, side, sums_type)


def _share(effect: Effect, measure: str, partial: bool) -> float:
    explained, mean = effect.squares, effect.error_mean_square
    if measure == "Eta2":
        total = explained + effect.error_df * mean if partial else effect.total
    else:
        explained = max(explained - effect.df * mean, 0)
        total = effect.partial_omega_total if partial else effect.omega_total
    if total is None:
        raise RStyleError(
            "This table does not split up the total variation, so it has only partial shares.",
            "Leave out partial=False, or pass the fit.",
        )
    return explained / total if total and effect.df else math.nan


def _limits(share: float, effect: Effect, level: float, side: str) -> tuple[float, float]:
    """The shares under which an F as large as this share implies would be in the tails."""
    tail = (1 - level) / (2 if side == "two.sided" else 1)
    return (
        0.0 if side == "less" else _share_with(1 - tail, share, effect.df, effect.error_df),
        1.0 if side == "greater" else _share_with(tail, share, effect.df, effect.error_df),
    )


def _share_with(below: float, share: float, df: float, error_df: float) -> float:
    """The share at which F has this chance of falling below the one that `share` implies."""
    if not share < 1:
        return share
    f = share / (1 - share) * error_df / df
    if special.fdtr(df, error_df, f) <= below:
        return 0.0
    if f * df > 1e7:  # the numerator's own noise is then as good as normal
        steadiness = 1 / (1 / error_df + 2 / (f * df))
        noncentrality = f * df * float(special.chdtri(steadiness, below)) / steadiness
        return noncentrality / (noncentrality + error_df)
    from scipy.optimize import brentq
    from scipy.stats import ncf  # special.ncfdtr loses digits in older versions of scipy

    def miss(noncentrality: float) -> float:
        return float(ncf.cdf(f, df, error_df, noncentrality)) - below

    most = 2 * (math.sqrt(f * df * special.chdtri(error_df, below / 2) / error_df) + 8) ** 2
    found = float(brentq(miss, 1e-300, most, rtol=1e-10))
    return found / (found + error_df)
