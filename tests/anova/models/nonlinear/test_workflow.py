"""What is done with a fitted curve: tests of nesting, update, intervals and diagnostics."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import (
    ComparisonError,
    ModelWarning,
    RStyleError,
    anova,
    coef,
    confint,
    deviance,
    formula,
    lm,
    nls,
    plot,
    rstandard,
    sigma,
    update,
)

DECAY, START = "y ~ A * exp(-k * t)", {"A": 10, "k": 0.002}


@pytest.fixture
def saturating():
    x = np.repeat(2.0 ** np.arange(8), 2)
    error = np.random.default_rng(3).normal(0, 2, 16)
    return pd.DataFrame({"x": x, "y": 100 * x / (10 + x * (1 + x / 300)) + error})


def free(text, data):
    names = dict.fromkeys(
        name for name in ("V", "K", "Ki", "n", "p", "A", "r") if name in text.replace("exp", "")
    )
    return nls(f"y ~ {text}", data, names)


@pytest.mark.parametrize(
    ("small", "large"),
    [
        ("V * x/(K + x)", "V * x/(K + x * (1 + x/Ki))"),  # only in a limit
        ("V * x/(K + x)", "A/(1 + (r/x)^n)"),  # under other names
        ("V * x", "V * x/(K + x)"),
    ],
)
def test_nested_curves_are_tested(saturating, small, large):
    fits = free(small, saturating), free(large, saturating)
    expected = (deviance(fits[0]) - deviance(fits[1])) / sigma(fits[1]) ** 2
    assert anova(*fits)["F value"][2] == approx(expected)
    assert anova(*fits[::-1])["F value"][2] == approx(expected)


def test_curves_that_are_not_nested_are_refused(saturating):
    with pytest.raises(ComparisonError, match="not nested"):
        anova(free("V * x/(K + x)", saturating), free("p + A * exp(-r * x)", saturating))


def test_line_is_nested_in_the_curve_that_tends_to_it(saturating):
    shuffled = saturating.sample(frac=1, random_state=0)
    table = anova(lm("y ~ x", shuffled), free("p + A * exp(-r * x)", saturating))
    assert table["Df"][2] == 1
    with pytest.raises(ComparisonError, match="not nested"):
        anova(lm("y ~ x", shuffled), free("V * x^n/(K^n + x^n)", saturating))


def test_curve_is_nested_in_a_mean_for_each_x_but_not_in_a_polynomial(saturating):
    curve = nls("y ~ SSmicmen(x, V, K)", saturating, weights="1/x")
    assert anova(curve, lm("y ~ factor(x)", saturating, weights="1/x"))["Df"][2] == 6
    with pytest.raises(ComparisonError, match="not nested"):
        anova(curve, lm("y ~ poly(log(x), 5)", saturating, weights="1/x"))


def test_update_keeps_what_is_not_given(decay):
    fit = nls(DECAY, decay, START, lower=[9.7, 0])
    assert coef(update(fit, subset="t > 0")).equals(
        coef(nls(DECAY, decay, START, lower=[9.7, 0], subset="t > 0"))
    )
    wider = update(fit, ". ~ . + h", start={"h": None}, lower={"A": None})
    assert formula(wider) == "y ~ A * exp(-k * t) + h"
    assert deviance(wider) == approx(deviance(nls("y ~ SSasymp(t, a, b, c)", decay)))
    assert formula(update(wider, "log(.) ~ log(.)")) == "log(y) ~ log((A * exp(-k * t) + h))"
    assert deviance(update(fit, "~ SSasymp(t, a, b, c)")) == approx(deviance(wider))


def test_update_refuses_the_other_kinds_options(decay):
    with pytest.raises(RStyleError, match="start= does not apply"):
        update(lm("y ~ t", decay), start={"a": 1})
    with pytest.raises(RStyleError, match="contrasts= does not apply"):
        update(nls(DECAY, decay, START), contrasts={"t": "contr.sum"})


def test_confint_names_a_bound(decay):
    with pytest.warns(ModelWarning, match="upper bound, A = 9.7"):
        limits = confint(nls(DECAY, decay, {"A": 9, "k": 0.002}, upper={"A": 9.7}), "A")
    assert limits.isna().to_numpy().tolist() == [[False, True]]


def test_profile_limits_of_groups_are_where_the_f_test_turns():
    x, g = np.tile(2.0 ** np.arange(6), 3), np.repeat([1, 2, 3], 6)
    data = {"x": x, "g": g, "y": 10 * g * x / (4 + x) + np.random.default_rng(0).normal(size=18)}
    fit = nls("y ~ V[g] * x/(K + x)", data, {"V": 10, "K": 3}, weights="1/g")
    for end in confint(fit).loc["V.2"]:
        text = f"y ~ (a * (g == 1) + {end!r} * (g == 2) + b * (g == 3)) * x/(K + x)"
        held = nls(text, data, {"a": 10, "b": 30, "K": 4}, weights="1/g")
        rise = (deviance(held) - deviance(fit)) / sigma(fit) ** 2
        assert rise == approx(stats.f.ppf(0.95, 1, 14), rel=1e-6)


def test_diagnostics_of_a_linear_curve_are_those_of_lm(decay):
    curve = nls("y ~ a + b * t", decay, {"a": None, "b": None}, weights="w")
    assert rstandard(curve).tolist() == approx(rstandard(lm("y ~ t", decay, weights="w")).tolist())
    assert len(plot(curve).axes) == 4
