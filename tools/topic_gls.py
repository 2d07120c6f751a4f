"""Random series and variance functions for gls(). It needs nlme too."""

import re

import numpy as np
import pandas as pd
from questions import ask_rstyle, describe, question

# R's own tolerances would leave its estimates good to only four digits or so.
PRELUDE = """
library(nlme)
tight <- glsControl(tolerance = 1e-9, msTol = 1e-12, maxIter = 200, msMaxIter = 500)
# R's steps shrink with a parameter, so near 0 its second differences are mostly rounding error.
steady <- modifyList(tight, list(minAbsParApVar = 1))
# Its mixed differences are one-sided, so their error grows in proportion to the step.
longer <- modifyList(steady, list(.relStep = 5 * steady$.relStep))
limits <- function(x) unname(do.call(rbind, unclass(x)))
"""
CORRELATIONS = [
    None,
    "corAR1(form = ~ t | s)",
    "corAR1(form = ~ t | s)",
    "corAR1(form = ~ 1 | s)",
    "corAR1(form = ~ clock)",
    "corAR1()",
    "corCAR1(form = ~ I(t/3) | s)",
]
VARIANCES = [
    None,
    None,
    "varIdent(form = ~ 1 | g)",
    "varPower(form = ~ x)",
    "varPower()",
    "varPower(form = ~ x | g)",
    "varExp(form = ~ x)",
    "varFixed(~ x)",
    "varComb(varIdent(form = ~ 1 | g), varPower(form = ~ x))",
]
OTHER_STEPS = (6, 7)  # where the questions with those controls stand
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]\d+)?")


def random_series(rng, has_gaps):
    count, length = rng.integers(1, 9), rng.integers(40, 120)
    s = np.sort(rng.integers(0, count, length))
    clock = np.cumsum(rng.choice([1, 1, 1, 2, 3], length) if has_gaps else np.ones(length, int))
    phi, noise = rng.uniform(-0.5, 0.85), rng.normal(size=length)
    for at in range(1, length):
        rho = phi ** (clock[at] - clock[at - 1])
        noise[at] = rho * noise[at - 1] + np.sqrt(1 - rho**2) * noise[at]
    g, x = rng.integers(0, 3, length), rng.uniform(1, 9, length)
    y = 20 + 4 * x + 2 * g + noise * x ** rng.uniform(0, 0.8) * (1 + g * rng.random())
    return pd.DataFrame(
        {
            "y": y * 10.0 ** rng.integers(-1, 3),
            "x": x,
            "g": pd.Categorical(np.array(["low", "middle", "high"])[g]),
            "s": pd.Categorical([f"s{9 - each}" for each in s]),
            "t": clock - clock[np.searchsorted(s, s)],
            "clock": clock,
        }
    )


def random_draw(seed):
    rng = np.random.default_rng(seed)
    d = random_series(rng, rng.random() < 0.5)
    correlation, weights = rng.choice(CORRELATIONS), rng.choice(VARIANCES)
    is_shuffled = bool(correlation) and "t" in correlation.replace("cor", "") and rng.random() < 0.3
    d = d.sample(frac=1, random_state=seed) if is_shuffled else d
    plain = f"gls(«y ~ {rng.choice(['x', 'x + g', 'x * g', 'log(x) + poly(clock, 2)'])}», data = d"
    plain += f", method = '{rng.choice(['REML', 'ML'])}'"
    fit = plain + (f", correlation = «{correlation}»" if correlation else "")
    fit += (f", weights = «{weights}»" if weights else "") + ")"
    r = re.sub("[«»]", "", fit)[:-1] + ", control = tight)"
    pairs = [
        ("logLik({})", "c(logLik({}))"),
        ("{}", None),
        ("summary({})", None),
        ("anova({})", None),
        ("vcov({})", "vcov({})"),
        ("intervals({}).to_frame()", "limits(intervals({}))"),
        *(
            ("intervals({}).to_frame()", f"limits(intervals({r.replace('tight', control)}))")
            for control in ("steady", "longer")
        ),
        ("residuals({}, type='pearson')", "c(residuals({}, type = 'pearson'))"),
    ]
    # R takes out the correlation rightly only if the rows stand in the order of series and time.
    order = "order(d$s, d$clock)" if "| s" in (correlation or "") else "order(d$clock)"
    in_order = r.replace("data = d", f"data = d[{order}, ]")
    theirs = f"c(residuals({in_order}, type = 'normalized'))[rownames(d)]"
    pairs.append(("residuals({}, type='normalized')", theirs))
    if (correlation or weights) and "Fixed" not in (weights or ""):
        ratio = f"anova({re.sub('[«»]', '', plain)}), {{}})$L.Ratio[2] + 1"
        pairs.append((f"anova({plain}), {{}})[2, 'L.Ratio'] + 1", ratio))
    asked = [
        question(ours.format(fit), (theirs or ours).format(r), printed=not theirs, shuffles=0)
        | {"tolerance": 0.02 if "intervals" in ours else 1e-7 if "logLik" in ours else 1e-3}
        for ours, theirs in pairs
    ]
    return {"seed": seed, "prelude": PRELUDE, "data": {"d": describe(d)}, "questions": asked}


def their_numbers(answer):
    return np.array(answer["numbers"]["values"], float)


def widths(limits):
    """With sigma's, which is last, on the log scale."""
    return np.ptp(np.vstack([limits[:-1], np.log(limits[-1])]), axis=1)


def known_cause(position, draw, answers, verdicts, data):
    if "numbers" not in answers[0] or verdicts[0][1].startswith("refused"):
        return None
    code, answer = draw["questions"][position]["python"], answers[position]
    ours = ask_rstyle(draw["questions"][0]["python"], data)[0]
    if ours > their_numbers(answers[0])[0] + 1e-5:
        return "rstyle's likelihood is the higher"
    is_reweighted = "varPower()" in code  # it stops at a fixed point, where the slope is not 0
    if not position and is_reweighted and ours > their_numbers(answers[0])[0] - 1e-4:
        return "a likelihood within 0.0001, where the variance follows the fitted values"
    if verdicts[position][1].startswith("refused"):
        phi = ask_rstyle(draw["questions"][2]["python"], data)[0].phi
        is_at_0 = code.startswith("intervals") and "corCAR1" in code and phi ** (1 / 3) < 1e-3
        return "corCAR1 is at its limit of 0, where R's interval is noise" if is_at_0 else None
    if code.startswith("intervals") and all("numbers" in answers[at] for at in OTHER_STEPS):
        ours = widths(ask_rstyle(code, data)[0].to_numpy())
        steady, longer = (widths(their_numbers(answers[at]).reshape(3, -1).T) for at in OTHER_STEPS)
        with np.errstate(invalid="ignore"):
            without_step = ((5 / steady**2 - 1 / longer**2) / 4) ** -0.5
        if any(np.allclose(ours, theirs, 0.03, 0) for theirs in (steady, without_step)):
            return "intervals as wide as R's to 3%, once the error of R's steps is taken out"
    if code.startswith("vcov"):
        ours = ask_rstyle(code, data)[0].to_numpy()
        sizes = np.sqrt(np.outer(ours.diagonal(), ours.diagonal()))
        if (np.abs(ours - their_numbers(answer).reshape(ours.shape)) < 1e-3 * sizes).all():
            return "covariances within 0.001 on the scale of correlations"
    if code.startswith("residuals"):
        gaps = ask_rstyle(code, data)[0] - their_numbers(answer)
        if gaps.abs().max() < 1e-3:
            return "standardised residuals within 0.001"
    if "text" in answer:
        texts = answer["text"], ask_rstyle(code, data)[1]
        words = [NUMBER.sub(" ", text).split() for text in texts]
        numbers = [np.array(NUMBER.findall(text), float) for text in texts]
        is_alike = words[0] == words[1] and numbers[0].shape == numbers[1].shape
        if is_alike and np.allclose(*numbers, rtol=1e-3, atol=1.1e-3):
            return "same words, and numbers that differ in the digits left by the iteration"
    return None
