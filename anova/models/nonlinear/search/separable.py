"""Variable projection: the RSS as a function of the nonlinear parameters alone.

Once d is chosen, `a*x + h + c*x/(d + x)` is a linear model, whose a, h and c follow from least
squares. Only d has to be searched for. Columns that do not move with d are projected out once.
"""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from .....formulae.arrays import Floats, Ints
from ....numerics.rounding import rounding_floor
from ..curve import settle_limits
from ..graph import ZERO, Values
from .batch import Basis, Batch, dot, pick, with_grid_axis, without
from .peaks import peaks_of
from .structure import Structure


class Surface(NamedTuple):
    """The RSS at some parameter values, with half its slope and half its curvature."""

    rss: Floats  # (series,)
    slope: Floats  # (series, searched)
    curvature: Floats  # (series, searched, searched), in the Gauss-Newton approximation


class Separable:
    def __init__(
        self, structure: Structure, batch: Batch, bounds: Mapping[str, tuple[float, float]]
    ) -> None:
        self.structure, self.graph = structure, structure.curve.graph
        self.inputs, self.root_weights, self.points = batch.inputs, batch.root_weights, len(batch.y)
        self.given_bounds = bounds
        self.fixed = [
            name
            for name, column in structure.columns.items()
            if not self.graph.parameters[column] and np.isinf(bounds[name]).all()
        ]
        self.moving = [name for name in structure.columns if name not in self.fixed]
        self.bounds = [bounds[name] for name in self.moving]
        self.is_bounded = bool(np.isfinite(self.bounds).any())

        self.response = self._weighted(batch.y)
        self.basis = Basis(
            self._columns([structure.columns[name] for name in self.fixed], batch.inputs)
        )
        self.units = self.basis.units
        target = without(without(self.response, self.units)[0], self.units)[0]
        self.floor = 1000 * rounding_floor(dot(self.response, self.response))
        self.target = target * (dot(target, target) > self.floor)  # never fit rounding error

    def _weighted(self, column: Floats) -> Floats:
        return column if self.root_weights is None else column * self.root_weights

    def _shaped(self, result: Any) -> Floats:
        if np.ndim(result) and len(result) == self.points:
            return np.asarray(result)
        shape = np.shape(result)[1:] or (1,) * (self.response.ndim - 1)
        return np.broadcast_to(result, (self.points, *shape))

    def _columns(self, steps: Sequence[int], values: Values) -> list[Floats]:
        return [self._weighted(self._shaped(r)) for r in self.graph.evaluate(steps, values)]

    def _values(self, theta: Sequence[Floats]) -> dict[Any, Any]:
        values = {**self.inputs, **{n: t[None] for n, t in zip(self.structure.searched, theta)}}
        return values | peaks_of(self.structure, values)

    def _changed(self, change: Any) -> Separable:
        other = copy.copy(self)
        other.inputs = {key: change(value) for key, value in self.inputs.items()}
        other.root_weights, other.target = change(self.root_weights), change(self.target)
        other.units = [*map(change, self.units)]
        return other

    def take(self, series: Ints | slice) -> Separable:
        return self._changed(lambda array: pick(array, series))

    def _moving_parts(self, theta: Sequence[Floats]) -> tuple[Basis, Floats | None, Any]:
        """The moving columns' basis, the rest of the curve, and where there is no pole."""
        structure = self.structure
        steps = [structure.columns[name] for name in self.moving]
        *results, rest = self.graph.evaluate(
            [*structure.denominators, *steps, structure.rest], self._values(theta)
        )
        allowed: Any = True
        for denominator in results[: len(structure.denominators)]:
            if not denominator.min() >= 0:  # a pole between two points would fit the noise
                allowed = allowed & (denominator.min(axis=0) * denominator.max(axis=0) >= 0)
        columns = [self._weighted(self._shaped(r)) for r in results[len(structure.denominators) :]]
        rest = (
            None
            if structure.rest == ZERO
            else without(self._weighted(self._shaped(rest)), self.units)[0]
        )
        return Basis(columns, self.units), rest, allowed

    def scan(self, theta: Sequence[Floats]) -> tuple[Floats, Basis, Any]:
        """For a grid of shape (points, series or 1): the RSS, the basis, and where allowed.

        It needs only products of the columns with the data, never the residuals themselves.
        """
        grid = self._changed(with_grid_axis)
        grid.response = grid.target
        basis, rest, allowed = grid._moving_parts(theta)
        rss = dot(self.target, self.target)[None]
        effects = [dot(unit, grid.target) for unit in basis.units]
        if rest is not None:
            rss = rss + dot(rest, rest) - 2 * dot(rest, grid.target)
            effects = [effect - dot(unit, rest) for effect, unit in zip(effects, basis.units)]
        for effect in effects:
            rss = rss - effect**2
        if self.is_bounded:
            rss = rss + sum(miss**2 for miss in basis.bounded(effects, self.bounds)[1])
        return np.where(allowed & np.isfinite(rss), rss, np.inf), basis, allowed

    def _solve(self, theta: Sequence[Floats]) -> tuple[Basis, dict[str, Floats], Floats, Floats]:
        """The moving columns' basis and coefficients, the residuals, and the RSS."""
        basis, rest, allowed = self._moving_parts(theta)
        residuals, effects = without(
            self.target if rest is None else self.target - rest, basis.units
        )
        if self.is_bounded:
            coefficients, misses = basis.bounded(effects, self.bounds)
            residuals = residuals + sum(unit * miss for unit, miss in zip(basis.units, misses))
        else:
            coefficients = basis.coefficients(effects)
        rss = dot(residuals, residuals)
        rss = np.where(allowed & np.isfinite(rss), rss, np.inf)
        return basis, dict(zip(self.moving, coefficients)), residuals, rss

    def surface(self, theta: Sequence[Floats]) -> Surface:
        basis, coefficients, residuals, rss = self._solve(theta)
        curve = self.structure.curve
        values = self._values(theta) | dict.fromkeys(self.fixed, 0.0)
        values |= {name: value[None] for name, value in coefficients.items()}
        steps = [curve.slope(curve.value, name) for name in self.structure.searched]
        slopes = [
            without(settle_limits(np.array(c)), self.units)[0] for c in self._columns(steps, values)
        ]
        # What the linear coefficients can absorb of a slope does not change the RSS (Kaufman).
        beyond = [without(slope, basis.units)[0] for slope in slopes]
        downhill = [dot(slope, residuals) for slope in (slopes if self.is_bounded else beyond)]
        curvature = np.empty((len(rss), len(slopes), len(slopes)))
        for i, j in combinations_with_replacement(range(len(slopes)), 2):
            curvature[:, i, j] = curvature[:, j, i] = dot(beyond[i], beyond[j])
        return Surface(rss, -np.array(downhill).T, curvature)

    def estimates(self, theta: Sequence[Floats]) -> tuple[dict[str, Floats], Floats]:
        """Every parameter's value, and the RSS."""
        _, found, _, rss = self._solve(theta)
        values = self._values(theta) | dict.fromkeys(self.fixed, 0.0)
        values |= {name: value[None] for name, value in found.items()}
        (moving_part,) = self._columns([self.structure.curve.value], values)
        effects = without(self.response - moving_part, self.units)[1]
        found |= dict(zip(self.fixed, self.basis.coefficients(effects)))
        return found | dict(zip(self.structure.searched, theta)), rss
