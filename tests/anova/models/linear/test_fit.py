"""Linear fits of every shape against numpy's least squares, and what their summaries show."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from rstyle.anova import ModelWarning, coef, deviance, glance, lm, model_matrix, residuals, summary
from rstyle.datasets import load_dataset


@pytest.mark.parametrize("rows", [3, 40, 20_000])
@pytest.mark.parametrize("terms", ["x + z", "g * x", "0 + g + z"])
def test_weighted_fits_with_an_offset_solve_least_squares_at_any_size(rows, terms):
    rng = np.random.default_rng(rows)
    data = pd.DataFrame(rng.uniform(1, 2, (rows, 5)), columns=list("xzywo"))
    data["g"] = pd.Categorical(np.resize(list("pqr"), rows))
    fit = lm(f"y ~ {terms} + offset(o)", data, weights="w")
    design, root, target = model_matrix(fit).to_numpy(), np.sqrt(data.w), data.y - data.o
    solution = np.linalg.lstsq(design * root.to_numpy()[:, None], target * root, rcond=None)[0]
    left = target - design @ solution
    assert residuals(fit).to_numpy() == approx(left.to_numpy(), abs=1e-10)
    assert deviance(fit) == approx((data.w * left**2).sum(), abs=1e-10)


def test_a_large_mean_costs_a_weighted_fit_no_digits(d):
    d["y"] = (10 * d.y).round()
    near, far = (lm("y ~ a", d.assign(y=d.y + level), weights="w") for level in (0, 2.0**40))
    assert summary(far).fstatistic.iloc[0] == approx(summary(near).fstatistic.iloc[0], rel=1e-10)


@pytest.mark.parametrize("weight", [1e-20, 1.0, 1e20])
def test_a_perfect_fit_is_known_whatever_the_size_of_the_weights(d, weight):
    weights = weight * d.w
    with pytest.warns(ModelWarning, match="essentially perfect"):
        summary(lm("I(x / 7 + 0.1) ~ x", d, weights=weights))
    assert summary(lm("I(y * 1e-20) ~ x", d, weights=weights)).r_squared < 0.999


def test_a_constant_response_has_no_r_squared_but_a_perfect_line_has(d):
    with pytest.warns(ModelWarning, match="same in every row"):
        assert math.isnan(summary(lm("I(0 * x + 0.3) ~ 0 + a", d)).r_squared)
    with pytest.warns(ModelWarning, match="only rounding error"):
        assert summary(lm("I(2 * x) ~ x", d)).r_squared == approx(1)


def test_a_constant_response_is_not_explained_by_a_line_through_the_origin(d):
    # summary(lm(rep(1, 12) ~ 0 + x))$r.squared is sum(x)^2 / (12 * sum(x^2))
    assert summary(lm("one ~ 0 + x", d.assign(one=1))).r_squared == approx(78**2 / (12 * 650))


def test_the_overall_df_are_missing_only_without_predictors(d):
    assert glance(lm("y ~ x + a", d))["df"].iloc[0] == 2
    assert math.isnan(glance(lm("y ~ 1", d))["df"].iloc[0])


def test_a_fit_without_residual_df_does_not_warn_of_what_it_cannot_estimate():
    fit = lm(
        "y ~ x + u + v", {"y": [1, 3, 2], "x": [1, 2, 3], "u": [1, 2, 3 + 1e-9], "v": [0, 1, 0]}
    )
    assert coef(fit).isna().tolist() == [False, False, True, False]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("mpg ~ wt + hp", ["   (Intercept) wt   ", "wt -0.73            ", "hp  0.01       -0.66"]),
        ("mpg ~ 0 + hp + I(-wt)", ["       hp  ", "I(-wt) 0.95"]),
    ],
)
def test_correlations_of_the_coefficients_print_as_in_r(formula, expected):
    # print(summary(lm(formula, mtcars), correlation = TRUE))
    text = str(summary(lm(formula, load_dataset("mtcars")), correlation=True))
    assert text.split("Correlation of Coefficients:\n")[1].rstrip("\n").split("\n") == expected
