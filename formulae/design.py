"""A design matrix in factored form.

A cell is one combination of factor levels. Within a cell, every design column is a constant
times one product of numeric columns:

    X[i, j] = coding[cell[i], j] * products[i, product_of[j]]

For `Velocity ~ Load * TreeF` there are three cells and two products, 1 and Load, however many
rows and columns X has. Working on those, and not on X, is what makes large fits fast.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np

from . import limits
from .arrays import Floats, Ints, Rows
from .coding import CodedTerm
from .errors import DataError
from .layout import Layout, Product
from .patsy_bridge import build_matrix
from .records import record
from .values import Factor, Numbers, Value, as_floats, match_levels, same_values
from .window import ENTRIES, MOST_ENTRIES, Window, stretches

_SMALL_ENTRIES, _SMALL_IF_CODED_ANEW = 2**13, 2**18
_OTHER = " (in the other design)"  # no label can end so


@record
class Design:
    layout: Layout
    values: Mapping[str, Value]  # with no missing value
    length: int

    @property
    def terms(self) -> tuple[CodedTerm, ...]:
        return self.layout.terms

    @property
    def width(self) -> int:
        return self.layout.width

    @property
    def term_columns(self) -> list[range]:
        return self.layout.term_columns

    @cached_property
    def column_names(self) -> list[str]:
        return [name for term in self.terms for name in term.column_names(self.values)]

    @property
    def factors(self) -> dict[str, Factor]:
        labels = self.layout.level_counts
        return {label: v for label in labels if isinstance(v := self.values[label], Factor)}

    def time_scales(self) -> Floats | None:
        """For each column, the share of its length that is not owed to counting from 1970.

        None if the design has no dates or times. A factor's columns get the smallest share,
        because they can stand in for the intercept.
        """
        shares = {
            label: _spread_over_size(value.values, label)
            for label, value in self.values.items()
            if isinstance(value, Numbers) and value.is_moment
        }
        if not shares:
            return None
        scales = [
            math.prod(shares.get(label, 1) for label, _ in product)
            if product
            else min(shares.values())
            for product in self.products
        ]
        return np.array(scales, float)[self.product_of]

    @property
    def has_constant(self) -> bool:
        """Whether there is an intercept, or a term with a column for every one of its cells."""
        return any(
            all(p.coding is not None and len(p.suffixes) == len(p.coding) for p in term.parts)
            for term in self.terms
        )

    def with_terms(self, terms: Iterable[CodedTerm]) -> Design:
        """Other columns from the same variables."""
        return Design(Layout(tuple(terms)), self.values, self.length)

    @property
    def products(self) -> list[Product]:
        return self.layout.products

    @property
    def product_of(self) -> Ints:
        return self.layout.product_of

    def product_values(self, rows: Rows, out: Floats) -> None:
        """Write the products for some rows into the first columns of `out`."""
        made: dict[Product, Floats] = {}
        for product, target in zip(self.products, out.T):
            if not product:
                target.fill(1)
            elif len(product) > 1 and product[:-1] in made and product[-1:] in made:
                np.multiply(made[product[:-1]], made[product[-1:]], out=target)  # a:b times c
            else:
                self._pick(product[0], rows, target)
                for factor in product[1:]:
                    target *= self._numbers(*factor)[rows]
            made[product] = target

    def _numbers(self, label: str, column: int) -> Floats:
        numbers = as_floats(self.values[label])
        return numbers if numbers.ndim == 1 else numbers[:, column]

    def _pick(self, factor: tuple[str, int], rows: Rows, out: Floats) -> None:
        if isinstance(rows, slice):
            out[:] = self._numbers(*factor)[rows]
        else:
            self._numbers(*factor).take(rows, out=out, mode="clip")

    def windows(self) -> Iterator[Window]:
        """The rows in stretches that are small enough to work on at once."""
        width = len(self.products) + 1
        cells = self.layout.cell_count
        # With many cells, a window must be long for each cell to have several rows in it.
        entries = min(max(ENTRIES, 16 * cells * width**2), MOST_ENTRIES)
        step = max(min(entries // width, max(2**15, 64 * cells * width)), 1)
        for start in range(0, self.length, step):
            yield Window(self, slice(start, min(start + step, self.length)))

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """X itself, a block of rows at a time. The caller may overwrite the blocks."""
        if self.is_small:
            yield slice(0, self.length), self.small_matrix.copy(order="F")
            return
        for window in self.windows():
            start = window.rows.start
            for rows, block in window.expand(window.product_values(), window.cell):
                yield slice(start + rows.start, start + rows.stop), block

    @property
    def is_small(self) -> bool:
        """Whether X is quicker to keep than to work round. Each pass codes many cells anew."""
        most = _SMALL_IF_CODED_ANEW if self.layout.every_coding is None else _SMALL_ENTRIES
        return 0 < self.length * self.width <= most

    @cached_property
    def small_matrix(self) -> Floats:
        """X, where it `is_small`. It must not be overwritten."""
        window = Window(self, slice(0, self.length))
        return window.product_values().take(self.product_of, axis=1) * window.coding(window.cell)

    def times(self, coefficients: Floats) -> Floats:
        """X @ coefficients, without forming X."""
        if self.is_small:
            return self.small_matrix @ coefficients
        result = np.zeros(self.length)
        order = np.argsort(self.product_of, kind="stable")
        starts = np.searchsorted(self.product_of[order], np.arange(len(self.products)))
        for window in self.windows() if self.width else ():
            slopes = np.empty((len(self.products), window.cell_count))
            for cells in stretches(window.cell_count, self.width):
                weighted = window.coding(cells) * coefficients
                slopes[:, cells] = np.add.reduceat(weighted[:, order], starts, axis=1).T
            total = result[window.rows]
            for values, slope in zip(window.product_values().T, slopes):
                total += values * (slope[0] if (slope == slope[0]).all() else slope[window.cell])
        return result

    def squared_lengths(self, linear: Callable[[Floats], Floats]) -> Floats:
        """The squared length of each row of `linear(X)`, for a linear function of each row."""
        if self.is_small:
            image = linear(self.small_matrix.copy(order="F"))
            return np.asarray(np.einsum("ij,ij->i", image, image))
        squares = np.empty(self.length)
        for window in self.windows():
            for rows, image in window.images(linear):
                squares[window.rows][rows] = np.einsum("ij,ij->i", image, image)
        return squares

    def matrix(self) -> Floats:
        """The whole of X, as patsy builds it."""
        if self.length * self.width > limits.MATRIX_ENTRIES:
            raise DataError(
                f"The model matrix would have {self.length * self.width:,} entries, and the limit "
                f"is {limits.MATRIX_ENTRIES:,}.",
                "Fit the model to fewer rows to look at it.",
            )
        matrix = np.empty((self.length, self.width))
        for rows in stretches(self.length, self.width):  # patsy is far quicker within the cache
            codes = {label: factor.codes[rows] for label, factor in self.factors.items()}
            numbers = {
                k: v.values[rows] for k, v in self.values.items() if not isinstance(v, Factor)
            }
            matrix[rows] = build_matrix(self.terms, codes, numbers, rows.stop - rows.start)
        return matrix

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
        return Design(self.layout, matched, len(rows))

    def reordered(self, order: Ints) -> Design:
        values = {label: value.take(order) for label, value in self.values.items()}
        return Design(self.layout, values, len(order))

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
            renamed[label] = label if shared else label + _OTHER
            values.setdefault(renamed[label], value)
        added = [
            CodedTerm(tuple(part._replace(variable=renamed[part.variable]) for part in term.parts))
            for term in other.terms
        ]
        return Design(Layout((*self.terms, *added)), values, self.length)


def _spread_over_size(times: Floats, label: str) -> float:
    share = float(np.std(times - times[0]) / max(np.abs(times).max(), 1))
    if 0 < share < limits.TIME_SPREAD:
        raise DataError(
            f"The times in {label} are too close together to be counted from 1970.",
            "Use a column of elapsed time, as in (t - t.min()).dt.total_seconds().",
        )
    return share
