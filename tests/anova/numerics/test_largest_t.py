"""The largest of several correlated |t| statistics."""

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

from rstyle.anova.numerics.largest_t import LargestT

T = np.array([1, 2.5, 4])


@pytest.mark.parametrize(
    ("df", "expected"),
    [
        (1, [0.708088431, 0.365612100, 0.237861602]),
        (5, [0.6305220724, 0.1172075370, 0.0233796754]),
        (40, [0.60299489748, 0.04202815454, 0.00073098597]),
    ],
)
def test_any_correlations(df, expected):
    """R: mvtnorm's pmvt(corr = r, df = df, algorithm = TVPACK(1e-12)) at the cube's corners."""
    r = np.array([[1, 0.8, -0.3], [0.8, 1, 0.1], [-0.3, 0.1, 1]])
    assert LargestT(r).tail(T, df) == approx(expected, rel=2e-4)


def test_unequal_groups_against_one_control_are_exact():
    """With the SD known, the statistics are independent given the control's mean."""
    loadings = np.array([0.2, 0.5, 0.75, 0.85])
    r = np.outer(loadings, loadings) + np.diag(1 - loadings**2)

    def within(z):
        each = stats.norm(loadings * z, np.sqrt(1 - loadings**2))
        return (each.cdf(T[:, None]) - each.cdf(-T[:, None])).prod(axis=1) * stats.norm.pdf(z)

    z = np.linspace(-9, 9, 181)
    expected = 1 - integrate.trapezoid([within(each) for each in z], z, axis=0)
    assert LargestT(r).tail(T, 1e10) == approx(expected, rel=1e-7)


@pytest.mark.parametrize("df", [1, 3, 30, 5000])
@pytest.mark.parametrize("t", [0.05, 2, 7, 30])
def test_two_comparisons_with_a_control(t, df):
    """For two statistics, the tail is a mean of F tails over a circle of directions."""
    angles = (np.arange(60_000) + 0.5) * np.pi / 60_000
    reach = np.maximum(np.abs(np.cos(angles)), np.abs(np.cos(angles - np.pi / 3)))
    expected = stats.f.sf((t / reach) ** 2 / 2, 2, df).mean()
    found = LargestT(np.array([[1, 0.5], [0.5, 1]])).tail(np.array([t]), df)
    assert found == approx(expected, rel=1e-6, abs=1e-14)


def test_one_statistic_has_the_quantile_of_t():
    found = LargestT(np.ones((1, 1))).quantile(0.95, [4, 60])
    assert found == approx(stats.t.ppf(0.975, [4, 60]), rel=1e-8)


@pytest.mark.parametrize("level", [0.05, 0.3, 0.6, 0.999])
def test_independent_statistics_have_sidaks_quantile_at_any_level(level):
    found = LargestT(np.eye(3)).quantile(level, 1e10)
    assert found == approx(stats.norm.ppf((1 + level ** (1 / 3)) / 2), rel=1e-6)
