"""Long work is done a piece at a time, so its peak memory is far below that of the whole."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from rstyle.anova import confint, lm, nls
from rstyle.anova.inference.classical.groups import _renumbered
from rstyle.anova.models.fit import inside
from rstyle.anova.models.nonlinear.optimise import point_at
from rstyle.anova.models.nonlinear.search import scan
from rstyle.anova.screening.fitting import PairFits
from rstyle.anova.screening.noise import learn_noise
from rstyle.anova.screening.pair import Pair
from rstyle.anova.screening.series import Points, SeriesSet
from rstyle.formulae.caller import Caller

BINDING = "y ~ h + c * x/(d + x)"


def peak(work, *arguments):
    """In floats. The first run is not counted, since it imports and fills caches."""
    work(*arguments)
    tracemalloc.start()
    try:
        work(*arguments)
        return tracemalloc.get_traced_memory()[1] / 8
    finally:
        tracemalloc.stop()


def binding(points, series=1):
    x = np.linspace(0.5, 9, points)[:, None]
    return x, 1 + 3 * x / (2 + x) + np.random.default_rng(0).normal(0, 0.1, (points, series))


def search_peak(curve, x, y, weights=None, lower=None):
    full = Pair("y ~ only", curve, None, lower, None, Caller()).full
    return peak(scan.search, full.model, full.batch(Points(x, y, weights)))


def test_linear_fit_never_holds_its_model_matrix():
    x, y = (column.ravel() for column in binding(100_000))
    data = {"x": x, "y": y, "g": pd.Categorical(np.arange(len(x)) % 100)}
    assert peak(lm, "y ~ g + x", data) < len(x) * 101 / 5


def test_step_of_a_long_curve_never_holds_all_its_slopes():
    x, y = (column.ravel() for column in binding(200_000))
    problem = inside(nls(BINDING, {"x": x, "y": y}, {"h": 1, "c": 3, "d": 2})).problem
    assert peak(point_at, problem, np.array([1.0, 3, 2])) < 3 * len(x) / 2


def test_limits_of_a_long_curve_are_not_all_sought_at_once():
    x, y = (column.ravel() for column in binding(100_000))
    fit = nls(BINDING, {"x": x, "y": y}, {"h": 1, "c": 3, "d": 2})
    assert peak(confint, fit) < 2 * peak(confint, fit, "d")


@pytest.mark.parametrize("own", ["x", "weights", "weights and a bound"])
def test_series_that_differ_are_not_all_laid_over_the_grid_at_once(own):
    x, y = binding(20, 2000)
    spread = np.random.default_rng(1).uniform(1, 2, y.shape)
    x, weights = (x * spread, None) if own == "x" else (x, spread)
    assert search_peak(BINDING, x, y, weights, {"c": 0} if "bound" in own else None) < 30 * y.size


@pytest.mark.parametrize("has_weights", [False, True])
def test_long_series_are_laid_over_the_grid_a_stretch_at_a_time(has_weights):
    x, y = binding(150_000, 2)
    weights = np.random.default_rng(1).uniform(1, 2, y.shape) if has_weights else None
    assert search_peak(BINDING, x, y, weights) < 30 * y.size


def test_table_of_rss_has_a_limit_however_many_the_series(monkeypatch):
    monkeypatch.setattr(scan, "_GRID_ENTRIES", 2**17)
    few, many = (search_peak("y ~ c/(1 + (K/x)^n)", *binding(8, count)) for count in (200, 800))
    assert many < 2 * few


def screened(count):
    x = np.geomspace(0.01, 1, 10)
    y = 100 * x + np.hypot(0.12, x) * np.random.default_rng(0).normal(size=(count, 10))
    pair = Pair("y ~ h + a * x", "y ~ h + a * x + b * x^2", None, None, None, Caller())
    return pair, SeriesSet(np.full(count, 10), np.tile(x, count), y.ravel(), None)


def test_screen_is_fitted_a_batch_at_a_time():
    pair, data = screened(100_000)
    assert peak(PairFits, pair, data) < 4 * len(data.y)


def test_noise_of_a_large_screen_is_learnt_from_a_sample():
    few, many = (peak(learn_noise, PairFits(*screened(count))) for count in (6000, 32_000))
    assert many < 2 * few


def test_sparse_codes_need_no_table_as_long_as_the_largest():
    assert peak(_renumbered, np.array([10**7, 5, 10**7])) < 10**4
