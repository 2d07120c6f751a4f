"""Random data, and random questions about it."""

import re

import numpy as np
import pandas as pd
from questions import describe, question

NUMERIC = [
    *("x", "z", "u", "k", "`body mass`", "log(u)", "sqrt(u)", "I(x^2)", "I(1/u)", "abs(x - 5)"),
    *("poly(x, 2)", "poly(u, 3)", "poly(z, 2, raw = TRUE)", "poly(x, u, degree = 2)", "scale(z)"),
    *("bs(x, df = 4)", "bs(u, degree = 2, df = 3)", "ns(u, 3)", "ns(x, knots = c(4, 6))"),
    *("pmax(x - 5, 0)", "ifelse(k > 2, x, -z)", "cbind(x, z)", "sin(2 * pi * k/5)", "round(x, 1)"),
    *("as.numeric(b)", "log(u, 2)", "I(x %/% 2)", "scale(x, scale = FALSE)", "gap"),
]
FACTORS = [
    *("a", "b", "t", "o", "flag", "hole", "factor(k)", "factor(k %% 2)", "ordered(k)", "I(x > 5)"),
    *("cut(x, 3)", "cut(u, c(0, 1, 3, Inf), right = FALSE)", 'relevel(b, ref = "mid")'),
    *("interaction(a, flag)", 'I(t %in% c("alpha", "Beta"))', "I(gap > 5 | k == 1)"),
    *("C(b, contr.sum)", "C(b, contr.helmert)", 'ifelse(z > 0, "up", "Down")', 'I(o >= "20")'),
    'factor(b, levels = c("high", "mid", "low"), labels = c("H", "M", "L"))',
]
RESPONSES = ["y"] * 5 + ["log(abs(y))", "I(y * 1e-6)", "I(y * 1e7)", "y + u", "y/1000"]
SUBSETS = ["k > 1", "x < 8 | flag", "!is.na(gap)", 't != "Beta"', "gap > 1"]


def random_frame(rng, rows):
    def pick(levels):
        return rng.permutation(np.resize(levels, rows * 2))[:rows]

    frame = pd.DataFrame(
        {
            "x": rng.uniform(0, 10, rows).round(4),
            "z": (rng.normal(size=rows) * 10.0 ** rng.integers(-2, 4)).round(6),
            "u": rng.lognormal(0.5, 0.8, rows).round(4),
            "k": pick([1, 2, 3, 4]),
            "body mass": rng.normal(70, 9, rows).round(2),
            "gap": np.where(rng.random(rows) < 0.1, np.nan, rng.uniform(0, 10, rows).round(3)),
            "a": pd.Categorical(pick(["ctl", "trt"])),
            "b": pd.Categorical(pick(["low", "mid", "high"]), ["low", "mid", "high"]),
            "t": pick(["alpha", "Beta", "beta 2", "Émile"]),
            "o": pd.Categorical(pick(["10", "20", "30"]), ordered=True),
            "flag": pick([True, False]),
            "hole": pd.Categorical(
                pick(["p", "q", "r", "p", "q", "r", None]), ["none", "p", "q", "r"]
            ),
            "spare": pick(["s1", "s2", "s3"]),
            "w": rng.uniform(0.2, 3, rows).round(2),
        }
    )
    signal = frame["x"] * rng.normal() + (frame["a"] == "trt") * rng.normal(0, 3) + frame["u"]
    frame["y"] = (10 + signal + rng.normal(0, 10 ** rng.uniform(-1, 1), rows)).round(5)
    frame["w0"] = np.where(rng.random(rows) < 0.1, 0, frame["w"])
    return frame


def random_terms(rng, pool, depth):
    if depth == 0 or rng.random() < 0.25:
        return str(rng.choice(pool))
    left, right = (random_terms(rng, pool, depth - 1) for _ in range(2))
    operator = rng.choice(["+", "+", "+", "+", "*", "*", ":", "/", "%in%", "^"])
    if operator == "^":
        return f"({' + '.join(rng.choice(pool, 3, replace=False))})^2"
    if operator != "+":
        left, right = (f"({side})" if " + " in side else side for side in (left, right))
    return f"{left} {operator} {right}"


def random_draw(seed):
    rng = np.random.default_rng(seed)
    frame = random_frame(rng, int(rng.choice([30, 60, 120, 250])))
    pool = [*rng.choice(NUMERIC, 3, replace=False), *rng.choice(FACTORS, 3, replace=False)]
    right = random_terms(rng, pool, 2)
    right += rng.choice(["", "", "", "", "", " - 1", " + 0", f" - {pool[0]}", " + offset(u)"])
    options = ""
    if rng.random() < 0.2:
        options += f", subset = «{rng.choice(SUBSETS)}»"
    if rng.random() < 0.25:
        options += f", weights = «{rng.choice(['w', '1/u', 'w0'])}»"
    response = rng.choice(RESPONSES)
    fit = f"lm(«{response} ~ {right}», data = d{options})"
    wider = f"lm(«{response} ~ {right} + I(u^2) + flag», data = d{options})"
    scored = fit.replace("«w0»", "«w»")  # R's AIC tables count rows of weight 0
    questions = [
        *(question(code.format(fit)) for code in ("{}", "summary({})", "anova({})", "Anova({})")),
        question(
            f"Anova({fit}).to_frame().iloc[:, :2]",
            question(f"type_two_by_refitting({fit})")["r"],
            printed=False,
        ),
        question(f"anova({fit}, {wider})"),
        question(f'drop1({scored}, test = "F")'),
        # R's add1 loses any term that update() respells, so it is given the respelt formula.
        question(f'add1(update({scored}, «. ~ .»), «~ . + I(w^2) + log(w) + spare», test = "F")'),
        *(
            question(
                f"predict({code})",
                re.sub("[«»]", "", f'predict({code}, rankdeficient = "NA")'),
                printed=False,
            )
            for code in (
                f'{fit}, d, interval = "confidence"',
                f'{fit}, new, interval = "prediction"',
            )
        ),
        *(
            question(f"{name}({fit})", printed=False)
            for name in ("hatvalues", "rstandard", "rstudent", "AIC")
        ),
        question(f"cooks_distance({fit})", question(f"cooks.distance({fit})")["r"], printed=False),
    ]
    data = {"d": describe(frame), "new": describe(random_frame(rng, 12).head(6))}
    return {"seed": seed, "data": data, "questions": questions}
