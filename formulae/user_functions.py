"""Calling the user's own Python functions from a formula."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .columns import to_series, to_value
from .errors import DataError, FormulaError
from .functions import State
from .functions.vectors import combine
from .syntax import Call
from .values import Factor, Matrix, Numbers, Value, as_labelled

_PROBE_ROWS = 3


class UserFunction:
    """A function that a fit holds on to. One that cannot be pickled is left out of pickles."""

    def __init__(self, function: Callable[..., Any] | None) -> None:
        self.function = function

    def __deepcopy__(self, memo: object) -> UserFunction:
        return self

    def __reduce__(self) -> tuple[type[UserFunction], tuple[object]]:
        try:
            pickle.dumps(self.function)
        except (pickle.PicklingError, AttributeError, TypeError):
            return UserFunction, (None,)
        return UserFunction, (self.function,)

    def call(self, node: Call, arguments: Sequence[Any]) -> Any:
        if self.function is None:
            raise DataError(
                f"{node.function}() could not be pickled with the fit. "
                "Define it at the top level of a module, or fit the model again."
            )
        positional = [a for a, keyword in zip(arguments, node.keywords) if keyword is None]
        named = {keyword: a for a, keyword in zip(arguments, node.keywords) if keyword}
        try:
            return self.function(*positional, **named)
        except Exception as error:
            raise FormulaError(
                f"{node.function}() failed: {type(error).__name__}: {error}"
            ) from error


def apply_to_training_rows(
    function: UserFunction, node: Call, arguments: list[Value], rows: int | None, state: State
) -> Value:
    per_row = [len(argument) == rows for argument in arguments]
    result = _apply(function, node, arguments, per_row)
    if len(result) == rows:
        first = slice(_PROBE_ROWS)
        state["probe"] = [a.take(first) if full else None for a, full in zip(arguments, per_row)]
        state["answer"] = result.take(first)
    return result


def apply_to_new_rows(
    function: UserFunction, node: Call, arguments: list[Value], rows: int, state: State
) -> Value:
    """Apply a function to new rows, with a few training rows added as a check.

    A function such as `x - x.mean()` learns from the whole column, and we cannot see what it
    learnt. It gives itself away by answering differently for the training rows.
    """
    probes = state.get("probe", [None] * len(arguments))
    joined = [a if probe is None else _stack(a, probe) for a, probe in zip(arguments, probes)]
    result = _apply(function, node, joined, [probe is not None for probe in probes])
    if all(probe is None for probe in probes):
        return result
    if not _agree(result.take(slice(rows, None)), state["answer"]):
        raise DataError(
            f"{node.label} depends on the whole column, so it would mean something else on new "
            "data. Use scale(), poly() or mean() in the formula: a fit remembers those."
        )
    return result.take(slice(rows))


def _apply(
    function: UserFunction, node: Call, arguments: list[Value], per_row: list[bool]
) -> Value:
    result = function.call(node, [for_python(a, full) for a, full in zip(arguments, per_row)])
    return to_value(result, node.label)


def for_python(value: Value, per_row: bool) -> Any:
    if isinstance(value, Matrix):
        return value.values.copy()
    if per_row or len(value) != 1:
        return to_series(value) if per_row else to_series(value).to_numpy()
    if isinstance(value, Factor):
        return value.labels()[0]
    number = float(value.values[0])
    if value.kind == "logical" and not np.isnan(number):
        return bool(number)
    return int(number) if number.is_integer() else number


def _stack(first: Value, second: Value) -> Value:
    if isinstance(first, Matrix) and isinstance(second, Matrix):
        return Matrix(np.vstack([first.values, second.values]), first.names)
    if isinstance(first, Numbers) and isinstance(second, Numbers):
        return Numbers(np.concatenate([first.values, second.values]), second.kind)
    both = as_labelled(combine(first, second))
    if isinstance(second, Factor) and second.kind != "text":
        return Factor(both.with_levels(second.levels).codes, second.levels, second.kind)
    return both


def _agree(first: Value, second: Value) -> bool:
    if isinstance(first, Factor) or isinstance(second, Factor):
        return as_labelled(first).labels() == as_labelled(second).labels()
    same_shape = first.values.shape == second.values.shape
    return same_shape and np.allclose(first.values, second.values, 1e-12, 0, equal_nan=True)
