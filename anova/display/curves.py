"""The layouts of curve comparisons and screens."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from ...formulae.number_text import format_number
from .blocks import Block, Code, Grid, Title
from .numbers import Values, finite, format_p_values

_DIGITS = 4


def _p(value: float) -> str:
    text = "0" if value == 0 else format_p_values([value], _DIGITS)[0]
    return text if text.startswith("<") else "= " + text


def heading(series: object) -> list[Block]:
    return [Title("Comparison of nested curves" + ("" if series is None else f": {series}")), ""]


def fitted_curve(
    title: str, formula: str, names: Sequence[str], estimates: Values, rss: float
) -> list[Block]:
    cells = [[format_number(value, 6)] for value in (*estimates, rss)]
    return [Code(formula, lead=f"{title} model: "), Grid(None, [*names, "RSS"], cells, gap=2), ""]


def remarks(note: str, converged: bool) -> list[Block]:
    lines: list[Block] = []
    if note == "perfect fit":
        lines.append("This is a perfect fit: the residuals are only rounding error.")
    elif note:
        lines.append(f"The best fit lies at a limit ({note}).")
        if "->" in note:
            lines.append("The test holds, but the data do not determine the parameters.")
    if not converged:
        lines.append("The search had not converged, so the evidence may be understated.")
    return lines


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


def screening(
    formulas: tuple[str, str],
    counts: tuple[int, int],
    decided_by: str,
    alpha: float,
    troubles: Mapping[str, int],
    names: Sequence[str],
    columns: Mapping[str, Values],
) -> list[Block]:
    flagged, tested = counts
    blocks: list[Block] = [
        Title("Screen of nested curves"),
        "",
        Code(formulas[0], lead="Simpler model: "),
        Code(formulas[1], lead="Complex model: "),
        "",
        f"The complex model is significantly better in {flagged:,} of {tested:,} series tested.",
        f"Decided by q, from the {decided_by}, at a false discovery rate of {alpha:g}.",
        *(
            f"{count:,} series with status: {status}"
            for status, count in list(troubles.items())[:10]
        ),
    ]
    if names:
        shown = {name: values for name, values in columns.items() if name == "F" or finite(values)}
        cells = [[format_number(value, _DIGITS) for value in values] for values in shown.values()]
        blocks += ["", Grid(names, list(shown), cells)]
    if flagged > len(names):
        blocks.append(f"... and {flagged - len(names):,} more. to_frame() has every series.")
    return blocks
