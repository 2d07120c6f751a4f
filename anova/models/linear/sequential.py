"""The sequential (Type I) table: what each term adds to the terms before it."""

from __future__ import annotations

import math

from ....formulae.syntax import Name, deparse
from ...display.blocks import Block, Code, Title
from ...display.tables import AnovaTable
from ...numerics.distributions import f_test
from .fit import LinearFit


def response_heading(title: str, fit: LinearFit) -> list[Block]:
    response = fit.model.terms.response
    name = response.name if isinstance(response, Name) else deparse(response, wrap=True)
    return [Title(title), "", Code(name, lead="Response: ")]


def sequential_table(fit: LinearFit, warn: bool = True) -> AnovaTable:
    if warn:
        fit.warn_if_perfect()
    added = fit.sequential_squares()
    df, squares = [row[1] for row in added], [row[2] for row in added]
    if fit.is_perfect:  # a term that explains only rounding error explains nothing
        squares = [total * (total > fit.rss_floor) for total in squares]
    f, p = f_test(squares, df, fit.rss, fit.df_residual)
    df, squares = [*df, fit.df_residual], [*squares, fit.rss]
    return AnovaTable(
        response_heading("Analysis of Variance Table", fit),
        [*(row[0].label for row in added), "Residuals"],
        {
            "Df": df,
            "Sum Sq": squares,
            "Mean Sq": [total / (count or math.nan) for total, count in zip(squares, df)],
            "F value": [*f.tolist(), None],
            "Pr(>F)": [*p.tolist(), None],
        },
        denominator_df=[fit.df_residual] * len(df),
    )
