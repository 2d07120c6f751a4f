"""Refusals of the diagnostics, the robust covariances and the classical tests."""

import pytest

CASES = [
    (
        'outlierTest(lm("y ~ x", d[:3]))',
        "1 residual df",
        'len(outlierTest(lm("y ~ x", d[:5])).to_frame())',
    ),
    (
        "vcovCL(m, pd.DataFrame(index=d.index))",
        "cluster must have from 1 to",
        'vcovCL(m, d[["a"]]).shape == (3, 3)',
    ),
    (
        'vcovCL(m, "~ a:b")',
        '"~ a + b" ... "~ interaction(a, b)"',
        'same(vcovCL(m, "~ interaction(a, b)"), vcovCL(m, d.a + d.b))',
    ),
    ("vcovCL(m, [7] * 12)", "in one cluster", 'same(vcovCL(m, d.dose), vcovCL(m, "~ dose"))'),
    (
        'vcovHC(lm("y ~ 0", d))',
        "no coefficients",
        'same(vcovHC(lm("y ~ 1", d), "HC1"), d.y.var() / 12)',
    ),
    (
        'dwtest(lm("y ~ x", gappy), "~ t")',
        "order_by is missing in row 3 ... without those rows",
        '0 < dwtest(lm("y ~ x", gappy.dropna().assign(t=range(11))), "~ t").statistic < 4',
    ),
    ("resettest(m, [])", "at least one whole number, such as 2", "resettest(m, 2).df == (1, 8)"),
    (
        'resettest(groups, type="regressor")',
        "no numeric predictor",
        'resettest(m, type="regressor").df == (4, 5)',
    ),
    (
        'bptest(lm("y ~ x", gappy), "~ t")',
        "t is missing ... without them",
        '0 < bptest(lm("y ~ x", gappy.dropna()), "~ t").p_value < 1',
    ),
    ("acf([1.0])", "acf()", "same(acf([1, 2]).acf, [1, -0.5])"),
    ("pacf([1.0])", "pacf()", "same(pacf([1, 2]).acf, [-0.5])"),
    (
        "cor_test(d.x)",
        'two columns ... "~ x + y"',
        'same(cor_test("~ x + y", data=d).estimate, d.x.corr(d.y))',
    ),
    (
        'pairwise_t_test("y ~ g", data=many(2100))',
        "2,100 groups, and the limit is",
        'pairwise_t_test("y ~ g", data=many(4)).p_value.shape == (3, 3)',
    ),
    (
        'pairwise_t_test([1, 2, 4, 7, 5], list("aabbc"), pool_sd=False)',
        "pairwise_t_test() ... c",
        'pairwise_t_test([1, 2, 4, 7, 5], list("aabbc")).p_value.shape == (2, 2)',
    ),
    (
        'kruskal_test([1, 2, 4], list("abc"))',
        "kruskal_test()",
        'same(kruskal_test([1, 1, 4, 4], list("aabb")).statistic, 3)',
    ),
    ('t_test(d.x, "y")', "the text 'y' ... data['y']", 't_test(d.x, d["y"]).statistic < 0'),
    (
        "var_test(d.x, d.y, ratio=0)",
        "ratio must be above 0",
        "same(var_test(d.x, d.y, ratio=2).statistic, d.x.var() / d.y.var() / 2)",
    ),
    ("var_test(d.x)", 'two samples ... "y ~ group"', 'var_test("y ~ a", data=d).df == (4, 6)'),
    (
        'sphericity(aov("y ~ a + x + Error(x)", d))',
        "names no subjects ... with a factor",
        'len(sphericity(aov("y ~ g + Error(s/g)", many(3, '
        '6).assign(s=np.repeat(list("abcdef"), 3)))).to_frame()) == 1',
    ),
    (
        'TukeyHSD(aov("y ~ dose", d))',
        "no factor ... factor()",
        'len(TukeyHSD(aov("y ~ factor(dose)", d)).to_frame()) == 3',
    ),
    (
        'eta_squared(anova(lm("y ~ 1", d)))',
        "no terms",
        'same(eta_squared(lm("y ~ x", d), ci=None).to_frame().iloc[0, -1], d.x.corr(d.y) ** 2)',
    ),
    (
        "eta_squared(anova(saturated))",
        "no residual df",
        'len(eta_squared(anova(lm("y ~ x", d))).to_frame()) == 1',
    ),
    (
        'eta_squared(aov("y ~ a * b + Error(a)", d.drop_duplicates(["a", "b"])))',
        "no residual df",
        'len(eta_squared(aov("y ~ a * b + Error(a)", d)).to_frame()) == 2',
    ),
    (
        'TukeyHSD(aov("y ~ g + dose", many(1100).assign(dose=np.arange(2200) % '
        '3).astype({"dose": "category"})))',
        "g has 1,100 means ... which=",
        'len(TukeyHSD(aov("y ~ a + factor(dose)", d), which="a").to_frame()) == 1',
    ),
]


@pytest.mark.parametrize(("call", "says", "cured"), CASES, ids=[case[0] for case in CASES])
def test_the_cause_is_named_and_the_cure_works(check, call, says, cured):
    check(call, says, cured)
