"""Means and contrasts, each with its interval."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...formulae.errors import RStyleError
from ..inference.means.family import for_intervals
from ..inference.means.result import Quantities
from ..results.columns import Role
from ..results.labelled import label_text
from . import canvas

_MOST_PANELS, _MOST_INTERVALS = 24, 200


def plot_means(means: Quantities, ax: Any) -> Figure:
    """A panel for each group, on one scale. Contrasts get a line at no difference."""
    groups = means.groups
    if len(groups) > _MOST_PANELS or (most := max(map(len, groups))) > _MOST_INTERVALS:
        raise RStyleError(
            f"plot() draws up to {_MOST_PANELS} groups of up to {_MOST_INTERVALS} intervals.",
            "Keep some of the levels with at=.",
        )
    columns = replace(means, shows_intervals=True, shows_tests=False).columns
    numbers = {column.role: np.array(column.values, float) for column in columns}
    text = {name: label_text(value, 4) for name, value in means.labels.items()}
    own = [name for name in text if name not in means.by]
    figure, axes = canvas.panels(len(groups), ax, size=(4.2, max(2.4, 1.2 + 0.24 * most)))
    for rows, each in zip(groups, axes):
        if each is not axes[0]:
            each.sharex(axes[0])
        places, middle = np.arange(len(rows)), numbers[Role.ESTIMATE][rows]
        if means.compared is not None:
            each.axvline(means.null, color=canvas.GREY, linestyle=":")
        each.hlines(places, numbers[Role.LOWER][rows], numbers[Role.UPPER][rows], color=canvas.BLUE)
        each.plot(middle, places, "o", color=canvas.BLUE)
        for place in places[np.isnan(middle)].tolist():
            where = each.get_yaxis_transform()
            each.text(
                0.5,
                place,
                "not estimable",
                transform=where,
                ha="center",
                va="center",
                color=canvas.GREY,
            )
        names = [" ".join(text[name][row] for name in own) for row in rows.tolist()]
        if means.letters:
            marks = (means.letters.marks[row].replace(" ", "") for row in rows.tolist())
            names = [f"{name} ({mark})" if mark else name for name, mark in zip(names, marks)]
        each.set_yticks(places, names, parse_math=False)
        each.set_ylim(len(rows) - 0.5, -0.5)
        title = ", ".join(f"{name} = {text[name][rows[0]]}" for name in means.by)
        canvas.label(each, title, _axis_label(means), " ".join(own).removeprefix("1"))
    return figure


def _axis_label(means: Quantities) -> str:
    subject = means.back.column if means.back else means.subject
    if means.compared is not None:
        subject = f"{'Ratio' if means.back else 'Contrast'}: {subject}"
    adjusted = f", {for_intervals(means.adjust)}" if means.adjusts else ""
    return f"{subject} ({100 * means.level:g}% intervals{adjusted})"
