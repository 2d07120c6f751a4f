"""A fitted linear model."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd

from ....formulae.arrays import Floats
from ....formulae.coding import CodedTerm
from ....formulae.design import Design
from ....formulae.errors import RStyleError, listing, warn
from ....formulae.frame import NewData
from ....formulae.model import Model
from ...display import fits as layout
from ...display.blocks import Block
from ...display.views import TableView
from ...numerics.distributions import t_quantile
from ...numerics.refine import needs_refining, refine
from ...numerics.solve import solve
from ...numerics.triangle import triangle_of
from ..fit import Fit, require_fit
from ..origin import Origin
from .predict import predict_new_rows, unscaled_variances
from .summary import LinearSummary


class LinearFit(Fit):
    """What `lm` returns. It holds the model frame and the triangle, never the design matrix."""

    anova: pd.DataFrame  # the path that was taken, on a fit that step() returns

    def __init__(self, model: Model, origin: Origin, tol: float) -> None:
        self.model, self.origin, self.tol = model, origin, tol
        self.frame, self.tree = model.frame, model.terms.formula
        design, weights, observations = model.design, self.frame.weights, self.frame.observations
        self.solution = solution = solve(self.factorise(design), tol, observations)
        self.rank, self.rss = solution.rank, solution.rss
        estimates = solution.back_substitute(solution.effects)
        self._residuals: Floats | None = None
        if needs_refining(solution, estimates, design, observations):
            refined = refine(solution, estimates, design, self.target, weights)
            estimates, self._residuals = refined or (estimates, None)
        self.estimates, self.estimates_or_0 = np.full(design.width, np.nan), np.zeros(design.width)
        self.estimates[solution.kept] = self.estimates_or_0[solution.kept] = estimates
        # A perfect fit keeps the triangle's RSS, which is the same noise as its other squares.
        if self._residuals is not None and not self.is_perfect:
            self.rss = float(np.square(self.weighted_residuals).sum())
        self._warn_if_nearly_aliased()

    def factorise(self, design: Design) -> Floats:
        """The triangle of a design and this fit's response."""
        # With an intercept, a shift in y moves only the first effect. Fitting y less its mean
        # saves the digits that a large mean would cancel.
        y, weights = self.target, self.frame.weights
        centre = _mean(y, weights) if self.model.terms.intercept else 0.0
        triangle = triangle_of(design, y, weights, centre)
        triangle[0, -1] += centre * triangle[0, 0]
        return triangle

    @property
    def target(self) -> Floats:
        """What the columns are fitted to: the response less any offset."""
        offset = self.model.offset
        return self.frame.response if offset is None else self.frame.response - offset

    @property
    def cancelled_squares(self) -> float:
        sizes = self.estimates_or_0 * self.solution.lengths
        return super().cancelled_squares + float(sizes @ sizes)

    @property
    def names(self) -> list[str]:
        return self.model.design.column_names

    @property
    def residual_values(self) -> Floats:
        if self._residuals is None:
            self._residuals = self.target - self.model.design.times(self.estimates_or_0)
        if not self.df_residual:
            weights = self.frame.weights
            self._residuals[slice(None) if weights is None else weights > 0] = 0
        return self._residuals

    @cached_property
    def unscaled_covariance(self) -> Floats:
        kept, inverse = self.solution.kept, self.solution.r_inverse
        if len(kept) == len(self.estimates):
            return inverse @ inverse.T
        covariance = np.full((len(self.estimates),) * 2, np.nan)
        covariance[np.ix_(kept, kept)] = inverse @ inverse.T
        return covariance

    def sequential_squares(self) -> list[tuple[CodedTerm, int, float]]:
        """Each term that adds a column, with its df and its sum of squares after earlier terms."""
        design, solution = self.model.design, self.solution
        kept, squares = solution.kept.tolist(), np.square(solution.effects).tolist()
        found, at = [], 0
        for term, columns in zip(design.terms, design.term_columns):
            first = at
            while at < len(kept) and kept[at] < columns.stop:
                at += 1
            if term.parts and at > first:
                found.append((term, at - first, sum(squares[first:at])))
        return found

    def summary(self) -> TableView:
        return LinearSummary(self)

    def predicted(self, new: NewData | None, with_variances: bool) -> tuple[Floats, Floats | None]:
        if new is not None:
            return predict_new_rows(self, new, with_variances)
        variances = unscaled_variances(self.solution, self.model.design) if with_variances else None
        return self.frame.response - self.residual_values, variances

    def confidence_limits(self, which: list[int], level: float) -> Floats:
        margin = t_quantile(level, self.df_residual) * self.standard_errors[which]
        return self.estimates[which, None] + np.outer(margin, [-1, 1])

    def _blocks(self) -> list[Block]:
        estimates = [None if np.isnan(value) else value for value in self.estimates.tolist()]
        return layout.linear_fit(self.origin.text(), self.names, estimates)

    def _warn_if_nearly_aliased(self) -> None:
        is_deficient = self.df_residual and self.rank < len(self.estimates)
        if is_deficient and len(columns := self.solution.nearly_aliased):
            warn(
                f"{listing(self.names[column] for column in columns)} got NA, as in R, for being "
                "nearly, but not exactly, aliased with earlier columns. For the full fit, use "
                "poly(), centre the variable, or pass a smaller tol=, such as tol=1e-12."
            )


def _mean(y: Floats, weights: Floats | None) -> float:
    return float(
        y.sum() / len(y) if weights is None else np.einsum("i,i", y, weights) / weights.sum()
    )


def require_linear(given: object, function: str) -> LinearFit:
    fit = require_fit(given, function)
    if not isinstance(fit, LinearFit):
        raise RStyleError(f"{function}() works on linear models, but this fit came from nls().")
    return fit
