"""`equations`: a fit written out, with one equation for each group."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import singledispatch

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.options import whole_number
from ...formulae.parser import parse
from ...formulae.syntax import Name, Node
from ...formulae.values import Factor, Numbers, as_labelled
from ..display.blocks import Block, Code, Sentence
from ..display.equations import coefficient_text, linear_combination, time_scale
from ..display.views import View
from ..inference.grid import ReferenceGrid
from ..models.capabilities import HasFittedValues, PredictsFromDesign, refusal
from ..models.fit import AnyFit, require
from ..models.nonlinear.fit import CurveModel
from .expansion import bare, expansion

_MOST_SHOWN, _MOST_DIGITS = 30, 17
_CANCELLATION = 1e-14  # the share of a sum's terms that a calculator may lose


class Equations(View, Mapping[str, str]):
    """The right side of each group's equation, by level. Levels of several factors join by ":".

    Examples
    --------
    >>> from rstyle.anova import equations, lm
    >>> from rstyle.datasets import load_fat
    >>> equations(lm("Percent.Fat ~ Gender + Age", load_fat()))["M"]
    '5.28 + 0.34 * Age'
    """

    def __init__(
        self,
        fit: HasFittedValues,
        groups: list[dict[str, str]],
        sides: list[str],
        table: pd.DataFrame,
    ) -> None:
        self._response, self._groups, self._table = fit.frame.response_label, groups, table
        times = dict(time for node in fit.explanatory for time in _times_in(node, fit))
        self._notes = [time_scale(k, t.kind, t.is_moment, bool(t.zone)) for k, t in times.items()]
        self._sides = dict(zip(table.index, sides))

    def __getitem__(self, level: object) -> str:
        return self._sides[str(level)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._sides)

    def __len__(self) -> int:
        return len(self._sides)

    def to_frame(self) -> pd.DataFrame:
        """Each equation's coefficients, at full precision."""
        return self._table.copy()

    def _lines(self) -> list[Code]:
        leads = [", ".join(f"{k} = {v}" for k, v in group.items()) for group in self._groups]
        return [
            Code(f"{self._response} = {side}", lead=lead and lead + ":  ")
            for lead, side in zip(leads, self._sides.values())
        ]

    def _blocks(self) -> list[Block]:
        return [*self._lines(), *self._notes]

    def as_items(self) -> list[Block]:
        items = [Sentence([line.lead, Code(line.text)], item=True) for line in self._lines()]
        more = f"... and {len(items) - _MOST_SHOWN:,} more, which equations() lists."
        notes = [*([more] if len(items) > _MOST_SHOWN else []), *self._notes]
        return [*items[:_MOST_SHOWN], *(Sentence([note]) for note in notes)]


def _times_in(node: Node, fit: HasFittedValues) -> Iterator[tuple[str, Numbers]]:
    """The dates, times and durations that an expression takes as numbers."""
    value = fit.frame.variables.get(node.label, fit.frame.columns.get(node.label))
    if isinstance(value, Numbers) and value.unit:
        yield node.label, value
    elif not isinstance(value, Factor):
        for child in node.children:
            yield from _times_in(child, fit)


def equations(model: AnyFit, digits: int | None = None) -> Equations:
    """The fitted equation for each combination of factor levels in the data.

    Parameters
    ----------
    model : Fit
    digits : int, optional
        Decimals for each coefficient, or more where that would show fewer significant figures.
        By default 2, or as many as it takes for the equation to give the fitted values to a
        twentieth of the residual standard error.

    Returns
    -------
    Equations
        A mapping from level to equation. It is the same under any contrasts.

    See Also
    --------
    coef, report, plot_fits

    Examples
    --------
    >>> from rstyle.anova import equations, lm
    >>> from rstyle.datasets import load_fat
    >>> equations(lm("Percent.Fat ~ Gender + Age", load_fat()))
    Gender = F:  Percent.Fat = 15.07 + 0.34 * Age
    Gender = M:  Percent.Fat = 5.28 + 0.34 * Age
    """
    given = None if digits is None else whole_number("digits", digits, 1, _MOST_DIGITS)
    return equations_of(require(model, HasFittedValues, "equations"), given)


@singledispatch
def equations_of(fit: HasFittedValues, digits: int | None) -> Equations:
    raise refusal(fit, "a linear model or a curve", "equations")


@equations_of.register
def _of_curve(fit: CurveModel, digits: int | None) -> Equations:
    if digits is None:
        reach = np.max([np.abs(slopes).max(axis=0) for _, slopes in fit.slopes()], axis=0)
        digits = _digits_needed(fit, fit.coefficients[None], reach, least=3) - 1
    table = pd.DataFrame([fit.coefficients], [""], fit.names)
    return Equations(fit, [{}], [_filled_in(fit, digits)], table)


@equations_of.register
def _of_design(fit: PredictsFromDesign, digits: int | None) -> Equations:
    design, terms = fit.model.design, fit.model.terms
    variables = {node.label: fit.frame.variables[node.label] for node in fit.explanatory}
    grid = ReferenceGrid(fit, whole=variables | design.factors)
    codes = {
        label: as_labelled(grid.settings[label]).codes[places]
        for label, places in grid.occupied(list(design.factors)).items()
    }
    shares = design.layout.coding(codes) * fit.estimates.values_or_0
    for centred in (False, True):  # plain powers of a large x can cancel beyond any digits
        names, weights, reach = expansion(fit, centred)
        slopes = shares @ weights
        if (_CANCELLATION * np.abs(slopes) @ reach).max() <= _tolerance(fit):
            break
    digits = digits or _digits_needed(fit, slopes, reach, least=2)
    order = sorted(range(len(names)), key=lambda at: bool(names[at]))  # the constant comes first
    offsets = [(None, bare(terms.variables[label])) for label in terms.offsets]
    sides = [
        linear_combination([*((row[at], names[at]) for at in order if row[at]), *offsets], digits)
        for row in slopes.tolist()
    ]
    groups = [
        {k: f.levels[at] for (k, f), at in zip(design.factors.items(), cell)}
        for cell in zip(*codes.values())
    ] or [{}]
    labels = [":".join(group.values()) for group in groups]
    table = pd.DataFrame(slopes, labels, [name or "(Intercept)" for name in names])
    return Equations(fit, groups, sides, table)


def _tolerance(fit: HasFittedValues) -> float:
    """How far a printed equation may miss a fitted value. A perfect fit gets R's seven digits."""
    most_precise = np.sqrt(np.min(fit.error_variances(None, None)))
    floor = 1e-7 * (np.ptp(fit.frame.response) or np.abs(fit.frame.response).max())
    noise = min(fit.sigma, most_precise)
    return float(noise / 20 if noise > 1e-3 * floor else floor)


def _digits_needed(fit: HasFittedValues, coefficients: Floats, reach: Floats, least: int) -> int:
    """`reach` is the most that each coefficient is multiplied by, in any row."""
    tolerance = _tolerance(fit)
    for digits in range(least, _MOST_DIGITS):
        shown = [[float(coefficient_text(v, digits)) for v in row] for row in coefficients.tolist()]
        if not (np.abs(shown - coefficients) @ reach).max(initial=0) > 0.9 * tolerance:
            return digits
    return _MOST_DIGITS


def _filled_in(fit: CurveModel, digits: int) -> str:
    """A curve's formula with its estimates in place of its parameters."""
    text = fit.tree.operands[1].label
    values = dict(zip(fit.names, fit.coefficients.tolist()))
    places = [node for node in parse(text).walk() if isinstance(node, Name)]
    for node in reversed(places):
        before, after = text[: node.span.start], text[node.span.end :]
        if node.name in values:
            number = coefficient_text(values[node.name], digits + 1)
            if number.startswith("-") and before.endswith(" + ") and not after.startswith("^"):
                before, number = before[:-3] + " - ", number[1:]
            elif number.startswith("-") and (before or after.startswith("^")):
                number = f"({number})"
            text = before + number + after
        elif after.startswith("[") and node.name + "1" in values:
            own = [v for name, v in values.items() if name.removeprefix(node.name).isdigit()]
            text = f"{before}c({', '.join(coefficient_text(v, digits + 1) for v in own)}){after}"
    return text
