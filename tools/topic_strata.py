"""Random designs with Error(): blocks, split plots and repeated measures. It needs emmeans too."""

from itertools import product

import numpy as np
import pandas as pd
from questions import describe, question

PRELUDE = """
library(emmeans)
strata_numbers <- function(fit) {
  tables <- lapply(summary(fit), function(stratum) {
    table <- unname(as.matrix(stratum[[1]]))
    cbind(table, matrix(NA, nrow(table), 5 - ncol(table)))
  })
  do.call(rbind, tables)
}
# The estimate, its standard error and its df.
means_numbers <- function(x) {
  x <- as.data.frame(summary(x))
  at <- match("SE", names(x))
  unname(as.matrix(x[(at - 1):(at + 1)]))
}
# By car, from a column for each cell. It leaves out terms that have two levels.
corrections <- function(d, between, within, rows) {
  cells <- interaction(d[within])
  y <- tapply(d$y, list(d$s, cells), mean)
  subjects <- d[match(rownames(y), d$s), ]
  fit <- lm(as.formula(paste("y ~", between)), c(list(y = y), subjects["g"]))
  table <- Anova(fit, idata = d[match(colnames(y), cells), within, drop = FALSE],
                 idesign = reformulate(paste(within, collapse = "*")))
  found <- summary(table, multivariate = FALSE)
  unname(cbind(found$sphericity.tests[rows, , drop = FALSE],
               found$pval.adjustments[rows, , drop = FALSE]))
}
"""


def crossing(rng, **sizes):
    levels = {name: range(rng.integers(low, high + 1)) for name, (low, high) in sizes.items()}
    return pd.DataFrame(product(*levels.values()), columns=list(levels))


def split_plot(rng):
    d = crossing(rng, s=(2, 5), a=(2, 4), b=(2, 4), c=(1, 3))
    d["plot"] = d.s * 10 + d.a
    terms = "a * b * c" if d.c.max() else "a * b"
    choices = [
        f"{terms} + Error(s/a)",
        f"{terms} + Error(s/plot)",
        f"{terms} + Error(s/a/b)",
        f"s + {terms} + Error(s:a)",
        f"{terms} + Error(s/(a + b))",
        "a + b + Error(s)",
        "a/b + Error(s/a)",
    ]
    right = rng.choice(choices)
    return d, right, ["~ a", "~ b | a", *["~ a | b"] * (not right.startswith("a/b"))]


def repeated_measures(rng):
    d = crossing(rng, s=(12, 20), a=(3, 4), b=(1, 3))
    groups = np.arange(d.s.max() + 1) % 2
    is_even = len(groups) % 2 == 0 and rng.random() < 0.7
    d["g"] = (groups if is_even else np.r_[0, 0, 1, 1, rng.integers(0, 3, len(groups) - 4)])[d.s]
    within = "a * b" if d.b.max() else "a"
    error = rng.choice(["s", f"s/({within})"])
    return d, f"g * {within} + Error({error})", ["~ a | g", "~ g | a"] * is_even


def with_covariates(rng):
    d = crossing(rng, s=(6, 12), a=(3, 5))
    d["g"], d["t"] = d.s % 2, d.a * 1.5 + 1
    d["u"], d["x"] = rng.normal(50, 9, d.s.max() + 1)[d.s], rng.normal(size=len(d))
    choices = [
        "u + g * a + Error(s/a)",
        "x + g * a + Error(s)",
        "g * t + Error(s/t)",
        "g * poly(t, 2) + Error(s)",
        "u * t + x + Error(s/t)",
        "g * ordered(t) + Error(s)",
        "0 + g + a + Error(s)",
    ]
    return d, rng.choice(choices), []


def incomplete_blocks(rng):
    d = crossing(rng, s=(4, 8), a=(3, 5), b=(2, 3))
    d = d[rng.random(len(d)) < 0.75]
    return d, rng.choice(["a + Error(s)", "a + b + Error(s)", "a + Error(s + b)"]), []


def confounded(rng):
    d = crossing(rng, r=(2, 4), a=(2, 2), b=(2, 2), c=(2, 2))
    # Half of the time, the replicates do not all give up the same interaction.
    lost = d.a + d.b + d.c * (1 if rng.random() < 0.5 else d.r % 2)
    d["s"] = 2 * d.r + lost % 2
    return d, f"a * b * c + Error({rng.choice(['s', 'r/s'])})", []


DESIGNS = (split_plot, repeated_measures, with_covariates, incomplete_blocks, confounded)


def random_draw(seed):
    rng = np.random.default_rng(seed)
    design = DESIGNS[seed % len(DESIGNS)]
    d, right, specs = design(rng)
    noise = rng.normal(size=len(d)) * (1 + d.a / 2) + 2 * rng.normal(size=d.s.max() + 1)[d.s]
    d = d.assign(y=(20 + d.a * rng.normal() + noise) * 10.0 ** rng.integers(-1, 3))
    for name in {"s", "r", "a", "b", "c", "g", "plot"} & set(d):
        d[name] = pd.Categorical(name + d[name].astype(str))
    if design is incomplete_blocks:
        d.loc[d.index[rng.integers(len(d))], "y"] = np.nan
    fit = f"aov(«y ~ {right}», data = d)"
    r = fit.replace("«", "").replace("»", "")
    asked = [
        question(fit),
        question(f"summary({fit})"),
        question(f"summary({fit}).to_frame()", f"strata_numbers({r})", printed=False),
    ]
    for spec in specs:
        for call in ("{}", "pairs({})"):
            ours = call.format(f"emmeans({fit}, «{spec}»)") + ".to_frame().select_dtypes(float)"
            code = f"means_numbers({call.format(f'emmeans({r}, {spec})')})"
            asked.append(question(f"{ours}.iloc[:, :3]", code, printed=False, shuffles=0))
    if design is repeated_measures:
        counts = {name: d[name].nunique() for name in "ab" if d[name].nunique() > 1}
        rows = [t for t in ("a", "b", "a:b") if set(t) - {":"} <= set(counts)]
        rows = [p + t for t in rows for p in ("", "g:") if t != "b" or counts["b"] > 2]
        names, listed = (", ".join(map(repr, words)) for words in (counts, rows))
        code = f"corrections(d, 'g', c({names}), c({listed}))"
        asked.append(question(f"sphericity({fit}).to_frame().loc[{rows}]", code, False, 0))
    data = {"d": describe(d.sample(frac=1, random_state=seed))}
    return {"seed": seed, "prelude": PRELUDE, "data": data, "questions": asked}


def known_cause(position, draw, answers, verdicts, data):
    """R's answers here all count as they stand."""
    return None
