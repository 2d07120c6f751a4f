"""Profile confidence intervals.

Hold one parameter at a value and refit the others. The root of the rise in RSS, over sigma, acts
like a t statistic for that value, and the interval ends where it reaches the t quantile.
"""

from __future__ import annotations

import math

import numpy as np

from ....formulae.arrays import Floats
from .optimise import Problem, attempts, converged

_MOST_STEPS = 60


@np.errstate(all="ignore")
def profile_limit(
    problem: Problem, estimates: Floats, position: int, path: Floats, rss: float, rise: float
) -> float:
    """Where the profile RSS has risen by `rise`, or NaN if it never does.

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
                return float(centre + distance * reach)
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
    return float(centre + outside * reach) if crossed else math.nan
