"""Many series of one length, held side by side, and least squares on all of them at once.

Every array here has the points down its first axis and the series along its last. An array that
all the series share, such as a common x, has length 1 there and is broadcast.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from typing import Any, TypeGuard

import numpy as np

from .....formulae.arrays import Floats, Ints
from .....formulae.records import record
from ..graph import Input, Values

_DEGENERATE = 1e-10


@record
class Batch:
    y: Floats  # (points, series)
    root_weights: Floats | None
    inputs: Values  # the curve's: arrays of (points or 1, series or 1), numbers and functions

    @property
    def is_shared(self) -> bool:
        """Whether the series differ only in y."""
        arrays = (self.root_weights, *self.inputs.values())
        return all(array.shape[1] == 1 for array in arrays if _is_table(array))

    @property
    def varying(self) -> frozenset[Input]:
        return frozenset(
            k for k, value in self.inputs.items() if _is_table(value) and len(value) > 1
        )

    def changed(self, change: Callable[[Any], Any]) -> Batch:
        inputs = {key: change(value) for key, value in self.inputs.items()}
        return Batch(change(self.y), change(self.root_weights), inputs)

    def take(self, series: Ints | slice) -> Batch:
        some = self.changed(lambda array: pick(array, series))
        return replace(some, y=self.y[:, series])

    def rows(self, points: Ints) -> Batch:
        return self.changed(lambda a: a[points] if _is_table(a) and len(a) > 1 else a)

    def thinned(self, most: int) -> Batch:
        """At most so many points, spread over the whole range."""
        if len(self.y) <= most:
            return self
        varying = [value for key, value in self.inputs.items() if key in self.varying]
        order = np.argsort([*varying, self.y][0][:, 0], kind="stable")
        return self.rows(order[np.linspace(0, len(order) - 1, most).astype(int)])


def _is_table(value: object) -> TypeGuard[Floats]:
    return isinstance(value, np.ndarray) and value.ndim == 2


def as_column(value: Any) -> Any:
    """One series' values as a batch of one."""
    return value[:, None] if isinstance(value, np.ndarray) and value.ndim == 1 else value


def with_grid_axis(value: Any) -> Any:
    """(points, series) as (points, 1, series), to go with a grid of parameter values."""
    return value[:, None] if _is_table(value) else value


def pick(array: Any, series: Ints | slice) -> Any:
    """Some series of an array. What is shared stays as it is."""
    if not isinstance(array, np.ndarray) or not array.ndim or array.shape[-1] == 1:
        return array
    return array[..., series] if isinstance(series, slice) else array.take(series, axis=-1)


def dot(a: Floats, b: Floats) -> Floats:
    """The sum of products over the points."""
    if a.ndim == 3 and a.shape[2] == 1 == b.shape[1]:  # every grid point with every series
        return a[:, :, 0].T @ b[:, 0, :]
    return np.asarray(np.einsum("i...,i...->...", a, b))


def without(column: Floats, units: Sequence[Floats]) -> tuple[Floats, list[Floats]]:
    """What is left of a column beside some orthonormal ones, and its overlap with each."""
    overlaps = []
    for unit in units:
        overlaps.append(dot(unit, column))
        part = unit * overlaps[-1]
        column = np.subtract(column, part, out=part)
    return column, overlaps


class Basis:
    """A QR factorisation of each series' columns, by modified Gram-Schmidt.

    A column that adds nothing gets a zero unit vector, and so the coefficient 0.
    """

    def __init__(self, columns: Sequence[Floats], earlier: Sequence[Floats] = ()) -> None:
        self.units: list[Floats] = []
        self.r: list[list[Floats]] = []  # r[j][i] is column j's overlap with unit i
        for column in columns:
            left, overlaps = without(column, [*earlier, *self.units])
            squared = dot(left, left)
            removed = sum(overlap**2 for overlap in overlaps)
            length = np.where(squared > _DEGENERATE**2 * removed, np.sqrt(squared), squared * 0)
            self.units.append(left * np.where(length == 0, 0, 1 / length))
            self.r.append([*overlaps[len(earlier) :], length])

    def coefficients(self, effects: Sequence[Floats]) -> list[Floats]:
        solved: list[Floats] = []
        for i in reversed(range(len(self.units))):
            later = sum(self.r[j][i] * value for j, value in enumerate(solved, i + 1))
            solved.insert(0, np.where(self.r[i][i] == 0, 0, (effects[i] - later) / self.r[i][i]))
        return solved

    def variances(self, noise: Floats | None = None) -> list[Floats]:
        """Of the coefficients, if each point's is 1, or else `noise`, as (points, cases, series).

        NaN where the columns are not independent.
        """
        count = len(self.units)
        singular = np.where(reduce(np.minimum, [r[-1] for r in self.r]) > 0, 0, np.nan)
        if noise is not None:
            shares = self.coefficients(self.units)
            return [singular + (share[:, None] ** 2 * noise).sum(axis=0) for share in shares]
        inverse = [self.coefficients(list(unit)) for unit in np.eye(count)[:, :, None]]
        return [singular + sum(column[j] ** 2 for column in inverse) for j in range(count)]

    def bounded(
        self, effects: Sequence[Floats], bounds: Sequence[tuple[float, float]]
    ) -> tuple[list[Floats], list[Floats]]:
        """The best coefficients within their bounds, and the part of each effect that they miss.

        Each coefficient is either free or on one of its bounds, and every such choice is tried.
        """
        shape = np.broadcast_shapes(*(np.shape(effect) for effect in effects))
        columns = np.zeros(
            (len(effects), len(effects), *np.broadcast_shapes(*(r[-1].shape for r in self.r)))
        )
        for j, overlaps in enumerate(self.r):
            for i, overlap in enumerate(overlaps):
                columns[j, i] = overlap
        target = np.array(np.broadcast_arrays(*effects))
        best, best_miss = np.full((2, len(effects), *shape), np.inf)
        for held in product(*([None, *filter(np.isfinite, pair)] for pair in bounds)):
            free = [j for j, value in enumerate(held) if value is None]
            basis = Basis([columns[j] for j in free])
            aim = target - sum(
                columns[j] * value for j, value in enumerate(held) if value is not None
            )
            miss, overlaps = without(aim, basis.units)
            solved = dict(zip(free, basis.coefficients(overlaps)))
            trial = np.array(
                [np.broadcast_to(solved[j] if v is None else v, shape) for j, v in enumerate(held)]
            )
            better = dot(miss, miss) < dot(best_miss, best_miss)
            for j in free:
                better &= (trial[j] >= bounds[j][0]) & (trial[j] <= bounds[j][1])
            best, best_miss = np.where(better, trial, best), np.where(better, miss, best_miss)
        return list(best), list(best_miss)
