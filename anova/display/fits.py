"""The layouts of printed fits and their summaries."""

from __future__ import annotations

from collections.abc import Sequence

from ...formulae.number_text import format_g, format_number, format_numbers
from .blocks import Block, Code, Grid, Title
from .grids import named_vector
from .numbers import Values, format_p_values, format_signif, zap_small

DIGITS = 4


def call_lines(call: str) -> list[Block]:
    return ["", Title("Call:"), Code(call), ""]


def linear_fit(call: str, names: Sequence[str], estimates: Values) -> list[Block]:
    if not names:
        return [*call_lines(call), "No coefficients", ""]
    return [
        *call_lines(call),
        Title("Coefficients:"),
        named_vector(names, estimates, DIGITS, 2),
        "",
    ]


def omitted_rows(count: int) -> str:
    return f"{count} observation{'s' * (count > 1)} deleted due to missingness"


def omitted_note(count: int) -> list[Block]:
    return [f"  ({omitted_rows(count)})"] if count else []


def residual_quartiles(quartiles: Values) -> Grid:
    return named_vector(
        ("Min", "1Q", "Median", "3Q", "Max"), zap_small(quartiles, DIGITS + 1), DIGITS
    )


def coefficient_table(title: str, grid: Grid, aliased: int) -> list[Block]:
    if not grid.rows:
        return ["No Coefficients"]
    if aliased:
        title += f" ({aliased} not defined because of singularities)"
    return [Title(title), grid]


def residual_error(sigma: float, df: int) -> str:
    return f"Residual standard error: {format_signif(sigma, DIGITS)} on {df} degrees of freedom"


def overall_fit(
    r_squared: float, adjusted: float, f: float, df: tuple[int, int], p: float
) -> list[Block]:
    plain, adj, statistic = (
        format_g(x, DIGITS).rjust(DIGITS + 1) for x in (r_squared, adjusted, f)
    )
    p_value = format_p_values([p], DIGITS)[0].replace("NaN", "NA")
    return [
        f"Multiple R-squared:  {plain},\tAdjusted R-squared:  {adj} ",
        f"F-statistic: {statistic} on {df[0]} and {df[1]} DF,  p-value: {p_value}",
    ]


def effect_notes(rank: int, columns: int, is_balanced: bool) -> list[str]:
    lost = [f"{columns - rank} out of {columns} effects not estimable"] if rank < columns else []
    return [*lost, f"Estimated effects {'are balanced' if is_balanced else 'may be unbalanced'}"]


def aov_terms(
    terms: Sequence[str],
    squares: Values,
    df: Values,
    sigma: float | None,
    notes: Sequence[str],
) -> list[Block]:
    sums = format_numbers(squares if list(terms) == ["Residuals"] else zap_small(squares, 7))
    cells = [
        (cell.rjust(max(map(len, sums))), count) for cell, count in zip(sums, format_numbers(df))
    ]
    return [
        Title("Terms:"),
        Grid(("Sum of Squares", "Deg. of Freedom"), terms, cells),
        "",
        *([] if sigma is None else [f"Residual standard error: {format_number(sigma)}"]),
        *notes,
    ]


def nonlinear_fit(
    formula: str, data: str, names: Sequence[str], estimates: Values, rss: float, weighted: bool
) -> list[Block]:
    return [
        Title("Nonlinear regression model"),
        Code(formula, lead="  model: "),
        Code(data, lead="   data: "),
        named_vector(names, estimates, DIGITS),
        f" {'weighted ' * weighted}residual sum-of-squares: {format_number(rss, DIGITS)}",
    ]


def convergence(iterations: int, tolerance: float, at_bound: Sequence[str]) -> list[Block]:
    return [
        "",
        f"Number of iterations to convergence: {iterations} ",
        f"Achieved convergence tolerance: {format_number(tolerance, DIGITS)}",
        *([f"At a bound: {', '.join(at_bound)}"] if at_bound else []),
    ]


def percent_labels(level: float) -> list[str]:
    """The headings of a confidence interval's limits, such as "2.5 %"."""
    percents = format_numbers([50 * (1 - level), 50 * (1 + level)], 3, scientific=False)
    return [f"{percent} %" for percent in percents]
