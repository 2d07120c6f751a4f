"""Each public call that R has too: the work in both languages, and a number to check from each.

In the code, `d` is the data, `m` the weighted fit of MODEL, `plain` and `small` other fits, `one` a
one-way `aov`, `curve` an `nls` fit, `p` some p-values, `sample` up to 5,000 of `d.y`, and `r` the
result. `shown` prints.
"""

from typing import NamedTuple

MODEL = "y ~ log(u) + x * site + kind"
CURVE = "v ~ top * u/(half + u)"
FITS = {
    "m": (f'lm("{MODEL}", d, weights="w")', f"lm({MODEL}, d, weights = w)"),
    "plain": (f'lm("{MODEL}", d)', f"lm({MODEL}, d)"),
    "small": ('lm("y ~ log(u) + x", d, weights="w")', "lm(y ~ log(u) + x, d, weights = w)"),
    "one": ('aov("y ~ site", d)', "aov(y ~ site, d)"),
    "curve": (
        f'nls("{CURVE}", d, dict(top=5, half=1))',
        f"nls({CURVE}, d, list(top = 5, half = 1))",
    ),
}


class Call(NamedTuple):
    python: str
    r: str
    check: str
    r_check: str


def same(code, check, r_check=None):
    """A call that R spells in the same way, apart from quotation marks."""
    return Call(code, code.replace('"', ""), check, r_check or check)


def test(python, r=None):
    return Call(python, r or python.replace('"', "").replace("_", "."), "r.p_value", "r$p.value")


RSS, SUM, TOP = ("deviance(r)",) * 2, ("r.sum()", "sum(r)"), ("r.max()", "max(r)")
CELL, SE = ("r.iloc[1, 1]", "r[2, 2]"), ('r["SE"].iloc[0]', "r$SE[1]")
SECOND_RSS = 'r["RSS"].iloc[1]', "r$RSS[2]"

# These are timed beside R on large data too.
MAIN = [
    Call(*FITS["m"], *RSS),
    same('lm("y ~ poly(x, 3) + ns(u, 4)", d)', *RSS),
    same('lm("y ~ x + site + kind + batch", d)', *RSS),
    same("shown(summary(m))", "r.sigma", "r$sigma"),
    same("shown(anova(m))", 'r["F value"].iloc[0]', "r[1, 4]"),
    same("anova(small, m)", 'r["F"][2]', "r$F[2]"),
    same("predict(m, d)", *SUM),
    Call(*['predict(m, d, interval="confidence")'] * 2, "r.lwr.sum()", "sum(r[, 2])"),
    same("confint(m)", *CELL),
    same("hatvalues(m)", *TOP),
    same("rstudent(m)", *TOP),
    Call("cooks_distance(m)", "cooks.distance(m)", *TOP),
    same("vif(m)", "r.iloc[1, 0]", "r[2, 1]"),
    Call(*['drop1(m, test="F")'] * 2, *SECOND_RSS),
    same('add1(m, "~ . + v + x:kind")', *SECOND_RSS),
    same("step(m, trace=0)", *RSS),
    same("Anova(m)", 'r["Sum Sq"].iloc[1]', "r[2, 1]"),
    same("TukeyHSD(one)", 'r["diff"].iloc[0]', "r$site[1, 1]"),
    Call('pairs(emmeans(m, "~ kind")).to_frame()', "summary(pairs(emmeans(m, ~ kind)))", *SE),
    same("vcovHC(m)", *CELL),
    Call('vcovCL(m, "~ batch")', "vcovCL(m, d$batch)", *CELL),
    same("NeweyWest(m)", *CELL),
    Call(*FITS["curve"], *RSS),
    same("confint(curve)", *CELL),
    Call("read_csv(path)", "read.csv(path)", "r.y.sum()", "sum(r$y)"),
]
OTHERS = [
    Call(*FITS["one"], *RSS),
    same('update(m, ". ~ . - kind")', *RSS),
    same("shown(m)", *RSS),
    same("shown(summary(one))", 'r["F value"].iloc[0]', "r[[1]][1, 4]"),
    same("coef(m)", *SUM),
    same("fitted(m)", *SUM),
    same("residuals(m)", *TOP),
    same("vcov(m)", *CELL),
    same("sigma(m)", "r"),
    same("deviance(m)", "r"),
    same("nobs(m)", "r"),
    same("logLik(m)", "float(r)", "c(r)"),
    same("AIC(m)", "r"),
    same("BIC(m)", "r"),
    same("extractAIC(m)", "r[1]", "r[2]"),
    Call("model_matrix(m)", "model.matrix(m)", *CELL),
    same("tidy(m)", "r.estimate.sum()", "sum(r$estimate)"),
    same("glance(m)", "r.sigma.sum()", "r$sigma"),
    same("augment(m)", 'r[".hat"].max()', "max(r$.hat)"),
    same("rstandard(m)", *TOP),
    same("dffits(m)", *TOP),
    same("covratio(m)", *TOP),
    same("dfbetas(m)", *CELL),
    Call("influence_measures(m)", "influence.measures(m)", "r.is_inf.sum().sum()", "sum(r$is.inf)"),
    same("outlierTest(m)", 'r["rstudent"].iloc[0]', "r$rstudent[[1]]"),
    Call('emtrends(m, "~ site", "x").to_frame()', 'summary(emtrends(m, ~ site, "x"))', *SE),
    Call('cld(emmeans(m, "~ kind")).to_frame()', "multcomp::cld(emmeans(m, ~ kind))", *SE),
    Call(*['linearHypothesis(m, "x = 0.1")'] * 2, 'r[2, "F"]', "r$F[2]"),
    Call(*['deltaMethod(curve, "top/half")'] * 2, *SE),
    same("coeftest(m)", "r.to_frame().iloc[1, 1]", "r[2, 2]"),
    Call("eta_squared(m)", "effectsize::eta_squared(m)", "r.to_frame().iloc[0, 1]", "r[1, 2]"),
    Call("model_tables(one)", "model.tables(one)", 'r["site"].iloc[0]', "r$tables$site[[1]]"),
    test('t_test("y ~ side", data=d)'),
    test('var_test("y ~ side", data=d)'),
    test("cor_test(d.u, d.w)", "cor.test(d$u, d$w)"),
    test('oneway_test("u ~ site", data=d)'),
    test('kruskal_test("u ~ site", data=d)'),
    test('bartlett_test("y ~ site", data=d)'),
    Call('leveneTest("y ~ site", data=d)', "leveneTest(y ~ site, d)", "r.p_value", "r[1, 3]"),
    Call(
        "pairwise_t_test(d.y, d.site)",
        "pairwise.t.test(d$y, d$site)",
        "r.p_value.iloc[0, 0]",
        "r$p.value[1, 1]",
    ),
    Call("p_adjust(p)", "p.adjust(p)", *SUM),
    test("shapiro_test(sample)", "shapiro.test(d$y)"),
    test("bptest(plain)"),
    test("resettest(plain)"),
    Call("dwtest(plain)", "dwtest(plain)", "r.statistic", "r$statistic"),
    test("Box_test(d.y)", "Box.test(d$y)"),
    test("runs_test(d.y, exact=False)", "tseries::runs.test(factor(d$y > median(d$y)))"),
    Call("acf(d.y)", "acf(d$y, plot = FALSE)", "r.acf.sum()", "sum(r$acf)"),
    Call("pacf(d.y)", "pacf(d$y, plot = FALSE)", "r.acf.sum()", "sum(r$acf)"),
    Call(
        "boxcox(plain)",
        "boxcox(plain, plotit = FALSE)",
        "round(float(r.estimate), 1)",
        "r$x[which.max(r$y)]",
    ),
]
