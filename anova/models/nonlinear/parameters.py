"""Reading and checking start values and bounds, for `nls`, `compare_models` and `screen` alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ....formulae.arrays import Floats
from ....formulae.columns import to_value
from ....formulae.errors import FormulaError, RStyleError, listing, plural, quoted
from ....formulae.inputs import Series, Vector
from ....formulae.syntax import Chain, Index, Name, Number
from ....formulae.values import as_labelled
from .curve import Curve, Size
from .self_starters import self_starting_calls

ParameterValue: TypeAlias = float | Vector | Mapping[Any, float | None] | None
"""A number, or None for none. For Vm[group], it may also be a list, or a dict by level."""

Starts: TypeAlias = Mapping[str, ParameterValue] | Series
"""A first guess for each parameter, by name. None leaves it to the search."""

Bounds: TypeAlias = Mapping[str, ParameterValue] | Vector | float
"""A dict by parameter, a list in the parameters' order, or one number for all."""


class Guesses(NamedTuple):
    """One number for each of a curve's `names`."""

    start: Floats  # NaN where the search is to find one
    lower: Floats
    upper: Floats


def is_by_name(given: Any) -> bool:
    return hasattr(given, "items")


def self_started(tree: Chain) -> list[str]:
    """The names that stand for the parameters of the formula's self-starters."""
    return [
        argument.name
        for starter, arguments in self_starting_calls(tree)
        for argument in (_unindexed(arguments[slot]) for slot in starter.parameters)
        if isinstance(argument, Name)
    ]


def parameter_sizes(start: Any, tree: Chain) -> dict[str, Size]:
    """The parameters of an `nls` formula. One that takes its groups from the data has none yet."""
    response, right = tree.operands
    own = self_started(tree)
    if (start is not None and not is_by_name(start)) or not (
        own or (start is not None and len(start))
    ):
        raise RStyleError(
            "nls() needs to be told the parameters.",
            'Give a first guess for each, as in start={"a": 1, "k": 0.1}, or None to have one '
            'found, as in start={"a": None, "k": None}.',
        )
    # With start values, as in R, a self-starter's other arguments are the caller's variables.
    given: dict[str, Any]
    given = dict.fromkeys(own) if start is None or not len(start) else dict(start.items())
    for node in response.names:
        if node.name in given:
            raise node.span.error(
                "The response cannot hold a parameter. Move it to the right side."
            )
    mentioned = {name.name for name in right.names}
    if unused := [name for name in given if name not in mentioned]:
        raise FormulaError(
            f"start has {listing(unused)}, which the curve does not use.", "Check the spelling."
        )
    indexed = [node for node in right.walk() if isinstance(node, Index)]
    grouped = {node.inner.label for node in indexed if not isinstance(node.index, Number)}
    sizes: dict[str, Size] = {}
    for name, value in given.items():
        if name in grouped:
            sizes[name] = () if is_by_name(value) or not np.ndim(value) else len(value)
        else:
            sizes[name] = size if (size := np.size(value)) > 1 else None
    return sizes


def _unindexed(node: Any) -> Any:
    return node.inner if isinstance(node, Index) else node


def read_guesses(
    curve: Curve, start: Any, lower: Any, upper: Any, levels: Mapping[str, Sequence[str]]
) -> Guesses:
    """`levels` has the groups of each parameter that has a value for each."""
    first = per_parameter(start, curve, np.nan, "start", levels)
    low = per_parameter(lower, curve, -np.inf, "lower", levels)
    high = per_parameter(upper, curve, np.inf, "upper", levels)
    if np.isinf(first).any():
        raise RStyleError("Every start value must be a finite number.")
    if not (low < high).all():
        raise RStyleError(
            f"The lower bound of {listing(np.array(curve.names)[low >= high])} must be below the "
            "upper one.",
            "To hold a parameter fixed, write its value in the formula.",
        )
    if (outside := (first < low) | (first > high)).any():
        raise RStyleError(
            f"The start of {listing(np.array(curve.names)[outside])} lies outside its bounds.",
            "Move it inside.",
        )
    return Guesses(first, low, high)


def per_parameter(
    given: Any, curve: Curve, default: float, what: str, levels: Mapping[str, Sequence[str]]
) -> Floats:
    """A start or a bound as one number for each parameter: from a dict, a list or one number."""
    numbers = np.full(len(curve.names), default)
    if given is None:
        return numbers
    if not is_by_name(given):
        numbers[:] = _numbers(given, len(numbers), default, what, listing(curve.names))
        return numbers
    for name, value in given.items():
        if name not in curve.places and name not in curve.names:
            raise FormulaError(
                f"{what} names {name}, but the parameters are {listing(curve.places)}."
            )
        places = curve.places.get(name) or [curve.names.index(name)]
        if is_by_name(value) and name in levels:
            value = _by_level(value, levels[name], f"{what} for {name}", what == "start")
        each = quoted(levels[name]) if name in levels else name
        numbers[list(places)] = _numbers(value, len(places), default, f"{what} for {name}", each)
    return numbers


def _numbers(given: Any, count: int, default: float, what: str, each: str) -> list[float]:
    is_list = not isinstance(given, Real | str) and given is not None and np.ndim(given) > 0
    values = list(given) if is_list else [given]
    if len(values) not in (1, count):
        raise RStyleError(
            f"{what} has {plural(len(values), 'value')}, but needs a number for each of {each}."
        )
    for value in values:
        if value is not None and (not isinstance(value, Real) or value != value):
            raise RStyleError(f"{what} must be a finite number, or None: got {value!r}.")
    return [default if value is None else float(value) for value in values]


def _by_level(given: Any, levels: Sequence[str], what: str, needs_all: bool) -> list[Any]:
    keys, values = [key for key, _ in given.items()], [value for _, value in given.items()]
    labels = as_labelled(to_value(keys, what))  # so that the key 1 finds the level "1"
    by_level = {labels.levels[code]: value for code, value in zip(labels.codes, values)}
    unknown = [key for key in by_level if key not in levels]
    if unknown or (needs_all and len(by_level) < len(levels)):
        raise FormulaError(
            f"{what} names {quoted(by_level)}, but the groups are {quoted(levels)}.",
            "Give a value for each group, or one number for all.",
        )
    return [by_level.get(level) for level in levels]
