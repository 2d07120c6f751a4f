"""The model frame: a formula's variables, on the rows that the model uses."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from .arrays import Floats, Ints, Mask, Rows
from .caller import Caller
from .columns import Table, check_length
from .errors import DataError, listing, plural, quoted, rows_named
from .evaluate import Memory
from .inputs import Data, Labels, NewRows, Subset, Weights
from .labels import first_number
from .records import record
from .replay import NewDataEvaluator
from .rows import read_weights, subset_rows
from .stray_text import check_not_measurement
from .syntax import Node, string_literal
from .training import TrainingEvaluator
from .values import Factor, Matrix, Numbers, Value, as_floats, as_vector

WEIGHTS = "(weights)"
_NO_ROWS = "The data has no rows.", "Check the file, and any filter applied to it."


@record
class ModelFrame:
    """Complete rows only, in memory of their own."""

    variables: dict[str, Value]  # by label, such as "log(x)"
    columns: dict[str, Value]  # the columns that they were computed from, such as "x"
    response_label: str
    data_index: Labels
    rows: Ints | None  # where the rows stand in the data; None when all are used, in order
    omitted: int  # rows left out for a missing value
    missing: dict[str, Labels]  # the labels of those rows, by the variable that lacked one
    memory: Memory
    # Of each column that the fit read but does not hold in full, to tell whether it has changed.
    fingerprints: dict[str, int]

    def __len__(self) -> int:
        return len(self.variables[self.response_label])

    @property
    def data_length(self) -> int:
        return len(self.data_index)

    @cached_property
    def index(self) -> Labels:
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

    def as_new_data(self) -> NewData:
        """The fit's own rows, to evaluate more code on."""
        return NewData.of_columns(self.columns, len(self), self.memory, self.index)

    @property
    def counted(self) -> Rows:
        """Picks the rows that count."""
        weights = self.weights
        return slice(None) if weights is None or self.observations == len(self) else weights > 0

    @property
    def positions(self) -> Ints:
        """Where each row stands in the data."""
        return np.arange(len(self)) if self.rows is None else self.rows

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
            fingerprints={
                k: v for k, v in self.fingerprints.items() if k in wanted or k not in self.columns
            },
        )


def build_frame(
    response: Node,
    variables: Iterable[Node],
    evaluator: TrainingEvaluator,
    subset: Subset | None = None,
    weights: Weights | None = None,
) -> ModelFrame:
    """Evaluate on all the data, then take the subset, then drop incomplete rows, as R does."""
    if evaluator.rows == 0:
        raise DataError(*_NO_ROWS)
    with np.errstate(all="ignore"):
        y, places = evaluator.read_response(response)
        y = _checked_response(y, response, evaluator.index)
        length = evaluator.rows = evaluator.rows or len(y)
        if not length:
            raise DataError(*_NO_ROWS)
        values = {response.label: y}
        values |= {
            node.label: evaluator.evaluate(node) for node in variables if node is not response
        }
        columns = {
            label: column
            for label, column in evaluator.columns.items()
            if places is None or len(column) == length
        }
        if weights is not None:
            values[WEIGHTS] = read_weights(weights, evaluator)
        owner = "the data" if places is None else response.label
        for label, value in (columns | values).items():
            check_length(value, length, "weights" if label == WEIGHTS else label, owner)
        picked = None if subset is None else subset_rows(subset, evaluator, length)
        suspect = {label: value for label, value in values.items() if _may_have_gaps(value)}
    index = pd.RangeIndex(1, length + 1) if evaluator.index is None else evaluator.index
    rows, missing = _complete_rows(suspect, picked, index, evaluator.memory)
    omitted = 0 if rows is None else (length if picked is None else len(picked)) - len(rows)

    distinct = {*values.values(), *columns.values()}  # a column may be a variable too
    taken = {value: value.take(slice(None) if rows is None else rows) for value in distinct}
    if places is not None:
        index = evaluator.labels_of_all_rows()
        rows = places if rows is None else places[rows]
    evaluator.memory.first_number = first_number(index)
    fingerprints = {
        label: fingerprint(column)
        for label, column in evaluator.columns.items()
        if (rows is not None or label not in columns) and label not in evaluator.memory.derived
    }
    frame = ModelFrame(
        {label: taken[value] for label, value in values.items()},
        {label: taken[value] for label, value in columns.items()},
        response.label,
        index,
        rows,
        omitted,
        missing,
        evaluator.memory,
        fingerprints,
    )
    for label in suspect:
        _check_finite(frame, label)
    if frame.weights is not None:
        _check_weights(frame.weights, frame)
    return frame


def fingerprint(value: Value) -> int:
    if isinstance(value, Factor):
        spelling = zlib.crc32(repr(value.levels).encode())
        return zlib.crc32(value.codes.astype(np.int32).data, spelling)
    is_long = isinstance(value, Numbers) and value.remainders is not None
    numbers = value.exactly() if is_long and isinstance(value, Numbers) else value.values
    return zlib.crc32(np.ascontiguousarray(numbers).data)


def training_evaluator(data: Data | None, caller: Caller) -> TrainingEvaluator:
    return TrainingEvaluator(None if data is None else Table(data), caller)


class NewData(NewDataEvaluator):
    """Rows to predict for. Incomplete ones keep their place."""

    def __init__(self, data: NewRows, memory: Memory) -> None:
        if isinstance(data, pd.Series):  # one row of a data frame
            data = data.to_frame().T
        super().__init__(Table(data), memory)

    @classmethod
    def of(cls, data: NewRows | NewData, memory: Memory) -> NewData:
        return data if isinstance(data, NewData) else cls(data, memory)

    @classmethod
    def of_columns(
        cls, columns: Mapping[str, Value], length: int, memory: Memory, labels: Labels | None = None
    ) -> NewData:
        """Rows made from values that are read already, such as a fit's own columns."""
        new = cls(
            pd.DataFrame(index=pd.RangeIndex(1, length + 1) if labels is None else labels), memory
        )
        new.columns.update(columns)
        return new

    def __len__(self) -> int:
        return self.table.length

    def values_of(self, variables: Mapping[str, Node]) -> dict[str, Value]:
        with np.errstate(all="ignore"):
            values = {label: self.evaluate(node) for label, node in variables.items()}
        for label, value in values.items():
            check_length(value, len(self), label)
        return values


def _check_weights(weights: Floats, frame: ModelFrame) -> None:
    if weights.min() < 0:
        raise DataError(
            f"Weights cannot be negative, but they are in {rows_named(frame.index[weights < 0])}.",
            "A weight is a precision, such as 1/variance.",
        )
    if not frame.observations:
        raise DataError("All the weights are 0, which leaves nothing to fit.")


def _checked_response(value: Value, node: Node, index: Labels | None) -> Value:
    if isinstance(value, Matrix) and len(value.names) > 1:
        raise node.span.error("A matrix response is not supported.", "Fit one response at a time.")
    if isinstance(value, Factor):
        check_not_measurement(value, node.label, index)
        cure = "Is the formula the right way round?"
        if len(value.levels) == 2:
            cure += f" For 0 and 1, write I({node.label} == {string_literal(value.levels[0])})."
        raise DataError(
            f"The response {node.label} holds categories or text ({quoted(value.levels)}), but it "
            "must hold numbers.",
            cure,
        )
    return as_vector(value)


def _may_have_gaps(value: Value) -> bool:
    """A quick test that passes most clean columns: a sum is finite only if its terms are."""
    if isinstance(value, Factor):
        return bool(np.minimum.reduce(value.codes, initial=0) < 0)
    return not math.isfinite(np.add.reduce(value.values, None))


def _complete_rows(
    suspect: Mapping[str, Value], picked: Ints | None, index: Labels, memory: Memory
) -> tuple[Ints | None, dict[str, Labels]]:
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
        unknown = [
            label
            for label, constant in memory.constants.items()
            if len(constant) == 1 and constant.missing().all()
        ]
        raise DataError(
            f"No row is complete: {listing(counts) or 'the subset is missing'}.",
            f"{unknown[0]} is missing. A summary of a column with gaps needs na.rm = TRUE."
            if unknown
            else "Check that each column was read correctly, and leave out one that is empty.",
        )
    return rows[~incomplete], missing


def _check_finite(frame: ModelFrame, label: str) -> None:
    value = frame.variables[label]
    if isinstance(value, Factor):
        return
    infinite = np.asarray(np.isinf(value.values).reshape(len(value), -1).any(axis=1))
    if infinite.any():
        name = "The weight" if label == WEIGHTS else label
        raise DataError(
            f"{name} is infinite in {rows_named(frame.index[infinite])}, as log(0) or a division "
            "by 0 would make it.",
            "Correct any value that is wrong. If the zeros are real, choose a transformation "
            "that takes them, such as sqrt(): leaving their rows out can bias the fit.",
        )
