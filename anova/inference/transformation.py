"""A response such as log(y + 1), and the way back from it to y."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from ...formulae.arrays import Floats
from ...formulae.evaluate import r_name
from ...formulae.functions import FUNCTIONS
from ...formulae.records import record
from ...formulae.syntax import Brackets, Call, Chain, Node, Unary
from ...formulae.values import Numbers
from ..models.capabilities import FittedModel


class Step(NamedTuple):
    """How to undo one operation, and the slope of doing so. Both take the operation's result."""

    undo: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    log_base: float | None = None


def _logarithm(base: float) -> Step:
    return Step(lambda v: base**v, lambda v: np.log(base) * base**v, base)


def _linear(scale: float, shift: float = 0) -> Step:
    return Step(lambda v: (v - shift) / scale, lambda v: np.full(np.shape(v), 1 / scale))


def _power(exponent: float) -> Step:
    """A power of a positive number is positive, so any other result stands for 0 or infinity."""
    root = 1 / exponent
    return Step(lambda v: np.maximum(v, 0) ** root, lambda v: root * np.maximum(v, 0) ** (root - 1))


_FUNCTIONS = {
    **dict.fromkeys(("I", "identity"), ()),
    "log": (_logarithm(np.e),),
    "log2": (_logarithm(2),),
    "log10": (_logarithm(10),),
    "log1p": (_logarithm(np.e), _linear(1, 1)),
    "sqrt": (_power(0.5),),
    "exp": (Step(np.log, np.reciprocal),),
    "qlogis": (Step(special.expit, lambda v: special.expit(v) * special.expit(-v)),),
    "asin": (Step(lambda v: np.sin(np.clip(v, -np.pi / 2, np.pi / 2)), np.cos),),
}


@record
class Transformation:
    """The response as a function of one column. With no steps, it is that column."""

    column: str
    steps: tuple[Step, ...] = ()  # outermost first

    @classmethod
    def of(cls, fit: FittedModel, partly: bool = False) -> Transformation:
        """A response that cannot be undone, such as abs(y) or y/x, counts as its own column.

        With `partly`, log(y/x) is undone as far as y/x.
        """
        node = fit.tree.operands[0]
        steps: list[Step] = []
        while node.label not in fit.frame.columns:
            if (peeled := _peel(node, fit)) is None:
                return cls(node.label, tuple(steps)) if partly else cls(fit.frame.response_label)
            node = peeled[0]
            steps += peeled[1]
        found, column = cls(node.label, tuple(steps)), fit.frame.columns[node.label]
        # The data have the last word: a square cannot be undone where y is negative.
        if isinstance(column, Numbers) and not column.unit:
            slack = 1e-9 * np.abs(column.values).max()
            if np.allclose(found.undo(fit.frame.response), column.values, 1e-6, slack):
                return found
        return cls(fit.frame.response_label)

    @property
    def log_base(self) -> float | None:
        """The base, if the response is just a logarithm, so that its differences are ratios."""
        return self.steps[0].log_base if len(self.steps) == 1 else None

    @np.errstate(all="ignore")
    def undo(self, values: Floats) -> Floats:
        for step in self.steps:
            values = step.undo(values)
        return values

    @np.errstate(all="ignore")
    def slope(self, values: Floats) -> Floats:
        """The slope of `undo`, by which the delta method scales a standard error."""
        slope = np.ones(np.shape(values))
        for step in self.steps:
            slope, values = slope * step.slope(values), step.undo(values)
        return slope

    def undo_limits(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """A falling function, such as 1/y, swaps the ends of an interval."""
        ends = self.undo(lower), self.undo(upper)
        return np.minimum(*ends), np.maximum(*ends)


def _peel(node: Node, fit: FittedModel) -> tuple[Node, tuple[Step, ...]] | None:
    """The part of an expression that holds the column, and the steps that lead back to it."""

    def constant(part: Node) -> float | None:
        value = fit.frame.as_new_data().evaluate(part)
        return float(value.values[0]) if isinstance(value, Numbers) and len(value) == 1 else None

    match node:
        case Brackets() | Unary(operator="+"):
            return node.inner, ()
        case Unary(operator="-"):
            return node.inner, (_linear(-1),)
        case Call() if r_name(node.function) == "log" and len(node.arguments) == 2:
            bound = FUNCTIONS["log"].match(node)[0]
            base = constant(bound["base"]) if "base" in bound else np.e
            return (bound["x"], (_logarithm(base),)) if base else None
        case Call(arguments=(inner,)):
            steps = _FUNCTIONS.get(r_name(node.function).removeprefix("np."))
            return None if steps is None else (inner, steps)
        case Chain():
            left = node.operands[0]
            if len(node.operands) > 2:
                left = Chain(node.span, node.operands[:-1], node.operators[:-1])
            right, operator = node.operands[-1], node.operators[-1]
            if (number := constant(right)) is not None:
                return (left, steps) if (steps := _after(operator, number)) else None
            if (number := constant(left)) is not None:
                return (right, steps) if (steps := _before(operator, number)) else None
    return None


def _after(operator: str, number: float) -> tuple[Step, ...]:
    """Undoes `y <operator> number`."""
    if operator in "+-":
        return (_linear(1, number if operator == "+" else -number),)
    if not number or operator not in "*/^":
        return ()
    return (
        _power(number) if operator == "^" else _linear(number ** (1 if operator == "*" else -1)),
    )


def _before(operator: str, number: float) -> tuple[Step, ...]:
    """Undoes `number <operator> y`."""
    if operator == "-":
        return (_linear(-1, number),)
    if operator == "/":
        return (_linear(number), _power(-1)) if number else ()
    return _after(operator, number) if operator in "+*" else ()
