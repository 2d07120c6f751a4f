"""Scanning series that share their x, but not their weights.

The grid's columns are made orthonormal once, under typical weights. Under a series' own weights
they are then nearly so, and their products with each other lose few digits. Those products are
matrix multiplications, with no pass over every point for each grid point and series.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .....formulae.arrays import Floats
from ....numerics.tube import length_from_cosines
from ..graph import ZERO
from .batch import Batch
from .separable import Separable

_DEGENERATE = 1e-12


def suits(problem: Separable, batch: Batch) -> bool:
    is_plain = problem.structure.rest == ZERO and not problem.is_bounded and bool(problem.moving)
    return is_plain and not batch.is_shared and replace(batch, root_weights=None).is_shared


class Reweighted:
    """The scan of one grid, given as a column of values for each searched parameter."""

    def __init__(self, problem: Separable, batch: Batch, grid: Sequence[Floats]) -> None:
        assert batch.root_weights is not None
        typical = np.exp(np.log(batch.root_weights).mean(axis=1, keepdims=True))
        one = Separable(
            problem.structure, Batch(batch.y[:, :1], typical, batch.inputs), problem.given_bounds
        )
        rss, basis, _ = one.scan(grid)
        self.is_defined = np.isfinite(rss)
        self.columns = [np.nan_to_num(unit[:, :, 0].T) for unit in basis.units]  # (grid, points)
        self.on_arc = np.flatnonzero(self.is_defined & (basis.r[0][0] > 0))
        self.problem, self.ratios = problem, batch.root_weights / typical

    def scan(self, series: slice, with_arc: bool) -> tuple[Floats, Floats | None]:
        """The RSS at each grid point and, if asked, the length of the one moving column's arc."""
        some, ratios = self.problem.take(series), self.ratios[:, series]
        squares = ratios**2
        # Each column's overlap with the fixed columns' units, and then with the earlier columns'.
        overlaps = [[own @ (unit * ratios) for unit in some.units] for own in self.columns]
        effects = [own @ (some.target * ratios) for own in self.columns]
        rss = np.where(self.is_defined, (some.target**2).sum(axis=0), np.inf)
        for j, own in enumerate(self.columns):
            whole = (own * own) @ squares
            left = whole - sum(overlap**2 for overlap in overlaps[j])
            scale = np.where(left > _DEGENERATE * whole, 1 / np.sqrt(left), 0)
            effect = effects[j] * scale
            rss -= effect**2
            for k in range(j + 1, len(self.columns)):
                shared = sum(a * b for a, b in zip(overlaps[j], overlaps[k]))
                overlaps[k].append(((own * self.columns[k]) @ squares - shared) * scale)
                effects[k] -= overlaps[k][-1] * effect
        if not with_arc:
            return rss, None

        def cosines(step: int) -> Floats:
            first, second = self.on_arc[:-step:step], self.on_arc[step::step]
            products = (own[first] * own[second]) @ squares
            for overlap in overlaps[0]:
                products -= overlap[first] * overlap[second]
            return np.asarray(products * scale[first] * scale[second])

        return rss, length_from_cosines(cosines(1), cosines(2), signed=False)
