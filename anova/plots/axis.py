"""The scale of an axis, and where to work out a curve so that it looks smooth on it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...formulae.arrays import Floats

PLACES = 200
_DECADES, _BUNCHED = 2, 4


class Scale(NamedTuple):
    smallest: float = 0  # the least positive value, on a log scale; 0 on a linear one
    has_zero: bool = False

    @classmethod
    def for_curve(cls, x: Floats) -> Scale:
        """Logarithmic if x spans decades, and most of its values would be bunched at the left."""
        positive = np.unique(x[x > 0])
        if (x < 0).any() or len(positive) < 3 or positive[-1] < 10**_DECADES * positive[0]:
            return cls()
        middle, high = np.quantile(positive, [0.5, 0.9])
        return cls(positive[0], bool((x == 0).any())) if high > _BUNCHED * middle else cls()

    def places(self, low: float, high: float) -> Floats:
        if not self.smallest or high <= self.smallest:
            return np.linspace(low, high, PLACES)
        from_zero = np.linspace(0, self.smallest, 0 if low else 30, endpoint=False)
        return np.concatenate([from_zero, np.geomspace(max(low, self.smallest), high, PLACES)])
