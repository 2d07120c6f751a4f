"""The model frame: a formula's variables, on the rows that the model uses."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Floats, Ints, Mask
from .caller import Caller
from .columns import Table, check_length
from .errors import DataError, listing, plural, quoted
from .evaluate import Evaluator, Memory, NewDataEvaluator, TrainingEvaluator
from .operators import positions
from .parser import parse
from .stray_text import check_not_measurement
from .syntax import Node
from .values import Factor, Matrix, Numbers, Value, as_floats, as_vector

WEIGHTS = "(weights)"
_NO_ROWS = "The data has no rows. Check the file, and any filter applied to it."


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """Complete rows only, in memory of their own."""

    variables: dict[str, Value]  # by label, such as "log(x)"
    columns: dict[str, Value]  # the columns that they were computed from, such as "x"
    response_label: str
    data_index: pd.Index[Any]
    rows: Ints | None  # where the rows stand in the data; None when all are used, in order
    omitted: int  # rows left out for a missing value
    missing: dict[str, pd.Index[Any]]  # the labels of those rows, by the variable that lacked one
    memory: Memory

    def __len__(self) -> int:
        return len(self.response)

    @property
    def data_length(self) -> int:
        return len(self.data_index)

    @cached_property
    def index(self) -> pd.Index[Any]:
        return self.data_index if self.rows is None else self.data_index[self.rows]

    @property
    def response(self) -> Floats:
        return as_floats(self.variables[self.response_label])

    @property
    def weights(self) -> Floats | None:
        return as_floats(self.variables[WEIGHTS]) if WEIGHTS in self.variables else None

    @cached_property
    def observations(self) -> int:
        """Rows that count: one with weight 0 does not."""
        return len(self) if self.weights is None else int(np.count_nonzero(self.weights))

    def on_rows(self, kept: Mask) -> ModelFrame:
        if kept.all():
            return self
        return replace(
            self,
            variables={label: value.take(kept) for label, value in self.variables.items()},
            columns={label: value.take(kept) for label, value in self.columns.items()},
            rows=np.flatnonzero(kept) if self.rows is None else self.rows[kept],
            omitted=self.omitted + int((~kept).sum()),
        )

    def keeping(self, variables: Mapping[str, Node]) -> ModelFrame:
        """The same rows, with only these variables and the weights."""
        wanted = {WEIGHTS} | {inner.label for node in variables.values() for inner in node.walk()}
        return replace(
            self,
            variables={k: v for k, v in self.variables.items() if k in variables or k == WEIGHTS},
            columns={label: value for label, value in self.columns.items() if label in wanted},
        )


def build_frame(
    response: Node,
    variables: Iterable[Node],
    evaluator: TrainingEvaluator,
    subset: Any = None,
    weights: Any = None,
) -> ModelFrame:
    """Evaluate on all the data, then take the subset, then drop incomplete rows, as R does."""
    if evaluator.rows == 0:
        raise DataError(_NO_ROWS)
    with np.errstate(all="ignore"):
        y = _checked_response(evaluator.evaluate(response), response, evaluator.index)
        length = evaluator.rows = evaluator.rows or len(y)
        if not length:
            raise DataError(_NO_ROWS)
        values = {response.label: y}
        values |= {
            node.label: evaluator.evaluate(node) for node in variables if node is not response
        }
        columns = dict(evaluator.columns)
        if weights is not None:
            values[WEIGHTS] = read_weights(weights, evaluator)
        for label, value in (columns | values).items():
            check_length(value, length, "weights" if label == WEIGHTS else label)
        picked = None if subset is None else _subset_rows(subset, evaluator, length)
        suspect = {label: value for label, value in values.items() if _may_have_gaps(value)}
    index = pd.RangeIndex(1, length + 1) if evaluator.index is None else evaluator.index
    rows, missing = _complete_rows(suspect, picked, index)
    omitted = 0 if rows is None else (length if picked is None else len(picked)) - len(rows)

    taken: dict[int, Value] = {}  # a column that is also a variable is copied once
    for value in (*values.values(), *columns.values()):
        if id(value) not in taken:
            taken[id(value)] = value.take(slice(None) if rows is None else rows)
    frame = ModelFrame(
        {label: taken[id(value)] for label, value in values.items()},
        {label: taken[id(value)] for label, value in columns.items()},
        response.label,
        index,
        rows,
        omitted,
        missing,
        evaluator.memory,
    )
    for label in suspect:
        _check_finite(frame, label)
    if frame.weights is not None:
        _check_weights(frame.weights, frame)
    return frame


def training_evaluator(data: Any, caller: Caller) -> TrainingEvaluator:
    return TrainingEvaluator(None if data is None else Table(data), caller)


class NewData(NewDataEvaluator):
    """Rows to predict for. Incomplete ones keep their place."""

    def __init__(self, data: Any, memory: Memory) -> None:
        if isinstance(data, pd.Series):  # one row of a data frame
            data = data.to_frame().T
        super().__init__(Table(data), memory)

    @classmethod
    def of(cls, data: Any, memory: Memory) -> NewData:
        return data if isinstance(data, NewData) else cls(data, memory)

    @classmethod
    def of_columns(cls, columns: Mapping[str, Value], length: int, memory: Memory) -> NewData:
        """Rows made from values that are read already, such as a fit's own columns."""
        new = cls(pd.DataFrame(index=pd.RangeIndex(1, length + 1)), memory)
        new.columns.update(columns)
        return new

    def __len__(self) -> int:
        return self.table.length

    @property
    def labels(self) -> pd.Index[Any]:
        return pd.RangeIndex(1, len(self) + 1) if self.index is None else self.index

    def values_of(self, variables: Mapping[str, Node]) -> dict[str, Value]:
        with np.errstate(all="ignore"):
            values = {label: self.evaluate(node) for label, node in variables.items()}
        for label, value in values.items():
            check_length(value, len(self), label)
        return values


def read_weights(weights: Any, evaluator: Evaluator) -> Numbers:
    """`weights=` as numbers, whether it is R code or an array."""
    value = as_vector(_code_or_array(weights, "weights", evaluator))
    if isinstance(value, Factor):
        check_not_measurement(value, "weights", evaluator.index)
        raise DataError(f"The weights must be numbers, but they are {quoted(value.levels)}.")
    return value


def _check_weights(weights: Floats, frame: ModelFrame) -> None:
    if (negative := weights < 0).any():
        raise DataError(
            f"Weights cannot be negative, but they are in {_rows(frame.index[negative])}. "
            "A weight is a precision, such as 1/variance."
        )
    if not weights.any():
        raise DataError("All the weights are 0, which leaves nothing to fit.")


def _rows(labels: pd.Index[Any]) -> str:
    return f"row{'s' * (len(labels) > 1)} {listing(labels, 5)}"


def _code_or_array(given: Any, name: str, evaluator: Evaluator) -> Value:
    return (
        evaluator.evaluate(parse(given)) if isinstance(given, str) else evaluator.read(given, name)
    )


def _checked_response(value: Value, node: Node, index: pd.Index[Any] | None) -> Value:
    if isinstance(value, Matrix) and len(value.names) > 1:
        raise node.span.error("A matrix response is not supported. Fit one response at a time.")
    if isinstance(value, Factor):
        check_not_measurement(value, node.label, index)
        example = value.levels[0] if value.levels else "yes"
        raise DataError(
            f"The response {node.label} holds categories or text ({quoted(value.levels)}), but it "
            "must hold numbers. Is the formula the right way round? For 0 and 1, write "
            f'I({node.label} == "{example}").'
        )
    return as_vector(value)


def _subset_rows(subset: Any, evaluator: Evaluator, length: int) -> Ints:
    value = _code_or_array(subset, "subset", evaluator)
    is_condition = isinstance(value, Numbers) and value.kind == "logical"
    if not is_condition and not isinstance(subset, str):
        raise DataError(
            'subset must be a mask of True and False, or R code such as "x > 3" or "-c(7, 18)".'
        )
    if not is_condition and "which(" not in parse(subset).label:  # which() can only mean positions
        _refuse_ambiguous_numbers(value, evaluator.index, length)
    picked = positions(value, length)
    if not len(picked):
        raise DataError("The subset leaves no rows. Check its condition against the data.")
    return picked


def _refuse_ambiguous_numbers(value: Value, index: pd.Index[Any] | None, length: int) -> None:
    if index is None or index.dtype.kind not in "iu" or index.equals(pd.RangeIndex(1, length + 1)):
        return
    if not isinstance(value, Numbers) or not np.isfinite(value.values).all():
        return
    numbers = [abs(int(number)) for number in value.values[:50]]
    places = [number - 1 for number in numbers]
    if (value.values < 0).any():
        by_position, by_label = f"data.drop(data.index[{places}])", f"data.drop({numbers})"
    else:
        by_position, by_label = f"data.iloc[{places}]", f"data.loc[{numbers}]"
    raise DataError(
        f"The row numbers in subset are ambiguous, because the data's index is not 1 to {length}. "
        f"For R's positions, counted from 1, use {by_position}. For index labels, use {by_label}."
    )


def _may_have_gaps(value: Value) -> bool:
    """A quick test that passes most clean columns: a sum is finite only if its terms are."""
    if isinstance(value, Factor):
        return bool(np.minimum.reduce(value.codes, initial=0) < 0)
    return not math.isfinite(np.add.reduce(value.values, None))


def _complete_rows(
    suspect: Mapping[str, Value], picked: Ints | None, index: pd.Index[Any]
) -> tuple[Ints | None, dict[str, pd.Index[Any]]]:
    gaps = {label: gap for label, value in suspect.items() if (gap := value.missing()).any()}
    if picked is None and not gaps:
        return None, {}
    rows = np.arange(len(index)) if picked is None else picked[picked >= 0]
    incomplete = np.zeros(len(rows), bool)
    missing = {}
    for label, gap in gaps.items():
        if (here := gap[rows]).any():
            missing[label] = index[rows[here]]
            incomplete |= here
    if incomplete.all():
        counts = [
            f"{label} is missing in {plural(len(at), 'row')}" for label, at in missing.items()
        ]
        summarised = any(
            f"{name}(" in label
            for label in missing
            for name in ("mean", "sd", "median", "min", "max")
        )
        cure = (
            "Add na.rm = TRUE to the summary." if summarised else "Leave out the emptiest variable."
        )
        raise DataError(f"No row is complete: {listing(counts) or 'the subset is missing'}. {cure}")
    return rows[~incomplete], missing


def _check_finite(frame: ModelFrame, label: str) -> None:
    value = frame.variables[label]
    if isinstance(value, Factor):
        return
    infinite = np.asarray(np.isinf(value.values).reshape(len(value), -1).any(axis=1))
    if infinite.any():
        name = "The weight" if label == WEIGHTS else label
        raise DataError(
            f"{name} is infinite in {_rows(frame.index[infinite])}, as log(0) or a division by 0 "
            "would make it. Correct the values, or leave those rows out with subset."
        )
