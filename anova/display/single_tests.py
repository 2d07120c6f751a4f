"""The layout of a single test, as R prints one."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping

from ...formulae.number_text import format_number, format_numbers
from .blocks import Block, Code, Title
from .grids import named_vector
from .numbers import format_p_values

_WIDTH = 71


def heading(method: str, data_name: str) -> list[Block]:
    lines = [Title("\t" + line) for line in textwrap.wrap(method, _WIDTH)]
    return ["", *lines, "", Code(data_name, lead="data:  ")]


def evidence(figures: Mapping[str, float], p_value: float) -> list[Block]:
    """The statistic, its df and the p-value."""
    p = format_p_values([p_value], 4)[0].replace("NaN", "NA")
    parts = [f"{name} = {format_number(value, 5)}" for name, value in figures.items()]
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
