"""The layout of a single test, as R prints one."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence

from ...formulae.number_text import format_number, format_numbers
from .blocks import Block, Code, Grid, Title
from .grids import named_vector
from .numbers import Values, format_p_values, rounded

_WIDTH = 71


def heading(method: str, data_name: str) -> list[Block]:
    lines = [Title("\t" + line) for line in textwrap.wrap(method, _WIDTH)]
    return ["", *lines, "", Code(data_name, lead="data:  ")]


def evidence(
    statistic: tuple[str, float], parameters: Mapping[str, float], p_value: float
) -> list[Block]:
    """The statistic, its df and the p-value."""
    p = format_p_values([p_value], 4)[0].replace("NaN", "NA")
    cells = [format_number(statistic[1], 5), *format_numbers(list(parameters.values()), 5)]
    parts = [f"{name} = {cell}" for name, cell in zip((statistic[0], *parameters), cells)]
    parts.append(f"p-value {p}" if p.startswith("<") else f"p-value = {p}")
    return [*textwrap.wrap(", ".join(parts), _WIDTH, break_on_hyphens=False)]


def interval(limits: tuple[float, float], level: float) -> list[Block]:
    cells = format_numbers(limits)
    width = max(map(len, cells))
    return [
        f"{format_number(100 * level)} percent confidence interval:",
        "".join(" " + cell.rjust(width) for cell in cells),
    ]


def estimates(values: Mapping[str, float]) -> list[Block]:
    return ["sample estimates:", named_vector(list(values), list(values.values()), 7)]


def pairwise_p_values(
    levels: Sequence[str], columns: Sequence[Values], tests: str, data_name: str, adjustment: str
) -> list[Block]:
    every = [p for column in columns for p in column]
    cells = iter("-" if p is None else cell for p, cell in zip(every, format_p_values(every, 2)))
    table = [[level, *(next(cells) for _ in column)] for level, column in zip(levels, columns)]
    table = [[cell.ljust(max(map(len, column))) for cell in column] for column in table]
    return [
        "",
        Title(f"\tPairwise comparisons using {tests} "),
        "",
        Code(data_name + " ", lead="data:  "),
        "",
        Grid(levels[1:], [column[0] for column in table], [column[1:] for column in table]),
        "",
        f"P value adjustment method: {adjustment} ",
    ]


def by_lag(values: Values, partial: bool, series: str) -> list[Block]:
    lags = [str(at + partial) for at in range(len(values))]
    title = f"{'Partial a' if partial else 'A'}utocorrelations of series '{series}', by lag"
    return ["", Title(title), "", named_vector(lags, rounded(values, 3), 3)]
