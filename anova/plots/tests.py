"""Pictures of tests: the F distribution with its tail, and Tukey's intervals."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...formulae.errors import RStyleError
from ..inference.tukey import TukeyTable
from ..results.columns import Role
from ..results.table import Table
from . import canvas
from .coordinates import f_critical, f_density

_MOST_PANELS, _MOST_INTERVALS = 24, 200


def plot_f_tests(table: Table, ax: Any) -> Figure:
    values = table.with_role(Role.F)
    tested = [at for at, f in enumerate(values) if f is not None and not math.isnan(f)]
    if not 0 < len(tested) <= _MOST_PANELS:
        raise RStyleError(
            f"plot() draws from 1 to {_MOST_PANELS} F tests, but this table has {len(tested)}."
        )
    figure, axes = canvas.panels(len(tested), ax)
    for at, each in zip(tested, axes):
        df = abs(table.number(Role.DF, at)), table.denominator_df[at]
        cells = table.printed(at)
        p = cells[Role.P_VALUE]
        _draw_test(
            each,
            values[at] or 0,
            df,
            f"F = {cells[Role.F]}\np {p if '<' in p else '= ' + p}",
        )
        title = f"Model {at} against model {at + 1}" if table.models else table.rows[at]
        canvas.label(each, title, f"F on {df[0]:g} and {df[1]:g} df", "Density if H0 is true")
    return figure


def _draw_test(axes: Axes, observed: float, df: tuple[float, float], caption: str) -> None:
    critical = f_critical(*df)
    end = max(1.7 * critical, min(1.3 * observed, 5 * critical))
    f = np.linspace(end / 500, end, 500)
    top = 1.3 * min(f_density(f, *df).max(), 1 if df[0] <= 2 else np.inf)
    axes.plot(f, f_density(f, *df), color=canvas.BLUE)
    line = axes.axvline(
        critical, ymax=0.7, color=canvas.GREY, linestyle="--", linewidth=1, zorder=3
    )
    if observed < end:
        tail = np.linspace(max(observed, f[0]), end, 300)
        axes.fill_between(tail, f_density(tail, *df), color=canvas.RED, alpha=0.35, linewidth=0)
        mark = axes.axvline(observed, ymax=0.5, color=canvas.RED)
    else:
        (mark,) = axes.plot([0.98 * end], [0.05 * top], ">", color=canvas.RED)
        caption += "\n(off the scale)"
    axes.set(xlim=(0, end), ylim=(0, top))
    canvas.legend(
        axes,
        [mark, line],
        [caption, f"5% point, {critical:.4g}"],
        loc="upper right",
        fontsize="small",
    )


def plot_tukey(result: TukeyTable, ax: Any) -> Figure:
    most = max(len(table.rows) for table in result.tables.values())
    if most > _MOST_INTERVALS:
        raise RStyleError(
            f"plot() draws up to {_MOST_INTERVALS} intervals for a term, but one has {most:,}."
        )
    figure, axes = canvas.panels(len(result.tables), ax, size=(4.2, max(2.4, 1.2 + 0.24 * most)))
    for (term, table), each in zip(result.tables.items(), axes):
        rows = np.arange(len(table.rows))
        middle, upper = (np.array(table.with_role(role)) for role in (Role.ESTIMATE, Role.UPPER))
        each.axvline(0, color=canvas.GREY, linestyle=":")
        each.errorbar(
            middle,
            rows,
            xerr=upper - middle,
            fmt="o",
            color=canvas.BLUE,
            capsize=3,
        )
        each.set_yticks(rows, list(table.rows), parse_math=False)
        each.set_ylim(len(rows) - 0.5, -0.5)
        canvas.label(
            each,
            term,
            f"Difference ({100 * result.conf_level:g}% family-wise)",
        )
    return figure
