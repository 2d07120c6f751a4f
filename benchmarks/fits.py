"""Linear fits beside R, statsmodels and pyfixest: time, memory and growth with the rows."""

import numpy as np
import pandas as pd
from measure import check_agreement, duration, in_r, peak_bytes, print_table, seconds

from rstyle.anova import anova, deviance, lm, step
from rstyle.datasets import load_samara


def simulate(rows, covariates, levels=0, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"x{j}": rng.normal(size=rows) for j in range(1, covariates + 1)})
    frame["y"] = 3 + frame.iloc[:, :10].sum(axis=1) / 4 + rng.normal(size=rows)
    if levels:
        codes = rng.integers(levels, size=rows)
        frame["g"] = pd.Categorical.from_codes(codes, [f"g{j:03}" for j in range(levels)])
        frame["y"] += codes / levels * (1 + frame["x1"])
    return frame


def covariates(count):
    return " + ".join(f"x{j}" for j in range(1, count + 1))


def single_fits():
    """A title, the data, the formula, and pyfixest's form with the factor absorbed."""
    yield (
        "Samara, 35 rows",
        load_samara(),
        "Velocity ~ Load * TreeF",
        "Velocity ~ i(TreeF, Load) | TreeF",
    )
    for rows, count, levels in ((1_000_000, 10, 10), (100_000, 3, 100)):
        title = f"{rows:,} rows, {count} covariates, {levels} levels and their slopes"
        absorbed = f"y ~ {covariates(count).removeprefix('x1 + ')} + i(g, x1) | g"
        yield title, simulate(rows, count, levels), f"y ~ {covariates(count)} + g + x1:g", absorbed
    yield "1,000,000 rows, 20 covariates", simulate(1_000_000, 20), f"y ~ {covariates(20)}", None


def fit_rows(rscript, memory):
    import pyfixest
    import statsmodels.formula.api as smf

    for title, d, formula, absorbed in single_fits():
        ours, fit = seconds(lambda d=d, f=formula: lm(f, d))
        (r,) = in_r(
            d, [{"setup": "", "work": f"lm({formula}, d)", "check": "deviance(result)"}], rscript
        )
        check_agreement(title, deviance(fit), r["check"], "R")
        statsmodels, other = seconds(lambda d=d, f=formula: smf.ols(f, d).fit())
        check_agreement(title, deviance(fit), other.ssr, "statsmodels")
        del other
        forms = {}
        for form in filter(None, (formula, absorbed)):
            forms[form], other = seconds(lambda d=d, f=form: pyfixest.feols(f, d, vcov="iid"))
            check_agreement(title, deviance(fit), np.square(other.resid()).sum(), "pyfixest")
        fastest = min(forms, key=forms.get)
        peers = r["seconds"], statsmodels, forms[fastest]
        yield (
            title,
            *map(duration, (ours, *peers)),
            f"{peers[0] / ours:.1f}x",
            f"{min(peers) / ours:.1f}x",
        )
        if len(d) == 1_000_000:
            used = d.memory_usage(index=False).sum()
            peaks = [
                peak_bytes(lambda d=d, f=formula: lm(f, d)),
                r["bytes"],
                peak_bytes(lambda d=d, f=formula: smf.ols(f, d).fit()),
                peak_bytes(lambda d=d, f=fastest: pyfixest.feols(f, d, vcov="iid")),
            ]
            memory.append(
                [title, f"{used / 1e6:.0f} MB", *(f"{peak / used:.2f}x" for peak in peaks)]
            )
    yield lecture_row(rscript, smf)
    yield from step_rows(rscript)


def lecture_row(rscript, smf):
    from statsmodels.stats.anova import anova_lm

    d, title = load_samara(), "Three Samara fits, anova, printed"
    formulas = [f"Velocity ~ {right}" for right in ("Load", "Load + TreeF", "Load * TreeF")]
    ours, _ = seconds(lambda: str(anova(*(lm(f, d) for f in formulas))))
    statsmodels, _ = seconds(lambda: str(anova_lm(*(smf.ols(f, d).fit() for f in formulas))))
    work = f"shown(anova({', '.join(f'lm({f}, d)' for f in formulas)}))"
    (r,) = in_r(d, [{"setup": "", "work": work, "check": "result$F[3]"}], rscript)
    check_agreement(title, anova(*(lm(f, d) for f in formulas))["F"][3], r["check"], "R")
    ratios = (f"{peer / ours:.1f}x" for peer in (r["seconds"], min(r["seconds"], statsmodels)))
    return title, *map(duration, (ours, r["seconds"], statsmodels)), "", *ratios


def step_rows(rscript):
    d, scope = simulate(10_000, 30), "~ " + covariates(30)
    for direction, work, r_work in (
        (
            "from y ~ 1",
            lambda: step(lm("y ~ 1", d), scope, trace=0),
            f"step(lm(y ~ 1, d), {scope}, trace = 0)",
        ),
        ("backward", lambda: step(lm("y ~ .", d), trace=0), "step(lm(y ~ ., d), trace = 0)"),
    ):
        title = f"step {direction}, 30 candidates, 10,000 rows"
        ours, fit = seconds(work)
        (r,) = in_r(d, [{"setup": "", "work": r_work, "check": "deviance(result)"}], rscript)
        check_agreement(title, deviance(fit), r["check"], "R")
        yield (
            title,
            duration(ours),
            duration(r["seconds"]),
            "",
            "",
            *[f"{r['seconds'] / ours:.1f}x"] * 2,
        )


def growth_rows():
    formula = f"y ~ {covariates(10)} + g + x1:g"
    for rows in (100_000, 1_000_000, 10_000_000):
        d = simulate(rows, 10, 10)
        time, _ = seconds(lambda d=d: lm(formula, d))
        yield f"{rows:,}", duration(time), f"{peak_bytes(lambda d=d: lm(formula, d)) / 1e6:.1f} MB"


def run(rscript):
    memory = []
    header = "Work", "rstyle", "R", "statsmodels", "pyfixest", "vs R", "vs fastest"
    print_table("Fits", header, fit_rows(rscript, memory))
    header = "Work", "Columns used", "rstyle", "R", "statsmodels", "pyfixest"
    print_table("Peak memory, as a multiple of the columns used", header, memory)
    print_table("Growth with the rows", ("Rows", "Time", "Peak memory"), growth_rows())
