"""Fitted lines and curves over the data, with a panel for each model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...formulae.arrays import Floats
from ...formulae.values import SECONDS_PER_DAY, Numbers, as_labelled
from ..models.capabilities import HasFittedValues
from . import canvas
from .scene import Scene


def draw_fits(
    fits: Sequence[HasFittedValues],
    x: str | None,
    by: str | None,
    bands: bool,
    level: float,
    ax: Any,
) -> Figure:
    scene = Scene(fits, x, by)
    size = (3.7, 3.6) if len(fits) > 1 else (5.6, 4)
    figure, axes = canvas.panels(len(fits), ax, size, sharex=True, sharey=True)
    for fit, each in zip(fits, axes):
        _draw_panel(each, scene, fit, level if bands else None)
        held = ", ".join(f"{name} = {_shown(value)}" for name, value in scene.held(fit).items())
        spec = each.get_subplotspec()
        response = (
            scene.first.frame.response_label
            if ax is not None or not spec or spec.is_first_col()
            else ""
        )
        canvas.label(
            each,
            fit.formula + (held and f"\nat {held}"),
            scene.x.strip("`"),
            response.strip("`"),
            width=36,
        )
    if scene.by:
        styles = map(canvas.group_style, range(len(scene.groups.levels)))
        handles = [
            Line2D([], [], color=c, marker=m, linestyle=d, markersize=5) for c, m, d in styles
        ]
        owner, place = (
            (figure, "outside right center") if ax is None else (axes[len(fits) - 1], "best")
        )
        canvas.legend(
            owner,
            handles,
            scene.groups.levels,
            scene.by.strip("`"),
            loc=place,
            ncols=1 + len(handles) // 15,
        )
    return figure


def _shown(value: Any) -> str:
    is_number = isinstance(value, Numbers) and value.kind == "double"
    return f"{value.values[0]:.4g}" if is_number else str(as_labelled(value).labels()[0])


def _draw_panel(axes: Axes, scene: Scene, fit: HasFittedValues, level: float | None) -> None:
    count = len(scene.groups.levels)
    kind = getattr(scene.columns[scene.x], "kind", "")
    is_split = scene.by in scene.grids[fit].settings

    def placed(x: Floats, group: float) -> Floats:
        if scene.x_levels:  # groups stand a little apart at each level
            return x + 0.3 * (group - (count - 1) / 2) / count
        return x / SECONDS_PER_DAY if kind == "seconds" else x

    def draw_line(rows: Any, group: float, colour: Any, marker: str, dashes: str) -> None:
        x, new = scene.line(fit, rows)
        means = fit.predicted_with_errors(new)
        limits = means.limits(level or 0.95)
        x = placed(x, group)
        axes.plot(
            x,
            means.values,
            color=colour,
            linestyle=dashes,
            marker=marker if len(x) < 200 else "",
            markerfacecolor="none",
            markersize=9,
        )
        if level and scene.x_levels:
            axes.vlines(x, *limits, color=colour, alpha=0.3, linewidth=6)
        elif level:
            axes.fill_between(x, *limits, color=colour, alpha=0.15, linewidth=0)

    for group in range(count):
        rows = np.flatnonzero(scene.groups.codes == group)
        colour, marker, dashes = canvas.group_style(group)
        canvas.points(
            axes,
            placed(scene.positions[rows], group),
            scene.first.frame.response[rows],
            colour,
            marker,
        )
        if is_split:
            draw_line(rows, group, colour, marker, dashes)
    if not is_split:
        draw_line(np.arange(len(scene.positions)), (count - 1) / 2, canvas.ink(), "o", "-")
    if scene.x_levels:
        levels = scene.x_levels.levels
        slanted: dict[str, Any] = (
            {"rotation": 35, "ha": "right"} if len(levels) * max(map(len, levels)) > 30 else {}
        )
        axes.set_xticks(range(len(levels)), levels, parse_math=False, **slanted)
        axes.set_xlim(-0.5, len(levels) - 0.5)
    elif kind in ("days", "seconds"):
        axes.xaxis_date(getattr(scene.columns[scene.x], "zone", None))
        axes.tick_params("x", labelrotation=35)
