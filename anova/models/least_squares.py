"""What `lm` and `nls` fits share: independent errors whose variances are known up to sigma."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...formulae.arrays import Floats, Ints
from ...formulae.errors import ComparisonError, warn
from ..numerics.distributions import f_test
from ..numerics.rounding import is_constant, rounding_floor
from ..numerics.solve import Solution
from ..numerics.triangle import triangle_of_blocks
from ..results.estimates import Estimates
from .capabilities import Comparable, HasFittedValues, HasLikelihood, Likelihood, Parametric


def negligible(rss: Any, size: Any) -> Any:
    """By how much a curve may miss a fit that it contains, perhaps only in a limit.

    `rss` is that fit's, and `size` is the sum of squares of the response.
    """
    return 1e-4 * rss + 1e-12 * size


class LeastSquares(Parametric, HasFittedValues, HasLikelihood, Comparable):
    """A fit that minimises a weighted sum of squares, so that F tests compare such fits."""

    requirement = "a least-squares fit, such as lm() or nls() gives"

    coefficients: Floats  # NaN where one is aliased
    rank: int
    rss: float

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The names of the coefficients."""

    @property
    @abstractmethod
    def solution(self) -> Solution:
        """The QR of the weighted `slopes`."""

    @abstractmethod
    def slopes(self) -> Iterator[tuple[slice, Floats]]:
        """Each fitted value's slope in each coefficient, by blocks of rows: for `lm`, X itself."""

    def slopes_at(self, chosen: Ints) -> Iterator[tuple[slice, Floats]]:
        """The same for some rows, in the order given."""
        yield slice(0, len(chosen)), np.vstack([block for _, block in self.slopes()])[chosen]

    def slopes_triangle(self, weights: Floats) -> Floats:
        """The triangle of the `slopes` under other weights."""
        blocks = (block * np.sqrt(weights[rows, None]) for rows, block in self.slopes())
        return triangle_of_blocks(blocks, len(self.solution.lengths))

    def unweighted_leverages(self) -> Floats:
        """The squared length of each row of X R^-1."""
        images = (self.solution.rotate(block, overwrite=True) for _, block in self.slopes())
        return np.concatenate([np.einsum("ij,ij->i", image, image) for image in images])

    @cached_property
    def estimates(self) -> Estimates:
        noise = math.nan if self.has_nothing_to_explain else self.sigma
        return Estimates(self.names, self.coefficients, self.solution, noise, self.df_residual)

    @property
    def size(self) -> int:
        return self.rank

    @property
    def df_residual(self) -> int:
        return self.frame.observations - self.rank

    @property
    def sigma(self) -> float:
        return math.sqrt(self.rss / self.df_residual) if self.df_residual else math.nan

    @property
    def target(self) -> Floats:
        """What the coefficients are fitted to."""
        return self.frame.response

    @property
    def weighted_residuals(self) -> Floats:
        weights = self.frame.weights
        return self.residuals if weights is None else self.residuals * np.sqrt(weights)

    @property
    def scaled_residuals(self) -> Floats:
        return self.weighted_residuals / self.sigma

    def residual_types(self) -> Mapping[str, Callable[[], Floats]]:
        plain = dict.fromkeys(("response", "working"), lambda: self.residuals)
        return plain | dict.fromkeys(("pearson", "deviance"), lambda: self.weighted_residuals)

    @np.errstate(divide="ignore")
    def error_variances(self, new: object, weights: Floats | None) -> Floats | float:
        if weights is None and new is None:
            weights = self.frame.weights
        elif weights is None and self.frame.weights is not None:
            warn(
                "The fit is weighted, but the new rows were taken to have weight 1. Pass weights=."
            )
        return self.sigma**2 / (1.0 if weights is None else weights)

    def log_likelihood(self, reml: bool | None) -> Likelihood:
        weights = self.frame.weights
        n = self.frame.observations - (self.rank if reml else 0)
        value = -n / 2 * (math.log(2 * math.pi) + 1 + log_or_minus_inf(self.rss / max(n, 1)))
        if weights is not None:
            value += float(np.log(weights[weights > 0]).sum()) / 2
        if reml:
            value -= self.log_determinant()
        return Likelihood(value, self.rank + 1, n)

    def log_determinant(self) -> float:
        """Half the log of det(X'WX), by which a restricted likelihood differs."""
        raise ComparisonError(f"REML needs a linear model, but this is {self.description}.")

    @property
    def cancelled_squares(self) -> float:
        """The sum of squares of whatever is added up to give the residuals."""
        y, weights = self.frame.response, self.frame.weights
        return float(np.einsum("i,i", y, y if weights is None else weights * y))

    @cached_property
    def rss_floor(self) -> float:
        return rounding_floor(self.cancelled_squares)

    @property
    def is_perfect(self) -> bool:
        """Whether the residuals are no more than rounding error."""
        return self.rss <= self.rss_floor

    @cached_property
    def has_nothing_to_explain(self) -> bool:
        """Whether the response is constant, so that any test would be 0/0."""
        return self.is_perfect and is_constant(self.target[self.frame.counted])

    def f_test(self, squares: ArrayLike, df: ArrayLike) -> tuple[Floats, Floats]:
        """F and p for sums of squares, against this fit's residual mean square."""
        rss = math.nan if self.has_nothing_to_explain else self.rss
        return f_test(squares, df, rss, self.df_residual)

    def require_noise(self, subject: str = "The model") -> None:
        """Refuse a fit that leaves nothing to test against."""
        if not self.df_residual:
            raise ComparisonError(
                f"{subject} leaves no residual df to test against. Use fewer terms."
            )
        if self.has_nothing_to_explain:
            raise ComparisonError(self._constant_response)

    def warn_if_perfect(self) -> None:
        if self.has_nothing_to_explain:
            warn(self._constant_response)
        elif self.is_perfect:
            warn(
                f"The fit of {self.formula} is essentially perfect: its residuals are only "
                "rounding error, so its tests and p-values are unreliable."
            )

    @property
    def _constant_response(self) -> str:
        return (
            f"{self.frame.response_label} is the same in every row, so the fit is essentially "
            "perfect and there is nothing to test. Check that it is the right column."
        )

    def require_containing(
        self, smaller: Comparable, order: Ints | None, numbers: tuple[int, int]
    ) -> None:
        """A model that contains another fits no worse, and can reproduce its fitted values."""
        small, large = numbers
        pair = f"Models {min(numbers)} and {max(numbers)} cannot be tested"
        if not isinstance(smaller, LeastSquares):
            raise ComparisonError(f"{pair}: model {small} is {smaller.description}.")
        is_worse = self.rss - smaller.rss > negligible(smaller.rss, self.cancelled_squares)
        if smaller.rank < self.rank and is_worse:
            raise ComparisonError(
                f"{pair}: model {large} has more parameters but a larger RSS "
                f"({self.rss:.6g} against {smaller.rss:.6g}). Either they are not nested, and "
                "AIC(m1, m2) is the comparison to use, or it stopped at a poor optimum: start "
                f"it from the estimates of model {small}."
            )
        fitted = smaller.fitted if order is None else smaller.fitted[order]
        if smaller.rank < self.rank and not self.can_reproduce(fitted, smaller):
            raise ComparisonError(
                f"Models {min(numbers)} and {max(numbers)} are not nested: model {large} cannot "
                f"take the shape of model {small}, so an F test between them means nothing.",
                "Compare them with AIC(m1, m2).",
            )

    def can_reproduce(self, fitted: Floats, smaller: LeastSquares) -> bool:
        """Whether some coefficients give these fitted values. This is the rule for a linear fit."""
        weights = np.ones(len(fitted)) if self.frame.weights is None else self.frame.weights
        gap = fitted - self.fitted
        parts = (
            (gap * weights)[rows] @ self.solution.rotate(block) for rows, block in self.slopes()
        )
        left = gap @ (gap * weights) - float(np.square(sum(parts)).sum())
        return bool(left <= 1e-7 * smaller.rss + 1000 * self.rss_floor)


def log_or_minus_inf(number: float) -> float:
    return math.log(number) if number > 0 else -math.inf
