"""Functions that make factors."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from .. import limits
from ..arrays import Floats
from ..errors import DataError, FormulaError, listing, quoted
from ..number_text import format_g
from ..operators import common_length
from ..syntax import Name, Node
from ..times import counted_like
from ..values import (
    Factor,
    Numbers,
    Value,
    as_factor,
    as_floats,
    as_labelled,
    as_vector,
    match_levels,
    scalar,
    spelt_like,
    text,
)
from .registry import Context, State, r_function
from .summaries import SUMMARIES


def learnt_factor(x: Value, state: State, key: str = "levels", drop: bool = False) -> Factor:
    """`x` as a factor, with the levels that it had when the model was fitted."""
    if key in state:
        known = match_levels(x, state[key], "the variable")
        return replace(known, kind="ordered" if known.kind == "ordered" else "factor")
    result = as_factor(x)
    state[key] = result.used_levels() if drop else result.levels
    return result.with_levels(state[key]) if drop else result


def _words(value: Value) -> list[str]:
    return [label for label in as_labelled(value).labels() if label is not None]


def _relabelled(x: Factor, labels: Value) -> Factor:
    words = _words(labels)
    if len(words) == len(labels) == 1 and len(x.levels) > 1:
        words = [f"{words[0]}{number + 1}" for number in range(len(x.levels))]
    if len(words) != len(x.levels):
        raise FormulaError(f"There are {len(words)} labels for {len(x.levels)} levels.")
    return replace(x, levels=tuple(words)).with_levels(list(dict.fromkeys(words)))


@r_function("factor")
def factor(
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    *,
    ordered: bool | None = None,
    state: State,
) -> Value:
    if levels is None:
        result = learnt_factor(x, state, drop=True)
    else:
        if isinstance(x, Numbers) and x.unit:
            levels = counted_like(as_vector(levels), x)
        wanted, result = _words(levels), as_labelled(x)
        if len(set(wanted)) < len(wanted):
            raise FormulaError("A level is listed twice.")
        if isinstance(x, Numbers) or isinstance(levels, Numbers):
            result = spelt_like(result, wanted)
        result = result.with_levels(wanted)
    if labels is not None:
        result = _relabelled(result, labels)
    is_ordered = result.kind == "ordered" if ordered is None else ordered
    return Factor(result.codes, result.levels, "ordered" if is_ordered else "factor")


@r_function("ordered", "as.ordered")
def ordered(
    x: Value, levels: Value | None = None, labels: Value | None = None, *, state: State
) -> Value:
    return factor(x, levels, labels, ordered=True, state=state)


@r_function("as.factor")
def as_factor_(x: Value, *, state: State) -> Value:
    return learnt_factor(x, state)


@r_function("droplevels")
def droplevels(x: Value, *, state: State) -> Value:
    return learnt_factor(x, state, drop=True)


def position_of(level: Value, x: Factor) -> int:
    """Where a level stands, given its label or its number from 1."""
    if len(level) == 1 and isinstance(level, Factor) and level.labels()[0] in x.levels:
        return x.levels.index(str(level.labels()[0]))
    if len(level) == 1 and isinstance(level, Numbers) and level.kind != "logical":
        if level.unit:
            return position_of(as_factor(level), x)
        if 1 <= level.values[0] <= len(x.levels) and level.values[0] % 1 == 0:
            return int(level.values[0]) - 1
    raise DataError(
        f"The baseline must be one of the levels: {quoted(x.levels, 'or')}.",
        "Put it in quotation marks: a bare number is a position, counted from 1.",
    )


@r_function("relevel")
def relevel(x: Value, ref: Value, *, state: State) -> Value:
    result = learnt_factor(x, state)
    if result.kind == "ordered":
        raise DataError(
            "An ordered factor has no baseline.", "Use factor(x, ordered = FALSE) first."
        )
    levels = list(result.levels)
    levels.insert(0, levels.pop(position_of(ref, result)))
    return replace(result.with_levels(levels), contrast=None)


@r_function("reorder")
def reorder(
    x: Value,
    by: Node,
    fun: Node | None = None,
    *,
    decreasing: bool = False,
    state: State,
    context: Context,
) -> Value:
    result = learnt_factor(x, state)
    if fun is not None and not (isinstance(fun, Name) and fun.name in SUMMARIES):
        raise FormulaError(f"reorder() can order by {listing(SUMMARIES, last='or')}.")
    if "order" not in state:
        scores = as_floats(context.evaluate(by))
        if scores.shape != result.codes.shape:
            raise FormulaError("reorder() needs one number for each row.")
        order = np.argsort(result.codes, kind="stable")
        starts = np.searchsorted(result.codes[order], np.arange(len(result.levels)))
        summarise = SUMMARIES[fun.label if fun else "mean"]
        keys = np.array(
            [summarise(g) if len(g) else np.nan for g in np.split(scores[order], starts)[1:]]
        )
        ranked = np.argsort(-keys if decreasing else keys, kind="stable")
        state["order"] = [result.levels[j] for j in ranked]
    return result.with_levels(state["order"])


@r_function("interaction")
def interaction(*factors: Value, drop: bool = False, sep: str = ".", state: State) -> Value:
    rows = common_length(factors)
    codes, missing = np.zeros(rows, np.intp), np.zeros(rows, bool)
    levels: list[str] = []
    for position, given in enumerate(factors):
        part = learnt_factor(given, state, key=str(position))
        if len(levels) * len(part.levels) > limits.FACTOR_LEVELS:
            raise DataError(f"This interaction has more than {limits.FACTOR_LEVELS:,} levels.")
        codes += part.codes.astype(np.intp) * max(len(levels), 1)
        missing |= part.missing()
        levels = [a + sep + b for b in part.levels for a in levels] if position else [*part.levels]
    result = Factor(np.where(missing, -1, codes), tuple(levels))
    return learnt_factor(result.with_levels(list(dict.fromkeys(levels))), state, drop=drop)


@r_function("cut")
def cut(
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: bool = False,
    right: bool | None = None,
    dig_lab: int = 3,
    ordered_result: bool = False,
    *,
    state: State,
) -> Value:
    x, breaks = as_vector(x), as_vector(breaks)
    if not 1 <= dig_lab <= 22:
        raise FormulaError("dig.lab must be a number of digits, from 1 to 22.")
    dates = None  # as in R, an interval of dates includes its first day and is named after it
    if isinstance(x, Numbers) and x.is_moment and breaks.kind not in ("double", "integer"):
        breaks = dates = counted_like(breaks, x)
    right = dates is None if right is None else right
    numbers, ends = as_floats(x), as_floats(breaks)
    if "breaks" not in state:
        state["breaks"] = _even_breaks(numbers, ends[0]) if len(ends) == 1 else np.sort(ends)
    ends = state["breaks"]
    if len(ends) < 2 or not (np.diff(ends) > 0).all():
        raise DataError("The breaks of cut() must all differ, and none can be missing.")
    codes = np.searchsorted(ends, numbers, "left" if right else "right") - 1
    if include_lowest:
        codes[numbers == ends[0 if right else -1]] = 0 if right else len(ends) - 2
    codes[codes >= len(ends) - 1] = -1
    if dates is None:
        levels = _interval_labels(ends, right, include_lowest, dig_lab)
    else:
        levels = as_factor(dates).levels[:-1]
    result = Factor(codes, levels, "ordered" if ordered_result else "factor")
    if isinstance(labels, Numbers) and labels.kind == "logical":
        if labels.values.tolist() != [0] or ordered_result:
            raise FormulaError(
                "labels must be a name for each interval, or FALSE for plain numbers, which "
                "cannot be an ordered factor."
            )
        return Numbers(result.lookup(np.arange(len(levels)) + 1.0), "integer")
    return result if labels is None else _relabelled(result, labels)


def _even_breaks(x: Floats, count: float) -> Floats:
    if not 2 <= count <= limits.FACTOR_LEVELS or count % 1:
        raise FormulaError(
            f"One number is a count of intervals: whole, and from 2 to {limits.FACTOR_LEVELS:,}.",
            "To cut at a value, give the ends too, as in c(-Inf, 2.5, Inf).",
        )
    low, high = np.fmin.reduce(x, initial=np.inf), np.fmax.reduce(x, initial=-np.inf)
    breaks = low + np.arange(int(count) + 1) * ((high - low) / int(count))
    # The ends move out by a thousandth of the range, so that both extremes fall inside.
    breaks[[0, -1]] = low - (high - low) / 1000, high + (high - low) / 1000
    return np.asarray(breaks)


def _interval_labels(breaks: Floats, right: bool, closed: bool, digits: int) -> tuple[str, ...]:
    for shown in range(min(digits, 17), 18):
        ends = [format_g(end, shown) for end in breaks.tolist()]
        if len(set(ends)) == len(ends):
            break
    if ends[0] == "-Inf" and ends[-1] == "Inf":
        ends[-1] = " Inf"  # R pads the two to one width
    labels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(ends)]
    if closed and right:
        labels[0] = "[" + labels[0][1:]
    elif closed:
        labels[-1] = labels[-1][:-1] + "]"
    return tuple(labels)


@r_function("levels", reach="summary")
def levels_of(x: Value) -> Value:
    return text(as_factor(x).levels)


@r_function("nlevels", reach="summary")
def nlevels(x: Value) -> Value:
    return scalar(len(as_factor(x).levels), "integer")
