"""`equations`: a fit written out, with one equation for each group."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import singledispatch

import pandas as pd

from ...formulae.layout import Product
from ...formulae.options import whole_number
from ...formulae.parser import parse
from ...formulae.syntax import Call, Chain, Name, Node, Unary
from ...formulae.values import Matrix, as_labelled
from ..display.blocks import Block, Code, Sentence
from ..display.equations import coefficient_text, linear_combination
from ..display.views import View
from ..inference.grid import ReferenceGrid
from ..models.capabilities import HasDesign, Parametric, refusal
from ..models.fit import AnyFit, require
from ..models.nonlinear.fit import CurveModel

_MOST_SHOWN = 30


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
        self, response: str, groups: list[dict[str, str]], sides: list[str], table: pd.DataFrame
    ) -> None:
        self._response, self._groups, self._table = response, groups, table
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
        return [*self._lines()]

    def as_items(self) -> list[Block]:
        items = [Sentence([line.lead, Code(line.text)], item=True) for line in self._lines()]
        more = f"... and {len(items) - _MOST_SHOWN:,} more, which equations() lists."
        return [*items[:_MOST_SHOWN], *([Sentence([more])] if len(items) > _MOST_SHOWN else [])]


def equations(model: AnyFit, digits: int = 2) -> Equations:
    """The fitted equation for each combination of factor levels in the data.

    Parameters
    ----------
    model : Fit
    digits : int
        Decimals for each coefficient, or more where that would show fewer significant figures.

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
    return equations_of(
        require(model, Parametric, "equations"), whole_number("digits", digits, 1, 15)
    )


@singledispatch
def equations_of(fit: Parametric, digits: int) -> Equations:
    raise refusal(fit, "a linear model or a curve", "equations")


@equations_of.register
def _of_curve(fit: CurveModel, digits: int) -> Equations:
    table = pd.DataFrame([fit.coefficients], [""], fit.names)
    return Equations(fit.frame.response_label, [{}], [_filled_in(fit, digits)], table)


@equations_of.register
def _of_design(fit: HasDesign, digits: int) -> Equations:
    design, response = fit.model.design, fit.frame.response_label
    variables = {node.label: fit.frame.variables[node.label] for node in fit.explanatory}
    grid = ReferenceGrid(fit, whole=variables | design.factors)
    codes = {
        label: as_labelled(grid.settings[label]).codes[places]
        for label, places in grid.occupied(list(design.factors)).items()
    }
    cells = list(zip(*codes.values())) or [()]
    shares = design.layout.coding(codes) * fit.estimates.values_or_0
    expansions = pd.DataFrame([_expanded(product, fit) for product in design.products]).fillna(0)
    slopes = shares @ expansions.to_numpy(float)[design.product_of]
    names = list(expansions.columns)
    order = sorted(range(len(names)), key=lambda at: bool(names[at]))  # the constant comes first
    offsets = [(None, _bare(fit.model.terms.variables[label])) for label in fit.model.terms.offsets]
    sides = [
        linear_combination([*((row[at], names[at]) for at in order if row[at]), *offsets], digits)
        for row in slopes
    ]
    groups = [
        {k: f.levels[at] for (k, f), at in zip(design.factors.items(), cell)} for cell in cells
    ]
    labels = [":".join(group.values()) for group in groups]
    return Equations(
        response,
        groups,
        sides,
        pd.DataFrame(slopes, labels, [name or "(Intercept)" for name in names]),
    )


def _bare(node: Node) -> str:
    """`I(x^2)` is written x^2, and `I(x - 1)` is written (x - 1)."""
    if not (isinstance(node, Call) and node.function in ("I", "offset")):
        return node.label
    inner = node.arguments[0]
    is_loose = isinstance(inner, Unary) or (isinstance(inner, Chain) and inner.operators != ("^",))
    return f"({inner.label})" if is_loose else inner.label


def _expanded(product: Product, fit: HasDesign) -> dict[str, float]:
    """A product of numeric columns, as multiples of things that a reader can compute."""
    order, total = fit.model.terms.predictors, {"": 1.0}
    for label, column in sorted(product, key=lambda piece: order.index(piece[0])):
        total = {
            " * ".join(filter(None, (name, other))): share * weight
            for name, share in total.items()
            for other, weight in _written_out(label, column, fit).items()
        }
    return total


def _written_out(label: str, column: int, fit: HasDesign) -> dict[str, float]:
    """One numeric column. A column of poly() is turned into plain powers."""
    node, value = fit.model.terms.variables[label], fit.model.design.values[label]
    if not isinstance(value, Matrix):
        return {_bare(node): 1}
    if isinstance(node, Call) and node.function == "poly" and value.names[0] == "1":
        x = (
            node.arguments[0].label
            if isinstance(node.arguments[0], Name | Call)
            else f"({node.arguments[0].label})"
        )
        powers = ["", x, *(f"{x}^{power}" for power in range(2, column + 2))]
        recurrence = fit.frame.memory.states[label].get("0")
        return dict(zip(powers, recurrence.in_powers()[column])) if recurrence else {powers[-1]: 1}
    return {f"{label}[, {column + 1}]" if len(value.names) > 1 else label: 1}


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
