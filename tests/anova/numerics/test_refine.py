"""Ill-conditioned least squares, against the exact solution in fractions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import coef, lm, residuals
from rstyle.anova.numerics.refine import _sum, needs_refining, refine
from rstyle.anova.numerics.solve import solve
from rstyle.anova.numerics.triangle import triangle_of_matrix

fractions = np.vectorize(Fraction, otypes=[object])


def exact_fit(x, y, weights):
    """The estimates and residuals, by elimination on the normal equations."""
    x, y = fractions(x), fractions(y)
    system = (x.T * fractions(weights)) @ np.column_stack([x, y])
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot)
        system[j] = pivot
    return system[:, -1].astype(float), (y - x @ system[:, -1]).astype(float)


def solved(x, y):
    solution = solve(triangle_of_matrix(np.column_stack([x, y])), 1e-13, len(y))
    return solution, solution.back_substitute(solution.effects)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([1e-6, 1, 1e6]), st.booleans(), st.integers(-9, 9))
def test_polynomial_far_from_zero_keeps_every_digit(seed, noise, is_weighted, power):
    rng = np.random.default_rng(seed)
    x = (rng.uniform(20, 22, (15, 1)) ** np.arange(4)) * [1, *[10.0**power] * 3]
    y = x @ (1 / x.mean(axis=0)) + noise * rng.normal(size=15)
    weights = rng.uniform(0.1, 9, 15) if is_weighted else None
    fit = lm("y ~ a + b + c", dict(zip("abcy", [*x.T[1:], y])), weights=weights)
    estimates, left = exact_fit(x, y, weights if is_weighted else np.ones(15))
    assert coef(fit).to_numpy() == approx(estimates, rel=2e-15, abs=0)
    assert residuals(fit).to_numpy() == approx(left, rel=0, abs=1e-14 * noise)


class InBlocks:
    def __init__(self, x, size):
        self.x, self.size = x, size

    def blocks(self):
        for start in range(0, len(self.x), self.size):
            yield slice(start, start + self.size), self.x[start : start + self.size].copy()

    def times(self, coefficients):
        return self.x @ coefficients


def test_long_design_in_blocks_is_refined_like_one_copy_of_its_rows():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(900, 903, (7, 1)) ** np.arange(3), rng.normal(size=7)
    estimates, left = exact_fit(x, y, np.ones(7))
    x, y = np.tile(x, (3000, 1)), np.tile(y, 3000)
    better, remaining = refine(*solved(x, y), InBlocks(x, 12_000), y, None)
    assert better == approx(estimates, rel=2e-15, abs=0)
    assert remaining == approx(np.tile(left, 3000), rel=0, abs=1e-14)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
@pytest.mark.parametrize(
    ("rows", "origin", "slope", "noise", "expected"),
    [
        (50, 0, 1, 1, False),
        (50, 0, 1, 1e-9, False),  # nearly exact, but no estimate is small
        (50, 0, 0, 1, False),  # the slope is 0, and its error nothing beside the noise
        (50, 0, 0, 1e-9, True),  # here the error is as large as the noise
        (50, 0, 0, 1e-3, True),
        (50, 1e3, 1, 1, True),
        (50, 1e3, 0, 1e5, True),  # noise does not excuse a poor condition
        (40_000, 1e3, 1, 1, False),  # a large design may lose more
        (40_000, 1e8, 1, 1, True),
    ],
)
def test_only_a_fit_that_stands_to_lose_digits_is_refined(
    rows, origin, slope, noise, expected, unit
):
    t = np.linspace(-1, 1, rows)
    x = np.column_stack([np.ones(rows), origin + t]) * unit
    y = (3 + slope * t + noise * np.cos(40 * t)) * unit
    assert needs_refining(*solved(x, y), x.size, rows) is expected


@pytest.mark.parametrize("seed", range(4))
def test_large_weighted_residuals_cost_no_digits(seed):
    """The noise is orthogonal to the design, so the estimates are far smaller than it."""
    rng = np.random.default_rng(seed)
    x, weights = rng.uniform(20, 22, (15, 1)) ** np.arange(4), rng.uniform(0.1, 9, 15)
    y = exact_fit(x, rng.normal(size=15), weights)[1] + x.sum(axis=1) / 1e4
    fit = lm("y ~ a + b + c", dict(zip("abcy", [*x.T[1:], y])), weights=weights)
    assert coef(fit).to_numpy() == approx(exact_fit(x, y, weights)[0], rel=1e-14, abs=0)


@given(st.integers(0, 10**6), st.integers(1, 9))
def test_sum_and_its_error_hold_twice_the_digits_however_few_the_terms(seed, count):
    terms = np.random.default_rng(seed).uniform(0.5, 1, (count, 6)) * [1, -1, 1e9, -1e9, 1e-9, 3]
    total, error = _sum(terms, np.zeros_like(terms))
    missed = fractions(total) + fractions(error) - fractions(terms).sum(axis=0)
    assert np.abs(missed.astype(float) / total).max() < 1e-28
