"""Evaluation on the data that a model is fitted to."""

from __future__ import annotations

import builtins
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Ints
from .caller import Caller
from .cells import own_labels
from .columns import Table, is_table, to_value
from .errors import FormulaError, listing, suggestion
from .evaluate import Derived, Evaluator, Memory, column_name, r_name
from .functions import FUNCTIONS, State
from .functions.contrasts import CONTRAST_CALLS
from .functions.registry import Reach
from .inputs import Labels
from .syntax import Call, Field, Index, Name, Node
from .user_functions import UserFunction, apply_to_training_rows
from .values import Factor, Matrix, Numbers, Value, scalar

CONSTANTS = {
    "pi": scalar(np.pi),
    "np.pi": scalar(np.pi),
    "T": scalar(1, "logical"),
    "F": scalar(0, "logical"),
}
# The nearest spelling is not always the nearest meaning.
_INSTEAD = {
    "ln": "The natural logarithm is log().",
    "lag": "For the row before, write y[-1] ~ x[-length(x)].",
    "center": "Write scale(x, scale = FALSE).",
    "standardize": "Write scale().",
    **dict.fromkeys(CONTRAST_CALLS, "It can only be the second argument of C()."),
}


class TrainingEvaluator(Evaluator):
    """Finds names in the data and among the caller's variables, and fills the memory."""

    def __init__(self, table: Table | None, caller: Caller) -> None:
        super().__init__(Memory(), table.length if table else None, table.index if table else None)
        self.table = table
        self.caller = caller
        self._all_rows: Labels | None = None  # once the response has left some out

    def variable(self, node: Node, name: str) -> Value:
        found, is_column = self.find(node, name)
        if isinstance(found, Numbers | Factor | Matrix):
            return self.remember(node, found, "summary")
        is_lined_up = is_column and (self.index is not None or self._all_rows is not None)
        value = to_value(found, node.label) if is_lined_up else self.read(found, node.label)
        if self.rows is None and len(value) > 1:
            self.rows = len(value)
        if self._is_whole(len(value)) or (is_column and len(value) > 1):
            return self._as_column(node, value)
        if (labels := own_labels(found)) is not None:
            self.memory.labels[node.label] = labels
        return self.remember(node, value, "summary")

    def find(self, node: Node, name: str) -> tuple[Any, bool]:
        """What a name stands for, and whether that is a column of the data."""
        if isinstance(node, Field | Index):
            owner = self.caller.get(node.inner.name) if isinstance(node.inner, Name) else None
            if isinstance(owner, pd.Series) and name in owner.index:
                return owner[name], False
            if not is_table(owner):
                raise FormulaError(f'There is no data frame {node.inner.label} to hold "{name}".')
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
                raise FormulaError(f"There is no function {name}().", self._instead_of(name))
            self.memory.functions[name] = UserFunction(found)
        return self.memory.functions[name]

    def _instead_of(self, function: str) -> str:
        if self.table and function in self.table:
            return "It is a column. For a product, write I(a * b); for an interaction, a:b."
        cure = _INSTEAD.get(function) or suggestion(function, list(FUNCTIONS))
        if function in vars(builtins):
            cure += " Python's built-in functions cannot be used in a formula."
        return cure

    def apply(
        self, function: UserFunction, node: Call, arguments: list[Value], state: State
    ) -> Value:
        length = next((len(a) for a in arguments if self._is_whole(len(a))), self.rows)
        labels = None if length is None else self.labels_for(length)
        if labels is None and length is not None:
            labels = pd.RangeIndex(length)
        return apply_to_training_rows(function, node, arguments, labels, state)

    def remember(self, node: Node, value: Value, reach: Reach) -> Value:
        if reach == "summary" or len(value) != self.rows:
            value = self.memory.constants[node.label] = value.take(slice(None))
        elif reach == "column" or not self.varies(node):
            read = (inner.label for inner in node.walk() if inner.label in self.columns)
            if sources := {label: self.columns[label].take(slice(None)) for label in read}:
                self.memory.derived[node.label] = Derived(value, sources)
                return self._as_column(node, value)
        return value

    def _as_column(self, node: Node, value: Value) -> Value:
        self.columns[node.label] = value
        self.memory.columns[node.label] = value.emptied()
        return value

    # A response such as diff(y) or y[-1] has fewer rows than the data, and so has the model.

    def read_response(self, response: Node) -> tuple[Value, Ints | None]:
        """The response and, if it leaves rows out, where its own stand. Those are then the rows."""
        value = self.evaluate(response)
        if not 1 < len(value) < (self.rows or 0) or (places := self._places_of(response)) is None:
            return value, None
        self._all_rows = self.labels_of_all_rows()
        self.rows, self.index = len(value), self._all_rows[places]
        self.memory.constants.clear()
        return self.evaluate(response), places

    def labels_of_all_rows(self) -> Labels:
        known = self.index if self._all_rows is None else self._all_rows
        return pd.RangeIndex(1, (self.rows or 0) + 1) if known is None else known

    def labels_for(self, length: int) -> Labels | None:
        if self._all_rows is not None and length == len(self._all_rows):
            return self._all_rows
        return super().labels_for(length)

    def _is_whole(self, length: int) -> bool:
        return length == self.rows or self.labels_for(length) is not None

    def _places_of(self, node: Node) -> Ints | None:
        """The row of the data that each of an expression's values belongs to."""
        length = len(self.evaluate(node))
        if length == self.rows:
            return np.arange(length)
        if column_name(node) is not None:
            return None
        if isinstance(node, Index) and not node.of_columns:
            inner = self._places_of(node.inner)
            return None if inner is None else inner[self.picked_rows(node, len(inner))]
        function = r_name(node.function) if isinstance(node, Call) else ""
        for child in node.children:
            shortens = function in ("diff", "head", "tail")
            is_source = shortens or len(self.evaluate(child)) == length
            if is_source and (inner := self._places_of(child)) is not None:
                return inner[:length] if function == "head" else inner[-length:]
        return None


def _is_data(thing: object) -> bool:
    """Whether a caller's variable could be meant as values, unlike a function, module or fit."""
    if thing is None or callable(thing) or isinstance(thing, ModuleType | dict):
        return False
    return pd.api.types.is_scalar(thing) or hasattr(thing, "__len__")


def no_column(name: str, table: Table | None) -> FormulaError:
    if table is None:
        return FormulaError(f'There is no variable "{name}".', "If it is a column, pass data=.")
    if table.index is not None and name in table.index.names:
        return FormulaError(
            f'"{name}" labels the rows of the data, and is not a column.',
            "To make it one, use data.reset_index().",
        )
    cure = suggestion(name, table.names) or f"Its columns are {listing(table.names, 12)}."
    return FormulaError(f'The data has no column "{name}".', cure)
