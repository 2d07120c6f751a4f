"""Exponential curves whose x is far from 0, so that their coefficients may be beyond a float."""

import pickle
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import (
    coef,
    compare_models,
    fitted,
    nls,
    plot,
    predict,
    report,
    screen,
    summary,
)

T = np.arange(12.0)
YEARS = 2000 + T
GROWTH = {"reduced": "y ~ h", "full": "y ~ h + b * exp(k * x)"}


def noise(columns, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, (12, columns))


def table(x, y, term, **options):
    return screen(x, y, reduced="y ~ h", full=f"y ~ {term}", weights="1", **options).to_frame()


def least_rss(y):
    """By brute force over k, with the column built where it cannot overflow."""
    rates = np.geomspace(1e-4, 50, 3000)[:, None]
    columns = np.exp(np.concatenate([-rates * T, rates * (T - 11)]))
    columns, y = columns - columns.mean(axis=1, keepdims=True), y - y.mean(axis=0)
    return (y**2).sum(axis=0) - ((columns @ y).T ** 2 / (columns**2).sum(axis=1)).max(axis=1)


@pytest.mark.parametrize(
    "term", ["b * exp(k * x)", "exp(-x/k) * -b", "b/exp(k * x)", "b * r^x", "b * 2^(x/k)/3"]
)
@settings(max_examples=4)
@given(st.integers(0, 10**6), st.sampled_from([2000, -300, 10**6]))
def test_origin_of_x_changes_no_test(term, seed, origin):
    y = 1 + noise(20, seed)
    far, near = (table(x, y, f"h + {term}") for x in (origin + T, T - 5))
    assert (far["status"] == "ok").all()
    assert far["rss_full"].to_numpy() == approx(least_rss(y), rel=1e-5)
    assert far["p_calibrated"].to_numpy() == approx(near["p_calibrated"].to_numpy(), rel=1e-3)


def test_origin_changes_neither_the_learnt_noise_nor_the_errors():
    mean = (1 + T / 9 + np.exp(0.45 * T))[:, None] * np.ones(30)
    options = {"reduced": "y ~ h + a * x", "full": "y ~ h + a * x + b * exp(k * x)"}
    far, near = (screen(x, mean * (1 + noise(30) / 5), **options) for x in (YEARS, T))
    assert "grow" in far.assumptions
    for column in ("F", "p_calibrated", "full_k", "se_full_k", "se_full_a"):
        assert far.to_frame()[column].tolist() == approx(near.to_frame()[column].tolist(), 1e-3, 0)


def test_exponential_may_be_the_reduced_curve_and_each_series_has_its_own_years():
    y = 1 + np.exp(-0.5 * T)[:, None] * [5, 9] + noise(2)
    options = {"reduced": "y ~ b * exp(k * x)", "full": GROWTH["full"], "weights": "1"}
    far, near = (screen(x, y, **options).to_frame() for x in (T[:, None] + [1800, 2000], T))
    assert far["F"].tolist() == approx(near["F"].tolist())
    assert far["p_calibrated"].tolist() == approx(near["p_calibrated"].tolist(), rel=0.01, abs=0)


def test_steep_power_of_a_year_is_found():
    row = table(YEARS, {"a": 1 + 3 * (YEARS / 2011) ** 900}, "h + b * x^n").loc["a"]
    assert (row["full_n"], row["status"]) == (approx(900), "ok")


@pytest.mark.parametrize("rate", [0.1, -0.1])
def test_coefficient_and_its_error_are_those_of_the_formula_as_written(rate):
    y = 1 + 9 * np.exp(rate * T) + noise(1)[:, 0] / 9
    start = {"h": 1, "b": 9 * np.exp(-40 * rate), "k": rate}
    expected = summary(nls(GROWTH["full"], {"x": T + 40, "y": y}, start)).to_frame()
    result = compare_models(T + 40, y, **GROWTH, weights="1", lower={"b": 0})
    row = result.to_frame().iloc[0]
    assert coef(result.full).tolist() == approx(expected["Estimate"].tolist())
    assert [row[f"full_{name}"] for name in "hbk"] == approx(expected["Estimate"].tolist())
    assert [row[f"se_full_{name}"] for name in "hbk"] == approx(expected["Std. Error"].tolist())
    assert (result.note, f"{row['full_b']:.6g}" in str(result)) == ("", True)


@pytest.mark.parametrize(
    ("rate", "b", "note"), [(0.6, 0, "b too near 0 to show"), (-0.6, np.inf, "b too large to show")]
)
def test_fit_works_when_no_float_holds_its_coefficient(rate, b, note):
    y = 1 + np.exp(rate * (T - 5)) + noise(1)[:, 0]
    far, near = (compare_models(x, y, **GROWTH) for x in (YEARS, T))
    fit = pickle.loads(pickle.dumps(far.full))
    row = far.to_frame().iloc[0]
    assert (row["full_b"], far.note, far.status) == (b, note, "ok")
    assert np.isnan(row["se_full_b"])
    assert fitted(fit).tolist() == approx(fitted(near.full).tolist())
    assert predict(fit, {"x": [2013]}).item() == approx(predict(near.full, {"x": [13]}).item())
    assert max(np.max(line.get_ydata()) for line in plot(far).axes[0].lines) == approx(y.max(), 0.1)
    equation = str(report(far)).splitlines()[-1]
    h, size, power, k = map(float, re.findall(r"-?[\d.]+", equation))
    assert h + size * np.exp(power + k * YEARS) == approx(fitted(near.full).to_numpy(), abs=0.01)


@pytest.mark.parametrize(
    ("term", "options"),
    [
        ("h + a/(1 + b * exp(-k * x))", {}),
        ("h + (a - h) * exp(-k * x)", {}),
        ("h + b * exp(k * x)", {"upper": {"b": 5}}),
    ],
)
def test_search_that_overflow_cuts_short_is_not_ok(term, options):
    y = 1 + np.tanh(T - 5)[:, None] + noise(1)
    x = T[:, None] + [2000, 0]
    assert table(x, y * [1, 1], term, **options)["status"].tolist() == ["not converged", "ok"]


@pytest.mark.parametrize(
    ("term", "sign"),
    [("b * exp(k * x)", 1), ("b/exp(k * x)", -1), ("b * exp(k * x)/exp(3 * k * x)", -0.5)],
)
def test_exponentials_may_multiply_and_divide(term, sign):
    row = table(YEARS, {"a": 1 + np.exp(0.05 * T)}, f"h + {term}").loc["a"]
    assert [row["full_k"], row["full_b"]] == approx([0.05 * sign, np.exp(-100)], rel=1e-5, abs=0)


@pytest.mark.parametrize("term", ["h + a * plogis(m + k * x)", "SSasymp(x, h, a, l)"])
def test_curves_that_do_not_overflow_in_years_are_ok(term):
    y = 1 + np.tanh(T / 2)[:, None] + noise(1) / 9
    far, near = (table(x, y, term).iloc[0] for x in (YEARS, T))
    assert (far["status"], far["F"]) == ("ok", approx(near["F"], rel=1e-3))
