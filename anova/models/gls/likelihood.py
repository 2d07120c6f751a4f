"""The likelihood of the errors' parameters, with the coefficients and sigma profiled out.

Let z be a row of [X y] over its standard deviation, and rho its correlation with the row before.
The whitened row, (z - rho z_before) / sqrt(1 - rho^2), has an independent error, so the triangle
of the whitened rows is the whole fit.

Rows that are alike in gap and variance are whitened by the same two multipliers, whatever the
parameters. So each such class of pairs [z, z_before] is replaced once by its own triangle, and a
regular series of any length then costs as much to try as one of a few rows.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas

from ....formulae.arrays import Floats, Ints
from ....formulae.design import Design
from ...numerics.triangle import shrink_cells, triangle_of_matrix
from ..groups import Groups
from .errors import Errors


class Whitened(NamedTuple):
    """The standard deviations are divided by exp(`level`), which keeps them near 1."""

    triangle: Floats
    level: float
    log_determinant: float  # half that of the errors' covariance matrix, over sigma squared

    def log_likelihood(self, length: int, reml: bool) -> float:
        logs = np.log(np.abs(self.triangle.diagonal()))
        n = self.observations(length, reml)
        value = -n / 2 * (math.log(2 * math.pi / n) + 1) - n * logs[-1] - self.log_determinant
        return float(value - logs[:-1].sum() * reml)

    def observations(self, length: int, reml: bool) -> int:
        return length - (len(self.triangle) - 1) * reml

    def log_sigma(self, length: int, reml: bool) -> float:
        size = abs(self.triangle[-1, -1]) / math.sqrt(self.observations(length, reml))
        return math.log(size) - self.level


class Profile:
    def __init__(self, errors: Errors, design: Design, y: Floats, reml: bool) -> None:
        self.errors, self.reml, self.width = errors, reml, design.width + 1
        order, gaps = errors.order, errors.gaps
        before = np.where(gaps > 0, np.roll(order, 1), order)
        classes = _alike(errors, order, before)
        self.counts, self.gaps = classes.sizes, gaps[classes.firsts]
        self.row, self.row_before = order[classes.firsts], before[classes.firsts]
        pairs, self.class_of = _pairs(errors, design, y, classes)
        self.now, self.before = pairs[:, : self.width], pairs[:, self.width :]

    def _multipliers(self, parameters: Floats) -> tuple[Floats, Floats, Floats, float, float]:
        """For each class, 1/sd of a row, 1/sd of the one before, and sqrt(1 - rho^2)."""
        errors = self.errors
        logs = errors.log_sd(parameters, self.row)
        level = float(self.counts @ logs) / errors.length
        left = np.sqrt(1 - errors.between(parameters, self.gaps)[0] ** 2)
        earlier = np.exp(level - errors.log_sd(parameters, self.row_before))
        return np.exp(level - logs), earlier, left, level, float(self.counts @ np.log(left))

    def _rows(self, own: Floats, earlier: Floats) -> Floats:
        rows = self.now * own[self.class_of, None]
        if self.errors.correlation:
            rows -= self.before * earlier[self.class_of, None]
        return rows

    def whitened(self, parameters: Floats) -> Whitened:
        own, earlier, left, level, determinant = self._multipliers(parameters)
        rho = self.errors.between(parameters, self.gaps)[0]
        rows = self._rows(own / left, rho * earlier / left)
        return Whitened(triangle_of_matrix(rows), level, determinant)

    def value(self, parameters: Floats) -> float:
        return self.whitened(parameters).log_likelihood(self.errors.length, self.reml)

    def value_and_slopes(self, parameters: Floats) -> tuple[float, Floats]:
        """If A = QT, a change dA moves the log of T's diagonal by the diagonal of Q' dA T^-1."""
        errors = self.errors
        own, earlier, left, level, determinant = self._multipliers(parameters)
        rho, rho_slope = errors.between(parameters, self.gaps)
        own, earlier = own / left, earlier / left
        rows = self._rows(own, rho * earlier)
        found = Whitened(triangle_of_matrix(rows.copy(order="F")), level, determinant)
        shares = np.full(self.width, float(self.reml))
        shares[-1] = found.observations(errors.length, self.reml)
        q = blas.dtrsm(1.0, found.triangle, rows, side=1, overwrite_b=1)
        q *= shares
        pull = blas.dtrsm(1.0, found.triangle, q, side=1, trans_a=1, overwrite_b=1)
        by_own = own * self._by_class(pull, self.now)
        slopes = errors.slopes(by_own - self.counts, self.row)
        if errors.correlation:
            by_earlier = earlier * self._by_class(pull, self.before)
            slopes -= errors.slopes(rho * by_earlier, self.row_before)
            slopes[0] = rho_slope @ ((by_earlier - rho * (by_own - self.counts)) / left**2)
        return found.log_likelihood(errors.length, self.reml), slopes

    def _by_class(self, first: Floats, second: Floats) -> Floats:
        products = np.einsum("ij,ij->i", first, second)
        return np.asarray(np.bincount(self.class_of, products, len(self.counts)), float)


def _alike(errors: Errors, order: Ints, before: Ints) -> Groups:
    variance = Groups.of((), errors.length)
    for each in errors.variances:
        variance = variance.crossed(Groups.by(each.group)).crossed(Groups.by(each.covariate))
    classes = Groups.by(errors.gaps)
    if variance.count > 1:
        for rows in (order, before):
            classes = classes.crossed(Groups.by(variance.codes[rows]))
    return classes


def _pairs(errors: Errors, design: Design, y: Floats, classes: Groups) -> tuple[Floats, Ints]:
    """Rows that stand for the pairs [z, z_before] in any sum of squares, and the class of each."""
    width, pieces, piece_classes = design.width + 1, [], []
    last: Floats = np.zeros(width)
    if errors.correlation:
        design, y = design.reordered(errors.order), y[errors.order]
    for rows, block in design.blocks():
        pairs: Floats = np.empty((len(block), width * (2 if errors.correlation else 1)), order="F")
        pairs[:, : width - 1], pairs[:, width - 1] = block, y[rows]
        if errors.correlation:
            pairs[0, width:], pairs[1:, width:] = last, pairs[:-1, :width]
            last = pairs[-1, :width].copy()
        codes = classes.codes[rows]
        local = Groups.by(codes)
        if 2 * local.count * pairs.shape[1] <= len(pairs):
            pairs, cells = shrink_cells(pairs.T.take(local.order, axis=1).T, local.sizes)
            codes = codes[local.firsts][cells]
        pieces.append(pairs)
        piece_classes.append(codes)
    return np.asfortranarray(np.concatenate(pieces)), np.concatenate(piece_classes)
