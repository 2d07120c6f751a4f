"""Evaluation on new data, with all that was learnt taken from the fit's memory."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from .columns import Table, to_value
from .errors import DataError, listing, suggestion
from .evaluate import Evaluator, Memory
from .functions import State
from .inputs import Labels
from .parser import parse
from .stray_text import check_not_measurement
from .syntax import Call, Node
from .times import counted_like, is_time
from .user_functions import UserFunction, apply_to_new_rows
from .values import Factor, Numbers, Value, as_labelled, as_vector, match_levels, same_values


class NewDataEvaluator(Evaluator):
    """Takes every column from the new data, and everything else from the memory."""

    def __init__(self, table: Table, memory: Memory) -> None:
        super().__init__(memory, table.length, table.index)
        self.table = table

    @property
    def labels(self) -> Labels:
        first = self.memory.first_number
        return pd.RangeIndex(first, first + self.table.length) if self.index is None else self.index

    def compute(self, node: Node) -> Value:
        if (derived := self.memory.derived.get(node.label)) is None:
            return super().compute(node)
        if node.label in self.table:
            return self.variable(node, node.label)
        is_training_data = len(derived.value) == self.rows and all(
            same_values(self.evaluate(parse(label)), column)
            for label, column in derived.sources.items()
        )
        if not is_training_data:
            raise DataError(
                f"{node.label} depends on the whole column, so it would mean something else on "
                "new data.",
                f'Give its values in the new data, in a column named "{node.label}".',
            )
        return derived.value

    def variable(self, node: Node, name: str) -> Value:
        column = self.table.find(node.label) or self.table.find(name)
        if column is None:
            raise DataError(
                f'The new data has no column "{name}", which the model needs.',
                suggestion(name, self.table.names) or f"It has {listing(self.table.names)}.",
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
        if isinstance(known, Numbers) and value.missing().all():
            return replace(known, values=np.full(len(value), np.nan))
        if isinstance(known, Numbers) and known.unit:
            return counted_like(as_vector(value), known)
        if isinstance(value, Factor):
            check_not_measurement(value, name, self.index)
            raise DataError(f"{name} held numbers in the fit, but holds text in the new data.")
        if is_time(value):
            raise DataError(
                f"{name} held plain numbers in the fit, but holds dates or times in the new data.",
                "Convert them to numbers as you did for the fit.",
            )
        if value.values.shape[1:] != known.values.shape[1:]:
            raise DataError(
                f"{name} has another number of columns in the new data than in the fit."
            )
        return value

    def user_function(self, name: str) -> UserFunction:
        if name not in self.memory.functions:
            raise DataError(
                f"The fit does not know a function {name}().", "Compute the values, and pass those."
            )
        return self.memory.functions[name]

    def apply(
        self, function: UserFunction, node: Call, arguments: list[Value], state: State
    ) -> Value:
        return apply_to_new_rows(function, node, arguments, self.labels, state)
