"""The layouts of a printed `gls` fit and its summary."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...formulae.number_text import format_number, format_numbers
from .abbreviation import abbreviated
from .blocks import Block, Code, Grid, Title
from .grids import named_vector
from .numbers import rounded

DIGITS = 7


def heading(reml: bool, formula: str, data: str | None, subset: str | None) -> list[Block]:
    return [
        Title(f"Generalized least squares fit by {'REML' if reml else 'maximum likelihood'}"),
        Code(f"{formula} ", lead="  Model: "),
        Code(f"{data or 'NULL'} ", lead="  Data: "),
        *([Code(f"{subset} ", lead="  Subset: ")] if subset else []),
    ]


def likelihood(value: float, reml: bool) -> str:
    return f"  Log-{'restricted-' * reml}likelihood: {format_number(value)}"


def correlation(structure: str, name: str, form: str, value: float) -> list[Block]:
    return [
        Title(f"Correlation Structure: {structure}"),
        Code(f"{form} ", lead=" Formula: "),
        " Parameter estimate(s):",
        named_vector([name], [value], DIGITS),
    ]


def variance_title(count: int) -> Title:
    return Title("Variance function:" if count == 1 else "Combination of variance functions: ")


def variance(structure: str, form: str, parameters: Mapping[str, float]) -> list[Block]:
    blocks: list[Block] = [f" Structure: {structure}", Code(f"{form} ", lead=" Formula: ")]
    if parameters:
        values = named_vector(list(parameters), list(parameters.values()), DIGITS)
        blocks += [" Parameter estimates:", values]
    return blocks


def correlations(names: Sequence[str], matrix: Sequence[Sequence[float]]) -> list[Block]:
    """Those between the estimates: the lower triangle, set flush left."""
    if (count := len(names)) < 2:
        return []
    cells = format_numbers(rounded([value for row in matrix for value in row], 3))
    width, headers, columns = max(map(len, cells)), [], []
    for at, name in enumerate(abbreviated(names, 6)[:-1]):
        below = [cell.rjust(width) for cell in cells[(at + 1) * count + at :: count]]
        headers.append(name.ljust(width))
        columns.append([cell.ljust(len(headers[-1])) for cell in [""] * at + below])
    return ["", Title(" Correlation: "), Grid(names[1:], headers, columns)]


def degrees_of_freedom(total: int, residual: int) -> str:
    return f"Degrees of freedom: {total} total; {residual} residual"


def residual_error(sigma: float) -> str:
    return f"Residual standard error: {format_number(sigma)} "
