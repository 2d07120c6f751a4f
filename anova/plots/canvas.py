"""What all the figures share: panels, colours and markers, and labels that stay plain text."""

from __future__ import annotations

import math
import sys
import textwrap
from collections.abc import Sequence
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...formulae.arrays import Floats, Rows
from ...formulae.clock import SECONDS_PER_DAY
from ...formulae.errors import RStyleError, plural
from ...formulae.values import Numbers
from .axis import Scale

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#666666")
BLUE, RED = COLOURS[:2]
GREY = "#808080"
_MARKERS = "osD^vPX*"
_DASHES = ("-", "--", "-.", ":")
MANY_POINTS, _THINNED_FROM = 5_000, 20_000
_SPOTS, _IN_A_SPOT = 150, 3  # along each axis; and the most points drawn in one


def group_style(group: int) -> tuple[str, str, Any]:
    """A colour, a marker and a line style, so that groups differ in more than colour."""
    return (
        COLOURS[group % len(COLOURS)],
        _MARKERS[group % len(_MARKERS)],
        _DASHES[group % len(_DASHES)],
    )


def ink() -> Any:
    return plt.rcParams["text.color"]


def panels(
    count: int,
    ax: Any,
    size: tuple[float, float] = (4.2, 3.4),
    columns: int | None = None,
    **options: Any,
) -> tuple[Figure, list[Axes]]:
    """A new figure with this many panels, or the axes that the user gave."""
    if ax is not None:
        axes = list(np.ravel(ax))
        if len(axes) < count or not all(isinstance(each, Axes) for each in axes):
            raise RStyleError(
                f"This figure has {plural(count, 'panel')}, so ax= needs that many axes."
            )
        figure = axes[0].figure.figure
    else:
        columns = min(count, columns or (2 if count == 4 else 3))
        rows = math.ceil(count / columns)
        width = max(size[0] * columns, 5.2)
        figure, grid = plt.subplots(
            rows,
            columns,
            figsize=(width, size[1] * rows),
            layout="constrained",
            squeeze=False,
            **options,
        )
        figure.set_layout_engine("constrained", h_pad=0.08, w_pad=0.08)
        axes = list(grid.flat)
        for at, spare in enumerate(axes[count:], count):
            spare.remove()
            axes[at - columns].tick_params(labelbottom=True)
        for each in axes:
            each.spines[["top", "right"]].set_visible(False)
    if "inline" in plt.get_backend() and (shell := _shell()):
        figure._ipython_display_ = partial(_leave_to_pyplot, figure, shell.execution_count)
    return figure, axes[:count]


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _leave_to_pyplot(figure: Figure, cell: int) -> None:
    """A notebook shows a cell's result, and then every open figure. Once is enough."""
    shell = _shell()
    # The kernel's hook holds a message only while it shows a result, not during display().
    is_result = getattr(shell.displayhook, "msg", None) and shell.execution_count == cell
    if not (is_result and plt.isinteractive() and plt.fignum_exists(figure.number)):
        raise NotImplementedError  # which tells IPython to show it in the usual way


def wrapped(text: str, width: int) -> str:
    lines = (
        textwrap.fill(line, width, max_lines=3, placeholder=" ...") for line in text.split("\n")
    )
    return "\n".join(lines)


def label(axes: Axes, title: str = "", x: str = "", y: str = "", width: int = 42) -> None:
    axes.set_title(wrapped(title, width), fontsize="medium", parse_math=False)
    axes.set_xlabel(wrapped(x, width), parse_math=False)
    axes.set_ylabel(wrapped(y, width - 8), parse_math=False)


def heading(figure: Figure, text: str) -> None:
    figure.suptitle(wrapped(text, int(10 * figure.get_figwidth())), parse_math=False)


def visible(x: Floats, y: Floats) -> Rows:
    """Picks the points worth drawing. Where one spot has more than a few, the rest add nothing."""
    if len(x) <= _THINNED_FROM:
        return slice(None)

    def spots(values: Floats) -> Floats:
        low, high = np.nanmin(values), np.nanmax(values)
        return np.nan_to_num(np.floor((values - low) * (_SPOTS / (high - low or 1))))

    across = spots(x)
    if np.nanmin(x) >= 0 and (x > 0).any():  # the axis may be logarithmic
        across = across + spots(np.log(np.fmax(x, x[x > 0].min())))
    spot = (across * (_SPOTS + 1) + spots(y)).astype(np.intp)
    rows, kept = np.arange(len(x)), np.zeros((_IN_A_SPOT, spot.max() + 1), np.intp) - 1
    for layer, some in zip(kept, np.array_split(rows, _IN_A_SPOT)):
        layer[spot[some]] = some
    return kept[kept >= 0]


def points(
    axes: Axes, x: Floats, y: Floats, colour: Any = BLUE, marker: str = "o", hollow: bool = False
) -> None:
    many = len(x) > MANY_POINTS
    size, alpha = (3, 0.3) if many else (22, 0.75)
    paint: dict[str, Any] = {"color": colour, "linewidths": float(marker == "x")}
    if hollow and marker != "x":
        paint = {"facecolors": "none", "edgecolors": colour, "linewidths": 1}
    shown = visible(x, y)
    axes.scatter(x[shown], y[shown], size, marker=marker, alpha=alpha, rasterized=many, **paint)


def name_levels(axes: Axes, levels: Sequence[str]) -> None:
    """Label the places 0, 1, 2, ... along the x axis."""
    is_crowded = len(levels) * max(map(len, levels)) > 30
    slanted: dict[str, Any] = {"rotation": 35, "ha": "right"} if is_crowded else {}
    axes.set_xticks(range(len(levels)), levels, parse_math=False, **slanted)
    axes.set_xlim(-0.5, len(levels) - 0.5)


def along_time(x: Floats, time: Numbers | None) -> Floats:
    """matplotlib counts every moment in days."""
    return x / SECONDS_PER_DAY if time and time.kind == "seconds" else x


def mark_time(axes: Axes, name: str, time: Numbers | None) -> str:
    """Puts dates along the x axis, and returns its name, with the unit of a duration."""
    if time and time.is_moment:
        axes.xaxis_date(time.zone or "UTC")
        axes.tick_params("x", labelrotation=35)
    elif time:
        return f"{name} ({time.kind.removesuffix(' long')})"
    return name


def set_x_scale(axes: Axes, scale: Scale) -> None:
    if scale.has_zero:  # 0 stands a decade to the left of the lowest power of ten in the data
        first = 10.0 ** math.floor(math.log10(scale.smallest))
        axes.set_xscale("symlog", linthresh=first, linscale=0.9)
        axes.set_xlim(left=-first / 4)
    elif scale.smallest:
        axes.set_xscale("log")


def legend(
    owner: Figure | Axes,
    handles: Sequence[Any],
    names: Sequence[str],
    title: str = "",
    **options: Any,
) -> None:
    # Names are set afterwards, because matplotlib drops one that starts with an underscore.
    box = owner.legend(
        handles, ["-"] * len(names), title=wrapped(title, 20), **{"frameon": False, **options}
    )
    for text, name in zip(box.get_texts(), names):
        text.set(text=wrapped(name, 44), parse_math=False)
    box.get_title().set_parse_math(False)
