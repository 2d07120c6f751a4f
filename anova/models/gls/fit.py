"""A linear model whose errors are correlated, or differ in variance."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np

from ....formulae.arrays import Floats, Ints
from ....formulae.caller import Caller
from ....formulae.errors import ComparisonError, ConvergenceError, DataError, listing
from ....formulae.model import Model, read_frame
from ....formulae.options import choose
from ....formulae.syntax import string_literal
from ...display.blocks import Block
from ...numerics.solve import solve
from ...results.table import Table
from ..capabilities import (
    Comparable,
    HasLikelihood,
    HasTermTests,
)
from ..linear.fit import TOLERANCE, LinearModel
from ..origin import Origin
from .correlation import Correlation
from .errors import Errors
from .estimation import best_parameters, check_maximum
from .nesting import require_errors_nested, require_same_restriction
from .solved import Solved
from .specification import Specification, read_correlation, read_variances
from .summary import GlsSummary, fit_blocks, wald_table
from .variance import Variance

_MOST_REWEIGHTINGS = 100
_COMPARE = 'Fit the models with method="ML", and compare them with anova(m1, m2) or AIC(m1, m2).'
_NO_INFLUENCE = 'Look at plot(m) and residuals(m, type="normalized").'
_TEST_STRUCTURE = "Test a structure for the errors by anova() of the fits with and without it."
_LOOK = "plot(m), acf(m) and shapiro_test(m) look at its normalised residuals."


class GlsModel(Solved, HasTermTests):
    requirement = "a fit from gls()"
    description = "a fit from gls()"
    instead: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("add1", "drop1", "step", "extractAIC", "report"), _COMPARE),
        **dict.fromkeys(("is_nested", "plot_nesting"), "anova(m1, m2) checks the nesting itself."),
        **dict.fromkeys(("hatvalues", "rstandard", "rstudent", "cooks_distance"), _NO_INFLUENCE),
        **dict.fromkeys(("dffits", "dfbeta", "dfbetas", "covratio", "outlierTest"), _NO_INFLUENCE),
        "influence_measures": _NO_INFLUENCE,
        **dict.fromkeys(("bptest", "dwtest"), _TEST_STRUCTURE),
        **dict.fromkeys(("check_model", "resettest", "boxcox"), _LOOK),
        **dict.fromkeys(("avPlots", "crPlots", "residualPlots"), _LOOK),
        "summary_lm": "Use summary(m).",
        "model_tables": "Use emmeans(m, ...).",
        **dict.fromkeys(("vcovHC", "vcovCL", "NeweyWest"), "Robust errors are for lm() fits."),
        "anova": "Pass no vcov=: the fit has its own model of the errors.",
        "Anova": "Use anova(m) for the terms in turn, or linearHypothesis().",
        "TukeyHSD": "Use pairs(emmeans(m, ...)).",
        "deviance": "Use logLik(m) or sigma(m).",
        "vif": "summary(m) shows the correlations between the estimates.",
    }

    def __init__(self, model: Model, origin: Origin, reml: bool) -> None:
        self.model, self.origin, self.reml = model, origin, reml
        self.frame, self.tree = model.frame, model.terms.formula
        self.ordinary = _ordinary_fit(model, origin)
        correlation = read_correlation(origin.code.get("correlation"))
        self._variances = read_variances(origin.weights)
        self._correlation = Correlation.of(correlation, self.frame, origin) if correlation else None
        self._fit_errors(self.ordinary.fitted, None)
        if any(each.uses_fitted for each in self._variances):
            self._reweight()
        check_maximum(self._profile, self.parameters)
        del self._profile  # it can be as large as the design, and is seldom needed again

    @classmethod
    def of(cls, origin: Origin, correlation: object, method: object) -> GlsModel:
        """The fit that a call asks for."""
        chosen = choose("method", method, ("REML", "ML"))
        structure, variances = read_correlation(correlation), read_variances(origin.weights)
        code = {"correlation": str(correlation)} if structure else {}
        code |= {"method": string_literal(chosen)} if chosen == "ML" else {}
        origin = replace(origin, code=code, weights=origin.weights if variances else None)
        named: list[Specification] = [*([structure] if structure else []), *variances]
        terms, frame = read_frame(
            origin.formula,
            origin.source.data,
            origin.source.caller or Caller(),
            origin.subset,
            also=[node for each in named for node in each.variables],
        )
        return cls(Model.of(terms, frame, origin.contrasts), origin, chosen == "REML")

    def _fit_errors(self, fitted: Floats, start: Floats | None) -> None:
        groups = self._correlation.specification.groups if self._correlation else ()
        series = [self.frame.variables[node.label] for node in groups]
        variances = [Variance.of(each, self.frame, fitted, series) for each in self._variances]
        self.errors = Errors(len(self.frame), self._correlation, variances)
        if self.errors.is_free.sum() >= self.df_residual:
            raise DataError(
                f"The errors have {self.errors.is_free.sum() + 1} parameters with sigma, but the "
                f"model leaves only {self.df_residual} df to estimate them from.",
                "Use fewer terms, or a simpler structure for the errors.",
            )
        self._profile = self._new_profile()
        self.parameters = best_parameters(self._profile, start)
        self.whitened = self._profile.whitened(self.parameters)
        self.solution = solve(self.whitened.triangle, 0.0, len(self.frame))
        change = self.solution.back_substitute(self.solution.effects)
        self.coefficients = self.ordinary.coefficients + change
        self._residuals = self.ordinary.residuals - self.model.design.times(change)

    def _reweight(self) -> None:
        """The variances depend on the fitted values, so fit again until those settle."""
        used, share, last_move = self.ordinary.fitted, 1.0, math.inf
        for _ in range(_MOST_REWEIGHTINGS):
            move = float(np.abs(self.fitted - used).max())
            if move <= 1e-7 * np.abs(self._residuals).max():
                return
            share /= 2 if move > 0.9 * last_move and share > 0.2 else 1
            used, last_move = used + share * (self.fitted - used), move
            self._fit_errors(used, self.parameters)
        raise ConvergenceError(
            "The fitted values and the variances that depend on them do not settle.",
            "Let the variance depend on a column, as in varPower(form = ~ x).",
        )

    @property
    def method(self) -> str:
        return "REML" if self.reml else "ML"

    @property
    def options(self) -> dict[str, object]:
        return {"correlation": self.origin.code.get("correlation"), "method": self.method}

    def refit(self, origin: Origin, options: Mapping[str, object]) -> GlsModel:
        return self.of(origin, options["correlation"], options["method"])

    def require_comparable_likelihood(self, other: HasLikelihood, pair: str) -> None:
        if not self.reml:
            return
        if not (isinstance(other, GlsModel) and other.reml):
            raise ComparisonError(
                f"{pair} cannot be compared: one has a restricted likelihood (REML) and the other "
                'a full one. Fit both by gls() with the same method=: "ML" if their terms differ.'
            )
        require_same_restriction(self.ordinary, other.ordinary, pair)

    def require_containing(
        self, smaller: Comparable, order: Ints | None, numbers: tuple[int, int]
    ) -> None:
        if not isinstance(smaller, GlsModel):
            raise ComparisonError(f"Model {numbers[0]} is {smaller.description}: use gls().")
        self.ordinary.require_containing(smaller.ordinary, order, numbers)
        require_errors_nested(smaller.errors, self.errors, order, numbers)

    def term_table(self) -> Table:
        return wald_table(self.model.design, self.estimates)

    def figures(self) -> dict[str, float]:
        return {"sigma": self.sigma, "df": self.solution.rank}

    def summary(self) -> GlsSummary:
        return GlsSummary(self)

    def blocks(self) -> list[Block]:
        return fit_blocks(self)


def _ordinary_fit(model: Model, origin: Origin) -> LinearModel:
    """The fit that ignores the structure. It shows whether there is anything to estimate."""
    fit = LinearModel(model, origin, TOLERANCE)
    if not model.design.width:
        raise DataError("gls() needs a coefficient to estimate.", "For a mean alone, write y ~ 1.")
    if not fit.df_residual or fit.is_perfect:
        raise DataError(
            f"{fit.formula} fits every row exactly, which leaves no errors to model.",
            "Use fewer terms, and check that the response is the right column.",
        )
    if len(aliased := fit.solution.aliased):
        raise DataError(
            f"gls() cannot estimate {listing(fit.names[at] for at in aliased)}, which the columns "
            "before explain.",
            "Leave out the term. If some combinations of two factors never occur, make one factor "
            "of those that do.",
        )
    return fit
