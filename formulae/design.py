"""A design matrix in factored form.

A cell is one combination of factor levels. Within a cell, every design column is a constant
times one product of numeric columns:

    X[i, j] = coding[cell[i], j] * products[i, product_of[j]]

For `Velocity ~ Load * TreeF` there are three cells and two products, 1 and Load, however many
rows and columns X has. Working on those, and not on X, is what makes large fits fast.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from . import limits
from .arrays import Floats, Ints, Rows
from .coding import CodedTerm
from .errors import DataError
from .patsy_bridge import build_matrix
from .values import Factor, Value, as_floats, match_levels, same_values

# The numeric columns that are multiplied, each as (variable, column of that variable).
Product: TypeAlias = tuple[tuple[str, int], ...]

_WINDOW_ENTRIES = 2**19  # a few megabytes, so that a window stays in the processor's cache
_WIDEST_WINDOW_ENTRIES = 2**23
_SMALL_GRID = 256


@dataclass(frozen=True, eq=False)
class Design:
    terms: tuple[CodedTerm, ...]
    values: Mapping[str, Value]  # with no missing value
    length: int

    @cached_property
    def width(self) -> int:
        return sum(term.width for term in self.terms)

    @cached_property
    def column_names(self) -> list[str]:
        return [name for term in self.terms for name in term.column_names()]

    @cached_property
    def term_columns(self) -> list[range]:
        """The columns of each term."""
        spans, start = [], 0
        for term in self.terms:
            spans.append(range(start, start := start + term.width))
        return spans

    @cached_property
    def factors(self) -> dict[str, Factor]:
        labels = (part.variable for term in self.terms for part in term.parts)
        return {label: v for label in labels if isinstance(v := self.values[label], Factor)}

    @cached_property
    def _products(self) -> tuple[list[Product], Ints]:
        numbering: dict[Product, int] = {}
        product_of = []
        for term in self.terms:
            numeric = [
                (at, part.variable) for at, part in enumerate(term.parts) if part.coding is None
            ]
            if not numeric:
                product_of += [numbering.setdefault((), len(numbering))] * term.width
                continue
            for choice in term.columns():
                product = tuple(sorted((label, choice[at]) for at, label in numeric))
                product_of.append(numbering.setdefault(product, len(numbering)))
        return list(numbering), np.array(product_of, np.intp)

    @property
    def products(self) -> list[Product]:
        return self._products[0]

    @property
    def product_of(self) -> Ints:
        """For each design column, which of `products` it is a multiple of."""
        return self._products[1]

    def product_values(self, rows: Rows, out: Floats) -> None:
        """Write the products for some rows into the first columns of `out`."""
        for position, product in enumerate(self.products):
            target = out[:, position]
            if not product:
                target.fill(1)
            for order, (label, column) in enumerate(product):
                numbers = as_floats(self.values[label])
                numbers = numbers if numbers.ndim == 1 else numbers[:, column]
                if order:
                    target *= numbers[rows]
                elif isinstance(rows, slice):
                    target[:] = numbers[rows]
                else:
                    numbers.take(rows, out=target, mode="clip")

    def coding(self, levels: Mapping[str, Ints], cells: int) -> Floats:
        """One row of constants for each cell, given each factor's level in each cell."""
        return build_matrix(self.terms, levels, {}, cells)

    def windows(self) -> Iterator[Window]:
        """The rows in stretches that are small enough to work on at once."""
        width = len(self.products) + 1
        cells = math.prod(len(factor.levels) for factor in self.factors.values())
        # With many cells, a window must be long for each cell to have several rows in it.
        entries = min(max(_WINDOW_ENTRIES, 16 * cells * width**2), _WIDEST_WINDOW_ENTRIES)
        step = max(min(entries // width, max(2**15, 64 * cells * width)), 1)
        for start in range(0, self.length, step):
            yield Window(self, slice(start, min(start + step, self.length)))

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """X itself, a block of rows at a time."""
        for window in self.windows():
            start = window.rows.start
            for rows, block in window.expand(window.product_values(), window.cell):
                yield slice(start + rows.start, start + rows.stop), block

    def times(self, coefficients: Floats) -> Floats:
        """X @ coefficients, without forming X."""
        result = np.zeros(self.length)
        order = np.argsort(self.product_of, kind="stable")
        starts = np.searchsorted(self.product_of[order], np.arange(len(self.products)))
        for window in self.windows() if self.width else ():
            slopes = np.empty((len(self.products), window.cell_count))
            for cells in _stretches(window.cell_count, self.width):
                weighted = window.coding(cells) * coefficients
                slopes[:, cells] = np.add.reduceat(weighted[:, order], starts, axis=1).T
            total = result[window.rows]
            for values, slope in zip(window.product_values().T, slopes):
                total += values * (slope[0] if (slope == slope[0]).all() else slope[window.cell])
        return result

    def matrix(self) -> Floats:
        """The whole of X, as patsy builds it."""
        if self.length * self.width > limits.MATRIX_ENTRIES:
            raise DataError(
                f"The model matrix would have {self.length * self.width:,} entries, and the limit "
                f"is {limits.MATRIX_ENTRIES:,}. Fit the model to fewer rows to look at it."
            )
        codes = {label: factor.codes for label, factor in self.factors.items()}
        numbers = {
            label: as_floats(v) for label, v in self.values.items() if not isinstance(v, Factor)
        }
        return build_matrix(self.terms, codes, numbers, self.length)

    def on(self, values: Mapping[str, Value], rows: Ints) -> Design:
        """The same columns for some rows of new data."""
        matched: dict[str, Value] = {}
        for label, known in self.values.items():
            value = values[label].take(rows)
            if isinstance(known, Factor):
                value = match_levels(value, known.levels, label)
            elif isinstance(value, Factor) or value.values.size != len(rows) * known.values[0].size:
                raise DataError(f"{label} is of another kind in the new data than in the fit.")
            matched[label] = value
        return Design(self.terms, matched, len(rows))

    def reordered(self, order: Ints) -> Design:
        values = {label: value.take(order) for label, value in self.values.items()}
        return Design(self.terms, values, len(order))

    def terms_also_in(self, other: Design) -> set[int]:
        """The positions of the terms that another design has too, with the very same columns."""
        alike = {
            label
            for label, value in self.values.items()
            if label in other.values and same_values(value, other.values[label])
        }
        theirs = {term.variables: term for term in other.terms if term.variables <= alike}
        return {
            at
            for at, term in enumerate(self.terms)
            if term.variables in theirs and term.coded_like(theirs[term.variables])
        }

    def joined(self, other: Design) -> Design:
        """These columns, then those of another design for the same rows."""
        values = dict(self.values)
        renamed = {}
        for label in {part.variable for term in other.terms for part in term.parts}:
            value = other.values[label]
            shared = label in values and same_values(values[label], value)
            renamed[label] = label if shared else label + "\0"
            values.setdefault(renamed[label], value)
        added = [
            CodedTerm(tuple(part._replace(variable=renamed[part.variable]) for part in term.parts))
            for term in other.terms
        ]
        return Design((*self.terms, *added), values, self.length)


def _stretches(length: int, width: int) -> Iterator[slice]:
    step = max(_WINDOW_ENTRIES // max(width, 1), 2048)
    for start in range(0, length, step):
        yield slice(start, min(start + step, length))


class Window:
    """A stretch of rows, with the cell of each."""

    def __init__(self, design: Design, rows: slice) -> None:
        self.design = design
        self.rows = rows
        self.length: int = rows.stop - rows.start
        self.cell: Ints = np.zeros(self.length, np.intp)
        self.cell_count = 1
        self.levels: dict[str, Ints] = {}  # each factor's level in each cell
        for label, factor in design.factors.items():
            self._split_by(label, factor.codes[rows], len(factor.levels))

    def _split_by(self, label: str, codes: Ints, level_count: int) -> None:
        self.cell = self.cell * level_count + codes
        if self.cell_count * level_count <= _SMALL_GRID:
            present = np.arange(self.cell_count * level_count)
        else:  # number only the combinations that occur
            self.cell, present = pd.factorize(self.cell)
        before, level = np.divmod(present, level_count)
        self.levels = {name: levels[before] for name, levels in self.levels.items()}
        self.levels[label] = level
        self.cell_count = len(present)

    def coding(self, cells: Rows) -> Floats:
        levels = {label: levels[cells] for label, levels in self.levels.items()}
        return self.design.coding(levels, len(next(iter(levels.values()))) if levels else 1)

    def product_values(self, order: Ints | None = None, spare: int = 0) -> Floats:
        """The products for each row, in `order` if given, and `spare` more columns to fill."""
        out = np.empty((self.length, len(self.design.products) + spare), order="F")
        self.design.product_values(self.rows if order is None else order + self.rows.start, out)
        return out

    def expand(self, products: Floats, cell: Ints) -> Iterator[tuple[slice, Floats]]:
        """Rows of products as blocks of design rows. Spare columns are carried along."""
        design = self.design
        spare = range(len(design.products), products.shape[1])
        source = np.concatenate([design.product_of, spare]).astype(np.intp)
        few_cells = self.cell_count * design.width <= _WIDEST_WINDOW_ENTRIES // 4
        every_coding = self.coding(slice(None)).T if few_cells and self.levels else None
        for rows in _stretches(len(cell), design.width):
            block = products[rows].T[source]
            if every_coding is not None:
                block[: design.width] *= every_coding.take(cell[rows], axis=1)
            elif self.levels:
                block[: design.width] *= self.coding(cell[rows]).T
            yield rows, block.T
