"""Where to look for each nonlinear parameter, judged from the data, its bounds and any start."""

from __future__ import annotations

from collections.abc import Collection
from enum import IntEnum

import numpy as np

from .....formulae.arrays import Floats
from .....formulae.records import record
from ..graph import Values
from .batch import Batch, with_grid_axis
from .landmarks import Role
from .marks import extent, is_base, marks, parameter_values, size_range, varying_inputs
from .model import Model
from .structure import Structure

# Beyond its natural range a parameter hardly changes the curve's shape, so the grid thins out.
# The last factor stands for 0 or infinity: farther out, rounding would hide what change is left.
_TAIL = np.array([3.0, 10, 100, 1e3, 1e6])[:, None, None]
_BEYOND = np.array([0.05, 0.1, 0.2, 0.4, 1, 3, 10, 100])[:, None, None]  # in spans of the data
# Grid points by the number of parameters: for one that places a bend, and for any other.
_POINTS = {1: (129, 129), 2: (48, 10), 3: (13, 6), 4: (11, 4), 5: (5, 3), 6: (3, 2)}
_POINTS_FOR_A_RATIONAL_CURVE = 33
_MOST_FREQUENCIES = 1024
_MOST_MARKS = 400


class Limit(IntEnum):
    """Where a search may end, short of an optimum."""

    NONE = 0
    ZERO = 1
    INFINITY = 2
    MINUS_INFINITY = 3
    FASTEST = 4  # a rhythm with two points to a cycle


@record
class Axis:
    """One parameter's range. Arrays have one number for each series, or one for all."""

    low: Floats
    high: Floats
    # Steps are taken in asinh((value - centre) / scale), which is a log scale far from the centre.
    centre: Floats
    scale: Floats
    limits: tuple[Limit, Limit]  # what the low and the high end stand for


@record
class Grid:
    shape: list[int]
    values: list[Floats]  # for each searched parameter, (grid points, series or 1)
    axes: list[Axis]
    two_signed: list[str]  # the parameters whose axis is a mirror image of itself


def make_grid(
    model: Model, structure: Structure, batch: Batch, one_signed: Collection[str] = ()
) -> Grid:
    """Every combination of values. Those of each parameter suit those of the ones before it."""
    batch = batch.thinned(_MOST_MARKS)
    inputs = {key: with_grid_axis(value) for key, value in batch.inputs.items()}
    grid, size = Grid([], [], [], []), 1
    for name in structure.searched:
        values: Values = {
            **inputs,
            **{
                other: np.float64(model.start.get(other) or 1) for other in structure.curve.unknowns
            },
            **{other: column[None] for other, column in zip(structure.searched, grid.values)},
        }
        layout = _Layout(model, structure, name, values, batch.y[:, None])
        signs = layout.signs()[: 1 if name in one_signed else 2]
        own, axis = layout.spread(sorted(signs))
        own = np.broadcast_to(own, (len(own), size, own.shape[2]))
        grid.values[:] = [column.repeat(len(own), axis=0) for column in grid.values]
        grid.values.append(own.swapaxes(0, 1).reshape(-1, own.shape[2]))
        grid.shape.append(len(own))
        grid.axes.append(axis)
        if len(signs) == 2 and np.isinf(model.bounds[name]).all():
            grid.two_signed.append(name)
        size *= len(own)
    return grid


class _Layout:
    """One parameter's values, as (its own points, the earlier grid or 1, series or 1)."""

    def __init__(
        self, model: Model, structure: Structure, name: str, values: Values, y: Floats
    ) -> None:
        self.structure, self.name, self.values = structure, name, values
        self.landmark, self.bounds = structure.landmarks[name], model.bounds[name]
        self.start, self.any_sign = model.start.get(name), model.any_sign
        self.marks = marks(structure, name, values, y) * np.ones((1, 1, 1))
        self.is_alone, self.rows = len(structure.searched) == 1, len(y)
        self.is_plain = not (self.landmark.logged or is_base(structure, name))

    def points(self) -> int:
        role, count = self.landmark.role, len(self.structure.searched)
        fine, coarse = _POINTS.get(count, (2, 2))
        if role is Role.FREQUENCY and count < 5:
            return max(fine, min((8 if self.is_alone else 3) * self.rows, _MOST_FREQUENCIES))
        if self.is_alone:
            return _POINTS_FOR_A_RATIONAL_CURVE if self.structure.is_rational else fine
        if role in (Role.BALANCE, Role.PLACE) and not self.structure.is_rational:
            return min(fine, max(2 * self.rows, 15)) | 1
        return coarse

    def signs(self) -> list[int]:
        """The signs to try, the likelier first."""
        landmark, (low, high) = self.landmark, self.bounds
        if landmark.logged or landmark.is_location:
            return [1]
        if not self.is_plain:
            return [-1, 1]
        signs = [sign for sign, far in ((1, high), (-1, -low)) if far > 0]
        if self.start is not None and self.start < 0:
            signs.reverse()
        if landmark.under_root or landmark.role is Role.FREQUENCY:
            return signs[:1]
        is_told = np.isfinite(low) or self.any_sign or (self.start or 0) < 0
        if self.name in self.structure.half_saturations and not is_told:
            x = varying_inputs(self.structure, landmark.meeting, self.values)[0]
            like_x = np.ones(1) if x.min() >= 0 else self.marks
            return [sign for sign in signs if (sign * like_x > 0).any()] or signs
        return signs

    def spread(self, signs: list[int]) -> tuple[Floats, Axis]:
        limits = Limit.MINUS_INFINITY, Limit.INFINITY
        if self.landmark.is_location:
            core, whole = self._locations()
        elif self.landmark.role is Role.FREQUENCY and self.is_plain:
            core, whole, limits = self._frequencies(signs[0])
        else:
            sides = [sign * self._sizes(sign)[::sign] for sign in signs]
            core = np.concatenate([side[len(_TAIL) : -len(_TAIL)] for side in sides])
            whole = np.concatenate(sides)
            if self.is_plain and len(signs) == 1:
                limits = (Limit.ZERO, limits[1]) if signs[0] > 0 else (limits[0], Limit.ZERO)
        if not self.is_plain:
            core, whole = (
                parameter_values(self.structure, self.name, part, self.values)
                for part in (core, whole)
            )
        core, whole = np.clip(core, *self.bounds), np.clip(whole, *self.bounds)
        low, high = extent(whole.reshape(-1, whole.shape[2]))
        if self.start is not None:
            low, high = np.minimum(low, self.start), np.maximum(high, self.start)
            if len(self.structure.searched) > 4:  # the grid would be too coarse to beat a start
                core = np.full((1, 1, 1), self.start)
        centre, scale = self._centre_and_scale(whole if len(signs) == 1 else core, core)
        return whole if self.is_alone else core, Axis(low, high, centre, scale, limits)

    def _centre_and_scale(self, sizes: Floats, core: Floats) -> tuple[Floats, Floats]:
        if self.landmark.is_location or self.landmark.logged:
            first, last = extent(core.reshape(-1, core.shape[2]))
            return (first + last) / 2, np.where(last > first, (last - first) / 2, 1)
        if self.landmark.is_shifted and self.is_plain and not self.is_alone:
            # The a and b of a + b * x move in step, which a log scale for b would bend.
            return np.zeros(1), np.abs(core).max(axis=(0, 1))
        centre = np.full(1, 0.0 if self.is_plain else 1.0)
        away = np.abs(sizes.reshape(-1, sizes.shape[2]) - centre)
        return centre, np.nan_to_num(extent(np.where(away > 0, away, np.nan))[0], nan=1)

    def _reach(self, sign: int) -> tuple[float, float]:
        """The bounds, as the least and greatest size on one side of 0."""
        near, far = sorted(sign * bound for bound in self.bounds) if self.is_plain else (0, np.inf)
        return max(near, 0), far

    def _sizes(self, sign: int) -> Floats:
        """Sizes on a log scale, closest together in the natural range."""
        role, (near, far) = self.landmark.role, self._reach(sign)
        least, most = size_range(self.marks)
        margin = 10 if self.is_alone or role is Role.SIZE else 1 if role is Role.EXPONENT else 3
        least, most = least / margin, most * margin
        if self.start and self.is_plain:
            least, most = np.minimum(least, abs(self.start)), np.maximum(most, abs(self.start))
        least = np.clip(np.minimum(least, far / 100), near, far)
        most = np.clip(np.maximum(most, near * 100), near, far)
        core = least * (most / least) ** np.linspace(0, 1, self.points())[:, None, None]
        if role in (Role.BALANCE, Role.PLACE, Role.LEVEL) and not (
            self.is_alone or self.structure.is_rational
        ):
            logs = np.log(np.abs(self.marks))
            core = np.exp(_following(logs, np.log(least), np.log(most), self.points()))
        sizes = np.clip(np.concatenate([least / _TAIL[::-1], core, most * _TAIL]), near, far)
        if near > 0:
            sizes[0] = near
        if np.isfinite(far):
            sizes[-1] = far
        return np.asarray(sizes)

    def _frequencies(self, sign: int) -> tuple[Floats, Floats, tuple[Limit, Limit]]:
        """Evenly spaced, since the dips in the RSS are. The parameter may be a period."""
        slowest, fastest = np.abs(self.marks)
        power = 1 if (fastest >= slowest).all() else -1
        with np.errstate(divide="ignore"):
            near, far = np.sort(np.array(self._reach(sign), float) ** power)
        first, last = np.clip(slowest**power, near, far), np.maximum(fastest**power, near)
        last = np.maximum(last, abs(self.start or np.inf**-power) ** power)
        last = np.full_like(last, far) if np.isfinite(far) else last
        core = first + (last - first) * np.linspace(0, 1, self.points())[:, None, None]
        whole = np.concatenate([np.maximum(first / _TAIL[-2::-1], near), core])
        slow = Limit.ZERO if power > 0 else Limit.INFINITY
        limits = (slow, Limit.FASTEST) if sign * power > 0 else (Limit.FASTEST, slow)
        return sign * core**power, sign * whole**power, limits

    def _locations(self) -> tuple[Floats, Floats]:
        least, most = (np.nan_to_num(end) for end in extent(self.marks))
        span = np.where(most > least, most - least, 1)
        if self.start is not None:
            least, most = np.minimum(least, self.start), np.maximum(most, self.start)
        first, last = np.clip(least, *self.bounds), np.clip(most, *self.bounds)
        core = _following(self.marks, first, last, self.points() | 1)
        before, after = first - span * _BEYOND[::-1], last + span * _BEYOND
        whole = np.concatenate([before, core, after])
        if self.landmark.role is Role.PHASE or len(self.structure.searched) > 3:
            return core, whole
        return np.concatenate([before[[3, 6]], core, after[[1, 4]]]), whole


def _following(marked: Floats, first: Floats, last: Floats, points: int) -> Floats:
    """Half of the points are evenly spaced, and half follow the marks, which may be bunched."""
    even = first + (last - first) * np.linspace(0, 1, points // 2 + 1)[:, None, None]
    ordered = np.sort(np.fmin(np.fmax(marked, first), last), axis=0)
    ranks = (np.arange(points // 2) + 0.5) / (points // 2) * (len(ordered) - 1)
    below, share = ranks.astype(int), (ranks % 1)[:, None, None]
    following = ordered[below] * (1 - share) + ordered[np.ceil(ranks).astype(int)] * share
    return np.sort(np.concatenate([even, following]), axis=0)
