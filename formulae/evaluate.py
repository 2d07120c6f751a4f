"""From a tree to a value: once on the training data, and again on new data.

The first evaluation leaves a `Memory` of all that it learnt, and the second replays it, so that
`mean(x)` or `poly(x, 2)` means the same in a prediction as it did in the fit.
"""

from __future__ import annotations

import builtins
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from .caller import Caller
from .columns import Table, is_table, to_value
from .errors import DataError, FormulaError, RStyleError, listing, suggestion
from .functions import FUNCTIONS, State
from .functions.registry import Context
from .labels import lined_up
from .operators import ARITHMETIC, COMPARISONS, apply_binary, apply_unary, positions, read_dates
from .stray_text import check_not_measurement
from .syntax import Brackets, Call, Chain, Field, Index, Keyword, Name, Node, Number, String, Unary
from .user_functions import UserFunction, apply_to_new_rows, apply_to_training_rows
from .values import (
    SECONDS_PER_DAY,
    Factor,
    Numbers,
    Value,
    as_labelled,
    match_levels,
    scalar,
    text,
)

CONSTANTS = {
    "pi": scalar(np.pi),
    "np.pi": scalar(np.pi),
    "T": scalar(1, "logical"),
    "F": scalar(0, "logical"),
}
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


@dataclass
class Memory:
    """What a fit learnt from its training data, by the label of each expression."""

    constants: dict[str, Value] = field(default_factory=dict)  # all that is not one value per row
    states: dict[str, State] = field(default_factory=dict)
    columns: dict[str, Value] = field(default_factory=dict)  # each column's type, with no rows
    functions: dict[str, UserFunction] = field(default_factory=dict)


def column_name(node: Node) -> str | None:
    """The column that `x`, `frame$x`, `frame["x"]` or patsy's `Q("x")` names."""
    match node:
        case Name() | Field():
            return node.name
        case Index(index=String(value=name)) | Call(function="Q", arguments=(String(value=name),)):
            return name
    return None


def r_name(function: str) -> str:
    """`splines::ns` is `ns`."""
    return function.partition("::")[2] if function.startswith(_R_PACKAGES) else function


class Evaluator(ABC):
    """The part of evaluation that training and prediction share."""

    def __init__(self, memory: Memory, rows: int | None, index: pd.Index[Any] | None) -> None:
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
                return scalar(node.value)
            case String():
                return text([node.value])
            case Keyword():
                return _KEYWORDS[node.word]
            case Brackets():
                return self.evaluate(node.inner)
            case Unary():
                return apply_unary(node.operator, self.operand(node.inner, True))
            case Index():
                return self.remember(node, self.pick(node))
            case Call():
                return self.remember(node, self.call(node))
        assert isinstance(node, Chain)
        numeric = node.operators[0] in ARITHMETIC or node.operators[0] in COMPARISONS
        numeric = numeric and not any(isinstance(n, String) for n in node.operands)
        value = self.operand(node.operands[0], numeric)
        for operator, operand in node.steps():
            value = apply_binary(operator, value, self.operand(operand, numeric))
        return value

    def operand(self, node: Node, numeric: bool) -> Value:
        value = self.evaluate(node)
        if numeric and isinstance(value, Factor):
            check_not_measurement(value, node.label, self.index)
        return value

    def read(self, column: Any, name: str) -> Value:
        """A column as a value. Without data, the first Series lends the rows their labels."""
        if (
            self.index is None
            and isinstance(column, pd.Series)
            and 1 < len(column) == (self.rows or len(column))
        ):
            self.index = column.index
        if isinstance(column, pd.Series | pd.DataFrame) and len(column) == self.rows:
            column = lined_up(column, self.index, name)
        return to_value(column, name)

    def pick(self, node: Index) -> Value:
        value, index = self.evaluate(node.inner), self.evaluate(node.index)
        if isinstance(index, Factor):
            index = Numbers(index.codes + 1.0)
        rows = positions(index, len(value))
        if (rows < 0).any():
            raise DataError("The condition is missing for some rows. Wrap it in which().")
        return value.take(rows)

    def call(self, node: Call) -> Value:
        state = self.memory.states.setdefault(node.label, {})
        if function := FUNCTIONS.get(r_name(node.function)):
            try:
                return function(Context(node, self.evaluate), state)
            except DataError:
                if node.function not in _TAKES_TEXT and node.arguments:
                    self.operand(node.arguments[0], True)  # a stray cell is the likelier cause
                raise
        own = self.user_function(node.function)
        return self.apply(own, node, [self.evaluate(a) for a in node.arguments], state)

    @abstractmethod
    def variable(self, node: Node, name: str) -> Value: ...

    def user_function(self, name: str) -> UserFunction:
        return self.memory.functions[name]

    @abstractmethod
    def apply(
        self, function: UserFunction, node: Call, arguments: list[Value], state: State
    ) -> Value: ...

    def remember(self, node: Node, value: Value) -> Value:
        return value


class TrainingEvaluator(Evaluator):
    """Finds names in the data and among the caller's variables, and fills the memory."""

    def __init__(self, table: Table | None, caller: Caller) -> None:
        super().__init__(Memory(), table.length if table else None, table.index if table else None)
        self.table = table
        self.caller = caller

    def variable(self, node: Node, name: str) -> Value:
        found, is_column = self.find(node, name)
        if isinstance(found, Numbers):
            return self.remember(node, found, always=True)
        value = self.read(found, node.label)
        if self.rows is None and len(value) > 1:
            self.rows = len(value)
        if len(value) == self.rows or (is_column and len(value) > 1):
            self.columns[node.label] = value
            self.memory.columns[node.label] = value.emptied()
            return value
        return self.remember(node, value, always=True)

    def find(self, node: Node, name: str) -> tuple[Any, bool]:
        """What a name stands for, and whether that is a column of the data."""
        if isinstance(node, Field | Index):
            owner = self.caller.get(node.inner.name) if isinstance(node.inner, Name) else None
            if not is_table(owner):
                raise FormulaError(f"There is no data frame called {node.inner.label}.")
            table = Table(owner)
            if (column := table.find(name)) is None:
                raise no_column(name, table)
            return table.raw(column), False
        if self.table and name in self.table:
            return self.table.raw(name), True
        found = self.caller.get(name)
        if _is_data(found):
            return found, False
        if name in CONSTANTS:
            return CONSTANTS[name], False
        if self.table and (column := self.table.similar(name)):
            return self.table.raw(column), True
        raise no_column(name, self.table)

    def user_function(self, name: str) -> UserFunction:
        if name not in self.memory.functions:
            found = self.caller.get(name)
            if found is None and name.startswith(("np.", "numpy.")):
                # Without the caller's own numpy, only its arithmetic is within reach.
                found = vars(np).get(name.partition(".")[2])
                found = found if isinstance(found, np.ufunc) else None
            if not callable(found):
                hint = " To multiply, write *." if self.table and name in self.table else ""
                hint = hint or suggestion(name, list(FUNCTIONS))
                if name in vars(builtins):
                    hint += " Python's built-in functions cannot be used in a formula."
                raise FormulaError(f"There is no function {name}().{hint}")
            self.memory.functions[name] = UserFunction(found)
        return self.memory.functions[name]

    def apply(
        self, function: UserFunction, node: Call, arguments: list[Value], state: State
    ) -> Value:
        return apply_to_training_rows(function, node, arguments, self.rows, state)

    def remember(self, node: Node, value: Value, always: bool = False) -> Value:
        if always or len(value) != self.rows:
            value = self.memory.constants[node.label] = value.take(slice(None))
        return value


class NewDataEvaluator(Evaluator):
    """Takes every column from the new data, and everything else from the memory."""

    def __init__(self, table: Table, memory: Memory) -> None:
        super().__init__(memory, table.length, table.index)
        self.table = table

    def variable(self, node: Node, name: str) -> Value:
        column = self.table.find(node.label) or self.table.find(name)
        if column is None:
            raise DataError(
                f'The new data has no column "{name}", which the model needs.'
                + (suggestion(name, self.table.names) or f" It has {listing(self.table.names)}.")
            )
        value = to_value(self.table.raw(column), name)
        if len(value) == 1:
            value = value.take(np.zeros(self.table.length, np.intp))
        if (known := self.memory.columns.get(node.label)) is not None:
            value = self.conformed(value, known, name)
        self.columns[node.label] = value
        return value

    def conformed(self, value: Value, known: Value, name: str) -> Value:
        """A new column in the form that the training column had."""
        if isinstance(known, Factor):
            if known.kind == "text":
                return replace(as_labelled(value), kind="text")
            return replace(match_levels(value, known.levels, name), kind=known.kind)
        if isinstance(value, Factor) and getattr(known, "kind", "") in ("days", "seconds"):
            value = read_dates(value)
        if isinstance(value, Factor):
            if value.missing().all():
                return Numbers(np.full(len(value), np.nan))
            check_not_measurement(value, name, self.index)
            raise DataError(f"{name} held numbers in the fit, but holds text in the new data.")
        if value.values.shape[1:] != known.values.shape[1:]:
            raise DataError(
                f"{name} has another number of columns in the new data than in the fit."
            )
        if isinstance(value, Numbers) and isinstance(known, Numbers):
            units = {("days", "seconds"): SECONDS_PER_DAY, ("seconds", "days"): 1 / SECONDS_PER_DAY}
            if factor := units.get((value.kind, known.kind)):
                return Numbers(value.values * factor, known.kind)
        return value

    def apply(
        self, function: UserFunction, node: Call, arguments: list[Value], state: State
    ) -> Value:
        return apply_to_new_rows(function, node, arguments, self.table.length, state)


def _is_data(thing: object) -> bool:
    """Whether a caller's variable could be meant as values, unlike a function, module or fit."""
    if thing is None or callable(thing) or isinstance(thing, ModuleType | dict):
        return False
    return pd.api.types.is_scalar(thing) or hasattr(thing, "__len__")


def no_column(name: str, table: Table | None) -> FormulaError:
    if table is None:
        return FormulaError(f'There is no variable "{name}". If it is a column, pass data=.')
    hint = suggestion(name, table.names) or f" Its columns are {listing(table.names, 12)}."
    return FormulaError(f'The data has no column "{name}".{hint}')
