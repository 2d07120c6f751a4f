"""5% means 5%, for any curve and noise, in any units. The truth is the simulation's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import ComparisonError, FormulaError, anova, compare_models, report, screen

X = 3.0 ** np.arange(9)
U = X[:, None] / X.max()
LOGISTIC = {"reduced": "y ~ h", "full": "y ~ b + (t - b)/(1 + (x/E)^n)"}
INHIBITION = {"reduced": "y ~ V * x/(K + x)", "full": "y ~ V * x/(K + x * (1 + x/Ki))"}


def normal(*shape, seed=11):
    return np.random.default_rng(seed).normal(size=shape)


def share_flagged(result):
    p = result.to_frame()["p_calibrated"]
    assert p.notna().all()
    return (p < 0.05).mean()


@pytest.mark.parametrize(
    ("floor", "power", "said"),
    [(0.1, 0, "constant"), (0.1, 1, "grow"), (0, 1, "grow"), (0.1, 0.5, "grow")],
)
def test_screen_learns_the_noise(floor, power, said):
    mean = floor + U
    y = mean + 0.04 * mean**power * normal(9, 4000)
    result, knowing = screen(X, y), screen(X, y, weights=mean ** (-2 * power))
    assert share_flagged(result) == approx(share_flagged(knowing), abs=0.012)
    assert said in result.assumptions


def test_series_of_any_brightness_may_share_one_floor():
    mean = U * np.geomspace(1, 1000, 4000)
    spread = np.hypot(0.3, 0.05 * mean)
    y = mean + spread * normal(9, 4000)
    result, knowing = screen(X, y), screen(X, y, weights=spread**-2)
    assert share_flagged(result) == approx(share_flagged(knowing), abs=0.012)


def test_learnt_noise_has_the_power_of_the_true_weights():
    mean = 0.1 + U + 0.05 * U / (0.02 + U)
    y = mean * (1 + 0.05 * normal(9, 1000))
    assert share_flagged(screen(X, y)) > share_flagged(screen(X, y, weights=mean**-2)) - 0.05


def test_one_series_under_proportional_noise():
    results = [compare_models(X, y) for y in ((0.1 + U) * (1 + 0.05 * normal(9, 150))).T]
    assert np.mean([result.p_value < 0.05 for result in results]) > 0.3
    assert np.mean([result.significant for result in results]) < 0.1


@pytest.mark.parametrize("weights", [None, "1"])
@pytest.mark.parametrize("shared", [0, 1])
def test_replicates_are_averaged_when_they_share_their_error(shared, weights):
    x = X.repeat(3)
    error = shared * normal(9, 3000).repeat(3, axis=0) + normal(27, 3000, seed=12)
    result = screen(x, x[:, None] + error, weights=weights)
    assert 0.035 < share_flagged(result) < 0.065
    assert ("their means" in result.assumptions) == bool(shared)


@pytest.mark.parametrize(
    ("x", "mean", "options"),
    [
        (X, 100, LOGISTIC),
        (X, 100 * U / (0.01 + U), INHIBITION),
        (
            np.arange(16.0),
            100,
            {"reduced": "y ~ h", "full": "y ~ h + A * sin(w * x) + B * cos(w * x)"},
        ),
    ],
)
def test_any_curve_is_calibrated_by_simulation(x, mean, options):
    result = screen(x, mean + 3 * normal(len(x), 2000), **options)
    assert 0.03 < share_flagged(result) < 0.07
    assert "simulated" in result.assumptions


def test_pair_nested_only_in_a_limit_gets_f_0():
    result = compare_models(X, 100 * X / (50 + X) + X / 500, **INHIBITION)
    assert (result.F, result.p_calibrated, result.note) == (0, 1, "Ki -> infinity")
    assert anova(result.reduced, result.full)["F value"][2] == 0


def test_order_of_the_points_changes_no_p():
    y, order = 5 + (X > 100) * 3 + normal(9), np.random.default_rng(0).permutation(9)
    first, second = (compare_models(X[at], y[at], **LOGISTIC) for at in (slice(None), order))
    assert first.p_calibrated == approx(second.p_calibrated, rel=1e-3)


@pytest.mark.parametrize(
    "options",
    [
        {},
        LOGISTIC,
        INHIBITION,
        {"reduced": "y ~ h", "full": "y ~ b + (t - b)/(1 + 10^(n * (log10(x) - m)))"},
        {"reduced": "y ~ h", "full": "y ~ h + A * (1 - exp(-exp(l) * x))"},
    ],
)
@settings(max_examples=4, derandomize=True, deadline=None)
@given(st.floats(-12, 9), st.floats(-9, 12), st.integers(0, 10**6))
def test_units_change_no_f(options, x_power, y_power, seed):
    y = 10 * X / (40 + X) + 0.3 * normal(9, seed=seed)
    plain = compare_models(X, y, **options)
    scaled = compare_models(X * 10**x_power, y * 10**y_power, **options)
    assert approx(plain.F, rel=1e-5, abs=1e-6) == scaled.F
    assert scaled.p_calibrated == approx(plain.p_calibrated, rel=0.05)


@pytest.mark.parametrize(
    "term", ["c * x/(x + d)", "c * x/(1 + x/d)", "c * d * x/(1 + d * x)", "c * x/(10^d + x)"]
)
def test_spelling_changes_no_f(term):
    x = np.arange(10.0, 22)
    y = x[:, None] + normal(12, 100)
    found, expected = (
        screen(x, y, **o).to_frame() for o in ({"full": f"y ~ h + a * x + {term}"}, {})
    )
    assert found["F"].tolist() == approx(expected["F"].tolist(), rel=1e-4)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"full": "y ~ V * x^n/(K^n + x^n)"}, ComparisonError, "not nested"),
        ({"lower": {"c": 5, "d": 10}, "upper": {"d": 99}}, ComparisonError, "within its bounds"),
        ({"full": "y ~ a * x + h + c * X/(d + X)"}, FormulaError, "lower case"),
        ({"full": "y ~ h + c * conc/(d + conc)"}, FormulaError, "has no x"),
    ],
)
def test_invalid_pairs_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        compare_models(X, 20 + 100 * X / (50 + X) + normal(9), **options)


def test_report_follows_the_p_that_decided():
    results = (compare_models(X, y) for y in ((0.1 + U) * (1 + 0.05 * normal(9, 50))).T)
    result = next(each for each in results if each.p_value < 0.05 < each.p_calibrated)
    written = report(result)
    assert not written.significant
    assert written.retained.formula == result.reduced.formula
    assert "does not rest on the table's p" in " ".join(str(written).split())


def test_half_saturation_has_the_sign_of_each_series_x():
    y = np.tile(10 * X[:, None] / (40 + X[:, None]), 2) + normal(9, 1) / 10
    table = screen(np.c_[X, -X], y, reduced="y ~ h", full="y ~ h + c * x/(d + x)").to_frame()
    assert table["full_d"][1] == approx(-table["full_d"][0])


def test_flexible_curve_does_not_hide_the_noise():
    y, options = (
        (0.1 + U) * (1 + 0.05 * normal(9, 1000)),
        {"full": "y ~ a * x + h + c * exp(-((x - m)/s)^2)"},
    )
    assert share_flagged(screen(X, y, **options)) < 0.075


@pytest.mark.parametrize("options", [{}, LOGISTIC])
def test_weights_of_each_series_give_its_own_fit(options):
    y, weights = 5 * U / (0.01 + U) + normal(9, 4) / 5, np.exp(3 * normal(9, 4, seed=1))
    table = screen(X, y, weights=weights, **options).to_frame()
    alone = [compare_models(X, y[:, j], weights=weights[:, j], **options) for j in range(4)]
    assert table["F"].tolist() == approx([each.F for each in alone])
    if not options:  # the tube formula's p does not depend on the other series
        assert table["p_calibrated"].tolist() == approx([each.p_calibrated for each in alone])


def test_one_series_whose_replicates_share_their_error():
    x = X.repeat(3)
    y = x[:, None] + normal(9, 150).repeat(3, axis=0) + normal(27, 150, seed=12)
    results = [compare_models(x, one) for one in y.T]
    assert np.mean([result.p_value < 0.05 for result in results]) > 0.15
    assert np.mean([result.significant for result in results]) < 0.075
