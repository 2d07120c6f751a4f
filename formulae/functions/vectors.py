"""Functions that build vectors and pick from them."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import FormulaError
from ..operators import common_length, sequence
from ..syntax import Name
from ..times import in_common_unit, in_unit_of, is_time
from ..values import Factor, Matrix, Numbers, Value, as_floats, as_labelled, as_vector, text
from .conversions import as_numeric
from .registry import Context, State, r_function


@r_function("I", "offset", "identity")
def identity(x: Value) -> Value:
    return x


@r_function("c", takes_names=True)
def combine(*values: Value) -> Value:
    vectors = in_common_unit([as_vector(value) for value in values])
    numbers = [vector for vector in vectors if isinstance(vector, Numbers)]
    if len(numbers) < len(vectors):
        words = list(map(as_labelled, vectors))
        levels = list(dict.fromkeys(level for part in words for level in part.used_levels()))
        codes = np.concatenate([part.with_levels(levels).codes for part in words])
        return Factor(codes, tuple(levels), "text")
    if any(part.remainders is not None for part in numbers):
        pairs = np.concatenate([part.exactly() for part in numbers])
        return Numbers(pairs.real, "integer", remainders=np.nan_to_num(pairs.imag))
    joined = np.concatenate([part.values for part in numbers])
    is_alike = len({part.kind for part in numbers}) == 1
    return replace(numbers[0], values=joined) if is_alike else Numbers(joined)


@r_function("cbind", takes_names=True)
def cbind(*values: Value, context: Context) -> Value:
    rows = common_length(values)
    columns = []
    names: list[str] = []
    for value, keyword, node in zip(values, context.call.keywords, context.call.arguments):
        is_text = isinstance(value, Factor) and value.kind == "text"
        numbers = as_floats(value if is_text else as_numeric(value))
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
    from_: Value | None = None,
    to: Value | None = None,
    by: float | None = None,
    length_out: float | None = None,
) -> Value:
    if from_ is not None and (to, by, length_out) == (None, None, None):
        return seq_along(from_) if len(from_) != 1 else _stepped(1, _end(from_), None)
    start, stop = (None if end is None else _end(end) for end in (from_, to))
    if length_out is None:
        result = _stepped(1 if start is None else start, 1 if stop is None else stop, by)
    elif length_out < 0:
        raise FormulaError("length.out cannot be negative.")
    else:
        result = _counted(start, stop, by, math.ceil(length_out))
    return in_unit_of(from_, result.values) if from_ is not None and is_time(from_) else result


def _end(value: Value) -> float:
    if as_floats(value).size != 1 or not np.isfinite(as_floats(value)).all():
        raise FormulaError("from and to must each be a single number.")
    return float(as_floats(value).item())


def _stepped(start: float, stop: float, by: float | None) -> Numbers:
    by = (1 if stop >= start else -1) if by is None else by
    if start == stop:
        return sequence(start, 1, 1)
    if by == 0 or (stop - start) / by < 0:
        raise FormulaError(f"Steps of {by:g} do not lead from {start:g} to {stop:g}.")
    steps = sequence(start, by, (stop - start) / by + 1 + 1e-10)
    # Rounding must not carry the last step past the end.
    return replace(steps, values=(np.minimum if by > 0 else np.maximum)(steps.values, stop))


def _counted(start: float | None, stop: float | None, by: float | None, count: int) -> Numbers:
    if start is None or stop is None:
        by = 1 if by is None else by
        if stop is not None:
            return sequence(stop, -by, count).take(slice(None, None, -1))
        return sequence(1 if start is None else start, by, count)
    if by is not None:
        raise FormulaError("seq() takes at most three of from, to, by and length.out.")
    steps = sequence(start, (stop - start) / max(count - 1, 1), count)
    if count > 1:
        steps.values[-1] = stop  # exactly, or cut() would lose the largest value
    return steps


@r_function("seq_along", reach="column")
def seq_along(x: Value) -> Value:
    return sequence(1, 1, len(x))


@r_function("head", reach="column")
def head(x: Value, n: int = 6) -> Value:
    return x.take(slice(n))


@r_function("tail", reach="column")
def tail(x: Value, n: int = 6) -> Value:
    return x.take(slice(-n if n else len(x), None))


@r_function("rep")
def rep(
    x: Value, times: Floats | None = None, *, each: int = 1, length_out: int | None = None
) -> Value:
    if times is not None and length_out is not None:
        raise FormulaError("rep() takes times or length.out, not both.")
    times = np.ones(1) if times is None else times
    if each < 1 or not len(x) or not ((times >= 0) & (times % 1 == 0)).all():
        raise FormulaError("rep() needs values to repeat, and whole numbers of times.")
    once = sequence(0, 1, len(x) * float(each)).values.astype(np.intp) // each
    if len(times) not in (1, len(once)):
        raise FormulaError("times must be one count, or a count for each value.")
    total = times.sum() * (len(once) if len(times) == 1 else 1)
    places = sequence(0, 1, total if length_out is None else length_out).values.astype(np.intp)
    if len(times) == 1:
        return x.take(once[places % len(once)])
    return x.take(np.repeat(once, times.astype(np.intp)))


@r_function("ifelse")
def ifelse(test: Floats, yes: Value, no: Value, *, state: State) -> Value:
    rows = common_length([test, yes, no])
    test = np.broadcast_to(test, rows)
    # As in R, a factor gives its codes here, and the branches that are taken decide the type.
    branches = [
        v if v.kind in ("text", "logical") else _plain(v) for v in map(as_vector, (yes, no))
    ]
    chosen = (np.abs(test) > 0, test == 0)
    was_taken = state.setdefault("taken", [bool(here.any()) for here in chosen])
    taken = [j for j in (0, 1) if was_taken[j] or chosen[j].any()]
    pool = combine(*(branches[j] for j in taken), Numbers(np.array([np.nan]), "logical"))
    places, first = np.full(rows, len(pool) - 1), 0
    for j in taken:
        own = np.broadcast_to(np.arange(len(branches[j])), rows)
        places[chosen[j]] = first + own[chosen[j]]
        first += len(branches[j])
    return pool.take(places)


def _plain(value: Numbers | Factor) -> Value:
    return value if value.kind == "integer" else as_numeric(value)


@r_function("is.na")
def is_na(x: Value) -> Value:
    return Numbers(x.missing().astype(float), "logical")


@r_function("which", reach="summary")
def which(x: Value) -> Value:
    if not (isinstance(x, Numbers) and x.kind == "logical"):
        raise FormulaError("which() needs a condition, such as x > 3.")
    return Numbers(np.flatnonzero(x.values == 1) + 1.0, "integer")


@r_function("paste")
def paste(*values: Value, sep: str = " ") -> Value:
    # Only the combinations that occur are spelt out.
    codes, combinations = np.zeros(common_length(values), np.intp), [list[str]()]
    for factor in map(as_labelled, values):
        words = ("NA", *factor.levels)
        codes, cells = pd.factorize(codes * len(words) + factor.codes + 1)
        pairs = (divmod(cell, len(words)) for cell in cells.tolist())
        combinations = [[*combinations[before], words[own]] for before, own in pairs]
    return text(map(sep.join, combinations)).take(codes)


@r_function("paste0")
def paste0(*values: Value) -> Value:
    return paste(*values, sep="")
