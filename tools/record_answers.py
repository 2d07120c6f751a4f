"""Record R's answers for the tests, so that they need no R.

    python tools/record_answers.py

It needs what compare_with_r.py needs, with R 4.3 or newer, and writes tests/answers_from_r.json.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import topic_tests
from draws import random_draw, random_frame
from questions import ask_r, describe, question

from rstyle.datasets import load_fat, load_samara

M1, M2, M3 = (
    f"lm(«Velocity ~ {right}», data = Samara)" for right in ("Load", "Load + TreeF", "Load * TreeF")
)
F1, F2, F3 = (
    f"lm(«Percent.Fat ~ {right}», data = Fat)" for right in ("Age", "Gender + Age", "Gender * Age")
)
LECTURE = [
    *(f"anova({fits})" for fits in (f"{M2}, {M3}", f"{M1}, {M2}", f"{M1}, {M3}", M2)),
    "anova(lm(«Velocity ~ TreeF + Load», data = Samara))",
    *(f"anova({fits})" for fits in (f"{M1}, {M2}, {M3}", f"{F2}, {F3}", f"{F1}, {F2}")),
    f"summary({F2})",
]
FORMULAS = [
    *("y ~ . - w0 - hole - t", "y ~ (x + a + b)^3 - x:a:b", "y ~ b/x - 1", "y ~ 0", "y ~ 1"),
    *("y ~ x + I(2 * x) + z", "y ~ (x > 5) + (k == 2)", "y ~ y + x", "1/y ~ -1 + a:b + 1"),
    *("y ~ C(b, treatment)", "y ~ C(b, contr.treatment, base = 2)", "y ~ C(b, SAS)"),
    *("y ~ C(b, poly, 1)", "y ~ C(b, c(1, 0, -1))", "y ~ C(b, contr.treatment(3, base = 3))"),
    *("y ~ cut(x, c(-Inf, 2.345, 7, Inf))", "y ~ cut(k, c(1, 2, 4), include.lowest = TRUE)"),
    *("y ~ cut(x, quantile(x), include.lowest = TRUE)", "y ~ cut(x, 4, labels = FALSE)"),
    *('y ~ cut(x, seq(0, 10, by = 5), labels = c("lo", "hi"))', "y ~ cut(1000 * x, 3)"),
    *("y ~ factor(k * 1e5)", "y ~ factor(k/3)", 'y ~ factor(k, labels = "L")', "y ~ rank(x)"),
    *("y ~ factor(k, levels = 3:1)", 'y ~ relevel(factor(k), ref = "3")', "y ~ relevel(b, 3)"),
    *('y ~ interaction(a, b, sep = "_")', "y ~ paste(a, flag)", "y ~ reorder(b, x)"),
    *("y ~ as.numeric(as.character(o))", "y ~ as.integer(x) + signif(u, 1)", "y ~ is.na(gap)"),
    *("y ~ I(gap - mean(gap, na.rm = TRUE))", "y ~ I((x - median(x))/sd(x))", "y ~ I(x/max(x))"),
    *("y ~ pmin(gap, 5, na.rm = TRUE)", "y ~ I(!(gap > 3) & flag)", "y ~ I(-2^x + -k %% 3)"),
    *("y ~ cbind(x, z^2)", "y ~ cbind(p = x, q = z)", "y ~ scale(cbind(x, u))", "y ~ log(x - 3)"),
    *("y ~ scale(x, center = 5, scale = 2)", "y ~ poly(x, deg = 2, raw = T)", "y ~ poly(x, 6)"),
    *("y ~ bs(x, knots = 5, degree = 1)", "y ~ 0 + bs(x, df = 5, intercept = TRUE)"),
    *("y ~ ns(x, df = 4, Boundary.knots = c(1, 9))", "y ~ splines::ns(gap, 2)"),
    *("y ~ ns(pmax(x, 4), 4)", "y ~ ifelse(flag, x, NA)", "y ~ x + offset(z) + offset(log(u))"),
    "y ~ x + z + u + k + `body mass` + gap + a + b + t + o + flag + spare + w + x:a + u:b + z:flag",
]
FIT, WEIGHTED = (
    "lm(«y ~ x * a + b + u + z», data = d)",
    "lm(«y ~ x + b + gap», data = d, weights = «w0»)",
)
CURVE = "nls(«u ~ top * x/(half + x)», data = e, start = {})"
PRINTED = [
    *(f"summary(lm(«{formula}», data = d))" for formula in FORMULAS),
    *(f"anova(lm(«{formula}», data = d))" for formula in FORMULAS[:9]),
    *(
        f"{verb}({fit})"
        for fit in (FIT, WEIGHTED)
        for verb in ("summary", "Anova", "drop1", "logLik")
    ),
    *(
        f"drop1({FIT}, {option})"
        for option in ('test = "Chisq"', "k = 4", "«~ x + b»", "scale = 2")
    ),
    *(f"add1({FIT}, «~ .^2», {option})" for option in ('test = "F"', 'test = "Chisq"')),
    f"step({FIT})",
    "step(lm(«y ~ 1», data = d), «~ x * a + u * b + z + flag»)",
    'step(lm(«y ~ z», data = d), «~ (x + u + a + z)^2», direction = "forward", k = 4)',
    'step(lm(«y ~ (x + a + b)^2 + z», data = d), direction = "both", test = "F")',
    "step(lm(«y ~ x + I(2 * x) + u + z», data = d))",
    f"update({FIT}, «log(.) ~ . - x:a + I(x^2) - 1»)",
    f"update({WEIGHTED}, «. ~ (.)^2», subset = «k > 1»)",
    "anova(lm(«y ~ .», data = e), lm(«y ~ . - x», data = e), lm(«y ~ .^2», data = e))",
    "anova(lm(«y ~ a», data = d), lm(«y ~ 0 + a», data = d))",
    *(
        f"{verb}(lm(«y ~ x», data = few, subset = «1:{n}»))"
        for n in (2, 5)
        for verb in ("summary", "anova")
    ),
    "summary(lm(«y ~ x», data = few, subset = «c(1, 2, 3, 5, 6, 7, 8, 8, 8)»))",
    *(
        f"{verb}(aov(«{formula}», data = d))"
        for formula in ("y ~ a * b + gap", "y ~ 0 + b", "y ~ 1", "y ~ x + I(2 * x) + t")
        for verb in ("", "summary")
    ),
    "TukeyHSD(aov(«y ~ b», data = d))",
]
NUMBERS = [
    "step(lm(«y ~ x + u + z + b», data = d, weights = «w0»))",
    *(
        f"{verb}({fit})"
        for fit in (FIT, WEIGHTED)
        for verb in (
            "confint",
            "vcov",
            "AIC",
            "BIC",
            "extractAIC",
            "hatvalues",
            "rstudent",
            "fitted",
            "residuals",
        )
    ),
    f"vif({WEIGHTED})",
    "vif(lm(«y ~ x + u + z», data = d))",
    f"confint({FIT}, level = 0.999)",
    f"logLik({WEIGHTED}, REML = 1)",
    f'rstandard({FIT}, type = "predictive")',
    f'residuals({WEIGHTED}, type = "pearson")',
    f'predict({WEIGHTED}, new, interval = "prediction", level = 0.8, weights = 2.5)',
    "predict(lm(«y ~ ns(x, 3) + scale(z) + bs(u, 4) + offset(k)», data = d), new)",
    "TukeyHSD(aov(«y ~ a * b», data = balanced))",
    'TukeyHSD(aov(«y ~ b + a», data = balanced), "b")',
]


def curve_questions():
    def both(code):
        starts = {"python": '{"top": 5, "half": 1}', "r": "list(top = 5, half = 1)"}
        return {
            **question(code.replace("{}", starts["python"]), printed=False, shuffles=0),
            "r": question(code.replace("{}", starts["r"]))["r"],
            "tolerance": 1e-3,
        }

    weighted = CURVE.replace("data = e", "data = e, weights = «1/x», subset = «x > 1»")
    verbs = ("summary", "vcov", "confint", "logLik", "BIC", "deviance")
    return [both(f"{verb}({fit})") for fit in (CURVE, weighted) for verb in verbs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript")
    rng = np.random.default_rng(0)
    d, new = random_frame(rng, 60), random_frame(rng, 12)
    e = d[["y", "x", "u"]].assign(u=(8 * d["x"] / (2 + d["x"]) + rng.normal(0, 0.3, 60)).round(3))
    balanced = d.groupby(["a", "b"], observed=True).head(5)[["y", "a", "b"]]
    frames = {"d": d, "e": e, "new": new, "few": d[["y", "x"]].head(8), "balanced": balanced}
    groups = [
        {
            "name": "lecture",
            "data": {"Samara": describe(load_samara()), "Fat": describe(load_fat())},
            "questions": [question(code, shuffles=0) for code in LECTURE],
        },
        {
            "name": "course",
            "data": {name: describe(frame) for name, frame in frames.items()},
            "questions": [
                *map(question, PRINTED),
                *(question(code, printed=False) for code in NUMBERS),
                *curve_questions(),
            ],
        },
        *({"name": f"random-{seed}", **random_draw(seed)} for seed in (1, 2, 3, 5)),
        *({"name": f"tests-{seed}", **topic_tests.random_draw(seed)} for seed in (2, 8, 11)),
    ]
    reply = ask_r(groups, parser.parse_args().rscript)
    for group, answers in zip(groups, reply["answers"]):
        pairs = list(zip(group["questions"], answers))
        for asked, answer in pairs:
            if not answer.keys() & {"text", "numbers"}:
                print("R has no steady answer to", asked["r"], answer)
        group["questions"] = [q | {"answer": a} for q, a in pairs if a.keys() & {"text", "numbers"}]
    target = Path(__file__).parents[1] / "tests" / "answers_from_r.json"
    lines = ",\n".join(json.dumps(group, ensure_ascii=False) for group in groups)
    target.write_text(
        f'{{"version": {json.dumps(reply["version"])}, "groups": [\n{lines}\n]}}\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
