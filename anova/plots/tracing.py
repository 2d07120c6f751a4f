"""The points and the lines of one fit in a picture. Nothing here draws.

A line must describe the points beside it. So where it holds other variables fixed, each point is
adjusted to the same values: it is the line at the point's x, plus the point's own residual.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...formulae.arrays import Floats, Ints
from ...formulae.errors import listing
from ...formulae.frame import NewData
from ...formulae.parser import parse
from ...formulae.rows import read_weights
from ...formulae.times import in_unit_of
from ...formulae.values import Numbers, Value, as_floats, as_labelled
from ..models.capabilities import HasFittedValues
from ..models.prediction import Interval, limits_of
from .axis import Scale
from .companions import as_function_of
from .scene import Scene


class Line(NamedTuple):
    group: int | None  # None if the fit is the same for every group
    x: Floats
    y: Floats
    limits: tuple[Floats, Floats] | None
    is_continuous: bool


class Tracing:
    def __init__(self, scene: Scene, fit: HasFittedValues) -> None:
        self.scene, self.fit, self.grid = scene, fit, scene.grids[fit]
        self.x, self.group = scene.positions(fit), scene.group_of(fit)
        self.is_split = scene.by in self.grid.data
        self.is_continuous = not scene.x_levels and scene.x not in self.grid.groups
        others = [name for name in self.grid.data if name not in (scene.x, scene.by)]
        self.companions = {
            name: function
            for name in others
            if self.is_continuous and scene.x in self.grid.data and name not in self.grid.groups
            if (function := as_function_of(self.x, as_floats(self.grid.data[name])))
        }
        self.held = {
            name: self.grid.typical(name) for name in others if name not in self.companions
        }
        self.assumes_weight = False  # whether a band had to choose the weight of a new row
        self.is_adjusted = bool(self.held) or (self.is_split and scene.typical is not None)

    @property
    def is_curved(self) -> bool:
        """Whether the line can bend along x."""
        x, nodes = self.scene.x, self.fit.explanatory
        inside_another = any(x != n.label and x in (part.label for part in n.walk()) for n in nodes)
        return inside_another or bool(self.companions or self.scene.scales[self.fit].steps)

    def heights(self) -> Floats:
        """The response of each row, adjusted if need be."""
        fit, counted = self.fit, self.fit.frame.counted
        y = fit.frame.response[counted]
        if self.is_adjusted:
            own = {k: value for k, value in self.grid.data.items() if k not in self.held}
            own |= self._by_of(np.arange(len(y)))
            y = fit.predicted(self.grid.new_data(own, len(y))) + fit.residuals[counted]
        return self.scene.scales[fit].undo(y)

    def _by_of(self, rows: Ints) -> dict[str, Value]:
        by, typical = self.scene.by, self.scene.typical
        if not (by and self.is_split):
            return {}
        return {
            by: self.grid.data[by].take(rows) if typical is None else typical.take(self.group[rows])
        }

    def lines(self, scale: Scale, bands: Interval, level: float) -> list[Line]:
        known = ~np.isnan(self.x)
        groups = np.unique(self.group).tolist() if self.is_split else [None]
        lines, back = [], self.scene.scales[self.fit]
        for group in groups:
            rows = np.flatnonzero(known if group is None else known & (self.group == group))
            if len(rows):
                x, new = self._along(rows, scale)
                means = self.fit.predicted_with_errors(new)
                limits = None
                if bands != "none":
                    weights = self._weights(new) if bands == "prediction" else None
                    limits = back.undo_limits(
                        *limits_of(self.fit, new, means, bands, level, weights)
                    )
                lines.append(Line(group, x, back.undo(means.values), limits, self.is_continuous))
        return lines

    def _weights(self, new: NewData) -> Floats | None:
        """The weights along a line: the fit's own code for them, or else their median."""
        code, frame = self.fit.origin.weights, self.fit.frame
        if frame.weights is None:
            return None
        if isinstance(code, str) and all(
            n.label in new.columns or n.label not in frame.memory.columns for n in parse(code).names
        ):
            return read_weights(code, new).values
        self.assumes_weight = True
        return np.full(len(new), np.median(frame.weights[frame.counted]))

    def _along(self, rows: Ints, scale: Scale) -> tuple[Floats, NewData]:
        """Places along the x axis for some rows, and the new data that those places stand for."""
        name, x = self.scene.x, self.scene.columns[self.fit][self.scene.x]
        if self.is_continuous and isinstance(x, Numbers):
            places = scale.places(self.x[rows].min(), self.x[rows].max())
            given: dict[str, Value] = {name: in_unit_of(x, places)}
            given |= {
                k: in_unit_of(self.grid.data[k], f(places)) for k, f in self.companions.items()
            }
        else:
            places, firsts = np.unique(self.x[rows], return_index=True)
            given = {name: x.take(rows[firsts])}
        given |= self._by_of(rows[np.zeros(len(places), np.intp)])
        return places, self.grid.new_data(given, len(places))

    def notes(self) -> list[str]:
        """What a reader must be told about the points and the line."""
        held = [f"{name} = {_shown(value)}" for name, value in self.held.items()]
        if self.is_split and self.scene.typical is not None:
            held.append(f"the nearest {self.scene.by} shown")
        notes = [f"at {', '.join(held)}", "(points adjusted to match)"] if held else []
        if self.companions:
            notes.append(f"with {listing(self.companions)} following {self.scene.x}")
        return notes


def _shown(value: Value) -> str:
    if isinstance(value, Numbers) and value.kind == "double":
        return f"{value.values[0]:.4g}"
    return str(as_labelled(value).labels()[0])
