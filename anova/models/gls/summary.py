"""What a `gls` fit shows of itself: its printed form, its summary and its table of terms."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ....formulae.design import Design
from ....formulae.parser import parse
from ....formulae.syntax import deparse
from ...display import gls as layout
from ...display.blocks import Block, Title
from ...display.grids import named_vector, plain_grid
from ...numerics.distributions import f_tail
from ...results.columns import Column, Role
from ...results.estimates import Estimates
from ...results.frames import named, per_row
from ...results.layouts import GlsLayout
from ...results.table import Table
from ..summary import CoefficientSummary
from .solved import Solved

_FEW_ROWS = 5  # R lists the residuals themselves up to here


def fit_blocks(fit: Solved) -> list[Block]:
    return [
        *_heading(fit),
        layout.likelihood(fit.log_likelihood(None).value, fit.reml),
        "",
        Title("Coefficients:"),
        named_vector(fit.estimates.names, fit.coefficients.tolist(), layout.DIGITS),
        "",
        *_structure(fit),
        layout.degrees_of_freedom(len(fit.frame), fit.df_residual),
        layout.residual_error(fit.sigma),
    ]


def _heading(fit: Solved) -> list[Block]:
    origin = fit.origin
    code = origin.subset
    subset = parse(code).label if isinstance(code, str) else origin.array_names.get("subset")
    formula = deparse(fit.tree, wrap=True).replace("\n", " ")
    return layout.heading(fit.reml, formula, origin.data_name, subset)


def _structure(fit: Solved) -> list[Block]:
    blocks: list[Block] = []
    if correlation := fit.errors.correlation:
        phi = correlation.phi(fit.parameters[0])
        blocks += layout.correlation(*correlation.names, correlation.specification.form, phi)
    if parts := fit.errors.parts:
        blocks.append(layout.variance_title(len(parts)))
    for each, own in parts:
        values = each.shown(fit.parameters[own]).tolist()
        shown = {} if each.specification.function == "varFixed" else dict(zip(each.names, values))
        blocks += layout.variance(each.title, each.specification.form, shown)
    return blocks


def wald_table(design: Design, estimates: Estimates) -> Table:
    """Each term after those before it, with the errors' parameters held at their estimates."""
    effects = estimates.solution.r @ estimates.values / estimates.noise
    df = [len(columns) for columns in design.term_columns]
    f = [float(np.square(effects[columns]).mean()) for columns in design.term_columns]
    residual_df = design.length - design.width
    return Table(
        [term.label for term in design.terms],
        (
            Column("numDF", Role.DF, df),
            Column("F-value", Role.F, f),
            Column("p-value", Role.P_VALUE, f_tail(f, df, residual_df).tolist()),
        ),
        (f"Denom. DF: {residual_df} ",),
        layout=GlsLayout(),
        denominator_df=(residual_df,) * len(df),
    )


class GlsSummary(CoefficientSummary):
    """What `summary` gives for a `gls` fit: the t tests, and the structure of the errors.

    Examples
    --------
    >>> from rstyle.anova import gls, summary
    >>> from rstyle.datasets import load_dataset
    >>> m = gls("Employed ~ GNP", load_dataset("longley"), correlation="corAR1(form = ~ Year)")
    >>> list(summary(m).coefficients)
    ['Value', 'Std.Error', 't-value', 'p-value']
    """

    def __init__(self, fit: Solved) -> None:
        self._fit = fit
        columns = fit.estimates.coefficient_columns(("Value", "Std.Error", "t-value", "p-value"))
        self._tests = Table(tuple(fit.estimates.names), columns, layout=GlsLayout(bound=False))

    @property
    def sigma(self) -> float:
        """The standard deviation of an error, where the variance function is 1."""
        return self._fit.sigma

    @property
    def phi(self) -> float | None:
        """The correlation between errors one unit of time apart; None if there is none."""
        correlation = self._fit.errors.correlation
        return None if correlation is None else correlation.phi(self._fit.parameters[0])

    @property
    def variance_parameters(self) -> pd.Series[float]:
        """The variance functions' powers, or ratios of standard deviations, as printed."""
        parts, parameters = self._fit.errors.parts, self._fit.parameters
        values = np.concatenate([[], *(each.shown(parameters[own]) for each, own in parts)])
        return named(values, self._fit.errors.variance_names)

    @property
    def residuals(self) -> pd.Series[float]:
        """The residuals, each over its own standard deviation."""
        return per_row(self._fit.pearson_residuals, self._fit.frame.index)

    def _blocks(self) -> list[Block]:
        fit, structure = self._fit, _structure(self._fit)
        figures = {name: [value] for name, value in fit.criteria().items()}
        errors, shown = fit.estimates.coefficients.std_errors, fit.pearson_residuals
        correlations = fit.estimates.covariance / np.outer(errors, errors)
        names = ["Min", "Q1", "Med", "Q3", "Max"]
        if len(shown) > _FEW_ROWS:
            shown = np.quantile(shown, [0, 0.25, 0.5, 0.75, 1])
        else:
            names = [str(label) for label in fit.frame.index]
        return [
            *_heading(fit),
            plain_grid([" "], figures),
            *(["", *structure] if structure else []),
            "",
            Title("Coefficients:"),
            self._tests.grid(),
            *layout.correlations(fit.estimates.names, correlations.tolist()),
            "",
            Title("Standardized residuals:"),
            named_vector(names, shown.tolist(), layout.DIGITS),
            "",
            layout.residual_error(fit.sigma),
            layout.degrees_of_freedom(len(fit.frame), fit.df_residual),
        ]
