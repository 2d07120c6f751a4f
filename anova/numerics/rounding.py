"""How much of a result can be rounding error."""

from __future__ import annotations

from typing import TypeVar

import numpy as np

from ...formulae.arrays import Floats

EPSILON = float(np.finfo(float).eps)

_Squares = TypeVar("_Squares", float, Floats)


def rounding_floor(squares: _Squares) -> _Squares:
    """The RSS that rounding alone leaves, given the sum of squares of what was added up."""
    return (16 * EPSILON) ** 2 * squares


def is_constant(values: Floats) -> bool:
    """Whether the values differ by no more than 0.3 does from 0.1 + 0.2."""
    low, high = float(values.min()), float(values.max())
    return high - low <= 4 * EPSILON * max(-low, high)
