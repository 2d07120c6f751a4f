"""A fitted curve, and its summary."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.caller import Caller
from ....formulae.errors import RStyleError, listing, warn
from ....formulae.frame import ModelFrame, NewData, training_evaluator
from ....formulae.parser import parse_formula
from ....formulae.syntax import Call, Chain, deparse
from ...display import fits as layout
from ...display.blocks import Block, Code
from ...display.curves import wrapped
from ...numerics.distributions import t_quantile
from ...numerics.solve import Solution, solve
from ...results.estimates import Combinations, Estimates
from ..least_squares import LeastSquares
from ..origin import Origin, Source
from ..summary import Summary
from .by_row import call_that_learns, require_fitted_rows
from .changes import carried_over, with_dots_filled
from .optimise import Problem
from .solving import Levels, solve_call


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
        guesses: Mapping[str, Any] | None = None,
        levels: Levels | None = None,
    ) -> None:
        self.tree, self.frame, self.origin, self.problem = tree, frame, origin, problem
        self.coefficients, self.rss, self.rank = estimates, rss, len(estimates)
        self.iterations, self.tolerance = iterations, tolerance
        self.levels = levels or {}
        self.guesses = guesses or {
            "start": dict(zip(self.names, estimates.tolist())),
            "lower": problem.lower.tolist(),
            "upper": problem.upper.tolist(),
        }

    @classmethod
    def of(
        cls, formula: str, source: Source, subset: Any, weights: Any, *guesses: Any
    ) -> CurveModel:
        """`guesses` are the arguments start, lower and upper."""
        tree, named = parse_formula(formula), dict(zip(("start", "lower", "upper"), guesses))
        caller = source.caller or Caller()
        evaluator = training_evaluator(source.data, caller)
        frame, problem, point, levels = solve_call(tree, evaluator, subset, weights, named)
        # A parameter hides any variable of the caller's that has its name.
        caller = Caller(dict.fromkeys(problem.curve.places), *caller.namespaces)
        origin = Origin.of("nls", formula, Source(source.data, caller), subset, weights)
        found = point.theta, point.rss, point.iterations, point.offset
        return cls(tree, frame, origin, problem, *found, copy.deepcopy(named), levels)

    @property
    def names(self) -> list[str]:
        return self.problem.curve.names

    @cached_property
    def residuals(self) -> Floats:
        return self.frame.response - self._curve_at(None)[:, -1]

    @cached_property
    def _linearised(self) -> Solution:
        with np.errstate(all="ignore"):
            triangle = self.problem.triangle(self.coefficients)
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

    @cached_property
    def _call_that_learns(self) -> Call | None:
        curve, values = self.problem.curve, self.problem.values(self.coefficients)
        return call_that_learns(curve, values) if curve.calls else None

    @np.errstate(all="ignore")
    def _curve_at(self, new: NewData | None) -> Floats:
        """The slope in each parameter, and the curve itself as a last column."""
        inputs = self.problem.inputs if new is None else self.problem.curve.read_inputs(new)
        if new is not None and self._call_that_learns:
            require_fitted_rows(self._call_that_learns, self.problem.inputs, inputs)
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
        return with_dots_filled(self.tree, change)

    @property
    def options(self) -> dict[str, object]:
        return dict(self.guesses)

    def refit(self, origin: Origin, options: Mapping[str, object]) -> CurveModel:
        if origin.contrasts:
            raise RStyleError(f"contrasts= does not apply to {self.description}.", "Leave it out.")
        tree = parse_formula(origin.formula)
        guesses = carried_over(self.guesses, options, self.problem.curve, self.tree, tree)
        fit = self.of(
            origin.formula, origin.source, origin.subset, origin.weights, *guesses.values()
        )
        fit.origin = replace(origin, source=fit.origin.source)
        return fit

    def can_reproduce(self, fitted: Floats, smaller: LeastSquares) -> bool:
        from .nesting import can_reproduce  # the search is slow to import

        theirs = dict(zip(smaller.names, smaller.coefficients.tolist()))
        return can_reproduce(self.problem, self.coefficients, fitted, smaller.rss, theirs)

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
        from .profile import profile_limits  # the search is slow to import

        if self.is_perfect and self.df_residual:
            return np.repeat(self.coefficients[which, None], 2, axis=1)
        rise = (float(t_quantile(level, self.df_residual)) * self.sigma) ** 2
        unscaled, problem = self.estimates.covariance / self.sigma**2, self.problem
        limits, at_bound = profile_limits(
            problem, self.coefficients, np.array(which, np.intp), unscaled, self.rss, rise
        )
        for side, (end, bounds) in enumerate((("lower", problem.lower), ("upper", problem.upper))):
            if met := [
                f"{self.names[j]} = {bounds[j]:g}" for j, at in zip(which, at_bound) if at[side]
            ]:
                warn(f"The interval reaches the {end} bound, {listing(met)}, so that end is NaN.")
        is_open = np.asarray((np.isnan(limits) & ~at_bound).any(axis=1))
        if unbounded := [self.names[j] for j, open_ in zip(which, is_open) if open_]:
            warn(f"The data set no limit on one side of {listing(unbounded)}, so that end is NaN.")
        return limits

    def convergence_lines(self) -> list[Block]:
        on_bound = (self.coefficients == self.problem.lower) | (
            self.coefficients == self.problem.upper
        )
        names = [name for name, there in zip(self.names, on_bound) if there]
        groups = [
            f"{self.names[at]} is for {level}"
            for name, levels in self.levels.items()
            if isinstance(self.problem.curve.sizes[name], int)  # otherwise its names say so
            for at, level in zip(self.problem.curve.places[name], levels)
        ]
        lines = layout.convergence(self.iterations, self.tolerance, names)
        return [*lines, *(wrapped(f"Groups: {', '.join(groups)}.") if groups else ())]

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
            *self._correlation_blocks("Correlation of Parameter Estimates:"),
            *self._convergence,
            *layout.omitted_note(fit.frame.omitted),
            "",
        ]
