"""R's six diagnostic panels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...formulae.arrays import Floats
from ...formulae.errors import RStyleError
from ..inference.classical.groups import Groups
from ..models.capabilities import HasFittedValues
from ..models.least_squares import LeastSquares
from . import canvas
from .coordinates import Residuals, cook_contour, normal_scores, quartile_line
from .lowess import lowess
from .naming import name_extremes

_COOK_LEVELS = (0.5, 1.0)
_MOST_BARS, _MOST_NAMED = 2000, 24
STANDARDIZED = "Standardized residuals"


def plot_diagnostics(
    fit: HasFittedValues, which: Sequence[int] | None, id_n: int, ax: Any
) -> Figure:
    count = 6 if isinstance(fit, LeastSquares) else 3
    which = [number for number in (1, 2, 3, 5) if number <= count] if which is None else which
    if not which or not set(which) <= set(range(1, count + 1)):
        raise RStyleError(f"which must hold panel numbers from 1 to {count}: got {which!r}.")
    fit.require_residuals()
    figure, axes = canvas.panels(len(which), ax)
    draw = Panels(fit, id_n)
    drawings = (
        draw.residuals,
        draw.normal,
        draw.spread,
        draw.cook,
        draw.leverage,
        draw.cook_leverage,
    )
    for number, each in zip(which, axes):
        each.margins(0.09)
        drawings[int(number) - 1](each)
    if ax is None:
        canvas.heading(figure, fit.formula)
    return figure


class Panels:
    def __init__(self, fit: HasFittedValues, id_n: int) -> None:
        self.rows, self.id_n = Residuals.of(fit), id_n
        self.factors = {k: v.take(fit.frame.counted) for k, v in fit.factors.items()}
        self.labels, self.fitted, self.raw, self.standard, hat, distance = self.rows
        if isinstance(fit, LeastSquares) and hat is not None and distance is not None:
            self.rank, self.hat, self.distance = fit.rank, hat, distance

    def scatter(
        self, axes: Axes, x: Floats, y: Floats, extremeness: Floats, smooth: bool = True
    ) -> None:
        canvas.points(axes, x, y)
        if smooth:
            axes.plot(*lowess(x, y), color=canvas.RED, linewidth=1.3)
        self.name_extremes(axes, x, y, extremeness)

    def name_extremes(self, axes: Axes, x: Floats, y: Floats, extremeness: Floats) -> None:
        name_extremes(axes, x, y, extremeness, self.labels, self.id_n)

    def residuals(self, axes: Axes) -> None:
        axes.axhline(0, color=canvas.GREY, linestyle=":", linewidth=1)
        self.scatter(axes, self.fitted, self.raw, np.abs(self.raw))
        canvas.label(axes, "Residuals vs Fitted", "Fitted values", "Residuals")

    def normal(self, axes: Axes) -> None:
        self.scatter(
            axes, normal_scores(self.standard), self.standard, np.abs(self.standard), smooth=False
        )
        lower, upper = quartile_line(self.standard)
        axes.axline(lower, upper, color=canvas.GREY, linestyle=":", linewidth=1)
        canvas.label(axes, "Normal Q-Q", "Theoretical quantiles", STANDARDIZED)

    def spread(self, axes: Axes) -> None:
        size = self.rows.spread
        self.scatter(axes, self.fitted, size, size)
        axes.set_ylim(bottom=0)
        canvas.label(axes, "Scale-Location", "Fitted values", f"√|{STANDARDIZED}|")

    def cook(self, axes: Axes) -> None:
        number = np.arange(1.0, len(self.distance) + 1)
        step = 1 + len(number) // _MOST_BARS  # closer bars would merge, so the tallest stands in
        tallest = np.fmax.reduceat(self.distance, np.arange(0, len(number), step))
        axes.vlines(number[::step], 0, tallest, color=canvas.BLUE, linewidth=1.2)
        self.name_extremes(axes, number, self.distance, self.distance)
        axes.set_ylim(bottom=0)
        axes.locator_params("x", nbins=5)
        canvas.label(axes, "Cook's distance", "Observation number", "Cook's distance")

    def leverage(self, axes: Axes) -> None:
        axes.axhline(0, color=canvas.GREY, linestyle=":", linewidth=1)
        if np.nanmax(self.hat) - np.nanmin(self.hat) < 1e-10:  # as in a balanced experiment
            self.cells(axes)
            return
        self.scatter(axes, self.hat, self.standard, self.distance)
        low, high = axes.get_ylim()
        axes.set(xlim=(0, axes.get_xlim()[1]), ylim=(low - 0.14 * (high - low), high))
        hat = np.linspace(1e-3, 1, 200) * min(axes.get_xlim()[1], 0.999)
        handles = []
        for level, dashes in zip(_COOK_LEVELS, ("--", "-.")):
            contour = cook_contour(level, hat, self.rank)
            style: dict[str, Any] = {"color": canvas.GREY, "linestyle": dashes, "linewidth": 1}
            axes.plot(hat, contour, hat, -contour, **style)
            handles.append(Line2D([], [], **style))
        names = ["Cook's distance 0.5", "1"]
        canvas.legend(
            axes,
            handles,
            names,
            loc="lower left",
            fontsize="small",
            ncols=2,
            borderaxespad=0.2,
            columnspacing=1,
            frameon=True,
            edgecolor="none",
            framealpha=1,
        )
        canvas.label(axes, "Residuals vs Leverage", "Leverage", STANDARDIZED)

    def cells(self, axes: Axes) -> None:
        """With no leverage to go along, the residuals go by the combinations of levels."""
        factors = list(self.factors.values())
        while True:  # the last factors give way, until the names can be read
            groups = Groups.crossing(self.fitted, factors, "", "")
            if len(groups.levels) <= _MOST_NAMED or len(factors) == 1:
                break
            factors.pop()
        self.scatter(axes, groups.codes.astype(float), self.standard, self.distance, smooth=False)
        if len(groups.levels) <= _MOST_NAMED:
            canvas.name_levels(axes, groups.levels)
        name = ":".join(list(self.factors)[: len(factors)])
        canvas.label(axes, "Constant Leverage: Residuals vs Levels", name, STANDARDIZED)

    def cook_leverage(self, axes: Axes) -> None:
        odds = self.hat / (1 - self.hat)
        self.scatter(axes, odds, self.distance, self.distance)
        right, top = axes.get_xlim()[1], axes.get_ylim()[1] * 1.08
        axes.set(xlim=(0, right), ylim=(0, top))
        # Rows with the same standardized residual lie on one line through the origin.
        for size in np.arange(1, min(np.ceil(np.nanmax(np.abs(self.standard))), 4) + 1):
            slope = size**2 / self.rank
            end = min(right, top / slope)
            axes.plot([0, end], [0, slope * end], color=canvas.GREY, linestyle="--", linewidth=0.8)
            axes.annotate(
                f"{size:g}",
                (end, slope * end),
                (2, 0),
                textcoords="offset points",
                va="center",
                color=canvas.GREY,
                fontsize="small",
                annotation_clip=False,
            )
        canvas.label(
            axes, "Cook's distance vs Leverage", "Leverage h, as h/(1 - h)", "Cook's distance"
        )
