"""Pictures that need no model: a normal Q-Q plot, and the means of a two-way table."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...formulae.arrays import Floats
from ...formulae.errors import DataError
from ...formulae.inputs import Labels
from ...formulae.values import Factor
from . import canvas
from .coordinates import normal_scores, quartile_line
from .naming import name_extremes

_MOST_LEVELS = 30


def draw_qq(values: Floats, labels: Labels, name: str, id_n: int, ax: Any) -> Figure:
    figure, (axes,) = canvas.panels(1, ax)
    scores = normal_scores(values)
    axes.margins(0.09)
    canvas.points(axes, scores, values)
    lower, upper = quartile_line(values)
    axes.axline(lower, upper, color=canvas.RED, linewidth=1.3)
    name_extremes(axes, scores, values, np.abs(values - np.nanmedian(values)), labels, id_n)
    canvas.label(axes, "Normal Q-Q", "Theoretical quantiles", name)
    return figure


def draw_interaction(
    y: Floats, factors: dict[str, Factor], response: str, fun: str, ax: Any
) -> Figure:
    """The first factor goes along the axis, and the second has a line for each level."""
    for name, factor in factors.items():
        if len(factor.levels) > _MOST_LEVELS:
            raise DataError(
                f"{name} has {len(factor.levels):,} levels, and a picture can show {_MOST_LEVELS}.",
                "For a measurement, fit a model and use plot_fits().",
            )
    (x_name, x), (trace_name, trace) = factors.items()
    cells = pd.Series(y).groupby([trace.codes, x.codes]).agg(fun).unstack()
    figure, (axes,) = canvas.panels(1, ax, (5.6, 4))
    lines = []
    for at, heights in enumerate(cells.to_numpy()):
        colour, marker, dashes = canvas.group_style(at)
        lines += axes.plot(heights, color=colour, marker=marker, linestyle=dashes)
    canvas.name_levels(axes, x.levels)
    canvas.label(axes, "", x_name, f"{fun.capitalize()} of {response}")
    owner, place = (figure, "outside right center") if ax is None else (axes, "best")
    canvas.legend(owner, lines, trace.levels, trace_name, loc=place, ncols=1 + len(lines) // 15)
    return figure
