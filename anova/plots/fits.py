"""Fitted lines and curves over the data, with a panel for each model or one for all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...formulae.arrays import Floats, Mask
from ...formulae.values import Numbers
from ..models.capabilities import HasFittedValues
from ..models.prediction import Interval
from . import canvas
from .axis import Scale
from .differences import names_by_difference
from .scene import Scene
from .tracing import Line, Tracing


class FitsFigure:
    def __init__(
        self, fits: Sequence[HasFittedValues], scene: Scene, bands: Interval, level: float
    ) -> None:
        self.fits, self.scene = fits, scene
        self.tracings = [Tracing(scene, fit) for fit in fits]
        x = scene.x_sample
        self.time = x if isinstance(x, Numbers) and x.unit and not scene.x_levels else None
        self.scale = Scale()
        if not self.time and any(each.is_continuous and each.is_curved for each in self.tracings):
            self.scale = Scale.for_curve(np.concatenate([each.x for each in self.tracings]))
        self.heights = [each.heights() for each in self.tracings]
        self.lines = [each.lines(self.scale, bands, level) for each in self.tracings]
        self.band_note = [] if bands == "none" else [f"{100 * level:g}% {bands} bands"]
        if any(each.assumes_weight for each in self.tracings):
            self.band_note.append("(for a row of median weight)")

    def side_by_side(self, ax: Any) -> Figure:
        size = (3.7, 3.6) if len(self.fits) > 1 else (5.6, 4)
        figure, axes = canvas.panels(len(self.fits), ax, size, sharex=True, sharey=True)
        names = names_by_difference(self.fits)
        for at, (tracing, each) in enumerate(zip(self.tracings, axes)):
            self._points(each, at, np.ones(len(tracing.x), bool))
            for line in self.lines[at]:
                style = (
                    (canvas.ink(), "o", "-")
                    if line.group is None
                    else canvas.group_style(line.group)
                )
                self._line(each, line, *style)
            formula, spec = tracing.fit.formula, each.get_subplotspec()
            title = [names[at]] if formula in names[at] else [formula, names[at]]
            is_first = ax is not None or not spec or spec.is_first_col()
            self._finish(each, [*title, *tracing.notes(), *self.band_note], is_first)
        self._legend(
            figure if ax is None else axes[-1], self._group_keys(lines=True), self.scene.by
        )
        return figure

    def overlaid(self, ax: Any) -> Figure:
        figure, (axes,) = canvas.panels(1, ax, (7.4, 4.2))
        keys, by = self._group_keys(lines=False), self.scene.by
        for at, (name, (in_all, is_new)) in enumerate(
            zip(names_by_difference(self.fits), self._sharing())
        ):
            own, marker, dashes = canvas.group_style(at)
            self._points(axes, at, in_all & is_new, None if by else canvas.GREY)
            self._points(axes, at, ~in_all & is_new, None if by else own, hollow=True)
            for line in self.lines[at]:
                colour = canvas.ink() if line.group is None else canvas.group_style(line.group)[0]
                self._line(axes, line, colour if by else own, marker, dashes)
            name = "\n".join([name, *self.tracings[at].notes()])
            keys[name] = Line2D([], [], color=canvas.ink() if by else own, linestyle=dashes)
        formulas = {fit.formula for fit in self.fits}
        self._finish(axes, [*(formulas if len(formulas) == 1 else ()), *self.band_note], True)
        self._legend(figure if ax is None else axes, keys, by)
        return figure

    def _sharing(self) -> list[tuple[Mask, Mask]]:
        """For each fit's points: whether every fit has them, and whether no earlier fit does."""
        size = max(np.nanmax(np.abs(y), initial=0) for y in self.heights) or 1
        points = [
            pd.MultiIndex.from_arrays([each.x, np.round(y / size, 9), each.group])
            for each, y in zip(self.tracings, self.heights)
        ]
        found = [np.array([own.isin(other) for other in points]) for own in points]
        return [
            (has.sum(axis=0) == len(has), has[:at].sum(axis=0) == 0) for at, has in enumerate(found)
        ]

    def _placed(self, x: Floats, group: int | None) -> Floats:
        count = len(self.scene.groups)
        if self.scene.x_levels and group is not None:  # groups stand a little apart at each level
            return x + 0.3 * (group - (count - 1) / 2) / count
        return canvas.along_time(x, self.time)

    def _points(
        self, axes: Axes, at: int, shown: Mask, colour: Any = None, hollow: bool = False
    ) -> None:
        tracing = self.tracings[at]
        for group in np.unique(tracing.group[shown]).tolist():
            rows = shown & (tracing.group == group)
            own, marker, _ = canvas.group_style(group) if group >= 0 else (canvas.GREY, "x", "")
            x = self._placed(tracing.x[rows], group)
            canvas.points(axes, x, self.heights[at][rows], colour or own, marker, hollow)

    def _line(self, axes: Axes, line: Line, colour: Any, marker: str, dashes: str) -> None:
        x = self._placed(line.x, line.group)
        axes.plot(
            x,
            line.y,
            color=colour,
            linestyle=dashes,
            marker="" if line.is_continuous else marker,
            markerfacecolor="none",
            markersize=9,
        )
        if line.limits and line.is_continuous:
            axes.fill_between(x, *line.limits, color=colour, alpha=0.15, linewidth=0)
        elif line.limits:
            axes.vlines(x, *line.limits, color=colour, alpha=0.3, linewidth=6)

    def _finish(self, axes: Axes, title: list[str], with_response: bool) -> None:
        scene, x = self.scene, self.scene.x.strip("`")
        if levels := scene.x_levels:
            canvas.name_levels(axes, levels)
        x = canvas.mark_time(axes, x, self.time)
        canvas.set_x_scale(axes, self.scale)
        y = scene.response.strip("`") if with_response else ""
        canvas.label(axes, "\n".join(title), x, y, width=36 if len(self.fits) > 1 else 56)

    def _group_keys(self, lines: bool) -> dict[str, Line2D]:
        styles = map(canvas.group_style, range(len(self.scene.groups) if self.scene.by else 0))
        return {
            name: Line2D([], [], color=c, marker=m, linestyle=d if lines else "", markersize=5)
            for name, (c, m, d) in zip(self.scene.groups, styles)
        }

    def _legend(self, owner: Figure | Axes, keys: dict[str, Line2D], title: str | None) -> None:
        if keys:
            canvas.legend(
                owner,
                list(keys.values()),
                list(keys),
                (title or "").strip("`"),
                loc="outside right center" if isinstance(owner, Figure) else "best",
                ncols=1 + len(keys) // 15,
            )
