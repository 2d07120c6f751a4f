"""`C()`, and the calls that it takes: R's `contr.poly(3, scores = )` and patsy's `Sum("a")`."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..contrasts import ContrastRule, by_level, scheme_named
from ..errors import DataError, FormulaError, quoted
from ..syntax import Call, Name, Node, String
from ..values import Factor, Matrix, Numbers, Value, as_factor, as_floats, as_labelled, spelt_like
from .factors import factor, learnt_factor, position_of
from .registry import Context, RFunction, State, r_function


@r_function("C")
def with_contrast(
    object_: Value,
    contr: Node | None = None,
    how_many: int | None = None,
    *,
    base: Value | None = None,
    scores: Node | None = None,
    levels: Value | None = None,
    state: State,
    context: Context,
) -> Value:
    if levels is None:
        x = learnt_factor(object_, state)
    else:
        x = as_factor(factor(object_, levels, state=state))
    if all(option is None for option in (contr, how_many, base, scores)):
        return x
    if how_many is not None and how_many < 1:
        raise FormulaError("how.many must be at least 1.")
    rule = replace(_rule(contr, x, context), columns=how_many)
    if base is not None:
        if rule.choice != "treatment" or rule.base is not None:
            raise FormulaError("Only treatment contrasts take base, and only once.")
        rule = replace(rule, base=position_of(base, x))
    if scores is not None:
        if rule.choice != "poly" or rule.scores is not None:
            raise FormulaError("Only polynomial contrasts take scores, and only once.")
        rule = replace(rule, scores=_scores(scores, x, context))
    return replace(x, contrast=rule)


def _rule(contr: Node | None, x: Factor, context: Context) -> ContrastRule:
    if contr is None:
        return ContrastRule("poly" if x.kind == "ordered" else "treatment")
    if isinstance(contr, String):
        return ContrastRule.named(contr.value)
    if isinstance(contr, Name) and (scheme := scheme_named(contr.name)):
        return ContrastRule(scheme)
    if isinstance(contr, Call) and contr.function in CONTRAST_CALLS:
        rule = CONTRAST_CALLS[contr.function](context._replace(call=contr), {"factor": x})
        assert isinstance(rule, ContrastRule)
        return rule
    given = context.evaluate(contr)
    if isinstance(given, Factor) and len(given) == 1:
        return ContrastRule.named(str(given.labels()[0]))
    labels = context.labels.get(contr.label)
    matrix = by_level(as_floats(given), labels, x.levels, contr.label)
    return ContrastRule.of_matrix(matrix, given.names if isinstance(given, Matrix) else None)


def _scores(node: Node, x: Factor, context: Context) -> tuple[float, ...]:
    given = as_floats(context.evaluate(node))
    scores = by_level(given, context.labels.get(node.label), x.levels, "scores")
    is_usable = scores.shape == (len(x.levels),) and np.isfinite(scores).all()
    if not is_usable or len(np.unique(scores)) < len(scores):
        raise FormulaError(
            f"scores must be {len(x.levels)} different numbers, one for each of {quoted(x.levels)}."
        )
    return tuple(scores.tolist())


def _for_levels(scheme: str, n: Value, contrasts: bool, x: Factor) -> ContrastRule:
    """R's functions are told the number of levels, or the levels themselves."""
    if not contrasts:
        raise FormulaError(
            "contrasts = FALSE is not supported.", "For a column for each level, write y ~ 0 + g."
        )
    is_count = isinstance(n, Numbers) and len(n) == 1
    if is_count and as_floats(n)[0] != len(x.levels):
        raise DataError(
            f"These contrasts are for {as_floats(n)[0]:g} levels, but the factor has "
            f"{len(x.levels)}: {quoted(x.levels)}."
        )
    if not is_count and tuple(spelt_like(as_labelled(n), x.levels).labels()) != x.levels:
        raise DataError(f"n must be {len(x.levels)}, or the levels in order: {quoted(x.levels)}.")
    return ContrastRule(scheme, numbered=is_count)


def _plain_scheme(scheme: str) -> RFunction:
    def make(n: Value, contrasts: bool = True, *, state: State) -> ContrastRule:
        return _for_levels(scheme, n, contrasts, state["factor"])

    return RFunction(make)


def _contr_treatment(
    n: Value, base: Value | None = None, contrasts: bool = True, *, state: State
) -> ContrastRule:
    rule = _for_levels("treatment", n, contrasts, state["factor"])
    return rule if base is None else replace(rule, base=position_of(base, state["factor"]))


def _contr_poly(
    n: Value, scores: Node | None = None, contrasts: bool = True, *, state: State, context: Context
) -> ContrastRule:
    if scores is None and isinstance(n, Numbers) and len(n) > 1:  # R would space them evenly
        raise FormulaError("n is the number of levels.", "Give their values as scores = c(...).")
    _for_levels("poly", n, contrasts, state["factor"])
    return _patsy_poly(scores, state=state, context=context)


def _patsy_poly(scores: Node | None = None, *, state: State, context: Context) -> ContrastRule:
    spacing = None if scores is None else _scores(scores, state["factor"], context)
    return ContrastRule("poly", scores=spacing)


def _patsy_treatment(reference: Value | None = None, *, state: State) -> ContrastRule:
    return ContrastRule("treatment", _patsy_position(reference, state["factor"]))


def _patsy_sum(omit: Value | None = None, *, state: State) -> ContrastRule:
    return ContrastRule("sum", _patsy_position(omit, state["factor"]))


def _patsy_position(level: Value | None, x: Factor) -> int | None:
    """To patsy a number is a level if there is such a level, and otherwise a Python index."""
    if level is None:
        return None
    label, count = spelt_like(as_labelled(level), x.levels), len(x.levels)
    if len(level) == 1 and label.labels()[0] in x.levels:
        return position_of(label, x)
    if isinstance(level, Numbers) and len(level) == 1 and level.values[0] in range(-count, count):
        return int(level.values[0]) % count
    raise DataError(f"This must name one of the levels: {quoted(x.levels, 'or')}.")


CONTRAST_CALLS = {
    "contr.treatment": RFunction(_contr_treatment),
    "contr.sum": _plain_scheme("sum"),
    "contr.helmert": _plain_scheme("helmert"),
    "contr.SAS": _plain_scheme("sas"),
    "contr.poly": RFunction(_contr_poly),
    "Treatment": RFunction(_patsy_treatment),
    "Sum": RFunction(_patsy_sum),
    "Helmert": RFunction(lambda: ContrastRule("helmert")),
    "Poly": RFunction(_patsy_poly),
}
