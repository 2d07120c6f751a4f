"""A family of linear combinations, and its p-values and intervals adjusted for its size."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np

from ....formulae.arrays import Floats, Ints, Mask
from ....formulae.errors import ComparisonError
from ....formulae.records import record
from ...numerics.adjustment import Adjustment, adjusted
from ...numerics.distributions import f_quantile, f_tail, t_quantile
from ...numerics.largest_t import LargestT
from ...numerics.studentized import range_quantile, range_tail
from ...results.estimates import Combinations, Estimates

Simultaneous: TypeAlias = Literal["tukey", "dunnett", "mvt", "sidak", "scheffe"]
Adjust: TypeAlias = Simultaneous | Adjustment
ADJUSTMENTS: tuple[Adjust, ...] = (*get_args(Simultaneous), *get_args(Adjustment))

MOST_MEANS = 1000  # to compare in pairs
_MOST_INTEGRATED = 100


@record
class Family:
    """Each row times the coefficients, plus its offset; or, with `pairs`, differences of those."""

    estimates: Estimates
    rows: Floats  # NaN for a mean over no cell at all
    offsets: Floats
    pairs: tuple[Ints, Ints] | None = None  # kept apart, because they can far outnumber the rows
    means: int | None = None  # how many Tukey's adjustment counts, if not the estimable ones

    def __len__(self) -> int:
        return len(self.rows if self.pairs is None else self.pairs[0])

    @cached_property
    def each(self) -> Combinations:
        """With a df for every member. All is NaN for one that is not estimable."""
        if self.pairs is None:
            found, offsets = self.estimates.of(self.rows), self.offsets
        else:
            found = self.estimates.of_differences(self.rows, *self.pairs)
            offsets = self.offsets[self.pairs[0]] - self.offsets[self.pairs[1]]
        values = found.values + offsets
        return Combinations(values, found.std_errors, np.where(np.isnan(values), np.nan, found.df))

    @cached_property
    def known(self) -> Mask:
        return ~np.isnan(self.each.values)

    def written_out(self, members: Ints | Mask | slice = slice(None)) -> Family:
        """Some members, each with a row of its own."""
        if self.pairs is None:
            return Family(self.estimates, self.rows[members], self.offsets[members])
        first, second = (at[members] for at in self.pairs)
        rows, offsets = (part[first] - part[second] for part in (self.rows, self.offsets))
        return Family(self.estimates, rows, offsets)

    def differences(self, first: Ints, second: Ints) -> Family:
        return replace(self.written_out(), pairs=(first, second))

    def combined(self, weights: Floats) -> Family:
        """A member for each row of weights."""
        members = self.written_out()
        table = np.column_stack([members.rows, members.offsets])
        lost, table = np.isnan(table).any(axis=1), np.nan_to_num(table)
        sums = weights @ table
        # Rounding error left where weights cancel would make a sum look inestimable.
        sums[np.abs(sums) < 1e-14 * (np.abs(weights) @ np.abs(table))] = 0
        sums[(weights[:, lost] != 0).any(axis=1)] = np.nan
        return Family(self.estimates, sums[:, :-1], sums[:, -1])

    def size(self, method: Adjust) -> int:
        """What the adjustment counts: means for Tukey's, dimensions for Scheffé's, else members."""
        count = int(self.known.sum())
        if method == "tukey":  # the means that have so many pairs
            return self.means or math.ceil((1 + math.sqrt(1 + 8 * count)) / 2)
        return self._rank if method == "scheffe" and count else count

    def p_values(self, method: Adjust) -> Floats:
        each, size = self.each, self.size(method)
        if size < 2:
            return each.p_values()
        match method:
            case "tukey":
                return range_tail(math.sqrt(2) * np.abs(each.t()), size, self._df)
            case "dunnett" | "mvt":
                return self._largest.tail(np.abs(each.t()), each.df)
            case "scheffe":
                return f_tail(each.t() ** 2 / size, size, each.df)
            case "sidak":
                with np.errstate(divide="ignore"):
                    return np.asarray(-np.expm1(size * np.log1p(-each.p_values())))
        return adjusted(each.p_values(), method, size)

    def limits(self, level: float, method: Adjust) -> tuple[Floats, Floats]:
        return self.each.within(self._multiples(level, for_intervals(method)))

    def _multiples(self, level: float, method: Adjust) -> Floats:
        size, df = self.size(method), self._df
        if method == "none" or size < 2:
            return t_quantile(level, df)
        match method:
            case "tukey":
                return range_quantile(level, size, df) / math.sqrt(2)
            case "dunnett" | "mvt":
                return self._largest.quantile(level, df)
            case "scheffe":
                return np.sqrt(size * f_quantile(level, size, df))
            case "sidak":
                return t_quantile(level ** (1 / size), df)
        return t_quantile(1 - (1 - level) / size, df)

    @property
    def _df(self) -> float | Floats:
        """One number if it serves all, which saves the distributions most of their work."""
        return self.each.df if callable(self.estimates.df) else self.estimates.df

    @cached_property
    def _rank(self) -> int:
        members = np.flatnonzero(self.known)
        if self.pairs is not None:  # one estimable difference for each mean spans the others
            later = np.maximum(*self.pairs)[members]
            members = members[np.unique(later, return_index=True)[1]]
        return int(np.linalg.matrix_rank(self._unit_spread(members), tol=1e-7))

    @cached_property
    def _largest(self) -> LargestT:
        if (count := int(self.known.sum())) > _MOST_INTEGRATED:
            raise ComparisonError(
                f"Dunnett's integral takes at most {_MOST_INTEGRATED} comparisons, and there are "
                f"{count:,}.",
                'Use adjust="sidak", which is a little more cautious.',
            )
        spread = self._unit_spread(self.known)
        return LargestT(spread @ spread.T, self.pairs if self.known.all() else None)

    def _unit_spread(self, members: Ints | Mask) -> Floats:
        spread = np.nan_to_num(self.estimates.spread(self.written_out(members).rows))
        lengths = np.hypot.reduce(spread, axis=1, keepdims=True)
        return np.asarray(spread / np.where(lengths, lengths, 1))


def every_pair(count: int) -> tuple[Ints, Ints]:
    """The earlier and the later of each pair: 1 and 2, 1 and 3, and so on."""
    first, second = np.nonzero(np.arange(count)[:, None] < np.arange(count))
    return first, second


def for_intervals(method: Adjust) -> Adjust:
    """A method that works from the ranks of p-values has no intervals, so they are Bonferroni's."""
    return method if method == "none" or method in get_args(Simultaneous) else "bonferroni"
