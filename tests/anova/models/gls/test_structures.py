"""Times, groups and variances: what changes a fit, and which fits contain which."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import (
    ComparisonError,
    ConvergenceError,
    ModelWarning,
    RStyleError,
    anova,
    emmeans,
    fitted,
    gls,
    intervals,
    logLik,
    predict,
    sigma,
    summary,
)


@pytest.fixture
def rows():
    rng = np.random.default_rng(3)
    d = pd.DataFrame({"t": range(48), "x": rng.uniform(1, 9, 48), "g": list("aab") * 16})
    noise = np.convolve(rng.normal(size=50), [1, 0.7, 0.4], "valid")
    return d.assign(y=3 + 2 * d.x + noise * d.x**0.5, s=d.t // 24, shuffled=rng.permutation(48))


@pytest.mark.parametrize("function", ["corAR1", "corCAR1"])
def test_a_positive_correlation_is_given_for_even_gaps(rows, function):
    single, double = (
        summary(gls("y ~ x", rows, correlation=f"{function}(form = ~ I({step} * t))")).phi
        for step in (1, 2)
    )
    assert double == approx(np.sqrt(single))


def test_continuous_correlation_of_alternating_errors_is_zero(rows):
    m = gls("I(y + 9 * (-1)^t) ~ x", rows, correlation="corCAR1(form = ~ t)")
    assert summary(m).phi == approx(0, abs=1e-6)


def test_times_with_eighteen_digits_keep_their_gaps(rows):
    rows["step"] = np.cumsum(np.resize([1, 3, 2], 48))
    rows["stamp"] = 10**17 + rows.step
    expected = logLik(gls("y ~ x", rows, correlation="corCAR1(form = ~ step)"))
    assert logLik(gls("y ~ x", rows, correlation="corCAR1(form = ~ stamp)")) == approx(expected)


def test_series_named_by_the_callers_variable_keep_the_gap_of_a_missing_row(rows):
    run = rows.pop("s").to_numpy()
    rows.loc[5, "y"] = np.nan
    by_place = gls("y ~ x", rows, correlation="corAR1(form = ~ 1 | run)")
    by_time = gls("y ~ x", rows.assign(s=run), correlation="corAR1(form = ~ t | s)")
    assert logLik(by_place) == approx(logLik(by_time))


def test_each_group_has_its_own_power_in_prediction_limits(rows):
    m = gls("y ~ x", rows, weights="varPower(form = ~ x | g)")
    found = predict(m, {"x": [7, 3], "g": ["b", "a"]}, interval="prediction", se_fit=True)
    variances = ((found.upr - found.fit) / stats.t.ppf(0.975, 46)) ** 2 - found.se_fit**2
    powers = summary(m).variance_parameters
    expected = sigma(m) * np.array([7 ** powers["b"], 3 ** powers["a"]])
    assert np.sqrt(variances).tolist() == approx(expected)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_variances_settle_on_the_fits_own_values_in_any_units(rows, unit):
    rows["y"] *= unit
    m = gls("y ~ x", rows, weights="varPower()")
    again = gls("y ~ x", rows.assign(mean=fitted(m)), weights="varPower(form = ~ mean)")
    assert fitted(again).tolist() == approx(fitted(m).tolist(), rel=1e-6, abs=0)


def test_degrees_of_freedom_of_means_do_not_depend_on_the_covariates_unit(rows):
    plain, scaled = (
        emmeans(gls("y ~ g", rows, weights=f"varExp(form = ~ I({unit} * x))"), "~ g").to_frame()
        for unit in (1, 1000)
    )
    assert scaled["df"].tolist() == approx(plain["df"].tolist(), rel=1e-4)


def with_errors(rows, *codes):
    named = {"correlation" if code.startswith("cor") else "weights": code for code in codes}
    return gls("y ~ x", rows, **named)


IDENT, EXP = "varIdent(form = ~ 1 | g)", "varExp(form = ~ x)"
BOTH = f"varComb({IDENT}, {EXP})"


@pytest.mark.parametrize(
    ("small", "large", "what"),
    [
        (["corAR1()"], [BOTH], "correlation"),
        (["corAR1(0.4, fixed = TRUE)"], [BOTH], "correlation"),
        (["corAR1()"], ["corAR1(form = ~ I(t + (t == 7) - (t == 8)))", EXP], "correlation"),
        (["corAR1()"], ["corAR1(0.5, fixed = TRUE)", BOTH], "correlation"),
        (["corAR1(0.4, fixed = TRUE)"], ["corAR1(0.5, fixed = TRUE)", EXP], "correlation"),
        (["corAR1()"], ["corAR1(form = ~ shuffled)", EXP], "correlation"),
        (["corAR1()"], ["corAR1(form = ~ 1 | s)", EXP], "correlation"),
        (["corCAR1(form = ~ t)"], ["corCAR1(form = ~ I(t^2))", EXP], "correlation"),
        (["varExp(form = ~ I(x/1e9))"], ["corAR1()", IDENT], "variances"),
        (["varPower()"], ["corAR1()", EXP], "variances"),
        (["varPower(form = ~ I(t + 1))"], ["corAR1()", "varPower()"], "variances"),
    ],
)
def test_structures_that_are_not_nested_are_refused(rows, small, large, what):
    with pytest.raises(ComparisonError, match=f"model 2 cannot reproduce the {what} of model 1"):
        anova(with_errors(rows, *small), with_errors(rows, *large))


@pytest.mark.parametrize(
    ("small", "large"),
    [
        (["corAR1(0.4, fixed = TRUE)"], ["corAR1()"]),
        (["corAR1(0.4, fixed = TRUE)"], ["corAR1(0.4, fixed = TRUE)", EXP]),
        (["corCAR1(form = ~ t)"], ["corCAR1(form = ~ I(t/7))", EXP]),
        ([EXP], ["corAR1()", "varExp(form = ~ I(x * 1e9))"]),
        (["varExp(form = ~ I(x * 1e9))"], [BOTH]),
        (["varPower()"], ["corAR1()", "varPower()"]),
        ([IDENT], [f"varComb({IDENT}, varExp(form = ~ I(x * 1e9)))"]),
    ],
)
def test_nested_structures_are_tested(rows, small, large):
    fits = with_errors(rows, *small), with_errors(rows, *large)
    assert anova(*fits)[2, "L.Ratio"] == approx(2 * (logLik(fits[1]) - logLik(fits[0])))


@pytest.mark.parametrize("constant", ["a", "b"])
def test_group_of_equal_responses_has_no_variance(rows, constant):
    rows.loc[rows.g == constant, "y"] = 4
    with pytest.raises(ConvergenceError, match="with equal responses"):
        gls("y ~ g", rows, weights=IDENT)


@pytest.mark.parametrize("ratio", [1e-4, 1e4])
def test_very_unequal_variances_are_still_estimates(rows, ratio):
    rows.loc[rows.g == "b", "y"] *= ratio
    found = summary(gls("y ~ g", rows, weights=IDENT)).variance_parameters["b"]
    assert found == approx(rows.y[rows.g == "b"].std() / rows.y[rows.g == "a"].std(), rel=1e-5)


def test_correlation_fixed_near_one_brings_no_warning():
    m = gls("y ~ 1", {"y": np.arange(30.0)}, correlation="corAR1(0.999, fixed = TRUE)")
    assert summary(m).phi == approx(0.999)


def test_correlation_at_its_limit_has_no_interval():
    with pytest.warns(ModelWarning, match="at its limit"):
        m = gls("y ~ 1", {"y": np.arange(30.0)}, correlation="corAR1()")
    with pytest.raises(RStyleError, match="flat"):
        intervals(m)


@pytest.mark.parametrize("unit", [1e-2, 1e-5])
def test_short_units_of_time_change_no_degrees_of_freedom(rows, unit):
    plain, short = (
        emmeans(gls("y ~ x + g", rows, correlation=f"corCAR1(form = ~ I({u} * t))"), "~ g")
        for u in (1, unit)
    )
    assert short.to_frame()["df"].tolist() == approx(plain.to_frame()["df"].tolist(), rel=1e-4)


@pytest.mark.parametrize("unit", [1e-3, 1e3])
@pytest.mark.parametrize("sign", [1, -1])
def test_variance_that_shrinks_without_end_is_refused_in_any_units(rows, unit, sign):
    rows.loc[rows.g == "b", "y"] = 4
    with pytest.raises(ConvergenceError, match='no maximum in "expon" of varExp'):
        gls("y ~ g", rows, weights=f"varExp(form = ~ I({sign * unit} * (g == 'b')))")


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([-6, -16, -6, -17, -35, -28, -20, -29, -35, -7, -17, -22], -16.2362497),
        ([-9, 5, -3, -21, -25, -9, -17, -7, -12, -21, -14, -7], -12.5239175),
        ([0, -5, -11, 5, 6, -2, 11, 3, 3, -1, -19, -29], -12.8134357),
        ([11, 29, 27, 25, 20, 16, 4, 22, 5, 6, 14, 12], -13.7139394),
    ],
)
def test_highest_peak_is_found_whichever_group_is_the_most_precise(y, expected):
    """R: the best logLik(gls(y/10 ~ 1, d, corAR1(phi), varIdent(ratios, ~ 1 | g))) of 36 starts."""
    m = gls("y/10 ~ 1", {"y": y, "g": list("abc") * 4}, correlation="corAR1()", weights=IDENT)
    assert logLik(m) == approx(expected)


def test_fitted_values_that_would_swing_back_and_forth_settle():
    d = pd.DataFrame({"x": range(10), "y": [0.7, -0.5, -0.6, 4.3, 8.3, 3.6, 3.7, 9.3, 3.3, 13.7]})
    m = gls("y ~ x", d, weights="varPower()")
    again = gls("y ~ x", d.assign(mean=fitted(m)), weights="varPower(form = ~ mean)")
    assert fitted(again).tolist() == approx(fitted(m).tolist(), abs=1e-5)
