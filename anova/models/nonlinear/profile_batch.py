"""Many profile limits at once, by Venzon and Moolgavkar's method.

Near any point the RSS is nearly a quadratic, and the extreme of one parameter on its contour has a
closed form. Going there again and again settles on the limit, without refitting at each value on
the way. A limit that does not settle close by is left to the careful walk in profile.py.
"""

from __future__ import annotations

import numpy as np

from ....formulae.arrays import Floats, Ints
from .curve import settle_limits
from .optimise import Problem
from .search.batch import as_column

_MOST_STEPS = 25
_SETTLED = 1e-7  # of the distance from the estimate
_FARTHEST = 3  # times, or that fraction of, where a linear curve would have its limit
_ENTRIES = 2**19


@np.errstate(all="ignore")
def nearby_limits(
    problem: Problem, estimates: Floats, positions: Ints, paths: Floats, target: float
) -> Floats:
    """Where the profile RSS reaches `target`, for each position and its column of `paths`.

    A path is the move in all the parameters that would get there if the curve were linear.
    """
    curve, limits = problem.curve, np.full(len(positions), np.nan)
    if not curve.is_smooth:
        return limits
    size = max(len(problem.y) * len(curve.unknowns), len(estimates) ** 2)
    parts = min(len(positions), 1 + len(positions) * size // _ENTRIES)
    for some in np.array_split(np.arange(len(positions)), parts):
        try:
            limits[some] = _settle(problem, estimates, positions[some], paths[:, some], target)
        except np.linalg.LinAlgError:
            continue
    return limits


def _settle(
    problem: Problem, estimates: Floats, positions: Ints, paths: Floats, target: float
) -> Floats:
    limits, active = np.full(len(positions), np.nan), np.arange(len(positions))
    theta, reaches = estimates[:, None] + paths, paths[positions, active]
    for _ in range(_MOST_STEPS):
        own, reach, each = positions[active], reaches[active], np.arange(len(active))
        rss, downhill, curvature = _quadratics(problem, theta)
        sides = np.zeros((*downhill.shape, 2))
        sides[:, :, 0], sides[each, own, 1] = downhill, 1
        to_lowest, along = np.linalg.solve(curvature, sides).T
        room = target - rss + (downhill.T * to_lowest).sum(axis=0)
        step = to_lowest + along * np.sign(reach) * np.sqrt(room / along[own, each])
        theta = theta + step
        distance = (theta[own, each] - estimates[own]) / reach
        is_near = (distance > 1 / _FARTHEST) & (distance < _FARTHEST)
        is_near &= ((problem.lower < theta.T) & (problem.upper > theta.T)).all(axis=1)
        is_settled = np.abs(step[own, each] / reach) + np.abs(target - rss) / room < _SETTLED
        done = is_near & is_settled
        limits[active[done]] = theta[own, each][done]
        active, theta = active[is_near & ~done], theta[:, is_near & ~done]
        if not len(active):
            break
    return limits


def _quadratics(problem: Problem, theta: Floats) -> tuple[Floats, Floats, Floats]:
    """The RSS, J'r and J'J for each column of theta. A row of J has few entries that are not 0."""
    curve, (width, count), rows = problem.curve, theta.shape, len(problem.y)
    places = curve.places_by_row(problem.inputs)
    values = {key: as_column(value) for key, value in problem.inputs.items()}
    values |= {name: theta[at] for name, at in zip(curve.unknowns, places)}
    *slopes, fitted = curve.graph.evaluate([*curve.gradient, curve.value], values)
    roots = np.ones((rows, 1)) if problem.root_weights is None else problem.root_weights[:, None]
    residuals = (problem.y[:, None] - fitted) * roots
    slopes = [settle_limits(slope * roots) for slope in slopes]
    downhill, curvature = np.zeros((width, count)), np.zeros((width * width, count))
    for slope, at in zip(slopes, places):
        _add_up(downhill, at, slope * residuals)
        for other, beside in zip(slopes, places):
            _add_up(curvature, at * width + beside, slope * other)
    return (residuals**2).sum(axis=0), downhill.T, curvature.T.reshape(count, width, width)


def _add_up(totals: Floats, places: Ints, terms: Floats) -> None:
    """Add each row of terms to the row of totals that it belongs to."""
    if len(places) == 1:
        totals[places] += terms.sum(axis=0)
    else:
        order = np.argsort(places, kind="stable")
        distinct, firsts = np.unique(places[order], return_index=True)
        totals[distinct] += np.add.reduceat(terms[order], firsts)
