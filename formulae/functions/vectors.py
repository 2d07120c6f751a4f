"""Functions that build, pick from and convert vectors."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..errors import FormulaError
from ..operators import common_length, read_dates, sequence
from ..syntax import Name
from ..values import (
    SECONDS_PER_DAY,
    Factor,
    Matrix,
    Numbers,
    Value,
    as_floats,
    as_labelled,
    as_vector,
    logical,
    read_number,
    text,
)
from .registry import Context, r_function


@r_function("I", "offset", "identity")
def identity(x: Value) -> Value:
    return x


@r_function("c")
def combine(*values: Value) -> Value:
    vectors = [as_vector(value) for value in values]
    if any(isinstance(vector, Factor) for vector in vectors):
        return text(label for vector in vectors for label in as_labelled(vector).labels())
    numbers = np.concatenate([as_floats(vector) for vector in vectors])
    return Numbers(numbers, "logical" if all(v.kind == "logical" for v in vectors) else "double")


@r_function("cbind")
def cbind(*values: Value, context: Context) -> Value:
    rows = common_length(values)
    columns = []
    names: list[str] = []
    for value, keyword, node in zip(values, context.call.keywords, context.call.arguments):
        numbers = as_floats(as_numeric(value) if getattr(value, "kind", "") != "text" else value)
        columns.append(np.broadcast_to(numbers, (rows, *numbers.shape[1:])))
        if isinstance(value, Matrix):
            names += value.names
        else:
            names.append(keyword or (node.name if isinstance(node, Name) else ""))
    if not any(names):
        names = [str(number + 1) for number in range(len(names))]
    return Matrix(np.column_stack(columns), tuple(names))


@r_function("seq")
def seq(
    from_: float = 1,
    to: float | None = None,
    by: float | None = None,
    length_out: int | None = None,
) -> Value:
    if length_out is not None:
        step = by if to is None else (to - from_) / max(length_out - 1, 1)
        return sequence(from_, 1 if step is None else step, length_out)
    from_, to = (1, from_) if to is None else (from_, to)
    by = (1 if to >= from_ else -1) if by is None else by
    if by == 0:
        raise FormulaError("The step of seq() cannot be 0.")
    return sequence(from_, by, (to - from_) / by + 1 + 1e-10)


@r_function("rep")
def rep(x: Value, times: int = 1, *, each: int = 1) -> Value:
    if min(times, each) < 1 or not len(x):
        raise FormulaError("rep() needs values to repeat, and counts of 1 or more.")
    places = sequence(0, 1, len(x) * float(times) * each).values.astype(np.intp)
    return x.take(places // each % len(x))


@r_function("ifelse")
def ifelse(test: Floats, yes: Value, no: Value) -> Value:
    common_length([test, yes, no])
    # As in R, a factor gives its codes here; only text stays text.
    branches = [v if v.kind == "text" else as_numeric(v) for v in map(as_vector, (yes, no))]
    if any(isinstance(branch, Factor) for branch in branches):
        first, second = map(as_labelled, branches)
        levels = list(dict.fromkeys(first.levels + second.levels))
        codes = np.where(
            test != 0, first.with_levels(levels).codes, second.with_levels(levels).codes
        )
        return Factor(np.where(np.isnan(test), -1, codes), tuple(levels), "text")
    picked = np.where(np.isnan(test), np.nan, np.where(test != 0, *map(as_floats, branches)))
    both_logical = as_vector(yes).kind == as_vector(no).kind == "logical"
    return Numbers(picked, "logical" if both_logical else "double")


@r_function("is.na")
def is_na(x: Value) -> Value:
    return Numbers(x.missing().astype(float), "logical")


@r_function("which")
def which(x: Floats) -> Value:
    return Numbers(np.flatnonzero(np.abs(x) > 0) + 1.0, "integer")


@r_function("as.numeric", "as.double")
def as_numeric(x: Value) -> Value:
    if not isinstance(x, Factor):
        return x if isinstance(x, Matrix) else Numbers(x.values)
    if x.kind == "text":
        return Numbers(x.lookup([read_number(level) for level in x.levels]))
    return Numbers(x.lookup(np.arange(len(x.levels)) + 1.0))


@r_function("as.integer")
def as_integer(x: Value) -> Value:
    return Numbers(np.trunc(as_floats(as_numeric(as_vector(x)))) + 0.0, "integer")


@r_function("as.logical")
def as_logical(x: Floats) -> Value:
    return logical(x != 0, np.isnan(x))


@r_function("as.character")
def as_character(x: Value) -> Value:
    return replace(as_labelled(x), kind="text", contrast=None)


@r_function("as.Date")
def as_date(x: Value) -> Value:
    moments = read_dates(x) if isinstance(x, Factor) else as_vector(x)
    unit = SECONDS_PER_DAY if moments.kind == "seconds" else 1
    return Numbers(np.floor(as_floats(moments) / unit), "days")


@r_function("paste")
def paste(*values: Value, sep: str = " ") -> Value:
    rows = common_length(values)
    columns = [as_labelled(value).labels() * (rows if len(value) == 1 else 1) for value in values]
    return text(sep.join("NA" if word is None else word for word in row) for row in zip(*columns))


@r_function("paste0")
def paste0(*values: Value) -> Value:
    return paste(*values, sep="")
