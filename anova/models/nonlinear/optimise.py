"""Finding the least-squares estimates of one curve, and checking that they were found.

A Gauss-Newton step is a linear fit of the residuals on the curve's slopes. Near the optimum the
slopes explain none of the residuals, so the root of explained over unexplained (Bates and Watts'
relative offset) measures convergence, whatever the scale of the data.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ....formulae.arrays import Floats, Mask
from ....formulae.errors import ConvergenceError, FormulaError, listing
from ....formulae.records import record
from ...numerics.rounding import rounding_floor
from ...numerics.solve import Solution, solve
from ...numerics.triangle import triangle_of_blocks, triangle_of_matrix
from .curve import Curve
from .graph import Values

_AIM, _ACCEPT = 1e-10, 1e-5  # relative offsets: where iteration stops, and what counts as converged
_TOO_FINE_FOR_RSS = 1e-6
_NEAR = 0.01
_MOST_STEPS = 200
_SHORTEST_STEP = 1 / 32
_ALIASED = 1e-7
_STRETCH = 2**14


@record
class Problem:
    curve: Curve
    inputs: Values
    y: Floats
    root_weights: Floats | None
    lower: Floats
    upper: Floats

    @cached_property
    def size(self) -> float:
        """The weighted sum of squares of the response."""
        return float(
            np.square(self.y if self.root_weights is None else self.y * self.root_weights).sum()
        )

    @cached_property
    def is_bounded(self) -> bool:
        return bool(np.isfinite([self.lower, self.upper]).any())

    def inside_bounds(self, theta: Floats) -> Floats:
        return np.minimum(np.maximum(theta, self.lower), self.upper) if self.is_bounded else theta

    def values(self, theta: Floats) -> Values:
        return {**self.inputs, **dict(zip(self.curve.names, theta))}

    def residuals(self, theta: Floats) -> Floats:
        """Weighted, as all sums of squares here are."""
        plain = self.y - self.curve.at(self.values(theta))
        return np.asarray(plain if self.root_weights is None else plain * self.root_weights)

    def rss(self, theta: Floats) -> float:
        total = float(np.square(self.residuals(theta)).sum())
        return total if math.isfinite(total) else math.inf

    def linearised(self, theta: Floats) -> Floats:
        """The slopes, with the residuals as a last column."""
        table = self.curve.with_gradient(self.values(theta), len(self.y))
        np.subtract(self.y, table[:, -1], out=table[:, -1])
        return table if self.root_weights is None else table * self.root_weights[:, None]

    def triangle(self, theta: Floats) -> Floats:
        """That of `linearised`, made a stretch at a time so that the work stays in the cache."""
        length = len(self.y)
        if length <= _STRETCH or self.curve.calls:  # a user's function may need whole columns
            return triangle_of_matrix(self.linearised(theta))
        parts = (self._on_rows(slice(at, at + _STRETCH)) for at in range(0, length, _STRETCH))
        return triangle_of_blocks((part.linearised(theta) for part in parts), len(theta) + 1)

    def _on_rows(self, rows: slice) -> Problem:
        inputs = {key: own[rows] if np.ndim(own) else own for key, own in self.inputs.items()}
        roots = None if self.root_weights is None else self.root_weights[rows]
        return replace(self, inputs=inputs, y=self.y[rows], root_weights=roots)

    def holding(self, position: int, value: float) -> Problem:
        lower, upper = self.lower.copy(), self.upper.copy()
        lower[position] = upper[position] = value
        return replace(self, lower=lower, upper=upper)


@record
class Point:
    """The curve at some parameter values, with the Gauss-Newton step from there."""

    theta: Floats
    rss: float
    triangle: Floats  # of the slopes and the residuals
    free: Mask  # not pressed against a bound
    linear: Solution  # the fit of the residuals on the free slopes
    offset: float
    iterations: int = 0

    @property
    def step(self) -> Floats:
        moves = self.linear.back_substitute(self.linear.effects)
        if len(moves) == len(self.theta):
            return moves
        step = np.zeros(len(self.theta))
        step[np.flatnonzero(self.free)[self.linear.kept]] = moves
        return step


def point_at(problem: Problem, theta: Floats, iterations: int = 0) -> Point | None:
    """None where the curve or its slope is not finite."""
    triangle = problem.triangle(theta)
    downhill = triangle[:, -1].dot(triangle)
    if not math.isfinite(sum(downhill.tolist())):
        return None
    rss, free = float(downhill[-1]), np.isfinite(theta)
    if problem.is_bounded:
        free = np.where(downhill[:-1] > 0, theta < problem.upper, theta > problem.lower)
    all_free = np.count_nonzero(free) == len(free)
    movable = triangle if all_free else triangle_of_matrix(triangle[:, np.append(free, True)])
    linear = solve(movable, 1e-12, len(problem.y) + 1)
    explained, sizes = float(linear.effects.dot(linear.effects)), linear.lengths * theta[free]
    # On noise-free data the residuals are rounding error, which no step can explain away.
    noise = rounding_floor(float(sizes.dot(sizes)) + problem.size)
    offset = math.sqrt(explained / (linear.rss + noise / _AIM**2)) if explained else 0.0
    return Point(theta, rss, triangle, free, linear, offset, iterations)


def gauss_newton(
    problem: Problem, theta: Floats, iterations: int = 0, aim: float = _AIM
) -> Point | None:
    """Take Gauss-Newton steps, halved as needed, for as long as they help."""
    point = point_at(problem, theta, iterations)
    taken, length = None, 1.0
    for _ in range(_MOST_STEPS):
        if point is None or point.offset <= aim:
            break
        step = point.step
        length = 1.0 if taken is None else _secant_length(point, taken, length)
        while length >= _SHORTEST_STEP:
            moved = problem.inside_bounds(point.theta + length * step)
            trial = point_at(problem, moved, point.iterations + 1)
            if trial and _improves(trial, point):
                break
            length /= 2
        else:
            break
        taken = point.linear.effects if point.offset < _NEAR else None
        point = trial
    return point


def _secant_length(point: Point, taken: Floats, length: float) -> float:
    """Near the optimum, steps fall short by a steady share, which the last one has shown."""
    effects = point.linear.effects
    if len(effects) != len(taken):
        return 1.0
    left = float(effects.dot(taken)) / float(taken.dot(taken))
    return min(max(length / (1 - left), 0.5), 2.0) if left < 0.5 else 1.0


def _improves(trial: Point, point: Point) -> bool:
    if point.offset < _TOO_FINE_FOR_RSS:
        return trial.offset < point.offset and trial.rss <= point.rss * (1 + 1e-9)
    return trial.rss < point.rss


def trust_region(problem: Problem, theta: Floats) -> Point | None:
    """scipy's slower but surer search, then Gauss-Newton for the last digits."""
    from scipy.optimize import least_squares  # slow to import, and most fits do without

    free = problem.lower < problem.upper

    def whole(part: Floats) -> Floats:
        filled = theta.copy()
        filled[free] = part
        return filled

    size = math.sqrt(problem.size) or 1.0
    if (here := point_at(problem, theta)) is None or not free.any():
        return here

    def residuals(part: Floats) -> Any:
        return problem.residuals(whole(part)) / size

    def slopes(part: Floats) -> Any:
        return -np.clip(problem.linearised(whole(part))[:, :-1][:, free], -1e150, 1e150) / size

    found = least_squares(
        residuals,
        theta[free],
        slopes,
        (problem.lower[free], problem.upper[free]),
        method="trf",
        x_scale="jac",
        ftol=1e-13,
        xtol=1e-13,
        gtol=None,
        max_nfev=2000,
    )
    # The search stays strictly inside the bounds, so a parameter that wants one is put on it.
    sides = [problem.lower[free], found.x, problem.upper[free]]
    return gauss_newton(
        problem, whole(np.choose(found.active_mask.astype(int) + 1, sides)), found.njev or 0
    )


def _onto_kink(problem: Problem, point: Point) -> Point | None:
    """At a kink the slope is not 0, so the optimum is confirmed by a search that needs no slope."""
    from scipy.optimize import minimize

    if not point.linear.rank:
        return None
    axes = np.zeros((len(point.theta), point.linear.rank))
    axes[np.flatnonzero(point.free)[point.linear.kept]] = point.linear.r_inverse * math.sqrt(
        point.rss
    )
    simplex = 0.05 * np.eye(point.linear.rank + 1, point.linear.rank, -1)
    theta, rss = point.theta, point.rss

    def moved(shift: Floats, origin: Floats) -> Floats:
        return problem.inside_bounds(origin + axes @ shift)

    def objective(shift: Any, origin: Any) -> float:
        return problem.rss(moved(shift, origin)) / point.rss

    options: Any = {"initial_simplex": simplex, "xatol": 1e-11, "fatol": 1e-14, "maxfev": 4000}
    for _ in range(10):
        found = minimize(
            objective,
            simplex[0],
            (theta,),
            method="Nelder-Mead",
            options=options,
        )
        theta, gain, rss = moved(found.x, theta), rss - found.fun * point.rss, found.fun * point.rss
        if gain <= _AIM * rss:
            settled = point_at(problem, theta, point.iterations)
            return settled and replace(settled, offset=max(gain, 0) / rss)
    return None


def _rescaled(problem: Problem, start: Floats) -> Floats:
    """The start with each parameter moved by whichever power of ten fits best."""
    best = start
    for position in [*range(len(start))] * 2:
        trials = np.tile(best, (13, 1))
        trials[:, position] *= 10.0 ** np.array([0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6])
        best = min(problem.inside_bounds(trials), key=problem.rss)
    return best


def attempts(problem: Problem, start: Floats, aim: float = _AIM) -> Iterator[Point | None]:
    """Ever more patient searches for the optimum."""
    yield gauss_newton(problem, start, aim=aim)
    yield (point := trust_region(problem, start))
    if point and not problem.curve.is_smooth:
        yield _onto_kink(problem, point)


def converged(point: Point) -> bool:
    return point.offset <= _ACCEPT


@np.errstate(all="ignore")
def optimise(problem: Problem, start: Floats) -> Point:
    """The optimum, converged and identified, or a ConvergenceError that says why there is none."""
    failures = []
    for rescale in (False, True):
        origin = _rescaled(problem, start) if rescale else start
        for point in filter(None, attempts(problem, origin)):
            flaw = _unidentified(problem, point, start)
            if flaw is None and converged(point):
                return point
            failures.append((point.rss, flaw, point.theta))
        if not failures:
            raise ConvergenceError(
                "The curve is infinite or undefined at the start values. Choose a start that gives "
                "a number for every row: look for a division by 0, or the log or root of a "
                "negative."
            )
    _, flaw, theta = min(failures, key=lambda failure: failure[0])
    reached = listing(f"{name} = {value:.4g}" for name, value in zip(problem.curve.names, theta))
    flaw = flaw or "The fit did not converge. Try start values nearer to the data."
    raise ConvergenceError(f"{flaw} The search stopped at {reached}.")


def _follows_slope(problem: Problem, point: Point, at: int) -> bool:
    """Whether a free parameter can move the curve by a visible amount, as its slope promises."""
    promised, moved = 1e-6 * math.sqrt(problem.size), point.theta.copy()
    moved[np.flatnonzero(point.free)[at]] += promised / point.linear.lengths[at]
    try:
        change = np.linalg.norm(problem.residuals(moved) - problem.residuals(point.theta))
    except FormulaError:  # with next to no slope the move is vast, and a user's function may fail
        return False
    return bool(abs(change - promised) < promised / 10)


def _unidentified(problem: Problem, point: Point, start: Floats) -> str | None:
    names = np.array(problem.curve.names)[point.free]
    sizes = np.maximum(np.abs(point.theta), np.where(start == 0, 1, np.abs(start)))[point.free]
    idle = point.linear.lengths * sizes <= 1e-13 * math.sqrt(problem.size)
    for at in np.flatnonzero(idle).tolist():  # it may only be that the estimate is about 0
        idle[at] = not (converged(point) and _follows_slope(problem, point, at))
    if idle.any():
        return (
            f"The curve does not respond to {listing(names[idle])} here, so the data cannot "
            "determine a value. Try other start values, or a simpler curve."
        )
    linear = solve(point.linear.triangle, _ALIASED, len(problem.y))
    if not len(linear.aliased):
        return None
    shares = np.abs(linear.aliases[:, 0]) * linear.lengths[linear.kept]
    tangled = [*linear.kept[shares > 1e-4 * shares.max()], linear.aliased[0]]
    return (
        f"The parameters {listing(names[sorted(tangled)])} cannot be told apart: a change in one "
        "can be made up for by the others. Remove one, or try other start values. If one is a "
        "plateau that the data do not reach, write its known value in the formula."
    )
