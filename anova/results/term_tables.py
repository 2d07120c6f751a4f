"""A table of effects or means for each term, laid out as R prints arrays."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints
from ...formulae.number_text import format_numbers
from ..display.blocks import Block, Grid, Title
from ..display.fits import DIGITS
from ..display.grids import named_vector, plain_grid
from ..display.numbers import zap_small
from ..display.views import TableView
from .labelled import padded


class TermTable(NamedTuple):
    term: str
    levels: Mapping[str, Sequence[str]]  # of each factor
    values: Floats  # of each cell, with the first factor's levels changing fastest
    counts: Ints
    std_error: float | None = None

    def cells(self) -> list[tuple[str, ...]]:
        return [cell[::-1] for cell in product(*reversed(list(self.levels.values())))]

    def shown(self) -> list[float | None]:
        return [None if math.isnan(value) else value for value in self.values.tolist()]


class ModelTables(TableView):
    """What `model_tables` returns. `result["wool:tension"]` is one term's values, as a Series.

    Examples
    --------
    >>> from rstyle.anova import aov, model_tables
    >>> from rstyle.datasets import load_dataset
    >>> list(model_tables(aov("weight ~ group", load_dataset("PlantGrowth")), "means", se=True))
    ['term', 'level', 'mean', 'rep', 'se']
    """

    def __init__(
        self, tables: Sequence[TermTable], grand_mean: float | None, is_balanced: bool
    ) -> None:
        self._tables = {table.term: table for table in tables}
        self._grand_mean, self._is_balanced = grand_mean, is_balanced
        self._kind = "effect" if grand_mean is None else "mean"

    @property
    def grand_mean(self) -> float | None:
        """The mean of all the rows; None for tables of effects."""
        return self._grand_mean

    def to_frame(self) -> pd.DataFrame:
        """A row for each cell of each term. For means, `se` is that of a difference of two."""
        parts = []
        for table in self._tables.values():
            levels = [":".join(cell) for cell in table.cells()]
            part = {
                "term": table.term,
                "level": levels,
                self._kind: table.values,
                "rep": table.counts,
            }
            errors = {} if table.std_error is None else {"se": table.std_error}
            parts.append(pd.DataFrame(part | errors)[table.counts > 0])
        frame = pd.concat(parts)
        return frame.set_axis(range(1, len(frame) + 1))

    def __getitem__(self, key: Any) -> Any:
        if (table := self._tables.get(key)) is None:
            return super().__getitem__(key)
        index = pd.MultiIndex.from_tuples(table.cells(), names=list(table.levels))
        labels = index if index.nlevels > 1 else index.get_level_values(0)
        return pd.Series(table.values, labels, name=self._kind, copy=True)

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [Title(f"Tables of {self._kind}s")]
        if self._grand_mean is not None:
            blocks += [Title("Grand mean"), named_vector([""], [self._grand_mean], 7)]
        for table in self._tables.values():
            blocks += ["", Title(f" {table.term} "), *self._term_blocks(table)]
        errors = [table.std_error for table in self._tables.values()]
        if None in errors:
            return blocks
        counts = [str(table.counts.max()) for table in self._tables.values()]
        of = "of effects" if self._grand_mean is None else "for differences of means"
        grid = Grid(
            ("", "replic."),
            list(self._tables),
            list(zip(padded(format_numbers(errors, DIGITS)), counts)),
        )
        return [*blocks, "", Title(f"Standard errors {of}"), grid]

    def _term_blocks(self, table: TermTable) -> list[Block]:
        (name, levels), *others = table.levels.items()
        if others:
            return list(_slices(table, with_counts=not self._is_balanced))
        if self._is_balanced:
            return [name, named_vector(levels, zap_small(table.shown(), DIGITS), 7)]
        columns = dict(zip(levels, zip(table.shown(), table.counts.tolist())))
        return [plain_grid(("", "rep"), columns, DIGITS)]


def _slices(table: TermTable, with_counts: bool) -> Iterator[Block]:
    """The first two factors crossed, for each combination of the rest."""
    (down, rows), (across, headers), *rest = table.levels.items()
    values = table.shown()
    if with_counts:
        values = [each for pair in zip(values, table.counts.tolist()) for each in pair]
        rows = [label for level in rows for label in (level, "rep")]
    words = padded(format_numbers(zap_small(values, DIGITS), 7))
    words = ["" if value is None else word for value, word in zip(values, words)]
    layers = np.array(words, object).reshape(-1, len(headers), len(rows)).tolist()
    for cell, columns in zip(product(*(levels for _, levels in reversed(rest))), layers):
        if rest:
            yield ", , " + ", ".join(f"{k} = {level}" for (k, _), level in zip(rest, cell[::-1]))
            yield ""
        yield Grid(rows, headers, columns, worded=range(len(headers)), names=(down, across))
        if rest:
            yield ""
