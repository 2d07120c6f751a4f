"""The other things that users call, beside R, on small and large data with text and weights."""

import contextlib
import copy
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import check_agreement, duration, in_r, print_table, seconds

import rstyle.anova
from rstyle.anova.models.fit import inside
from rstyle.datasets import read_csv

MODEL = "y ~ log(u) + x * site + kind"
CURVE = "v ~ top * u/(half + u)"
# The work in Python, then in R, then a number to check from each result. `m` is a fresh copy of the
# weighted fit each time, so that nothing it has computed is used twice.
JOBS = [
    (f'lm("{MODEL}", d, weights="w")', f"lm({MODEL}, d, weights = w)", "deviance(result)", None),
    (
        'lm("y ~ poly(x, 3) + ns(u, 4)", d)',
        "lm(y ~ poly(x, 3) + ns(u, 4), d)",
        "deviance(result)",
        None,
    ),
    (
        'lm("y ~ x + site + kind + batch", d)',
        "lm(y ~ x + site + kind + batch, d)",
        "deviance(result)",
        None,
    ),
    ("shown(m)", "shown(m)", "deviance(result)", None),
    ("shown(summary(m))", "shown(summary(m))", "result.sigma", "result$sigma"),
    ("shown(anova(m))", "shown(anova(m))", 'result["F value"].iloc[0]', "result[1, 4]"),
    ("anova(small, m)", "anova(small, m)", 'result["F"][2]', "result$F[2]"),
    ("predict(m, d)", "predict(m, d)", "result.sum()", "sum(result)"),
    (
        'predict(m, d, interval="confidence")',
        'predict(m, d, interval = "confidence")',
        "result.lwr.sum()",
        "sum(result[, 2])",
    ),
    ("confint(m)", "confint(m)", "result.iloc[1, 0]", "result[2, 1]"),
    ("hatvalues(m)", "hatvalues(m)", "result.max()", "max(result)"),
    ("rstudent(m)", "rstudent(m)", "result.max()", "max(result)"),
    ("cooks_distance(m)", "cooks.distance(m)", "result.max()", "max(result)"),
    ("vif(m)", "suppressMessages(vif(m))", "result.iloc[1, 0]", "result[2, 1]"),
    ('drop1(m, test="F")', 'drop1(m, test = "F")', 'result["RSS"].iloc[1]', "result$RSS[2]"),
    (
        'add1(m, "~ . + v + x:kind")',
        "add1(m, ~ . + v + x:kind)",
        'result["RSS"].iloc[1]',
        "result$RSS[2]",
    ),
    ("step(m, trace=0)", "step(m, trace = 0)", "deviance(result)", None),
    ("Anova(m)", "Anova(m)", 'result["Sum Sq"].iloc[1]', "result[2, 1]"),
    (
        'TukeyHSD(aov("y ~ site", d))',
        "TukeyHSD(aov(y ~ site, d))",
        'result["diff"].iloc[0]',
        "result$site[1, 1]",
    ),
    (
        f'nls("{CURVE}", d, dict(top=5, half=1))',
        f"nls({CURVE}, d, list(top = 5, half = 1))",
        "deviance(result)",
        None,
    ),
    ("confint(curve)", "suppressMessages(confint(curve))", "result.iloc[0, 0]", "result[1, 1]"),
    ("read_csv(path)", "read.csv(path)", "result.y.sum()", "sum(result$y)"),
]


def simulate(rows, seed=1):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame({"x": rng.normal(50, 10, rows), "u": rng.lognormal(size=rows)})
    for name, levels in (("site", 5), ("kind", 3), ("batch", min(rows // 10, 40))):
        d[name] = rng.permutation(np.resize([f"{name} {j}" for j in range(levels)], rows))
    d["w"] = rng.uniform(0.5, 2, rows)
    d["y"] = d["x"] / 10 + np.log(d["u"]) + (d["site"] == "site 1") + rng.normal(size=rows)
    d["v"] = 8 * d["u"] / (2 + d["u"]) + rng.normal(0, 0.3, rows)
    return d.round(5)


def shown(result):
    str(result)
    return result


def fresh(fit):
    """A copy of a fit as it was when made, before any of its results was asked for."""
    original = copy.copy(inside(fit))

    def again():
        new = copy.copy(original)
        new._solution = copy.copy(original.solution)
        return rstyle.anova.Fit(new)

    return again


def timings(rows, rscript, folder):
    d, path = simulate(rows), Path(folder, "data.csv").as_posix()
    d.to_csv(path, index=False)
    names = {**vars(rstyle.anova), "d": d, "path": path, "shown": shown, "read_csv": read_csv}
    new_fit = fresh(rstyle.anova.lm(MODEL, d, weights="w"))
    names["small"] = rstyle.anova.lm("y ~ log(u) + x", d, weights="w")
    names["curve"] = rstyle.anova.nls(CURVE, d, {"top": 5, "half": 1})
    setup = (
        f"m <- lm({MODEL}, d, weights = w); small <- lm(y ~ log(u) + x, d, weights = w); path <- "
        f'"{path}"; '
        f"curve <- nls({CURVE}, d, list(top = 5, half = 1))"
    )
    jobs = [{"setup": "", "work": r, "check": r_check or check} for _, r, check, r_check in JOBS]
    jobs[0]["setup"] = setup
    for (code, _, check, _), r in zip(JOBS, in_r(d, jobs, rscript)):
        work = eval(f"lambda m: {code}", names)
        ours, result = seconds(lambda work=work: work(new_fit()))
        # R's profile intervals are interpolated, so they are good to only a few digits.
        tolerance = 1e-3 if "curve" in code else 1e-6
        check_agreement(code, eval(check, names | {"result": result}), r["check"], "R", tolerance)
        yield duration(ours), f"{r['seconds'] / ours:.1f}x"


def start_up_rows(rscript, folder):
    def time(*command):
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True), samples=7)[
            0
        ]

    base = time(sys.executable, "-c", "import pandas, patsy, scipy.linalg, scipy.special")
    ours = time(sys.executable, "-c", "import rstyle.anova")
    yield (
        "`import rstyle.anova`",
        duration(ours),
        f"its four libraries: {duration(base)}",
        f"{ours / base:.2f}x the time",
    )
    command = Path(sys.executable).with_name("rstyle")
    for rows in (60, 1_000_000):
        path = Path(folder, "cli.csv").as_posix()
        simulate(rows).to_csv(path, index=False)
        ours = time(command, "anova", path, "y ~ x", MODEL)
        r = time(rscript, "-e", f'd <- read.csv("{path}"); anova(lm(y ~ x, d), lm({MODEL}, d))')
        yield (
            f"`rstyle anova`, {rows:,} rows",
            duration(ours),
            f"Rscript: {duration(r)}",
            f"{r / ours:.1f}x the speed",
        )


def run(rscript):
    with tempfile.TemporaryDirectory() as folder:
        with contextlib.redirect_stderr(io.StringIO()):
            small, large = (list(timings(rows, rscript, folder)) for rows in (60, 300_000))
        labels = [f"`{job[0]}`" for job in JOBS]
        rows = ((label, *a, *b) for label, a, b in zip(labels, small, large))
        print_table("Everyday calls", ("Work", "60 rows", "vs R", "300,000 rows", "vs R"), rows)
        print_table(
            "Start-up and the command line",
            ("Work", "rstyle", "Beside", "Ratio"),
            start_up_rows(rscript, folder),
        )
