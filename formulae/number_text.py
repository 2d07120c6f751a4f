"""Numbers as R writes them. Labels need this as much as tables do, so it lives here."""

from __future__ import annotations

import math
from collections.abc import Sequence


def format_numbers(
    values: Sequence[float | None], digits: int = 7, scientific: bool = True
) -> list[str]:
    """R's `format(values, digits=)`, unpadded. None is R's NA.

    The values share one layout, with just enough digits to show each to `digits` significant
    figures. It is fixed notation unless scientific notation is narrower.
    """
    decimals = figures = whole = exponent_width = 0
    negative = False
    for value in values:
        if value is None or not math.isfinite(value):
            continue
        mantissa, _, power = f"{abs(value):.{digits - 1}e}".partition("e")
        exponent = int(power)
        needed = max(1, len(mantissa.rstrip("0")) - 1)
        figures = max(figures, needed)
        decimals = max(decimals, needed - exponent - 1)
        # 99999 is 1e+05 to three figures, yet still has five digits in fixed notation.
        carried = exponent >= digits and abs(value) < float(f"1e{exponent}") - 0.5
        whole = max(whole, max(1, exponent + 1 - carried) + (value < 0))
        exponent_width = max(exponent_width, len(power) + 1)
        negative = negative or value < 0
    fixed_width = whole + decimals + (decimals > 0)
    scientific_width = negative + figures + (figures > 1) + exponent_width
    fixed = fixed_width <= scientific_width or not scientific
    layout = f".{decimals}f" if fixed else f".{max(figures - 1, 0)}e"
    return [_write(value, layout) for value in values]


def format_number(value: float | None, digits: int = 7) -> str:
    return format_numbers([value], digits)[0]


def format_g(value: float, digits: int) -> str:
    """R's `formatC(value, digits=)`, which is C's %g."""
    return _write(value, f".{digits}g")


def _write(value: float | None, layout: str) -> str:
    if value is None:
        return "NA"
    if math.isfinite(value):
        return format(value + 0.0, layout)  # adding zero turns -0 into 0
    return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
