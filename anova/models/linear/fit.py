"""A fitted linear model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from ....formulae.arrays import Floats, Ints
from ....formulae.caller import Caller
from ....formulae.design import Design
from ....formulae.errors import RStyleError, listing, warn
from ....formulae.frame import ModelFrame
from ....formulae.model import Model, read_frame
from ....formulae.options import number
from ....formulae.syntax import backticked
from ....formulae.terms import Terms
from ...display import fits as layout
from ...display.blocks import Block
from ...display.views import TableView
from ...numerics.refine import needs_refining, refine
from ...numerics.solve import Solution, solve
from ...results.table import Table
from ..capabilities import Comparable, FittedModel, HasTermTests, PredictsFromDesign
from ..least_squares import LeastSquares
from ..origin import Origin
from .factorise import triangle_of
from .nesting import Columns, require_nested
from .sequential import sequential_table
from .summary import LinearSummary, overall_figures

TOLERANCE = 1e-7


class LinearModel(LeastSquares, PredictsFromDesign, HasTermTests):
    """It holds the model frame and the triangle, never the design matrix."""

    requirement = "a linear model with independent errors, as lm() fits"
    description = "a linear model"

    def __init__(self, model: Model, origin: Origin, tol: float) -> None:
        self.model, self.origin, self.tol = model, origin, tol
        self.frame, self.tree = model.frame, model.terms.formula
        design, weights, observations = model.design, self.frame.weights, self.frame.observations
        solution = solve(self.factorise(design), tol, observations, design.time_scales())
        self._solution = solution
        self.rank, self.rss = solution.rank, solution.rss
        kept = solution.back_substitute(solution.effects)
        self._residuals: Floats | None = None
        if needs_refining(solution, kept, design.length * design.width, observations):
            refined = refine(solution, kept, design, self.target, weights)
            kept, self._residuals = refined or (kept, None)
        self.coefficients = kept
        if self.rank < design.width:
            self.coefficients = np.full(design.width, np.nan)
            self.coefficients[solution.kept] = kept
            self._warn_if_nearly_aliased()
        # A perfect fit keeps the triangle's RSS, which is the same noise as its other squares.
        if self._residuals is not None and not self.is_perfect:
            self.rss = float(np.square(self.weighted_residuals).sum())

    @classmethod
    def of(cls, origin: Origin, tol: object = TOLERANCE) -> Self:
        """The fit that a call asks for."""
        terms, frame = read_call(origin)
        return cls(Model.of(terms, frame, origin.contrasts), origin, checked_tolerance(tol))

    @property
    def options(self) -> dict[str, object]:
        return {"tol": self.tol}

    def refit(self, origin: Origin, options: Mapping[str, object]) -> FittedModel:
        return self.of(origin, options["tol"])

    def refit_on(self, terms: Terms, frame: ModelFrame) -> Self:
        """The same call with these terms, on variables that are read already."""
        origin = with_contrasts_for(terms, self.origin)
        if terms is not self.model.terms:
            origin = replace(origin, formula=terms.formula.label)
        return type(self)(Model.of(terms, frame, origin.contrasts), origin, self.tol)

    def factorise(self, design: Design) -> Floats:
        """The triangle of a design and this fit's response, less the rows that must be 0."""
        # With an intercept, a shift in y moves only the first effect. Fitting y less its mean
        # saves the digits that a large mean would cancel.
        y, weights = self.target, self.frame.weights
        centre = _mean(y, weights) if self.model.terms.intercept else 0.0
        triangle = triangle_of(design, y, weights, centre)
        triangle[0, -1] += centre * triangle[0, 0]
        return triangle[: design.length] if design.length < design.width else triangle

    @property
    def solution(self) -> Solution:
        return self._solution

    @property
    def names(self) -> list[str]:
        return self.model.design.column_names

    @property
    def target(self) -> Floats:
        offset = self.model.offset
        return self.frame.response if offset is None else self.frame.response - offset

    @property
    def cancelled_squares(self) -> float:
        sizes = (self.coefficients * self.solution.lengths)[self.solution.kept]
        return super().cancelled_squares + float(sizes @ sizes)

    @property
    def residuals(self) -> Floats:
        if self._residuals is None:
            known = np.where(np.isnan(self.coefficients), 0, self.coefficients)
            self._residuals = self.target - self.model.design.times(known)
        if not self.df_residual:
            self._residuals[self.frame.counted] = 0
        return self._residuals

    def slopes(self) -> Iterator[tuple[slice, Floats]]:
        return self.model.design.blocks()

    def slopes_at(self, chosen: Ints) -> Iterator[tuple[slice, Floats]]:
        design = self.model.design
        return super().slopes_at(chosen) if design.is_small else design.reordered(chosen).blocks()

    def slopes_triangle(self, weights: Floats) -> Floats:
        return triangle_of(self.model.design, self.target, weights)[:, :-1]

    def unweighted_leverages(self) -> Floats:
        return self.model.design.squared_lengths(partial(self.solution.rotate, overwrite=True))

    def log_determinant(self) -> float:
        return float(np.log(np.abs(self.solution.r.diagonal())).sum())

    def term_table(self) -> Table:
        self.warn_if_perfect()
        return sequential_table(self, self.model)

    def require_containing(
        self, smaller: Comparable, order: Ints | None, numbers: tuple[int, int]
    ) -> None:
        if isinstance(smaller, LinearModel):
            require_nested(smaller.columns, self.columns, order, numbers)
        else:
            super().require_containing(smaller, order, numbers)

    @property
    def columns(self) -> Columns:
        return Columns(self.model, self.solution)

    def summary(self) -> TableView:
        return LinearSummary(self, self.model.terms.intercept)

    def figures(self) -> dict[str, float]:
        return overall_figures(self, self.model.terms.intercept)

    def blocks(self) -> list[Block]:
        shown = [None if np.isnan(value) else value for value in self.coefficients.tolist()]
        return layout.linear_fit(self.origin.text(), self.names, shown)

    def _warn_if_nearly_aliased(self) -> None:
        if self.df_residual and len(columns := self.solution.nearly_aliased):
            warn(
                f"{listing(self.names[column] for column in columns)} got NA, as in R, for being "
                "nearly, but not exactly, aliased with earlier columns. For the full fit, use "
                "poly(), centre the variable, or pass a smaller tol=, such as tol=1e-12."
            )


def read_call(origin: Origin) -> tuple[Terms, ModelFrame]:
    source = origin.source
    caller = source.caller or Caller()
    return read_frame(origin.formula, source.data, caller, origin.subset, origin.weights)


def with_contrasts_for(terms: Terms, origin: Origin) -> Origin:
    """The call without the contrasts of factors that have left the model."""
    kept = {
        name: given
        for name, given in (origin.contrasts or {}).items()
        if name in terms.predictors or backticked(name) in terms.predictors
    }
    return replace(origin, contrasts=kept or None)


def checked_tolerance(tol: object) -> float:
    if (checked := number("tol", tol, least=0)) >= 1:
        raise RStyleError(f"tol must be a small number, such as 1e-7: got {tol!r}.")
    return checked


def _mean(y: Floats, weights: Floats | None) -> float:
    return float(
        y.sum() / len(y) if weights is None else np.einsum("i,i", y, weights) / weights.sum()
    )
