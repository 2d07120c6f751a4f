"""The statistics behind `check_model`, against R 4.5.3 and the textbook formulas."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import DataError, check_model, lm, outlierTest, rstandard
from rstyle.datasets import load_dataset


def finding(fit, assumption, order=None):
    return check_model(fit, order).to_frame().loc[assumption]


def test_spread_along_a_number():
    # r <- rstandard(m); df.residual(m) * cor(abs(r - median(r)), cars$speed)^2
    row = finding(lm("dist ~ speed", load_dataset("cars")), "equal spread")
    assert (row.test, row.about) == ("Glejser chi-squared", "speed")
    assert (row.statistic, row.p_value) == approx((3.065784619, 0.079956554))


def test_spread_across_a_factor_is_levenes_test_on_the_residual_df():
    """The middle mean has the widest spread, so there is no trend with the fitted values."""
    g, noise = np.repeat([0, 1, 2], 10), np.sin(np.arange(30.0) ** 2)
    fit = lm("y ~ factor(g)", {"g": g, "y": 9 * g + noise * np.where(g == 1, 4, 1)})
    f = stats.levene(*rstandard(fit).to_numpy().reshape(3, 10)).statistic * 24 / 27
    row = finding(fit, "equal spread")
    assert (row.test, row.about) == ("Levene's F", "factor(g)")
    assert (row.statistic, row.p_value) == approx((f, 2 * stats.f.sf(f, 2, 24)))


def test_small_groups_are_not_compared_by_levenes_test():
    g = np.repeat(np.arange(9), 3)
    y = g + np.tile([-1, 0.1, 1], 9) * np.where(g == 4, 30, 1)
    assert finding(lm("y ~ factor(g)", {"g": g, "y": y}), "equal spread").test != "Levene's F"


def test_a_mean_alone_has_nothing_for_its_spread_to_follow(d):
    row = finding(lm("y ~ 1", d), "equal spread")
    assert row.meaning == "Not tested: nothing that the spread could change with."


@pytest.mark.parametrize(
    ("formula", "f", "p"),
    [  # f <- fitted(m); anova(m, update(m, . ~ . + I(f^2) + I(f^3)))
        ("y ~ a + offset(x)", 4.215920005, 0.056184324),
        ("y ~ x + offset(z)", 31.8218424931, 2 * 0.0001554706),
    ],
)
def test_curvature_against_fitted_values_that_hold_an_offset(d, formula, f, p):
    row = finding(lm(formula, d), "linearity")
    assert (row.test, row.statistic, row.p_value) == ("RESET F", approx(f), approx(p))


def test_past_5000_rows_normality_is_judged_by_jarque_and_bera():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 2, 5001)
    fit = lm("y ~ 0 + x", {"x": x, "y": 1 + x + rng.gamma(400, 1 / 20, 5001) - 20})
    row, expected = finding(fit, "normality"), stats.jarque_bera(rstandard(fit))
    assert row.test == "Jarque-Bera"
    assert (row.statistic, row.p_value) == approx((expected.statistic, expected.pvalue))


@pytest.mark.parametrize(
    ("shape", "words", "call"),
    [
        (stats.expon.ppf, "skewed to the right", "boxcox(fit)"),
        (lambda p: -stats.expon.ppf(p), "skewed to the left", "boxcox(fit)"),
        (lambda p: np.sign(p - 0.48) + p / 9, "not normal in shape", "plot(fit, which=2)"),
    ],
)
@pytest.mark.parametrize(("rows", "harm"), [(100, "so few rows"), (101, "matters little")])
def test_the_shape_and_its_harm_are_named(shape, words, call, rows, harm):
    fit = lm("y ~ 1", {"y": 20 + shape((np.arange(rows) + 0.5) / rows)})
    row = check_model(fit).to_frame().loc["normality"]
    assert words in row.meaning
    assert harm in row.meaning
    assert row["next"] == call


def test_likeness_in_time_is_judged_against_what_the_design_leads_one_to_expect():
    """The residuals of pairs alternate in sign, so a statistic a little over 2 is low."""
    t = np.arange(60)
    y = np.where(t // 2 % 2, 1, -1) * np.where(t % 2, 1, -1) * (1 + np.sin(t) / 9)
    row = finding(lm("y ~ factor(t %/% 2)", {"t": t, "y": y}), "independence", "t")
    assert 2 < row.statistic < 2.2
    assert "neighbours in t tend to be alike" in row.meaning


def test_times_given_as_a_series_keep_its_name(d):
    table = check_model(lm("y ~ z", d), d.x.rename("day")).to_frame()
    assert table.loc["independence", "about"] == "day"


def test_the_first_tie_in_time_is_named(d):
    with pytest.raises(DataError, match="the same in rows 1 and 5,"):
        check_model(lm("y ~ x", d), pd.Series([0, 1, 2, 3, 0, *range(5, 12)], d.index))


@pytest.mark.parametrize("most", [3, 50])
def test_the_most_extreme_rows_and_their_p_values(most):
    # car::outlierTest(m, cutoff = Inf, n.max = 3)
    fit = lm("dist ~ speed", load_dataset("cars"))
    p = outlierTest(fit, np.inf, most)["unadjusted p-value"]
    assert len(p) == most
    assert p.head(3).to_dict() == approx({"49": 0.0025707, "23": 0.0040465, "35": 0.041263}, 2e-5)
    assert finding(fit, "outliers").p_value == approx(0.12853, abs=5e-6)
