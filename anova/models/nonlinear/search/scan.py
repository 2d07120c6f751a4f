"""The global least-squares fit of one curve to many series: scan a grid, then polish."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from .....formulae.arrays import Floats, Ints, Mask
from .....formulae.errors import RStyleError, listing
from .....formulae.records import record
from ....numerics.tube import arc_length
from .anchors import Anchored
from .batch import Batch, dot, pick
from .grid import Grid, make_grid
from .model import USUAL, Effort, Model
from .peaks import fitted_structure, is_out_of_reach
from .polish import Polished, polish
from .reweighted import Reweighted, suits
from .separable import Separable
from .structure import Structure, structure_of

_MOST_SEARCHED = 8  # nonlinear parameters without a start; the grid at least doubles with each
_SCAN_ENTRIES = 2**16  # small enough for the processor's cache
_GRID_ENTRIES = 2**22  # of the table of RSS, by grid point and series
_RIVALS = {1: 3, 2: 5, 3: 10}  # dips to polish, by the number of searched parameters
_MOST_RIVALS = 24
_MOST_DIGITS = 130  # a coefficient near 1e154 or 1e-154 has a column whose square overflows
_STILL_FALLING = 1e-3  # the relative fall in RSS for a relative change in a parameter
_TIE = 1e-7  # two optima this close are mirror images, and the one with the start's signs wins


@record
class Optima:
    """The best fit to each series. The last axis of every array is the series."""

    estimates: Floats  # (unknowns, series)
    rss: Floats
    iterations: Ints
    converged: Mask
    limits: Ints  # (unknowns, series): the Limit at which each ended
    arc_length: Floats  # NaN unless the curve has one searched parameter in one moving column
    fixed_rss: Floats  # of the columns that do not move
    floor: Floats  # the RSS that rounding alone would leave


@np.errstate(all="ignore")
def search(
    model: Model, batch: Batch, hints: Sequence[Mapping[str, Floats]] = (), effort: Effort = USUAL
) -> Optima:
    """Each hint has values, by series, that are worth a try."""
    anchored = Anchored(model, batch)
    start = {name: np.full(1, value) for name, value in model.start.items()}
    starts = [start] * (len(structure_of(model.curve, batch.varying).searched) > 1)
    found = _search(anchored.model, anchored.batch, anchored.hints([*starts, *hints]), effort)
    anchored.restore(found.estimates)
    return found


def _search(
    model: Model, batch: Batch, hints: Sequence[Mapping[str, Floats]], effort: Effort
) -> Optima:
    structure = fitted_structure(model, batch)
    if len(open_ := [n for n in structure.searched if n not in model.start]) > _MOST_SEARCHED:
        raise RStyleError(
            f"Start values can be found for up to {_MOST_SEARCHED} nonlinear parameters.",
            f"Give a start for some of {listing(open_)}.",
        )
    problem = Separable(structure, batch, model.bounds)
    count, names, floor = batch.y.shape[1], model.curve.unknowns, problem.floor
    none = np.empty((count, 0))
    best = Polished(none, none, floor, np.zeros(count, np.intp), np.ones(count, bool))
    limits, length = np.zeros((len(names), count), np.intp), np.full(count, np.nan)
    axes = []
    if structure.searched:
        grid = _without_mirror_images(model, structure, batch)
        signs = np.array([np.sign(model.start.get(name) or 1) for name in structure.searched])
        parts = []
        for series in np.array_split(
            np.arange(count), min(count, 1 + count * len(grid.values[0]) // _GRID_ENTRIES)
        ):
            rss, length[series] = _scan(problem, batch, grid, series)
            parts.append(_polish_dips(problem, grid, series, rss, signs, effort))
        best = Polished(*map(np.concatenate, zip(*parts)))
        for hint in hints:
            _try_hint(problem, grid, hint, best, signs, effort)
        axes = grid.axes
    values, rss = problem.estimates(list(best.theta.T))
    if axes and (overstepped := rss > best.rss * (1 + _TIE) + floor).any():
        best.theta[overstepped] = best.checked[overstepped]
        values, rss = problem.estimates(list(best.theta.T))
    for name, axis, value in zip(structure.searched, axes, best.theta.T):
        limits[names.index(name)] = np.select([value <= axis.low, value >= axis.high], axis.limits)
    estimates = np.array([np.broadcast_to(values[name], count) for name in names])
    if axes:
        best.converged[_stopped_by_overflow(problem, best.theta, estimates)] = False
        best.converged[is_out_of_reach(structure, batch) & (rss > floor)] = False
    fixed_rss = dot(problem.target, problem.target)
    return Optima(estimates, rss, best.iterations, best.converged, limits, length, fixed_rss, floor)


def _stopped_by_overflow(problem: Separable, theta: Floats, estimates: Floats) -> Ints:
    """The series whose RSS still falls where numbers run out, as 1 - exp(k * x)'s may."""
    powers = np.abs(np.log10(np.abs(estimates)))
    series = np.flatnonzero(((powers > _MOST_DIGITS) & (estimates != 0)).any(axis=0))
    if not len(series):
        return series
    rss, slope, _ = problem.take(series).surface(list(theta[series].T))
    fall = np.abs(slope * theta[series]).max(axis=1)
    return np.asarray(series[~(fall <= _STILL_FALLING * rss + problem.floor[series])])


def _without_mirror_images(model: Model, structure: Structure, batch: Batch) -> Grid:
    """The grid, less any sign that only repeats the other's curves, as -s does in (x/s)^2."""
    grid = make_grid(model, structure, batch)
    if len(grid.shape) == 1 or not grid.two_signed:
        return grid
    first = batch.take(slice(1)).thinned(50)
    irregular = np.sin(np.arange(len(first.y)) ** 2.0 + 1)[:, None]
    probe = replace(first, y=irregular * (np.abs(first.y).max() or 1), root_weights=None)
    problem = Separable(structure, probe, model.bounds)
    rss = problem.scan([values[:, :1] for values in grid.values])[0].reshape(grid.shape)
    if problem.is_bounded or not np.ptp(rss[np.isfinite(rss)].tolist() or [0]) > 0:
        return grid
    mirrored = [
        name
        for name in grid.two_signed
        # Where the curve has all but levelled off, rounding tells even mirror images apart.
        if np.isclose(rss, np.flip(rss, structure.searched.index(name)), 1e-6, 0).mean() > 0.8
    ]
    return make_grid(model, structure, batch, mirrored) if mirrored else grid


def _scan(problem: Separable, batch: Batch, grid: Grid, series: Ints) -> tuple[Floats, Floats]:
    """The RSS of some neighbouring series at each grid point, and the moving column's arc."""
    size, count = len(grid.values[0]), len(series)
    has_arc = len(grid.values) == 1 == len(problem.moving)
    rss, length = np.empty((size, count)), np.full(count, 0.0 if has_arc else np.nan)
    shared = all(values.shape[1] == 1 for values in grid.values)
    if shared and size * problem.points <= _GRID_ENTRIES and suits(problem, batch):
        reweighted = Reweighted(problem, batch, grid.values)
        for first in range(0, count, step := max(_SCAN_ENTRIES // 4 // size, 16)):
            here = slice(first, first + step)
            rss[:, here], arcs = reweighted.scan(
                slice(series[first], series[here][-1] + 1), has_arc
            )
            length[here] = np.nan if arcs is None else arcs
        return rss, length
    shared = shared and batch.is_shared
    grid_step = max(2 * (8 * _SCAN_ENTRIES // problem.points // 2), 2)
    series_step = count if shared else max(_SCAN_ENTRIES // (problem.points * size), 1)
    for first in range(0, count, series_step):
        here = slice(first, first + series_step)
        chosen = slice(series[first], series[here][-1] + 1)
        some = problem.take(chosen)
        for start in range(0, max(size - 1, 1), grid_step):
            points = slice(start, start + grid_step + 1)  # stretches share an end, for the arc
            theta = [pick(values[points], chosen) for values in grid.values]
            rss[points, here], basis, allowed = some.scan(theta)
            if has_arc:
                usable = allowed & (basis.r[0][0] > 0)
                length[here] += arc_length(basis.units[0], usable, is_one_sided(problem.bounds[0]))
    return rss, length


def is_one_sided(bounds: tuple[float, float]) -> bool:
    return 0 in bounds


def _polish_dips(
    problem: Separable, grid: Grid, series: Ints, rss: Floats, signs: Floats, effort: Effort
) -> Polished:
    """Polish each series' lowest dip, and then the others that could beat it."""

    def polished(points: Ints, which: Ints) -> Polished:
        chosen = series[which]
        theta = [values[points, chosen if values.shape[1] > 1 else 0] for values in grid.values]
        if len(theta) == 1:
            theta = [_between_points(grid, rss, points, which, chosen)]
        return polish(problem, grid.axes, chosen, np.column_stack(theta), effort.settled)

    everyone, lowest = np.arange(len(series)), rss.argmin(axis=0)
    best = polished(lowest, everyone)
    is_dip = _dips(rss, grid.shape)
    is_dip[lowest, everyone] = False
    points, which = np.nonzero(is_dip)
    if effort.patience == 1:
        hopeful = _could_beat(rss, grid.shape, points, which, best.rss)
        points, which = points[hopeful], which[hopeful]
    order = np.lexsort((rss[points, which], which))
    points, which = points[order], which[order]
    rank = np.arange(len(which)) - np.searchsorted(which, which)
    kept = rank < effort.patience * _RIVALS.get(len(grid.shape), _MOST_RIVALS) - 1
    points, which, rank = points[kept], which[kept], rank[kept]
    if len(which):
        rivals = polished(points, which)
        for turn in (rank == each for each in range(rank.max() + 1)):
            rival = Polished(*(part[turn] for part in rivals))
            _keep_better(best, rival, which[turn], signs, problem.floor[series])
    return best


def _between_points(grid: Grid, rss: Floats, points: Ints, which: Ints, chosen: Ints) -> Floats:
    """The lowest point of a parabola through a dip and its neighbours, which saves a step."""
    (values,), (axis,) = grid.values, grid.axes
    around = np.clip(points + np.array([[-1], [0], [1]]), 0, len(values) - 1)
    centre, scale = pick(axis.centre, chosen), pick(axis.scale, chosen)
    theta = values[around, chosen if values.shape[1] > 1 else 0]
    places, heights = np.arcsinh((theta - centre) / scale), rss[around, which]
    before, after = np.diff(heights, axis=0) / np.diff(places, axis=0)
    first, second = (places[1:] + places[:-1]) / 2  # where the parabola has those slopes
    lowest = first + (second - first) * before / (before - after)
    return np.asarray(np.where(np.isfinite(lowest), centre + scale * np.sinh(lowest), theta[1]))


def _try_hint(
    problem: Separable,
    grid: Grid,
    hint: Mapping[str, Floats],
    best: Polished,
    signs: Floats,
    effort: Effort,
) -> None:
    if hint.keys().isdisjoint(problem.structure.searched):
        return
    theta = best.checked.copy()
    for column, name, axis in zip(theta.T, problem.structure.searched, grid.axes):
        if name in hint:
            column[:] = np.clip(hint[name], axis.low, axis.high)
    everyone = np.arange(len(theta))
    rival = polish(problem, grid.axes, everyone, theta, effort.settled)
    _keep_better(best, rival, everyone, signs, problem.floor)


def _dips(rss: Floats, shape: Sequence[int]) -> Mask:
    """Where no neighbour on the grid is lower."""
    table = rss.reshape(*shape, -1)
    lowest = np.isfinite(table)
    for axis in range(len(shape)):
        along, flags = np.moveaxis(table, axis, 0), np.moveaxis(lowest, axis, 0)
        falls = along[1:] < along[:-1]
        flags[1:] &= falls
        flags[:-1] &= ~falls
    return np.asarray(lowest.reshape(rss.shape))


def _could_beat(rss: Floats, shape: Sequence[int], points: Ints, which: Ints, best: Floats) -> Mask:
    """Polishing gains less than the climb to the neighbouring points, so far worse dips are out."""
    own, climb = rss[points, which], np.zeros(len(which))
    place = np.array(np.unravel_index(points, shape))
    for move in (*np.eye(len(shape), dtype=int), *-np.eye(len(shape), dtype=int)):
        neighbour = np.ravel_multi_index(tuple(place + move[:, None]), shape, mode="clip")
        climb = np.fmax(climb, rss[neighbour, which] - own)
    return np.asarray(own - climb <= best[which] * (1 + _TIE))


def _keep_better(
    best: Polished, rival: Polished, series: Ints, signs: Floats, floor: Floats
) -> None:
    def handicapped(theta: Floats, rss: Floats) -> Floats:
        return np.asarray((rss + floor[series]) * (1 + _TIE * (theta * signs < 0).sum(axis=1)))

    wins = handicapped(rival.theta, rival.rss) < handicapped(best.theta[series], best.rss[series])
    for kept, offered in zip(best, rival):
        kept[series[wins]] = offered[wins]
