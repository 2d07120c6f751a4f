"""A fit's correlation and variance functions together, under one vector of parameters."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from ....formulae.arrays import Floats, Ints, Mask, Rows
from ....formulae.records import record
from .correlation import Correlation
from .variance import Variance

_REACH = 25.0  # in units of a parameter's scale


@record
class Errors:
    """The first parameter is the correlation's, or else 0. Each variance function's follow."""

    length: int
    correlation: Correlation | None = None
    variances: Sequence[Variance] = ()

    @property
    def order(self) -> Ints:
        return np.arange(self.length) if self.correlation is None else self.correlation.order

    @property
    def gaps(self) -> Floats:
        return np.zeros(self.length) if self.correlation is None else self.correlation.gaps

    @cached_property
    def parts(self) -> list[tuple[Variance, slice]]:
        """Each variance function, and where its parameters stand."""
        ends = accumulate((len(each.names) for each in self.variances), initial=1)
        return [(each, slice(*span)) for each, span in zip(self.variances, pairwise(ends))]

    @property
    def variance_names(self) -> list[str]:
        """R tells the parameters of several variance functions apart by letters."""
        if len(self.variances) == 1:
            return self.variances[0].names
        lettered = enumerate(self.variances, ord("A"))
        return [f"{chr(letter)}.{name}" for letter, each in lettered for name in each.names]

    @cached_property
    def is_free(self) -> Mask:
        first = self.correlation is not None and not self.correlation.specification.is_fixed
        return np.concatenate([[first], *(each.is_free for each in self.variances)])

    @cached_property
    def scales(self) -> Floats:
        first = 1.0 if self.correlation is None else self.correlation.scale
        return np.concatenate([[first], *(np.full(len(v.names), v.scale) for v in self.variances)])

    @property
    def trials(self) -> list[Floats]:
        firsts = [0.0] if self.correlation is None else self.correlation.trials
        rest = [each.start for each in self.variances]
        return [np.concatenate([[first], *rest]) for first in firsts]

    @property
    def bounds(self) -> Floats:
        """A lower and an upper one for each parameter."""
        bounds = np.outer(self.scales, [-_REACH, _REACH])
        if self.correlation:
            bounds[0] = self.correlation.bounds
        return bounds

    def between(self, parameters: Floats, gaps: Floats) -> tuple[Floats, Floats]:
        """The correlation across each gap, and its slope in the first parameter."""
        if self.correlation is None:
            return np.zeros(len(gaps)), np.zeros(len(gaps))
        return self.correlation.between(parameters[0], gaps)

    def log_sd(self, parameters: Floats, rows: Rows = slice(None)) -> Floats:
        """The log of each row's standard deviation, over sigma."""
        total = np.zeros(self.length if isinstance(rows, slice) else len(rows))
        for each, own in self.parts:
            total += parameters[own][each.group[rows]] * each.covariate[rows]
        return total

    def slopes(self, in_log_sd: Floats, rows: Rows) -> Floats:
        """From a function's slope in the log sd of these rows to its slope in each parameter."""
        sums = (
            np.bincount(each.group[rows], in_log_sd * each.covariate[rows], len(each.names))
            for each in self.variances
        )
        return np.concatenate([[0.0], *sums])

    def uncorrelated(self, parameters: Floats, scaled: Floats) -> Floats:
        """Residuals that have one variance, less what the one before predicts, and rescaled."""
        order, rho = self.order, self.between(parameters, self.gaps)[0]
        in_time, result = scaled[order], np.empty(self.length)
        result[order] = (in_time - rho * np.roll(in_time, 1)) / np.sqrt(1 - rho**2)
        return result
