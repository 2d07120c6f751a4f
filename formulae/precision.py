"""Numbers that a plain cast to float64 would change: long integers, and float32."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .values import Numbers

LARGEST_EXACT = 2**53
_STRETCH = 2**13  # small enough to stay in the processor's cache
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
    for start in range(0, len(values), _STRETCH):
        _round_in_place(values[start : start + _STRETCH], short[start : start + _STRETCH])
    return values


@np.errstate(all="ignore")
def _round_in_place(values: Floats, short: Floats) -> None:
    sure = np.finfo(short.dtype).precision  # so many digits always survive, and often one more
    places = (sure - 1 - np.floor(np.log10(np.abs(short)))).astype(np.intp)
    stored, has_fraction = values.copy(), short != np.rint(short)
    for extra in (1, 0):
        scale = _POWERS_OF_TEN.take(places + extra, mode="clip")
        decimal = np.rint(stored * scale) / scale
        values[:] = np.where(has_fraction & (decimal.astype(short.dtype) == short), decimal, values)
