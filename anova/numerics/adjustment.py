"""p-values adjusted for the number of tests, from the p-values alone."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from ...formulae.arrays import Floats

Adjustment: TypeAlias = Literal[
    "holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"
]


def adjusted(p: Floats, method: Adjustment, tests: int | None = None) -> Floats:
    """NaN stays NaN and is not counted. `tests` is the family's size, if `p` is only part of it."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    result = np.full(len(p), np.nan)
    result[order] = np.minimum(METHODS[method](p[order], tests or len(order)), 1)
    return result


def _stepped_up(scaled: Floats) -> Floats:
    return np.minimum.accumulate(scaled[::-1])[::-1]


def _by_rank(p: Floats, tests: int) -> Floats:
    return p * tests / np.arange(1, len(p) + 1)


def _by_those_left(p: Floats, tests: int) -> Floats:
    return p * (tests - np.arange(len(p)))


def _hommel(p: Floats, tests: int) -> Floats:
    """The largest Simes p-value of any set that holds the test.

    Of the sets of one size, the hardest to reject has the test and the largest other p-values.
    """
    whole, worst = np.append(p, np.ones(tests - len(p))), p
    for size in range(2, tests + 1):
        largest = _by_rank(whole[-size:], size)
        worst = np.maximum(worst, np.minimum(np.minimum(size * p, largest[0]), largest[1:].min()))
    return worst


# Each takes the p-values in ascending order, and the number of tests.
METHODS: dict[Adjustment, Callable[[Floats, int], Floats]] = {
    "holm": lambda p, tests: np.maximum.accumulate(_by_those_left(p, tests)),
    "hochberg": lambda p, tests: _stepped_up(_by_those_left(p, tests)),
    "hommel": _hommel,
    "bonferroni": lambda p, tests: p * tests,
    "BH": lambda p, tests: _stepped_up(_by_rank(p, tests)),
    "BY": lambda p, tests: _stepped_up(_by_rank(p, tests)) * (1 / np.arange(1, tests + 1)).sum(),
    "fdr": lambda p, tests: _stepped_up(_by_rank(p, tests)),
    "none": lambda p, tests: p,
}
