"""Where to look for each nonlinear parameter, judged from x, its bounds and any start value."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .....formulae.arrays import Floats
from .batch import Batch
from .structure import Structure

# Beyond its natural range a parameter hardly changes the curve's shape, so the grid thins out.
# The last factor stands for 0 or infinity: farther out, rounding would hide what change is left.
_TAIL = np.array([3.0, 10, 100, 1e3, 1e6])[:, None]
_POINTS_BY_DIMENSION = {1: 129, 2: 15, 3: 7, 4: 4}
_POINTS_FOR_A_RATIONAL_CURVE = 33


@dataclass(frozen=True, eq=False)
class Axis:
    """One parameter's grid. Arrays have one column for each series, or one for all."""

    values: Floats  # (points, series), ascending
    low: Floats  # (series,): the ends of the search
    high: Floats
    centre: (
        Floats  # steps are taken in asinh((value - centre) / scale): a log scale far from centre
    )
    scale: Floats


def _marked(structure: Structure, batch: Batch, name: str) -> Floats:
    """The values among which a location lies: log(x) for the m of log(x) - m."""
    values: Floats = batch.inputs[structure.locations[name]]
    return values if np.shape(values) == batch.x.shape else batch.x


def natural_range(structure: Structure, batch: Batch, name: str) -> tuple[Floats, Floats]:
    """The least and greatest size that the parameter would have for x to tell values apart."""
    if name in structure.locations:
        marked = _marked(structure, batch, name)
        marked = np.where(np.isfinite(marked), marked, np.nan)
        return np.fmin.reduce(marked), np.fmax.reduce(marked)
    sizes = np.abs(batch.x)
    spacing = np.ptp(batch.x, axis=0) / len(batch.x)
    least = np.minimum(np.where(sizes > 0, sizes, np.inf).min(axis=0), spacing)
    ends = least ** structure.powers[name], sizes.max(axis=0) ** structure.powers[name]
    return np.minimum(*ends), np.maximum(*ends)


def first_guess(
    structure: Structure, batch: Batch, name: str, bounds: tuple[float, float]
) -> Floats:
    least, most = natural_range(structure, batch, name)
    if name in structure.locations:
        guess = (least + most) / 2
    else:
        guess = np.sqrt(least) * np.sqrt(most) * (-1 if bounds[1] <= 0 else 1)
    return np.clip(guess, *bounds)


def make_axis(
    structure: Structure,
    batch: Batch,
    name: str,
    bounds: tuple[float, float],
    start: Floats,
    both_signs: bool,
) -> Axis:
    dimensions = len(structure.searched)
    points = _POINTS_BY_DIMENSION.get(dimensions, 2)
    if dimensions == 1 and structure.is_rational:
        points = _POINTS_FOR_A_RATIONAL_CURVE
    least, most = natural_range(structure, batch, name)
    if name in structure.locations:
        marked = _marked(structure, batch, name)
        return _location_axis(
            marked,
            np.minimum(least, start),
            np.maximum(most, start),
            bounds,
            points,
            dimensions == 1,
        )
    margin = 10 if dimensions < 3 else 3
    size = np.where(start == 0, least, np.abs(start))
    least, most = np.minimum(least / margin, size), np.maximum(most * margin, size)
    sides = []
    for sign in (-1, 1):
        near, far = sorted(sign * bound for bound in bounds)
        if far > 0 and (both_signs or (sign * start >= 0).any()):
            sides.append(sign * _sizes(least, most, max(near, 0), far, points)[::sign])
    whole = np.concatenate(sides)
    values = (
        whole if dimensions == 1 else np.concatenate([s[len(_TAIL) : -len(_TAIL)] for s in sides])
    )
    scale = least if len(sides) == 2 else np.abs(whole).min(axis=0)
    return Axis(values, whole[0], whole[-1], np.zeros(1), scale)


def _sizes(least: Floats, most: Floats, near: float, far: float, points: int) -> Floats:
    """Sizes on a log scale from `near` to `far`, closest together between `least` and `most`."""
    least = np.clip(np.minimum(least, far / 100), near, far)
    most = np.clip(np.maximum(most, near * 100), near, far)
    core = least * (most / least) ** np.linspace(0, 1, points)[:, None]
    sizes = np.clip(np.concatenate([least / _TAIL[::-1], core, most * _TAIL]), near, far)
    if near > 0:
        sizes[0] = near
    if np.isfinite(far):
        sizes[-1] = far
    return np.asarray(sizes)


def _location_axis(
    marked: Floats,
    least: Floats,
    most: Floats,
    bounds: tuple[float, float],
    points: int,
    tails: bool,
) -> Axis:
    """Half of the points are evenly spaced, and half follow the data, which may be bunched."""
    span = most - least
    first, last = np.clip(least, *bounds), np.clip(most, *bounds)
    even = first + (last - first) * np.linspace(0, 1, points // 2 + 1)[:, None]
    ordered = np.sort(np.clip(marked, first, last), axis=0)
    ranks = (np.arange(points // 2) + 0.5) / (points // 2) * (len(ordered) - 1)
    below, share = ranks.astype(int), (ranks % 1)[:, None]
    following = ordered[below] * (1 - share) + ordered[below + 1] * share
    core = np.sort(np.concatenate([even, following]), axis=0)
    beyond = span * np.array([0.05, 0.1, 0.2, 0.4, 1, 3, 10, 100])[:, None]
    whole = np.clip(np.concatenate([first - beyond[::-1], core, last + beyond]), *bounds)
    return Axis(whole if tails else core, whole[0], whole[-1], (first + last) / 2, span / 2)
