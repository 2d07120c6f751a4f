"""Spellings of a curve, slopes of a user's function, updates, and starts for groups."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import ConvergenceError, coef, compare_models, nls, predict, summary, update
from rstyle.anova.models.nonlinear.numerical import directional_slope

X = np.array([0.5, 1, 2, 3, 4, 6, 8, 12])
BINDING = {"x": X, "y": 10 * X / (3 + X) + np.cos(9 * X) / 9}


@pytest.mark.parametrize("curve", ["log(x, b)", "log(x, base = b)", "I(log(x)/log(b))"])
def test_base_of_a_logarithm_may_be_a_parameter(curve):
    assert coef(nls(f"y ~ {curve}", {"x": X, "y": np.log2(X)}, {"b": 3})).item() == approx(2)


@pytest.mark.parametrize("size", [1e-12, 1, 1e12])
@pytest.mark.parametrize("k", [0, 1e-13, 0.3])
def test_slope_of_a_users_function_in_any_units_and_near_zero(k, size):
    def growth(x, rate):
        return size * np.exp(rate * x)

    found = directional_slope(np.float64(k), growth, X, np.float64(-2 * k), 0, -2)
    assert found / size == approx(-2 * X * np.exp(-2 * k * X), rel=1e-4)


def test_slope_in_a_tiny_parameter_takes_a_tiny_step():
    found = directional_slope(np.float64(1e-9), lambda k: X * 1e-9 / k, np.float64(1e-9), 1)
    assert found == approx(-X * 1e9)


def test_update_of_a_self_started_fit_needs_a_start_only_for_the_new_parameter():
    updated = update(nls("y ~ SSmicmen(x, V, K)", BINDING), ". ~ . + h", start={"h": 0})
    direct = nls("y ~ V * x/(K + x) + h", BINDING, {"V": 9, "K": 2, "h": 0})
    assert coef(updated).to_dict() == approx(coef(direct).to_dict())


@pytest.mark.parametrize(("lower", "expected"), [(4, 4), ([4], 4), ([0, 5], 5)])
def test_update_keeps_bounds_given_as_one_number_or_a_list(lower, expected):
    fit = nls("y ~ V * x/(K + x)", BINDING, {"V": 9, "K": 6}, lower=lower)
    assert coef(update(fit, subset="x > 0.5"))["K"] == expected


def test_printed_fit_says_what_is_on_a_bound_and_whether_weights_differ():
    def printed(**options):
        return str(nls("y ~ V * x/(K + x)", BINDING, {"V": 9, "K": 6}, **options))

    (line,) = [line for line in printed(lower={"K": 5}).splitlines() if "bound" in line]
    assert "K" in line and "V" not in line
    assert "weighted residual sum" in printed(weights=X)
    assert "weighted" not in printed(weights=X**0)


def test_fit_at_a_limit_has_estimates_but_no_standard_errors():
    y = np.where(X == 0.5, 9, 1 + np.cos(9 * X) / 99 - (X == 1))
    fit = compare_models(X, y, reduced="y ~ h", full="y ~ h + a * (x < m)", weights="1").full
    table = summary(fit).to_frame()
    assert table["Estimate"]["h"] == approx(y[1:].mean())
    assert table["Std. Error"].isna().all()
    predicted = predict(fit, {"x": [5]}, se_fit=True)
    assert [predicted.fit.item(), predicted.se_fit.item()] == approx(
        [y[1:].mean(), np.nan], nan_ok=True
    )


def test_search_says_why_there_is_no_fit():
    with pytest.raises(ConvergenceError, match="no values at which the curve is defined"):
        nls("y ~ a * sqrt(-x - k^2)", BINDING, {"a": None, "k": None})
    with pytest.raises(ConvergenceError, match="a and b cannot be told apart"):
        nls("y ~ (a + b) * x", BINDING, {"a": None, "b": None})


def test_groups_with_far_apart_peaks_each_get_their_own_start():
    x, places = np.linspace(0, 30, 61), {"a": 4, "b": 15, "c": 26}
    data = pd.concat(
        pd.DataFrame({"g": g, "x": x, "y": np.exp(-((x - m) ** 2)) + np.cos(9 * x) / 999})
        for g, m in places.items()
    )
    fit = nls("y ~ A * exp(-(x - m[g])^2)", data.reset_index(), {"A": None, "m": None})
    assert coef(fit).tolist() == approx([1, *places.values()], rel=1e-3)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize(
    ("bounds", "order"),
    [({}, 1), ({"lower": -99}, 1), ({"upper": {"l1": -1}}, -1), ({"lower": {"l2": -1}}, -1)],
)
def test_faster_exponential_comes_first_unless_a_bound_forbids_it(unit, bounds, order):
    for fast, slow in ((8, 3), (3, 8)):
        y = (fast * np.exp(-2 * X) + slow * np.exp(-X / 9)) * unit
        fit = nls("y ~ SSbiexp(x, A1, l1, A2, l2)", {"x": X, "y": y}, **bounds)
        assert coef(fit)[["l1", "l2"]].tolist() == approx(np.log([2, 1 / 9])[::order])


def test_self_starter_may_be_given_a_number_for_a_parameter():
    y = 8 * np.exp(-2 * X) + 3 * np.exp(-X / 9)
    fit = nls("y ~ SSbiexp(x, 3, l1, A2, l2)", {"x": X, "y": y})
    assert coef(fit).tolist() == approx([-np.log(9), 8, np.log(2)])
