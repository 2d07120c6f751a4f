"""Householder QR of a design, keeping only the triangular factor.

If [X y] = QR, then R holds all that least squares needs, and any set of rows may be replaced by
its own R without changing the answer. That is used twice here. The rows of one cell differ only
in a few numeric products, so they shrink to a small triangle before the coding widens them. The
widened rows are then folded, block by block, into the one triangle that is kept.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.linalg import lapack

from ...formulae.arrays import Floats, Ints
from ...formulae.design import Design, Window

_NOT_WORTH_SHRINKING = 8_000  # entries of X
_LARGE_CELL = 2_000  # entries; smaller cells are factorised together, to save Python's overhead


def triangle_of(design: Design, y: Floats, weights: Floats | None, centre: float = 0.0) -> Floats:
    """The upper triangle R of [X, y - centre], with rows scaled by the roots of their weights."""
    triangle = _empty_triangle(design.width + 1)
    for window in design.windows():
        order = _order_by_cell(window)
        rows = window.rows if order is None else order + window.rows.start
        products = window.product_values(order, spare=1)
        np.subtract(y[rows], centre, out=products[:, -1])
        if weights is not None:
            products *= np.sqrt(weights[rows])[:, None]
        cell = window.cell
        if order is not None:
            products, cell = _shrink_cells(products, np.bincount(cell, minlength=window.cell_count))
        elif window.cell_count == 1:  # the products are then the columns themselves
            products, cell = triangle_of_matrix(products), cell[:1].repeat(products.shape[1])
        for _, block in window.expand(products, cell):
            triangle = fold(triangle, block)
    return triangle


def fold(triangle: Floats, rows: Floats) -> Floats:
    """The triangle of `triangle` stacked on `rows`. Both may be overwritten."""
    width = len(triangle)
    # Narrow panels and stretches that fit the processor's cache were the fastest when measured.
    panel = min(width, 4 if width < 32 else 8 if width < 100 else 16 if width < 500 else 32)
    step = max(2**15 // width, 4 * width, 256)
    for start in range(0, len(rows), step):
        triangle = lapack.dtpqrt(0, panel, triangle, rows[start : start + step], 1, 1)[0]
    return triangle


def triangle_of_matrix(matrix: Floats) -> Floats:
    """The triangle of an ordinary matrix, which may be overwritten."""
    return fold(_empty_triangle(matrix.shape[1]), matrix)


def _empty_triangle(width: int) -> Floats:
    return np.zeros((width, width), order="F")


def _order_by_cell(window: Window) -> Ints | None:
    """The order that brings each cell's rows together, or None where that would not pay."""
    if window.cell_count == 1 or window.length * window.design.width < _NOT_WORTH_SHRINKING:
        return None
    if window.length < window.cell_count * (len(window.design.products) + 1):
        return None
    # numpy sorts small integer types by radix, in linear time.
    return window.cell.astype(np.min_scalar_type(window.cell_count)).argsort(kind="stable")


def _shrink_cells(products: Floats, sizes: Ints) -> tuple[Floats, Ints]:
    """Replace each cell's rows by their triangle. Returns the new rows and the cell of each."""
    width = products.shape[1]
    starts = np.cumsum(sizes) - sizes
    few = sizes <= width
    large = ~few & (sizes * width >= _LARGE_CELL)
    pieces, cells = [], []
    for cell in np.flatnonzero(large):
        pieces.append(triangle_of_matrix(products[starts[cell] : starts[cell] + sizes[cell]]))
        cells.append(np.full(width, cell))
    for size in np.unique(sizes[~large & (sizes > 0)]):
        alike = np.flatnonzero(sizes == size)
        stack: Any = products[starts[alike, None] + np.arange(size)]
        stack = np.linalg.qr(stack, mode="r") if size > width else stack
        pieces.append(stack.reshape(-1, width))
        cells.append(np.repeat(alike, stack.shape[1]))
    return np.concatenate(pieces), np.concatenate(cells)
