"""Marginal means, hypotheses and robust covariances, beside R's packages for them."""

from everyday import MODEL, fresh, simulate
from measure import check_agreement, duration, in_r, peak_bytes, print_table, seconds

import rstyle.anova

SETUP = (
    "suppressMessages({library(emmeans); library(sandwich)}); emm_options(msg.interaction = FALSE);"
    f"m <- lm({MODEL}, d, weights = w)"
)
# The work in Python and in R, then a number to check from each result.
JOBS = [
    (
        'pairs(emmeans(m, "~ kind")).to_frame()',
        "summary(pairs(emmeans(m, ~ kind)))",
        'result["SE"].iloc[0]',
        "result$SE[1]",
    ),
    (
        'emtrends(m, "~ site", "x").to_frame()',
        'summary(emtrends(m, ~ site, "x"))',
        'result["SE"].iloc[0]',
        "result$SE[1]",
    ),
    (
        'linearHypothesis(m, "x = 0.1")',
        'linearHypothesis(m, "x = 0.1")',
        'result[2, "F"]',
        "result$F[2]",
    ),
    ("vcovHC(m)", "vcovHC(m)", "result.iloc[1, 1]", "result[2, 2]"),
    ('vcovCL(m, "~ batch")', "vcovCL(m, d$batch)", "result.iloc[1, 1]", "result[2, 2]"),
    ("NeweyWest(m)", "NeweyWest(m)", "result.iloc[1, 1]", "result[2, 2]"),
]


def timings(rows, rscript):
    d = simulate(rows)
    new_fit = fresh(rstyle.anova.lm(MODEL, d, weights="w"))
    jobs = [{"setup": "", "work": r, "check": check} for _, r, _, check in JOBS]
    jobs[0]["setup"] = SETUP
    for (code, _, check, _), r in zip(JOBS, in_r(d, jobs, rscript)):
        work = eval(f"lambda m: {code}", vars(rstyle.anova))
        ours, result = seconds(lambda work=work: work(new_fit()))
        check_agreement(code, eval(check, {"result": result}), r["check"], "R")
        memory = peak_bytes(lambda work=work: work(new_fit()))
        yield duration(ours), f"{r['seconds'] / ours:.1f}x", f"{memory / 2**20:.0f} MiB"


def run(rscript):
    small, large = (list(timings(rows, rscript)) for rows in (60, 300_000))
    print_table(
        "Questions of a fit",
        ("Call", "60 rows", "R's ratio", "300,000 rows", "R's ratio", "Peak memory"),
        [(f"`{job[0]}`", *few[:2], *many) for job, few, many in zip(JOBS, small, large)],
    )
