"""Laws of noise, and replicates, against weighted least squares done one series at a time."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.optimize import brentq

from rstyle.anova import screen
from rstyle.anova.screening.fitting import PairFits
from rstyle.anova.screening.laws import CONSTANT, Law, Tangent
from rstyle.anova.screening.noise import _has_signal, _Sample, learn_noise
from rstyle.anova.screening.pair import Pair
from rstyle.anova.screening.replicates import means_of, shared_error
from rstyle.anova.screening.series import SeriesSet, spread_sample
from rstyle.formulae.caller import Caller

X = np.geomspace(0.01, 1, 10)
DESIGN = np.column_stack([X**0, X, X**2])
CURVES = {"reduced": "y ~ h + a * x", "full": "y ~ h + a * x + b * x^2"}


def fits_of(x, y, weights=None):
    """`y` has a column for each series."""
    rows, count = y.shape
    weights = None if weights is None else np.tile(weights, count)
    data = SeriesSet(np.full(count, rows), np.tile(x, count), y.T.ravel(), weights)
    return PairFits(Pair(*CURVES.values(), None, None, None, Caller()), data)


def tangent_of(y, weights=None):
    fits = fits_of(X, y, weights)
    ((series, _, points),) = fits.data.batches()
    return Tangent(fits.full, series, points)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def test_weights_of_each_law_on_noise_free_data():
    mean, counts = np.outer(0.01 + X, [2, -50]), np.arange(1.0, 11)
    u = np.abs(mean) / np.abs(mean).max(axis=0)
    laws = [CONSTANT, Law(0.9), Law(0.002), Law(0.06, 1), Law(0.25, 2, 7.0)]
    variances = [u**0, 0.9**2 + u**2, 0.002**2 + u**2, 0.06 + u, 0.25**2 + (mean / 7) ** 2]
    weights = tangent_of(mean, counts).weights(laws)
    for found, variance in zip(weights.swapaxes(0, 1), variances):
        expected = counts[:, None] / variance
        assert found / found[0] == approx(expected / expected[0])


def weighted_fit(y, weights):
    """The fitted values, their variances, and the RSS."""
    spread = DESIGN @ np.linalg.inv(DESIGN.T * weights @ DESIGN) @ DESIGN.T
    fitted = spread @ (weights * y)
    rss = weights @ (y - fitted) ** 2
    return fitted, spread.diagonal() * rss / 7, rss


@pytest.mark.parametrize("law", [Law(0.12), Law(0.02, 1), Law(0.012, 2, 400.0)])
def test_small_fitted_value_is_refitted_and_raised_by_two_standard_errors(law):
    y = 40 * X + normal(10) * (0.1 + X)
    plain = weighted_fit(y, X**0)[0]
    largest = plain.max()
    fitted, variances, _ = weighted_fit(y, 1 / (0.15**2 + (plain / largest) ** 2))
    u = np.sqrt(fitted**2 + 4 * variances) / (largest if np.isnan(law.scale) else law.scale)
    found = tangent_of(y[:, None]).weights([law]).ravel() * (law.floor**law.power + u**law.power)
    assert found == approx(np.full(10, found[0]))


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_deviances_differ_as_restricted_likelihoods_do(seed):
    y, weights = normal(10, seed=seed), np.exp(normal(10, 2, seed=seed + 1))
    rss, deviances = tangent_of(y[:, None]).refit(weights[:, :, None])
    contrasts = np.linalg.svd(DESIGN)[0][:, 3:]
    expected = []
    for own, found in zip(weights.T, rss):
        assert found == approx(weighted_fit(y, own)[2])
        covariance = contrasts.T / own @ contrasts * found / 7
        expected.append(-2 * stats.multivariate_normal(cov=covariance).logpdf(y @ contrasts))
    assert np.diff(deviances.ravel()) == approx(np.diff(expected))


@pytest.mark.parametrize("count", [60, 700])
@pytest.mark.parametrize("bend", [0, 60])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_true_law_is_learnt_with_or_without_effects(count, bend, unit):
    mean = (100 * X + bend * X**2)[:, None]
    sd = np.hypot(0.12, mean / mean.max())
    best = learn_noise(fits_of(X, (mean + sd * normal(10, count)) * unit))[0]
    assert best.power == 2 and 0.08 < best.floor < 0.19
    assert learn_noise(fits_of(X, (mean + normal(10, count)) * unit))[0].floor >= 0.9


def test_noise_of_counts_is_told_from_proportional_noise():
    mean = 100 * X[:, None]
    (law,) = learn_noise(fits_of(X, mean + np.sqrt(0.03 + mean / 100) * normal(10, 2000)))
    assert (law.floor, law.power) == (0.03, 1)


@pytest.mark.parametrize("weights", [None, X**-2])
@pytest.mark.parametrize(("p", "expected"), [(0.0099, True), (0.0101, False)])
def test_there_is_a_signal_if_the_best_of_five_fits_passes_bonferroni(weights, p, expected):
    roots = X**0 if weights is None else np.sqrt(weights)
    axes = np.linalg.svd(DESIGN * roots[:, None])[0] / roots[:, None]
    sizes = np.sqrt(stats.f.isf([0.5, p, 0.1, 0.9, 0.3], 3, 7) * 3 / 7)
    y = (np.outer(axes[:, 0], sizes) + axes[:, 5:]) * [90, 3, 50, 7, 1]
    assert _has_signal(fits_of(X, y, weights), np.arange(5)) is expected


def test_one_series_keeps_several_laws_but_no_two_alike():
    y = (1 + 9 * X + normal(10) * X / 9)[:, None]
    weights = tangent_of(y).weights(laws := learn_noise(fits_of(X, y)))[:, :, 0]
    gaps = np.ptp(np.log(weights[:, :, None] / weights[:, None]), axis=0)
    assert len(laws) > 1
    assert (gaps[np.triu_indices(len(laws), 1)] >= 0.2).all()


def test_means_are_weighted_by_their_shared_and_their_own_error():
    """With 2 replicates on average, an excess of 3 makes the two variances equal."""
    x, y = np.array([[5.0, 1, 5, 2, 5, 2], [1, 7, 2, 4, 6, 8]])
    weights = np.array([1.0, 4, 1, 3, 4, 1])
    means = means_of(SeriesSet(np.array([6]), x, y, weights), excess=3)
    assert (means.x.tolist(), means.y.tolist()) == ([1, 2, 5], [7, 5, 4.5])
    expected = np.array([4, 2, 2]) / (1 + 1 / np.array([1, 2, 3]))
    assert means.weights / means.weights[0] == approx(expected / expected[0])


def with_lack_of_fit(distinct, p, series=1):
    """Fits to duplicates whose test of lack of fit has this p, and its F over the median F."""
    x = np.arange(float(distinct))
    bend = np.linalg.svd(np.vander(x, 3))[0][:, 3]
    f = stats.f(distinct - 3, distinct)
    y = np.repeat(x + bend * np.sqrt(f.isf(p) * (distinct - 3)), 2) + np.tile([-1, 1], distinct)
    fits = fits_of(x.repeat(2), np.tile(y[:, None], series), np.full(2 * distinct, 9.0))
    return fits, f.isf(p) / f.median()


@pytest.mark.parametrize(
    ("distinct", "series", "needs_proof", "level"),
    [
        (5, 1, False, 0.05),
        (6, 1, False, 0.65),
        (22, 1, False, 0.65),
        (23, 1, False, 0.25),
        (6, 9, False, 0.25),
        (6, 4, True, 0.001),
    ],
)
def test_means_are_tested_at_the_levels_in_the_manual(distinct, series, needs_proof, level):
    for pooled, is_shared in ((level * 0.95, True), (level * 1.05, False)):
        each = stats.norm.cdf(stats.norm.ppf(pooled) / np.sqrt(series))  # Stouffer's rule
        fits, excess = with_lack_of_fit(distinct, each, series)
        found = shared_error(fits, np.arange(series), needs_proof)
        assert found == (approx(max(excess, 1)) if is_shared else None)


def test_slight_excess_is_ignored_however_certain():
    fits, excess = with_lack_of_fit(23, 0.45, 400)
    assert 1 < excess < 1.1
    assert shared_error(fits, np.arange(400), needs_proof=False) is None


def test_errors_of_averaged_replicates_are_those_of_a_fit_to_the_means():
    means = 50 + X[:, None] + normal(10, 30)
    y = means.repeat(2, axis=0) + np.tile([[0.01], [-0.01]], (10, 1))
    found = screen(X.repeat(2), y, **CURVES, weights="7").to_frame()
    expected = screen(X, means, **CURVES, weights="1").to_frame()
    for column in ("se_full_h", "se_full_b", "p_calibrated"):
        assert found[column].tolist() == approx(expected[column].tolist())


def test_sample_is_spread_over_the_middles_of_equal_parts():
    assert spread_sample(np.arange(30), -np.arange(30.0), 3).tolist() == [24, 14, 4]


def test_series_of_different_brightness_are_weighted_as_each_would_be_alone():
    y, laws = (40 * X + normal(10) * (0.1 + X))[:, None] * [1, 30, 900], [Law(0.5, 2, 100.0)]
    alone = [tangent_of(each[:, None]).weights(laws) for each in y.T]
    assert tangent_of(y).weights(laws) == approx(np.concatenate(alone, axis=2))


@pytest.mark.parametrize(("floor", "expected"), [(np.inf, True), (0.1, False)])
def test_quick_look_tells_constant_noise_from_growing_noise(floor, expected):
    y = 100 * X[:, None] + np.hypot(1, X[:, None] / floor) * normal(10, 1000)
    assert _Sample(fits_of(X, y), np.arange(1000)).is_constant() is expected


def test_quick_look_at_two_series_cannot_tell():
    assert _Sample(fits_of(X, 100 * X[:, None] + normal(10, 2)), np.arange(2)).is_constant() is None


def test_one_wild_series_cannot_decide_against_averaging():
    shared, _ = with_lack_of_fit(6, 0.01, 9)
    y = shared.data.y.reshape(9, 12).T.copy()
    y[:, 0] = np.arange(6).repeat(2) + np.tile([-1, 1], 6)  # no lack of fit at all
    assert shared_error(fits_of(np.arange(6.0).repeat(2), y), np.arange(9), needs_proof=True) > 1.1


@pytest.mark.parametrize(("p", "is_clear"), [(0.004, True), (0.006, False)])
def test_only_a_clear_effect_speaks_of_the_noise_through_its_full_fit(p, is_clear):
    axes = np.linalg.qr(np.vander(X, 4, increasing=True))[0]
    y = 9 * X + axes[:, 2] * stats.t.isf(p / 2, 7) + axes[:, 3] * np.sqrt(7)
    sample = _Sample(fits_of(X, np.tile(y[:, None], 20)), np.arange(20))
    (tangent,), weights = sample.full if is_clear else sample.reduced, np.full((10, 1, 20), 0.5)
    assert sample._deviances([CONSTANT], [weights]) == approx(tangent.refit(weights)[1].sum())


def copies_with_gain(gain, count):
    """Copies of one series, on which the mildest growing laws gain this much deviance."""

    def copies(growth, count):
        y = 100 * X + 500 * X**2 + (1 + growth * X) * (-1) ** np.arange(10)
        return fits_of(X, np.tile(y[:, None], count))

    def excess(growth):
        tangent = tangent_of(copies(growth, 1).data.y[:, None])
        constant, growing = tangent.refit(tangent.weights([CONSTANT, Law(1.4)]))[1].ravel()
        return constant - growing - gain

    return copies(brentq(excess, -0.9, 3), count)


@pytest.mark.parametrize(("gain", "expected"), [(0.01, True), (0.02, None), (0.03, False)])
def test_quick_look_allows_each_series_a_slight_gain(gain, expected):
    assert _Sample(copies_with_gain(gain, 1000), np.arange(1000)).is_constant() is expected


def test_largest_sample_decides_what_no_quick_look_could():
    assert learn_noise(copies_with_gain(0.02, 6500))[0].floor < np.inf


@pytest.mark.parametrize("seed", range(4))
def test_laws_that_a_small_sample_leaves_open_are_judged_on_a_larger(seed):
    mean = 100 * X[:, None]
    fits = fits_of(X, mean + np.hypot(0.4, mean / 100) * normal(10, 900, seed=seed))
    laws, whole = learn_noise(fits), _Sample(fits, np.arange(900))
    assert np.ptp(whole._deviances(laws, [each.weights(laws) for each in whole.full])) <= 1.5


@pytest.mark.parametrize("seed", range(4))
def test_effects_are_called_clear_under_the_law_that_they_then_choose(seed):
    mean = (100 * X + 9 * X**2)[:, None]
    y = mean + np.hypot(0.2, mean / 100) * normal(10, 40, seed=seed)
    sample = _Sample(fits_of(X, y), np.arange(40))
    laws, (full,), (reduced,) = sample.laws_to_try(), sample.full, sample.reduced
    weights = full.weights(laws)
    found = sample._deviances(laws, [weights])
    (rss, by_full), by_reduced = full.refit(weights), reduced.refit(reduced.weights(laws))[1]
    f = 7 * (reduced.refit(weights)[0] / rss - 1)[found.argmin()]
    assert found == approx(np.where(stats.f.sf(f, 1, 7) < 0.005, by_full, by_reduced).sum(axis=1))
