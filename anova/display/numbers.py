"""The ways in which R's tables round and mark numbers. None is R's NA."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import TypeAlias

from ...formulae.number_text import format_number, format_numbers

Values: TypeAlias = Sequence[float | None]

STAR_LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_SMALLEST_P = sys.float_info.epsilon


def finite(values: Values) -> list[float]:
    return [value for value in values if value is not None and math.isfinite(value)]


def rounded(values: Values, decimals: int) -> list[float | None]:
    return [None if value is None else round(value, decimals) for value in values]


def zap_small(values: Values, digits: int) -> list[float | None]:
    """Round so that the largest value keeps about `digits` digits, and noise beside it is 0."""
    largest = max((abs(v) for v in values if v is not None and not math.isnan(v)), default=0)
    decimals = math.floor(max(0, digits - math.log10(largest)) + 0.5) if largest else digits
    return rounded(values, decimals)


def format_signif(value: float, digits: int) -> str:
    """R's `format(signif(value, digits))`."""
    return format_number(float(f"{value:.{digits - 1}e}"))


def format_p_values(values: Values, digits: int) -> list[str]:
    """R's `format.pval`. Small values share a layout of their own, and tiny ones are a bound."""
    cells = ["NA" if p is None else "NaN" for p in values]
    known = {at: p for at, p in enumerate(values) if p is not None and not math.isnan(p)}
    cutoff = 1e-4 if digits > 1 else 1e-3
    widest = 0
    for low, high in ((cutoff, math.inf), (_SMALLEST_P, cutoff)):
        group = {at: p for at, p in known.items() if low <= p < high}
        for at, cell in zip(group, format_numbers(list(group.values()), digits) if group else ()):
            cells[at] = cell
            widest = max(widest, len(cell))
    for at in (at for at, p in known.items() if p < _SMALLEST_P):
        # The bound gives up digits, and then its space, to fit the width of the other cells.
        shown = max(1, digits - 2)
        if widest and shown + 6 > widest:
            shown = max(1, widest - 7)
        space = "" if shown == 1 and widest <= 6 else " "
        cells[at] = f"<{space}{format_number(_SMALLEST_P, shown)}"
    return cells


def stars(p: float | None) -> str:
    return next((mark for limit, mark in _STARS if p is not None and p <= limit), "")
