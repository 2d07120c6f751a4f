"""Record R's answers under the less usual options of tests and means, on bundled data.

    python tools/record_options.py

It needs Rscript with the packages car, emmeans, multcomp, sandwich, lmtest, effectsize and nlme.
"""

import json
from pathlib import Path

from questions import ask_r, describe
from topic_gls import PRELUDE as GLS_PRELUDE
from topic_means import ask

from rstyle.datasets import load_dataset

TARGET = Path(__file__).parents[1] / "tests" / "anova" / "inference" / "options_from_r.json"
PRELUDE = Path(__file__).with_name("topic_means.R").read_text("utf-8") + GLS_PRELUDE


def of_means(python, r=None):
    r = r or python.replace("True", "TRUE").replace("False", "FALSE")
    return ask(python, f"with_numbers({r})")


def of_numbers(python, r):
    return ask(python, r, printed=False)


def cars():
    fit = "lm(«mpg ~ wt * factor(am) + hp», d)"
    for side in ("less", "greater"):
        options = f"alternative = '{side}', conf_level = 0.9"
        for call in ("t_test(«mpg ~ am», d, {})", "var_test(«mpg ~ am», d, {})"):
            yield ask(call.format(options), call.format(options).replace("_", "."))
        call = f"cor_test(«~ drat + qsec», d, {options})"
        yield ask(call, call.replace("_", "."))
    for test in ("F", "Chisq"):
        yield ask(
            f"linearHypothesis({fit}, ['wt = -2', '100 hp = wt'], test = '{test}')",
            f"linearHypothesis({fit}, c('wt = -2', '100 hp = wt'), test = '{test}')",
        )
        yield ask(f"drop1({fit}, scale = 5, test = '{test}')")
    yield ask(f"add1({fit}, «~ . + qsec + factor(cyl)», scale = 5, test = 'Chisq')")
    path = "step(lm(«mpg ~ factor(carb) + wt + qsec + drat», d), «~ . + am», trace = 0)"
    yield of_numbers(
        f"{path}.anova.iloc[:, 1:].to_numpy()", f"unname(data.matrix({path}$anova[-1]))"
    )
    test = "anova(lm(«mpg ~ wt», d), lm(«mpg ~ wt + factor(cyl)», d))"
    for measure in ("eta_squared", "omega_squared"):
        yield of_numbers(
            f"{measure}({test}).to_frame().select_dtypes(float).iloc[0, 0]",
            f"F_to_{measure.replace('_squared', '2')}({test}$F[2], 2, 28)[[1]]",
        )
    three = "lm(«mpg ~ factor(cyl) + factor(gear) * factor(vs) + factor(am)», d)"
    additive = "lm(«mpg ~ factor(cyl) + factor(gear) + factor(am)», d)"
    for weights in ("proportional", "outer", "cells", "flat"):
        yield of_means(f"emmeans({additive}, «~ cyl», weights = '{weights}')")
        crossed = "lm(«mpg ~ factor(cyl) + factor(am) * factor(vs)», d)"
        yield of_means(f"emmeans({crossed}, «~ cyl», weights = '{weights}')")
        yield of_means(
            f"emmeans(lm(«mpg ~ factor(cyl) + am + wt», d), «~ cyl», weights = '{weights}')"
        )
    yield of_means(f"pairs(emmeans({three}, «~ gear | vs»))")
    empty = "lm(«mpg ~ factor(cyl) * factor(gear)», d)"
    yield of_means(f"emmeans({empty}, «~ cyl * gear», adjust = 'sidak')")
    yield of_means(f"emmeans({empty}, «~ cyl | gear», adjust = 'sidak')")
    yield of_means(f"contrast(emmeans({empty}, «~ cyl | gear»), 'consec', adjust = 'none')")
    means = f"emmeans({additive}, «~ cyl * gear * am»)"
    yield of_means(f"pairs({means}, by = 'gear')")
    yield ask(f"pairs({means}, by = ['am', 'cyl'])", f"pairs({means}, by = c('am', 'cyl'))")
    yield of_means(
        f"cld(emmeans({additive}, «~ cyl | gear * am»), Letters = 'abc')",
        f"cld(emmeans({additive}, «~ cyl | gear * am»), Letters = letters)",
    )
    slopes = "lm(«mpg ~ factor(am) * log(hp)», d)"
    yield of_means(f"emtrends({slopes}, «~ am», 'log(hp)')")
    yield of_means(
        f"emtrends({slopes}, «~ am | hp», 'hp', at = {{'hp': [100, 200]}})",
        f"emtrends({slopes}, ~ am | hp, 'hp', at = list(hp = c(100, 200)))",
    )


def sprays():
    means = "emmeans(lm(«count ~ spray», d), «~ spray»)"
    for method in ("helmert", "mean_chg", "del.eff", "poly", "trt.vs.ctrlk", "revpairwise"):
        yield of_means(f"contrast({means}, '{method}', adjust = 'holm')")
    yield of_means(f"contrast({means}, 'mean_chg', adjust = 'none', reverse = True)")
    yield of_means(
        f"contrast({means}, 'trt.vs.ctrl', ref = [1, 2, 6], adjust = 'none')",
        f"contrast({means}, 'trt.vs.ctrl', ref = c(1, 2, 6), adjust = 'none')",
    )
    for kind in ("link", "response"):
        yield of_means(f"emmeans(lm(«scale(count) ~ spray», d), «~ spray», type = '{kind}')")
    for method in ("hommel", "hochberg", "BY"):
        yield ask(
            f"pairwise_t_test(«count ~ spray», d, '{method}')",
            f"with(d, pairwise.t.test(count, spray, '{method}'))",
        )
    fit = "gls(«count ~ spray», d)"
    yield ask(f"intervals({fit}, 0.9, 'var-cov')")


def breaks():
    logged = "emmeans(lm(«log(breaks) ~ wool + tension», d), «~ tension», type = 'response')"
    for weights in (
        "0.333, 0.333, -0.6667",
        "500, 500, -1000.0005",
        "5e-8, 5e-8, -2e-7",
        "1, 1, -1",
    ):
        yield of_means(
            f"contrast({logged}, {{'own': [{weights}]}})",
            f"contrast({logged}, list(own = c({weights})))",
        )
    for response in ("log10(breaks)", "sqrt(breaks + 1)", "2 * sqrt(breaks)"):
        yield of_means(f"emmeans(lm(«{response} ~ tension», d), «~ tension», type = 'response')")


QUESTIONS = {"mtcars": cars, "InsectSprays": sprays, "warpbreaks": breaks}


def main():
    draws = [
        {"prelude": PRELUDE, "data": {"d": describe(load_dataset(name))}, "questions": [*asked()]}
        for name, asked in QUESTIONS.items()
    ]
    reply = ask_r(draws, "Rscript")
    cases = [
        {"data": name, "python": asked["python"], "r": asked["r"], "answer": answer}
        for name, draw, answers in zip(QUESTIONS, draws, reply["answers"])
        for asked, answer in zip(draw["questions"], answers)
    ]
    lines = ",\n".join(map(json.dumps, cases))
    TARGET.write_text(f'{{"version": "{reply["version"]}", "cases": [\n{lines}\n]}}\n', "utf-8")


if __name__ == "__main__":
    main()
