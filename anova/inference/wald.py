"""The tests of `anova` and `Anova` under another covariance, where sums of squares do not serve.

A smaller model says that the effects have no part beyond its own columns. The Wald statistic of
that part takes the place of its extra sum of squares, so the coding of the factors cannot matter.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...formulae.arrays import Floats, Ints
from ...formulae.coding import CodedTerm
from ...formulae.errors import ComparisonError
from ...formulae.model import Model
from ..display.blocks import Title
from ..models.covariance import Covariance, under_covariance
from ..models.linear.factorise import triangle_of
from ..models.linear.fit import LinearModel
from ..models.linear.sequential import response_heading
from ..models.observations import match_observations
from ..numerics.distributions import f_tail
from ..numerics.solve import solve_columns
from ..results.columns import Column, Role
from ..results.estimates import Estimates, WaldTest
from ..results.table import Table
from .nesting import model_lines, require_nested_pair


class Distance(NamedTuple):
    """How far the estimates lie from a smaller model, as a chi-squared statistic."""

    df: int
    chi_squared: float

    def beyond(self, nearer: Distance) -> Distance:
        return Distance(self.df - nearer.df, max(self.chi_squared - nearer.chi_squared, 0))


def require_variation(test: WaldTest) -> None:
    if math.isnan(test.f):
        raise ComparisonError(
            f"The covariance cannot support a test on {test.df} df: it gives some combination of "
            "the coefficients no variance.",
            "With clusters, a test needs fewer df than there are clusters.",
        )


class WaldTests:
    """Tests of the models that are made of some terms of `coded`, which spans what the fit does."""

    def __init__(
        self, fit: LinearModel, vcov: Covariance, coded: LinearModel | None = None
    ) -> None:
        self.fit, self.coded, self.estimates = fit, coded or fit, under_covariance(fit, vcov)
        design = self.coded.model.design
        self.spans = dict(zip(design.terms, design.term_columns))
        is_own = self.coded is fit
        self.columns = fit.solution.rotated if is_own else _in_basis(fit, self.coded.model, None)

    def distance(self, terms: Sequence[CodedTerm]) -> Distance:
        columns = np.array([at for term in terms for at in self.spans[term]], np.intp)
        solution = self.coded.solution
        if len(solution.aliased) and len(columns):
            scales, n = self.coded.model.design.time_scales(), self.fit.frame.observations
            kept = solve_columns(solution.triangle, columns.tolist(), self.fit.tol, n, scales).kept
            columns = columns[kept]
        return _distance(self.estimates, self.columns[:, columns])

    def gain(self, term: CodedTerm, others: Sequence[CodedTerm]) -> Distance:
        """What a term adds to some others."""
        return self.distance(others).beyond(self.distance([*others, term]))

    def table(self, title: str, gains: Mapping[str, Distance]) -> Table:
        residual_df = self.fit.df_residual
        f, p = zip(*(_f_test(gain, residual_df) for gain in gains.values())) if gains else ((), ())
        return Table(
            (*gains, "Residuals"),
            (
                Column("Df", Role.DF, (*(gain.df for gain in gains.values()), residual_df)),
                Column("F", Role.F, (*f, None)),
                Column("Pr(>F)", Role.P_VALUE, (*p, None)),
            ),
            response_heading(f"Analysis of Deviance Table (Type {title} tests)", self.fit.model),
            denominator_df=(residual_df,) * (len(gains) + 1),
            sums_type=title,
        )


def sequential_wald_table(fit: LinearModel, vcov: Covariance) -> Table:
    fit.require_noise()
    tests, terms = WaldTests(fit, vcov), fit.model.design.terms
    gains = {
        term.label: tests.gain(term, terms[:at]) for at, term in enumerate(terms) if term.parts
    }
    return tests.table("I", {label: gain for label, gain in gains.items() if gain.df})


def wald_comparison(fits: Sequence[LinearModel], vcov: Covariance) -> Table:
    """Each fit against the one before it, under the covariance of the larger of the two."""
    if len(fits) > 2 and not callable(vcov):
        raise ComparisonError(
            "Each pair of models needs the covariance of its own larger fit.",
            "Pass the function that makes it, as in vcov=vcovHC.",
        )
    tests, scales = [], []
    for at, pair in enumerate(pairwise(fits)):
        require_nested_pair(fits, at, at + 1)
        small, large = sorted(pair, key=lambda fit: fit.rank)
        large.require_noise()
        order = match_observations(large, small, (2, 1))
        columns = _in_basis(large, small.model, order)
        estimates = under_covariance(large, vcov)
        distance = _distance(estimates, columns[:, small.solution.kept], columns[:, -1])
        tests.append(_f_test(distance, large.df_residual))
        scales.append(large.df_residual)
    numbers = [str(at + 1) for at in range(len(fits))]
    f, p = zip(*tests)
    changes = (after.rank - before.rank for before, after in pairwise(fits))
    return Table(
        numbers,
        (
            Column("Res.Df", Role.RESIDUAL_DF, tuple(fit.df_residual for fit in fits)),
            Column("Df", Role.DF, (None, *changes)),
            Column("F", Role.F, (None, *f)),
            Column("Pr(>F)", Role.P_VALUE, (None, *p)),
        ),
        (Title("Wald test"), "", *model_lines(fits, wrap=True)),
        denominator_df=(0, *scales),
        models=tuple(fit.formula for fit in fits),
    )


def _in_basis(fit: LinearModel, other: Model, order: Ints | None) -> Floats:
    """Another model's columns, and last its offset beyond the fit's, as the fit's effects."""
    design, own = other.design, fit.model.design
    shift = np.zeros(own.length) if other.offset is None else other.offset
    if order is not None:
        design, shift = design.reordered(order), shift[order]
    if fit.model.offset is not None:
        shift = shift - fit.model.offset
    joint = triangle_of(own.joined(design), shift, fit.frame.weights)
    # The triangle's columns are all the vectors on some orthogonal axes, among them the fit's Q.
    return np.asarray(fit.solution.rotate(joint[:, : own.width]).T @ joint[:, own.width :])


def _distance(estimates: Estimates, columns: Floats, shift: Floats | None = None) -> Distance:
    """From the model that has these independent columns, given as effects."""
    outside = np.linalg.qr(columns, mode="complete")[0][:, columns.shape[1] :].T
    if not len(outside):
        return Distance(0, 0.0)
    test = estimates.wald_of_effects(outside, 0.0 if shift is None else outside @ shift)
    require_variation(test)
    return Distance(test.df, test.f * test.df)


def _f_test(distance: Distance, residual_df: int) -> tuple[float | None, float | None]:
    if not distance.df:
        return None, None
    f = distance.chi_squared / distance.df
    return f, float(f_tail(f, distance.df, residual_df))
