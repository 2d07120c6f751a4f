"""The sequential (Type I) table: what each term adds to the terms before it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ....formulae.design import Design
from ....formulae.model import Model
from ....formulae.syntax import Name, deparse
from ...display.blocks import Block, Code, Title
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
    df, squares = [gain.df for gain in gains.values()], [gain.squares for gain in gains.values()]
    if fit.is_perfect:  # a term that explains only rounding error explains nothing
        squares = [total if total > fit.rss_floor else 0.0 for total in squares]
    f, p = fit.f_test(squares, df)
    df, squares = [*df, fit.df_residual], [*squares, fit.rss]
    means = tuple(total / (count or math.nan) for total, count in zip(squares, df))
    return Table(
        (*gains, "Residuals"),
        (
            Column("Df", Role.DF, tuple(df)),
            Column("Sum Sq", Role.SQUARES, tuple(squares)),
            Column("Mean Sq", Role.MEAN_SQUARE, means),
            Column("F value", Role.F, (*f.tolist(), None)),
            Column("Pr(>F)", Role.P_VALUE, (*p.tolist(), None)),
        ),
        response_heading("Analysis of Variance Table", model),
        denominator_df=(fit.df_residual,) * len(df),
        sums_type="I",
    )
