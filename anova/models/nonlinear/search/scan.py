"""The global least-squares fit of one curve to many series: scan a grid, then polish."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .....formulae.arrays import Floats, Ints, Mask
from ....numerics.tube import arc_length
from .batch import Batch, dot, pick
from .grid import Axis, first_guess, make_axis
from .polish import Polished, polish
from .separable import Separable
from .structure import Structure

_SCAN_ENTRIES = 2**16  # small enough for the processor's cache
_RIVALS = 3
_TIE = 1e-7  # two optima this close are mirror images, and the one with the start's signs wins


@dataclass(frozen=True, eq=False)
class Found:
    """One column for each series."""

    estimates: Floats  # (parameters, series)
    rss: Floats
    iterations: Ints
    converged: Mask
    limits: Ints  # (parameters, series): -1 or 1 at the low or high end of the search, else 0
    arc_length: Floats  # NaN unless the curve has one searched parameter in one moving column
    fixed_rss: Floats  # of the columns that do not move
    floor: Floats  # the RSS that rounding alone would leave


@np.errstate(all="ignore")
def search(
    structure: Structure,
    batch: Batch,
    bounds: Mapping[str, tuple[float, float]],
    start: Mapping[str, float],
) -> Found:
    problem = Separable(structure, batch, bounds)
    count, names = batch.y.shape[1], structure.curve.names
    floor = problem.floor
    best = Polished(np.empty((count, 0)), floor, np.zeros(count, np.intp), np.ones(count, bool))
    limits, length = np.zeros((len(names), count), np.intp), np.full(count, np.nan)
    if structure.searched:
        guess = [
            np.full(1, start[name])
            if name in start
            else first_guess(structure, batch, name, bounds[name])
            for name in structure.searched
        ]
        problem.keep_signs_of(guess)
        axes = [
            make_axis(
                structure,
                batch,
                name,
                bounds[name],
                guess[at],
                _takes_both_signs(problem, guess, at),
            )
            for at, name in enumerate(structure.searched)
        ]
        best, length = _scan_and_polish(problem, axes, guess, floor, batch.is_shared)
        for name, axis, value in zip(structure.searched, axes, best.theta.T):
            limits[names.index(name)] = (value >= axis.high).astype(int) - (value <= axis.low)
    values, rss = problem.estimates(list(best.theta.T))
    estimates = np.array([np.broadcast_to(values[name], count) for name in names])
    fixed_rss = dot(problem.target, problem.target)
    return Found(estimates, rss, best.iterations, best.converged, limits, length, fixed_rss, floor)


def _takes_both_signs(problem: Separable, guess: Sequence[Floats], at: int) -> bool:
    if problem.structure.searched[at] in problem.structure.exponents:
        return False
    if (guess[at] == 0).any():
        return True
    # The values are nudged because a negative number has whole powers, but no others.
    flipped = [value[None] * (-1.01 if j == at else 1.01) for j, value in enumerate(guess)]
    return bool(np.isfinite(problem.scan(flipped)[0]).any())


def _scan_and_polish(
    problem: Separable, axes: Sequence[Axis], guess: Sequence[Floats], floor: Floats, shared: bool
) -> tuple[Polished, Floats]:
    shape = [len(axis.values) for axis in axes]
    places = np.unravel_index(np.arange(math.prod(shape)), shape)
    grid = [axis.values[place] for axis, place in zip(axes, places)]
    rss, length = _scan(problem, grid, len(floor), shared)
    dips = _dips(rss, shape)
    everyone = np.arange(len(floor))
    best: Polished | None = None
    for _ in range(_RIVALS):
        point = dips.argmin(axis=0)
        # Polishing gains less than the climb to the neighbouring points, so far worse dips are out.
        worth = (
            np.full(len(floor), True)
            if best is None
            else _could_beat(rss, shape, point, dips, best.rss)
        )
        dips[point, everyone] = np.inf
        if not len(series := np.flatnonzero(worth)):
            break
        theta = np.column_stack(
            [np.broadcast_to(g, rss.shape)[point[series], series] for g in grid]
        )
        found = polish(problem, axes, series, theta, floor[series])
        best = found if best is None else _better(best, found, series, guess, floor)
    assert best is not None
    if len(axes) > 2:  # the grid is then coarse, and the start may well be nearer
        theta = np.column_stack([np.broadcast_to(value, len(floor)) for value in guess])
        best = _better(best, polish(problem, axes, everyone, theta, floor), everyone, guess, floor)
    return best, length


def _scan(
    problem: Separable, grid: Sequence[Floats], count: int, shared: bool
) -> tuple[Floats, Floats]:
    """The RSS of each series at each grid point, and the arc length of the moving column."""
    size = len(grid[0])
    has_arc = len(grid) == 1 == len(problem.moving)
    rss, length = np.empty((size, count)), np.full(count, 0.0 if has_arc else np.nan)
    grid_step = max(2 * (8 * _SCAN_ENTRIES // problem.points // 2), 2)
    series_step = count if shared else max(_SCAN_ENTRIES // (problem.points * size), 1)
    for first in range(0, count, series_step):
        series = slice(first, first + series_step)
        some = problem.take(series)
        for start in range(0, size - 1, grid_step):
            points = slice(start, start + grid_step + 1)  # stretches share an end, for the arc
            rss[points, series], basis, allowed = some.scan([pick(g[points], series) for g in grid])
            if has_arc:
                usable = allowed & (basis.r[0][0] > 0)
                length[series] += arc_length(
                    basis.units[0], usable, signed=is_one_sided(problem.bounds[0])
                )
    return rss, length


def is_one_sided(bounds: tuple[float, float]) -> bool:
    return 0 in bounds


def _dips(rss: Floats, shape: Sequence[int]) -> Floats:
    """The RSS where no neighbour on the grid is lower, and infinity elsewhere."""
    table = rss.reshape(*shape, -1)
    lowest = np.ones(table.shape, bool)
    for axis in range(len(shape)):
        along, flags = np.moveaxis(table, axis, 0), np.moveaxis(lowest, axis, 0)
        falls = along[1:] < along[:-1]
        flags[1:] &= falls
        flags[:-1] &= ~falls
    return np.where(lowest.reshape(rss.shape), rss, np.inf)


def _could_beat(rss: Floats, shape: Sequence[int], point: Ints, dips: Floats, best: Floats) -> Mask:
    everyone = np.arange(len(best))
    own, climb = dips[point, everyone], np.zeros(len(best))
    place = np.array(np.unravel_index(point, shape))
    for move in (*np.eye(len(shape), dtype=int), *-np.eye(len(shape), dtype=int)):
        neighbour = np.ravel_multi_index(tuple(place + move[:, None]), shape, mode="clip")
        climb = np.fmax(climb, rss[neighbour, everyone] - own)
    return np.isfinite(own) & (own - climb <= best * (1 + _TIE))


def _better(
    best: Polished, rival: Polished, series: Ints, guess: Sequence[Floats], floor: Floats
) -> Polished:
    def handicapped(theta: Floats, rss: Floats) -> Floats:
        flips = sum(value * pick(start, series) < 0 for value, start in zip(theta.T, guess))
        return np.asarray((rss + floor[series]) * (1 + _TIE * flips))

    wins = handicapped(rival.theta, rival.rss) < handicapped(best.theta[series], best.rss[series])
    for kept, offered in zip(best, rival):
        kept[series[wins]] = offered[wins]
    return best
