"""Calling the user's own Python functions from a formula."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Rows
from .columns import to_series, to_value
from .errors import DataError, FormulaError
from .functions import State
from .functions.vectors import combine
from .inputs import Labels
from .labels import is_numbered, lined_up
from .syntax import Call
from .times import counted_like
from .values import Factor, Matrix, Numbers, Value, as_floats, as_labelled, same_values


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
                f"{node.function}() could not be pickled with the fit.",
                "Define it at the top level of a module, or fit the model again.",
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
    function: UserFunction, node: Call, arguments: list[Value], labels: Labels | None, state: State
) -> Value:
    """Call a function with each argument that is as long as `labels` as a Series with them."""
    per_row = [labels is not None and len(argument) == len(labels) for argument in arguments]
    result = _apply(function, node, arguments, per_row, labels)
    is_arithmetic = isinstance(function.function, np.ufunc)  # which cannot learn anything
    state["per row"] = per_row
    if labels is not None and len(result) == len(labels) and not is_arithmetic:
        state["columns"] = [a.take(slice(None)) for a in compress(arguments, per_row)]
        state["answer"], state["labels"] = result.take(slice(None)), labels
    return result


def apply_to_new_rows(
    function: UserFunction, node: Call, arguments: list[Value], labels: Labels, state: State
) -> Value:
    """Apply a function to new rows, provided that it treats each row by itself.

    A function such as `x - x.mean()` learns from the whole column, and we cannot see what it
    learnt. So it is given the training rows with the new ones after them, and then with the new
    ones on both sides. It gives itself away if any row's answer changes.
    """
    per_row = state.get("per row", [len(argument) == len(labels) for argument in arguments])
    if "answer" not in state:
        return _apply(function, node, arguments, per_row, labels)
    old, new = state["columns"], list(compress(arguments, per_row))
    answer: Value = state["answer"]
    if new and all(map(same_values, new, old)):
        return answer

    def on(*parts: tuple[list[Value], Labels]) -> Value:
        columns = map(_stack, zip(*(values for values, _ in parts)), old)
        joined = [next(columns) if full else a for a, full in zip(arguments, per_row)]
        result = _apply(function, node, joined, per_row, _joined([index for _, index in parts]))
        if len(result) != sum(len(index) for _, index in parts):
            raise _learns(node)
        return result

    training, fresh = (old, state["labels"]), (new, labels)
    try:
        after, around = on(training, fresh), on(fresh, training, fresh)
    except DataError as error:  # its result has other rows' labels
        if function.function is None:
            raise
        raise _learns(node) from error
    first_new = np.arange(len(answer), len(after))
    expected = after.take(np.concatenate([first_new, np.arange(len(after))]))
    if not (_agree(after.take(slice(len(answer))), answer) and _agree(around, expected)):
        raise _learns(node)
    return _counted_like(after.take(first_new), answer)


def _learns(node: Call) -> DataError:
    return DataError(
        f"{node.label} depends on the whole column, or on something outside it that is not as it "
        "was in the fit, so it would mean something else on new data.",
        "Use scale(), poly(), mean() or quantile() in the formula, and pass the function all that "
        "it needs as arguments: a fit remembers those.",
    )


def _joined(parts: list[Labels]) -> Labels:
    """Dates are kept. Any other label could pass a new row off as a training row."""
    if all(isinstance(part, pd.DatetimeIndex | pd.PeriodIndex) for part in parts):
        return parts[0].append(parts[1:])
    return pd.RangeIndex(-sum(map(len, parts)), 0)


def _apply(
    function: UserFunction,
    node: Call,
    arguments: list[Value],
    per_row: list[bool],
    labels: Labels | None,
) -> Value:
    def call(rows: Rows) -> Any:
        index = None if labels is None else labels[rows]
        given = [
            for_python(a.take(rows), True, index) if full else for_python(a, False)
            for a, full in zip(arguments, per_row)
        ]
        return function.call(node, given)

    result = call(slice(None))
    is_labelled = isinstance(result, pd.Series | pd.DataFrame)
    if labels is None or not is_labelled or len(result) < len(labels) or len(result) == 1:
        return to_value(result, node.label)
    value = to_value(lined_up(result, labels, node.label), node.label)
    if (
        is_numbered(result.index, (0,))
        and len(result) == len(labels)
        and not is_numbered(labels, (0,))
    ):
        # On shuffled rows, labels 0, 1, 2, ... may be the rows' own, or those that pd.Series()
        # makes up. With the rows in that order the two meanings agree, which settles it.
        certain = to_value(lined_up(call(np.argsort(labels)), labels, node.label), node.label)
        if not (_agree(certain, value) or _agree(certain, to_value(result, node.label))):
            raise DataError(
                f"The result of {node.label} is labelled 0, 1, 2 and so on, unlike its arguments, "
                "so it cannot be matched to the rows.",
                "Give it the index of an argument.",
            )
        return certain
    return value


def for_python(value: Value, per_row: bool, labels: Labels | None = None) -> Any:
    """A value as a user's function gets it: a Series for a column, and else plain Python."""
    if isinstance(value, Matrix):
        return value.values.copy()
    if per_row or len(value) != 1:
        return to_series(value, labels) if per_row else to_series(value).to_numpy()
    if isinstance(value, Factor):
        return value.labels()[0]
    if value.unit:
        return to_series(value).iloc[0]
    number = float(value.values[0])
    if value.kind == "logical" and not np.isnan(number):
        return bool(number)
    return value.integers()[0] if number.is_integer() else number


def _stack(parts: Sequence[Value], model: Value) -> Value:
    if isinstance(model, Matrix):
        return Matrix(np.vstack([as_floats(part) for part in parts]), model.names)
    joined = combine(*parts)
    if isinstance(model, Factor) and model.kind != "text":
        return replace(as_labelled(joined).with_levels(model.levels), kind=model.kind)
    return joined


def _counted_like(value: Value, model: Value) -> Value:
    if isinstance(value, Numbers) and isinstance(model, Numbers) and model.unit:
        return counted_like(value, model)
    return value


def _agree(first: Value, second: Value) -> bool:
    if isinstance(first, Factor) or isinstance(second, Factor):
        return as_labelled(first).labels() == as_labelled(second).labels()
    x, y = as_floats(_counted_like(first, second)), second.values
    noise = 1e-15 * np.abs(y[np.isfinite(y)]).max(initial=0)
    return x.shape == y.shape and np.allclose(x, y, 1e-13, noise, equal_nan=True)
