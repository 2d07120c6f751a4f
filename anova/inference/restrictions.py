"""A linear hypothesis, as equations or as a matrix, read into rows and their right sides."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ...formulae.arrays import Floats
from ...formulae.caller import Caller
from ...formulae.errors import FormulaError, RStyleError, plural, quoted
from ...formulae.frame import training_evaluator
from ...formulae.labels import is_default, lined_up
from ...formulae.syntax import Brackets, Chain, Name, Node, Number, Unary
from ...formulae.values import as_floats
from ..models.capabilities import Parametric
from .coefficient_code import no_coefficient, read_sides

Hypothesis: TypeAlias = (
    "str | Sequence[str] | Sequence[float] | Sequence[Sequence[float]] | Floats | pd.DataFrame"
    " | pd.Series[Any] | pd.Index[Any]"
)


def read_restrictions(given: Any, rhs: Any, fit: Parametric) -> tuple[Floats, Floats]:
    texts = list(given) if pd.api.types.is_list_like(given) else [given]
    is_text = not isinstance(given, pd.DataFrame | dict) and all(isinstance(t, str) for t in texts)
    if not texts:
        raise RStyleError('There is no hypothesis to test. Give one, such as "x = 0".')
    if not is_text:
        rows = _matrix(given, fit)
        labels = given.index if isinstance(given, pd.DataFrame) else None
        return rows, _right_sides(lined_up(rhs, labels, "rhs", "the hypothesis"), len(rows))
    if rhs is not None:
        raise RStyleError('rhs goes with a matrix. Write it into the equation, as in "x = 2".')
    table = np.array([row for text in texts for row in _equations(text, fit)])
    return table[:, :-1], 0 - table[:, -1]


def _equations(text: str, fit: Parametric) -> list[Floats]:
    """The weight of each coefficient and then a constant, which add up to 0. "a = b = 0" is two."""
    reader = _Reader(text, fit)
    with np.errstate(all="ignore"):
        sides = [reader.linear(side) for side in read_sides(text, reader.names, fit)]
        rows = list(-np.diff(sides, axis=0)) or sides
    if not np.isfinite(rows).all():
        raise FormulaError(f'"{text}" has a number that is infinite or undefined.')
    return rows


class _Reader:
    def __init__(self, text: str, fit: Parametric) -> None:
        self.text = text
        self.names = list(fit.estimates.names)

    def linear(self, node: Node) -> Floats:
        row: Floats = np.zeros(len(self.names) + 1)
        match node:
            case Number():
                row[-1] = node.value
            case Name() if node.name in self.names:
                if self.names.count(node.name) > 1:
                    raise FormulaError(
                        f'Several coefficients are named "{node.name}".', "Use a matrix instead."
                    )
                row[self.names.index(node.name)] = 1
            case Brackets() | Unary(operator="+"):
                return self.linear(node.inner)
            case Unary(operator="-"):
                return -self.linear(node.inner)
            case Chain() if set(node.operators) <= {*"+-*/"}:
                row = self.linear(node.operands[0])
                for operator, operand in node.steps():
                    row = self._combined(row, operator, self.linear(operand))
            case Chain() if set(node.operators) & {"<", ">", "<=", ">=", "!="}:
                raise FormulaError(f'"{self.text}" is not an equation.', 'Write it with "=".')
            case _ if any(name.name in self.names for name in node.names):
                raise self._nonlinear()
            case _:
                numbers = as_floats(training_evaluator(None, Caller()).evaluate(node))
                row[-1] = numbers.item() if numbers.size == 1 else np.nan
        return row

    def _combined(self, left: Floats, operator: str, right: Floats) -> Floats:
        if operator in "+-":
            return left + right if operator == "+" else left - right
        if not right[:-1].any():
            return np.asarray(left * right[-1] if operator == "*" else left / right[-1])
        if operator == "/" or left[:-1].any():
            raise self._nonlinear()
        return np.asarray(left[-1] * right)

    def _nonlinear(self) -> FormulaError:
        return FormulaError(
            f'"{self.text}" is not linear in the coefficients.',
            "deltaMethod(m, expression, rhs=) tests any function of them.",
        )


def _matrix(given: Any, fit: Parametric) -> Floats:
    """Labelled weights are matched by label, and a coefficient that they leave out gets 0."""
    names = list(fit.estimates.names)
    if isinstance(given, pd.Series | dict):
        given = pd.Series(given).to_frame().T
    rows = np.atleast_2d(_numbers(given, "hypothesis must be equations, or a matrix of numbers"))
    if isinstance(given, pd.DataFrame) and not is_default(given.columns) and list(given) != names:
        placed = np.zeros((len(rows), len(names)))
        for label, column in zip(given.columns, rows.T):
            if label not in names:
                raise no_coefficient(str(label), names, fit)
            placed[:, names.index(label)] += column
        return placed
    if rows.ndim > 2 or rows.shape[1] != len(names):
        raise RStyleError(
            f"The hypothesis has {plural(rows.shape[-1], 'column')}, but the model has "
            f"{plural(len(names), 'coefficient')}: {quoted(names)}."
        )
    return rows


def _right_sides(rhs: object, count: int) -> Floats:
    right = _numbers(0 if rhs is None else rhs, "rhs must be numbers")
    if right.ndim and right.size != count:
        raise RStyleError(
            f"rhs needs {plural(count, 'number')}, one for each row: got {right.size}."
        )
    return np.resize(right, count)


def _numbers(given: Any, requirement: str) -> Floats:
    try:
        numbers = np.asarray(given, float)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    if not numbers.size or not np.isfinite(numbers).all():
        raise RStyleError(f"{requirement}, with none missing: got {given!r}.")
    return numbers
