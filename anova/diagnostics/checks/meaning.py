"""What the evidence on each assumption means for a model's tests, and the call to try next."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.errors import rows_named
from ....formulae.parser import parse
from ....formulae.syntax import Chain, Name, Unary, string_literal
from ....formulae.values import Numbers
from ...models.linear.fit import LinearModel
from ..influence import MOST_LEVERAGE_FOR_HC3
from .evidence import FITTED, Evidence, covariates

_MANY_ROWS = 100


class Advice(NamedTuple):
    meaning: str
    call: str


class Adviser:
    """`name` is what the user calls the fit."""

    def __init__(self, fit: LinearModel, name: str, leverage: Floats) -> None:
        self.fit, self.name, self.leverage = fit, name, leverage
        is_plain = isinstance(fit.model.terms.response, Name) and not fit.model.terms.offsets
        self.takes_a_power = is_plain and bool((fit.frame.response[fit.frame.counted] > 0).all())

    def linearity(self, found: Evidence, flagged: bool) -> Advice:
        if not flagged:
            return Advice("The residuals show no clear curve.", f"plot({self.name}, which=1)")
        harm = "The model misses part of the pattern, so its estimates and tests may be biased."
        if not self.fit.model.design.has_constant:
            return Advice(
                f"The residuals drift or curve against {found.about}, as they do when a needed "
                f"intercept is left out. {harm}",
                f'summary(update({self.name}, ". ~ . + 1"))',
            )
        if found.about != FITTED:
            square = string_literal(f". ~ . + I({self._as_base(found.about)}^2)")
            return Advice(
                f"The residuals curve against {found.about}. {harm}",
                f"summary(update({self.name}, {square}))",
            )
        terms = self.fit.model.terms.terms
        is_additive = not covariates(self.fit) and len(terms) > 1 and max(map(len, terms)) == 1
        if is_additive:
            return Advice(
                f"The effects of the factors do not simply add up. {harm}",
                f"boxcox({self.name})" if self.takes_a_power else f"plot_fits({self.name})",
            )
        call = f"boxcox({self.name})" if self.takes_a_power else f"plot({self.name}, which=1)"
        return Advice(f"The residuals curve against {FITTED}. {harm}", call)

    def _as_base(self, label: str) -> str:
        value = self.fit.model.design.values[label]
        if isinstance(value, Numbers) and value.unit:  # a time's square means nothing without this
            return f"scale(as.numeric({label}))"
        return f"({label})" if isinstance(parse(label), Chain | Unary) else label

    def equal_spread(self, found: Evidence, flagged: bool) -> Advice:
        if not flagged:
            return Advice("The spread shows no clear change.", f"plot({self.name}, which=3)")
        trend = {1: "grows with", -1: "falls with", 0: "differs between levels of"}
        meaning = (
            f"The spread {trend[found.direction]} {found.about}. That does not bias the estimates, "
            "but the standard errors, p-values and prediction intervals may be wrong."
        )
        if not (alone := self.leverage > MOST_LEVERAGE_FOR_HC3).any():
            return Advice(meaning, f"coeftest({self.name}, vcov=vcovHC({self.name}))")
        return Advice(
            f"{meaning} The leverage is 1 in {rows_named(self.fit.frame.index[alone])}, which "
            "rules out the usual HC3 errors. HC1 errors serve, except for a coefficient that "
            "depends on such a row.",
            f'coeftest({self.name}, vcov=vcovHC({self.name}, "HC1"))',
        )

    def normality(self, found: Evidence, flagged: bool) -> Advice:
        look = f"plot({self.name}, which=2)"
        if not flagged:
            return Advice("The residuals show no clear departure from a normal shape.", look)
        shape = {1: "skewed to the right", -1: "skewed to the left", 0: "not normal in shape"}
        harm = "With so few rows, p-values and all intervals may be off."
        if self.fit.df_residual >= _MANY_ROWS:
            harm = (
                f"With {_MANY_ROWS} residual df or more, that usually matters little for tests, "
                "but it does for prediction intervals."
            )
        call = f"boxcox({self.name})" if self.takes_a_power and found.direction else look
        return Advice(f"The residuals are {shape[found.direction]}. {harm}", call)

    def outliers(self, found: Evidence, flagged: bool) -> Advice:
        call = f"outlierTest({self.name})"
        if not flagged:
            return Advice("No row is clearly too far from the fit, for so many rows.", call)
        return Advice(
            f"Row {found.about} lies far {'above' if found.direction > 0 else 'below'} the fit. It "
            "inflates the standard errors, and may pull the estimates. Check it for a mistake, but "
            "do not drop it only for being extreme.",
            call,
        )

    def independence(
        self, found: Evidence, flagged: bool, times: Floats, code: str | None
    ) -> Advice:
        look = f"dwtest({self.name}, {string_literal(code) if code else found.about})"
        if not flagged:
            return Advice("Residuals that are neighbours in time show no clear link.", look)
        link, harm = ("alike", "too small") if found.direction > 0 else ("opposite", "too large")
        meaning = (
            f"Residuals that are neighbours in {found.about} tend to be {link}, so the standard "
            f"errors are probably {harm}. A missing term can cause this too."
        )
        origin = self.fit.origin
        is_plain = origin.subset is None and origin.weights is None and origin.data_name
        if not (
            code and is_plain and (times % 1 == 0).all() and np.diff(np.sort(times)).min() == 1
        ):
            return Advice(meaning, look)
        structure = string_literal(f"corAR1(form = ~ {code})")
        formula = string_literal(self.fit.formula)
        return Advice(meaning, f"gls({formula}, {origin.data_name}, correlation={structure})")
