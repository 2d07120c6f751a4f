"""Means and contrasts, rounded and grouped as R's emmeans package prints them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from ...formulae.arrays import Ints
from ...formulae.number_text import format_numbers
from ...formulae.values import Numbers, Value
from ..display.blocks import Block, Grid
from ..display.numbers import rounded, zap_small
from .columns import Column, Role
from .labelled import is_number, label_text, padded

_FEWEST_DIGITS, _MOST_DIGITS = 3, 9


def means_grids(
    labels: Mapping[str, Value],
    columns: Sequence[Column],
    by: Sequence[str],
    groups: Sequence[Ints],
    marks: Sequence[str] | None,
) -> list[Block]:
    """A grid for each group of rows, under the values that its `by` variables have."""
    digits = _digits(columns)
    lost = [value is None or math.isnan(value) for value in columns[0].values]
    text = {name: _aligned(label_text(value, digits), value) for name, value in labels.items()}
    own = [name for name in labels if name not in by]
    headers = [*own, *(column.label for column in columns)]
    cells = [text[name] for name in own]
    cells += [padded(_cells(column, lost, digits)) for column in columns]
    worded = [at for at, name in enumerate(own) if not is_number(labels[name])]
    if marks is not None:
        worded, headers, cells = [*worded, len(cells)], [*headers, ".group"], [*cells, list(marks)]
    blocks: list[Block] = []
    places = [{word: at for at, word in enumerate(dict.fromkeys(text[k]))} for k in by]
    for rows in sorted(  # with the first variable changing fastest
        (group.tolist() for group in groups),
        key=lambda rows: [place[text[k][rows[0]]] for k, place in zip(by, places)][::-1],
    ):
        if by:
            blocks.append(
                ", ".join(f"{k} = {_in_title(text[k][rows[0]], labels[k])}" for k in by) + ":"
            )
        shown = [[column[row] for row in rows] for column in cells]
        blocks += [Grid([""] * len(rows), headers, shown, worded=worded), ""]
    return blocks


def _in_title(label: str, value: Value) -> str:
    return label if isinstance(value, Numbers) else label.rstrip()


def _digits(columns: Sequence[Column]) -> int:
    """Enough to tell the ends of every interval apart, to a figure or two."""
    needed = [
        round(1.51 + math.log10((abs(value) + 2 * error) / (4 * error)))
        for value, error in zip(columns[0].values, columns[1].values)
        if value is not None and error and math.isfinite(value + error)
    ]
    return min(max([_FEWEST_DIGITS, *needed]), _MOST_DIGITS)


def _cells(column: Column, lost: Sequence[bool], digits: int) -> list[str]:
    values = [
        None if gone and column.role is not Role.OTHER else v
        for v, gone in zip(column.values, lost)
    ]
    if not {math.inf, -math.inf} & set(values):
        values = zap_small(values, 7)
    match column.role:
        case Role.ESTIMATE:
            return [
                "nonEst" if gone else c for c, gone in zip(format_numbers(values, digits), lost)
            ]
        case Role.STD_ERROR:
            return format_numbers([v and float(f"{v:.2e}") for v in values], digits)
        case Role.DF:
            return format_numbers(rounded(values, 2), digits)
        case Role.STATISTIC:
            return [_fixed(t, 3) for t in values]
        case Role.P_VALUE | Role.ADJUSTED_P:
            known = [None if p is None or math.isnan(p) else p for p in values]
            return ["<0.0001" if p is not None and p < 1e-4 else _fixed(p, 4) for p in known]
    return format_numbers(values, digits)


def _fixed(value: float | None, decimals: int) -> str:
    if value is None or not math.isfinite(value):
        return format_numbers([value])[0]
    return f"{round(value, decimals) + 0.0:.{decimals}f}"


def _aligned(cells: list[str], value: Value) -> list[str]:
    if isinstance(value, Numbers):
        return padded(cells)
    width = max(map(len, cells))
    return [cell.ljust(width) for cell in cells]
