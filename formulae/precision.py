"""Numbers that a plain cast to float64 would change: long integers, and float32."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .values import Numbers

LARGEST_EXACT = 2**53
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # all of these are exact


def whole_numbers(integers: Sequence[int | None]) -> Numbers:
    """Integers of any length, such as 18-digit IDs. None is a missing value."""
    values = np.array([np.nan if n is None else float(n) for n in integers], float)
    rest = np.array([0 if n is None else n - int(float(n)) for n in integers], float)
    return Numbers(values, "integer", remainders=rest if rest.any() else None)


def from_integers(integers: NDArray[np.integer[Any]]) -> Numbers:
    values = integers.astype(float)
    if integers.itemsize < 8 or np.abs(values).max(initial=0) < LARGEST_EXACT:
        return Numbers(values, "integer")
    low = integers % integers.dtype.type(2**32)  # either half of an integer is an exact float
    rest = ((integers - low).astype(float) - values) + low.astype(float)
    return Numbers(values, "integer", remainders=rest if rest.any() else None)


def as_typed(short: Floats) -> Floats:
    """float32 or float16 values as the decimals that they stand for: 0.1, not 0.10000000149."""
    values = short.astype(float)
    todo = np.flatnonzero(np.isfinite(short) & (short != np.rint(short)))
    exponents = np.floor(np.log10(np.abs(values[todo]))).astype(np.intp)
    sure = np.finfo(short.dtype).precision  # so many digits always survive, and often one more
    for digits in (sure + 1, sure):
        scale = _POWERS_OF_TEN.take(digits - 1 - exponents, mode="clip")
        decimal = np.rint(short[todo] * scale) / scale
        is_same = decimal.astype(short.dtype) == short[todo]
        values[todo[is_same]] = decimal[is_same]
    return values
