"""`subset=` and `weights=`, which are R code or one value for each row."""

from __future__ import annotations

import numpy as np

from .arrays import Ints
from .columns import to_value
from .errors import DataError, quoted
from .evaluate import Evaluator
from .inputs import Labels, Subset, Vector, Weights
from .labels import is_numbered, lined_up
from .operators import positions
from .parser import parse
from .stray_text import check_not_measurement
from .training import TrainingEvaluator
from .values import Factor, Numbers, Value, as_vector

_MOST_SPELT_OUT = 30


def code_or_vector(given: str | Vector, name: str, evaluator: Evaluator) -> Value:
    if isinstance(given, str):
        return evaluator.evaluate(parse(given))
    if evaluator.index is None:
        return evaluator.read(given, name)
    return to_value(lined_up(given, evaluator.index, name), name)


def read_weights(weights: Weights, evaluator: Evaluator) -> Numbers:
    """`weights=` as numbers, whether it is R code or an array."""
    value = as_vector(code_or_vector(weights, "weights", evaluator))
    if isinstance(value, Factor):
        check_not_measurement(value, "weights", evaluator.index)
        raise DataError(f"The weights must be numbers, but they are {quoted(value.levels)}.")
    return value


def subset_rows(subset: Subset, evaluator: TrainingEvaluator, length: int) -> Ints:
    value = code_or_vector(subset, "subset", evaluator)
    if not (isinstance(value, Numbers) and value.kind == "logical"):
        if not isinstance(subset, str):
            raise DataError(
                'subset must be a mask of True and False, or R code such as "x > 3" or "-c(7, 18)".'
            )
        # The caller's own vector may repeat rows on purpose, as a bootstrap does.
        is_column = parse(subset).label in (evaluator.table or ())
        _refuse_measurements(value, length, is_column)
        if "which" not in parse(subset).functions:  # which() can only mean positions
            _refuse_ambiguous_numbers(value, evaluator.index, length)
    picked = positions(value, length)
    if not len(picked):
        raise DataError("The subset leaves no rows.", "Check its condition against the data.")
    return picked


def _refuse_measurements(value: Value, length: int, is_column: bool) -> None:
    """R would take a column of 0 and 1, of fractions or of group codes as row numbers."""
    if not (isinstance(value, Numbers) and len(value) == length > 2):
        return
    if is_column or np.isin(value.values, (0, 1)).all() or (value.values % 1 > 0).any():
        raise DataError(
            "subset is given a column of numbers, which cannot be meant as row numbers.",
            'Write a condition, such as "keep == 1" or "x > 3".',
        )


def _refuse_ambiguous_numbers(value: Value, index: Labels | None, length: int) -> None:
    if not isinstance(value, Numbers) or not np.isfinite(value.values).all():
        return
    if index is None or index.dtype.kind not in "iu" or is_numbered(index, (1,)):
        return
    numbers = [abs(int(number)) for number in value.values[:_MOST_SPELT_OUT]]
    labels, places = str(numbers), str([number - 1 for number in numbers if number])
    if len(value) > _MOST_SPELT_OUT:
        labels, places = "numbers", "np.array(numbers) - 1"
    if (value.values < 0).any():
        by_position, by_label = f"data.drop(data.index[{places}])", f"data.drop({labels})"
    else:
        by_position, by_label = f"data.iloc[{places}]", f"data.loc[{labels}]"
    raise DataError(
        f"The row numbers in subset are ambiguous, because the data's index is not 1 to {length}.",
        f"For R's positions, counted from 1, use {by_position}. For index labels, use {by_label}.",
    )
