"""`inverse_predict` far from the data, on curves that turn, and with weights."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rstyle.anova import DataError, ModelWarning, inverse_predict, lm, predict

WOBBLE = np.array([1, -1, -1, 1, -1, 1, 1, -1])  # orthogonal to any quadratic on equal steps
STEPS = np.arange(8.0)


def edges_at_limits(fit, found, interval="prediction", **options):
    """The band's upper edge at the lower limit, and its lower edge at the upper limit."""
    band = predict(fit, {"x": found.iloc[0, 1:].tolist()}, interval=interval, **options)
    return [band.upr.iloc[0], band.lwr.iloc[1]]


@pytest.mark.parametrize(("start", "step"), [(-3.0, 1.0), (1e4, 1e-3), (-1e9, 1e7), (0, 1e-9)])
@pytest.mark.parametrize("steps_out", [-5e5, -3, -0.001, 7.001, 10, 5e5])
def test_a_line_is_followed_far_to_either_side_with_a_warning(start, step, steps_out):
    fit = lm("y ~ x", {"x": start + step * STEPS, "y": STEPS + WOBBLE / 100})
    with pytest.warns(ModelWarning, match="outside the fitted range"):
        found = inverse_predict(fit, steps_out)
    assert (found.x.iloc[0] - start) / step == approx(steps_out, abs=1e-5, rel=1e-6)
    assert edges_at_limits(fit, found) == approx([steps_out] * 2, abs=1e-5, rel=1e-6)


@pytest.mark.parametrize(("start", "step"), [(-3.0, 1.0), (1e5, 1.0), (0, 1e-9), (0, 1e9)])
def test_the_ends_of_the_data_are_within_the_fitted_range(start, step):
    x = start + step * STEPS
    found = inverse_predict(lm("y ~ x", {"x": x, "y": STEPS + WOBBLE / 100}), [-1e-10, 7 + 1e-10])
    assert found.x.tolist() == approx(x[[0, -1]], abs=1e-6 * step)


def test_just_beyond_large_values_is_outside_the_fitted_range():
    fit = lm("y ~ x", {"x": 1e6 + STEPS, "y": STEPS + WOBBLE / 100})
    with pytest.warns(ModelWarning, match="outside the fitted range"):
        inverse_predict(fit, 7.0001)


@given(st.floats(0.01, 6.99), st.sampled_from([1e-6, 1e-2, 0.3]))
def test_limits_are_where_the_band_meets_the_response_however_narrow_it_is(y, noise):
    fit = lm("y ~ x", {"x": STEPS, "y": STEPS + noise * WOBBLE})
    found = inverse_predict(fit, y, interval="confidence")
    assert edges_at_limits(fit, found, "confidence") == approx([y, y], abs=1e-9)


@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
def test_a_dose_is_found_many_decades_below_the_data(unit):
    fit = lm("y ~ log10(x)", {"x": unit * 10**STEPS, "y": STEPS + WOBBLE / 100})
    with pytest.warns(ModelWarning, match="outside the fitted range"):
        found = inverse_predict(fit, -9)
    assert found.x.iloc[0] == approx(unit * 1e-9, rel=1e-6, abs=0)


@pytest.mark.parametrize("side", [1, -1])
def test_a_curve_is_followed_beyond_the_data_only_until_it_turns(side):
    x = side * (STEPS + 10)  # the cubic rises through the data, and turns at 0 and at 20
    data = {"x": x, "y": (side * x) ** 2 * (30 - side * x) + WOBBLE / 100}
    fit = lm("y ~ x + I(x^2) + I(x^3)", data)
    with pytest.warns(ModelWarning, match="outside the fitted range"):
        found = inverse_predict(fit, [625, 3888])
    assert found.x.tolist() == approx([side * 5, side * 18], abs=0.02)
    with pytest.warns(ModelWarning, match="never gives that y"):
        assert inverse_predict(fit, [-500, 5000]).x.isna().all()


def test_a_curve_that_ends_flat_among_the_data_is_followed_on_the_other_side():
    fit = lm("y ~ pmin(x, 5)", {"x": STEPS, "y": np.minimum(STEPS, 5) + WOBBLE / 1000})
    with pytest.warns(ModelWarning, match="outside the fitted range"):
        assert inverse_predict(fit, -2).x.iloc[0] == approx(-2, abs=0.01)


@pytest.mark.parametrize("formula", ["y ~ a", "y ~ factor(dose)", "y ~ day", "y ~ flag"])
def test_only_a_plain_number_can_be_found(d, formula):
    d = d.assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(d.x, "D"), flag=d.x > 4)
    with pytest.raises(DataError, match="not a plain number"):
        inverse_predict(lm(formula, d), 8)


@pytest.mark.parametrize(
    ("fitted", "asked", "weight"),
    [
        ("w", None, lambda x: 3),
        ("w", "2 * w", lambda x: 6),
        ("w", 5, lambda x: 5),
        ("w / x", None, lambda x: 3 / x),
        ("w / x", 5, lambda x: 5),
        ("w", [5], lambda x: 5),
    ],
)
def test_a_measurement_has_its_own_weight_or_else_the_one_that_the_fit_implies(
    d, fitted, asked, weight
):
    fit = lm("y ~ x", d, weights=fitted)
    found = inverse_predict(fit, pd.DataFrame({"y": [9.0], "w": [3]}), weights=asked)
    weights = [weight(x) for x in found.iloc[0, 1:]]
    assert edges_at_limits(fit, found, weights=weights) == approx([9, 9])


def test_weights_are_one_for_all_the_responses_or_one_for_each(d):
    fit = lm("y ~ x", d, weights="w")
    each, shared = (inverse_predict(fit, [8, 9, 10], weights=w) for w in ([2, 2, 2], 2))
    assert each.to_numpy() == approx(shared.to_numpy())
    with pytest.raises(DataError, match="weights"):
        inverse_predict(fit, [8, 9, 10], weights=[1, 2])


@pytest.mark.parametrize("fitted", ["w", "w / x"])
def test_a_measurement_without_its_weights_columns_has_weight_1_and_a_warning(d, fitted):
    fit = lm("y ~ x", d, weights=fitted)
    with pytest.warns(ModelWarning, match="taken to have weight 1"):
        found = inverse_predict(fit, 9)
    assert edges_at_limits(fit, found, weights=1) == approx([9, 9])


def test_a_curve_that_turns_at_the_end_of_the_data_is_not_followed_past_it():
    fit = lm("y ~ x + I(x^2)", {"x": STEPS, "y": (STEPS - 7) ** 2 + WOBBLE / 100})
    with pytest.warns(ModelWarning, match="outside the fitted range"):
        assert inverse_predict(fit, 100).x.iloc[0] == approx(-3)
