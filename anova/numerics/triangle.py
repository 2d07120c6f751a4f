"""Householder QR, keeping only the triangular factor.

If [X y] = QR, then R holds all that least squares needs, and any set of rows may be replaced by
its own R without changing the answer. So rows can be folded into one triangle a block at a time,
and the whole of X is never held.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.linalg import lapack

from ...formulae.arrays import Floats, Ints

_LARGE_CELL = 2_000  # entries; smaller cells are factorised together, to save Python's overhead


def triangle_of_blocks(blocks: Iterable[Floats], width: int) -> Floats:
    """The triangle of a matrix that comes a block of rows at a time. Blocks may be overwritten."""
    triangle: Floats = np.zeros((width, width), order="F")
    for block in blocks:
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
    return fold(np.zeros((matrix.shape[1],) * 2, order="F"), matrix)


def shrink_cells(products: Floats, sizes: Ints) -> tuple[Floats, Ints]:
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
