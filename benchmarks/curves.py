"""Screening beside a curve_fit loop, one curve beside its peers, and the size of the test."""

import time
import warnings

import numpy as np
from measure import check_agreement, duration, print_table, seconds
from scipy.optimize import curve_fit

from rstyle.anova import compare_models, deviance, nls, screen

SERIES, POINTS = 10_000, 12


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
    a, h, d = rng.uniform(0, 1, SERIES), rng.normal(size=SERIES), rng.lognormal(0.5, 1, SERIES)
    c = rng.uniform(2, 10, SERIES)
    noise = rng.normal(0, 0.2, (POINTS, SERIES))
    half_bind = c * (rng.random(SERIES) < 0.5)
    for title, x in (("Binding, shared x", shared), ("Binding, an x per series", own)):
        yield title, x, binding(x, a, h, half_bind, d) + noise, {}, (binding, 1, (1, 0, 1, 1))
    options = {"reduced": "y ~ h", "full": "y ~ h + c * x^n/(K^n + x^n)", "start": {"K": 1, "n": 1}}
    for title, x in (("Hill, shared x", shared), ("Hill, an x per series", own)):
        y = hill(x, h, c, d, rng.uniform(0.7, 3, SERIES)) + noise
        yield title, x, y, options, (hill, 0, (0, 1, 1, 1))


def screen_rows():
    for title, x, y, options, peer in experiments(np.random.default_rng(2)):
        ours, table = seconds(lambda x=x, y=y, options=options: screen(x, y, **options).to_frame())
        start = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):
            theirs = loop(*peer, x, y)
        slow = time.perf_counter() - start
        rss = table["rss_full"].to_numpy()
        bad = (rss > theirs * (1 + 1e-6)) | (table["status"] != "ok")
        loop_bad = ~(theirs <= rss * (1 + 1e-3))
        yield (
            title,
            duration(ours),
            duration(slow),
            f"{slow / ours:.0f}x",
            f"{bad.sum():,}",
            f"{loop_bad.sum():,}",
        )


def single_rows():
    import lmfit

    rng = np.random.default_rng(3)
    for points in (12, 100_000):
        x = np.linspace(0, 20, points)
        y = binding(x, 0.5, 1, 6, 2) + rng.normal(0, 0.2, points)
        start, data = {"a": 1, "h": 0, "c": 1, "d": 1}, {"x": x, "y": y}
        scipy, found = seconds(lambda x=x, y=y: curve_fit(binding, x, y, (1, 0, 1, 1))[0])
        other, _ = seconds(lambda x=x, y=y, start=start: lmfit.Model(binding).fit(y, x=x, **start))
        for name, work in (
            ("nls", lambda data=data, start=start: nls("y ~ a*x + h + c*x/(d + x)", data, start)),
            ("compare_models", lambda x=x, y=y: compare_models(x, y)),
        ):
            ours, result = seconds(work)
            rss = deviance(getattr(result, "full", result))
            check_agreement(name, rss, np.square(y - binding(x, *found)).sum(), "curve_fit")
            yield (
                f"`{name}`, {points:,} points",
                *map(duration, (ours, scipy, other)),
                f"{min(scipy, other) / ours:.1f}x",
            )


def size_rows():
    rng = np.random.default_rng(4)
    for title, x in (("even", np.arange(POINTS)), ("geometric", np.geomspace(0.01, 100, POINTS))):
        y = 1 + 0.5 * x[:, None] + rng.normal(size=(POINTS, 50_000))
        for bound, lower in (("c free", None), ("c >= 0", {"c": 0})):
            table = screen(x, y, lower=lower).to_frame()
            yield (
                title,
                bound,
                *(f"{(table[p] < 0.05).mean():.2%}" for p in ("p_value", "p_calibrated")),
            )


def run(rscript):
    header = "Work", "screen", "curve_fit loop", "Ratio", "Bad fits: screen", "Bad fits: loop"
    print_table("Screening 10,000 series of 12 points", header, screen_rows())
    print_table("One curve", ("Work", "rstyle", "curve_fit", "lmfit", "vs fastest"), single_rows())
    header = "x", "Bound", "Textbook p < 0.05", "Calibrated p < 0.05"
    print_table("False positives in 50,000 straight lines", header, size_rows())
