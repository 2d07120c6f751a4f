"""From a tree to a value: once on the training data, and again on new data.

The first evaluation leaves a `Memory` of all that it learnt, and the second replays it, so that
`mean(x)` or `poly(x, 2)` means the same in a prediction as it did in the fit.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from .arrays import Ints
from .columns import to_value
from .conditions import check_comparison, refuse_unquoted_date
from .errors import DataError, FormulaError, RStyleError, quoted
from .functions import FUNCTIONS, State
from .functions.factors import learnt_factor
from .functions.registry import Context, Reach
from .inputs import Labels
from .labels import lined_up, match_labels
from .operators import ARITHMETIC, COMPARISONS, apply_binary, apply_unary, positions
from .precision import whole_numbers
from .stray_text import check_not_measurement
from .syntax import Brackets, Call, Chain, Field, Index, Keyword, Name, Node, Number, String, Unary
from .user_functions import UserFunction
from .values import Factor, Matrix, Numbers, Value, read_number, scalar, text

_KEYWORDS = {
    "TRUE": scalar(1, "logical"),
    "FALSE": scalar(0, "logical"),
    "NA": scalar(np.nan, "logical"),
    "NaN": scalar(np.nan),
    "Inf": scalar(np.inf),
    "NULL": Numbers(np.empty(0)),
}
_R_PACKAGES = ("base::", "stats::", "splines::")
_TAKES_TEXT = {"factor", "as.factor", "ordered", "as.ordered", "C", "interaction", "relevel"}
_TAKES_TEXT |= {"as.Date", "as.logical", "reorder"}


class Derived(NamedTuple):
    """A column such as `diff(x)` or `rank(x)`, in which a row's value depends on other rows."""

    value: Value
    sources: dict[str, Value]


@dataclass
class Memory:
    """What a fit learnt from its training data, by the label of each expression."""

    constants: dict[str, Value] = field(default_factory=dict)  # all that is not one value per row
    states: dict[str, State] = field(default_factory=dict)
    columns: dict[str, Value] = field(default_factory=dict)  # each column's type, with no rows
    functions: dict[str, UserFunction] = field(default_factory=dict)
    labels: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of constants that have any
    derived: dict[str, Derived] = field(default_factory=dict)
    first_number: int = 1  # of new rows that have no labels


def column_name(node: Node) -> str | None:
    """The column that `x`, `frame$x`, `frame["x"]` or patsy's `Q("x")` names."""
    match node:
        case Name() | Field():
            return node.name
        case (
            Index(inner=Name(), index=String(value=name))
            | Call(function="Q", arguments=(String(value=name),))
        ):
            return name
    return None


def r_name(function: str) -> str:
    """`splines::ns` is `ns`."""
    return function.partition("::")[2] if function.startswith(_R_PACKAGES) else function


class Evaluator(ABC):
    """The part of evaluation that training and prediction share."""

    def __init__(self, memory: Memory, rows: int | None, index: Labels | None) -> None:
        self.memory = memory
        self.rows = rows
        self.index = index
        self.columns: dict[str, Value] = {}  # the columns read so far, by label

    def evaluate(self, node: Node) -> Value:
        if node.label in self.memory.constants:
            return self.memory.constants[node.label]
        if node.label in self.columns:
            return self.columns[node.label]
        try:
            return self.compute(node)
        except RStyleError as error:
            raise error.at(node.span.underlined()) from error.__cause__

    def compute(self, node: Node) -> Value:
        if (name := column_name(node)) is not None:
            return self.variable(node, name)
        match node:
            case Number():
                return scalar(node.value) if node.digits is None else whole_numbers([node.digits])
            case String():
                return text([node.value])
            case Keyword():
                return _KEYWORDS[node.word]
            case Brackets():
                return self.evaluate(node.inner)
            case Unary():
                return apply_unary(node.operator, self.operand(node.inner, True))
            case Index(of_columns=True):
                return self.remember(node, self.pick_columns(node), "row")
            case Index():
                value = self.pick(node)
                return self.remember(node, value, "column" if self.varies(node.inner) else "row")
            case Call():
                if node.function == "as.Date" and node.arguments:
                    refuse_unquoted_date(node.arguments[0])
                function = FUNCTIONS.get(r_name(node.function))
                return self.remember(node, self.call(node), function.reach if function else "row")
        assert isinstance(node, Chain)
        if node.operators[0] in ("&", "|") and any(
            isinstance(n, Number | String) for n in node.operands
        ):
            raise FormulaError(
                f"Each side of {node.operators[0]} must be a whole condition, not just a value.",
                "Write x == 1 | x == 2, or x %in% c(1, 2).",
            )
        numeric = node.operators[0] in ARITHMETIC or node.operators[0] in COMPARISONS
        numeric = numeric and not any(isinstance(n, String) for n in node.operands)
        value = self.operand(node.operands[0], numeric)
        for operator, operand in node.steps():
            other = self.operand(operand, numeric)
            if operator in COMPARISONS or operator == "%in%":
                check_comparison(node.operands[0], value, operand, other)
            value = apply_binary(operator, value, other)
        return value

    def operand(self, node: Node, numeric: bool) -> Value:
        value = self.evaluate(node)
        if numeric and isinstance(value, Factor):
            check_not_measurement(value, node.label, self.index)
        return value

    def varies(self, node: Node) -> bool:
        """Whether an expression that has been evaluated has a value for each row of the data."""
        if node.label in self.columns:
            return True
        return node.label not in self.memory.constants and any(map(self.varies, node.children))

    def labels_for(self, length: int) -> Labels | None:
        """The labels of a column of this length."""
        return self.index if length == self.rows else None

    def read(self, column: object, name: str) -> Value:
        """A vector as a value. If the rows have no labels, the first Series lends them its own."""
        if isinstance(column, pd.Series | pd.DataFrame) and len(column) > 1:
            if self.index is None and self.rows in (None, len(column)):
                self.index = column.index
            column = lined_up(column, self.labels_for(len(column)), name)
        return to_value(column, name)

    def pick(self, node: Index) -> Value:
        value = self.evaluate(node.inner)
        return value.take(self.picked_rows(node, len(value)))

    def picked_rows(self, node: Index, length: int) -> Ints:
        index, labels = self.evaluate(node.index), self.memory.labels.get(node.inner.label)
        if isinstance(index, Factor):
            if index.missing().any():
                raise DataError(f"{node.index.label} is missing in some rows.", "Drop those first.")
            if labels is not None:
                return _places_by_label(index, labels, node)
            state = self.memory.states.setdefault(node.label, {})
            index = Numbers(learnt_factor(index, state).codes + 1.0)
        elif (
            labels is not None
            and _are_other_numbers(labels)
            and getattr(index, "kind", "") != "logical"
        ):
            raise DataError(
                f"{node.inner.label} is labelled with numbers, so {node.index.label} could mean "
                "labels or positions.",
                f"For labels, write {node.inner.label}[factor({node.index.label})]. For positions, "
                "counted from 1, drop its labels with .to_numpy().",
            )
        rows = positions(index, length)
        if (rows < 0).any():
            raise DataError("The condition is missing for some rows.", "Wrap it in which().")
        return rows

    def pick_columns(self, node: Index) -> Value:
        matrix, index = self.evaluate(node.inner), self.evaluate(node.index)
        if not isinstance(matrix, Matrix):
            raise FormulaError(f"{node.inner.label} has no columns to pick from.")
        count = len(matrix.names)
        if isinstance(index, Factor):
            places = _places_by_label(index, matrix.names, node)
        elif not (np.abs(index.values) <= count).all() or not len(
            places := positions(index, count)
        ):
            raise FormulaError(f"The columns of {node.inner.label} are numbered from 1 to {count}.")
        if len(places) == 1:
            return Numbers(matrix.values[:, places[0]])
        return Matrix(matrix.values[:, places], tuple(matrix.names[at] for at in places))

    def call(self, node: Call) -> Value:
        state = self.memory.states.setdefault(node.label, {})
        if function := FUNCTIONS.get(r_name(node.function)):
            try:
                value: Value = function(Context(node, self.evaluate, self.memory.labels), state)
            except DataError:
                if node.function not in _TAKES_TEXT and node.arguments:
                    self.operand(node.arguments[0], True)  # a stray cell is the likelier cause
                raise
            if node.function == "c" and all(node.keywords) and len(value) == len(node.keywords):
                self.memory.labels[node.label] = tuple(map(str, node.keywords))
            return value
        own = self.user_function(node.function)
        return self.apply(own, node, [self.evaluate(a) for a in node.arguments], state)

    @abstractmethod
    def variable(self, node: Node, name: str) -> Value: ...

    @abstractmethod
    def user_function(self, name: str) -> UserFunction: ...

    @abstractmethod
    def apply(
        self, function: UserFunction, node: Call, arguments: list[Value], state: State
    ) -> Value: ...

    def remember(self, node: Node, value: Value, reach: Reach) -> Value:
        return value


def _places_by_label(index: Factor, labels: tuple[str, ...], node: Index) -> Ints:
    wanted = index.with_levels(index.used_levels())
    cure = f"Its labels are {quoted(labels)}."
    given, asked = pd.Index(labels), pd.Index(wanted.levels)
    places = match_labels(given, asked, node.inner.label, node.index.label, cure)
    return wanted.codes.astype(np.intp) if places is None else places[wanted.codes]


def _are_other_numbers(labels: tuple[str, ...]) -> bool:
    numbers = np.array([read_number(label) for label in labels])
    return not np.isnan(numbers).any() and not np.array_equal(numbers, np.arange(len(labels)) + 1)
