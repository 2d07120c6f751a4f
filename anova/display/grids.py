"""Numbers as R prints a plain vector or matrix."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...formulae.number_text import format_numbers
from .blocks import Grid
from .numbers import Values


def plain_grid(rows: Sequence[str], columns: Mapping[str, Values], digits: int = 7) -> Grid:
    return Grid(rows, list(columns), [format_numbers(v, digits) for v in columns.values()])


def named_vector(names: Sequence[str], values: Values, digits: int, gap: int = 1) -> Grid:
    return Grid(None, names, [[cell] for cell in format_numbers(values, digits)], gap)
