"""Where a fitted curve, and each edge of its band, meet a given response."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np

from ...formulae.arrays import Floats, Ints, Mask
from ...formulae.frame import NewData
from ...formulae.values import Numbers, Value, as_floats
from ..models.capabilities import HasFittedValues
from ..numerics.distributions import t_quantile

_INSIDE = 129  # grid points among the data
_BEYOND = np.geomspace(1e-3, 1e6, 60)  # in spans of the data
_HALVINGS = 56

Noise: TypeAlias = Callable[[Floats, Ints], Floats | float]  # a variance, by x and new row


def rows_at(
    fit: HasFittedValues, others: Mapping[str, Value], predictor: str, x: Floats, rows: Ints
) -> NewData:
    """Some of the new rows, each with a value of the predictor."""
    columns = {label: value.take(rows) for label, value in others.items()}
    return NewData.of_columns(columns | {predictor: Numbers(x)}, len(x), fit.frame.memory)


class Inversion:
    """The fit as a function of one predictor, for each new row. A grid brackets every crossing."""

    def __init__(
        self,
        fit: HasFittedValues,
        predictor: str,
        others: Mapping[str, Value],
        targets: Floats,
        noise: Noise,
        level: float,
    ) -> None:
        self.fit, self.predictor, self.others = fit, predictor, others
        self.targets, self.noise, self.level = targets, noise, level
        x = as_floats(fit.frame.columns[predictor])[fit.frame.counted]
        self.low, self.high = low, high = float(x.min()), float(x.max())
        pieces = [
            np.quantile(np.unique(x), np.linspace(0, 1, _INSIDE)),
            np.linspace(low, high, _INSIDE),
            low - (high - low) * _BEYOND,
            high + (high - low) * _BEYOND,
        ]
        if low >= 0 and high > 0:  # a dose may matter over many decades
            pieces.append(x[x > 0].min() * np.geomspace(1e-12, 1, 49))
        grid = np.unique(np.concatenate(pieces))
        # Points that differ only by rounding would make a smooth curve seem to turn.
        self.grid = grid[np.append(True, np.diff(grid) > 1e-13 * np.abs(grid[1:]))]

    def _rows(self, x: Floats, rows: Ints) -> NewData:
        return rows_at(self.fit, self.others, self.predictor, x, rows)

    def _gaps(self, x: Floats, rows: Ints) -> Floats:
        return self.fit.predicted(self._rows(x, rows)) - self.targets[rows]

    def _band(self, x: Floats, rows: Ints) -> Floats:
        """The mean, its variance and the t quantile, down the first axis."""
        means = self.fit.predicted_with_errors(self._rows(x, rows))
        parts = means.values, means.std_errors**2, t_quantile(self.level, means.df)
        return np.array(np.broadcast_arrays(*parts))

    def _excess(self, band: Floats, noise: Floats | float, rows: Ints) -> Floats:
        """Above 0 where the response is outside the interval."""
        margin = band[2] * np.sqrt(band[1] + noise)
        return np.asarray(np.abs(band[0] - self.targets[rows]) - margin)

    def solve(self, rows: Ints) -> tuple[Floats, Mask]:
        """The estimates and their two limits; and where there is more than one solution."""
        grid, distinct = self.grid, rows if self.others else rows[:1]
        band = self._band(grid.repeat(len(distinct)), np.tile(distinct, len(grid)))
        band = band.reshape(3, len(grid), -1)
        cells, count = self._crossings(band[0], rows)
        noise = self.noise(grid.repeat(len(rows)), np.tile(rows, len(grid)))
        noise = np.reshape(noise, (len(grid), -1)) if np.size(noise) > 1 else noise
        is_outside = ~(self._excess(band, noise, rows) <= 0)
        table, found = np.full((3, len(rows)), np.nan), count == 1
        cells, rows = cells[found], rows[found]
        estimates = _root(self._gaps, grid[cells], grid[cells + 1], rows)
        table[:, found] = estimates, *self._limits(is_outside[:, found], cells, estimates, rows)
        return table, count > 1

    def _crossings(self, means: Floats, rows: Ints) -> tuple[Ints, Ints]:
        """A step of the grid in which the curve crosses each response, and how many there are."""
        is_above = means > self.targets[rows]
        crossings = (is_above[1:] != is_above[:-1]) & np.isfinite(means[1:] + means[:-1])
        first, last = (int(np.abs(self.grid - end).argmin()) for end in (self.low, self.high))
        # Beyond the data, the curve is followed only while it keeps going the same way.
        rises = np.sign(np.diff(means, axis=0))
        for end, step in ((first, -1), (last - 1, 1)):
            crossings[end::step] &= np.logical_and.accumulate(rises[end::step] * rises[end] >= 0)
        is_among_data = crossings[first:last].any(axis=0)
        crossings[:first, is_among_data] = crossings[last:, is_among_data] = False
        return crossings.argmax(axis=0), crossings.sum(axis=0)

    def _limits(self, is_outside: Mask, cells: Ints, estimates: Floats, rows: Ints) -> Floats:
        """From each estimate outwards, where the response first leaves the interval."""
        grid, limits = self.grid, np.full((2, len(rows)), np.nan)
        places = np.arange(len(grid))[:, None]
        before = np.where(is_outside & (places <= cells), places, -1).max(axis=0)
        after = np.where(is_outside & (places > cells), places, len(grid)).min(axis=0)
        for side, out, inward in ((0, before, 1), (1, after, -1)):
            has = (out >= 0) & (out < len(grid))
            inner = grid.take(out + inward, mode="clip")
            near = np.where(out == cells + side, estimates, inner)[has]
            limits[side, has] = _root(
                lambda x, at: self._excess(self._band(x, at), self.noise(x, at), at),
                near,
                grid[out[has]],
                rows[has],
            )
        return limits


def _root(
    function: Callable[[Floats, Ints], Floats], near: Floats, far: Floats, rows: Ints
) -> Floats:
    """Where the function changes its sign, by bisection. NaN where it only ceases to exist."""
    if not len(rows):
        return near
    is_above, at_far = function(near, rows) > 0, function(far, rows)
    for _ in range(_HALVINGS):
        middle = (near + far) / 2
        value = function(middle, rows)
        same = np.isfinite(value) & ((value > 0) == is_above)
        near, far = np.where(same, middle, near), np.where(same, far, middle)
        at_far = np.where(same, at_far, value)
    return np.where(np.isnan(at_far), np.nan, (near + far) / 2)
