"""Effect sizes, printed as R's effectsize package prints them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from ...formulae.number_text import format_number
from ...formulae.values import Value, text
from ..display.blocks import Block, Grid, Title
from ..display.views import TableView
from .columns import Column, Role
from .labelled import labelled_frame

_FIXED_END = {"greater": "upper bound fixed at [1.00]", "less": "lower bound fixed at [0.00]"}


class EffectRow(NamedTuple):
    group: str | None
    term: str
    share: float
    limits: tuple[float, ...]  # none, or the lower and the upper


class EffectSizes(TableView):
    """What `eta_squared` and `omega_squared` return: a row for each term.

    Examples
    --------
    >>> from rstyle.anova import eta_squared, lm
    >>> from rstyle.datasets import load_samara
    >>> list(eta_squared(lm("Velocity ~ Load + TreeF", load_samara())))
    ['Parameter', 'Eta2_partial', 'CI', 'CI_low', 'CI_high']
    """

    def __init__(
        self,
        rows: Sequence[EffectRow],
        measure: str,
        level: float | None,
        side: str,
        sums_type: str | None,
    ) -> None:
        self._rows, self._measure, self._level = rows, measure, level
        self._title = "Effect Size for ANOVA" + (f" (Type {sums_type})" if sums_type else "")
        is_one_sided = level and side in _FIXED_END
        self._footer = ["", f"- One-sided CIs: {_FIXED_END[side]}."] if is_one_sided else []

    def _labels(self) -> dict[str, list[str]]:
        groups = [row.group for row in self._rows if row.group is not None]
        terms = {"Parameter": [row.term for row in self._rows]}
        return {"Group": groups, **terms} if groups else terms

    def to_frame(self) -> pd.DataFrame:
        columns = [Column(self._measure, Role.ESTIMATE, [row.share for row in self._rows])]
        if self._level:
            lower, upper = zip(*(row.limits for row in self._rows))
            columns += [
                Column("CI", Role.OTHER, [self._level] * len(lower)),
                Column("CI_low", Role.LOWER, lower),
                Column("CI_high", Role.UPPER, upper),
            ]
        labels: dict[str, Value] = {name: text(words) for name, words in self._labels().items()}
        return labelled_frame(labels, columns)

    def _cells(self) -> dict[str, list[str]]:
        shares = [f"{r.share:.2e}" if 0 < r.share < 0.01 else f"{r.share:.2f}" for r in self._rows]
        if not any(row.share % 1 > 0 for row in self._rows):
            shares = [f"{row.share:.0f}" for row in self._rows]
        shares = [share.replace("nan", "") for share in shares]
        cells = self._labels() | {self._measure.replace("_partial", " (partial)"): shares}
        if self._level:
            ends = [
                "[{:.2f}, {:.2f}]".format(*row.limits).replace("nan", "    ") for row in self._rows
            ]
            cells[f"{format_number(100 * self._level)}% CI"] = ends
        return cells

    def _blocks(self) -> list[Block]:
        cells, worded = self._cells(), range(len(self._labels()))
        grid = Grid([""] * len(self._rows), list(cells), list(cells.values()), worded=worded)
        return [Title(self._title), grid, *(line.removeprefix("- ") for line in self._footer)]

    def __repr__(self) -> str:
        """R rules this table with bars and dashes, as it does no other."""
        columns: list[list[str]] = []
        for header, cells in self._cells().items():
            width, pad = max(map(len, [header, *cells])), str.rjust if columns else str.ljust
            columns.append([pad(cell, width) for cell in (header, *cells)])
        top, *body = (" | ".join(line) for line in zip(*columns))
        return "\n".join([f"# {self._title}", "", top, "-" * len(top), *body, *self._footer])
