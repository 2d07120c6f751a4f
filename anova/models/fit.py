"""What linear and nonlinear fits have in common. Comparisons know a fit only through this."""

from __future__ import annotations

import math
from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ...formulae.arrays import Floats
from ...formulae.errors import ComparisonError, RStyleError, warn
from ...formulae.frame import ModelFrame, NewData
from ...formulae.syntax import Chain
from ..display.numbers import Column
from ..display.tables import data_frame, labels
from ..display.views import TableView, View
from .origin import Origin
from .prediction import interval_kind, prediction_table

EPSILON = float(np.finfo(float).eps)


class Fit(View):
    """A least-squares fit."""

    origin: Origin
    frame: ModelFrame
    tree: Chain  # the formula, with "." written out
    estimates: Floats  # NaN where a coefficient is aliased
    rank: int
    rss: float

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The names of the coefficients."""

    @property
    @abstractmethod
    def residual_values(self) -> Floats: ...

    @property
    @abstractmethod
    def unscaled_covariance(self) -> Floats:
        """The covariance of the estimates over sigma squared, with NaN for aliased ones."""

    @abstractmethod
    def summary(self) -> TableView:
        """The same as `summary(fit)`."""

    @abstractmethod
    def predicted(self, new: NewData | None, with_variances: bool) -> tuple[Floats, Floats | None]:
        """Predictions for new or for the fitted rows, and their variances over sigma squared."""

    @abstractmethod
    def confidence_limits(self, which: list[int], level: float) -> Floats:
        """A lower and an upper limit for each of these coefficients."""

    def predict(
        self,
        newdata: Any = None,
        *,
        interval: str | None = None,
        level: float = 0.95,
        se_fit: bool = False,
        weights: Any = None,
    ) -> pd.Series[float] | pd.DataFrame:
        """The same as `predict(fit, ...)`."""
        kind = interval_kind(interval, level)
        new = None if newdata is None else NewData.of(newdata, self.frame.memory)
        predicted, variances = self.predicted(new, bool(kind or se_fit))
        return prediction_table(self, new, predicted, variances, kind, level, se_fit, weights)

    @property
    def formula(self) -> str:
        return self.tree.label

    @property
    def coefficients(self) -> pd.Series[float]:
        return pd.Series(self.estimates, labels(self.names), copy=True)

    @property
    def fitted_values(self) -> pd.Series[float]:
        return self.per_row(self.frame.response - self.residual_values)

    @property
    def residuals(self) -> pd.Series[float]:
        return self.per_row(self.residual_values)

    @property
    def df_residual(self) -> int:
        return self.frame.observations - self.rank

    @property
    def sigma(self) -> float:
        return math.sqrt(self.rss / self.df_residual) if self.df_residual else math.nan

    @property
    def weighted_residuals(self) -> Floats:
        weights = self.frame.weights
        return self.residual_values if weights is None else self.residual_values * np.sqrt(weights)

    @cached_property
    def standard_errors(self) -> Floats:
        return self.sigma * np.sqrt(np.diag(self.unscaled_covariance))

    @property
    def cancelled_squares(self) -> float:
        """The sum of squares of whatever is added up to give the residuals."""
        y, weights = self.frame.response, self.frame.weights
        return float(np.einsum("i,i", y, y if weights is None else weights * y))

    @cached_property
    def rss_floor(self) -> float:
        return float(rounding_floor(self.cancelled_squares))

    @property
    def is_perfect(self) -> bool:
        """Whether the residuals are no more than rounding error."""
        return self.rss <= self.rss_floor

    def require_residual_df(self, subject: str = "The model") -> None:
        if not self.df_residual:
            raise ComparisonError(
                f"{subject} leaves no residual df to test against. Use fewer terms."
            )

    def warn_if_perfect(self) -> None:
        if self.is_perfect:
            warn(
                f"The fit of {self.formula} is essentially perfect: its residuals are only "
                "rounding error, so its tests and p-values are unreliable."
            )

    def per_row(self, values: Floats) -> pd.Series[float]:
        return pd.Series(values, self.frame.index, copy=True)

    def coefficient_tests(self) -> dict[str, Column]:
        """R's coefficient table, with None in the row of an aliased coefficient."""
        with np.errstate(all="ignore"):
            t = self.estimates / self.standard_errors
        p = 2 * special.stdtr(self.df_residual, -np.abs(t))
        columns = {
            "Estimate": self.estimates,
            "Std. Error": self.standard_errors,
            "t value": t,
            "Pr(>|t|)": p,
        }
        aliased = np.isnan(self.estimates).tolist()
        return {
            name: [None if gone else value for value, gone in zip(values.tolist(), aliased)]
            for name, values in columns.items()
        }


def rounding_floor(squares: Any) -> Any:
    """The RSS that rounding alone leaves, given the sum of squares of what was added up."""
    return (16 * EPSILON) ** 2 * squares


class Summary(TableView):
    """The coefficient tests of a fit."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._tests = fit.coefficient_tests()
        self.sigma = fit.sigma

    def to_frame(self) -> pd.DataFrame:
        return data_frame(self._fit.names, self._tests).loc[~np.isnan(self._fit.estimates)]

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.to_frame()

    @property
    def residuals(self) -> pd.Series[float]:
        return self._fit.per_row(self._fit.weighted_residuals)

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        names, kept = self._fit.names, ~np.isnan(self._fit.estimates)
        return pd.DataFrame(self._fit.unscaled_covariance, names, names).loc[kept, kept]


def require_fit(given: object, function: str) -> Fit:
    if not isinstance(given, Fit):
        hint = " Fit the formula first, with lm(formula, data)." if isinstance(given, str) else ""
        if isinstance(given, list | tuple):
            hint = f" To pass a list of fits, write {function}(*fits)."
        raise RStyleError(f"{function}() needs a fitted model: got {type(given).__name__}.{hint}")
    return given
