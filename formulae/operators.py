"""R's operators on values. A missing value spreads as it does in R."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from . import limits
from .arrays import Floats, Ints
from .collation import collation_key
from .errors import DataError, FormulaError, quoted
from .precision import whole_numbers
from .times import in_common_unit, is_time, time_arithmetic
from .values import (
    Factor,
    Matrix,
    Numbers,
    Value,
    as_floats,
    as_labelled,
    as_vector,
    logical,
    spelt_like,
)

ARITHMETIC: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_EXACT = {"+": int.__add__, "-": int.__sub__, "%%": int.__mod__, "%/%": int.__floordiv__}
_AGAINST_SEVERAL = {
    "==": "To test against several values, write x %in% values.",
    "!=": "To test against several values, write !(x %in% values).",
}
COMPARISONS: dict[str, Any] = {
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}


def common_length(values: Sequence[Value | Floats], cure: str = "") -> int:
    """The length of a result. A single value goes with any length; nothing else is recycled."""
    lengths = {len(value) for value in values} - {1}
    if len(lengths) > 1:
        raise DataError(f"These have different lengths ({min(lengths)} and {max(lengths)}).", cure)
    return lengths.pop() if lengths else 1


def apply_unary(operator: str, value: Value) -> Value:
    if operator == "~":
        raise FormulaError(
            '"~" belongs only between the two sides of a formula.', 'For "not", write !.'
        )
    if operator == "!":
        return logical(as_floats(as_vector(value)) == 0, value.missing())
    if isinstance(value, Numbers) and value.kind != "logical" and not value.is_moment:
        sign = -1 if operator == "-" else 1
        remainders = None if value.remainders is None else sign * value.remainders
        return Numbers(sign * value.values, value.kind, remainders=remainders)
    return like(value, -as_floats(value) if operator == "-" else as_floats(value))


def apply_binary(operator: str, left: Value, right: Value) -> Value:
    if operator == "%in%":
        return _is_in(*in_common_unit([as_vector(left), as_vector(right)]))
    if operator == ":":
        return _range(left, right)
    if operator == "~":
        return apply_unary(operator, right)
    common_length([left, right], _AGAINST_SEVERAL.get(operator, ""))
    if operator in COMPARISONS:
        return _compare(operator, *in_common_unit([as_vector(left), as_vector(right)]))
    if operator in ("&", "|"):
        x, y = as_floats(as_vector(left)), as_floats(as_vector(right))
        # FALSE & NA is FALSE, and TRUE | NA is TRUE: the missing value could not change them.
        settled = (x == 0) | (y == 0) if operator == "&" else (abs(x) > 0) | (abs(y) > 0)
        return logical(settled == (operator == "|"), (np.isnan(x) | np.isnan(y)) & ~settled)
    x, y = as_floats(left), as_floats(right)
    if isinstance(left, Numbers) and isinstance(right, Numbers):
        if is_time(left) or is_time(right):
            x, y, result = time_arithmetic(operator, left, right)
            return replace(result, values=ARITHMETIC[operator](x, y))
        if _has_long_integers(left, right) and operator in _EXACT and _are_whole(left, right):
            return _exact_arithmetic(operator, left, right)
        return Numbers(ARITHMETIC[operator](x, y[0] if len(y) == 1 else y))
    x, y = np.atleast_2d(x.T).T, np.atleast_2d(y.T).T
    common_length([x.T, y.T])
    wider = left if isinstance(left, Matrix) and x.shape[1] >= y.shape[1] else right
    return like(wider, ARITHMETIC[operator](x, y))


def like(model: Value, numbers: Floats) -> Value:
    """New numbers in the shape of `model`."""
    return Matrix(numbers, model.names) if isinstance(model, Matrix) else Numbers(numbers)


def _has_long_integers(left: Numbers, right: Numbers) -> bool:
    return left.remainders is not None or right.remainders is not None


def _are_whole(left: Numbers, right: Numbers) -> bool:
    return not any(((s.values % 1 > 0) | np.isinf(s.values)).any() for s in (left, right))


def _exact_arithmetic(operator: str, left: Numbers, right: Numbers) -> Numbers:
    pairs = np.broadcast(np.array(left.integers(), object), np.array(right.integers(), object))
    by_zero = 0 if "%" in operator else None
    return whole_numbers(
        [None if a is None or b in (None, by_zero) else _EXACT[operator](a, b) for a, b in pairs]
    )


def _comparable(left: Numbers, right: Numbers) -> tuple[Any, Any]:
    """Long integers compare by all their digits, unless a column of floats has lost its own."""
    is_rounded = left.kind == "double" and len(left) > 1
    if _has_long_integers(left, right) and not is_rounded:
        return left.exactly(), right.exactly()
    return left.values, right.values


def _as_labels(left: Numbers | Factor, right: Numbers | Factor) -> tuple[Factor, Factor]:
    """Both sides as labels, with numbers spelt as the other side spells them."""
    first, second = as_labelled(left), as_labelled(right)
    if isinstance(left, Numbers):
        first = spelt_like(first, second.levels)
    return first, spelt_like(second, first.levels) if isinstance(right, Numbers) else second


def _compare(operator: str, left: Numbers | Factor, right: Numbers | Factor) -> Numbers:
    if isinstance(left, Numbers) and isinstance(right, Numbers):
        x, y = _comparable(left, right)
    elif operator not in ("==", "!=") and _is_number_and_text(left, right):
        raise DataError(
            f'"{operator}" has numbers on one side and text on the other.',
            "Write a number without quotation marks, and convert a column with as.numeric().",
        )
    else:
        x, y = _ranks(operator, *_as_labels(left, right))
    return logical(COMPARISONS[operator](x, y), np.isnan(x) | np.isnan(y))


def _is_number_and_text(*sides: Numbers | Factor) -> bool:
    return any(isinstance(s, Numbers) for s in sides) and any(s.kind == "text" for s in sides)


def _ranks(operator: str, left: Factor, right: Factor) -> tuple[Floats, Floats]:
    """Each label's place in an order that both sides share."""
    order: Sequence[str] = list(dict.fromkeys(left.levels + right.levels))
    if operator not in ("==", "!="):
        if ordered := [side for side in (left, right) if side.kind == "ordered"]:
            if len(order) > len(ordered[0].levels):
                raise DataError(
                    f"Compare with one of the levels: {quoted(ordered[0].levels, 'or')}."
                )
            order = ordered[0].levels
        elif left.kind == right.kind == "text":
            order = sorted(order, key=collation_key)
        else:
            raise DataError(
                f'"{operator}" needs numbers or an ordered factor, but these are plain categories.',
                "Use ==, != or %in%.",
            )
    rank = {level: float(position) for position, level in enumerate(order)}
    return left.lookup([rank[a] for a in left.levels]), right.lookup(
        [rank[b] for b in right.levels]
    )


def _is_in(left: Numbers | Factor, right: Numbers | Factor) -> Numbers:
    if isinstance(left, Numbers) and isinstance(right, Numbers):
        found = np.isin(*_comparable(left, right))
    else:
        words, choices = _as_labels(left, right)
        wanted = set(choices.used_levels())
        found = words.lookup([level in wanted for level in words.levels]) == 1
    return Numbers((found | (left.missing() & right.missing().any())).astype(float), "logical")


def sequence(start: float, step: float, count: float) -> Numbers:
    if not 0 <= count <= limits.SEQUENCE_LENGTH:
        raise FormulaError(f"A sequence must have from 0 to {limits.SEQUENCE_LENGTH:,} values.")
    whole = start % 1 == 0 and step % 1 == 0
    return Numbers(
        start + step * np.arange(int(count), dtype=float), "integer" if whole else "double"
    )


def _range(left: Value, right: Value) -> Value:
    if isinstance(left, Factor) and isinstance(right, Factor):
        raise FormulaError("To cross two factors inside a function, write interaction(a, b).")
    if as_floats(left).size != 1 or as_floats(right).size != 1:
        raise FormulaError(
            'Inside a function, ":" makes a range such as 1:5.', 'To multiply, use "*".'
        )
    start, stop = as_floats(left).item(), as_floats(right).item()
    return sequence(start, 1.0 if stop >= start else -1.0, abs(stop - start) + 1 + 1e-10)


def positions(index: Value, length: int) -> Ints:
    """The positions, from 0, that an R index picks. A missing logical picks -1."""
    if not isinstance(index, Numbers):
        raise DataError("Rows are picked by a condition such as x > 3, or by numbers such as 1:6.")
    numbers = index.values
    if index.kind == "logical":
        if len(numbers) not in (1, length):
            raise DataError(
                f"The condition has {len(numbers)} values, but there are {length} rows."
            )
        numbers = np.broadcast_to(numbers, length)
        picked = np.flatnonzero(numbers != 0)
        return np.where(np.isnan(numbers[picked]), -1, picked)
    if not (np.abs(numbers) < length + 1).all():
        worst = np.abs(numbers).max()
        raise DataError(f"There is no row {worst:g}: the rows are numbered from 1 to {length}.")
    whole = numbers.astype(np.intp)  # as in R, 1:(n/2) and x[n/2] round down
    if (whole >= 0).all():
        return whole[whole > 0] - 1
    if (whole > 0).any():
        raise DataError("Row numbers must be all positive, to keep, or all negative, to leave out.")
    return np.delete(np.arange(length), -whole[whole < 0] - 1)
