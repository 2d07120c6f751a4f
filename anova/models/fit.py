"""The fit that users hold, and the one way from it to the fitted model inside."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, Literal, TypeVar, cast, overload

import pandas as pd

from ...formulae.errors import RStyleError
from ...formulae.inputs import NewRows, Weights
from ..display.blocks import Block
from ..display.views import TableView, View
from ..results.frames import named, per_row
from .capabilities import FittedModel, HasFittedValues, Parametric, refusal
from .prediction import Interval, PredictionType, prediction

Summarised = TypeVar("Summarised", bound=TableView, covariant=True)
_Capability = TypeVar("_Capability", bound=FittedModel)


class Fit(View, Generic[Summarised]):
    """A fitted model, from `lm`, `aov`, `gls` or `nls`. It cannot be changed: see `update`.

    Most questions are put by functions, as in R: `summary(m)`, `anova(m)`, `confint(m)`. In a type
    annotation, the kind of summary goes in brackets, as in `Fit[LinearSummary]`.

    Examples
    --------
    >>> from rstyle.anova import lm
    >>> from rstyle.datasets import load_samara
    >>> m = lm("Velocity ~ Load", load_samara())
    >>> m.formula, m.df_residual
    ('Velocity ~ Load', 33)
    """

    def __init__(self, fitted: FittedModel) -> None:
        self._fitted = fitted

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(type(self), name):
            raise AttributeError("A fit cannot be changed. For a new one, use update().")
        super().__setattr__(name, value)

    @property
    def call(self) -> str:
        """The call that made the fit, as R would show it."""
        return self._fitted.origin.text()

    @property
    def formula(self) -> str:
        """The same as `formula(m)`."""
        return self._fitted.formula

    @property
    def coefficients(self) -> pd.Series[float]:
        """The same as `coef(m)`."""
        fit = require(self, Parametric, "coef")
        listed, estimates = fit.listed_coefficients, fit.estimates
        return named(estimates.values[listed], (estimates.names[at] for at in listed))

    @property
    def fitted_values(self) -> pd.Series[float]:
        """The same as `fitted(m)`."""
        fit = require(self, HasFittedValues, "fitted")
        return per_row(fit.fitted, fit.frame.index)

    @property
    def residuals(self) -> pd.Series[float]:
        """The same as `residuals(m)`."""
        fit = require(self, HasFittedValues, "residuals")
        return per_row(fit.residuals, fit.frame.index)

    @property
    def df_residual(self) -> int:
        """The same as `df_residual(m)`."""
        return require(self, HasFittedValues, "df_residual").df_residual

    @property
    def sigma(self) -> float:
        """The same as `sigma(m)`."""
        return require(self, HasFittedValues, "sigma").sigma

    def summary(self) -> Summarised:
        """The same as `summary(m)`."""
        return cast(Summarised, self._fitted.summary())

    @overload
    def predict(
        self,
        newdata: NewRows | None = ...,
        *,
        interval: Literal["none"] | None = ...,
        level: float = ...,
        se_fit: Literal[False] = ...,
    ) -> pd.Series[float]: ...
    @overload
    def predict(
        self,
        newdata: NewRows | None = ...,
        *,
        interval: Interval | None = ...,
        level: float = ...,
        se_fit: bool = ...,
        weights: Weights | None = ...,
        type: PredictionType = ...,
        terms: str | Sequence[str] | None = ...,
    ) -> pd.DataFrame: ...
    def predict(
        self,
        newdata: NewRows | None = None,
        *,
        interval: Interval | None = None,
        level: float = 0.95,
        se_fit: bool = False,
        weights: Weights | None = None,
        type: PredictionType = "response",
        terms: str | Sequence[str] | None = None,
    ) -> pd.Series[float] | pd.DataFrame:
        """The same as `predict(m, ...)`."""
        fit = require(self, HasFittedValues, "predict")
        return prediction(fit, newdata, interval, level, se_fit, weights, type, terms)

    def _blocks(self) -> list[Block]:
        return self._fitted.blocks()


AnyFit = Fit[TableView]


def inside(given: object) -> object:
    """The fitted model of a fit. Anything else comes back as it is."""
    return given._fitted if isinstance(given, Fit) else given


def require(given: object, capability: Callable[..., _Capability], function: str) -> _Capability:
    """The fitted model of `given`, if it has the capability that `function` needs.

    The capability is a class. It is annotated as a callable because it may be abstract.
    """
    fit, wanted = inside(given), cast(type[_Capability], capability)
    if isinstance(fit, wanted):
        return fit
    if isinstance(fit, FittedModel):
        raise refusal(fit, wanted.requirement, function)
    hint = ""
    if isinstance(given, str):
        hint = " Fit the formula first, with lm(formula, data)."
    elif isinstance(given, list | tuple) and function in _TAKE_SEVERAL:
        hint = f" To pass a list of fits, write {function}(*fits)."
    elif isinstance(given, list | tuple):
        hint = f" It takes one at a time: write [{function}(m) for m in fits]."
    raise RStyleError(f"{function}() needs a fitted model: got {type(given).__name__}.{hint}")


_TAKE_SEVERAL = {
    "anova",
    "AIC",
    "BIC",
    "glance",
    "is_nested",
    "plot_fits",
    "plot_nesting",
    "regression_table",
    "report",
}
