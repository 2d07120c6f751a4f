"""Refusals of hypotheses, functions of the coefficients and comparisons of fits."""

import pytest

CASES = [
    (
        'deltaMethod(m, "x * z", constants={"z": 2})',
        "constants has z ... name of a coefficient",
        'same(deltaMethod(m, "x * k", constants={"k": 2})["Estimate"], 2 * coef(m)["x"])',
    ),
    (
        'deltaMethod(m, "x = 1")',
        'no "=" ... rhs=',
        'same(deltaMethod(m, "x", rhs=1)["z value"] ** 2, linearHypothesis(m, "x = '
        '1")["F"].iloc[1])',
    ),
    (
        'deltaMethod(m, "1 + 2")',
        '"1 + 2" has no coefficient',
        'same(deltaMethod(m, "x + 2")["SE"], vcov(m).loc["x", "x"] ** 0.5)',
    ),
    (
        'deltaMethod(m, "log(-x)")',
        '"log(-x)" has no finite value',
        'same(deltaMethod(m, "log(x)")["Estimate"], np.log(coef(m)["x"]))',
    ),
    (
        "linearHypothesis(m, [])",
        'no hypothesis ... "x = 0"',
        'linearHypothesis(m, "x = 0")["Df"].iloc[1] == 1',
    ),
    (
        'linearHypothesis(m, "x", 2)',
        'rhs goes with a matrix ... "x = 2"',
        'same(linearHypothesis(m, "x = 2")["RSS"], linearHypothesis(m, [0, 1, 0], 2)["RSS"])',
    ),
    (
        'linearHypothesis(m, pd.DataFrame({"xx": [1]}))',
        "xx",
        'same(linearHypothesis(m, pd.DataFrame({"x": [1]}))["RSS"].iloc[0], deviance(lm("y ~ '
        'z", d)))',
    ),
    (
        "linearHypothesis(m, [[0, 1, 0], [0, 0, 1]], [1, 2, 3])",
        "2 numbers, one for each row: got 3",
        'same(linearHypothesis(m, [[0, 1, 0], [0, 0, 1]], [1, 2])["RSS"].iloc[0], 11 * (d.y -'
        " d.x - 2 * d.z).var())",
    ),
    (
        'linearHypothesis(lm("y ~ a + aq", d.assign(aq=d.x)), "aq = 0")',
        'Several coefficients are named "aq" ... matrix',
        'same(linearHypothesis(lm("y ~ a + aq", d.assign(aq=d.x)), [0, 0, 1])["RSS"].iloc[0],'
        ' deviance(lm("y ~ a", d)))',
    ),
    (
        "confint(m, 0.9)",
        "For the confidence level, write level=",
        'list(confint(m, level=0.9)) == ["5 %", "95 %"]',
    ),
    (
        'confint(m, "Intercept")',
        "parm must name coefficients",
        'len(confint(m, "(Intercept)")) == 1',
    ),
    (
        'Anova(lm("y ~ x + x:a:b", d), 3, vcov=vcov(lm("y ~ x + x:a:b", d)))',
        "Use type=2",
        'len(Anova(lm("y ~ x + x:a:b", d), 2, vcov=vcov).to_frame()) == 3',
    ),
    (
        'Anova(lm("y ~ C(factor(dose), contr.poly, 1) * a", d), 3, vcov=vcovHC)',
        "full set of contrasts ... type=2",
        'len(Anova(lm("y ~ C(factor(dose), contr.poly, 1) * a", d), 2, '
        "vcov=vcovHC).to_frame()) == 4",
    ),
    (
        'anova(lm("y ~ 1", d), lm("y ~ x", d), m, vcov=vcovHC(m))',
        "its own larger fit ... vcov=vcovHC",
        'same(anova(lm("y ~ 1", d), lm("y ~ x", d), m, vcov=vcovHC)["F"].iloc[2], coeftest(m,'
        ' vcovHC)["z", "t value"] ** 2)',
    ),
    (
        'anova(gls("y ~ x + z", d, method="ML"), lm("y ~ x", d, weights="w"))',
        'weighted lm() ... weights="varFixed(~ 1/w)"',
        'same(logLik(gls("y ~ x", d, weights="varFixed(~ 1/w)", method="ML")), logLik(lm("y ~'
        ' x", d, weights="w")))',
    ),
    (
        'anova(m, gls("y ~ x + z + a", d), nls("y ~ k * x", d, {"k": 1}))',
        "gls()",
        'len(anova(gls("y ~ x + z", d, method="ML"), gls("y ~ x + z + a", d, '
        'method="ML")).to_frame()) == 2',
    ),
    (
        'report(lm("y ~ 1", d[:2]), saturated)',
        "no residual df ... fewer terms",
        'report(lm("y ~ 1", d), m).significant',
    ),
    (
        'report(lm("y ~ 1", d.assign(y=d.x)), lm("y ~ x", d.assign(y=d.x)))',
        "fits perfectly",
        'report(lm("y ~ 1", d), lm("y ~ x", d)).significant',
    ),
    (
        'inverse_predict(lm("y ~ lwr", d.assign(lwr=d.x)), 8)',
        "column lwr of its own ... Rename",
        'same(inverse_predict(lm("y ~ x", d), d.y.mean())["x"], d.x.mean())',
    ),
    (
        "inverse_predict(m, 8)",
        "the fit has x and z ... a table with y and all of them but one",
        'same(inverse_predict(m, pd.DataFrame({"y": [d.y.mean()], "z": d.z.mean()}))["x"], '
        "d.x.mean())",
    ),
    (
        'add1(m, "~ x")',
        'no term that the model lacks ... "~ . + z"',
        'list(add1(m, "~ . + a").to_frame().index) == ["<none>", "a"]',
    ),
    (
        'step(lm("I(2 * x) ~ x + z", d), trace=0)',
        "essentially perfect ... fewer terms",
        'nobs(step(lm("I(2 * x) ~ z", d), trace=0)) == 12',
    ),
    (
        'step(m, {"top": "~ x * z"}, trace=0)',
        '"lower" and "upper"',
        '"z" in coef(step(m, {"lower": "~ z", "upper": "~ x * z"}, trace=0))',
    ),
    (
        'Anova(lm("y ~ x:z + a:x", d), 3, vcov=vcov)',
        "another model ... type=2",
        'len(Anova(lm("y ~ x:z + a:x", d), 2, vcov=vcov).to_frame()) == 3',
    ),
]


@pytest.mark.parametrize(("call", "says", "cured"), CASES, ids=[case[0] for case in CASES])
def test_the_cause_is_named_and_the_cure_works(check, call, says, cured):
    check(call, says, cured)
