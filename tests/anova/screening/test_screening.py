"""Nested curves, for one series and for many."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from rstyle.anova import (
    ComparisonError,
    DataError,
    anova,
    coef,
    compare_models,
    deviance,
    lm,
    nls,
    screen,
)

X = np.arange(11.0)
Y = np.array([0, 2.1, 4.1, 6.3, 8.1, 10.2, 12.0, 13.9, 15.1, 17.2, 19.0])


def noise(columns, seed=0, rows=11):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def test_worked_example():
    result = compare_models(X, Y)
    assert (deviance(result.reduced), deviance(result.full)) == approx(
        (0.8359090909, 0.2367403264), abs=5e-11
    )
    assert coef(result.full).to_dict() == approx(
        {"a": 1.162419, "h": -0.045167, "c": 23.96263, "d": 22.78739}, abs=5e-6
    )
    assert (result.F, result.p_value) == approx((8.8581895, 0.01208916), abs=5e-8)
    assert compare_models(X, Y, weights=np.ones(11)).p_calibrated == approx(0.005773, abs=5e-7)
    assert anova(result.reduced, result.full)["F value"][2] == approx(result.F)
    assert str(result).endswith(
        "calibrated p at alpha = 0.05:\nThe complex model is significantly better."
    )


def test_perfect_binding_curve():
    result = compare_models(X, X + 3 + 22 * X / (X + 1))
    assert coef(result.full).tolist() == approx([1, 3, 22, 1], rel=1e-10)
    assert (result.F, result.p_value) == (np.inf, 0)
    assert "perfect fit" in str(result)


@pytest.mark.parametrize("y", [0.3 * X + 0.1, 0 * X, 0 * X + 7])
def test_perfect_line(y):
    assert str(compare_models(X, y)).endswith("The simpler model is sufficient.")


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_units_change_no_f(scale):
    y = np.column_stack([Y, noise(50)])
    expected = screen(X, y).to_frame()["F"].tolist()
    assert screen(X * scale, y).to_frame()["F"].tolist() == approx(expected, rel=1e-5)
    assert screen(X, y * scale).to_frame()["F"].tolist() == approx(expected, rel=1e-5)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.booleans())
def test_optimum_is_global(seed, geometric):
    rng = np.random.default_rng(seed)
    x = np.geomspace(0.001, 100, 11) if geometric else np.sort(rng.uniform(0, 10, 11))
    y, w = noise(20, seed), rng.uniform(0.2, 5, 11)
    root, best = np.sqrt(w)[:, None], np.inf
    for d in np.geomspace(1e-5, 1e4, 500):
        design = np.column_stack([x, x**0, x / (d + x)]) * root
        best = np.minimum(best, np.linalg.lstsq(design, y * root, rcond=None)[1])
    assert (screen(x, y, weights=w).to_frame()["rss_full"] <= best * (1 + 1e-7)).all()


@pytest.mark.parametrize("x", [np.arange(12.0), np.geomspace(0.01, 100, 12)])
@pytest.mark.parametrize("lower", [None, {"c": 0}])
def test_calibrated_test_has_its_stated_size(x, lower):
    table = screen(x, noise(50_000, rows=12), lower=lower).to_frame()
    assert 0.045 < (table["p_calibrated"] < 0.05).mean() < 0.055
    assert (table["full_d"] > 0).all()
    assert (table["status"] == "ok").all()


def test_optimum_at_a_limit_is_reported():
    result = compare_models(X, X**2 + np.sin(5 * X) / 10 + X**3 / 100)
    assert "d -> infinity" in str(result)
    parabola = lm("y ~ x + I(x^2)", {"x": X, "y": X**2 + np.sin(5 * X) / 10 + X**3 / 100})
    assert deviance(result.full) == approx(deviance(parabola), rel=1e-5)


def test_which_p_decides():
    assert compare_models(X, Y, alpha=0.01, weights="1").significant
    textbook = compare_models(X, Y, alpha=0.01, calibrate=False)
    assert not textbook.significant
    assert "Decided by the textbook p" in str(textbook)
    linear = compare_models(X, Y, full="y ~ a * x + h + c * x^2", weights="1")
    assert linear.p_calibrated == linear.p_value


def test_every_other_name_is_a_parameter_and_poles_stay_out():
    K = B = 5  # noqa: F841
    y = noise(300)
    own = screen(X, y, full="y ~ a * x + h + B * x/(K + x)").to_frame()
    assert own["F"].tolist() == approx(screen(X, y).to_frame()["F"].tolist())


@pytest.mark.parametrize(
    ("full", "truth"),
    [
        ("h + c * exp(-k * x)", {"h": 1, "c": 5, "k": 0.4}),
        ("h + c * exp(-k * x)", {"h": 1, "c": 5, "k": -0.2}),
        ("h + c/(1 + exp(-(x - m)/s))", {"h": 1, "c": 5, "m": 6.2, "s": 0.8}),
        ("h + c/(1 + exp(-k * (x - m)))", {"h": 1, "c": -5, "m": 3, "k": 2}),
        ("h + c * x^n/(K^n + x^n)", {"h": 1, "c": 5, "K": 3, "n": 2.5}),
        ("h + c * exp(-((x - m)/s)^2)", {"h": 1, "c": 5, "m": 7, "s": 1.5}),
        ("h + c * pmax(x - m, 0)", {"h": 1, "c": 2, "m": 4.4}),
        ("h + c * x/(d + max(x) + x)", {"h": 1, "c": 50, "d": 2}),
    ],
)
def test_own_curves_need_no_start(full, truth):
    x = np.linspace(0, 10, 21)
    names = {"exp": np.exp, "pmax": np.maximum, "max": np.max, "x": x, **truth}
    y = eval(full.replace("^", "**"), names) + 0.05 * noise(1, rows=21)[:, 0]
    expected = nls(f"y ~ {full}", {"x": x, "y": y}, truth)
    result = compare_models(x, y, reduced="y ~ h", full=f"y ~ {full}")
    assert deviance(result.full) == approx(deviance(expected))
    assert coef(result.full).to_dict() == approx(coef(expected).to_dict(), rel=1e-4)


def test_users_function():
    def saturating(x, half):
        return x / (half + x)

    options = {"full": "y ~ a * x + h + c * saturating(x, d)", "start": {"d": 1}, "lower": {"d": 0}}
    assert approx(8.8581895) == compare_models(X, Y, **options).F


def test_users_function_may_be_called_f():
    def F(x, half):
        return x / (half + x)

    options = {"full": "y ~ a * x + h + c * F(x, d)", "start": {"d": 1}, "lower": {"d": 0}}
    assert deviance(compare_models(X, Y, **options).full) == approx(0.2367403264)


def test_bounds_on_linear_parameters():
    result = compare_models(X, Y, upper={"c": 10})
    expected = nls("y ~ a * x + h + 10 * x/(d + x)", {"x": X, "y": Y}, {"a": 1, "h": 0, "d": 10})
    assert coef(result.full).drop("c").tolist() == approx(coef(expected).tolist(), rel=1e-5)
    assert compare_models(X, -Y, lower={"c": 0}).p_calibrated == 1


def test_weights_as_code_or_array():
    x, y = X + 1, noise(5) + 10
    by_code, by_array = (screen(x, y, weights=w).to_frame()["F"] for w in ("1/y^2", 1 / y**2))
    assert by_code.tolist() == approx(by_array.tolist())
    weighted = lm("y ~ x", {"x": x, "y": y[:, 0]}, weights="1/x")
    assert deviance(compare_models(x, y[:, 0], weights="1/x").reduced) == approx(deviance(weighted))


def test_ragged_long_data_match_one_at_a_time():
    rng = np.random.default_rng(1)
    long = pd.DataFrame({"s": rng.choice(list("abcdefgh"), 100), "x": rng.uniform(0, 9, 100)})
    long["y"] = (rng.normal(size=100) + 9 * (long.s < "c") * long.x / (1 + long.x)).mask(
        long.index % 17 == 0
    )
    result = screen(long.x, long.y, by=long.s, weights="1")
    table = result.to_frame()
    for name, part in long.groupby("s"):
        alone = compare_models(part.x, part.y, weights="1")
        assert (alone.F, alone.p_calibrated) == approx(
            tuple(table.loc[name, ["F", "p_calibrated"]]), rel=1e-6
        )
        assert list(result[name].full.residuals.index) == list(part.dropna().index)
    assert table["q_value"].tolist() == approx(stats.false_discovery_control(table["p_calibrated"]))


def test_series_keeps_the_screens_verdict():
    result = screen(X, pd.DataFrame(noise(99)).add_prefix("s").assign(weak=Y), weights="1")
    assert result["weak"].p_calibrated < 0.05 < result["weak"].q_value
    assert not result["weak"].significant
    assert ", q = " in str(result["weak"])


def test_hopeless_series_get_a_status():
    wide = pd.DataFrame({"good": Y, "empty": np.nan, "short": np.where(X < 4, Y, np.nan)})
    wide["infinite"], wide["typo"] = np.where(X == 3, np.inf, Y), ["n.d.", *map(str, Y[1:])]
    result = screen(X, wide)
    status = result.to_frame()["status"]
    assert status.tolist()[:4] == ["ok", "too few points", "too few points", "infinite value"]
    assert '"n.d."' in status["typo"]
    assert result.flagged == ["good"]
    assert result["good"].q_value == result["good"].p_calibrated
    with pytest.raises(DataError, match="Series short was not tested"):
        result["short"]


@pytest.mark.parametrize(
    ("x", "options", "error", "message"),
    [
        (X - 5, {}, DataError, "log concentration"),
        (X % 3, {}, DataError, "too few distinct x"),
        ([X, X[:5]], {}, DataError, "different lengths"),
        (X[:5], {}, DataError, "x has 5 rows"),
        (X, {"weights": -X}, DataError, "cannot be negative"),
        (X, {"full": "y ~ h"}, ComparisonError, "right way round"),
        (X, {"full": "y ~ h + b * sin(x) + c * cos(x)"}, ComparisonError, "not nested"),
    ],
)
def test_errors(x, options, error, message):
    with pytest.raises(error, match=message):
        compare_models(x, Y, **options)


def test_rate_that_runs_up_to_overflow_is_still_a_fit():
    """An outlier at the last point draws exp(-k * x) towards a spike there."""
    x = np.arange(1.0, 17)
    y = x[:, None] + noise(3000, rows=16) + 3 * (x == 16)[:, None]
    table = screen(x, y, full="y ~ a * x + h + c * exp(-k * x)", weights="1").to_frame()
    assert (table["status"] == "ok").all()


def test_a_screen_too_large_for_one_scan_has_the_same_fits(monkeypatch):
    y = Y[:, None] + 0.1 * noise(30)
    whole = screen(X, y, weights="1").to_frame()
    monkeypatch.setattr("rstyle.anova.models.nonlinear.search.scan._GRID_ENTRIES", 500)
    assert screen(X, y, weights="1").to_frame()["F"].to_numpy() == approx(whole["F"].to_numpy())
