"""Screening beside a curve_fit loop, and one curve beside its peers. calibration.py has sizes."""

import time
import warnings

import numpy as np
import pandas as pd
from measure import check_agreement, duration, in_r, print_table, seconds
from scipy.optimize import curve_fit

from rstyle.anova import compare_models, confint, deviance, nls, screen

SERIES, POINTS = 10_000, 12
LOOPED = 2000  # the loop is timed on so many series, and scaled up


def binding(x, a, h, c, d):
    return a * x + h + c * x / (d + x)


def hill(x, h, c, K, n):
    return h + c * x**n / (K**n + x**n)


def loop(curve, reduced_degree, start, x, y):
    """The usual script: both fits for each series. The RSS is NaN where the fit is not valid."""
    rss = np.full(y.shape[1], np.nan)
    for j in range(y.shape[1]):
        xj, yj = x[:, min(j, x.shape[1] - 1)], y[:, j]
        np.polyfit(xj, yj, reduced_degree)
        try:
            found = curve_fit(curve, xj, yj, start)[0]
        except RuntimeError:
            continue
        if found[3 if curve is binding else 2] > 0:  # otherwise a pole may lie among the points
            rss[j] = np.square(yj - curve(xj, *found)).sum()
    return rss


def experiments(rng):
    shared = np.r_[0, np.geomspace(0.1, 20, POINTS - 1)][:, None]
    own = shared * rng.uniform(0.8, 1.25, (POINTS, SERIES))
    a, h, c = (rng.uniform(*ends, SERIES) for ends in ((0, 1), (0.5, 2), (2, 10)))
    d, z = rng.lognormal(0.5, 1, SERIES), rng.normal(size=(POINTS, SERIES))
    peer = binding, 1, (1, 0, 1, 1)
    for kind, size in (("All bind", c), ("None binds", 0)):
        mean = binding(shared, a, h, size, d)
        yield f"{kind}, constant noise", shared, mean + 0.2 * z, {}, peer
        yield f"{kind}, proportional noise", shared, mean * (1 + 0.03 * z), {}, peer
        yield f"{kind}, an x per series", own, binding(own, a, h, size, d) + 0.2 * z, {}, peer
    options = {"reduced": "y ~ h", "full": "y ~ h + c * x^n/(K^n + x^n)"}
    for title, x in (("Hill", shared), ("Hill, an x per series", own)):
        y = hill(x, h, c, d, rng.uniform(0.7, 3, SERIES)) + 0.2 * z
        yield title, x, y, options, (hill, 0, (0, 1, 1, 1))


def screen_rows():
    for title, x, y, options, peer in experiments(np.random.default_rng(2)):
        ours, table = seconds(lambda x=x, y=y, options=options: screen(x, y, **options).to_frame())
        start = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):
            theirs = loop(*peer, x, y[:, :LOOPED])
        slow = (time.perf_counter() - start) * SERIES / LOOPED
        rss = table["rss_full"].to_numpy()[:LOOPED]
        bad = (rss > theirs * (1 + 1e-6)) | (table["status"][:LOOPED] != "ok")
        loop_bad = ~(theirs <= rss * (1 + 1e-3))
        ratio = f"{slow / ours:.0f}x"
        yield title, duration(ours), duration(slow), ratio, f"{bad.sum():,}", f"{loop_bad.sum():,}"


def single_rows(rscript):
    import lmfit

    rng, formula = np.random.default_rng(3), "y ~ a*x + h + c*x/(d + x)"
    start = {"a": 1, "h": 0, "c": 1, "d": 1}
    job = {
        "setup": "",
        "work": f"nls({formula}, d, list(a = 1, h = 0, c = 1, d = 1))",
        "check": "deviance(result)",
    }
    for points in (12, 100_000):
        x = np.linspace(0, 20, points)
        y = binding(x, 0.5, 1, 6, 2) + rng.normal(0, 0.2, points)
        data = pd.DataFrame({"x": x, "y": y})
        (r,) = in_r(data, [job], rscript)
        scipy, _ = seconds(lambda x=x, y=y: curve_fit(binding, x, y, (1, 0, 1, 1)))
        other, _ = seconds(lambda x=x, y=y: lmfit.Model(binding).fit(y, x=x, **start))
        for name, work in (
            ("`nls`", lambda data=data: nls(formula, data, start)),
            ("`nls` with no start", lambda data=data: nls(formula, data, dict.fromkeys(start))),
            ("`compare_models`", lambda x=x, y=y: compare_models(x, y)),
        ):
            ours, result = seconds(work)
            check_agreement(name, deviance(getattr(result, "full", result)), r["check"], "R")
            times = map(duration, (ours, r["seconds"], scipy, other))
            yield f"{name}, {points:,} points", *times, f"{r['seconds'] / ours:.1f}x"


def interval_rows(rscript, groups=50):
    rng = np.random.default_rng(4)
    x, g = np.tile(np.geomspace(0.1, 20, POINTS), groups), np.arange(groups).repeat(POINTS)
    top, half = rng.uniform(5, 10, groups)[g], rng.uniform(1, 3, groups)[g]
    data = pd.DataFrame(
        {"x": x, "g": g + 1, "y": top * x / (half + x) + rng.normal(0, 0.2, len(x))}
    )
    for title, k, count in (("V and K", "K[g]", groups), ("V, with one K", "K", 1)):
        formula = f"y ~ V[g] * x/({k} + x)"
        fit = nls(formula, data, {"V": [7] * groups, "K": [2] * count})
        job = {
            "setup": f"m <- nls({formula}, d, list(V = rep(7, {groups}), K = rep(2, {count})))",
            "work": "suppressMessages(confint(m, 'V1'))",
            "check": "result[[2]]",
        }
        (r,) = in_r(data, [job], rscript)
        ours, limits = seconds(lambda fit=fit: confint(fit))
        check_agreement("confint", limits.iloc[0, 1], r["check"], "R", 1e-3)
        slow = r["seconds"] * len(limits)  # R is timed on one parameter
        yield title, duration(ours), duration(slow), f"{slow / ours:.0f}x"


def run(rscript):
    header = "Work", "screen", "curve_fit loop", "Ratio", "Bad fits: screen", "Bad fits: loop"
    print_table("Screening 10,000 series of 12 points", header, screen_rows())
    header = "Work", "rstyle", "R", "curve_fit", "lmfit", "vs R"
    print_table("One curve", header, single_rows(rscript))
    header = "For each of 50 groups", "rstyle", "R", "vs R"
    print_table("Profile intervals", header, interval_rows(rscript))
