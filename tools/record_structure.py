"""Record R's answers about Error() and gls(), on bundled data, for the tests.

    python tools/record_structure.py

It needs Rscript with the packages nlme, emmeans, effectsize, car and jsonlite.
"""

import json
from itertools import product
from pathlib import Path

import topic_gls
import topic_strata
from questions import ask_r, describe, question

from rstyle.datasets import load_dataset

TARGET = Path(__file__).parents[1] / "tests" / "anova" / "models" / "structure_from_r.json"
STRATA = {
    "oats": [
        "Y ~ N * V + Error(B/V)",
        "Y ~ B + V * N + Error(B:V)",
        "Y ~ N * V + Error(B/(V + N))",
        "Y ~ 0 + N + Error(B + V)",
    ],
    "npk": ["yield ~ N * P * K + Error(block)"],
    "CO2": [
        "uptake ~ Type * Treatment * factor(conc) + Error(Plant)",
        "uptake ~ Type * log(conc) + Error(Plant/log(conc))",
    ],
}
GLS = {
    "longley": [
        "«Employed ~ GNP + Population», d, correlation = «corAR1(form = ~ Year)»",
        "«Employed ~ GNP», d, correlation = «corAR1(form = ~ Year)», subset = «Year != 1950»",
        "«Employed ~ GNP + Population», d, method = 'ML'",
    ],
    "InsectSprays": ["«count ~ spray», d, weights = «varIdent(form = ~ 1 | spray)»"],
    "cars": ["«dist ~ speed», d, weights = «varPower()», method = 'ML'"],
    "CO2": [
        "«uptake ~ Type + log(conc)», d, correlation = «corAR1(form = ~ 1 | Plant)», "
        "weights = «varComb(varIdent(form = ~ 1 | Treatment), varPower(form = ~ conc))»"
    ],
}
SHARES = {"oats": STRATA["oats"][:1], "CO2": STRATA["CO2"][:1]}
TABLES = {"oats": STRATA["oats"][:1], "npk": STRATA["npk"]}
MEANS = {
    "oats": [("aov(«Y ~ N * V + Error(B/V)», d)", "~ V | N")],
    "npk": [("aov(«yield ~ N * P * K + Error(block)», d)", "~ N * P * K")],
    "CO2": [
        ("gls(«uptake ~ Type + conc», d, correlation = «corAR1(form = ~ 1 | Plant)»)", "~ Type")
    ],
}


def of_numbers(python, r, tolerance=1e-6):
    asked = question(python, r.replace("«", "").replace("»", ""), printed=False, shuffles=0)
    return asked | {"tolerance": tolerance}


def questions(name):
    for formula in STRATA.get(name, ()):
        fit = f"aov(«{formula}», data = d)"
        yield from (question(fit), question(f"summary({fit})"))
        yield of_numbers(f"summary({fit})", f"strata_numbers({fit})")
    for formula in SHARES.get(name, ()):
        fit = f"aov(«{formula}», data = d)"
        for function, partial in product(("eta_squared", "omega_squared"), (True, False)):
            ours = (
                f"{function}({fit}, partial={partial}).to_frame().select_dtypes(float).iloc[:, 0]"
            )
            yield of_numbers(ours, f"effectsize::{function}({fit}, {str(partial).upper()})[[3]]")
    for formula in TABLES.get(name, ()):
        yield question(f"model_tables(aov(«{formula}», d))", f"model.tables(aov({formula}, d))")
        yield question(
            f"model_tables(aov(«{formula}», d), se=True)",
            f"model.tables(aov({formula}, d), se = TRUE)",
        )
    for arguments in GLS.get(name, ()):
        fit = f"gls({arguments})"
        for call in ("{}", "summary({})", "anova({})"):
            yield question(call.format(fit), shuffles=0) | {"tolerance": 1e-3}
        yield of_numbers(f"logLik({fit})", f"c(logLik({fit}))")
        yield of_numbers(f"vcov({fit})", f"vcov({fit})", 1e-3)
        yield of_numbers(f"intervals({fit})", f"limits(intervals({fit}))", 0.02)
    for fit, spec in MEANS.get(name, ()):
        means = f"pairs(emmeans({fit}, «{spec}»))"
        ours = f"{means}.to_frame()[['estimate', 'SE', 'df']]"
        yield of_numbers(ours, f"means_numbers({means})", 1e-2 if "gls" in fit else 1e-6)


def main():
    names = list(STRATA | GLS)
    prelude = topic_gls.PRELUDE + topic_strata.PRELUDE
    draws = [
        {
            "prelude": prelude,
            "data": {"d": describe(load_dataset(name))},
            "questions": [*questions(name)],
        }
        for name in names
    ]
    reply = ask_r(draws, "Rscript")
    cases = [
        {"data": name, **asked, "answer": answer}
        for name, draw, answers in zip(names, draws, reply["answers"])
        for asked, answer in zip(draw["questions"], answers)
        if answer  # a tie in a last digit can make R's text depend on the order of the rows
    ]
    lines = ",\n".join(map(json.dumps, cases))
    TARGET.write_text(f'{{"version": "{reply["version"]}", "cases": [\n{lines}\n]}}\n', "utf-8")


if __name__ == "__main__":
    main()
