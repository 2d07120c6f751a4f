"""Tests of a fit's residuals, where R has no right answer to record or mathematics gives one."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from rstyle.anova import (
    Box_test,
    RStyleError,
    acf,
    anova,
    boxcox,
    bptest,
    coef,
    dfbeta,
    dwtest,
    fitted,
    influence_measures,
    leveneTest,
    lm,
    logLik,
    nobs,
    outlierTest,
    pacf,
    plot,
    resettest,
    residuals,
    runs_test,
    shapiro_test,
    summary,
)
from rstyle.anova.display.abbreviation import abbreviated
from rstyle.anova.numerics.quadratic_form import chance_below_zero
from rstyle.datasets import load_dataset

CARS = load_dataset("cars")


@pytest.mark.parametrize(("a", "b", "f"), [(1, 1, 0.3), (3, 20, 1.2), (8, 9, 1e-6), (40, 5, 90)])
def test_quadratic_form_is_an_f_distribution(a, b, f):
    weights = np.repeat([1 / a, -f / b], [a, b])
    assert chance_below_zero(weights) == approx(stats.f.cdf(f, a, b), rel=1e-9, abs=0)


def test_exact_runs_test_counts_every_order():
    counts = Counter(
        1 + np.count_nonzero(np.diff(np.isin(range(9), high))) for high in combinations(range(9), 4)
    )
    x = [1, 2, 9, 8, 3, 4, 5, 7, 6]  # four runs
    assert runs_test(x, "less").p_value == approx(sum(counts[k] for k in range(5)) / 126)
    assert runs_test(x, "greater").p_value == approx(sum(counts[k] for k in range(4, 10)) / 126)


def test_weighted_tests_are_those_of_the_scaled_rows(d):
    root = np.sqrt(d.w)
    weighted = lm("y ~ x", d, weights="w")
    scaled = lm("y ~ 0 + one + x", d.assign(y=d.y * root, x=d.x * root, one=root))
    for test in (dwtest, lambda m: dwtest(m, exact=False), shapiro_test, runs_test, Box_test):
        assert test(weighted).p_value == approx(test(scaled).p_value)
    squares = lm("e ~ x", d.assign(e=residuals(scaled) ** 2))
    assert bptest(weighted).statistic == approx(12 * summary(squares).r_squared)
    curved = lm("y ~ x + I(f^2) + I(f^3)", d.assign(f=fitted(weighted)), weights="w")
    assert resettest(weighted).statistic == approx(anova(weighted, curved)[2, "F"])


@pytest.mark.parametrize(
    "test", [bptest, resettest, dwtest, shapiro_test, boxcox, outlierTest, acf]
)
def test_a_row_of_weight_zero_counts_nowhere(d, test):
    d.loc[5, ["w", "x", "y"]] = 0, 999, -5
    with_it, without = (lm("y ~ x", rows, weights="w") for rows in (d, d.drop(5)))
    assert test(with_it).to_frame().to_numpy() == approx(
        test(without).to_frame().to_numpy(), nan_ok=True
    )


def test_breusch_pagan_takes_its_df_from_the_rank(d):
    plain = bptest(lm("y ~ a + x", d))
    for right in ("0 + a + x", "a + x + I(2 * x)"):
        assert (bptest(lm(f"y ~ {right}", d)).df, bptest(lm(f"y ~ {right}", d)).statistic) == (
            2,
            approx(plain.statistic),
        )
    assert bptest(lm("y ~ 0 + x", d)).df == 1
    other = bptest(lm("dist ~ speed", CARS), "~ speed + I(speed^2)")  # as lmtest gives it
    assert (other.statistic, other.df) == (approx(3.2157, abs=5e-5), 2)


def test_reset_keeps_its_digits_far_from_the_origin(d):
    assert resettest(lm("I(y + 1e7) ~ x", d)).statistic == approx(
        resettest(lm("y ~ x", d)).statistic, rel=1e-5
    )


def test_levene_of_a_fit_allows_for_its_covariate(d):
    fit = lm("y ~ x + a", d)
    assert leveneTest(fit).statistic == approx(leveneTest(residuals(fit), d.a).statistic)
    assert "center = median" in str(leveneTest(fit))


def test_time_decides_the_order_after_rows_are_dropped(d):
    d.loc[3, "z"] = np.nan
    expected = dwtest(lm("y ~ z", d.sort_values("x"))).p_value
    for given in ("x", "~ x", d.x[::-1]):
        assert dwtest(lm("y ~ z", d), given).p_value == approx(expected)


def test_approximate_durbin_watson_across_blocks_of_rows():
    """With an intercept alone, the statistic has mean 2 and variance 4(n - 2)/(n^2 - 1)."""
    n = 70_000
    test = dwtest(lm("y ~ 1", {"y": np.random.default_rng(0).normal(size=n)}))
    assert test.p_value == approx(
        stats.norm.cdf(test.statistic, 2, (4 * (n - 2) / (n**2 - 1)) ** 0.5)
    )


def test_box_cox_interval_is_where_the_likelihood_falls(d):
    def likelihood(power):
        fit = lm("I((y^power - 1)/power) ~ x", d, weights="w")
        return logLik(fit) + (power - 1) * np.log(d.y).sum()

    result = boxcox(lm("y ~ x", d, weights="w"), level=0.9)
    best = likelihood(result.estimate)
    assert best > max(likelihood(result.estimate + step) for step in (-1e-4, 1e-4))
    assert [2 * (best - likelihood(end)) for end in result.conf_int] == approx(
        [stats.chi2.ppf(0.9, 1)] * 2
    )
    assert result.statistic == approx(2 * (best - likelihood(1)))
    x, y = plot(result).axes[0].lines[0].get_data()
    assert y[::60] == approx([likelihood(power) - best for power in x[::60]], abs=1e-6)


def test_dfbeta_is_the_refit(d):
    fit = lm("y ~ x * a", d, weights="w")
    assert dfbeta(fit).loc[4].tolist() == approx(
        (coef(fit) - coef(lm("y ~ x * a", d.drop(4), weights="w"))).tolist()
    )
    assert len(dfbeta(fit)) == nobs(fit)


def test_printing_is_rs():
    fit = lm("dist ~ speed", CARS)
    assert str(pacf(fit, 5)).split("\n")[-2:] == [
        "     1      2      3      4      5 ",
        " 0.160 -0.161  0.085 -0.054 -0.083 ",
    ]
    mtcars = load_dataset("mtcars").iloc[[*range(8), *range(27, 32)]]
    text = str(influence_measures(lm("mpg ~ wt + I(hp^2) + factor(cyl)", mtcars))).split("\n")
    assert text[3] == "                    dfb.1_  dfb.wt dfb.I..2 dfb.f..6 dfb.f..8   dffit cov.r"
    assert text[-2] == "Maserati Bora     1.533099 0.789   *"
    names = [
        "Infant.Mortality",
        "poly(x, 2)1",
        "poly(x, 2)2",
        "`body mass`",
        "sitenorth east",
        "I(x - 1)",
    ]
    assert abbreviated(names) == ["In.M", "p(,2)1", "p(,2)2", "`ms`", "stne", "I(-1"]


def test_picture_of_autocorrelations():
    panel = plot(acf(lm("dist ~ speed", CARS))).axes[0]
    assert np.array(panel.collections[0].get_segments())[:3, 1] == approx(
        np.array([[0, 1], [1, 0.16], [2, -0.131]]), abs=5e-4
    )
    assert panel.lines[1].get_ydata()[0] == approx(1.959964 / 50**0.5)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("shapiro_test([1, 2])", "at least 3"),
        ("shapiro_test([2, 2, 2])", "all the same"),
        ("shapiro_test(range(5001))", "at most 5,000"),
        ("shapiro_test(lm('I(2 * x) ~ x', d))", "every point"),
        ("resettest(lm('y ~ a', d))", "no curvature left"),
        ("resettest(lm('y ~ x', d.head(4)))", "too few rows"),
        ("bptest(lm('y ~ 1', d))", "no predictor"),
        ("dwtest(lm('y ~ x', d.head(3)))", "1 residual df"),
        ("dwtest(lm('y ~ x', d), 'a')", "numbers or dates"),
        ("acf([1, 2, None, 4, 3])", "1 gap"),
        ("Box_test(d.y, 2, fitdf=2)", "larger than fitdf"),
        ("boxcox(lm('I(y - 4) ~ x', d))", "rows 1 and 2"),
        ("boxcox(lm('y ~ x + offset(z)', d))", "offset"),
        ("boxcox(lm('I(y + 1e5) ~ z', d))", "varies too little"),
    ],
)
def test_plain_refusals(d, code, message):
    with pytest.raises(RStyleError, match=message):
        eval(code, {**globals(), "d": d})


def test_influence_stars_follow_their_rows_past_a_weight_of_zero():
    cars = load_dataset("cars")
    weighted = influence_measures(lm("dist ~ speed", cars, weights=np.r_[np.zeros(5), np.ones(45)]))
    dropped = influence_measures(lm("dist ~ speed", cars.iloc[5:]))
    assert str(weighted).split("\n")[-46:] == str(dropped).split("\n")[-46:]


def test_a_long_influence_table_prints_only_its_first_rows():
    x = np.arange(15_000.0)
    table = influence_measures(lm("y ~ x", {"x": x, "y": np.sin(x)}))
    assert f"{15_000 - 99_999 // 7} more rows" in str(table)
    assert len(table.to_frame()) == 15_000
