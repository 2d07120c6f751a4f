"""The simulated p, where mathematics knows the answer."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import compare_models, screen
from rstyle.anova.screening.series import SeriesSet
from rstyle.anova.screening.simulation import _calibrated, _thinned

ONE_SIDED = {"reduced": "y ~ h", "full": "y ~ h + a * x", "lower": {"a": 0}}


@pytest.mark.parametrize("rows", [8, 900])
def test_slope_bounded_at_zero_halves_the_p(rows):
    x = np.linspace(1, 2, rows)
    y = np.random.default_rng(0).normal(size=(rows, 60)) / x[:, None] ** 3
    found = screen(x, y, **ONE_SIDED, weights="x^6").to_frame()
    expected = np.where(found["F"] > 0, found["p_value"] / 2, 1)
    assert found["p_calibrated"].to_numpy() == approx(expected, abs=0.025)


@pytest.mark.parametrize("rows", [9, 1600])
@pytest.mark.parametrize("unit", [1e-4, 1e4])
def test_null_series_have_the_precision_of_the_real_ones(rows, unit):
    """The slope's bounds are 0 and one standard error, so that z gains at most 2z - 1."""
    x, rng = np.linspace(-1, 1, rows), np.random.default_rng(0)
    design, error = np.column_stack([x**0, x]), 1 / np.linalg.norm(x)
    noise = rng.normal(size=(rows, 1))
    noise -= design @ np.linalg.lstsq(design, noise, rcond=None)[0]
    noise /= noise.std(axis=0, ddof=2)
    y = noise[:, 0] + 2 * error * x
    found = compare_models(x, y * unit, **ONE_SIDED, upper={"a": error * unit}, weights="4")
    z, left = rng.normal(size=10**5), rng.chisquare(rows - 2, 10**5)
    slope = np.clip(z, 0, 1)
    f = (z**2 - (z - slope) ** 2) / (left + (z - slope) ** 2) * (rows - 2)
    assert found.p_calibrated == approx(np.mean(f >= found.F), abs=0.008)
    assert found.p_value == approx(stats.f.sf(3 / (rows - 1) * (rows - 2), 1, rows - 2))


def test_p_is_the_rank_among_null_series_and_in_proportion_below_one_percent():
    null = np.concatenate([np.arange(1, 500) / 2000, np.ones(500)])
    found = _calibrated(np.array([1e-9, 0.005, 0.1, 0.9, 1]), null)
    assert found == approx([2e-9, 0.01, 0.2, 0.499, 1])


def test_long_series_keeps_both_ends_and_an_even_spread():
    x = np.concatenate([[2, 0, 1], np.arange(1198)[::-1], [9, 8]]).astype(float)
    thinned = _thinned(SeriesSet(np.array([3, 1198, 2]), x, -x, None))
    assert thinned.x.tolist() == [0, 1, 2, *range(0, 1198, 3), 8, 9]
    assert thinned.sizes.tolist() == [3, 400, 2]


@pytest.mark.parametrize("p", [0.02, 0.05, 0.1, 0.15])
def test_small_p_of_one_series_has_the_precision_of_two_thousand_draws(p):
    axes = np.linalg.qr(np.vander(np.arange(9.0), 3, increasing=True))[0]
    y = axes[:, 1] * stats.t.isf(p, 7) + axes[:, 2] * np.sqrt(7)
    found = compare_models(axes[:, 1], y, **ONE_SIDED, weights="1").p_calibrated
    assert found == approx(p, abs=3 * np.sqrt(p * (1 - p) / 2000))
