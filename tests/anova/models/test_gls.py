"""gls against the dense formulas of the textbook, and its checks on itself."""

import pickle

import numpy as np
import pandas as pd
import pytest
import topic_gls
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from questions import ask_rstyle, rebuild
from scipy import stats

from rstyle.anova import (
    AIC,
    ComparisonError,
    ConvergenceError,
    DataError,
    FormulaError,
    ModelWarning,
    RStyleError,
    anova,
    coef,
    confint,
    emmeans,
    gls,
    intervals,
    lm,
    logLik,
    model_matrix,
    nls,
    nobs,
    pairs,
    plot_fits,
    predict,
    residuals,
    sigma,
    summary,
    update,
    vcov,
)
from rstyle.datasets import load_dataset

SEEDS = st.integers(0, 10**6)
AR = "corAR1(form = ~ t | s)"
POWER = "varPower(form = ~ x)"
IDENT = "varIdent(form = ~ 1 | g)"


def series(seed=0, n=60):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame({"s": np.arange(n) * 3 // n, "t": np.cumsum(rng.choice([1, 1, 2, 3], n))})
    d["x"], d["g"] = rng.uniform(1, 9, n), rng.permutation(np.resize(["a", "b"], n))
    noise = np.linalg.cholesky(correlations(d, 0.6)) @ rng.normal(size=n)
    return d.assign(y=3 + 2 * d.x + noise * d.x**0.5)


def correlations(d, phi):
    t, s = d.t.to_numpy(), d.s.to_numpy()
    return phi ** np.abs(t[:, None] - t) * (s[:, None] == s)


def dense(d, x, phi, power, reml):
    """The likelihood, the coefficients, their covariance and the normalised residuals."""
    sd = d.x.to_numpy() ** power
    root = np.linalg.cholesky(correlations(d, phi) * np.outer(sd, sd))
    x, y = np.linalg.solve(root, x), np.linalg.solve(root, d.y)
    beta = np.linalg.lstsq(x, y, rcond=None)[0]
    left, (n, p) = y - x @ beta, x.shape
    count = n - p * reml
    value = -count / 2 * (np.log(2 * np.pi * (left @ left) / count) + 1)
    value -= np.log(root.diagonal()).sum() + reml * np.linalg.slogdet(x.T @ x)[1] / 2
    covariance = np.linalg.inv(x.T @ x) * (left @ left) / (n - p)
    return value, beta, covariance, left / np.sqrt(left @ left / count)


@settings(max_examples=20)
@given(SEEDS, st.sampled_from(["REML", "ML"]))
def test_it_maximises_the_dense_likelihood(seed, method):
    d = series(seed)
    m = gls("y ~ x + g", d, correlation=AR, weights=POWER, method=method)
    x, phi, power = (
        model_matrix(m).to_numpy(),
        summary(m).phi,
        summary(m).variance_parameters["power"],
    )
    value, beta, covariance, normalised = dense(d, x, phi, power, method == "REML")
    assert logLik(m) == approx(value, abs=1e-8)
    assert coef(m).to_numpy() == approx(beta)
    assert vcov(m).to_numpy() == approx(covariance)
    assert residuals(m, type="normalized").to_numpy() == approx(normalised, abs=1e-8)
    for a, b in ((1e-4, 0), (-1e-4, 0), (0, 1e-4), (0, -1e-4)):
        assert dense(d, x, phi + a, power + b, method == "REML")[0] < value


def test_the_higher_of_two_peaks_is_found():
    draw = topic_gls.random_draw(123)
    found = ask_rstyle(draw["questions"][0]["python"], {"d": rebuild(draw["data"]["d"])})[0]
    assert found == approx(-187.262037)  # R's logLik; the other peak, at phi = 0, is -188.01


def test_a_long_series_is_shrunk_without_loss():
    d = series(n=600).assign(x=lambda d: d.x.round(-1) + 1)
    m = gls("y ~ t + g", d, correlation=AR, weights=POWER)
    s = summary(m)
    value, beta, *_ = dense(d, model_matrix(m).to_numpy(), s.phi, s.variance_parameters.iloc[0], 1)
    assert (logLik(m), *coef(m)) == approx((value, *beta))


def test_blocks_of_rows_join_up():
    rng, n = np.random.default_rng(0), 70_000
    y = np.convolve(rng.normal(size=n + 1), [1, 0.5], "valid")
    m = gls("y ~ 1", {"y": y}, correlation="corAR1(0.4, fixed = TRUE)", method="ML")
    x, z = (np.r_[v[0], (v[1:] - 0.4 * v[:-1]) / np.sqrt(0.84)] for v in (np.ones(n), y))
    assert sigma(m) ** 2 == approx((z @ z - (x @ z) ** 2 / (x @ x)) / n, rel=1e-10)


@settings(max_examples=20)
@given(SEEDS)
def test_with_no_structure_it_is_lm(seed):
    d = series(seed)
    m, plain = gls("y ~ x * g + offset(t)", d), lm("y ~ x * g + offset(t)", d)
    assert summary(m).to_frame().to_numpy() == approx(summary(plain).to_frame().to_numpy())
    assert (sigma(m), logLik(m)) == approx((sigma(plain), logLik(plain, REML=True)))
    assert anova(m)["F-value"].tolist()[1:] == approx(anova(plain)["F value"].tolist()[:-1])
    weighted = gls("y ~ x", d, weights="varFixed(~ x)"), lm("y ~ x", d, weights="1/x")
    ours = predict(weighted[0], {"x": [4]}, interval="prediction").to_numpy()
    assert ours == approx(predict(weighted[1], {"x": [4]}, interval="prediction", weights="1/x"))


@settings(max_examples=20)
@given(SEEDS, st.sampled_from([None, POWER, IDENT, "varPower()"]))
def test_row_order_changes_nothing(seed, weights):
    d = series(seed)
    a, b = (
        gls("y ~ x", rows, correlation=AR, weights=weights)
        for rows in (d, d.sample(frac=1, random_state=seed))
    )
    assert confint(a).to_numpy() == approx(confint(b).to_numpy(), rel=1e-5, abs=1e-6)
    shuffled = residuals(b, type="normalized").sort_index()
    assert residuals(a, type="normalized").to_numpy() == approx(shuffled.to_numpy(), abs=1e-5)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("weights", [POWER, "varExp(form = ~ x)"])
def test_units_change_nothing(unit, weights):
    d = series()
    a, b = (
        gls("y ~ x", rows, correlation="corCAR1(form = ~ t | s)", weights=weights)
        for rows in (d, d.assign(x=d.x * unit, y=d.y * unit, t=d.t * unit**0.25))
    )
    assert summary(b)["t-value"].tolist() == approx(summary(a)["t-value"].tolist(), rel=1e-5)


def test_even_gaps_and_dates_find_the_maximum():
    d = series().assign(t=range(60))
    dated = d.assign(t=pd.date_range("2020-01-01", periods=60, freq="2D"))
    a, b = (gls("y ~ x", rows, correlation=AR) for rows in (d, dated))
    assert summary(a).phi > 0.2
    assert summary(b).phi ** 2 == approx(summary(a).phi, rel=1e-6)


def test_incomplete_rows_are_left_out_and_leave_gaps():
    d = series().assign(t=range(60), s=list("pq") * 30)
    d.loc[[10, 11], "y"], d.loc[20, "g"] = np.nan, None
    by_row = gls("y ~ x", d, correlation="corAR1(form = ~ 1 | s)", weights=IDENT)
    by_time = gls("y ~ x", d.dropna(), correlation="corAR1(form = ~ I(t %/% 2) | s)", weights=IDENT)
    assert (nobs(by_row), logLik(by_row)) == approx((57, logLik(by_time)))
    one = update(by_row, correlation="corAR1()", subset="s == 'p'")
    assert logLik(one) == approx(logLik(update(by_time, subset="s == 'p'")))
    assert nobs(gls("y ~ x", d.assign(t=d.t.where(d.t != 5)), correlation=AR)) == 57


def test_two_variances_give_welchs_test():
    d = series()
    found = pairs(emmeans(gls("y ~ g", d, weights=IDENT), "~ g")).to_frame().iloc[0]
    welch = stats.ttest_ind(d.y[d.g == "a"], d.y[d.g == "b"], equal_var=False)
    assert [found["t.ratio"], found["df"]] == approx([welch.statistic, welch.df], rel=1e-5)


def test_the_interval_of_a_power_is_from_the_true_curvature_when_rs_is_far_off():
    d = series().assign(x=lambda d: d.x + 100)
    m = gls("y ~ x", d, weights=POWER)
    low, power, high = intervals(m).to_frame().loc["power"]
    near = [dense(d, model_matrix(m).to_numpy(), 0.0, power + h, 1)[0] for h in (-0.01, 0, 0.01)]
    assert (high - low) / 2 == approx(1.959964 * 0.01 / np.sqrt(-np.diff(near, 2)[0]), rel=1e-3)


def test_the_interval_of_a_power_has_the_bias_of_rs_steps():
    """R: intervals(gls(Volume ~ Girth, trees, weights = varPower(form = ~ Girth)))."""
    m = gls("Volume ~ Girth", load_dataset("trees"), weights="varPower(form = ~ Girth)")
    assert list(intervals(m).to_frame().loc["power"]) == approx(
        [1.391874, 2.857321, 4.322769], 1e-3
    )


def test_likelihood_ratios():
    d = series()
    plain = gls("y ~ x", d)
    full = update(plain, correlation=AR, weights=POWER)
    ratio = 2 * (logLik(full) - logLik(plain))
    table = anova(plain, full)
    assert [table[2, "L.Ratio"], table[2, "p-value"]] == approx([ratio, stats.chi2.sf(ratio, 2)])
    assert [line.split()[0] for line in str(table).splitlines()] == ["Model", "plain", "full"]
    assert anova(full, lm("y ~ x", d))[2, "L.Ratio"] == approx(ratio)
    assert anova(lm("y ~ x", d), full)[2, "L.Ratio"] == approx(ratio)
    shuffled = gls("y ~ x", d[::-1], correlation=AR, weights="varFixed(~ x)")
    assert anova(shuffled, full)[2, "L.Ratio"] == approx(2 * (logLik(full) - logLik(shuffled)))
    assert "L.Ratio" not in list(anova(update(plain, weights=POWER), update(plain, weights=IDENT)))


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({}, {"formula": "y ~ x + g"}, 'method="ML"'),
        ({}, {"formula": "y ~ I(10 * x)", "correlation": AR}, "coding"),
        ({}, {"method": "ML", "correlation": AR}, "same method"),
        ({"method": "ML"}, {"formula": "y ~ g + t", "method": "ML"}, "not nested"),
        ({"weights": POWER}, {"weights": IDENT, "correlation": AR}, "reproduce the variances"),
        ({"correlation": "corAR1()"}, {"weights": IDENT, "correlation": AR}, "the correlation"),
        ({}, {"subset": "t > 5"}, "different rows"),
    ],
)
def test_invalid_comparisons(first, second, message):
    fits = [gls(**{"formula": "y ~ x", "data": series(), **own}) for own in (first, second)]
    with pytest.raises(ComparisonError, match=message):
        anova(*fits)


def test_a_curve_is_not_tested_against_it():
    curve = nls("y ~ a + b * x", series(), {"a": 1, "b": 1})
    with pytest.raises(ComparisonError, match="not a curve"):
        anova(curve, gls("y ~ x", series()))


def test_aic_needs_the_same_kind_of_likelihood():
    m, plain = gls("y ~ x", series()), lm("y ~ x", series())
    for fits in ((m, plain), (plain, m), (m, update(m, ". ~ . + g"))):
        with pytest.raises(ComparisonError, match="ML"):
            AIC(*fits)
    assert AIC(update(m, method="ML"), plain)["AIC"].tolist() == approx([AIC(plain)] * 2)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"correlation": "corAR1(form = ~ s)"}, DataError, "s is 0 in rows 0 and 1"),
        ({"correlation": "corAR1(form = ~ s | g)"}, DataError, "both in group"),
        ({"correlation": "corAR1(form = ~ x)"}, DataError, "corCAR1"),
        ({"correlation": "corAR1(form = ~ g)"}, DataError, r"~ 1 \| g"),
        ({"correlation": "corAR1(form = ~ 1 | t)"}, DataError, "one row"),
        ({"correlation": "corAR1(1.5)"}, FormulaError, "between -1 and 1"),
        ({"correlation": "corAR1(p = 2)"}, FormulaError, "takes value, form and fixed"),
        ({"correlation": "corARMA(p = 2)"}, FormulaError, "corAR1 or corCAR1"),
        ({"weights": "1/x"}, FormulaError, "varFixed"),
        ({"weights": np.ones(60)}, FormulaError, "varFixed"),
        ({"weights": "varIdent(form = ~ g)"}, FormulaError, r"1 \| group"),
        ({"weights": "varPower(form = ~ s)"}, DataError, "s is 0 in rows"),
        ({"weights": "varPower(form = ~ g)"}, DataError, "varIdent"),
        ({"weights": "varPower(form = ~ I(x^0))"}, DataError, "never changes"),
        ({"weights": "varIdent(form = ~ 1 | t)"}, DataError, "only 58 df"),
        ({"formula": "y ~ x + I(2 * x)"}, DataError, r"cannot estimate I\(2 \* x\)"),
        ({"formula": "I(2 * x) ~ x"}, DataError, "exactly"),
    ],
)
def test_refusals(options, error, message):
    with pytest.raises(error, match=message):
        gls(**{"formula": "y ~ x", "data": series(), **options})


@pytest.mark.parametrize("method", ["REML", "ML"])
@pytest.mark.parametrize("rows", [slice(61), slice(11, None)])
def test_a_group_of_one_has_no_variance(method, rows):
    d = load_dataset("InsectSprays").iloc[rows]
    with pytest.raises(ConvergenceError, match="group with one row"):
        gls("count ~ spray", d, weights="varIdent(form = ~ 1 | spray)", method=method)


def test_a_correlation_at_its_limit_is_reported():
    with pytest.warns(ModelWarning, match="at its limit"):
        gls("y ~ 1", {"y": np.arange(30.0)}, correlation="corAR1()")


def test_update_and_pickles_keep_the_structure():
    d = series()
    times = d.pop("t").to_numpy(copy=True)
    m = gls("y ~ x", d, correlation="corAR1(form = ~ times | s)", weights=IDENT, method="ML")
    direct = gls("y ~ x + g", series(), correlation=AR, weights=IDENT, method="ML")
    times[:] = 0
    assert logLik(update(m, ". ~ . + g")) == approx(logLik(direct))
    assert logLik(update(m, correlation="NULL", weights="NULL")) == approx(logLik(lm("y ~ x", d)))
    assert str(intervals(pickle.loads(pickle.dumps(m)))) == str(intervals(m))
    with pytest.raises(RStyleError, match="does not apply"):
        update(lm("y ~ x", d), correlation=AR)


def test_prediction_limits_follow_the_variance():
    m = gls("y ~ x", series(), weights=IDENT)
    found = predict(m, {"x": [5, 5], "g": ["b", "a"]}, interval="prediction", se_fit=True)
    variances = ((found.upr - found.fit) / stats.t.ppf(0.975, 58)) ** 2 - found.se_fit**2
    expected = sigma(m) * summary(m).variance_parameters[["b", "a"]]
    assert np.sqrt(variances).tolist() == approx(expected.tolist())
    with pytest.raises(DataError, match="depends on g"):
        predict(m, {"x": [5]}, interval="prediction")


def test_plot_fits_draws_the_band_and_names_the_structure():
    m = gls("y ~ x", series(), weights=POWER)
    (axes,) = plot_fits(m, bands="prediction").axes
    x = axes.lines[0].get_xdata()
    limits = predict(m, {"x": x}, interval="prediction")
    band = np.concatenate([c.get_paths()[0].vertices for c in axes.collections])
    assert band[np.isclose(band[:, 0], x[-1]), 1].max() == approx(limits.upr.iloc[-1])
    figure = plot_fits(m, update(m, correlation=AR), overlay=True)
    legends = [*figure.legends, figure.axes[0].get_legend()]
    assert any("corAR1" in text.get_text() for each in legends if each for text in each.texts)


def test_sigma_is_the_first_groups_from_every_start():
    """nlme's gls gives 1.449 for the same call."""
    y = [0.0, 1.0, 1.8, 2.5, 4.1, 2.9, 2.3, 1.0, 0.9, 1.9, 1.8, 2.3, 0.4, 0.6, -0.3, 1.4]
    data = pd.DataFrame({"t": range(16), "g": list("ab") * 8, "y": y})
    fit = gls("y ~ 1", data, correlation="corAR1(form = ~ t)", weights="varIdent(form = ~ 1 | g)")
    assert fit.sigma == approx(1.449, abs=5e-4)


def test_coef_of_a_summary_is_its_table():
    """R: coef(summary(gls(dist ~ speed, cars)))."""
    table = coef(summary(gls("dist ~ speed", load_dataset("cars"))))
    assert table["Std.Error"].tolist() == approx([6.7584402, 0.4155128])
