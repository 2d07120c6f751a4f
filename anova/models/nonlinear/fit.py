"""A fitted curve, and its summary."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.errors import listing, warn
from ....formulae.frame import ModelFrame, NewData
from ....formulae.syntax import Chain, deparse
from ...display import fits as layout
from ...display.blocks import Block, Code
from ...numerics.distributions import t_quantile
from ...numerics.solve import solve
from ...numerics.triangle import triangle_of_matrix
from ..fit import Fit, Summary
from ..origin import Origin
from .optimise import Problem
from .profile import profile_limit


class NonlinearFit(Fit):
    """What `nls` returns."""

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
        self.estimates, self.rss, self.rank = estimates, rss, len(estimates)
        self.iterations, self.tolerance = iterations, tolerance

    @property
    def names(self) -> list[str]:
        return self.problem.curve.names

    @cached_property
    def residual_values(self) -> Floats:
        return self.frame.response - self._curve_at(self.problem.inputs, len(self.frame))[:, -1]

    @cached_property
    def _r_inverse(self) -> Floats:
        """NaN where a comparison's optimum lies at a limit, so that it has no standard errors."""
        with np.errstate(all="ignore"):
            triangle = triangle_of_matrix(self.problem.linearised(self.estimates))
        linear = solve(np.nan_to_num(triangle), 1e-10, self.frame.observations)
        return linear.r_inverse if linear.rank == self.rank else np.full((self.rank,) * 2, np.nan)

    @property
    def unscaled_covariance(self) -> Floats:
        return self._r_inverse @ self._r_inverse.T

    @np.errstate(all="ignore")
    def _curve_at(self, inputs: Any, rows: int) -> Floats:
        return self.problem.curve.with_gradient(
            {**inputs, **dict(zip(self.names, self.estimates))}, rows
        )

    def summary(self) -> NonlinearSummary:
        return NonlinearSummary(self)

    def predicted(self, new: NewData | None, with_variances: bool) -> tuple[Floats, Floats | None]:
        with np.errstate(all="ignore"):
            inputs = self.problem.inputs if new is None else self.problem.curve.read_inputs(new)
        table = self._curve_at(inputs, len(self.frame if new is None else new))
        for column in new.columns.values() if new is not None else ():
            table[column.missing()] = np.nan
        # The delta method: near the estimates, the curve is linear in its parameters.
        variances = (
            np.square(table[:, :-1] @ self._r_inverse).sum(axis=1) if with_variances else None
        )
        return table[:, -1], variances

    def confidence_limits(self, which: list[int], level: float) -> Floats:
        limits = np.repeat(self.estimates[which, None], 2, axis=1)
        if self.is_perfect and self.df_residual:
            return limits
        margin = t_quantile(level, self.df_residual) * self.sigma
        covariance = self.unscaled_covariance
        for row, position in zip(limits, which):
            path = margin * covariance[position] / np.sqrt(covariance[position, position])
            row[:] = [
                profile_limit(
                    self.problem, self.estimates, position, side * path, self.rss, margin**2
                )
                if np.isfinite(path).all()
                else np.nan
                for side in (-1, 1)
            ]
        if unbounded := [self.names[j] for j, row in zip(which, limits) if np.isnan(row).any()]:
            warn(f"The data set no limit on one side of {listing(unbounded)}, so that end is NaN.")
        return limits

    def convergence_lines(self) -> list[Block]:
        on_bound = (self.estimates == self.problem.lower) | (self.estimates == self.problem.upper)
        names = [name for name, there in zip(self.names, on_bound) if there]
        return layout.convergence(self.iterations, self.tolerance, names)

    def _blocks(self) -> list[Block]:
        weights = self.frame.weights
        weighted = weights is not None and bool(weights.min() < weights.max())
        data = self.origin.data_name or "parent.frame()"
        formula, estimates = deparse(self.tree, wrap=True), self.estimates.tolist()
        head = layout.nonlinear_fit(formula, data, self.names, estimates, self.rss, weighted)
        return [*head, *self.convergence_lines()]


class NonlinearSummary(Summary):
    """The tests of a curve's parameters."""

    def __init__(self, fit: NonlinearFit) -> None:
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
            *layout.coefficient_table("Parameters:", fit.names, self._tests),
            "",
            layout.residual_error(self.sigma, fit.df_residual),
            *self._convergence,
            *layout.omitted_note(fit.frame.omitted),
            "",
        ]
