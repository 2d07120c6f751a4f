"""What a fit with `Error()` shows of itself: a table for each stratum."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....formulae.number_text import format_number
from ...display import fits as layout
from ...display.blocks import Block, Code
from ...results.columns import Role
from ...results.layouts import StarredLayout
from ...results.table import Table
from ..linear.sequential import Gain, squares_table, without_residuals
from .stratum import Stratum


@dataclass(frozen=True, repr=False, eq=False)
class StrataTable(Table):
    """What `summary` gives for a fit with `Error()`: the rows of every stratum, in order.

    Examples
    --------
    >>> from rstyle.anova import aov, summary
    >>> from rstyle.datasets import load_dataset
    >>> table = summary(aov("Y ~ N * V + Error(B/V)", load_dataset("oats")))
    >>> list(table.strata), table.strata["B:V"]["Residuals", "Df"]
    (['B', 'B:V', 'Within'], 10.0)
    """

    _parts: Sequence[tuple[str, Table]] = ()

    @classmethod
    def of(cls, strata: Sequence[Stratum]) -> StrataTable:
        parts = [(stratum.name, _table(stratum)) for stratum in strata]
        tables = [table for _, table in parts]
        columns = [
            replace(column, values=tuple(v for t in tables for v in t.with_role(column.role)))
            for column in squares_table({}, Gain(1, 0.0)).columns
        ]
        return cls(
            tuple(row for table in tables for row in table.rows),
            tuple(columns),
            layout=StarredLayout(layout.DIGITS),
            denominator_df=tuple(s.residual.df for s, t in zip(strata, tables) for _ in t.rows),
            _parts=tuple(parts),
        )

    @property
    def strata(self) -> dict[str, Table]:
        """Each stratum's own table, by its name."""
        return dict(self._parts)

    def _blocks(self) -> list[Block]:
        return [b for name, t in self._parts for b in ("", Code(name, lead="Error: "), t.grid())]


def _table(stratum: Stratum) -> Table:
    table = squares_table(stratum.gains, stratum.residual)
    table = table if stratum.residual.df else without_residuals(table)
    return replace(table, layout=StarredLayout(layout.DIGITS))


def fit_blocks(call: str, mean: float | None, strata: Sequence[Stratum]) -> list[Block]:
    blocks = layout.call_lines(call)[:-1]
    if mean is not None:
        blocks += ["", f"Grand Mean: {format_number(mean)}"]
    for number, stratum in enumerate(strata, 1):
        table, solution, notes = _table(stratum), stratum.solution, []
        if solution.rank:
            present = int(np.count_nonzero(solution.lengths))
            notes = layout.effect_notes(solution.rank, present, solution.is_orthogonal)
        sigma = math.sqrt(stratum.mean_square) if stratum.residual.df else None
        squares, df = table.with_role(Role.SQUARES), table.with_role(Role.DF)
        blocks += ["", Code(stratum.name, lead=f"Stratum {number}: "), ""]
        blocks += layout.aov_terms(table.rows, squares, df, sigma, notes)
    return blocks
