"""Profile limits, by the batch method and by the walk, against the profile in closed form."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.optimize import brentq

from rstyle.anova import ModelWarning, coef, confint, deviance, nls
from rstyle.anova.models.fit import inside
from rstyle.anova.models.nonlinear import profile, profile_batch
from rstyle.anova.models.nonlinear.optimise import point_at

X = np.array([0.5, 1, 2, 3, 4, 6, 8, 12])
ERRORS = np.array([1, -2, 0.5, 2, -1.5, -1, 1.5, -0.5])


def binding_fit(noise, unit=1, weights=None, **bounds):
    y = 10 * X / (3 + X) + noise * ERRORS
    start = {"V": 10, "K": 3 * unit}
    return y, nls("y ~ V * x/(K + x)", {"x": X * unit, "y": y}, start, weights=weights, **bounds)


def limits_of_k(y, weights, level):
    """For a given K the curve is a line through 0, whose RSS is a formula."""

    def rss(k):
        share = X / (k + X)
        return weights @ y**2 - (weights @ (share * y)) ** 2 / (weights @ share**2)

    best = min(np.geomspace(0.5, 20, 400), key=rss)
    best = brentq(lambda k: rss(k + 1e-5) - rss(k - 1e-5), best / 2, best * 2)
    most = rss(best) * (1 + stats.f.ppf(level, 1, 6) / 6)
    return [brentq(lambda k: rss(k) - most, best, end) for end in (-0.45, 1e7)]


def never(*arguments):
    raise AssertionError("The other method should have been enough.")


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("weights", [X**0, 1 / X])
@pytest.mark.parametrize("entries", [2**19, 40])
def test_batch_method_alone(monkeypatch, unit, weights, entries):
    monkeypatch.setattr(profile, "_walk", never)
    monkeypatch.setattr(profile_batch, "_ENTRIES", entries)
    y, fit = binding_fit(0.2, unit, weights)
    assert (confint(fit).loc["K"] / unit).tolist() == approx(limits_of_k(y, weights, 0.95))


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize(("noise", "level"), [(0.01, 0.95), (0.5, 0.95), (0.8, 0.99)])
def test_walk_alone_needs_few_refits(monkeypatch, noise, level, unit):
    monkeypatch.setattr(profile_batch, "_MOST_STEPS", 0)
    monkeypatch.setattr(profile, "_MOST_STEPS", 5 if noise < 0.1 else 12)
    y, fit = binding_fit(noise, unit)
    found = confint(fit, "K", level=level).loc["K"] / unit
    assert found.tolist() == approx(limits_of_k(y, X**0, level))


def test_linear_parameter_may_cross_zero_without_a_walk(monkeypatch):
    monkeypatch.setattr(profile, "_walk", never)
    fit = nls("y ~ a * x", {"x": X, "y": ERRORS}, {"a": 1})
    half = stats.t.ppf(0.975, 7) * np.sqrt(deviance(fit) / 7 / (X @ X))
    assert confint(fit).loc["a"].tolist() == approx(coef(fit)["a"] + np.array([-half, half]))


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_bound_matters_only_if_it_is_inside_the_interval(side, unit):
    name, away = ("lower", "upper")[side], (0.99, 1.01)[side]
    expected = limits_of_k(binding_fit(0.5)[0], X**0, 0.95)
    beyond = binding_fit(0.5, unit, **{name: {"K": expected[side] * unit * away}})[1]
    assert (confint(beyond, "K").loc["K"] / unit).tolist() == approx(expected)
    within = binding_fit(0.5, unit, **{name: {"K": expected[side] * unit / away}})[1]
    with pytest.warns(ModelWarning, match=f"reaches the {name} bound, K = "):
        found = confint(within, "K").loc["K"] / unit
    expected[side] = np.nan
    assert found.tolist() == approx(expected, nan_ok=True)


def test_limit_at_a_jump_of_the_profile_is_the_jump():
    """Beyond a = 1.2 the curve leaps away from the data."""
    fit = nls("y ~ a + 9 * (a > 1.2)", {"y": 1 + ERRORS}, {"a": 1})
    half = stats.t.ppf(0.975, 7) * stats.sem(ERRORS)
    assert confint(fit).loc["a"].tolist() == approx([1 - half, 1.2])


def test_limit_just_short_of_where_the_curve_ends_is_found():
    """sqrt(a) is the mean, so the limits are the squares of a mean's."""
    y = 1.3 + ERRORS
    fit = nls("y ~ sqrt(a)", {"y": y}, {"a": 1})
    expected = np.square(stats.t.interval(0.95, 7, y.mean(), stats.sem(y)))
    assert confint(fit).loc["a"].tolist() == approx(expected, rel=1e-4)


def test_linear_curve_in_tiny_units_walks_straight_to_its_limits(monkeypatch):
    monkeypatch.setattr(profile_batch, "_MOST_STEPS", 0)
    monkeypatch.setattr(profile, "_MOST_STEPS", 3)
    y = (5 + 2 * X + ERRORS) * 1e-9
    fit = nls("y ~ a + b * x", {"x": X, "y": y}, {"a": 0, "b": 0})
    line = stats.linregress(X, y)
    expected = line.slope + line.stderr * stats.t.ppf([0.025, 0.975], 6)
    assert confint(fit).loc["b"].to_numpy() == approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_batch_method_settles_in_any_units_of_the_response(monkeypatch, unit):
    monkeypatch.setattr(profile, "_walk", never)
    y = binding_fit(0.2)[0]
    fit = nls("y ~ V * x/(K + x)", {"x": X, "y": y * unit}, {"V": 10 * unit, "K": 3})
    assert confint(fit).loc["K"].tolist() == approx(limits_of_k(y, X**0, 0.95))


def sine_fit(mean, half):
    """sin(a) is a mean with this half-width, and every value of it comes again beyond pi/2."""
    y = mean + ERRORS * half / (stats.t.ppf(0.975, 7) * stats.sem(ERRORS))
    return nls("y ~ sin(a)", {"y": y}, {"a": np.arcsin(mean)})


@pytest.mark.parametrize("half", [0.15, 0.19, 0.198])
def test_walk_does_not_leap_a_ridge_into_the_next_valley(monkeypatch, half):
    monkeypatch.setattr(profile_batch, "_MOST_STEPS", 0)
    found = confint(sine_fit(0.8, half)).loc["a"]
    assert found.tolist() == approx(np.arcsin([0.8 - half, 0.8 + half]))


@pytest.mark.parametrize("half", [0.25, 0.3, 0.4])
def test_profile_that_turns_down_short_of_the_level_has_no_limit(half):
    with pytest.warns(ModelWarning):
        found = confint(sine_fit(0.8, half)).loc["a"]
    assert found.tolist() == approx([np.arcsin(0.8 - half), np.nan], nan_ok=True)


def test_walk_along_a_linear_curve_guesses_each_refit_exactly(monkeypatch):
    monkeypatch.setattr(profile_batch, "_MOST_STEPS", 0)
    monkeypatch.setattr(profile, "attempts", lambda held, start, aim: [point_at(held, start)])
    monkeypatch.setattr(profile, "_MOST_STEPS", 3)
    y = 5 + 2 * X + ERRORS
    line = stats.linregress(X, y)
    found = confint(nls("y ~ a + b * x", {"x": X, "y": y}, {"a": 0, "b": 0})).loc["b"]
    assert found.tolist() == approx(line.slope + line.stderr * stats.t.ppf([0.025, 0.975], 6))


def test_parameters_with_no_finite_covariance_get_no_limits_and_blame_no_bound():
    fit = binding_fit(0.2, lower={"K": 0})[1]
    problem, estimates = inside(fit).problem, coef(fit).to_numpy()
    unscaled = np.array([[1, np.nan], [np.nan, 1]])
    for which in (np.arange(2), np.arange(0)):
        limits, at_bound = profile.profile_limits(problem, estimates, which, unscaled, 1.0, 1.0)
        assert limits.shape == (len(which), 2)
        assert np.isnan(limits).all() and not at_bound.any()
