"""Random data and models for the classical tests and the checks of assumptions."""

import re

import numpy as np
from draws import random_frame
from questions import describe, question

SIDES = ["two.sided", "less", "greater"]
ADJUSTMENTS = ["holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "none"]
RIGHTS = [
    *("x", "x + z", "x * a", "log(u) + b + x", "gap + t", "poly(x, 2) + flag", "x + `body mass`"),
    *("x * b + I(u^2)", "0 + a + x", "x + hole + k"),
]


def in_r(code):
    """The same call in R, where names have dots and columns follow a dollar."""
    code = re.sub(r"\['(\w+)'\]", r"$\1", re.sub("[«»]", "", code))
    code = re.sub(r"\b(bptest|resettest|dwtest)\(", r"lmtest::\1(", code)
    if code.startswith("lmtest::dwtest("):  # its default of 15 can miss the exact p by a quarter
        code = code.removesuffix(")") + ", iterations = 3000)"
    code = re.sub(r"(?<=[A-Za-z])_(?=[a-z])", ".", code)
    return code.replace("True", "TRUE").replace("False", "FALSE")


def printed(code):
    return question(code, in_r(code), shuffles=0)


def numbers(code, r=None):
    return question(code, r or in_r(code), printed=False, shuffles=0)


def figures(code):
    """For a test whose printed name for its data is R's own code."""
    return numbers(
        f"(lambda t: [t.statistic, t.p_value * 1e3, *(t.conf_int or ())])({code})",
        f"with({in_r(code)}, unname(c(statistic, p.value * 1e3, get0('conf.int'))))",
    )


def random_draw(seed):
    rng = np.random.default_rng(seed)
    frame = random_frame(rng, int(rng.choice([24, 40, 70, 130])))
    frame["v"] = np.exp(frame["y"] / frame["y"].abs().max() + rng.normal(0, 0.2, len(frame)))
    y, two = rng.choice(["y", "gap", "log(u)", "z"]), rng.choice(["a", "flag"])
    several = rng.choice(["b", "t", "hole", "factor(k)"])
    side = f'alternative = "{rng.choice(SIDES)}"'
    level = f"conf_level = {rng.choice([0.8, 0.95, 0.99])}"
    pooled, adjustment = rng.choice([True, False]), rng.choice(ADJUSTMENTS)
    rows = rng.choice(["", "", ", subset = «x > 1»"])
    right = rng.choice(RIGHTS)
    fit = f"lm(«y ~ {right}», data = d)"
    weighted = rng.choice([fit, f"lm(«y ~ {right}», data = d, weights = «w»)"])
    kind = rng.choice(["regressor", "princomp"])
    series, lag = f"residuals({fit})", rng.integers(1, 9)
    pairwise = f"pairwise_t_test(d['gap'], d['b'], \"{adjustment}\", pool_sd = {pooled}, {side})"
    questions = [
        printed(f"t_test(«{y} ~ {two}», data = d{rows}, {side}, {level}, var_equal = {pooled})"),
        printed(f"t_test(«{y} ~ 1», data = d{rows}, mu = {rng.normal():.2f}, {side})"),
        figures(f"t_test(d['gap'], d['x'], paired = {pooled}, mu = 0.5, {side}, {level})"),
        printed(f"var_test(«{y} ~ {two}», data = d{rows}, ratio = 1.5, {side}, {level})"),
        printed(f"cor_test(«~ {y} + x», data = d{rows}, {side}, {level})"),
        printed(f"oneway_test(«{y} ~ {several}», data = d{rows}, var_equal = {pooled})"),
        printed(f"kruskal_test(«signif({y}, 1) ~ {several}», data = d{rows})"),
        printed(f"bartlett_test(«{y} ~ {several}», data = d{rows})"),
        printed(f"leveneTest(«{y} ~ {several}», data = d)"),
        numbers(pairwise, in_r(pairwise) + "$p.value"),
        numbers(f"p_adjust(d['gap']/100, \"{adjustment}\")"),
        figures(f"shapiro_test({series})"),
        figures(f"bptest({fit}, studentize = {pooled})"),
        figures(f"resettest({fit})"),
        figures(f'resettest(lm(«y ~ x + u + a», data = d), power = 2, type = "{kind}")'),
        figures(f"dwtest({fit}, {side})"),
        figures("dwtest(lm(«y ~ x + a», data = d), order_by = d['u'], exact = False)"),
        printed(f"outlierTest({weighted}, cutoff = 0.9)"),
        figures(f'Box_test({series}, lag = {lag}, type = "{rng.choice(["Box", "Ljung"])}")'),
        *(
            numbers(f"{f}({series}).acf", f"drop({f}({in_r(series)}, plot = FALSE)$acf)")
            for f in ("acf", "pacf")
        ),
        printed(f"outlierTest({weighted})"),
        *(numbers(f"{name}({weighted})") for name in ("dfbeta", "dfbetas", "dffits", "covratio")),
        numbers(
            f"influence_measures({weighted}).is_inf * 1",
            in_r(f"influence_measures({weighted})") + "$is.inf * 1",
        ),
        numbers(  # a power near 0 is judged by its absolute error, which R's search limits to 1e-7
            "(lambda b: [b.estimate + 10, *(end + 10 for end in b.conf_int)])"
            f"(boxcox(lm(«v ~ {right}», data = d)))",
            f"10 + best_power(lm(v ~ {right}, data = d))",
        ),
    ]
    return {"seed": seed, "data": {"d": describe(frame)}, "questions": questions}


def known_cause(position, draw, answers, verdicts, data):
    """Every listed difference is avoided by the questions, so any that appears is a fault."""
