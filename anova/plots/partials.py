"""What each predictor adds to a linear fit, as points and lines. Nothing here draws."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...formulae.arrays import Floats
from ...formulae.values import Factor, Numbers, Value
from ..diagnostics.auxiliary import Extension, on_unit_scale
from ..models.linear.fit import LinearModel
from .canvas import along_time


class Against(NamedTuple):
    """What goes along the x axis, on the rows that count. A factor's levels are at 0, 1, 2, ..."""

    name: str
    x: Floats
    levels: tuple[str, ...] = ()
    time: Numbers | None = None

    @classmethod
    def of(cls, name: str, column: Numbers) -> Against:
        time = column if column.unit else None
        return cls(name, along_time(column.values, time), time=time)


def added_variable(fit: LinearModel, column: int) -> tuple[Floats, Floats]:
    """A column and the response, each less what the other columns explain of it.

    Column j of (X'WX)^-1 weights the columns so that only what is j's own is left.
    """
    inverse, kept = fit.solution.r_inverse, fit.solution.kept
    own = inverse[kept.tolist().index(column)]
    weights = np.zeros(len(fit.coefficients))
    weights[kept] = inverse @ own / (own @ own)
    x = fit.model.design.times(weights)[fit.frame.counted]
    return x, fit.residuals[fit.frame.counted] + fit.coefficients[column] * x


def component(fit: LinearModel, label: str) -> Floats:
    """One term's share of the fitted values, about its mean if the model has an intercept."""
    design = fit.model.design
    columns = design.term_columns[[term.label for term in design.terms].index(label)]
    own = np.zeros(design.width)
    own[columns] = fit.estimates.values_or_0[columns]
    share = design.times(own)[fit.frame.counted]
    return share - share.mean() if fit.model.terms.intercept else share


def against(fit: LinearModel, label: str) -> Against:
    """A basis, such as poly(x, 2), goes along x itself, or failing that along its component."""
    value: Value = fit.model.design.values[label].take(fit.frame.counted)
    if isinstance(value, Factor):
        return Against(label, value.codes.astype(float), value.levels)
    if isinstance(value, Numbers):
        return Against.of(label, value)
    if value.values[0].size == 1:
        return Against(label, value.values.ravel())
    nodes = fit.model.terms.variables[label].walk()
    sources = {n.label: fit.frame.columns[n.label] for n in nodes if n.label in fit.frame.columns}
    for name, column in sources.items():
        if len(sources) == 1 and isinstance(column, Numbers):
            return Against.of(name, column.take(fit.frame.counted))
    return Against(f"Component of {label}", component(fit, label))


def curvature(fit: LinearModel, x: Floats) -> float:
    """The p-value of x squared, as one more term. `x` has a value for each row that counts."""
    whole = np.zeros(len(fit.frame))
    whole[fit.frame.counted] = x
    square = on_unit_scale(whole, fit, fit.model.design.has_constant) ** 2
    return Extension(fit, square[:, None]).test([0])[-1]


def parabola(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The least-squares quadratic through some points, or nothing if they have under three x."""
    if len(np.unique(x)) < 3:
        return x[:0], y[:0]
    places = np.linspace(x.min(), x.max(), 100)
    return places, np.asarray(np.polynomial.Polynomial.fit(x, y, 2)(places))
