"""Which columns a picture of fits goes along and splits by, and the rows to predict for it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...formulae.arrays import Floats, Ints
from ...formulae.errors import DataError, RStyleError
from ...formulae.frame import NewData
from ...formulae.syntax import backticked
from ...formulae.times import in_unit_of
from ...formulae.values import Factor, Matrix, Value, as_factor, as_floats, as_vector
from ..inference.grid import ReferenceGrid
from ..models.capabilities import FittedModel
from ..models.observations import match_observations

_MOST_GROUPS = 30


class Scene:
    """The columns of several fits to the same rows, in the first fit's row order."""

    def __init__(self, fits: Sequence[FittedModel], x: str | None, by: str | None) -> None:
        self.first, self.grids = fits[0], {fit: ReferenceGrid(fit) for fit in fits}
        self.columns: dict[str, Value] = {}
        for at, fit in sorted(enumerate(fits), key=lambda pair: -len(self.grids[pair[1]].settings)):
            order = match_observations(self.first, fit, (1, at + 1), same_weights=False)
            for name in self.grids[fit].settings:
                value = fit.frame.columns[name]
                self.columns.setdefault(name, value if order is None else value.take(order))
        if any(isinstance(value, Matrix) for value in self.columns.values()):
            raise DataError("plot_fits() cannot draw a model with a matrix among its columns.")
        covariates = [
            n
            for n in self.columns
            if any(n in grid.settings and n not in grid.groups for grid in self.grids.values())
        ]
        factors = [name for name in self.columns if name not in covariates]
        by = by and self._column(by)
        varied = [
            name for name in covariates if len(np.unique(as_floats(self.columns[name])[:1000])) > 2
        ]
        x = (
            self._column(x)
            if x
            else next((n for n in (*varied, *covariates, *factors) if n != by), None)
        )
        if x is None:
            raise RStyleError(
                "The models have no predictor to plot against. Name a column with x=."
            )
        self.x: str = x
        indicators = [name for name in covariates if name not in varied]
        self.by = by or next((name for name in (*factors, *indicators) if name != x), None)
        self.x_is_factor = x in factors or isinstance(self.columns[x], Factor)
        self.groups = (
            self._levels(self.by)
            if self.by
            else Factor(np.zeros(len(self.first.frame), np.intp), ("",))
        )
        self.x_levels = self._levels(x) if self.x_is_factor else None
        self.positions: Floats = (
            self.x_levels.codes.astype(float) if self.x_levels else as_floats(self.columns[x])
        )

    def _column(self, name: str) -> str:
        """A column's label. One that no model uses is fetched from the data."""
        label = name if name in self.columns else backticked(name)
        if label not in self.columns:
            self.columns[label] = as_vector(
                self.first.origin.on_fit_rows(label, self.first.frame, name)
            )
        return label

    def _levels(self, name: str) -> Factor:
        factor = as_factor(self.columns[name])
        factor = factor.with_levels(factor.used_levels())
        if len(factor.levels) > _MOST_GROUPS:
            raise DataError(
                f"{name} has {len(factor.levels):,} levels, and a picture can show {_MOST_GROUPS}. "
                "Name other columns with x= and by=."
            )
        return factor

    def held(self, fit: FittedModel) -> dict[str, Value]:
        """The columns that are not drawn, each at its mean or its commonest level."""
        grid = self.grids[fit]
        return {k: grid.typical(k) for k in grid.settings if k not in (self.x, self.by)}

    def line(self, fit: FittedModel, rows: Ints) -> tuple[Floats, NewData]:
        """Places along the x axis for a group of rows, and the new data that they stand for."""
        x = self.columns[self.x]
        if self.x_is_factor or self.x in self.grids[fit].groups:
            places, firsts = np.unique(self.positions[rows], return_index=True)
            along = x.take(rows[firsts])
        else:
            places = np.linspace(
                np.nanmin(self.positions[rows]), np.nanmax(self.positions[rows]), 200
            )
            along = in_unit_of(x, places)
        given = {self.x: along}
        if self.by and self.by != self.x:
            given[self.by] = self.columns[self.by].take(rows[np.zeros(len(places), np.intp)])
        return places, self.grids[fit].new_data(given, len(places))
