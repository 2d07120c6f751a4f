"""Naming points in a scatter plot, so that the names cover neither each other nor the data."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product

import numpy as np
from matplotlib.axes import Axes

from ...formulae.arrays import Floats
from ...formulae.inputs import Labels
from . import canvas

# In points. The panel's true size is not known until the figure is laid out, so it is underrated.
_WIDTH, _HEIGHT = 195, 125
_LETTER, _LINE = 5.2, 12.5
_MARGIN = 18
_LIFTS = (0, 7, -7, 13, -13, 20, -20, 27, -27, 34, -34, 41, -41)


def name_extremes(
    axes: Axes, x: Floats, y: Floats, extremeness: Floats, labels: Labels, count: int
) -> None:
    if not count:
        return
    known = np.flatnonzero(np.isfinite(x + y + extremeness))
    least = np.sort(extremeness[known])[-count:].min(initial=np.inf)
    rows = known[extremeness[known] >= least]
    rows = rows[np.argsort(-extremeness[rows], kind="stable")[:count]]
    shown = np.concatenate([rows, known[canvas.visible(x[known], y[known])]])
    if len(x) > canvas.MANY_POINTS:  # among so many, each is drawn too faintly to be picked out
        canvas.points(axes, x[rows], y[rows])
    if len(rows):
        _name_points(
            axes, x[shown], y[shown], {at: str(labels[row]) for at, row in enumerate(rows)}
        )


def _name_points(axes: Axes, x: Floats, y: Floats, names: Mapping[int, str]) -> None:
    """Try each name on both sides of its point and at several heights, and take the clearest."""
    across, up = (
        size * (v - np.nanmin(v)) / (np.nanmax(v) - np.nanmin(v) or 1)
        for v, size in ((x, _WIDTH), (y, _HEIGHT))
    )
    taken: list[tuple[float, float, float]] = []  # left, right and height
    for row, name in names.items():
        text = name if len(name) <= 24 else name[:21] + "..."
        options = []
        for lift, side in product(_LIFTS, (1, -1)):
            near = across[row] + 5 * side
            left, right = sorted((near, near + side * _LETTER * len(text)))
            height = up[row] + lift
            covered = (across > left - 3) & (across < right + 3) & (np.abs(up - height) < 7)
            clashes = sum(
                left < b + 3 and right > a - 3 and abs(height - h) < _LINE for a, b, h in taken
            )
            outside = left < -_MARGIN or right > _WIDTH + _MARGIN or not -5 < height < _HEIGHT + 10
            cost = 100 * (clashes + outside) + 3 * min(covered.sum(), 5) + abs(lift) / 10
            options.append((cost, side, lift, (left, right, height)))
        _, side, lift, box = min(options, key=lambda option: option[0])
        taken.append(box)
        leader = {
            "arrowstyle": "-",
            "color": canvas.GREY,
            "linewidth": 0.6,
            "shrinkA": 0,
            "relpos": (side < 0, 0.5),
        }
        axes.annotate(
            text,
            (x[row], y[row]),
            (5 * side, lift),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            fontsize="small",
            parse_math=False,
            arrowprops=leader if lift else None,
        )
