"""Least squares from a triangle."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova.numerics.solve import solve
from rstyle.anova.numerics.triangle import shrink_cells, triangle_of_matrix


@given(st.integers(0, 10**6), st.lists(st.booleans(), min_size=1, max_size=7))
def test_aliased_columns_anywhere_leave_the_fit_of_the_others(seed, is_aliased):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(12, len(is_aliased))), rng.normal(size=12)
    for j in np.flatnonzero(is_aliased):
        x[:, j] = x[:, :j] @ rng.normal(size=j)
    solution = solve(triangle_of_matrix(np.column_stack([x, y])), 1e-7, 12)
    kept = x[:, ~np.array(is_aliased)]
    estimates = np.linalg.pinv(kept) @ y
    assert solution.aliased.tolist() == np.flatnonzero(is_aliased).tolist()
    assert solution.back_substitute(solution.effects) == approx(estimates)
    assert solution.rss == approx(np.square(y - kept @ estimates).sum())


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize(("overlap", "expected"), [(1e-13, True), (1e-4, False)])
def test_orthogonality_is_judged_in_any_units(unit, overlap, expected):
    triangle = np.array([[1, overlap, 1], [0, 1, 1], [0, 0, 1]]) * unit
    assert solve(triangle, 1e-7, 9).is_orthogonal is expected


def test_shrunk_cells_keep_their_sums_of_products_in_few_rows():
    sizes = np.array([2, 0, 900, 3, 10, 10, 1])
    rows, owners = (
        np.random.default_rng(0).normal(size=(sizes.sum(), 3)),
        np.repeat(range(7), sizes),
    )
    shrunk, cells = shrink_cells(rows.copy(), sizes)
    assert np.bincount(cells).tolist() == np.minimum(sizes, 3).tolist()
    for cell in range(7):
        before, after = rows[owners == cell], shrunk[cells == cell]
        assert after.T @ after == approx(before.T @ before)


def test_no_more_columns_are_kept_than_there_are_rows():
    solution = solve(np.triu(np.ones((4, 4))), 1e-7, observations=2)
    assert (solution.kept.tolist(), solution.rss) == ([0, 1], 0)
