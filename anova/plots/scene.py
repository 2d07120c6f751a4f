"""Which columns a picture of fits goes along and splits by, and the rows to predict for it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...formulae.arrays import Floats, Ints
from ...formulae.caller import Caller
from ...formulae.errors import DataError, RStyleError
from ...formulae.frame import NewData, training_evaluator
from ...formulae.parser import parse
from ...formulae.syntax import Node, backticked
from ...formulae.values import Factor, Matrix, Numbers, Value, as_factor, as_floats, as_vector
from ..models.fit import Fit
from ..models.linear.fit import LinearFit
from ..models.observations import match_observations

_MOST_GROUPS = 30


def _variables_of(fit: Fit) -> list[Node]:
    if isinstance(fit, LinearFit):
        terms = fit.model.terms
        return [terms.variables[label] for label in (*terms.predictors, *terms.offsets)]
    return [fit.tree.operands[1]]


def columns_used(fit: Fit) -> list[str]:
    nodes = (inner for node in _variables_of(fit) for inner in node.walk())
    return list(dict.fromkeys(node.label for node in nodes if node.label in fit.frame.columns))


def grouping_columns(fit: Fit) -> set[str]:
    """Columns that a fit can be asked about only at the values that it has seen."""
    found = {
        name
        for name in columns_used(fit)
        if getattr(fit.frame.columns[name], "kind", "") in ("text", "factor", "ordered", "logical")
    }
    if isinstance(fit, LinearFit):
        for label, factor in fit.model.design.factors.items():
            for node in fit.model.terms.variables[label].walk():
                column = fit.frame.columns.get(node.label)
                if isinstance(column, Numbers) and len(np.unique(column.values)) <= len(
                    factor.levels
                ):
                    found.add(node.label)
    return found


class Scene:
    """The columns of several fits to the same rows, in the first fit's row order."""

    def __init__(self, fits: Sequence[Fit], x: str | None, by: str | None) -> None:
        self.first = fits[0]
        self.columns: dict[str, Value] = {}
        for at, fit in sorted(enumerate(fits), key=lambda pair: -pair[1].rank):
            order = match_observations(self.first, fit, (1, at + 1), same_weights=False)
            for name in columns_used(fit):
                value = fit.frame.columns[name]
                self.columns.setdefault(name, value if order is None else value.take(order))
        if any(isinstance(value, Matrix) for value in self.columns.values()):
            raise DataError("plot_fits() cannot draw a model with a matrix among its columns.")
        covariates = [
            n
            for n in self.columns
            if any(n in columns_used(f) and n not in grouping_columns(f) for f in fits)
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
            frame = self.first.frame
            source = self.first.origin.source_now(None, frame, check_given=False)
            value = as_vector(
                training_evaluator(source.data, source.caller or Caller()).evaluate(parse(label))
            )
            self.columns[label] = value if frame.rows is None else value.take(frame.rows)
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

    def held(self, fit: Fit) -> dict[str, Numbers | Factor]:
        """The columns that are not drawn, each at its mean or its commonest level."""
        held: dict[str, Numbers | Factor] = {}
        for name in columns_used(fit):
            if name not in (self.x, self.by):
                value = as_vector(fit.frame.columns[name])
                if isinstance(value, Numbers) and name not in grouping_columns(fit):
                    held[name] = replace(
                        value, values=value.values.mean(keepdims=True), kind="double"
                    )
                else:
                    codes = as_factor(value).codes
                    held[name] = value.take(
                        np.flatnonzero(codes == np.bincount(codes).argmax())[:1]
                    )
        return held

    def line(self, fit: Fit, rows: Ints) -> tuple[Floats, NewData]:
        """Places along the x axis for a group of rows, and the new data that they stand for."""
        x = self.columns[self.x]
        if self.x_is_factor or self.x in grouping_columns(fit):
            places, firsts = np.unique(self.positions[rows], return_index=True)
            along = x.take(rows[firsts])
        else:
            places = np.linspace(
                np.nanmin(self.positions[rows]), np.nanmax(self.positions[rows]), 200
            )
            along = Numbers(
                places, x.kind if isinstance(x, Numbers) and x.kind != "integer" else "double"
            )
        same = np.zeros(len(places), np.intp)
        columns: dict[str, Value] = {
            name: value.take(same) for name, value in self.held(fit).items()
        }
        if self.by:
            columns[self.by] = self.columns[self.by].take(rows[same])
        columns[self.x] = along
        return places, NewData.of_columns(columns, len(places), fit.frame.memory)
