"""The sentences of one fit's report."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...formulae.errors import listing
from ...formulae.number_text import format_number
from .numbers import format_p_values


class Comparison(NamedTuple):
    """A step from one setting to another. A slope has only its `rise`."""

    low: str
    high: str
    rise: str
    slope_of: str

    @property
    def within(self) -> str:
        return f"where {self.rise}" if self.rise else f"from {self.low} to {self.high}"

    @property
    def last(self) -> str:
        return f"where {self.rise}" if self.rise else f"at {self.high} than at {self.low}"


class Estimate(NamedTuple):
    value: float
    lower: float
    upper: float
    level: float


def _figures(estimate: Estimate) -> list[str]:
    """Three figures, or enough more to tell the ends of the interval from the estimate."""
    value, lower, upper, _ = estimate
    ratio = abs(value) / (upper - lower) if 0 < upper - lower < math.inf else 0
    digits = min(3 + max(math.ceil(math.log10(ratio)) - 1, 0), 12) if ratio else 3
    return [format_number(abs(each), digits) for each in (value, lower, upper)]


def amount(estimate: Estimate) -> str:
    """Such as "15.1 (95% CI 1.8 to 28.3)"."""
    signed = [("-" if each < 0 else "") + size for each, size in zip(estimate, _figures(estimate))]
    return "{} ({:g}% CI {} to {})".format(signed[0], 100 * estimate.level, *signed[1:])


def change(estimate: Estimate, unit: str) -> tuple[str, str]:
    """Such as "9.79 lower" and "(95% CI 1.91 to 17.7 lower)"."""
    size, lower, upper = (text + unit for text in _figures(estimate))
    limits = f"{lower} lower to {upper} higher"
    if estimate.lower >= 0 or estimate.upper <= 0:
        limits = (
            f"{lower} to {upper} higher" if estimate.lower >= 0 else f"{upper} to {lower} lower"
        )
    direction = "lower" if estimate.value < 0 else "higher"
    return f"{size} {direction}", f"({100 * estimate.level:g}% CI {limits})"


def reading(
    response: str,
    is_log: bool,
    steps: Sequence[Comparison],
    conditions: Sequence[str],
    estimate: Estimate,
) -> str:
    """With `is_log`, the estimate of a comparison is a percentage."""
    subject = f"the {'geometric ' if is_log else ''}mean of {response}"
    for at, step in enumerate(steps[:-1]):
        if is_log:
            subject = f"the factor by which {subject} changes {step.within}"
        elif step.slope_of and not at:
            subject = f"the slope of {response} against {step.slope_of}"
        else:
            subject = f"the difference in {subject} {step.within}"
        subject += "," if len(steps) > 2 else ""
    text = f"When {listing(conditions, 20)}, {subject}" if conditions else "T" + subject[1:]
    if math.isnan(estimate.value):
        action = f"compared {steps[-1].within}" if steps else "estimated"
        return f"{text} cannot be {action}: the data do not determine it."
    if not steps:
        return f"{text} is {amount(estimate)}."
    size, limits = change(estimate, "%" if is_log else "")
    return f"{text} is {size} {steps[-1].last} {limits}."


def p_text(p: float) -> str:
    text = format_p_values([p], 3)[0]
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def percentage(share: float) -> str:
    """With one decimal, or more where that would pass for 100%."""
    decimals = next((d for d in range(1, 10) if round(100 * share, d) < 100), 1)
    return f"{100 * share:.{decimals}f}%"


def extrapolation(settings: Sequence[str]) -> str:
    return f" This is an extrapolation: the data do not reach the point where {listing(settings)}."
