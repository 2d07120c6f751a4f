"""An analysis of variance whose errors come in strata."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

from ....formulae.caller import Caller
from ....formulae.errors import DataError, RStyleError, listing, warn
from ....formulae.model import Model, read_frame
from ....formulae.syntax import Call
from ...display.blocks import Block
from ...results.estimates import Estimates
from ..capabilities import HasDesign
from ..linear.aov import AovModel
from ..linear.fit import LinearModel, checked_tolerance
from ..origin import Origin
from .combined import combined_estimates
from .stratum import Columns
from .summary import StrataTable, fit_blocks
from .units import Units

_IN_SUMMARY = "summary(m) tests each term against the error of its own stratum."
_BY_STRATUM = "Each stratum has its own residuals: see summary(m)."
_AS_TERMS = (
    "To check the errors within the smallest groups, fit lm() with those groups as a factor."
)


class StrataModel(HasDesign):
    requirement = "a fit from aov() with Error()"
    description = "a fit with Error() strata"
    instead: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("anova", "Anova", "add1", "drop1", "step", "report"), _IN_SUMMARY),
        **dict.fromkeys(("is_nested", "plot_nesting", "vif", "summary_lm"), _IN_SUMMARY),
        **dict.fromkeys(("sigma", "deviance", "df_residual"), _BY_STRATUM),
        **dict.fromkeys(("residuals", "augment", "plot", "hatvalues"), _AS_TERMS),
        **dict.fromkeys(("rstandard", "rstudent", "cooks_distance"), _AS_TERMS),
        **dict.fromkeys(("dffits", "dfbeta", "dfbetas", "covratio", "outlierTest"), _AS_TERMS),
        **dict.fromkeys(("influence_measures", "check_model", "shapiro_test", "boxcox"), _AS_TERMS),
        **dict.fromkeys(("bptest", "bartlett_test", "leveneTest", "resettest"), _AS_TERMS),
        **dict.fromkeys(("avPlots", "crPlots", "residualPlots", "qqnorm"), _AS_TERMS),
        **dict.fromkeys(("dwtest", "Box_test", "runs_test", "acf", "pacf"), "See sphericity(m)."),
        **dict.fromkeys(("predict", "fitted", "equations", "plot_fits"), "Use emmeans(m, ...)."),
        **dict.fromkeys(("logLik", "AIC", "BIC", "extractAIC"), "For a likelihood, use gls()."),
        **dict.fromkeys(("vcovHC", "vcovCL", "NeweyWest"), "Robust errors are for lm() fits."),
        "inverse_predict": "Use lm() or gls().",
        "TukeyHSD": "Use pairs(emmeans(m, ...)), which takes each error from its own stratum.",
    }

    def __init__(self, model: Model, origin: Origin, tol: float, error: Call) -> None:
        self.model, self.origin, self.tol = model, origin, tol
        self.frame, self.tree = model.frame, model.terms.formula
        if len(self.frame) < 2:
            raise DataError("There is one row, so there is no variation to analyse.")
        self.units = Units(model, error)
        self.units.require_complete(origin.subset)
        columns = Columns(model, tol)
        self._means = columns.means if model.terms.intercept else None
        self.strata = list(columns.strata(self.units.terms))

    @property
    def options(self) -> dict[str, object]:
        return {"tol": self.tol}

    def refit(self, origin: Origin, options: Mapping[str, object]) -> StrataModel | AovModel:
        return fitted_by_aov(origin, options["tol"])

    @cached_property
    def ordinary(self) -> LinearModel:
        """The fit that ignores the strata."""
        return LinearModel(self.model, self.origin, self.tol)

    @property
    def is_orthogonal(self) -> bool:
        """Whether the strata split the model's df between them, with none counted twice."""
        ranks = sum(stratum.solution.rank for stratum in self.strata)
        return ranks + self.model.terms.intercept <= self.ordinary.rank

    @cached_property
    def estimates(self) -> Estimates:
        if not self.is_orthogonal:
            raise DataError(
                "The design is not balanced: some effects are estimated partly in one stratum and "
                "partly in another, as with incomplete blocks or missing rows. Their means would "
                "be biased.",
                "For comparisons within blocks, fit lm() with the block as its first term.",
            )
        row = None if self._means is None else self._means[:-1] * math.sqrt(len(self.frame))
        return combined_estimates(self.ordinary.estimates, self.strata, row)

    def summary(self) -> StrataTable:
        tested = (s for s in self.strata if s.gains and s.residual.df)
        if perfect := [stratum.name for stratum in tested if not stratum.residual.squares]:
            warn(
                f"The fit is essentially perfect in the stratum {listing(perfect)}: its residuals "
                "are only rounding error, so its tests and p-values are unreliable."
            )
        return StrataTable.of(self.strata)

    def figures(self) -> dict[str, float]:
        return {"strata": len(self.strata)}

    def blocks(self) -> list[Block]:
        mean = None if self._means is None else float(self._means[-1])
        return fit_blocks(self.origin.text(), mean, self.strata)


class _OneStratum(AovModel):
    def refit(self, origin: Origin, options: Mapping[str, object]) -> StrataModel | AovModel:
        """The new formula may have gained an Error()."""
        return fitted_by_aov(origin, options["tol"])


def fitted_by_aov(origin: Origin, tol: object) -> StrataModel | AovModel:
    """The fit that a call asks for, with or without Error()."""
    source = origin.source
    caller = source.caller or Caller()
    terms, frame = read_frame(
        origin.formula, source.data, caller, origin.subset, origin.weights, strata=True
    )
    model = Model.of(terms, frame, origin.contrasts)
    if terms.error is None:
        return _OneStratum(model, origin, checked_tolerance(tol))
    if origin.weights is not None:
        raise RStyleError(
            "A fit with Error() takes no weights: its strata rest on rows of equal precision.",
            "For unequal variances, use gls().",
        )
    return StrataModel(model, origin, checked_tolerance(tol), terms.error)
