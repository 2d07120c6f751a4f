"""Which columns a picture of fits goes along and splits by, and which scales it uses."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats, Ints
from ...formulae.errors import ComparisonError, DataError, RStyleError, listing
from ...formulae.syntax import backticked
from ...formulae.times import in_unit_of
from ...formulae.values import Matrix, Numbers, Value, as_factor, as_floats, as_vector
from ..inference.grid import ReferenceGrid
from ..inference.transformation import Transformation
from ..models.capabilities import HasFittedValues

_MOST_GROUPS = 30
_FEW_VALUES = 6  # a number with more values than this is shown at three typical ones
_TYPICAL = (0.1, 0.5, 0.9)


class Scene:
    """What the panels of one figure share. The fits may be of different rows."""

    def __init__(
        self, fits: Sequence[HasFittedValues], x: str | None, by: str | None, original_scale: bool
    ) -> None:
        self.grids = {fit: ReferenceGrid(fit) for fit in fits}
        self.scales = {
            fit: Transformation.of(fit)
            if original_scale
            else Transformation(fit.frame.response_label)
            for fit in fits
        }
        if len(responses := dict.fromkeys(scale.column for scale in self.scales.values())) > 1:
            raise ComparisonError(
                f"The fits have different responses, {listing(responses)}, which cannot share an "
                "axis.",
                "Draw each on its own.",
            )
        self.response = next(iter(responses))
        fullest_first = sorted(self.grids.values(), key=lambda grid: -len(grid.data))
        self._known = {k: v for grid in reversed(fullest_first) for k, v in grid.data.items()}
        if any(isinstance(value, Matrix) for value in self._known.values()):
            raise DataError("plot_fits() cannot draw a model with a matrix among its columns.")
        names = list(dict.fromkeys(name for grid in fullest_first for name in grid.data))
        covariates = [
            k for k in names if any(k in g.data and k not in g.groups for g in fullest_first)
        ]
        factors = [name for name in names if name not in covariates]
        varied = [k for k in covariates if len(pd.unique(as_floats(self._known[k]))) > 2]
        by = None if by is None else self._label("by", by)
        free = (name for name in (*varied, *covariates, *factors) if name != by)
        x = next(free, None) if x is None else self._label("x", x)
        if x is None:
            raise RStyleError("The models have no predictor to plot against.", "Name one with x=.")
        if x == by:
            raise RStyleError(f"x= and by= both name {x}.", "Name two different columns.")
        indicators = [name for name in covariates if name not in varied]
        self.x: str = x
        self.by = by or next((name for name in (*factors, *indicators) if name != x), None)
        self.columns = {
            fit: {name: self._column(fit, name) for name in (x, self.by) if name} for fit in fits
        }
        self.x_sample = self.columns[fits[0]][x]
        is_number = isinstance(self.x_sample, Numbers) and self.x_sample.kind != "logical"
        self.x_levels = () if is_number and x not in factors else self._levels(x)
        self.typical = self._typical_values() if self.by and self.by not in factors else None
        self.groups: tuple[str, ...] = ("",)
        if self.by:
            self.groups = (
                self._levels(self.by) if self.typical is None else as_factor(self.typical).levels
            )

    def _label(self, option: str, name: object) -> str:
        if not isinstance(name, str) or not name:
            raise RStyleError(f"{option} must be the name of a column: got {name!r}.")
        return name if name in self._known else backticked(name)

    def _column(self, fit: HasFittedValues, label: str) -> Value:
        """A column on the rows that count in a fit: from a fit that has it, or from the data."""
        frame = fit.frame
        for other in (fit, *self.grids):
            theirs = other.frame
            has_it = label in theirs.columns and theirs.index.equals(frame.index)
            if has_it and np.array_equal(theirs.response, frame.response):
                return theirs.columns[label].take(frame.counted)
        return as_vector(fit.origin.on_fit_rows(label, frame, label)).take(frame.counted)

    def _levels(self, name: str) -> tuple[str, ...]:
        each = (as_factor(columns[name]).used_levels() for columns in self.columns.values())
        levels = tuple(
            dict.fromkeys(k for used in sorted(each, key=len, reverse=True) for k in used)
        )
        if len(levels) > _MOST_GROUPS:
            raise DataError(
                f"{name} has {len(levels):,} levels, and a picture can show {_MOST_GROUPS}.",
                "Name other columns with x= and by=.",
            )
        return levels

    def _typical_values(self) -> Numbers | None:
        """For a `by` that is a measurement, its 10th, 50th and 90th percentiles, rounded."""
        by = max((columns[str(self.by)] for columns in self.columns.values()), key=len)
        if not isinstance(by, Numbers) or len(pd.unique(by.values)) <= _FEW_VALUES:
            return None
        values = np.nanquantile(by.values, _TYPICAL, method="nearest")
        if not by.unit:
            spread = np.ptp(values) or np.nanstd(by.values)
            values = values.round(1 - int(np.floor(np.log10(spread))))
        return in_unit_of(by, np.unique(values))

    def positions(self, fit: HasFittedValues) -> Floats:
        """Where each of a fit's rows stands along the axis."""
        x = self.columns[fit][self.x]
        if self.x_levels:
            return (
                as_factor(x)
                .with_levels(self.x_levels)
                .lookup(np.arange(len(self.x_levels), dtype=float))
            )
        return as_floats(x)

    def group_of(self, fit: HasFittedValues) -> Ints:
        """Each row's group: its level of `by`, or the nearest typical value. -1 if it has none."""
        if not self.by:
            return np.zeros(len(self.columns[fit][self.x]), np.intp)
        by = self.columns[fit][self.by]
        if self.typical is None:
            return as_factor(by).with_levels(self.groups).codes
        nearest = np.abs(as_floats(by)[:, None] - self.typical.values).argmin(axis=1)
        return np.where(by.missing(), -1, nearest)
