"""Many series of one length, held side by side, and least squares on all of them at once.

Every array here has the points down its first axis and the series along its last. An array that
all the series share, such as a common x, has length 1 there and is broadcast.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from .....formulae.arrays import Floats, Ints

_DEGENERATE = 1e-10


@dataclass(frozen=True, eq=False)
class Batch:
    x: Floats  # (points, series or 1)
    y: Floats  # (points, series)
    root_weights: Floats | None
    inputs: Mapping[str, Any]  # the curve's inputs: arrays like x, numbers and functions

    @property
    def is_shared(self) -> bool:
        return self.x.shape[1] == 1 and (
            self.root_weights is None or self.root_weights.shape[1] == 1
        )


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
