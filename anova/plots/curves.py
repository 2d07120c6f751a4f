"""Pictures of curve comparisons and screens."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...formulae.errors import RStyleError
from ...formulae.frame import ModelFrame
from ...formulae.number_text import format_number
from ..display.curves import verdict_sentence
from ..models.accessors import residuals
from ..models.capabilities import FittedModel
from ..models.fit import require
from ..screening.comparison import Comparison
from ..screening.screen import Screening
from . import canvas
from .axis import Scale

_MOST_PANELS, _MOST_CHOSEN = 12, 48
_STYLES: Any = (
    (canvas.BLUE, "o", "--"),
    (canvas.RED, "s", "-"),
)  # the simpler model, then the complex


def _frame_of(result: Comparison) -> ModelFrame:
    return require(result.full, FittedModel, "plot").frame


def _draw_curves(axes: Axes, result: Comparison) -> list[Line2D]:
    x = result.x
    scale = Scale.for_curve(x)
    grid = scale.places(x.min(), x.max())
    lines = [
        axes.plot(grid, fit.predict({"x": grid}).to_numpy(), color=colour, linestyle=dashes)[0]
        for fit, (colour, _, dashes) in zip((result.reduced, result.full), _STYLES)
    ]
    canvas.points(axes, x, _frame_of(result).response, canvas.ink())
    canvas.set_x_scale(axes, scale)
    return lines


def _response_name(result: Comparison) -> str:
    label = _frame_of(result).response_label
    return result.y_name if label == "y" else label


def plot_comparison(result: Comparison, ax: Any) -> Figure:
    figure, (top, bottom) = canvas.panels(
        2, ax, size=(6, 2.7), columns=1, sharex=True, height_ratios=(2, 1)
    )
    fits = result.reduced, result.full
    _draw_curves(top, result)
    bottom.axhline(0, color=canvas.GREY, linestyle=":", linewidth=1)
    for fit, (colour, marker, _) in zip(fits, _STYLES):
        canvas.points(bottom, result.x, residuals(fit, "pearson").to_numpy(), colour, marker)
    canvas.set_x_scale(bottom, Scale.for_curve(result.x))
    handles = [Line2D([], [], color=c, marker=m, linestyle=d, markersize=4) for c, m, d in _STYLES]
    canvas.legend(top, handles, [fit.formula for fit in fits], fontsize="small", loc="best")
    evidence = (
        (result.decided_by, result.deciding_p) if result.q_value is None else ("q", result.q_value)
    )
    heading = "" if result.name is None else f"{result.name}: "
    f, p = format_number(result.F, 4), format_number(evidence[1], 4)
    title = f"{heading}F = {f}, {evidence[0]} = {p}"
    canvas.label(
        top, f"{title}\n{verdict_sentence(result.significant)}", y=_response_name(result), width=60
    )
    weighted = _frame_of(result).weights is not None
    canvas.label(bottom, x=result.x_name, y="Weighted\nresiduals" if weighted else "Residuals")
    return figure


def plot_screening(screening: Screening, names: Sequence[Hashable] | None, ax: Any) -> Figure:
    flagged = screening.flagged
    shown = flagged[:_MOST_PANELS] if names is None else names
    if len(shown) > _MOST_CHOSEN:
        raise RStyleError(
            f"plot() draws up to {_MOST_CHOSEN} series at once. Pass fewer in which=."
        )
    results = [screening[name] for name in shown]
    figure, axes = canvas.panels(
        max(len(shown), 1), ax, size=(2.7, 2.3), columns=4 if len(shown) > 6 else 3
    )
    if not results:
        axes[0].text(
            0.5,
            0.5,
            "No series was flagged.",
            ha="center",
            va="center",
            transform=axes[0].transAxes,
        )
        axes[0].set_axis_off()
        return figure
    for result, each in zip(results, axes):
        lines = _draw_curves(each, result)
        canvas.label(each, f"{result.name}\nq = {format_number(result.q_value, 2)}", width=26)
    if ax is None:
        figure.supylabel(_response_name(results[0]), fontsize="medium", parse_math=False)
        figure.supxlabel(results[0].x_name, fontsize="medium", parse_math=False)
        title = (
            f"The strongest {len(shown)} of {len(flagged):,} flagged"
            if names is None and len(flagged) > len(shown)
            else ""
        )
        canvas.legend(
            figure, lines, ["Simpler model", "Complex model"], loc="outside upper center", ncols=2
        )
        figure.legends[0].set_title(title)
    return figure
