"""The layout of `check_model`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...formulae.errors import listing
from ...formulae.number_text import format_number
from .blocks import Block, Code, Grid, Sentence, Title
from .numbers import format_p_values


class Row(NamedTuple):
    assumption: str
    test: str
    statistic: float
    p_value: float
    p_adjusted: float
    flagged: bool
    meaning: str
    call: str

    def cells(self) -> list[str]:
        if math.isnan(self.p_value):
            return ["not tested", "", "", "", ""]
        p_values = (format_p_values([p], 3)[0] for p in (self.p_value, self.p_adjusted))
        return [
            self.test,
            format_number(self.statistic, 4),
            *p_values,
            "flagged" if self.flagged else "",
        ]


def with_next(text: str, call: str) -> list[Block]:
    return [Sentence([text]), *([Sentence(["Next: ", Code(call)], item=True)] if call else [])]


def verdict(rows: Sequence[Row], alpha: float) -> list[Block]:
    flagged = [row.assumption for row in rows if row.flagged]
    text = f"Flagged: {listing(flagged)}." if flagged else "Nothing is flagged."
    text += f" A check is flagged when its p, adjusted by Holm's method, is below {alpha:g}."
    if len(flagged) > 1:
        text += " One fault can raise several flags, so mend one and check again."
    text += " A check that is not flagged does not prove its assumption."
    if not any(row.assumption == "independence" for row in rows):
        text += " Independence was not checked: for rows in time order, pass order=."
    return [Sentence([text])]


def model_check(
    formula: str, rows: Sequence[Row], notes: Sequence[tuple[str, str]], alpha: float
) -> list[Block]:
    headers = ("Test", "Statistic", "p", "Adjusted p", "")
    blocks: list[Block] = [
        Title("Checks of the assumptions"),
        "",
        Code(formula, lead="Model: "),
        Grid([row.assumption for row in rows], headers, list(zip(*map(Row.cells, rows))), gap=2),
        "",
        *verdict(rows, alpha),
        "",
    ]
    for row in rows:
        blocks += [Title(row.assumption.capitalize()), *with_next(row.meaning, row.call)]
    if notes:
        blocks += [Title("Notes"), *(block for note in notes for block in with_next(*note))]
    return blocks
