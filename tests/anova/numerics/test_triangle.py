"""Rows replaced by their triangle keep every sum of squares and products."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova.numerics.triangle import shrink_cells


@given(st.lists(st.integers(1, 130), min_size=1, max_size=6), st.sampled_from([1, 3, 20, 70]))
@settings(max_examples=30)
def test_shrunk_cell_keeps_its_products_in_no_more_rows_than_it_needs(sizes, width):
    rows = np.random.default_rng(0).normal(size=(sum(sizes), width))
    shrunk, cells = shrink_cells(rows.copy(), np.array(sizes))
    assert np.bincount(cells).tolist() == [min(size, width) for size in sizes]
    for cell, own in enumerate(np.split(rows, np.cumsum(sizes)[:-1])):
        kept = shrunk[cells == cell]
        assert np.abs(kept.T @ kept - own.T @ own).max() == approx(0, abs=1e-10)
