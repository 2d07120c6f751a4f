"""From a good grid point to the optimum beside it, for many series at once.

The steps are Levenberg-Marquardt's. While the RSS falls fast they use the Gauss-Newton curvature.
With large residuals that curvature is poor, so it is then corrected from the change in slope
(BFGS), as in Fletcher and Xu's hybrid method.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .....formulae.arrays import Floats, Ints, Mask
from .batch import pick
from .grid import Axis
from .separable import Separable, Surface

_MOST_STEPS = 80
_LONGEST_STEP, _SHORT_STEP = 2.0, 0.01
_CREEP, _FINAL_CREEP = 1e-8, 1e-3  # relative falls in RSS over ten steps


class Polished(NamedTuple):
    theta: Floats  # (series, searched)
    checked: Floats  # the same, before a last step that was not checked; `rss` is for these
    rss: Floats
    iterations: Ints
    converged: Mask


def polish(
    problem: Separable, axes: Sequence[Axis], series: Ints, theta: Floats, settled: float
) -> Polished:
    """Polish the given series from `theta`. It ends at a relative fall in RSS of `settled`."""
    floor = problem.floor[series]
    centre, scale, lowest, highest = (
        np.column_stack(
            [np.broadcast_to(pick(getattr(axis, part), series), len(series)) for axis in axes]
        )
        for part in ("centre", "scale", "low", "high")
    )
    low, high, place = (np.arcsinh((value - centre) / scale) for value in (lowest, highest, theta))

    def values_at(place: Floats, which: Ints) -> Floats:
        value = centre[which] + scale[which] * np.sinh(place)
        return np.where(
            place <= low[which],
            lowest[which],
            np.where(place >= high[which], highest[which], value),
        )

    def look(place: Floats, which: Ints) -> Surface:
        rss, slope, curvature = problem.take(series[which]).surface(list(values_at(place, which).T))
        stretch = scale[which] * np.cosh(place)
        curvature = curvature * stretch[:, :, None] * stretch[:, None, :]
        usable = np.isfinite(curvature.sum(axis=(1, 2)) + slope.sum(axis=1))
        return Surface(
            rss,
            np.where(usable[:, None], slope * stretch, 0),
            np.where(usable[:, None, None], curvature, 0),
        )

    everyone = active = np.arange(len(series))
    rss, slope, curvature = look(place, active)
    damping, iterations = np.full(len(series), 1e-6), np.zeros(len(series), np.intp)
    earlier, last_step = rss.copy(), np.zeros_like(place)
    # Estimates converge as the root of the RSS does, so a fine search takes one step more.
    least_promise = settled * min(1e7 * settled, 1)
    for count in range(1, _MOST_STEPS + 1):
        here, g = place[active], slope[active]
        pressed = np.where(g > 0, here <= low[active], here >= high[active])
        step = _step(curvature[active], np.where(pressed, 0, g), pressed, damping[active])
        step = np.clip(here + step, low[active], high[active]) - here
        promise = np.abs((g * step).sum(axis=1))
        going = (promise > least_promise * rss[active]) & (rss[active] > 1e-4 * floor[active])
        # A short step that can gain next to nothing is the last, and is left to the caller.
        unchecked = going & (promise <= settled * rss[active])
        unchecked &= np.abs(step).max(axis=1) < _SHORT_STEP
        last_step[active[unchecked]] = step[unchecked]
        going &= ~unchecked
        active, step, promise = active[going], step[going], promise[going]
        if not len(active):
            break
        trial = look(place[active] + step, active)
        before = rss[active]
        # The last step is too small for the RSS to judge, but the slope still knows the way.
        last = promise <= settled * before
        better = trial.rss < before * (1 + last * settled)
        moved = active[better]
        corrected = _corrected(curvature[moved], step[better], trial.slope[better] - slope[moved])
        fast = (trial.rss < 0.8 * before)[better]
        curvature[moved] = np.where(fast[:, None, None], trial.curvature[better], corrected)
        place[moved] += step[better]
        rss[moved], slope[moved] = trial.rss[better], trial.slope[better]
        iterations[moved] += 1
        damping[active] = np.where(
            better, damping[active] / 10, np.maximum(damping[active] * 5, 0.3)
        )
        stalled = better & (before - trial.rss <= settled * before)
        active = active[~(last | stalled | (promise <= floor[active]) & ~better)]
        if count % 10 == 0:  # along a ridge, or at a kink, the RSS only creeps towards its limit
            creep = max(_CREEP, 10 * settled) if count < _MOST_STEPS else _FINAL_CREEP
            active = active[earlier[active] - rss[active] > creep * rss[active]]
            earlier = rss.copy()
    converged = np.ones(len(series), bool)
    converged[active] = False
    ends = values_at(place + last_step, everyone), values_at(place, everyone)
    return Polished(*ends, rss, iterations, converged)


def _step(curvature: Floats, slope: Floats, pressed: Mask, damping: Floats) -> Floats:
    """The damped Newton step in the parameters that are free to move."""
    identity = np.eye(slope.shape[1])
    diagonal = np.einsum("ijj->ij", curvature)
    size = np.sqrt(np.where(diagonal > 0, diagonal, 1))
    free = ~pressed & (diagonal > 0)
    scaled = (
        curvature / (size[:, :, None] * size[:, None, :]) * (free[:, :, None] & free[:, None, :])
    )
    scaled += identity * (np.maximum(damping, 1e-12)[:, None] + ~free)[:, :, None]
    right = -(slope * free / size)[:, :, None]
    step = (right / scaled if len(identity) == 1 else np.linalg.solve(scaled, right))[
        :, :, 0
    ] / size
    longest = _LONGEST_STEP / (1 + damping)
    return np.asarray(
        step * np.minimum(1, longest / np.abs(step).max(axis=1, initial=1e-300))[:, None]
    )


def _corrected(curvature: Floats, step: Floats, change: Floats) -> Floats:
    """The BFGS update, with Powell's damping to keep the curvature positive."""
    expected = np.einsum("ijk,ik->ij", curvature, step)
    assumed, seen = (step * expected).sum(axis=1), (step * change).sum(axis=1)
    share = np.where(seen < 0.1 * assumed, 0.9 * assumed / (assumed - seen), 1)[:, None]
    change = share * change + (1 - share) * expected
    update = _outer(change, (step * change).sum(axis=1)) - _outer(expected, assumed)
    return curvature + np.where(np.isfinite(update.sum(axis=(1, 2)))[:, None, None], update, 0)


def _outer(vector: Floats, divisor: Floats) -> Floats:
    return vector[:, :, None] * (vector / divisor[:, None])[:, None, :]
