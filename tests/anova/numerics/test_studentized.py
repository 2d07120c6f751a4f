"""The studentized range, against scipy's adaptive integral."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova.numerics.studentized import range_quantile, range_tail

DF = [1, 1.5, 2, 4, 11.3, 60, 2000]


@pytest.mark.parametrize("df", DF)
@pytest.mark.parametrize("means", [2, 3, 7, 60, 1000])
def test_tail_and_quantile(means, df):
    levels = np.array([0.2, 0.95, 0.999])
    q = np.array([range_quantile(level, means, df) for level in levels])
    assert range_tail(q, means, df) == approx(1 - levels, abs=1e-10)
    assert stats.studentized_range.sf(q, means, df) == approx(1 - levels, abs=1e-9)


def test_each_comparison_can_have_its_own_df():
    q = np.linspace(1, 7, len(DF))
    assert range_tail(q, 4, DF) == approx(stats.studentized_range.sf(q, 4, DF), abs=1e-9)
    assert range_tail(range_quantile(0.9, 4, DF), 4, DF) == approx(0.1)


def test_ends_of_the_scale():
    p = range_tail(np.array([0, np.inf, np.nan]), 5, 10)
    assert p == approx([1, 0, np.nan], nan_ok=True)
    limit = stats.studentized_range.sf(4, 5, np.inf)
    assert range_tail(np.array([4.0]), 5, 1e10) == approx(limit, abs=1e-9)


@pytest.mark.parametrize(("q", "df"), [(9, 5000), (10.5, 5000), (11, 300), (14, 60), (300, 5)])
def test_far_tail_of_three_means_keeps_its_relative_accuracy(q, df):
    """Their differences lie in a plane, so the tail is a mean of F tails round a hexagon."""
    nodes, weights = np.polynomial.legendre.leggauss(60)
    tails = stats.f.sf((q / np.cos(nodes * np.pi / 6)) ** 2 / 4, 2, df)
    assert range_tail(np.array([q]), 3, df) == approx(tails @ weights / 2, rel=1e-6, abs=0)
