"""The layout of `influence_measures`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...formulae.number_text import format_numbers
from .blocks import Block, Code, Grid, Title
from .numbers import Values


def influence_table(
    call: str,
    rows: Sequence[str],
    names: Sequence[str],
    columns: Sequence[Values],
    starred: Sequence[bool],
    omitted: int,
) -> list[Block]:
    headers = [re.sub(r"[^\w.]", ".", name) for name in names]
    cells = [
        *(format_numbers(column, 3) for column in columns),
        ["*" if s else "" for s in starred],
    ]
    return [
        Title("Influence measures of"),
        Code(call.replace("\n", " ") + " :", lead="\t "),
        "",
        Grid(rows, [*headers, "inf"], cells),
        *([f"{omitted:,} more rows are in to_frame() and is_inf."] if omitted else []),
    ]
