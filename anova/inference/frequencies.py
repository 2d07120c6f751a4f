"""How often the data hold each combination of levels, as weights for averaging over them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints

Weighting: TypeAlias = Literal["equal", "proportional", "outer", "cells", "flat"]
Places: TypeAlias = Mapping[str, Ints]  # of some points, among each variable's settings


class Frequencies(NamedTuple):
    """The cells that the data occupy, and the total weight of the rows in each."""

    cells: Places
    totals: Floats

    @classmethod
    def of(cls, places: Places, weights: Floats) -> Frequencies:
        """A row with a place of -1 is outside the grid."""
        inside = np.ones(len(weights), bool)
        for at in places.values():
            inside &= at >= 0
        cell = _numbered([at[inside] for at in places.values()], int(inside.sum()))
        totals = np.bincount(cell, weights[inside]).astype(float)
        a_row = np.zeros(len(totals), np.intp)
        a_row[cell] = np.flatnonzero(inside)
        return cls({label: at[a_row] for label, at in places.items()}, totals)

    def shares(self, weighting: Weighting, targets: Places, points: Places) -> Floats:
        """The weight of each point in the mean for each target, before they are scaled to 1."""
        averaged = {
            k: at[None, :] for k, at in points.items() if k in self.cells and k not in targets
        }
        if weighting == "proportional":
            return self._total_at(averaged, self.totals)
        if weighting == "outer":
            shares = np.ones((1, 1))
            for label, at in averaged.items():
                shares = shares * self._total_at({label: at}, self.totals)
            return shares
        held = {k: at[:, None] for k, at in targets.items() if k in self.cells}
        totals = self.totals if weighting == "cells" else np.ones(len(self.totals))
        return self._total_at(held | averaged, totals)

    def _total_at(self, wanted: Places, totals: Floats) -> Floats:
        """The sum of `totals` over the cells that agree with each entry of `wanted`."""
        shape = np.broadcast_shapes((1, 1), *(at.shape for at in wanted.values()))
        both = [
            np.concatenate([self.cells[label], np.broadcast_to(at, shape).ravel()])
            for label, at in wanted.items()
        ]
        number = _numbered(both, len(totals) + shape[0] * shape[1])
        sums = np.bincount(number[: len(totals)], totals, minlength=len(number))
        return np.asarray(sums[number[len(totals) :]], float).reshape(shape)


def _numbered(columns: Sequence[Ints], length: int) -> Ints:
    """A number for each distinct row of some columns of places."""
    number = np.zeros(length, np.intp)
    for places in columns:
        number = pd.factorize(number * (int(places.max(initial=0)) + 1) + places)[0]
    return number
