"""One-sided and two-sided tests, and the intervals that go with them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from ....formulae.arrays import Floats
from ....formulae.options import choose

Alternative: TypeAlias = Literal["two.sided", "less", "greater"]

_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


def read_alternative(given: object) -> Alternative:
    """scipy's spelling, "two-sided", is accepted too."""
    spelt = given.replace("-", ".").replace("_", ".") if isinstance(given, str) else given
    chosen: Alternative = choose("alternative", spelt, get_args(Alternative))
    return chosen


def p_value(below: ArrayLike, above: ArrayLike, alternative: Alternative) -> Floats:
    """From the chances of a statistic as low, and as high, as the one observed."""
    if alternative == "two.sided":
        return np.asarray(np.minimum(2 * np.minimum(below, above), 1))
    return np.asarray(below if alternative == "less" else above, float)


def interval(
    quantile: Callable[[float], float], level: float, alternative: Alternative
) -> tuple[float, float]:
    """`quantile(p)` is the limit that the true value lies below with confidence p."""
    outside = (1 - level) / 2
    ends = {"less": (0, level), "greater": (1 - level, 1)}.get(alternative, (outside, 1 - outside))
    return float(quantile(ends[0])), float(quantile(ends[1]))


def sentence(subject: str, alternative: Alternative, null: str) -> str:
    return f"true {subject} is {_RELATIONS[alternative]} {null}"
