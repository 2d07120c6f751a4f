"""The triangle of a design, from its factored form.

The rows of one cell differ only in a few numeric products, so they shrink to a small triangle
before the coding widens them. The widened rows are then folded into the one triangle that is kept.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ....formulae.arrays import Floats, Ints
from ....formulae.design import Design
from ....formulae.window import Window
from ...numerics.triangle import shrink_cells, triangle_of_blocks, triangle_of_matrix


def triangle_of(design: Design, y: Floats, weights: Floats | None, centre: float = 0.0) -> Floats:
    """The upper triangle R of [X, y - centre], with rows scaled by the roots of their weights.

    `y` may have several columns.
    """
    y = y[:, None] if y.ndim == 1 else y
    columns, is_small = design.width, design.is_small
    width = columns + y.shape[1]
    if design.length >= columns and not is_small:
        return triangle_of_blocks(_shrunk_blocks(design, y, weights, centre), width)
    rows = np.empty((design.length, width), order="F")
    for stretch, block in [(slice(None), design.small_matrix)] if is_small else design.blocks():
        rows[stretch, :columns] = block
    np.subtract(y, centre, out=rows[:, columns:])
    if weights is not None:
        rows *= np.sqrt(weights)[:, None]
    if design.length >= columns:
        return triangle_of_matrix(rows)
    triangle = np.zeros((width, width))  # with so few rows, most of it stays 0
    triangle[: len(rows)] = np.linalg.qr(rows, mode="r")
    return triangle


def _shrunk_blocks(
    design: Design, y: Floats, weights: Floats | None, centre: float
) -> Iterator[Floats]:
    for window in design.windows():
        order = _order_by_cell(window, y.shape[1])
        rows = window.rows if order is None else order + window.rows.start
        products = window.product_values(order, spare=y.shape[1])
        for at in range(-y.shape[1], 0):
            np.subtract(y[rows, at], centre, out=products[:, at])
        if weights is not None:
            products *= np.sqrt(weights[rows])[:, None]
        cell = window.cell
        if order is not None:
            products, cell = shrink_cells(products, np.bincount(cell, minlength=window.cell_count))
        elif window.cell_count == 1:  # the products are then the columns themselves
            products, cell = triangle_of_matrix(products), cell[:1].repeat(products.shape[1])
        for _, block in window.expand(products, cell):
            yield block


def _order_by_cell(window: Window, spare: int) -> Ints | None:
    """The order that brings each cell's rows together, or None where that would not pay."""
    rows_left = window.cell_count * (len(window.design.layout.products) + spare)
    if window.cell_count == 1 or window.length < rows_left:
        return None
    return window.order_by_cell()
