"""The strata: what each term of `Error()` adds to those before it, with a fit of its own.

The part of [X y] that lies in a stratum has as many rows as the data, though they span only the
stratum's df. Their triangle is that of any other rows with the same sums of squares and products.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ....formulae import limits
from ....formulae.arrays import Floats
from ....formulae.errors import DataError
from ....formulae.model import Model
from ....formulae.records import record
from ....formulae.values import ID_OR_MEASUREMENT
from ...numerics.rounding import rounding_floor
from ...numerics.solve import Solution, solve
from ...numerics.triangle import triangle_of_matrix
from ..groups import Groups
from ..linear.sequential import Gain, sequential_gains, without_noise
from .projection import Space
from .units import ErrorTerm

WITHIN = "Within"


@record
class Stratum:
    name: str
    term: ErrorTerm | None  # None for the last, which is of single rows
    solution: Solution  # a column that has no part in the stratum is 0
    gains: dict[str, Gain]
    residual: Gain

    @property
    def mean_square(self) -> float:
        return self.residual.squares / self.residual.df


class Columns:
    """[X y], about its means if the model has an intercept."""

    def __init__(self, model: Model, tol: float) -> None:
        self.model, self.tol, design = model, tol, model.design
        if design.length * design.width > limits.MATRIX_ENTRIES:
            raise DataError(
                f"With Error(), {design.width:,} columns are too many for {design.length:,} rows.",
                ID_OR_MEASUREMENT,
            )
        self.values: Floats = np.empty((design.length, design.width + 1), order="F")
        for rows, block in design.blocks():
            self.values[rows, :-1] = block
        self.values[:, -1] = model.frame.response - (0 if model.offset is None else model.offset)
        # A mean of many rows can be off by more than one rounding.
        self.floors = 64 * rounding_floor(np.einsum("ij,ij->j", self.values, self.values))
        self.means = self.values.mean(axis=0) * model.terms.intercept
        self.values -= self.means
        self.squares = np.einsum("ij,ij->j", self.values, self.values)

    def stratum(self, name: str, term: ErrorTerm | None, part: Floats, df: int) -> Stratum:
        """The fit to a part of the columns that has `df` dimensions. It may be overwritten."""
        least = np.maximum(self.floors, self.tol**2 * self.squares)
        least[-1] = self.floors[-1]
        part[:, np.einsum("ij,ij->j", part, part) <= least] = 0
        solution = solve(triangle_of_matrix(part), self.tol, df)
        gains = sequential_gains(self.model.design, solution)
        if solution.rss > least[-1]:
            return Stratum(name, term, solution, gains, Gain(df - solution.rank, solution.rss))
        gains = without_noise(gains, least[-1])
        return Stratum(name, term, solution, gains, Gain(df - solution.rank, 0.0))

    def strata(self, terms: Sequence[ErrorTerm]) -> Iterator[Stratum]:
        """Those that have any df. They use up the columns."""
        rest, rank = self.values, int(self.model.terms.intercept)
        whole = [ErrorTerm((), Groups.of((), len(rest)))] * rank
        for count, term in enumerate(terms, 1):
            space = Space([*whole, *terms[:count]])
            if space.rank > rank:
                part = space.project(rest)
                rest -= part
                yield self.stratum(term.label, term, part, space.rank - rank)
                rank = space.rank
        if rank < len(rest):
            yield self.stratum(WITHIN, None, rest, len(rest) - rank)
