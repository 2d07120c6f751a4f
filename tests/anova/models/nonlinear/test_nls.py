"""Fitting one curve."""

import pickle

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import (
    ComparisonError,
    ConvergenceError,
    FormulaError,
    ModelWarning,
    RStyleError,
    anova,
    coef,
    confint,
    deviance,
    fitted,
    lm,
    nls,
    predict,
    sigma,
    summary,
    vcov,
)
from rstyle.formulae.functions import ELEMENTWISE

DECAY, START = "y ~ A * exp(-k * t)", {"A": 10, "k": 0.002}
OPTIMUM = approx([9.63898, 0.00227544], rel=3e-6)


def test_poor_start_is_never_the_answer(decay):
    fit = nls(DECAY, decay, {"A": 1, "k": 1})
    assert coef(fit).tolist() == OPTIMUM
    assert deviance(fit) == approx(0.182304, abs=5e-7)


def test_float32(decay):
    assert coef(nls(DECAY, decay.astype({"t": "float32"}), START)).tolist() == OPTIMUM


def test_weights(decay):
    assert coef(nls(DECAY, decay, START, weights="w")).tolist() == approx(
        [9.46145, 0.0021956], rel=3e-5
    )


def test_parameters_that_cannot_be_told_apart(decay):
    with pytest.raises(ConvergenceError, match="A and B cannot be told apart"):
        nls("y ~ A * B * exp(-k * t)", decay, {"A": 5, "B": 2, "k": 0.002})


def test_noise_free_data(decay):
    decay["y"] = 10 * np.exp(-0.002 * decay.t)
    assert coef(nls(DECAY, decay, {"A": 9, "k": 0.003})).tolist() == approx([10, 0.002], rel=1e-12)


@pytest.mark.parametrize("right", ["a + b * x + c * x^2", "parabola(x, a, b, c)"])
def test_estimate_of_exactly_zero_has_a_standard_error(right):
    def parabola(x, a, b, c):
        return a + b * x + c * x**2

    data = {"x": range(-2, 3), "y": [4.1, 0.8, 0.2, 0.8, 4.1]}
    errors = summary(nls(f"y ~ {right}", data, {"a": 1, "b": 1, "c": 1}))["Std. Error"]
    assert errors.tolist() == approx([0.17670, 0.08018, 0.06776], abs=5e-6)


def test_fits_on_other_rows_are_refused(decay):
    wider = nls("y ~ A * exp(-k * t) + h", decay.head(7), {**START, "h": 0})
    with pytest.raises(ComparisonError, match="different rows"):
        anova(nls(DECAY, decay, START), wider)


def test_larger_model_with_larger_rss_is_refused(decay):
    worse = nls("y ~ a + b * sin(t) + c * cos(t)", decay, {"a": 1, "b": 1, "c": 1})
    with pytest.raises(ComparisonError, match="more parameters but a larger RSS"):
        anova(nls(DECAY, decay, START), worse)


def test_lm_and_nls_in_one_table(decay):
    line, curve = (
        lm("y ~ t", decay),
        nls("y ~ a + b * t + c * t^2", decay, {"a": 1, "b": 0, "c": 0}),
    )
    table = anova(line, curve)
    assert list(table.to_frame())[:2] == ["Res.Df", "Res.Sum Sq"]
    assert table["F value"][2] == approx(anova(line, lm("y ~ t + I(t^2)", decay))["F"][2])


def test_linear_curve_has_the_linear_intervals(decay):
    curve, line = nls("y ~ a + b * t", decay, {"a": 0, "b": 0}), lm("y ~ t", decay)
    np.testing.assert_allclose(confint(curve), confint(line), rtol=1e-6)
    new = {"t": [50, np.nan]}
    np.testing.assert_allclose(*(predict(fit, new, interval="prediction") for fit in (curve, line)))


def test_profile_limit_is_where_the_f_test_turns(decay):
    fit = nls(DECAY, decay, START)
    for k in confint(fit, "k").loc["k"]:
        held = nls(f"y ~ A * exp(-{k!r} * t)", decay, {"A": 10})
        assert (deviance(held) - deviance(fit)) / sigma(fit) ** 2 == approx(
            stats.f.ppf(0.95, 1, 6), rel=1e-5
        )


def test_profile_with_no_limit():
    data = {"x": [1, 2, 3, 4, 5, 6], "y": [1.2, 1.8, 3.3, 3.7, 5.1, 5.6]}
    with pytest.warns(ModelWarning, match="no limit"):
        limits = confint(nls("y ~ V * x/(K + x)", data, {"V": 30, "K": 30}))
    assert limits.isna().to_numpy().tolist() == [[False, True]] * 2


def test_bounds(decay):
    fit = nls(DECAY, decay, {"A": 8, "k": 0.002}, upper={"A": 9})
    assert coef(fit).tolist() == approx(
        [9, coef(nls("y ~ 9 * exp(-k * t)", decay, {"k": 0.002})).item()]
    )
    assert "At a bound: A" in str(fit)
    with pytest.raises(RStyleError, match="start of A lies outside"):
        nls(DECAY, decay, START, upper=[9, 1])


@pytest.mark.parametrize("seed", range(12))
def test_unknown_knot_beats_a_fine_scan_nearby(seed):
    x = np.arange(15.0)
    data = {
        "x": x,
        "y": 1 + 2 * np.maximum(x - 7, 0) + np.random.default_rng(seed).normal(0, 0.7, 15),
    }
    fit = nls("y ~ a + b * pmax(x - knot, 0)", data, {"a": 0, "b": 1, "knot": 6.5})
    nearby = coef(fit)["knot"] + np.linspace(-0.02, 0.02, 9)
    scan = [deviance(lm(f"y ~ pmax(x - {knot}, 0)", data)) for knot in nearby]
    assert deviance(fit) <= min(scan) * (1 + 1e-8)


@pytest.mark.parametrize("name", sorted(set(ELEMENTWISE) - {"floor", "ceiling", "trunc", "sign"}))
def test_derivative_of_each_function(name):
    x = np.linspace(0.2, 0.8, 6) + (name == "acosh")
    function = ELEMENTWISE[name]
    fit = nls(
        f"y ~ {name}(k * x)", {"x": x, "y": function(x) + np.array([1, -1] * 3) / 1000}, {"k": 1}
    )
    k = coef(fit).item()
    slope = (function((k + 1e-6) * x) - function((k - 1e-6) * x)) / 2e-6
    assert vcov(fit).iloc[0, 0] == approx(sigma(fit) ** 2 / (slope @ slope), rel=1e-6)


def test_users_function_and_numpy(decay):
    def falling(t, rate):
        return np.exp(-rate * t)

    for right in ("A * falling(t, k)", "A * np.exp(-k * t)", "A * falling(t * k, 1)"):
        assert coef(nls(f"y ~ {right}", decay, START)).tolist() == OPTIMUM


def test_hill_curve_through_zero():
    x = np.array([0, 0.5, 1, 2, 4, 8])
    for right in ("x^n/(K^n + x^n)", "1/(1 + (K/x)^n)"):
        fit = nls(f"y ~ {right}", {"x": x, "y": x**0.7 / (2**0.7 + x**0.7)}, {"K": 1, "n": 1})
        assert coef(fit).tolist() == approx([2, 0.7])


def test_parameter_for_each_group(d):
    fit = nls("y ~ h[a] + slope * x", d, {"h": [0, 0], "slope": 1})
    assert coef(fit).tolist() == approx(coef(lm("y ~ 0 + a + x", d)).tolist())
    assert predict(fit, d.tail(1)).item() == approx(fitted(fit)[12])


def test_start_wins_over_a_column_and_the_fit_pickles(decay):
    fit = pickle.loads(
        pickle.dumps(nls("y ~ w * exp(-k * (t - min(t)))", decay, {"w": 10, "k": 0.002}))
    )
    assert coef(fit).tolist() == OPTIMUM
    assert predict(fit, decay.tail(1)).item() == approx(fitted(fit)[8])


def test_printed_fit(decay):
    assert str(nls(DECAY, decay, START)).splitlines()[:6] == [
        "Nonlinear regression model",
        "  model: y ~ A * exp(-k * t)",
        "   data: decay",
        "       A        k ",
        "9.638979 0.002275 ",
        " residual sum-of-squares: 0.1823",
    ]


@pytest.mark.parametrize(
    ("text", "start", "error", "message"),
    [
        (DECAY, {"A": 1}, FormulaError, "add it to start"),
        (DECAY, {**START, "c": 1}, FormulaError, "start has c"),
        (DECAY, None, RStyleError, "first guess"),
        ("y ~ log(A - t)", {"A": 1}, ConvergenceError, "undefined at the start"),
        ("y ~ A + (t > k)", {"A": 1, "k": 50}, ConvergenceError, "does not respond to k"),
        ("y ~ SSmicmen(t, V)", None, FormulaError, "input, Vm and K"),
    ],
)
def test_errors(decay, text, start, error, message):
    with pytest.raises(error, match=message):
        nls(text, decay, start)


def test_profile_does_not_leap_over_a_pole():
    """Beyond K = -0.02 the first point changes sign, and the RSS falls again."""
    data = {"x": [0.02, 1, 2, 4, 8, 16], "y": [-1.2, 2.8, 2.8, 4.4, 1.5, 4.7]}
    fit = nls("y ~ V * x/(K + x)", data, {"V": 5, "K": 0.05})
    with pytest.warns(ModelWarning, match="no limit"):
        lower = float(confint(fit, "K").iloc[0, 0])
    assert -0.02 < lower < coef(fit)["K"]
    held = lm(f"y ~ 0 + I(x/({lower!r} + x))", data)
    rise = (deviance(held) - deviance(fit)) / sigma(fit) ** 2
    assert rise == approx(stats.f.ppf(0.95, 1, 4), rel=1e-5)


def test_an_ordinary_profile_is_solved_without_a_walk(decay, monkeypatch):
    monkeypatch.delattr("rstyle.anova.models.nonlinear.profile._walk")
    limits = confint(nls(DECAY, decay, START))
    assert limits.loc["A"].tolist() == approx([9.289988, 9.990678], rel=1e-5)  # from R
