"""How the time and memory of every call grow with ten times the rows, subjects or series."""

import io
import statistics
import tempfile
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from calls import MAIN, OTHERS
from curves import binding
from everyday import prepared
from measure import peak_bytes, print_table, seconds_in_turn
from structure import measures, series

from rstyle.anova import ModelWarning

ROWS = 100_000
WITHIN = 'aov("y ~ g * time + Error(subject/time)", repeated)'
SERIAL = 'gls("y ~ x + g", in_time, correlation="corAR1(form = ~ t)")'
# These are not timed beside R on everyday data. `in_time` and `repeated` are structure.py's.
MORE = [
    "check_model(m)",
    "report(m)",
    "equations(m)",
    "regression_table(small, m)",
    "dfbeta(m)",
    "alias(m)",
    "omega_squared(m)",
    'contrast(emmeans(m, "~ site"), "dunnett").to_frame()',
    "inverse_predict(curve, 4)",
    'predict(m, type="terms")',
    'nls("v ~ SSmicmen(u, top, half)", d)',
    "compare_models(d.u, d.v)",
    "screen(long.x, long.y, by=long.id).to_frame()",
    f"summary({WITHIN})",
    f"sphericity({WITHIN})",
    f'pairs(emmeans({WITHIN}, "~ time")).to_frame()',
    f"intervals({SERIAL})",
    'gls("y ~ x + g", in_time, weights="varIdent(form = ~ 1 | g)")',
    'gls("y ~ x + g", in_time, weights="varPower(form = ~ x)")',
    "saved(plot(m))",
    "saved(avPlots(small))",
    "saved(crPlots(small))",
    "saved(residualPlots(small))",
    "saved(qqnorm(m))",
    "saved(interaction_plot(d.site, d.kind, d.y))",
]


def saved(figure):
    figure.savefig(io.BytesIO())
    plt.close(figure)


def binding_series(count):
    rng, x = np.random.default_rng(5), np.tile(np.geomspace(0.1, 20, 12), count)
    label = np.arange(count).repeat(12)
    mean = binding(x, 0.5, 1, rng.uniform(2, 10, count)[label], rng.lognormal(size=count)[label])
    return pd.DataFrame({"id": label, "x": x, "y": mean + rng.normal(0, 0.2, len(x))})


def work_on(rows, folder):
    more = {"repeated": measures(rows // 6), "in_time": series(rows)}
    return prepared(rows, folder, saved=saved, long=binding_series(rows // 12), **more)[2]


def factors(folder):
    """Each call, with the factors by which its time and its peak memory grow."""
    makers = work_on(ROWS, folder), work_on(10 * ROWS, folder)
    for code in [call.python for call in MAIN + OTHERS] + MORE:
        works = [make(code) for make in makers]
        works[0]()  # imports are left out
        few, many = map(peak_bytes, works)
        quick, slow = seconds_in_turn(works, rounds=3)
        yield code, slow / quick, many / few


def run(rscript):
    plt.switch_backend("agg")
    with tempfile.TemporaryDirectory() as folder:
        warnings.simplefilter("ignore", ModelWarning)
        codes, *columns = zip(*factors(folder))
    rows = []
    for name, column in zip(("Time", "Peak memory"), columns):
        worst = sorted(zip(column, codes), reverse=True)[:4]
        listed = ", ".join(f"`{code}` {factor:.1f}" for factor, code in worst)
        over = sum(factor > 12 for factor in column)
        rows.append((name, f"{statistics.median(column):.1f}", over, listed))
    header = "Ten times the rows multiplies", "Median", "Calls over 12", "Most"
    print_table(f"Growth of {len(codes)} calls", header, rows)
