"""Winning back the digits that an ill-conditioned fit loses.

The residuals r = y - Xb and the gradient X'Wr are computed with their rounding errors carried
along (double-double arithmetic), and b is corrected through the triangle that the fit has already.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Protocol

import numpy as np

from ...formulae.arrays import Floats
from .rounding import EPSILON
from .solve import Solution

_ROUNDS = 2
_SPLITTER = 2.0**27 + 1
_PIECE = 2**14  # entries worked on at once
# Refining costs several fits, so a large design must stand to lose more before it is refined.
_SMALL_DESIGN = 50_000
_SMALL_TOLERANCE, _LARGE_TOLERANCE = 5e-13, 1e-8


class Blocked(Protocol):
    """A matrix X that need not be held whole."""

    def blocks(self) -> Iterable[tuple[slice, Floats]]: ...

    def times(self, coefficients: Floats) -> Floats: ...


def needs_refining(solution: Solution, estimates: Floats, entries: int, observations: int) -> bool:
    """Whether the usual bound on least squares' rounding error says that digits are at risk."""
    if not solution.rank:
        return False
    small = entries <= _SMALL_DESIGN
    tolerance = (_SMALL_TOLERANCE if small else _LARGE_TOLERANCE) / EPSILON
    inverse, lengths = solution.r_inverse, solution.lengths[solution.kept]
    sensitivity = np.sqrt(np.einsum("ij,ij->i", inverse, inverse))
    condition = float((sensitivity * lengths).max())
    sizes = np.abs(estimates)
    cancelled = float(sizes @ lengths)
    sigma = math.sqrt(solution.rss / max(observations - solution.rank, 1))
    # In a well-conditioned, noisy fit the error is nothing beside the standard errors.
    if 10 * condition < tolerance and cancelled < tolerance * sigma:
        return False
    error = sensitivity * (cancelled + condition * math.sqrt(solution.rss))
    return bool((error / tolerance > sizes).any())


def refine(
    solution: Solution, estimates: Floats, design: Blocked, y: Floats, weights: Floats | None
) -> tuple[Floats, Floats] | None:
    """Better estimates of the kept columns and their residuals, or None if the numbers overflow."""
    with np.errstate(all="ignore"):
        for _ in range(_ROUNDS):
            residuals, gradient = _residuals_and_gradient(solution, estimates, design, y, weights)
            step = solution.back_substitute(solution.back_substitute(gradient, transposed=True))
            estimates = estimates + step
    if not np.isfinite(estimates).all():
        return None
    last_step = np.zeros(len(solution.lengths))
    last_step[solution.kept] = step
    return estimates, residuals - design.times(last_step)


def _residuals_and_gradient(
    solution: Solution, estimates: Floats, design: Blocked, y: Floats, weights: Floats | None
) -> tuple[Floats, Floats]:
    residuals = np.empty(len(y))
    gradients, errors = [], []
    step = max(_PIECE // solution.rank, 16)
    for rows, block in design.blocks():
        for start in range(0, len(block), step):
            x = block[start : start + step, solution.kept]
            here = slice(rows.start + start, rows.start + start + len(x))
            fitted, fitted_error = _sum(*_product(x.T, estimates[:, None]))
            r, r_error = _add(y[here], -fitted)
            r, r_error = _add(r, r_error - fitted_error)
            residuals[here] = r
            if weights is not None:
                r, lost = _product(r, weights[here])
                r_error = r_error * weights[here] + lost
            terms, lost = _product(x, r[:, None])
            total, error = _sum(terms, lost + x * r_error[:, None])
            gradients.append(total)
            errors.append(error)
    total, error = _sum(np.array(gradients), np.array(errors))
    return residuals, total + error


def _add(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a + b, and exactly what rounding took from it (Knuth)."""
    total = a + b
    b_share = total - a
    return total, (a - (total - b_share)) + (b - b_share)


def _product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a * b, and exactly what rounding took from it (Dekker)."""
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _halves(a: Floats) -> tuple[Floats, Floats]:
    scaled = _SPLITTER * a
    high = scaled - (scaled - a)
    return high, a - high


def _sum(terms: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """The sum down the first axis, and its error.

    Adding and removing a large power of two leaves each term's leading bits on one common grid,
    where they add without rounding (Rump, Ogita and Oishi's extraction).
    """
    grid = np.ldexp(1.0, np.frexp(np.abs(terms).max(axis=0) * (len(terms) + 2))[1])
    leading = (terms + grid) - grid
    return leading.sum(axis=0), ((terms - leading) + errors).sum(axis=0)
