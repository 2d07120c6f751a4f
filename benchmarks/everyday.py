"""The other things that users call, beside R, on small and large data with text and weights."""

import copy
import re
import statistics
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from calls import CURVE, FITS, MAIN, MODEL, OTHERS
from measure import (
    check_agreement,
    duration,
    in_r,
    print_table,
    ratio,
    seconds,
    seconds_in_turn,
)

import rstyle.anova
from rstyle.anova.models.fit import inside
from rstyle.anova.models.linear.fit import LinearModel
from rstyle.datasets import read_csv

PACKAGES = "broom", "emmeans", "lmtest", "sandwich"
PUBLIC = {name: getattr(rstyle.anova, name) for name in rstyle.anova.__all__}
LARGE = 300_000
A_FIT = re.compile(rf"(?<=[( ])({'|'.join(FITS)})(?=[,)])")
COMMANDS = [
    (("anova", "y ~ x", MODEL), f"anova(lm(y ~ x, d), lm({MODEL}, d))"),
    (("nls", CURVE), f"summary(nls({CURVE}, d, list(top = 5, half = 1)))"),
    (
        ("check", MODEL),  # beside the nearest tests that R has
        f"m <- lm({MODEL}, d); lmtest::resettest(m); lmtest::bptest(m); car::outlierTest(m)",
    ),
]


def simulate(rows, seed=1):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame({"x": rng.normal(50, 10, rows), "u": rng.lognormal(size=rows)})
    for name, levels in (("site", 5), ("kind", 3), ("batch", min(rows // 10, 40))):
        d[name] = rng.permutation(np.resize([f"{name} {j}" for j in range(levels)], rows))
    d["w"] = rng.uniform(0.5, 2, rows)
    d["y"] = d["x"] / 10 + np.log(d["u"]) + (d["site"] == "site 1") + rng.normal(size=rows)
    d["v"] = 8 * d["u"] / (2 + d["u"]) + rng.normal(0, 0.3, rows)
    d["side"] = np.where(rng.random(rows) < 0.5, "left", "right")
    return d.assign(y=d["y"] + 10).round(5)


def shown(result):
    str(result)
    return result


def fresh(fit):
    """A copy of a fit as it was when made, before any of its results was asked for."""
    original = copy.copy(inside(fit))

    def again():
        new = copy.copy(original)
        if isinstance(new, LinearModel):
            new._solution = copy.copy(original.solution)
        return rstyle.anova.Fit(new)

    return again


def prepared(rows, folder, **more):
    """The data, the R code that makes the fits, and a function that turns code into work."""
    d, path = simulate(rows), Path(folder, f"{rows}.csv").as_posix()
    d.to_csv(path, index=False)
    names = {**PUBLIC, "d": d, "path": path, "shown": shown, "read_csv": read_csv}
    names |= {"p": d.w / 500, "sample": d.y[:5000], **more}
    makers = {f"new_{name}": fresh(eval(code, names)) for name, (code, _) in FITS.items()}
    setup = [f"library({package})" for package in PACKAGES] + [
        f'path <- "{path}"',
        "p <- d$w / 500",
    ]
    setup += [f"{name} <- {code}" for name, (_, code) in FITS.items()]

    def work(code):
        # A fit is copied for each call, so that nothing it has computed is used twice.
        code = A_FIT.sub(r"new_\1()", code)
        return eval(f"lambda: {code}", names | makers)

    return d, "; ".join(setup), work


def beside_r(calls, rows, rscript, folder):
    """Our time and R's for each call."""
    d, setup, work = prepared(rows, folder)
    jobs = [
        {"setup": "", "work": call.r, "check": f"(\\(r) {call.r_check})(result)"} for call in calls
    ]
    jobs[0]["setup"] = setup
    for call, r in zip(calls, in_r(d, jobs, rscript)):
        ours, result = seconds(work(call.python))
        for name in A_FIT.findall(call.python):  # the copy is no part of the call
            ours -= seconds(work(f"({name})"), 3)[0]
        # R's profile intervals are interpolated, so they are good to only a few digits.
        tolerance = 1e-3 if "curve" in call.python else 1e-6
        answer = eval(call.check, {**PUBLIC, "r": result})
        check_agreement(call.python, answer, r["check"], "R", tolerance)
        yield ours, r["seconds"]


def print_calls(rscript, folder):
    def cells(times):
        return duration(times[0]), ratio(times[1] / times[0])

    small = list(beside_r(MAIN + OTHERS, 60, rscript, folder))
    large = beside_r(MAIN, LARGE, rscript, folder)
    rows = ((f"`{c.python}`", *cells(a), *cells(b)) for c, a, b in zip(MAIN, small, large))
    print_table("Everyday calls", ("Work", "60 rows", "vs R", f"{LARGE:,} rows", "vs R"), rows)
    rows = ((f"`{c.python}`", *cells(a)) for c, a in zip(OTHERS, small[len(MAIN) :]))
    print_table("The other calls", ("Work", "60 rows", "vs R"), rows)
    ratios = [r / ours for ours, r in small]
    print(
        f"\nOn 60 rows, the geometric mean of the {len(ratios)} ratios is "
        f"{statistics.geometric_mean(ratios):.1f}x, and {sum(r < 1 for r in ratios)} are under 1x."
    )


def run_command(*command):
    subprocess.run(command, check=True, capture_output=True)


def start_up_rows(rscript, folder):
    def time(*command):
        return seconds(partial(run_command, *command), samples=9)[0]

    libraries = "import pandas, patsy, scipy.linalg, scipy.special"
    codes = [
        libraries,
        "import rstyle.anova",
        *(f"from rstyle.anova import {n}" for n in ("lm, anova, summary", "*")),
    ]
    base, *others = seconds_in_turn([partial(run_command, sys.executable, "-c", c) for c in codes])
    for code, ours in zip(codes[1:], others):
        beside = f"its four libraries: {duration(base)}"
        yield f"`{code}`", duration(ours), beside, f"{ours / base:.2f}x the time"
    command = Path(sys.executable).with_name("rstyle")
    for rows in (60, 1_000_000):
        path = Path(folder, "cli.csv").as_posix()
        simulate(rows).to_csv(path, index=False)
        for arguments, code in COMMANDS:
            ours = time(command, arguments[0], path, *arguments[1:])
            r = time(rscript, "-e", f'd <- read.csv("{path}"); {code}')
            title, beside = f"`rstyle {arguments[0]}`, {rows:,} rows", f"Rscript: {duration(r)}"
            yield title, duration(ours), beside, f"{r / ours:.1f}x the speed"


def run(rscript):
    with tempfile.TemporaryDirectory() as folder:
        warnings.simplefilter("ignore", rstyle.anova.ModelWarning)
        print_calls(rscript, folder)
        header = "Work", "rstyle", "Beside", "Ratio"
        print_table("Start-up and the command line", header, start_up_rows(rscript, folder))
