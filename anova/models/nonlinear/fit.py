"""A fitted curve, and its summary."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.errors import listing, warn
from ....formulae.frame import ModelFrame, NewData
from ....formulae.syntax import Chain, deparse
from ...display import fits as layout
from ...display.blocks import Block, Code
from ...numerics.distributions import t_quantile
from ...numerics.solve import Solution, solve
from ...numerics.triangle import triangle_of_matrix
from ...results.estimates import Combinations, Estimates
from ..capabilities import refusal
from ..least_squares import LeastSquares
from ..origin import Origin
from ..summary import Summary
from .optimise import Problem
from .profile import profile_limit


class CurveModel(LeastSquares):
    description = "a curve from nls()"
    instead = {"anova": "A curve has no terms: give anova() two nested fits."}  # noqa: RUF012

    def __init__(
        self,
        tree: Chain,
        frame: ModelFrame,
        origin: Origin,
        problem: Problem,
        estimates: Floats,
        rss: float,
        iterations: int,
        tolerance: float,
    ) -> None:
        self.tree, self.frame, self.origin, self.problem = tree, frame, origin, problem
        self.coefficients, self.rss, self.rank = estimates, rss, len(estimates)
        self.iterations, self.tolerance = iterations, tolerance

    @property
    def names(self) -> list[str]:
        return self.problem.curve.names

    @cached_property
    def residuals(self) -> Floats:
        return self.frame.response - self._curve_at(None)[:, -1]

    @cached_property
    def _linearised(self) -> Solution:
        with np.errstate(all="ignore"):
            triangle = triangle_of_matrix(self.problem.linearised(self.coefficients))
        return solve(np.nan_to_num(triangle), 1e-10, self.frame.observations)

    @property
    def solution(self) -> Solution:
        return self._linearised

    @cached_property
    def estimates(self) -> Estimates:
        if self.solution.rank == self.rank:
            return super().estimates
        # A comparison's optimum can lie at a limit, where it has no standard errors.
        unknown = solve(np.eye(self.rank + 1), 0, self.rank)
        return Estimates(self.names, self.coefficients, unknown, np.nan, self.df_residual)

    def slopes(self) -> Iterator[tuple[slice, Floats]]:
        yield slice(0, len(self.frame)), self._curve_at(None)[:, :-1]

    @np.errstate(all="ignore")
    def _curve_at(self, new: NewData | None) -> Floats:
        """The slope in each parameter, and the curve itself as a last column."""
        inputs = self.problem.inputs if new is None else self.problem.curve.read_inputs(new)
        values = {**inputs, **dict(zip(self.names, self.coefficients))}
        table = self.problem.curve.with_gradient(values, len(self.frame if new is None else new))
        for column in new.columns.values() if new is not None else ():
            table[column.missing()] = np.nan
        return table

    def summary(self) -> CurveSummary:
        return CurveSummary(self)

    def figures(self) -> dict[str, float]:
        return {"sigma": self.sigma, "isConv": True, "finTol": self.tolerance}

    def changed_formula(self, change: str) -> str:
        raise refusal(self, "a linear model", "update")

    def refit(self, origin: Origin, options: Mapping[str, object]) -> CurveModel:
        raise refusal(self, "a linear model", "update")

    def predicted(self, new: NewData) -> Floats:
        return self._curve_at(new)[:, -1]

    def predicted_with_errors(self, new: NewData | None) -> Combinations:
        # The delta method: near the estimates, the curve is linear in its parameters.
        table = self._curve_at(new)
        with np.errstate(invalid="ignore"):
            return replace(self.estimates.of(table[:, :-1]), values=table[:, -1])

    def confidence_limits(self, which: list[int], level: float) -> dict[str, Floats]:
        headings = (f"{round(percent, 1):g}%" for percent in (50 * (1 - level), 50 * (1 + level)))
        return dict(zip(headings, self._profile_limits(which, level).T))

    def _profile_limits(self, which: list[int], level: float) -> Floats:
        limits = np.repeat(self.coefficients[which, None], 2, axis=1)
        if self.is_perfect and self.df_residual:
            return limits
        margin = float(t_quantile(level, self.df_residual)) * self.sigma
        covariance = self.estimates.covariance / self.sigma**2
        for row, position in zip(limits, which):
            path = margin * covariance[position] / np.sqrt(covariance[position, position])
            row[:] = [
                profile_limit(
                    self.problem, self.coefficients, position, side * path, self.rss, margin**2
                )
                if np.isfinite(path).all()
                else np.nan
                for side in (-1, 1)
            ]
        if unbounded := [self.names[j] for j, row in zip(which, limits) if np.isnan(row).any()]:
            warn(f"The data set no limit on one side of {listing(unbounded)}, so that end is NaN.")
        return limits

    def convergence_lines(self) -> list[Block]:
        on_bound = (self.coefficients == self.problem.lower) | (
            self.coefficients == self.problem.upper
        )
        names = [name for name, there in zip(self.names, on_bound) if there]
        return layout.convergence(self.iterations, self.tolerance, names)

    def blocks(self) -> list[Block]:
        weights = self.frame.weights
        weighted = weights is not None and bool(weights.min() < weights.max())
        data = self.origin.data_name or "parent.frame()"
        formula, estimates = deparse(self.tree, wrap=True), self.coefficients.tolist()
        head = layout.nonlinear_fit(formula, data, self.names, estimates, self.rss, weighted)
        return [*head, *self.convergence_lines()]


class CurveSummary(Summary):
    """What `summary` gives for an `nls` fit: the t test of each parameter.

    Examples
    --------
    >>> from rstyle.anova import nls, summary
    >>> decay = {"t": [0, 1, 2, 3], "y": [8.1, 3.9, 2.1, 0.9]}
    >>> summary(nls("y ~ A * exp(-k * t)", decay, {"A": 5, "k": 1})).df
    (2, 2)
    """

    def __init__(self, fit: CurveModel) -> None:
        super().__init__(fit)
        fit.warn_if_perfect()
        self.df = (fit.rank, fit.df_residual)
        self._convergence = fit.convergence_lines()

    def _blocks(self) -> list[Block]:
        fit = self._fit
        return [
            "",
            Code(deparse(fit.tree, wrap=True), lead="Formula: "),
            "",
            *self._coefficient_blocks("Parameters:"),
            "",
            layout.residual_error(self.sigma, fit.df_residual),
            *self._convergence,
            *layout.omitted_note(fit.frame.omitted),
            "",
        ]
