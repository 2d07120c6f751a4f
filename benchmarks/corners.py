"""Awkward shapes: more columns than rows, leverages among many levels, and crowded figures."""

import io

import matplotlib.pyplot as plt
from fits import simulate
from measure import check_agreement, duration, in_r, print_table, ratio, seconds

from rstyle.anova import coef, hatvalues, lm, plot

LEVELS = "y ~ x1 + x2 + g"


def beside_r(rscript):
    for title, d, formula in (
        ("`y ~ .^11` on 40 rows: 2,048 columns", simulate(40, 11), "y ~ .^11"),
        ("`y ~ .` on 100 rows: 1,501 columns", simulate(100, 1500), "y ~ ."),
    ):
        ours, fit = seconds(lambda d=d, formula=formula: lm(formula, d))
        job = {"setup": "", "work": f"lm({formula}, d)", "check": "coef(result)[[2]]"}
        yield title, ours, coef(fit).iloc[1], in_r(d, [job], rscript)[0]
    d = simulate(60_000, 2, 150)
    fit = lm(LEVELS, d)
    ours, leverages = seconds(lambda: hatvalues(fit))
    job = {"setup": f"m <- lm({LEVELS}, d)", "work": "hatvalues(m)", "check": "max(result)"}
    yield "`hatvalues`, 60,000 rows and 150 levels", ours, leverages.max(), *in_r(d, [job], rscript)


def saved_panels(fit):
    figure = plot(fit, which=range(1, 7))
    figure.savefig(io.BytesIO())
    plt.close(figure)


def rows(rscript):
    for title, ours, answer, r in beside_r(rscript):
        check_agreement(title, answer, r["check"], "R")
        yield title, duration(ours), f"R: {duration(r['seconds'])}", ratio(r["seconds"] / ours)
    d = simulate(1_000_000, 2, 500)
    fitting, fit = seconds(lambda: lm(LEVELS, d))
    title, ours = "`hatvalues`, 1,000,000 rows and 500 levels", seconds(lambda: hatvalues(fit))[0]
    yield title, duration(ours), f"the fit: {duration(fitting)}", ratio(fitting / ours)
    crowded = lm(LEVELS, simulate(500_000, 2, 5))
    ours = seconds(lambda: saved_panels(crowded))[0]
    yield "Six diagnostic panels of 500,000 rows, saved", duration(ours), "", ""


def run(rscript):
    plt.switch_backend("agg")
    print_table("Awkward shapes", ("Work", "rstyle", "Beside", "Ratio"), rows(rscript))
