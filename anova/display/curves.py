"""The layouts of curve comparisons and screens."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Mapping, Sequence

from ...formulae.number_text import format_number
from .blocks import Block, Code, Grid, Title
from .numbers import Values, format_p_values

_DIGITS = 4
_WIDTH = 80


def _p(value: float) -> str:
    text = "0" if value == 0 else format_p_values([value], _DIGITS)[0]
    return text if text.startswith("<") else "= " + text


def heading(series: object) -> list[Block]:
    return [
        Title(
            "Comparison of nested curves" + ("" if series is None else f": {_series_name(series)}")
        ),
        "",
    ]


def fitted_curve(
    title: str, formula: str, names: Sequence[str], estimates: Values, rss: float
) -> list[Block]:
    cells = [[format_number(value, 6)] for value in (*estimates, rss)]
    return [Code(formula, lead=f"{title} model: "), Grid(None, [*names, "RSS"], cells, gap=2), ""]


def wrapped(text: str) -> list[Block]:
    return list(textwrap.wrap(text, _WIDTH))


def remarks(note: str, is_perfect: bool, at_limit: bool, converged: bool) -> list[Block]:
    lines: list[Block] = []
    if is_perfect:
        lines.append("This is a perfect fit: the residuals are only rounding error.")
    elif at_limit:
        lines.append(f"The best fit lies at a limit ({note}).")
        lines.append("The test holds, but the data do not determine the parameters.")
    elif note:
        lines.append(f"Note: {note}.")
    if not converged:
        lines.append("The search had not converged, so the evidence may be understated.")
    return lines


def assumptions(laws: Sequence[tuple[float, int, float]], on_means: bool, simulated: bool) -> str:
    """Each law of noise is a floor, a power and a scale. There is none if weights were given."""
    growing = [law for law in laws if law[1]]
    if not laws:
        noise = "takes the weights at their word"
    elif not growing:
        noise = "takes the noise as constant"
    elif len(laws) == 1:
        noise = f"takes the noise to grow, with its variance in proportion to {_law(*laws[0])}"
    else:
        which = (
            "noise that grows with the signal"
            if growing == laws
            else "constant noise, and noise that grows"
        )
        noise = f"is the largest under the {len(laws)} laws that suit the residuals: {which}"
    text = f"The calibrated p {noise}."
    if on_means:
        text += " Replicates may share their error, so it tests their means."
    if simulated:
        text += " It comes from simulated null series."
    return text


def _law(floor: float, power: int, scale: float) -> str:
    share = "fit/max(fit)" if math.isnan(scale) else f"fit/{format_number(scale, 3)}"
    return f"{floor:g}^2 + ({share})^2" if power == 2 else f"{floor:g} + {share}"


def test_lines(
    f: float, df: tuple[int, int], p: float, calibrated: float, q: float | None
) -> list[Block]:
    parts = [f"textbook p {_p(p)}"]
    if not math.isnan(calibrated):
        parts.append(f"calibrated p {_p(calibrated)}")
    if q is not None:
        parts.append(f"q {_p(q)}")
    return [f"F = {format_number(f, 5)} on {df[0]} and {df[1]} df", ", ".join(parts)]


def verdict_sentence(significant: bool) -> str:
    return (
        "The complex model is significantly better."
        if significant
        else "The simpler model is sufficient."
    )


def verdict(significant: bool, decided_by: str, by_q: bool, alpha: float) -> list[Block]:
    basis = f"q, from the {decided_by}," if by_q else f"the {decided_by}"
    return [
        f"Decided by {basis} at alpha = {alpha:g}:",
        Title(verdict_sentence(significant)),
    ]


def screen_heading(reduced: str, full: str) -> list[Block]:
    return [
        Title("Screen of nested curves"),
        "",
        Code(reduced, lead="Simpler model: "),
        Code(full, lead="Complex model: "),
        "",
    ]


def screen_verdict(
    counts: tuple[int, int], decided_by: str, alpha: float, troubles: Mapping[str, int]
) -> list[Block]:
    flagged, tested = counts
    statuses = [f"{n:,} series with status: {status}" for status, n in list(troubles.items())[:10]]
    if not tested:
        return ["No series could be tested.", *statuses]
    return [
        f"The complex model is significantly better in {flagged:,} of {tested:,} series tested.",
        *statuses,
        f"Decided by q, from the {decided_by}, at a false discovery rate of {alpha:g}.",
    ]


def strongest(
    names: Sequence[object], columns: Mapping[str, Values], outside: Sequence[bool], flagged: int
) -> list[Block]:
    if not names:
        return []
    rows = [_series_name(name) + (" *" if beyond else "") for name, beyond in zip(names, outside)]
    cells = [[format_number(value, _DIGITS) for value in values] for values in columns.values()]
    blocks: list[Block] = ["", Grid(rows, list(columns), cells)]
    if any(outside):
        blocks.append("* Its half-way point or peak lies outside the tested range.")
    if flagged > len(names):
        blocks.append(f"... and {flagged - len(names):,} more. to_frame() has every series.")
    return blocks


def _series_name(name: object) -> str:
    return ", ".join(map(str, name)) if isinstance(name, tuple) else str(name)
