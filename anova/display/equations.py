"""Fitted equations as text."""

from __future__ import annotations

import math
from collections.abc import Iterable


def coefficient_text(value: float, digits: int) -> str:
    """`digits` decimals, or more if it takes more to show that many significant figures."""
    if value == 0 or not math.isfinite(value):
        return f"{value + 0.0:g}"
    magnitude = math.floor(math.log10(abs(value)))
    if not -5 < magnitude < 9:
        return f"{value:.{min(max(digits, 1), 16)}e}"
    return f"{value:.{max(digits, digits - 1 - magnitude)}f}"


def linear_combination(terms: Iterable[tuple[float | None, str]], digits: int) -> str:
    """Such as `15.07 + 0.34 * Age`. The constant has no name, and an offset no coefficient."""
    text = ""
    for value, name in terms:
        size = "" if value is None else coefficient_text(abs(value), digits)
        text += " - " if value is not None and value < 0 else " + "
        text += " * ".join(filter(None, (size, name)))
    return text.removeprefix(" + ") if text.startswith(" + ") else "-" + text[3:] if text else "0"


def time_scale(name: str, kind: str, is_moment: bool, has_zone: bool) -> str:
    """The number to put into an equation for a date, a time or a duration."""
    origin = "1970-01-01" if kind == "days" else f"1970-01-01 00:00{' UTC' * has_zone}"
    return f"{name} is in {kind.removesuffix(' long')}{f' since {origin}' * is_moment}."
