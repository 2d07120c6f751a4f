"""Curves with no start values: self-starters, the global search, and groups."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import FormulaError, RStyleError, coef, deviance, nls, predict, summary

CURVES = {
    "x": [0.5, 1, 2, 3, 4, 6, 8, 12, 16, 24],
    "up": [0.9, 1.3, 2.2, 3.6, 5.1, 7.7, 9.1, 9.9, 10.0, 10.1],
    "sat": [1.9, 3.1, 5.0, 6.3, 7.2, 8.4, 9.0, 9.6, 9.7, 9.9],
    "down": [8.1, 6.2, 4.1, 3.0, 2.5, 1.9, 1.6, 1.1, 0.7, 0.35],
    "hump": [3.6, 5.6, 7.1, 7.0, 6.5, 5.2, 4.0, 2.4, 1.5, 0.5],
}
# From R: coef(nls(formula)), whose own tolerance leaves about five digits.
FROM_R = [
    ("up ~ SSlogis(x, A, m, s)", [9.989466, 3.992222, 1.61264]),
    ("up ~ SSfpl(x, A, B, m, s)", [-0.5360311, 10.03039, 3.786202, 1.764805]),
    ("down ~ SSfpl(log(x), A, B, m, s)", [14.01398, -0.2928789, -0.2628594, 1.186738]),
    ("up ~ SSgompertz(x, A, b2, b3)", [10.16265, 3.318001, 0.6687206]),
    ("up ~ SSweibull(x, A, D, lrc, p)", [10.01698, 9.188224, -3.116213, 1.909335]),
    ("sat ~ SSmicmen(x, V, K)", [11.28763, 2.361398]),
    ("sat ~ SSasymp(x, A, R0, lrc)", [9.799338, 0.5878047, -1.144236]),
    ("sat ~ SSasympOff(x, A, lrc, c0)", [9.799338, -1.144236, -0.1942383]),
    ("sat ~ SSasympOrig(x, A, lrc)", [9.708774, -1.03926]),
    ("down ~ SSbiexp(x, A1, l1, A2, l2)", [7.687572, -0.1395144, 3.273294, -2.376195]),
    ("hump ~ SSfol(4, x, lKe, lKa, lCl)", [-2.056742, -0.03361407, -2.946514]),
]


@pytest.mark.parametrize(("formula", "expected"), FROM_R)
def test_self_starters_agree_with_r(formula, expected):
    assert coef(nls(formula, CURVES)).tolist() == approx(expected, rel=1e-4)


def test_self_starter_takes_named_arguments_and_predicts():
    fit = nls("sat ~ SSmicmen(K = half, input = x, top)", CURVES)
    top, half = coef(fit)[["top", "half"]]
    assert predict(fit, {"x": [half]}).item() == approx(top / 2)


EVEN, DOSES = np.linspace(0, 10, 41), np.geomspace(0.01, 100, 14)
# Each has the truth in units that make x `u` times and y `v` times as large.
SPELLINGS = [
    (DOSES, "t * x^n/(K^n + x^n)", lambda u, v: {"t": v, "K": 2 * u, "n": -1.4}),
    (DOSES, "t * x^n/(K + x^n)", lambda u, v: {"t": v, "K": (2 * u) ** 2, "n": 2}),
    (DOSES, "t/(1 + 10^((m - log10(x)) * n))", lambda u, v: {"t": v, "m": np.log10(u), "n": 2}),
    (DOSES, "x/(a + b * x)", lambda u, v: {"a": 3 * u / v, "b": 1 / v}),
    (DOSES, "V * x/(K + x * (1 + x/Ki))", lambda u, v: {"V": v, "K": u, "Ki": 20 * u}),
    (EVEN, "A * exp(-b * exp(-k * x))", lambda u, v: {"A": v, "b": 9, "k": 0.7 / u}),
    (EVEN, "A * (1 - exp(-(x/b)^p))", lambda u, v: {"A": v, "b": 4 * u, "p": 2.5}),
    (EVEN, "A/(1 + exp(a + b * x))", lambda u, v: {"A": v, "a": 6, "b": -1.5 / u}),
    (EVEN + 2000, "A/(1 + exp(a + b * x))", lambda u, v: {"A": v, "a": 2005, "b": -1 / u}),
    (EVEN, "K * N/((K - N) * exp(-r * x) + N)", lambda u, v: {"K": v, "N": v / 50, "r": 1 / u}),
    (EVEN, "exp(a + b * x)", lambda u, v: {"a": np.log(v), "b": -0.4 / u}),
    (EVEN, "h + A * 2^(-x/half)", lambda u, v: {"h": v, "A": v, "half": 2 * u}),
    (EVEN, "A * exp(-((x - m)/s)^2)", lambda u, v: {"A": v, "m": 7 * u, "s": u}),
    (EVEN, "A * sin(w * x + f)", lambda u, v: {"A": v, "w": 5 / u, "f": 2}),
    (EVEN, "h + b * pmin(x, m)", lambda u, v: {"h": v, "b": v / u, "m": 3.1 * u}),
]


@pytest.mark.parametrize(("x", "curve", "truth"), SPELLINGS, ids=[s[1] for s in SPELLINGS])
@settings(max_examples=3, derandomize=True, deadline=None)
@given(st.integers(-9, 6), st.integers(-6, 9), st.integers(0, 99))
def test_search_fits_at_least_as_well_as_the_truth(x, curve, truth, x_power, y_power, seed):
    x, values = x * 10.0**x_power, truth(10.0**x_power, 10.0**y_power)
    mean = eval(curve.replace("^", "**"), {**vars(np), "pmin": np.minimum, "x": x, **values})
    error = np.random.default_rng(seed).normal(0, np.ptp(mean) / 100, len(x))
    fit = nls(f"y ~ {curve}", {"x": x, "y": mean + error}, dict.fromkeys(values))
    assert deviance(fit) <= error @ error


def test_falling_hill_curve_has_a_value_at_a_zero_dose():
    x = np.array([0, 0.25, 0.5, 1, 2, 4, 8])
    fit = nls("y ~ t * x^n/(K^n + x^n)", {"x": x, "y": 9 / (1 + x**2)}, dict.fromkeys("tKn"))
    assert coef(fit).tolist() == approx([9, 1, -2])


def test_some_starts_given_and_bounds_kept(decay):
    fit = nls("y ~ A * exp(-k * t)", decay, {"A": None, "k": 0.002}, upper={"A": 9})
    expected = nls("y ~ 9 * exp(-k * t)", decay, {"k": 0.002})
    assert coef(fit).tolist() == approx([9, coef(expected).item()])


def test_users_function_needs_no_start(decay):
    def falling(t, rate):
        return np.exp(-rate * t)

    fit = nls("y ~ A * falling(t, k)", decay, {"A": None, "k": None})
    assert coef(fit).tolist() == approx([9.63898, 0.00227544], rel=3e-6)


@pytest.fixture
def enzymes():
    x = np.tile([0.5, 1, 2, 4, 8, 16], 2)
    top, half = np.repeat([[200, 1], [3, 6]], 6, axis=0).T
    state = ["wild"] * 6 + ["mutant"] * 6
    return pd.DataFrame({"x": x, "state": state, "y": top * x / (half + x) + np.sin(x) / 100})


@pytest.mark.parametrize(
    "start",
    [
        {"V": None, "K": None},
        {"V": 50, "K": 2},
        {"V": {"wild": 190, "mutant": 4}, "K": pd.Series({"wild": 1, "mutant": 5})},
    ],
)
def test_groups_are_named(enzymes, start):
    fit = nls("y ~ V[state] * x/(K[state] + x)", enzymes, start)
    for state, rows in enzymes.groupby("state"):
        alone = coef(nls("y ~ SSmicmen(x, V, K)", rows)).tolist()
        assert coef(fit)[[f"V.{state}", f"K.{state}"]].tolist() == approx(alone)


def test_listed_starts_keep_rs_names_and_say_their_groups(enzymes):
    fit = nls("y ~ V[state] * x/(K + x)", enzymes, {"V": [3, 200], "K": 1})
    assert list(coef(fit).index) == ["V1", "V2", "K"]
    assert "V1 is for mutant, V2 is for wild" in str(summary(fit))


def test_numbered_groups_and_a_bound_for_one(enzymes):
    enzymes["run"] = np.repeat([10, 2], 6)
    start = {"V": {2: 3, 10: 150}, "K": 1}
    fit = nls("y ~ V[run] * x/(K + x)", enzymes, start, upper={"V": {10: 180}})
    assert coef(fit)["V.10"] == 180


@pytest.mark.parametrize(
    ("start", "error", "message"),
    [
        ({"V": {"wild": 1}, "K": 1}, FormulaError, 'groups are "mutant" and "wild"'),
        ({"V": [1, 2, 3], "K": 1}, FormulaError, "V needs 2 start values"),
        ({"V": "big", "K": 1}, RStyleError, "must be a finite number"),
        ({"V": 1, "K": np.nan}, RStyleError, "must be a finite number"),
        ({"V": 1, "K": np.inf}, RStyleError, "must be a finite number"),
        ([1, 2], RStyleError, "needs to be told the parameters"),
    ],
)
def test_bad_starts(enzymes, start, error, message):
    with pytest.raises(error, match=message):
        nls("y ~ V[state] * x/(K + x)", enzymes, start)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_exponentials_are_not_put_in_order_where_that_would_change_the_curve(unit):
    """A1 is also the baseline, so the slower term has to stay first."""
    x = np.linspace(0, 12, 25)
    y = (2 * np.exp(-0.3 * x) + 7 * np.exp(-2 * x) + 2) * unit
    found = coef(nls("y ~ SSbiexp(x, A1, lrc1, A2, lrc2) + A1", {"x": x, "y": y}))
    assert (found / [unit, 1, unit, 1]).tolist() == approx([2, np.log(0.3), 7, np.log(2)])
