"""`anova`: the sequential table of one fit, or the F tests between several."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from ...formulae.errors import ComparisonError, check_choice, listing
from ...formulae.syntax import deparse
from ..display.blocks import Code, Title
from ..display.numbers import Column
from ..display.tables import AnovaTable
from ..models.fit import Fit, require_fit
from ..models.linear.fit import LinearFit
from ..models.linear.sequential import sequential_table
from ..models.observations import match_observations
from ..numerics.distributions import f_test
from .nesting import terms_outside

_LINEAR_LABELS = ("Res.Df", "RSS", "Df", "Sum of Sq", "F", "Pr(>F)")
_NONLINEAR_LABELS = ("Res.Df", "Res.Sum Sq", "Df", "Sum Sq", "F value", "Pr(>F)")
_LOST_COLUMNS = " The larger model lost nearly aliased columns, so a smaller tol= may help too."
RSS_SLACK = 1e-7  # how far, relatively, an iterative fit may stop above its optimum


def anova(model: Fit, *others: Fit, test: str = "F") -> AnovaTable:
    """The sequential (Type I) table of one linear fit, or F tests between nested fits.

    Each fit is tested against the one before it. For linear fits, every test divides by the
    residual mean square of the largest model; with an `nls` fit among them, by that of the larger
    model of each pair. Fits that are not nested, or not of the same observations, are refused.

    >>> m1, m2 = lm("Velocity ~ Load", Samara), lm("Velocity ~ Load + TreeF", Samara)
    >>> round(float(anova(m1, m2)["Pr(>F)"][2]), 4)
    0.4319
    """
    check_choice("test", test, ("F",))
    fits = [require_fit(fit, "anova") for fit in (model, *others)]
    if others:
        return _comparison_table(fits)
    if not isinstance(model, LinearFit):
        raise ComparisonError("A curve has no terms to test in turn. Give anova() two nested fits.")
    return sequential_table(model)


def _comparison_table(fits: Sequence[Fit]) -> AnovaTable:
    linear = all(isinstance(fit, LinearFit) for fit in fits)
    largest = max(range(len(fits)), key=lambda at: fits[at].rank)
    for at in range(1, len(fits)):
        _check_pair(fits, at - 1, at)
    if linear:
        _check_denominator(fits, largest)

    scales = [
        fits[largest] if linear else max(pair, key=lambda fit: fit.rank) for pair in pairwise(fits)
    ]
    for fit in dict.fromkeys(scales):
        fit.warn_if_perfect()
    df = [before.df_residual - after.df_residual for before, after in pairwise(fits)]
    squares = [_change_in_rss(before, after) for before, after in pairwise(fits)]
    denominator_df = [fit.df_residual for fit in scales]
    f, p = f_test(
        [*map(abs, squares)], [*map(abs, df)], [fit.rss for fit in scales], denominator_df
    )
    columns: tuple[Column, ...] = (
        [fit.df_residual for fit in fits],
        [fit.rss for fit in fits],
        [None, *df],
        [None, *squares],
        *([None, *(x if change else None for x, change in zip(v.tolist(), df))] for v in (f, p)),
    )
    numbers = [str(number + 1) for number in range(len(fits))]
    lines = [
        Code(deparse(fit.tree, wrap=linear), lead=f"Model {number.rjust(len(numbers[-1]))}: ")
        for number, fit in zip(numbers, fits)
    ]
    return AnovaTable(
        [Title("Analysis of Variance Table"), "", *lines],
        numbers,
        dict(zip(_LINEAR_LABELS if linear else _NONLINEAR_LABELS, columns)),
        denominator_df=[0, *denominator_df],
        models=[fit.formula for fit in fits],
    )


def _change_in_rss(before: Fit, after: Fit) -> float:
    """The fall in RSS, with what can only be rounding error taken as 0."""
    change = before.rss - after.rss
    if before.rank == after.rank:
        return 0.0 if isinstance(before, LinearFit) and isinstance(after, LinearFit) else change
    wrong_way = change * (after.rank - before.rank) < 0
    return 0.0 if wrong_way or (before.is_perfect and after.is_perfect) else change


def _check_pair(fits: Sequence[Fit], first: int, second: int) -> None:
    pair = f"Models {first + 1} and {second + 1}"
    small, large = sorted((first, second), key=lambda at: fits[at].rank)
    reduced, full = fits[small], fits[large]
    order = match_observations(full, reduced, (large + 1, small + 1))
    if isinstance(reduced, LinearFit) and isinstance(full, LinearFit):
        if outside := terms_outside(reduced, full, order):
            raise ComparisonError(
                f"{pair} are not nested, so an F test between them has no meaning: model "
                f"{small + 1} ({reduced.formula}) has {listing(outside)}, which model {large + 1} "
                f"({full.formula}) cannot reproduce. Test each against a model that contains "
                "both, or compare them with AIC(m1, m2)."
                + _LOST_COLUMNS
                * bool(len(full.solution.nearly_aliased))
            )
    elif (
        reduced.rank < full.rank
        and full.rss > reduced.rss * (1 + RSS_SLACK)
        and not full.is_perfect
    ):
        raise ComparisonError(
            f"{pair} cannot be tested: model {large + 1} has more parameters but a larger RSS "
            f"({full.rss:.6g} against {reduced.rss:.6g}). Either they are not nested, and "
            "AIC(m1, m2) is the comparison to use, or it stopped at a poor optimum: start it from "
            f"the estimates of model {small + 1}."
        )


def _check_denominator(fits: Sequence[Fit], largest: int) -> None:
    """The largest model's mean square is a fair denominator only if it contains all the others."""
    for at in range(len(fits)):
        towards = at + 1 if at < largest else at - 1
        if at != largest and fits[at].rank > fits[towards].rank:
            _check_pair(fits, *sorted((at, largest)))
