"""Refusals of lm(), gls(), nls() and aov(), and of predictions from them."""

import pytest

CASES = [
    ('gls("y ~ 0", d)', "needs a coefficient ... y ~ 1", 'same(coef(gls("y ~ 1", d)), d.y.mean())'),
    (
        'predict(gls("y ~ x", d), d, interval="prediction", weights=d.w)',
        "Leave out weights=",
        'same(predict(gls("y ~ x", d), d, interval="prediction"), predict(lm("y ~ x", d), d, '
        'interval="prediction"))',
    ),
    (
        'gls("y ~ x", d, weights="varFixed(~ 1)")',
        "needs a variable ... varFixed(form = ~ x)",
        'same(coef(gls("y ~ x", d, weights="varFixed(form = ~ x)")), coef(lm("y ~ x", d, '
        "weights=1 / d.x)))",
    ),
    (
        'gls("y ~ x", d, weights="varPower(form = ~ resid(.))")',
        'only use of "." here is ~ fitted(.)',
        'nobs(gls("y ~ x", d, weights="varPower(form = ~ fitted(.))")) == 12',
    ),
    (
        'gls("y ~ x", d.assign(z=d.x - 1), weights="varFixed(~ z)")',
        "proportional to z ... not positive in row 1",
        'nobs(gls("y ~ x", d.assign(z=d.x - 1)[1:], weights="varFixed(~ z)")) == 11',
    ),
    (
        'predict(gls("y ~ x", d.drop([4, 5]), weights="varIdent(form = ~ 1 | a * b)"), {"x": '
        '[1], "a": ["p"], "b": ["v"]}, interval="prediction")',
        'no variance for "p*v"',
        'len(predict(gls("y ~ x", d.drop([4, 5]), weights="varIdent(form = ~ 1 | a * b)"), '
        '{"x": [1], "a": ["q"], "b": ["v"]}, interval="prediction")) == 1',
    ),
    (
        'lm("y ~ x", d, tol=1)',
        "such as 1e-7: got 1",
        'same(coef(lm("y ~ x", d, tol=1e-7)), np.polyfit(d.x, d.y, 1)[::-1])',
    ),
    (
        'lm("y ~ x", d, weights=0 * d.w)',
        "All the weights are 0",
        'nobs(lm("y ~ x", d, weights=d.w - 1)) == (d.w > 1).sum()',
    ),
    ('lm("y ~ 1", {"y": []})', "no rows", 'same(coef(lm("y ~ 1", {"y": [3]})), 3)'),
    (
        'lm("d.y ~ .")',
        '"." stands for the other columns ... data=',
        'list(coef(lm("y ~ .", d[["y", "x"]])).index) == ["(Intercept)", "x"]',
    ),
    (
        'model_matrix("~ 1")',
        "how many rows ... data=",
        'same(model_matrix("~ 1", data=d), np.ones((12, 1)))',
    ),
    (
        'predict(m, d, interval="prediction", weights=-d.w)',
        "cannot be negative ... 1/variance",
        'len(predict(m, d, interval="prediction", weights=d.w)) == 12',
    ),
    (
        'predict(m, {"x": ["low"], "z": [1]})',
        "x held numbers in the fit, but holds text",
        'same(predict(m, {"x": [1], "z": [1]}), coef(m).sum())',
    ),
    (
        'aov("y ~ 1 + Error(a)", d[:1])',
        "one row",
        'len(summary(aov("y ~ 1 + Error(a)", d)).strata) == 2',
    ),
    (
        'aov("y ~ x + Error(a + Error(b))", d)',
        "cannot hold another Error()",
        'len(summary(aov("y ~ x + Error(a + b)", d)).strata) == 3',
    ),
    (
        'predict(nls("y ~ k * x", d, {"k": 1}), type="terms")',
        "predict()",
        'same(predict(nls("y ~ k * x", d, {"k": 1})), fitted(lm("y ~ 0 + x", d)))',
    ),
    (
        'nls("y ~ k[1] + k[3] * x", d, {"k": [1, 1]})',
        "k has no such value",
        'same(coef(nls("y ~ k[1] + k[2] * x", d, {"k": [1, 1]})), coef(lm("y ~ x", d)))',
    ),
    (
        'nls("y - h ~ h + k * x", d, {"h": 1, "k": 1})',
        "cannot hold a parameter ... right side",
        'same(coef(nls("y ~ h + k * x", d, {"h": 1, "k": 1})), coef(lm("y ~ x", d)))',
    ),
    (
        'nls("y ~ h + k * x", d, {"h": 1, "k": 1}, lower={"h": 1}, upper={"h": 1})',
        "lower bound of h ... write its value in the formula",
        'same(coef(nls("y ~ 1 + k * x", d, {"k": 1})), coef(lm("I(y - 1) ~ 0 + x", d)))',
    ),
    (
        'nls("y ~ h + k * x", d, {"h": 1, "k": 3}, lower={"j": 1})',
        "lower names j, but the parameters are h and k",
        'same(coef(nls("y ~ h + k * x", d, {"h": 1, "k": 3}, lower={"k": 2}))["k"], 2)',
    ),
    (
        'nls("y ~ h + k * x + j * z", d[:2], dict.fromkeys("hkj"))',
        "3 parameters ... only 2 rows ... more data",
        'same(coef(nls("y ~ h + k * x + j * z", d, dict.fromkeys("hkj"))), coef(m))',
    ),
    (
        'nls("y ~ short(x, k)", d, {"k": 1})',
        "short() must return one number for each row",
        'same(coef(nls("y ~ times(x, k)", d, {"k": 1})), coef(lm("y ~ 0 + x", d)))',
    ),
    (
        'lm("y ~ times(x)", d)',
        "times() failed: TypeError",
        'same(fitted(lm("y ~ times(x, 2)", d)), fitted(lm("y ~ x", d)))',
    ),
    ('lm("d$y ~ d$xx")', 'no column "xx"', 'same(coef(lm("d$y ~ d$x")), coef(lm("y ~ x", d)))'),
]


@pytest.mark.parametrize(("call", "says", "cured"), CASES, ids=[case[0] for case in CASES])
def test_the_cause_is_named_and_the_cure_works(check, call, says, cured):
    check(call, says, cured)
