"""Functions that make factors and choose their coding."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from .. import limits
from ..arrays import Floats
from ..contrasts import Contrast, ContrastRule, scheme_named
from ..errors import DataError, FormulaError, quoted
from ..number_text import format_g
from ..operators import common_length
from ..syntax import Call, Name, Node, String
from ..values import (
    Factor,
    Matrix,
    Numbers,
    Value,
    as_factor,
    as_floats,
    as_labelled,
    match_levels,
    read_number,
)
from .registry import Context, State, r_function


def _learnt_factor(x: Value, state: State, key: str = "levels", drop: bool = False) -> Factor:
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
    if len(words) == 1 and len(x.levels) > 1:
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
        result = _learnt_factor(x, state, drop=True)
    else:
        wanted, result = _words(levels), as_labelled(x)
        if len(set(wanted)) < len(wanted):
            raise FormulaError("A level is listed twice.")
        if isinstance(x, Numbers) and isinstance(levels, Numbers):
            spelling = {read_number(word): word for word in wanted}
            result = replace(
                result, levels=tuple(spelling.get(read_number(w), w) for w in result.levels)
            )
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
    return _learnt_factor(x, state)


@r_function("droplevels")
def droplevels(x: Value, *, state: State) -> Value:
    return _learnt_factor(x, state, drop=True)


def _position_of(level: Value, x: Factor) -> int:
    """Where a level stands, given its label or its number from 1."""
    if len(level) == 1 and isinstance(level, Factor) and level.labels()[0] in x.levels:
        return x.levels.index(str(level.labels()[0]))
    if len(level) == 1 and isinstance(level, Numbers) and 1 <= level.values[0] <= len(x.levels):
        return int(level.values[0]) - 1
    raise DataError(f"The baseline must be one of the levels: {quoted(x.levels, 'or')}.")


@r_function("relevel")
def relevel(x: Value, ref: Value, *, state: State) -> Value:
    result = _learnt_factor(x, state)
    if result.kind == "ordered":
        raise DataError("An ordered factor has no baseline. Use factor(x, ordered = FALSE) first.")
    levels = list(result.levels)
    levels.insert(0, levels.pop(_position_of(ref, result)))
    return replace(result.with_levels(levels), contrast=None)


@r_function("reorder")
def reorder(x: Value, by: Node, *, state: State, context: Context) -> Value:
    result = _learnt_factor(x, state)
    if "order" not in state:
        scores = as_floats(context.evaluate(by))
        if scores.shape != result.codes.shape:
            raise FormulaError("reorder() needs one number for each row.")
        groups, size = result.codes.astype(np.intp) + 1, len(result.levels) + 1
        means = (np.bincount(groups, scores, size) / np.bincount(groups, minlength=size))[1:]
        state["order"] = [result.levels[j] for j in np.argsort(means, kind="stable")]
    return result.with_levels(state["order"])


@r_function("interaction")
def interaction(*factors: Value, drop: bool = False, sep: str = ".", state: State) -> Value:
    rows = common_length(factors)
    codes, missing = np.zeros(rows, np.intp), np.zeros(rows, bool)
    levels: list[str] = []
    for position, given in enumerate(factors):
        part = _learnt_factor(given, state, key=str(position))
        if len(levels) * len(part.levels) > limits.FACTOR_LEVELS:
            raise DataError(f"This interaction has more than {limits.FACTOR_LEVELS:,} levels.")
        codes += part.codes.astype(np.intp) * max(len(levels), 1)
        missing |= part.missing()
        levels = [a + sep + b for b in part.levels for a in levels] if position else [*part.levels]
    result = Factor(np.where(missing, -1, codes), tuple(levels))
    return _learnt_factor(result.with_levels(list(dict.fromkeys(levels))), state, drop=drop)


@r_function("cut")
def cut(
    x: Floats,
    breaks: Floats,
    labels: Value | None = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
    *,
    state: State,
) -> Value:
    if "breaks" not in state:
        state["breaks"] = _even_breaks(x, breaks[0]) if len(breaks) == 1 else np.sort(breaks)
    breaks = state["breaks"]
    if len(breaks) < 2 or not (np.diff(breaks) > 0).all():
        raise DataError("The breaks of cut() must all differ, and none can be missing.")
    codes = np.searchsorted(breaks, x, "left" if right else "right") - 1
    if include_lowest:
        codes[x == breaks[0 if right else -1]] = 0 if right else len(breaks) - 2
    codes[codes >= len(breaks) - 1] = -1
    levels = _interval_labels(breaks, right, include_lowest, dig_lab)
    result = Factor(codes, levels, "ordered" if ordered_result else "factor")
    if isinstance(labels, Numbers) and labels.kind == "logical":  # labels = FALSE
        return Numbers(result.lookup(np.arange(len(levels)) + 1.0), "integer")
    return result if labels is None else _relabelled(result, labels)


def _even_breaks(x: Floats, count: float) -> Floats:
    if not 2 <= count <= limits.FACTOR_LEVELS:
        raise FormulaError(f"cut() makes from 2 to {limits.FACTOR_LEVELS:,} intervals.")
    low, high = np.fmin.reduce(x, initial=np.inf), np.fmax.reduce(x, initial=-np.inf)
    breaks = low + np.arange(int(count) + 1) * ((high - low) / int(count))
    # The ends move out by a thousandth of the range, so that both extremes fall inside.
    breaks[[0, -1]] = low - (high - low) / 1000, high + (high - low) / 1000
    return np.asarray(breaks)


def _interval_labels(breaks: Floats, right: bool, closed: bool, digits: int) -> tuple[str, ...]:
    for shown in range(min(max(digits, 1), 17), 18):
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


@r_function("C")
def with_contrast(
    object_: Value,
    contr: Node | None = None,
    how_many: int | None = None,
    *,
    base: Value | None = None,
    levels: Value | None = None,
    state: State,
    context: Context,
) -> Value:
    x = (
        _learnt_factor(object_, state)
        if levels is None
        else as_factor(factor(object_, levels, state=state))
    )
    if contr is None and how_many is None and base is None:
        return x
    rule = ContrastRule("poly" if x.kind == "ordered" else "treatment")
    if isinstance(contr, String):
        rule = ContrastRule.read(contr.value, "the factor")
    elif isinstance(contr, Name) and (scheme := scheme_named(contr.name)):
        rule = ContrastRule(scheme)
    elif isinstance(contr, Call) and (scheme := scheme_named(contr.function)):
        in_r = contr.function.startswith("contr.")
        rule = ContrastRule(scheme, numbered=in_r)
        # contr.treatment(3, base = 2) in R, and Treatment("b") in patsy, which counts from 0.
        if scheme == "treatment" and len(contr.arguments) > in_r:
            base = context.evaluate(contr.arguments[-1])
            if not in_r and isinstance(base, Numbers):
                base = _patsy_reference(base, x)
    elif contr is not None:
        given = context.evaluate(contr)
        rule = ContrastRule.read(as_floats(given), "the factor")
        if isinstance(given, Matrix):
            rule = ContrastRule(Contrast(given.values, given.names))
    if how_many is not None and how_many < 1:
        raise FormulaError("how.many must be at least 1.")
    rule = replace(rule, columns=how_many)
    if base is not None:
        if rule.choice != "treatment":
            raise FormulaError("Only treatment contrasts have a baseline.")
        rule = replace(rule, base=_position_of(base, x))
    return replace(x, contrast=rule)


def _patsy_reference(reference: Numbers, x: Factor) -> Value:
    label = as_factor(reference)
    return label if set(label.levels) <= set(x.levels) else Numbers(reference.values + 1)
