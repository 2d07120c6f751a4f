"""Inference on linear combinations of coefficients: every t test, Wald test and interval.

With X = QR, the estimates are R^-1 times the effects Q'y. So a combination x of the coefficients
is the combination x R^-1 of the effects, and under least squares the effects are independent, each
with standard deviation sigma. Any other covariance, such as a robust one, is other `noise` in the
effects. Working there keeps the digits that a covariance matrix of the coefficients would lose.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...formulae.arrays import Floats, Ints, Mask
from ...formulae.records import record
from ..numerics.distributions import f_tail, t_quantile, t_tails
from ..numerics.solve import Solution
from .columns import Column, Role, only_where


@record
class Combinations:
    """Estimated quantities. One that the data cannot determine has NaN throughout."""

    values: Floats
    std_errors: Floats
    df: float | Floats

    @np.errstate(all="ignore")
    def t(self, null: float | Floats = 0.0) -> Floats:
        return np.asarray((self.values - null) / self.std_errors)

    def p_values(self, null: float | Floats = 0.0) -> Floats:
        return t_tails(self.t(null), self.df)

    def within(self, multiples: float | Floats) -> tuple[Floats, Floats]:
        """The limits that lie so many standard errors to each side."""
        margin = multiples * self.std_errors
        return self.values - margin, self.values + margin

    def limits(self, level: float) -> tuple[Floats, Floats]:
        return self.within(t_quantile(level, self.df))


def root_of(covariance: Floats) -> Floats:
    """A matrix N for which N N' is the covariance. What is only rounding error is taken as 0."""
    sizes, axes = np.linalg.eigh(covariance)
    return np.asarray(axes * np.sqrt(np.where(sizes > 1e-14 * sizes.max(initial=0), sizes, 0)))


class WaldTest(NamedTuple):
    f: float
    df: int
    residual_df: float
    p_value: float


@record
class Estimates:
    """A fit's coefficients, with their uncertainty."""

    names: Sequence[str]
    values: Floats  # NaN where a coefficient is aliased
    solution: Solution  # its triangle is R, and it knows which combinations are estimable
    noise: float | Floats  # sigma, or a matrix N for which the effects have covariance N N'
    df: float | Callable[[Floats], Floats]  # or a rule that gives the df of each row of a `spread`

    @cached_property
    def values_or_0(self) -> Floats:
        return np.where(np.isnan(self.values), 0, self.values)

    def with_covariance(self, covariance: Floats) -> Estimates:
        """The same estimates under another covariance matrix of the kept coefficients."""
        return replace(self, noise=root_of(self.solution.r @ covariance @ self.solution.r.T))

    def estimable(self, rows: Floats) -> Mask:
        """Whether the data determine each combination. A row has a weight for every coefficient."""
        return self.solution.estimable(rows)

    def spread(self, rows: Floats) -> Floats:
        """A matrix S for which the combinations have covariance S S'."""
        return self._with_noise(self.solution.rotate(rows))

    def _with_noise(self, rotated: Floats) -> Floats:
        return rotated @ self.noise if isinstance(self.noise, np.ndarray) else rotated * self.noise

    def _df_of(self, spread: Floats) -> float | Floats:
        return self.df(spread) if callable(self.df) else self.df

    def _described(self, values: Floats, spread: Floats, known: Mask) -> Combinations:
        errors = np.sqrt(np.einsum("ij,ij->i", spread, spread))
        values[~known] = errors[~known] = np.nan
        return Combinations(values, errors, self._df_of(spread))

    def of(self, rows: Floats) -> Combinations:
        """The combination of the coefficients in each row."""
        return self._described(rows @ self.values_or_0, self.spread(rows), self.estimable(rows))

    def of_differences(self, rows: Floats, first: Ints, second: Ints) -> Combinations:
        """`rows[first] - rows[second]`, for pairs that can far outnumber the rows."""
        sizes = np.abs(rows)
        rows = rows - np.nan_to_num(rows[0])  # what the rows share cancels in every difference
        rows[np.abs(rows) < 1e-14 * sizes] = 0  # even if they were rounded differently
        values, spread, pieces = rows @ self.values_or_0, self.spread(rows), []
        for start in range(0, len(first), step := max(len(rows), 256)):
            i, j = first[start : start + step], second[start : start + step]
            known = self.estimable(rows[i] - rows[j])
            pieces.append(self._described(values[i] - values[j], spread[i] - spread[j], known))
        return self._joined(pieces)

    def _joined(self, pieces: Sequence[Combinations]) -> Combinations:
        def whole(parts: Iterable[float | Floats]) -> Floats:
            return np.concatenate([np.empty(0), *map(np.atleast_1d, parts)])

        return Combinations(
            whole(piece.values for piece in pieces),
            whole(piece.std_errors for piece in pieces),
            whole(piece.df for piece in pieces) if callable(self.df) else self.df,
        )

    @cached_property
    def own_spread(self) -> Floats:
        """The `spread` of the coefficients themselves, with NaN for an aliased one."""
        kept = self._with_noise(self.solution.r_inverse)
        spread = np.full((len(self.values), kept.shape[1]), np.nan)
        spread[self.solution.kept] = kept
        return spread

    @cached_property
    def coefficients(self) -> Combinations:
        """Each coefficient on its own, with the aliased ones taken as absent from the model."""
        return self._described(self.values.copy(), self.own_spread, ~np.isnan(self.values))

    @property
    def covariance(self) -> Floats:
        """With NaN in the row and column of an aliased coefficient."""
        return self.own_spread @ self.own_spread.T

    def wald(self, rows: Floats, null: float | Floats = 0.0) -> WaldTest:
        """The F test that estimable, linearly independent combinations all equal `null`."""
        return self._wald(self.spread(rows), rows @ self.values_or_0 - null)

    def wald_of_effects(self, rows: Floats, null: float | Floats = 0.0) -> WaldTest:
        """The same, for combinations of the effects."""
        return self._wald(self._with_noise(rows), rows @ self.solution.effects - null)

    def _wald(self, spread: Floats, departures: Floats) -> WaldTest:
        basis, r = np.linalg.qr(spread.T)
        df, residual_df = len(spread), float(np.min(self._df_of(basis.T)))
        f = np.nan  # unless the covariance has something to say about every direction
        if len(r) == df and (np.abs(r.diagonal()) > 1e-7 * np.hypot.reduce(r, axis=0)).all():
            distances = np.linalg.solve(r.T, departures)
            f = float(distances @ distances) / df
        return WaldTest(f, df, residual_df, float(f_tail(f, df, residual_df)))

    def coefficient_columns(
        self, labels: Sequence[str] = ("Estimate", "Std. Error", "t value", "Pr(>|t|)")
    ) -> tuple[Column, ...]:
        """The t test of each coefficient, with None in the row of an aliased one."""
        each, kept = self.coefficients, (~np.isnan(self.values)).tolist()
        roles = (Role.ESTIMATE, Role.STD_ERROR, Role.STATISTIC, Role.P_VALUE)
        numbers = (each.values, each.std_errors, each.t(), each.p_values())
        return tuple(
            Column(label, role, only_where(values.tolist(), kept))
            for label, role, values in zip(labels, roles, numbers)
        )
