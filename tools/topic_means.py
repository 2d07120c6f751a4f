"""Questions on means, hypotheses, robust covariances and effect sizes, for compare_with_r.py.

R needs the packages emmeans, multcomp, mvtnorm, sandwich, lmtest and effectsize too. Run as a
script, this records R's answers to a few draws for the tests.
"""

import json
import re
from decimal import Decimal, InvalidOperation
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
from draws import random_frame
from questions import ask_r, ask_rstyle, describe, question
from scipy import stats

from rstyle.anova import hatvalues, update

PRELUDE = Path(__file__).with_suffix(".R").read_text(encoding="utf-8")
FACTORS = {name: name for name in ("a", "b", "t", "o", "flag", "hole")} | {"factor(k)": "k"}
COVARIATES = {"x": "x", "gap": "gap", "log(u)": "u", "poly(x, 2)": "x", "z": "z", "two": "two"}
SHAPES = [
    *("{f} + {g}", "{f} * {g}", "{f} * {x}", "{f} * {g} + {x}", "{x} + {f} + {g} + {h}"),
    *("{f} * {x} + {g}", "{f} * {g} + {h}", "{f} + {g} + {x} - 1", "{f}", "{f} + {g} + offset(w)"),
]
RESPONSES = ["y"] * 4 + ["log(p)", "sqrt(p)", "log10(p)", "log(p + 1)", "big", "small"]
CODINGS = ["contr.treatment", "contr.sum", "contr.helmert", "contr.poly", "contr.SAS"]
RECORDED = (2, 4, 11, 15, 22, 27, 32, 40)  # the seeds that the tests hold
ADJUSTMENTS = ["tukey", "sidak", "scheffe", "bonferroni", "holm", "fdr", "none"]


def ask(python, r=None, printed=True, tolerance=1e-6):
    """Python's side is written as R's is, where the two differ only in spelling."""
    r = r or python.replace("True", "TRUE").replace("False", "FALSE")
    asked = question(python, r.translate(dict.fromkeys(map(ord, "«»"))), printed, shuffles=0)
    return asked | {"tolerance": tolerance}


def random_data(rng, first, second):
    frame = random_frame(rng, int(rng.choice([40, 80, 200])))
    frame["two"] = rng.choice([0, 5], len(frame))
    frame["p"] = np.exp(frame["y"] / frame["y"].std() / 3).round(5)
    frame["big"], frame["small"] = frame["y"] + 10.0 ** rng.integers(2, 7), frame["y"] * 1e-5
    frame["school"] = rng.integers(0, 25, len(frame))
    frame["time"] = rng.permutation(len(frame))
    if rng.random() < 0.3:  # an empty cell
        row = frame.dropna().iloc[0]
        frame = frame[(frame[first] != row[first]) | (frame[second] != row[second])]
    return frame


def random_draw(seed):
    rng = np.random.default_rng(seed)
    f, g, h = map(str, rng.choice(list(FACTORS), 3, replace=False))
    x = str(rng.choice(list(COVARIATES)))
    right = str(rng.choice(SHAPES)).format(f=f, g=g, h=h, x=x)
    parts = right.replace(" * ", " + ").split(" + ")
    g, x = (each if each in parts or f"{each} - 1" in parts else None for each in (g, x))
    frame = random_data(rng, FACTORS[f], FACTORS[g or h])
    start = f"lm(«{rng.choice(RESPONSES)} ~ {right}», data = d"
    start += rng.choice(["", "", ", weights = «w»", ", weights = «1/u»"])
    coding = str(rng.choice(CODINGS))
    fits = {
        "python": f"{start}, contrasts = {{{f!r}: {coding!r}}})",
        "r": f"{start}, contrasts = list(`{f}` = {coding!r}))".replace("«", "").replace("»", ""),
    }
    fitted = ask_rstyle(question(fits["python"])["python"], {"d": frame})[0]
    questions = [
        *_on_means(rng, FACTORS[f], g and FACTORS[g], x and COVARIATES[x]),
        *_on_hypotheses(rng, list(fitted.coefficients.index)),
        *_on_covariances(rng),
        *_on_the_rest(rng),
    ]
    for asked in questions:
        asked["python"] = asked["python"].replace("FIT", question(fits["python"])["python"])
        asked["r"] = asked["r"].replace("FIT", "m")
    return {
        "seed": seed,
        "prelude": f"{PRELUDE}\ndelayedAssign('m', {fits['r']})",
        "fit": question(fits["python"])["python"],
        "data": {"d": describe(frame), "e": describe(_designed(rng))},
        "questions": questions,
    }


def _on_means(rng, f, g, x):
    specs = rng.choice([f"~ {f}", f"~ {f} | {g}", f"~ {f} * {g}"]) if g else f"~ {f}"
    weights = rng.choice(["equal", "equal", "proportional", "outer", "cells", "flat"])
    options = f", weights = '{weights}', type = '{rng.choice(['link', 'response'])}'"
    options += rng.choice(["", "", ", level = 0.9"])
    at = ("", "")
    if x and rng.random() < 0.5:
        at = f", at = {{'{x}': [2, 3.5]}}", f", at = list({x} = c(2, 3.5))"
        specs += rng.choice(["", f" * {x}" if "|" in specs else f" | {x}"])
    means = [f"emmeans(FIT, «{specs}»{options}{own})" for own in at]
    adjust, method = rng.choice(ADJUSTMENTS), rng.choice(["eff", "poly", "del.eff", "revpairwise"])
    # R's studentized range has about four digits, and its quantile fewer.
    for code, tolerance in (
        ("{}", 1e-6),
        (f"pairs({{}}, adjust = '{adjust}')", 1e-3 if adjust == "tukey" else 1e-6),
        (f"confint(pairs({{}}, adjust = '{adjust}'))", 1e-3 if adjust == "tukey" else 1e-6),
        (f"contrast({{}}, '{method}')", 1e-3 if method == "revpairwise" else 1e-6),
        ("cld({}, Letters = LETTERS)", 1e-6),
    ):
        python, r = (code.format(each) for each in means)
        yield _table(python.replace("LETTERS", repr("ABCDEFGHIJKLMNOPQRSTUVWXYZ")), r, tolerance)
    method = rng.choice(["dunnett", "consec"])
    plain = f"contrast(emmeans(FIT, «~ {f}»), '{method}')"
    yield ask(f"{plain}['p.value'].to_numpy()", f"integrated({plain})", False, 2e-3)
    robust = f"pairs(emmeans(FIT, «~ {f}», vcov = vcovHC(FIT, 'HC1')), adjust = 'holm')"
    yield _table(robust, robust.replace("vcov =", "vcov. ="))
    if x:
        slopes = f"emtrends(FIT, «~ {f}», var = '{x}')"
        yield _table(slopes, slopes)


def _table(python, r, tolerance=1e-6):
    return ask(python, f"with_numbers({r})", tolerance=tolerance)


def _on_hypotheses(rng, names):
    a, b = rng.choice(names, 2, replace=False)
    multiple, right = rng.choice(["", "2*", "0.25 ", "-3*"]), rng.choice(["0", "1", "-0.5"])
    equations = [f"{multiple}{a} {rng.choice([*'+-'])} {b} = {right}", str(b)][: rng.integers(1, 3)]
    robust = rng.choice(["", ", vcov = vcovHC(FIT, 'HC0')"])
    yield ask(
        f"linearHypothesis(FIT, {equations!r}{robust})",
        f"linearHypothesis(FIT, c({repr(equations)[1:-1]}), singular.ok = TRUE{robust})",
    )
    code = (
        f"deltaMethod(FIT, '{rng.choice(['b1/b0', 'exp(b1/50) + b0^2'])}', parameterNames = {{}})"
    )
    own = [f"b{at}" for at in range(len(names))]
    yield ask(code.format(own), code.format(f"c({repr(own)[1:-1]})"))


def _on_covariances(rng):
    kind = rng.choice(["HC0", "HC1", "HC2", "HC3", "HC4"])
    hc = f"vcovHC(FIT, '{kind}')"
    yield ask(hc, printed=False)
    yield ask(f"coeftest(FIT, vcov = {hc})")
    yield ask(f"confint(FIT, vcov = {hc}).dropna()", f"coefci(FIT, vcov = {hc})", printed=False)
    yield ask(f"Anova(FIT, vcov = {hc})")
    yield ask(
        f"Anova(FIT, type = 3, vcov = {hc})",
        f"Anova(summed(FIT), type = 3, vcov = vcovHC(summed(FIT), '{kind}'))",
    )
    wider = "update(FIT, «. ~ . + spare»)"
    yield ask(f"anova(FIT, {wider}, vcov = vcovHC)", f"waldtest(FIT, {wider}, vcov = vcovHC)")
    cluster = rng.choice(["~ school", "~ school", "~ school + spare"])
    yield ask(f"vcovCL(FIT, cluster = «{cluster}»)", printed=False)
    options = rng.choice(["", ", lag = 3", ", prewhite = False", ", lag = 2, adjust = True"])
    yield ask(f"NeweyWest(FIT{options})", printed=False)
    yield ask(
        "NeweyWest(FIT, order_by = «~ time», prewhite = False)",
        "NeweyWest(FIT, order.by = d[names(resid(FIT)), 'time'], prewhite = FALSE)",
        printed=False,
    )


def _on_the_rest(rng):
    measure, table = rng.choice(["eta_squared", "omega_squared"]), rng.choice(["anova", "Anova"])
    options = rng.choice(["", ", partial = False", ", ci = 0.9, alternative = 'two.sided'"])
    sizes = f"{measure}({table}(FIT){options})"
    yield ask(sizes, f"with_numbers({sizes.replace('False', 'FALSE')})", tolerance=2e-3)
    yield ask("summary(FIT, correlation = True)")
    yield ask("predict(FIT, type = 'terms')", printed=False)
    yield ask("alias(FIT)")
    right = rng.choice(["A", "A * B", "C + A * B", "A * B * C", "A/B", "A + B"])
    options = f"aov(«y ~ {right}», data = e), '{rng.choice(['effects', 'means'])}', se = "
    yield ask(f"model_tables({options}True)", f"model.tables({options}TRUE)")


def _designed(rng):
    """A factorial design, balanced or with its groups in proportion."""
    a = ["ctl", "low dose", "top"] + ["ctl"] * rng.integers(0, 2)
    cells = pd.MultiIndex.from_product([a, [*"uvwx"][: rng.integers(2, 5)], ["I", "II"] * 2])
    frame = cells.to_frame(False, ["A", "B", "C"]).astype("category")
    return frame.assign(y=rng.normal(5, 2, len(frame)) * 10.0 ** rng.integers(-2, 4))


def known_cause(position, draw, answers, verdicts, data):
    """The entry of "Differences from R" that explains a difference, if one provably does."""
    code, answer = draw["questions"][position]["python"], answers[position]
    detail, theirs = verdicts[position][1], answer.get("text", "")
    fit = ask_rstyle(draw["fit"], data)[0]
    if detail.startswith("refused"):
        if (
            "leverage is 1" in detail
            and hatvalues(update(fit, ". ~ . + spare", data=data["d"])).max() > 1 - 1e-10
        ):
            return "a row of leverage 1 is refused"
        if "not estimable" in detail and fit.coefficients.isna().any():
            return "a hypothesis that is not estimable is refused"
        if "no variance" in detail and hatvalues(fit).max() > 1 - 1e-10:
            return "a row of leverage 1 leaves a test no variance"
        return None
    result, text = ask_rstyle(code, data)
    if text == theirs.replace("((Intercept)", "(Intercept)"):
        return "car doubles a bracket"
    if (
        "nonEst" in text
        and result["df"].isna().all()
        and theirs.count("nonEst") == len(result["df"])
    ):
        return "with nothing estimable, R names its columns for z tests"
    if "scheffe" in code and _rank_is_too_high(theirs, text, result):
        return "Scheffé's rank counts only what is estimable, and no rounding error"
    if (
        code.startswith("cld(")
        and detail.startswith("text")
        and _letter_sets(theirs) == _letter_sets(text)
    ):
        return "the same sets of means, lettered in another order"
    if code.startswith(("vcov", "NeweyWest")) and hatvalues(fit).max() > 1 - 1e-10:
        recorded = np.array(answer["numbers"]["values"], float)
        if np.allclose(recorded, result.to_numpy().ravel(), 1e-6, 1e-11 * np.abs(recorded).max()):
            return "a row of leverage 1 leaves a variance of 0, but for rounding error"
    if "_squared(" in code and _limits_are_exact(code, draw["fit"], answer, result, data):
        return "effectsize finds its limits only roughly"
    if (
        "A * B * C" in code
        and "rep" in text.split()
        and _without_counts(text) == _without_counts(theirs)
    ):
        return "R garbles the counts of an unbalanced three-way table"
    if detail.startswith("text") and _same_as_printed(theirs, text):
        return "the last printed digit, with the numbers the same"
    return None


def _rank_is_too_high(theirs, ours, result):
    """Whether R's rank is not that of the contrasts, while their estimates and errors agree."""
    ranks = [re.search(r"with rank \S+|varying rank", text) for text in (theirs, ours)]
    if not all(ranks) or (ranks[0][0] == ranks[1][0] and "nonEst" not in ours):
        return False
    first, last = (text.partition("\n\nP value")[0].split("\n") for text in (theirs, ours))
    spare = 2 if "lower.CL" in result.to_frame() else 1
    return all(
        a.split()[:-spare] == b.split()[:-spare] for a, b in zip(first, last) if a[:1] == " "
    )


def _limits_are_exact(code, fit, answer, result, data):
    """Whether the shares are R's, and scipy's noncentral F has the stated chance at our limits."""
    frame = result.to_frame().set_index("Parameter")
    theirs = np.array([float(v.replace("NA", "nan")) for v in answer["numbers"]["values"]])
    if not np.allclose(theirs[: len(frame)], frame.iloc[:, 0], 1e-7, 1e-12, equal_nan=True):
        return False
    df = ask_rstyle(f"{'Anova' if 'Anova(' in code else 'anova'}({fit})", data)[0]["Df"]
    for term, (share, _, *limits) in frame.dropna().iterrows():
        f = share / (1 - share) * df.iloc[-1] / df[term]
        for limit, chance in zip(limits, (0.95, 0.05)):  # of one side at 95%, or two at 90%
            if limit < 1:
                found = stats.ncf.cdf(f, df[term], df.iloc[-1], df.iloc[-1] * limit / (1 - limit))
                if found > chance + 1e-7 or (limit and found < chance - 1e-7):
                    return False
    return not np.allclose(theirs, frame.to_numpy().ravel("F"), 0, 1e-9, equal_nan=True)


def _letter_sets(text):
    """Each group's lines without their letters, and which lines share each letter."""
    found = []
    for part in text.split("\n\n"):
        start = max(line.find(".group") for line in part.split("\n"))
        rows = [line for line in part.split("\n") if line[:1] == " " or start < 0]
        marks = [line[start:] for line in rows[1:]] if start > 0 else []
        sets = sorted([letter in mark for mark in marks] for letter in set("".join(marks)) - {" "})
        found.append(([line[:start] if start > 0 else line for line in rows], sets))
    return found


def _words(lines):
    return [word for line in lines if not line.startswith("--") for word in line.split()]


def _without_counts(text):
    return _words(line for line in text.split("\n") if not line.strip().startswith("rep"))


def _same_as_printed(theirs, ours):
    """Whether the texts differ only by 1 in the last place of some numbers."""
    for a, b in zip_longest(theirs.split(), ours.split(), fillvalue=""):
        if a != b:
            try:
                x, y = (Decimal(word.strip("<[],")) for word in (a, b))
            except InvalidOperation:
                return False
            if abs(x - y) > Decimal(1).scaleb(max(x.as_tuple().exponent, y.as_tuple().exponent)):
                return False
    return theirs.split() != ours.split()


def record(seeds):
    draws = [random_draw(seed) for seed in seeds]
    reply = ask_r(draws, "Rscript")
    for draw, answers in zip(draws, reply["answers"]):
        del draw["prelude"]
        pairs = zip(draw["questions"], answers)
        draw["questions"] = [q | {"answer": a} for q, a in pairs if "error" not in a]
    target = Path(__file__).parents[1] / "tests" / "anova" / "inference" / "means_from_r.json"
    recorded = {"version": reply["version"], "draws": draws}
    target.write_text(json.dumps(recorded, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    record(RECORDED)
