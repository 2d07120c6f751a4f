"""`anova` of several `gls` fits: likelihood-ratio tests."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scipy import special

from ...formulae.caller import Caller
from ...formulae.errors import ComparisonError
from ..display.blocks import Grid
from ..models.capabilities import Comparable
from ..models.fit import inside
from ..models.gls.fit import GlsModel
from ..models.linear.fit import LinearModel
from ..models.observations import match_observations
from ..results.columns import Column, Role
from ..results.layouts import GlsLayout
from ..results.table import Table
from .nesting import require_nested_pair


def likelihood_ratio_tests(*given: Comparable) -> Table:
    """Each fit against the one before it. Two of the same size get no test."""
    reml = next(fit.reml for fit in given if isinstance(fit, GlsModel))
    fits = [_as_gls(fit, reml) for fit in given]
    criteria = [fit.criteria() for fit in fits]
    ratios: list[float | None] = [None] * len(fits)
    p_values = ratios.copy()
    for at in range(1, len(fits)):
        before, after, pair = fits[at - 1], fits[at], f"Models {at} and {at + 1}"
        match_observations(before, after, (at, at + 1))
        before.require_comparable_likelihood(after, pair)
        after.require_comparable_likelihood(before, pair)
        if df := after.size - before.size:
            require_nested_pair(fits, at - 1, at)
            gain = (criteria[at]["logLik"] - criteria[at - 1]["logLik"]) * math.copysign(2, df)
            ratios[at] = ratio = max(gain, 0.0)
            p_values[at] = float(special.chdtrc(abs(df), ratio))
    columns = [
        Column("Model", Role.OTHER, range(1, len(fits) + 1)),
        Column("df", Role.DF, [fit.size for fit in fits]),
        *(Column(name, Role.OTHER, [each[name] for each in criteria]) for name in criteria[0]),
    ]
    if any(ratio is not None for ratio in ratios):
        columns += [
            Column("L.Ratio", Role.STATISTIC, ratios),
            Column("p-value", Role.P_VALUE, p_values),
        ]
    formulas = tuple(fit.formula for fit in fits)
    return Table(_names(given), columns, layout=_WithPairs(), models=formulas)


def _as_gls(fit: Comparable, reml: bool) -> GlsModel:
    if isinstance(fit, GlsModel):
        return fit
    if not isinstance(fit, LinearModel):
        raise ComparisonError(
            f"A gls() fit is tested against one from gls() or lm(), not {fit.description}."
        )
    if fit.frame.weights is not None:
        raise ComparisonError(
            "A weighted lm() fit cannot be tested against a gls() fit. Fit it with gls() too: "
            'for weights w, write weights="varFixed(~ 1/w)".'
        )
    return GlsModel(fit.model, fit.origin, reml)


def _names(fits: Sequence[Comparable]) -> list[str]:
    """The caller's variables that hold the fits, or else their numbers."""
    spaces = Caller.capture().namespaces
    held = Caller(*({name: inside(value) for name, value in space.items()} for space in spaces))
    return [held.name_of(fit, str(number)) for number, fit in enumerate(fits, 1)]


@dataclass(frozen=True)
class _WithPairs(GlsLayout):
    """It says, before each ratio, which two models that compares."""

    def grid(self, rows: Sequence[str], columns: Sequence[Column]) -> Grid:
        grid = super().grid(rows, columns)
        if columns[-1].role is not Role.P_VALUE:
            return grid
        tests = [cell and f"{at} vs {at + 1}" for at, cell in enumerate(grid.columns[-1])]
        return replace(
            grid,
            headers=[*grid.headers[:-2], "Test", *grid.headers[-2:]],
            columns=[*grid.columns[:-2], tests, *grid.columns[-2:]],
        )
