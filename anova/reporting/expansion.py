"""A design's numeric columns, written as things that a reader can compute."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...formulae.arrays import Floats
from ...formulae.evaluate import r_name
from ...formulae.functions import FUNCTIONS
from ...formulae.number_text import format_number
from ...formulae.syntax import Brackets, Call, Chain, Name, Node, Unary
from ...formulae.values import Matrix, as_floats
from ..models.capabilities import HasDesign


class Piece(NamedTuple):
    """A multiple of something, and the largest size that the something has in the data."""

    weight: float
    reach: float


def expansion(fit: HasDesign, centred: bool) -> tuple[list[str], Floats, Floats]:
    """Names such as "x^2 * z", each design column's multiple of each, and the reach of each.

    With `centred`, poly() is written in powers of x less a round number near its mean.
    """
    order, design = fit.model.terms.predictors, fit.model.design
    expanded = []
    for product in design.products:
        total = {"": Piece(1, 1)}
        for label, column in sorted(product, key=lambda piece: order.index(piece[0])):
            total = {
                " * ".join(filter(None, (name, other))): Piece(
                    a.weight * b.weight, a.reach * b.reach
                )
                for name, a in total.items()
                for other, b in _written_out(label, column, fit, centred).items()
            }
        expanded.append(total)
    reach = {name: piece.reach for total in expanded for name, piece in total.items()}
    weights = np.array([[t[name].weight if name in t else 0 for name in reach] for t in expanded])
    shape = len(expanded), len(reach)
    return list(reach), weights.reshape(shape)[design.product_of], np.array(list(reach.values()))


def bare(node: Node) -> str:
    """`I(x^2)` is written x^2, and `I(x - 1)` is written (x - 1)."""
    if not (isinstance(node, Call) and r_name(node.function) in ("I", "offset")):
        return f"({node.label})" if isinstance(node, Unary | Chain) else node.label
    inner = node.arguments[0]
    return inner.label if isinstance(inner, Chain) and inner.operators == ("^",) else bare(inner)


def _written_out(label: str, column: int, fit: HasDesign, centred: bool) -> dict[str, Piece]:
    """One numeric column. A column of poly() is turned into plain powers."""
    node, value = fit.model.terms.variables[label], fit.model.design.values[label]
    if not isinstance(value, Matrix):
        return {bare(node): Piece(1, np.abs(as_floats(value)).max())}
    is_poly = isinstance(node, Call) and r_name(node.function) in ("poly", "polym")
    if not (isinstance(node, Call) and is_poly and value.names[0] == "1"):
        name = f"{label}[, {column + 1}]" if len(value.names) > 1 else label
        return {name: Piece(1, np.abs(value.values[:, column]).max())}
    inner = FUNCTIONS["poly"].match(node)[0]["x"]
    x = inner.label if isinstance(inner, Name | Call | Brackets) else f"({inner.label})"
    values, weights = value.values[:, 0], np.eye(column + 2)[-1]
    if recurrence := fit.frame.memory.states[label].get("0"):
        constant, slope = recurrence._replace(centre=0).in_powers()[0, :2]
        values = (values - constant) / slope + recurrence.centre
        if centred:
            shift = round(recurrence.centre, 1 - int(np.floor(np.log10(np.ptp(values) or 1))))
            recurrence, values = (
                recurrence._replace(centre=recurrence.centre - shift),
                values - shift,
            )
            x = f"({x} {'-' if shift > 0 else '+'} {format_number(abs(shift), 15)})"
        weights = recurrence.in_powers()[column]
    powers = ["", x, *(f"{x}^{power}" for power in range(2, column + 2))]
    largest = np.abs(values).max()
    return {
        name: Piece(weight, largest**power)
        for power, (name, weight) in enumerate(zip(powers, weights))
        if weight
    }
