"""The ways to write `correlation=` and `weights=`, against nlme."""

import re

import pytest
from pytest import approx

from rstyle.anova import DataError, FormulaError, coef, gls, logLik, sigma, update
from rstyle.datasets import load_dataset

# R: m <- gls(len ~ dose, ToothGrowth, ...); c(logLik(m), coef(m), sigma(m))
FROM_R = {
    "~ dose": [-180.075339, 6.05, 10.94, 5.07332952],
    "varPower(fixed = -0.5, form = ~ dose)": [-175.438784, 8.95185714, 8.744, 4.67156527],
    "varExp(fixed = 0.3, form = ~ dose)": [-177.655693, 6.62052887, 10.5258613, 3.43025863],
    "varPower(0.2, ~ dose)": [-173.986876, 7.96896911, 9.3751196, 4.56232904],
    "varIdent(form = ~ 1 | supp * dose)": [-167.413724, 6.79438659, 9.77503639, 4.59152694],
    "varExp(form = ~ dose | supp)": [-173.799634, 8.10082843, 9.27254399, 5.79642683],
    "varComb(varIdent(form = ~ 1 | supp), varPower(form = ~ dose))": (
        [-173.77091, 7.00639947, 9.87965263, 4.15123328]
    ),
    "corAR1(-0.3, fixed = TRUE)": [-182.015797, 7.41202345, 9.81262477, 5.44444112],
    "corAR1(0.3, ~ 1 | supp/dose, TRUE)": [-170.343747, 7.32598684, 9.79520677, 4.52098919],
    "corAR1(0.3, ~ 1 | supp, FALSE)": [-170.554981, 7.64072569, 9.52346154, 4.68976286],
}


def fit(code, **options):
    options["correlation" if code.lower().startswith("cor") else "weights"] = code
    return gls("len ~ dose", load_dataset("ToothGrowth"), **options)


@pytest.mark.parametrize("code", FROM_R)
def test_same_as_r(code):
    m = fit(code)
    assert [logLik(m), *coef(m), sigma(m)] == approx(FROM_R[code], rel=2e-5)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("-dose", "must be a call of varIdent"),
        ("varComb()", "takes variance functions, without names"),
        ("varComb(a = varExp(form = ~ dose))", "takes variance functions, without names"),
        ("varFixed(~ dose | supp)", "takes one variable"),
        ("varFixed(~ fitted(.))", "takes one variable"),
        ("varPower(1, ~ dose, fixed = 2)", "but not both"),
        ("varpower(form = ~ dose)", '"varPower"'),
        ("varPower", 'For known weights w, as in lm(), write "varFixed(~ 1/w)"'),
        ("varPower(form = -dose)", 'The form starts with "~"'),
        ("varPower(form = dose)", 'The form starts with "~"'),
        ("varPower(form = ~ dose + len)", "A form has one variable"),
        ("varIdent(form = ~ 1 | 2)", "Groups are named as in"),
        ("varIdent(form = ~ 1 | supp + dose)", "Groups are named as in"),
        ("varIdent(form = ~ 1 | supp | dose)", 'A form has one "|"'),
        ("corAR1(0.3, fixed = yes)", "TRUE or FALSE"),
        ("corAR1(fixed = TRUE)", "needs a value"),
        ("corAR1(!0.3)", "must be one number"),
        ("corCAR1(-0.3)", "between 0 and 1"),
        ("corAR1(form = ~ fitted(.))", "needs times"),
    ],
)
def test_mistakes_are_named(code, message):
    with pytest.raises(FormulaError, match=re.escape(message)):
        fit(code)


def test_one_group_has_no_ratio_of_variances():
    with pytest.raises(DataError, match=r"from 2 to 1,000 groups, but .* makes 1"):
        fit("varIdent(form = ~ 1 | supp)", subset="supp == 'VC'")


def test_call_in_a_warning_or_table_names_only_a_method_that_is_not_the_default():
    m = fit("~ dose")
    assert "method" not in str(m.call)
    assert 'method = "ML"' in str(update(m, method="ML").call)


def test_nested_series_give_the_baseline_variance_in_the_order_that_they_appear(d):
    d = d.assign(u=list("qqqqqqqppppp"), g=list("kklmmlllmkkm"))
    fit = gls("y ~ x", d, correlation="corAR1(0.3, ~1|u/b, TRUE)", weights="varIdent(form=~1|g)")
    assert fit.sigma == pytest.approx(0.92757358, rel=1e-5)  # from the same call in R
