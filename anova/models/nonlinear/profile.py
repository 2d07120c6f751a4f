"""Profile confidence intervals.

Hold one parameter at a value and refit the others. The root of the rise in RSS, over sigma, acts
like a t statistic for that value, and the interval ends where it reaches the t quantile.
"""

from __future__ import annotations

import math

import numpy as np

from ....formulae.arrays import Floats, Ints, Mask
from .curve import Curve
from .optimise import Problem, attempts, converged
from .profile_batch import nearby_limits
from .search.structure import linear_unknowns

_MOST_STEPS = 60


@np.errstate(all="ignore")
def profile_limits(
    problem: Problem, estimates: Floats, which: Ints, unscaled: Floats, rss: float, rise: float
) -> tuple[Floats, Mask]:
    """A row of two limits for each of these parameters, and which are NaN because of a bound."""
    positions, sides = which.repeat(2), np.tile([-1, 1], len(which))
    paths = sides * unscaled[:, positions] * np.sqrt(rise / unscaled[positions, positions])
    limits, at_bound = np.full(len(positions), np.nan), np.zeros(len(positions), bool)
    if len(positions) and np.isfinite(paths).all():
        limits = nearby_limits(problem, estimates, positions, paths, rss + rise)
        # Across 0, a nonlinear parameter's profile may have leapt onto another branch.
        is_linear = np.isin(positions, _linear_places(problem.curve))
        is_sure = (limits * estimates[positions] > 0) | (is_linear & np.isfinite(limits))
        for j in np.flatnonzero(~is_sure):
            limits[j], at_bound[j] = _walk(problem, estimates, positions[j], paths[:, j], rss, rise)
    return limits.reshape(-1, 2), at_bound.reshape(-1, 2)


def _linear_places(curve: Curve) -> list[int]:
    linear = linear_unknowns(curve)
    return [at for unknown in linear for at in curve.places_of(unknown)]


def _walk(
    problem: Problem, estimates: Floats, position: int, path: Floats, rss: float, rise: float
) -> tuple[float, bool]:
    """Where the profile RSS has risen by `rise`, or NaN; and whether a bound came first.

    `path` is the move in all the parameters that would take it there if the curve were linear.
    """
    centre, reach = estimates[position], path[position]
    bound = (problem.upper if reach > 0 else problem.lower)[position]
    farthest = (bound - centre) / reach
    inside, outside, theta = 0.0, math.inf, estimates  # distances are in multiples of `reach`
    # Short steps at first, so that the profile cannot leap across 0 onto another branch.
    to_zero = -centre / reach if centre * reach < 0 else math.inf
    distance, crossed, reached = min(1 / 3, max(to_zero / 2, 1 / 64), farthest), False, 0.0
    for _ in range(_MOST_STEPS):
        held = problem.holding(position, centre + distance * reach)
        guesses = (
            np.clip(g, held.lower, held.upper) for g in (theta + (distance - inside) * path, theta)
        )
        start = min(guesses, key=held.rss)
        point = next((p for p in attempts(held, start, aim=1e-6) if p and converged(p)), None)
        height = math.sqrt(max(point.rss - rss, 0) / rise) if point else 0.0
        if point is None or height < reached - 1e-6:
            outside, newton = distance, math.nan
        else:
            if abs(height - 1) < 1e-7:
                return float(centre + distance * reach), False
            if height < 1:
                inside, theta, reached = distance, point.theta, height
            else:
                outside, crossed = distance, True
            slope = -(point.triangle[:, -1] @ point.triangle[:, position]) * reach / (rise * height)
            newton = distance + (1 - height) / slope
        if inside >= min(farthest, 1e6) or outside - inside < 1e-9 * inside:
            break
        fallback = (inside + outside) / 2 if math.isfinite(outside) else 2 * inside
        distance = min(
            newton if inside < newton < min(outside, 2 * distance) else fallback, farthest
        )
    if crossed:
        return float(centre + outside * reach), False
    return math.nan, bool(inside >= farthest)
