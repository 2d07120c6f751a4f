"""Fits whose errors have structure: beside R, and on many more rows than R can take."""

import numpy as np
import pandas as pd
from measure import check_agreement, duration, in_r, peak_bytes, print_table, seconds
from scipy.signal import lfilter

from rstyle.anova import aov, gls, lm, logLik, summary

STRATA = "y ~ g * time + Error(subject)"
TERMS = "y ~ x + g"
ERRORS = {
    "AR(1)": {"correlation": "corAR1(form = ~ t)"},
    "`varIdent`": {"weights": "varIdent(form = ~ 1 | g)"},
    "AR(1) and `varPower`": {
        "correlation": "corAR1(form = ~ t)",
        "weights": "varPower(form = ~ x)",
    },
}


def measures(subjects):
    rng, (subject, time) = np.random.default_rng(0), np.divmod(np.arange(6 * subjects), 6)
    factors = {"subject": subject, "time": time, "g": subject % 2}
    y = rng.normal(size=subjects)[subject] + rng.normal(size=len(time))
    return pd.DataFrame({name: pd.Categorical(codes) for name, codes in factors.items()}).assign(
        y=y
    )


def series(rows):
    rng = np.random.default_rng(0)
    x, g = rng.uniform(1, 9, rows), pd.Categorical(rng.integers(0, 4, rows))
    y = x + lfilter([1], [1, -0.6], rng.normal(size=rows))
    return pd.DataFrame({"t": np.arange(rows), "x": x, "g": g, "y": y})


def beside_r(name, frame, work, job, rscript):
    ours, answer = seconds(work)
    (theirs,) = in_r(frame, [{"setup": "library(nlme)", **job}], rscript)
    answer = answer if isinstance(answer, float) else answer["g", "F value"]
    check_agreement(name, answer, theirs["check"], "R")
    return name, duration(ours), duration(theirs["seconds"]), f"{theirs['seconds'] / ours:.0f}x"


def small_rows(rscript):
    d = measures(400)
    for error in ("Error(subject/time)", "Error(subject)"):
        formula = f"y ~ g * time + {error}"
        job = {"work": f"summary(aov({formula}, d))", "check": "result[[1]][[1]][1, 4]"}
        name = f"`summary` with `{error}`, 400 subjects by 6"
        yield beside_r(name, d, lambda f=formula: summary(aov(f, d)), job, rscript)
    d = series(1000)
    for name, options in ERRORS.items():
        arguments = ", ".join(f"{option} = {code}" for option, code in options.items())
        job = {"work": f"gls({TERMS}, d, {arguments})", "check": "c(logLik(result))"}
        yield beside_r(
            f"`gls`, {name}, 1,000 rows",
            d,
            lambda o=options: logLik(gls(TERMS, d, **o)),
            job,
            rscript,
        )


def large_row(name, rows, work, plain):
    ours = seconds(work)[0]
    memory = f"{peak_bytes(work) / 2**20:.0f} MiB"
    return name, f"{rows:,}", duration(ours), memory, f"{ours / seconds(plain)[0]:.1f}"


def large_rows():
    for d in map(measures, (20_000, 200_000)):
        work, plain = lambda d=d: summary(aov(STRATA, d)), lambda d=d: lm("y ~ g * time", d)
        yield large_row("`summary` with `Error()`", len(d), work, plain)
    for name, options in ERRORS.items():
        for d in map(series, (100_000, 1_000_000)):
            work, plain = lambda d=d, o=options: gls(TERMS, d, **o), lambda d=d: lm(TERMS, d)
            yield large_row(f"`gls`, {name}", len(d), work, plain)


def run(rscript):
    print_table("Structured errors beside R", ("Work", "rstyle", "R", "Ratio"), small_rows(rscript))
    header = "Work", "Rows", "Time", "Memory", "Times the `lm` fit"
    print_table("Structured errors on many rows", header, large_rows())
