"""What a fitted model can do. A function asks for one of these, and refuses a fit that lacks it.

A kind of fit inherits just the capabilities that are true of it. Users hold a `Fit`, which hides
all this: see `fit.py`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from ...formulae.arrays import Floats, Ints
from ...formulae.design import Design
from ...formulae.errors import DataError, RStyleError, listing, plural, warn
from ...formulae.frame import ModelFrame, NewData
from ...formulae.model import Model
from ...formulae.syntax import Chain, Node
from ...formulae.terms import updated_formula
from ...formulae.values import Factor
from ..display.blocks import Block
from ..display.fits import percent_labels
from ..display.views import TableView
from ..results.estimates import Combinations, Estimates
from ..results.table import Table
from .origin import Origin


class FittedModel(ABC):
    """Every kind of fit."""

    origin: Origin
    frame: ModelFrame
    tree: Chain  # the formula, with "." written out

    # A refusal reads "f() needs <requirement>, but this is <description>. <instead[f]>".
    requirement: ClassVar[str] = "a fitted model"
    description: ClassVar[str]
    instead: ClassVar[Mapping[str, str]] = {}

    @abstractmethod
    def blocks(self) -> list[Block]:
        """The fit as it prints."""

    @abstractmethod
    def summary(self) -> TableView: ...

    @abstractmethod
    def figures(self) -> dict[str, float]:
        """The columns of `glance` that are particular to this kind."""

    @abstractmethod
    def refit(self, origin: Origin, options: Mapping[str, object]) -> FittedModel:
        """The same kind of fit for another call. `options` has the same keys as `self.options`."""

    @property
    def options(self) -> dict[str, object]:
        """The arguments of the fitting function that an `Origin` does not hold."""
        return {}

    @abstractmethod
    def changed_formula(self, change: str) -> str:
        """`change`, with each "." standing for that side of this fit's formula."""

    @property
    def formula(self) -> str:
        return self.tree.label

    @property
    def explanatory(self) -> list[Node]:
        """The expressions that a prediction evaluates."""
        return [self.tree.operands[1]]

    @property
    def factors(self) -> Mapping[str, Factor]:
        """The expressions whose values are groups, by label."""
        return {}


class HasFittedValues(FittedModel):
    """There is one fitted value, and so one residual, for each row."""

    requirement = "a fit with one residual for each row"

    @property
    @abstractmethod
    def residuals(self) -> Floats: ...

    @abstractmethod
    def predicted(self, new: NewData) -> Floats: ...

    @abstractmethod
    def predicted_with_errors(self, new: NewData | None) -> Combinations:
        """Predictions for new rows, or for the fitted ones."""

    @property
    @abstractmethod
    def sigma(self) -> float: ...

    @property
    @abstractmethod
    def df_residual(self) -> int: ...

    @property
    @abstractmethod
    def scaled_residuals(self) -> Floats:
        """Residuals over their standard deviation: if the model holds, they look like N(0, 1)."""

    @abstractmethod
    def error_variances(self, new: NewData | None, weights: Floats | None) -> Floats | float:
        """Of a future observation at each new or fitted row, which may be given its own weight."""

    @property
    def fitted(self) -> Floats:
        return self.frame.response - self.residuals

    @property
    def is_perfect(self) -> bool:
        """Whether the residuals are no more than rounding error."""
        return not self.sigma

    def require_residuals(self) -> None:
        if not self.df_residual or self.is_perfect:
            raise DataError(
                "The fit passes through every point, so it has no residuals to look at."
            )

    def residual_types(self) -> Mapping[str, Callable[[], Floats]]:
        """What `residuals(m, type=...)` offers."""
        return {"response": lambda: self.residuals}


class Parametric(FittedModel):
    requirement = "a fit with one set of coefficients"

    @property
    @abstractmethod
    def estimates(self) -> Estimates: ...

    @property
    def listed_coefficients(self) -> Ints:
        """The positions of the coefficients that `coef` gives."""
        return np.arange(len(self.estimates.values))

    def require_noise(self, subject: str = "The model") -> None:
        """Refuse a fit that leaves nothing to test against. Most kinds do so when fitted."""

    def warn_if_perfect(self) -> None:
        """Warn if tests would rest on rounding error."""

    def confidence_limits(self, which: list[int], level: float) -> dict[str, Floats]:
        """The lower and the upper limits of these coefficients, under R's headings."""
        limits = self.estimates.coefficients.limits(level)
        return {label: ends[which] for label, ends in zip(percent_labels(level), limits)}


class HasDesign(Parametric):
    """The mean is a design matrix times the coefficients, plus any offset."""

    requirement = "a model made of terms, such as lm() fits"
    model: Model

    def changed_formula(self, change: str) -> str:
        return updated_formula(self.model.terms, change)

    @property
    def explanatory(self) -> list[Node]:
        terms = self.model.terms
        return [terms.variables[label] for label in (*terms.predictors, *terms.offsets)]

    @property
    def factors(self) -> Mapping[str, Factor]:
        return self.model.design.factors

    @property
    def estimates_for_means(self) -> Estimates:
        """Marginal means can have other df than the coefficients' tests, or be refused."""
        return self.estimates

    @property
    def notes_on_means(self) -> tuple[str, ...]:
        """Lines for the footer of marginal means and their contrasts."""
        return ()


class PredictsFromDesign(HasDesign, HasFittedValues):
    requirement = "a model made of terms, with one residual for each row, such as lm() fits"

    def predicted(self, new: NewData) -> Floats:
        return self._on_new_rows(new, with_errors=False).values

    def predicted_with_errors(self, new: NewData | None) -> Combinations:
        if new is not None:
            return self._on_new_rows(new, with_errors=True)
        return Combinations(self.fitted, self._errors(self.model.design), self.df_residual)

    def _errors(self, design: Design) -> Floats:
        return np.sqrt(design.squared_lengths(self.estimates.spread))

    @np.errstate(invalid="ignore")  # an infinite predictor gives NaN, as in R
    def _on_new_rows(self, new: NewData, with_errors: bool) -> Combinations:
        rows, design, offset = self.model.on(new)
        estimates, aliased = self.estimates, self.estimates.solution.aliased
        values, errors = np.full((2, len(new)), np.nan)
        values[rows] = design.times(estimates.values_or_0) + (0 if offset is None else offset)
        if with_errors:
            errors[rows] = self._errors(design)
        if len(aliased) and len(rows):
            known = np.concatenate([estimates.estimable(block) for _, block in design.blocks()])
            if len(lost := rows[~known]):
                values[lost] = errors[lost] = np.nan
                warn(
                    f"The fit cannot estimate {plural(len(lost), 'new row')} "
                    f"({listing(new.labels[lost], 5)}), so the prediction is NaN: it would depend "
                    f"on {listing(estimates.names[column] for column in aliased)}, which the "
                    "training data could not determine."
                )
        return Combinations(values, errors, self.df_residual)


class HasTermTests(FittedModel):
    requirement = "two nested fits, or one with terms to test in turn"

    @abstractmethod
    def term_table(self) -> Table:
        """Each term, tested after the terms before it."""


class Likelihood(NamedTuple):
    value: float
    parameters: int
    observations: int

    def criterion(self, penalty: float) -> float:
        """AIC with a penalty of 2 for each parameter, and BIC with the log of the observations."""
        return penalty * self.parameters - 2 * self.value


class HasLikelihood(FittedModel):
    requirement = "a fit that has a likelihood"

    @abstractmethod
    def log_likelihood(self, reml: bool | None) -> Likelihood:
        """With `reml` None, it is the likelihood that the fit maximised."""

    def require_comparable_likelihood(self, other: HasLikelihood, pair: str) -> None:
        """Refuse another fit to the same observations whose likelihood is of something else."""


class Comparable(FittedModel):
    """It can tell whether another model is a special case of it."""

    requirement = "fits that can be tested against each other"

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of free parameters, which says which of two fits is the larger."""

    @abstractmethod
    def require_containing(
        self, smaller: Comparable, order: Ints | None, numbers: tuple[int, int]
    ) -> None:
        """Raise ComparisonError unless `smaller` is nested in this fit.

        `order` lines the smaller fit's rows up with these, and `numbers` are what the message
        calls the smaller fit and this one.
        """


def refusal(fit: FittedModel, requirement: str, function: str) -> RStyleError:
    return RStyleError(
        f"{function}() needs {requirement}, but this is {fit.description}. "
        f"{fit.instead.get(function, '')}".rstrip()
    )
