"""The sequential (Type I) table: what each term adds to the terms before it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....formulae.design import Design
from ....formulae.model import Model
from ....formulae.syntax import Name, deparse
from ...display.blocks import Block, Code, Title
from ...numerics.distributions import f_test
from ...numerics.solve import Solution
from ...results.columns import Column, Role
from ...results.table import Table
from ..least_squares import LeastSquares


class Gain(NamedTuple):
    """What a term adds to a model."""

    df: int
    squares: float


def sequential_gains(design: Design, solution: Solution) -> dict[str, Gain]:
    """Each term that adds a column, with its df and its sum of squares after earlier terms."""
    kept, squares = solution.kept.tolist(), np.square(solution.effects).tolist()
    gains, at = {}, 0
    for term, columns in zip(design.terms, design.term_columns):
        first = at
        while at < len(kept) and kept[at] < columns.stop:
            at += 1
        if term.parts and at > first:
            gains[term.label] = Gain(at - first, sum(squares[first:at]))
    return gains


def response_heading(title: str, model: Model) -> tuple[Block, ...]:
    response = model.terms.response
    name = response.name if isinstance(response, Name) else deparse(response, wrap=True)
    return Title(title), "", Code(name, lead="Response: ")


def sequential_table(fit: LeastSquares, model: Model) -> Table:
    gains = sequential_gains(model.design, fit.solution)
    if fit.is_perfect:
        gains = without_noise(gains, fit.rss_floor)
    table = squares_table(gains, Gain(fit.df_residual, fit.rss), not fit.has_nothing_to_explain)
    return replace(table, heading=response_heading("Analysis of Variance Table", model))


def without_noise(gains: Mapping[str, Gain], floor: float) -> dict[str, Gain]:
    """A term that explains only rounding error explains nothing."""
    return {
        label: Gain(df, total if total > floor else 0.0) for label, (df, total) in gains.items()
    }


def squares_table(gains: Mapping[str, Gain], residual: Gain, can_test: bool = True) -> Table:
    df, squares = zip(*gains.values(), residual)
    f, p = f_test(squares[:-1], df[:-1], residual.squares if can_test else math.nan, residual.df)
    means = tuple(total / (count or math.nan) for total, count in zip(squares, df))
    return Table(
        (*gains, "Residuals"),
        (
            Column("Df", Role.DF, df),
            Column("Sum Sq", Role.SQUARES, squares),
            Column("Mean Sq", Role.MEAN_SQUARE, means),
            Column("F value", Role.F, (*f.tolist(), None)),
            Column("Pr(>F)", Role.P_VALUE, (*p.tolist(), None)),
        ),
        denominator_df=(residual.df,) * len(df),
        sums_type="I",
    )


def without_residuals(table: Table) -> Table:
    """With no residual df, `aov` shows no row of residuals, and no test."""
    untested = [c for c in table.columns if c.role not in (Role.F, Role.P_VALUE)]
    columns = tuple(replace(column, values=column.values[:-1]) for column in untested)
    return replace(table, rows=table.rows[:-1], columns=columns)
