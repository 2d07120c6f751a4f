"""What follows from a `gls` fit's parameters, once they are found."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.errors import DataError, RStyleError, listing
from ....formulae.frame import NewData
from ...numerics.solve import Solution
from ...results.estimates import Estimates
from ..capabilities import (
    Comparable,
    HasLikelihood,
    Likelihood,
    PredictsFromDesign,
)
from ..linear.fit import LinearModel
from .errors import Errors
from .estimation import Uncertainty
from .likelihood import Profile, Whitened


class Solved(PredictsFromDesign, HasLikelihood, Comparable):
    reml: bool
    ordinary: LinearModel  # the fit that ignores the structure
    errors: Errors
    parameters: Floats  # of the errors
    whitened: Whitened
    solution: Solution  # of the whitened rows
    coefficients: Floats
    _residuals: Floats

    def _new_profile(self) -> Profile:
        # The ordinary residuals stand in for y, which saves the digits that the fit would cancel.
        return Profile(self.errors, self.model.design, self.ordinary.residuals, self.reml)

    @property
    def df_residual(self) -> int:
        return self.ordinary.df_residual

    @property
    def sigma(self) -> float:
        return math.exp(self.whitened.log_sigma(len(self.frame), self.reml))

    @cached_property
    def estimates(self) -> Estimates:
        """As in R, the standard errors divide by the residual df even under ML."""
        noise = math.sqrt(self.solution.rss / self.df_residual)
        names = self.model.design.column_names
        return Estimates(names, self.coefficients, self.solution, noise, self.df_residual)

    @cached_property
    def uncertainty(self) -> Uncertainty | None:
        return Uncertainty.of(self._new_profile(), self.parameters)

    @cached_property
    def estimates_for_means(self) -> Estimates:
        """Their df allow for the errors' parameters being estimates too."""
        if not self.errors.is_free.any() or self.uncertainty is None:
            return self.estimates
        return replace(self.estimates, df=self.uncertainty.satterthwaite)

    @property
    def notes_on_means(self) -> tuple[str, ...]:
        method = "satterthwaite" if callable(self.estimates_for_means.df) else "df.error"
        return (f"Degrees-of-freedom method: {method}",)

    @property
    def residuals(self) -> Floats:
        return self._residuals

    @property
    def pearson_residuals(self) -> Floats:
        log_sigma = self.whitened.log_sigma(len(self.frame), self.reml)
        return np.asarray(self._residuals / np.exp(self.errors.log_sd(self.parameters) + log_sigma))

    @property
    def scaled_residuals(self) -> Floats:
        return self.errors.uncorrelated(self.parameters, self.pearson_residuals)

    def residual_types(self) -> Mapping[str, Callable[[], Floats]]:
        return {
            "response": lambda: self._residuals,
            "pearson": lambda: self.pearson_residuals,
            "normalized": lambda: self.scaled_residuals,
        }

    def error_variances(self, new: NewData | None, weights: Floats | None) -> Floats:
        if weights is not None:
            raise RStyleError("A gls() fit gives new rows their variances. Leave out weights=.")
        log_sd = self.errors.log_sd(self.parameters) if new is None else self._log_sd_of(new)
        # Like the standard errors, these divide by the residual df even under ML.
        return np.asarray(self.estimates.noise**2 * np.exp(2 * (log_sd - self.whitened.level)))

    def _log_sd_of(self, new: NewData) -> Floats:
        named = (
            name
            for each in self.errors.variances
            for v in each.specification.variables
            for name in v.names
        )
        columns = {name.label: name.name for name in named if name.label in self.frame.columns}
        if lacking := [
            k for k, name in columns.items() if k not in new.columns and not new.table.find(name)
        ]:
            raise DataError(
                f"The variance depends on {listing(lacking)}, so prediction limits need it too.",
                'Give it in the new data. In a plot, use bands="confidence", or make it a term.',
            )
        log_sd = np.zeros(len(new))
        for each, own in self.errors.parts:
            fitted = self.predicted(new) if each.specification.uses_fitted else log_sd
            log_sd += each.log_sd_of(new, fitted, self.parameters[own])
        return log_sd

    @property
    def size(self) -> int:
        return self.solution.rank + int(self.errors.is_free.sum()) + 1

    def log_likelihood(self, reml: bool | None) -> Likelihood:
        reml, length = self.reml if reml is None else reml, len(self.frame)
        value = self.whitened.log_likelihood(length, reml)
        return Likelihood(value, self.size, self.whitened.observations(length, reml))

    def criteria(self) -> dict[str, float]:
        own = self.log_likelihood(None)
        bic = own.criterion(math.log(own.observations))
        return {"AIC": own.criterion(2), "BIC": bic, "logLik": own.value}
