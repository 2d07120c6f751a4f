"""A weighted sum of squared normal values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from rstyle.anova.numerics.quadratic_form import chance_below_zero


@given(st.integers(1, 300), st.integers(1, 300), st.floats(-1.5, 1.5), st.integers(-9, 9))
def test_two_distinct_weights_give_the_f_distribution(top, bottom, log_f, power):
    weights = np.repeat([1 / top, -(10**log_f) / bottom], [top, bottom]) * 10.0**power
    expected = stats.f.cdf(10**log_f, top, bottom)
    assert chance_below_zero(weights) == approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(("weights", "chance"), [([1, 2], 0), ([0, 2], 0), ([-1, 0], 1), ([0], 0)])
def test_weights_of_one_sign_leave_no_doubt(weights, chance):
    assert chance_below_zero(np.array(weights, float)) == chance


@given(st.lists(st.floats(1e-6, 1e6), min_size=1, max_size=8), st.integers(0, 3))
def test_weights_in_pairs_give_a_race_of_exponentials_and_zeros_change_nothing(sizes, zeros):
    """A pair of squares is exponential, and having no memory, it outlasts each rival in turn."""
    weights = np.repeat([-1.0, *sizes, *[0] * zeros], 2)
    assert chance_below_zero(weights) == approx(1 / np.prod(np.add(sizes, 1)), rel=1e-8, abs=0)
