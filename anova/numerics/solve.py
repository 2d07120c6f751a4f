"""Least squares from a triangle, with R's rule for aliased columns.

Columns are taken in order. One is aliased when the part of it that the kept columns before it
cannot explain is less than `tol` times its length. It is then passed over, and its coefficient is
NA. Because the order is kept, the square of each effect is what its column adds to the columns
before it, and those squares are the sequential sums of squares.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from ...formulae.arrays import Floats, Ints, Mask
from ...formulae.records import record
from .rounding import EPSILON
from .triangle import triangle_of_matrix

_ROUNDING = 1000 * EPSILON


@record
class Solution:
    """For p columns, of which `rank` are kept."""

    triangle: Floats  # (at most p + 1, p + 1): of all the columns and the response
    lengths: Floats  # (p,): of each column
    kept: Ints  # (rank,)
    rotated: Floats  # (rank, p + 1): every column, and the response, in the kept columns' basis
    remainders: Floats  # (p,): the length of each column beyond the kept ones before it
    rss: float

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def effects(self) -> Floats:
        return self.rotated[:, -1]

    @property
    def r(self) -> Floats:
        return (
            self.rotated[:, :-1] if self.rank == len(self.lengths) else self.rotated[:, self.kept]
        )

    @property
    def is_orthogonal(self) -> bool:
        """The kept columns are orthogonal when their triangle is diagonal."""
        sizes = np.abs(self.r)
        return bool(sizes.sum() - sizes.trace() <= EPSILON**0.5 * sizes.trace())

    @cached_property
    def r_inverse(self) -> Floats:
        return np.asarray(lapack.dtrtri(self.r)[0]) if self.rank else self.r

    @cached_property
    def aliased(self) -> Ints:
        return (
            self.kept[:0]
            if self.rank == len(self.lengths)
            else np.delete(np.arange(len(self.lengths)), self.kept)
        )

    @cached_property
    def aliases(self) -> Floats:
        """Each aliased column as a combination of the kept ones: (rank, p - rank)."""
        return self.back_substitute(self.rotated[:, self.aliased])

    @cached_property
    def nearly_aliased(self) -> Ints:
        """Aliased columns whose remainder, though under the tolerance, is not rounding error."""
        if not len(self.aliased):
            return self.aliased
        return self.aliased[self.remainders[self.aliased] > self.rounding_error(self.aliases)]

    def rounding_error(self, combinations: Floats) -> Floats:
        """A generous bound on the rounding error in these combinations of the kept columns."""
        return np.asarray(_ROUNDING * (self.lengths[self.kept] @ np.abs(combinations)))

    def back_substitute(self, right: Floats, transposed: bool = False) -> Floats:
        if not right.size:
            return right
        return np.asarray(lapack.dtrtrs(self.r, right, trans=int(transposed))[0])

    def rotate(self, rows: Floats, overwrite: bool = False) -> Floats:
        """X R^-1, for the kept columns of some rows. On the training rows it is the Q of the QR."""
        kept = rows if self.rank == len(self.lengths) else rows[:, self.kept]
        if not kept.size:
            return kept
        return np.asarray(blas.dtrsm(1.0, self.r, kept, side=1, overwrite_b=int(overwrite)))

    def estimable(self, rows: Floats) -> Mask:
        """Whether each row of X obeys the relations that made columns aliased."""
        if not len(self.aliased):
            return np.ones(len(rows), bool)
        kept, aliased = rows[:, self.kept], rows[:, self.aliased]
        slack = 2 * self.remainders[self.aliased] + self.rounding_error(self.aliases)
        slack = slack + 1e-9 * (np.abs(kept) @ np.abs(self.aliases))
        return np.asarray((np.abs(aliased - kept @ self.aliases) <= slack).all(axis=1))


def solve(
    triangle: Floats, tol: float, observations: int, scales: Floats | None = None
) -> Solution:
    """`scales` shrinks each column's tolerance, for columns whose length is mostly an origin.

    Rounding error could then pass for a remainder, so a column that has no more is aliased too.
    """
    if scales is None:
        return _solve(triangle, tol, observations)
    tolerances = tol * scales
    while True:
        solution = _solve(triangle, tolerances, observations)
        # Column j of R^-1 makes a unit vector out of what column j adds to those before it.
        is_noise = ~(solution.rounding_error(solution.r_inverse) < 1)
        if not is_noise.any():
            return solution
        tolerances[solution.kept[is_noise.argmax()]] = 1


def _solve(triangle: Floats, tol: float | Floats, observations: int) -> Solution:
    width = triangle.shape[1] - 1
    lengths = np.hypot.reduce(triangle[:, :width], axis=0)
    remainders = np.abs(triangle.diagonal()[:width])
    if width <= observations and np.count_nonzero(remainders > tol * lengths) == width:
        kept, work = np.arange(width), triangle
    else:
        kept, work, remainders = _pass_over_aliased(triangle, tol * lengths, observations)
    left = work[len(kept) :, -1]
    rss = float(left.dot(left)) if len(kept) < observations else 0.0
    return Solution(triangle, lengths, kept, work[: len(kept)], remainders, rss)


def solve_columns(
    triangle: Floats,
    columns: Sequence[int],
    tol: float,
    observations: int,
    scales: Floats | None = None,
) -> Solution:
    """The fit on some of a triangle's columns, in the order given. It never touches the data."""
    chosen = triangle_of_matrix(triangle[:, [*columns, -1]])
    return solve(chosen, tol, observations, None if scales is None else scales[list(columns)])


def _pass_over_aliased(
    triangle: Floats, thresholds: Floats, most: int
) -> tuple[Ints, Floats, Floats]:
    """The kept columns, the triangle restored round the others, and every column's remainder."""
    work, remainders = np.array(triangle, order="C"), np.empty(len(thresholds))
    kept: list[int] = []
    for column, threshold in enumerate(thresholds):
        if len(kept) == most:  # there is no room for another
            remainders[column:] = np.hypot.reduce(work[most:, column:-1], axis=0, initial=0)
            work[most:, column:-1] = 0
            break
        # Each column passed over so far has left one more entry below the diagonal.
        tail = work[len(kept) : column + 1, column]
        remainders[column] = np.hypot.reduce(tail, initial=0)
        if remainders[column] <= threshold:
            tail[:] = 0
            continue
        if len(tail) > 1:
            top, below, scale = lapack.dlarfg(len(tail), tail[0], tail[1:].copy())
            reflector = np.concatenate([[1.0], below])
            rest = work[len(kept) : column + 1, column + 1 :]
            rest -= np.outer(scale * reflector, np.einsum("i,ij", reflector, rest))
            tail[0], tail[1:] = top, 0
        kept.append(column)
    return np.array(kept, np.intp), work, remainders
