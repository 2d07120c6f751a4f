"""Polynomials that are orthonormal over a set of points, for poly() and ordered factors."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .arrays import Floats


class Recurrence(NamedTuple):
    """Polynomial j is (x - centre) times polynomial j - 1, less its overlap with earlier ones."""

    centre: float
    constant: float
    overlaps: Floats  # column j - 1 holds those overlaps, then the length of what was left

    def at(self, x: Floats) -> Floats:
        degree = self.overlaps.shape[1]
        basis = np.full((len(x), degree + 1), self.constant, order="F")
        for j in range(1, degree + 1):
            raised = (x - self.centre) * basis[:, j - 1] - basis[:, :j] @ self.overlaps[:j, j - 1]
            basis[:, j] = raised / self.overlaps[j, j - 1]
        return basis[:, 1:]

    def in_powers(self) -> Floats:
        """Row j - 1 holds polynomial j's coefficients of 1, x, x^2 and so on."""
        degree = self.overlaps.shape[1]
        table = np.zeros((degree + 1, degree + 1))
        table[0, 0] = self.constant
        for j in range(1, degree + 1):
            raised = np.roll(table[j - 1], 1) - self.centre * table[j - 1]
            table[j] = (raised - self.overlaps[:j, j - 1] @ table[:j]) / self.overlaps[j, j - 1]
        return table[1:]


def learn_polynomials(x: Floats, degree: int) -> tuple[Floats, Recurrence]:
    """The polynomials of degree 1 and up at x, and the recipe that gives them anywhere else."""
    centre, constant = float(x.mean()), len(x) ** -0.5
    basis = np.full((len(x), degree + 1), constant, order="F")
    overlaps = np.zeros((degree + 1, degree))
    for j in range(1, degree + 1):
        raised = (x - centre) * basis[:, j - 1]
        for _ in range(2):  # the second pass removes what rounding left of the overlap
            overlap = np.einsum("i,ij", raised, basis[:, :j])
            raised -= np.einsum("ij,j", basis[:, :j], overlap)
            overlaps[:j, j - 1] += overlap
        overlaps[j, j - 1] = np.sqrt(np.einsum("i,i", raised, raised))
        basis[:, j] = raised / overlaps[j, j - 1]
    return basis[:, 1:], Recurrence(centre, constant, overlaps)
