"""A stretch of a design's rows, sorted into cells: the unit of all work on large data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np
import pandas as pd

from .arrays import Floats, Ints, Rows, order_by_code
from .layout import Layout
from .values import Factor

ENTRIES = 2**19  # a few megabytes, so that a window stays in the processor's cache
MOST_ENTRIES = 2**23
_WORK_FOR_A_CELL = 2**17  # the arithmetic that takes as long as a turn of a Python loop


class Factored(Protocol):
    """What a window needs of its design."""

    @property
    def layout(self) -> Layout: ...
    @property
    def width(self) -> int: ...
    @property
    def factors(self) -> dict[str, Factor]: ...
    def product_values(self, rows: Rows, out: Floats) -> None: ...


def stretches(length: int, width: int) -> Iterator[slice]:
    step = max(ENTRIES // max(width, 1), 512)
    for start in range(0, length, step):
        yield slice(start, min(start + step, length))


class Window:
    """A stretch of rows, with the cell of each."""

    def __init__(self, design: Factored, rows: slice) -> None:
        self.design = design
        self.rows = rows
        self.length: int = rows.stop - rows.start
        self.cell: Ints = np.zeros(self.length, np.intp)
        self.cell_count = 1
        self._levels: dict[str, Ints] = {}  # each factor's level in each cell
        for label, factor in design.factors.items():
            level_count = len(factor.levels)
            if self.cell_count > 1:
                self.cell *= level_count
            self.cell += factor.codes[rows]
            self.cell_count *= level_count
            if design.layout.every_coding is None:
                self._keep_occupied_cells(label, level_count)

    def _keep_occupied_cells(self, newest: str, level_count: int) -> None:
        """There are too many possible cells to code them all, so number only those that occur."""
        self.cell, occupied = pd.factorize(self.cell)
        before, level = np.divmod(occupied, level_count)
        self._levels = {label: levels[before] for label, levels in self._levels.items()}
        self._levels[newest] = level
        self.cell_count = len(occupied)

    def coding(self, cells: Rows) -> Floats:
        layout = self.design.layout
        if layout.every_coding is not None:
            if isinstance(cells, slice):
                return layout.every_coding[cells]
            return layout.every_coding.take(cells, axis=0)
        return layout.coding({label: levels[cells] for label, levels in self._levels.items()})

    def product_values(self, order: Ints | None = None, spare: int = 0) -> Floats:
        """The products for each row, in `order` if given, and `spare` more columns to fill."""
        out = np.empty((self.length, len(self.design.layout.products) + spare), order="F")
        self.design.product_values(self.rows if order is None else order + self.rows.start, out)
        return out

    def expand(self, products: Floats, cell: Ints) -> Iterator[tuple[slice, Floats]]:
        """Rows of products as blocks of design rows. Spare columns are carried along."""
        design = self.design
        source = np.concatenate(
            [design.layout.product_of, np.arange(len(design.layout.products), products.shape[1])]
        )
        few_cells = self.cell_count * design.width <= MOST_ENTRIES // 4
        every_coding = self.coding(slice(None)).T if few_cells else None
        for rows in stretches(len(cell), design.width):
            block = products[rows].T[source]
            if every_coding is None:
                block[: design.width] *= self.coding(cell[rows]).T
            elif self.cell_count > 1:
                block[: design.width] *= every_coding.take(cell[rows], axis=1)
            yield rows, block.T

    def order_by_cell(self) -> Ints:
        return order_by_code(self.cell, self.cell_count)

    def images(self, linear: Callable[[Floats], Floats]) -> Iterator[tuple[Rows, Floats]]:
        """Rows that are as long as those of `linear(X)`, with where they belong in the window.

        A cell's rows are mixtures of a few: one for each product. Where cells are large, only
        those go through `linear`, and a triangle that keeps lengths stands in for their images.
        """
        count, width = len(self.design.layout.products), self.design.width
        saved = (self.length / self.cell_count - 4 * count) * width**2
        if width < 4 * count or saved < _WORK_FOR_A_CELL:
            for rows, block in self.expand(self.product_values(), self.cell):
                yield rows, linear(block)
            return
        order = self.order_by_cell()
        ends = np.searchsorted(self.cell[order], np.arange(self.cell_count + 1)).tolist()
        products = self.product_values(order)
        belongs = self.design.layout.product_of == np.arange(count)[:, None]
        for cells in stretches(self.cell_count, count * width):
            few = self.coding(cells)[:, None, :] * belongs
            images = linear(few.reshape(-1, width)).reshape(len(few), count, -1)
            for cell, triangle in enumerate(np.linalg.qr(images.swapaxes(1, 2), "r"), cells.start):
                own = slice(ends[cell], ends[cell + 1])
                yield order[own], products[own] @ triangle.T
