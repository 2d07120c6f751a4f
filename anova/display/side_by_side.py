"""The layout of `regression_table`."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...formulae.number_text import format_number
from .blocks import Block, Code, Grid
from .equations import coefficient_text
from .numbers import stars

_ROOM_FOR_STARS = 3


class Entry(NamedTuple):
    estimate: float
    std_error: float
    lower: float
    upper: float
    p_value: float


def _cells(entry: Entry | None, digits: int, intervals: bool) -> tuple[str, str]:
    if entry is None or math.isnan(entry.estimate):
        return ("" if entry is None else "NA" + " " * _ROOM_FOR_STARS), ""
    value, error, lower, upper = (coefficient_text(each, digits) for each in entry[:4])
    marks = stars(entry.p_value).replace(".", "").ljust(_ROOM_FOR_STARS)
    return value + marks, f"[{lower}, {upper}]" if intervals else f"({error})  "


def _figure(value: float | None, digits: int) -> str:
    if value is None or math.isnan(value):
        return ""
    text = format_number(value) if float(value).is_integer() else coefficient_text(value, digits)
    return text + " " * _ROOM_FOR_STARS


def side_by_side(
    formulas: Mapping[str, str],
    entries: Mapping[str, Sequence[Entry | None]],
    figures: Mapping[str, Sequence[float | None]],
    digits: int,
    level: float | None,
    notes: Sequence[str],
) -> list[Block]:
    """`formulas` is by model, and the next two by row. With no `level`, errors are shown."""
    columns = [
        [
            *(text for row in entries.values() for text in _cells(row[at], digits, bool(level))),
            *(_figure(row[at], digits) for row in figures.values()),
        ]
        for at in range(len(formulas))
    ]
    rows = [*(label for name in entries for label in (name, "")), *figures]
    spread = f"{100 * level:g}% confidence intervals" if level else "Standard errors"
    return [
        *(Code(formula, lead=f"{name}: ") for name, formula in formulas.items()),
        "",
        Grid(rows, [name + " " * _ROOM_FOR_STARS for name in formulas], columns, gap=2),
        f"{spread} are in brackets. *** p < 0.001, ** p < 0.01, * p < 0.05.",
        *notes,
    ]
