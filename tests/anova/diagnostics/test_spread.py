"""Tests of equal spread, against scipy's and R's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from rstyle.anova import ComparisonError, bartlett_test, bptest, leveneTest, lm
from rstyle.datasets import load_dataset


@pytest.mark.parametrize("origin", [0, 2.0**52])
@given(st.lists(st.integers(2, 6), min_size=1, max_size=3), st.integers(0, 100))
def test_levenes_test_for_groups_of_any_size_and_at_any_origin(origin, sizes, seed):
    g = np.repeat(np.arange(len(sizes) + 1), [5, *sizes])
    y = np.random.default_rng(seed).permutation(99)[: len(g)]
    expected = stats.levene(*(y[g == level] for level in set(g)))
    result = leveneTest(y + float(origin), g.astype(str))
    assert (result.statistic, result.p_value) == approx((expected.statistic, expected.pvalue))


def test_bartletts_test():
    result = bartlett_test("count ~ spray", data=load_dataset("InsectSprays"))
    assert "Bartlett's K-squared = 25.96, df = 5, p-value = 9.085e-05" in str(result)


@pytest.mark.parametrize("pairs", [5, 10_000])
def test_residuals_of_one_size_but_for_rounding_are_refused_at_any_length(pairs):
    x = np.linspace(0, 1, pairs).repeat(2)
    fit = lm("y ~ x", {"x": x, "y": 3e3 * x + np.tile([0.1, -0.1], pairs)})
    with pytest.raises(ComparisonError, match="all of one size"):
        bptest(fit)
