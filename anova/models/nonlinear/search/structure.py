"""What the shape of a curve's formula says about its parameters."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .....formulae.arrays import Floats
from .....formulae.operators import COMPARISONS
from ..curve import Curve

_SAME_UNITS = {"+", "-", "pmax", "pmin", *COMPARISONS}
_RATIONAL = {"+", "-", "*", "/", "negative", "parameter"}


@dataclass(frozen=True, eq=False)
class Structure:
    """The curve as `rest + sum(coefficient * column)`; both may hold the searched parameters."""

    curve: Curve
    columns: dict[str, int]  # the step that each linear parameter multiplies
    rest: int
    searched: list[str]
    denominators: list[int]  # those that the searched parameters can bring to 0
    powers: dict[str, int]  # the power of x's unit in each searched parameter's unit
    locations: dict[str, str]  # for a parameter that marks a place, as in x - m, the input x
    exponents: set[str]
    is_rational: bool


@lru_cache(maxsize=128)
def structure_of(curve: Curve) -> Structure:
    graph = curve.graph
    linear: list[str] = []
    for name in curve.names:
        if _is_linear_in(curve, {*linear, name}):
            linear.append(name)
    searched = [name for name in curve.names if name not in linear]
    denominators, locations, exponents, operations = [], {}, set(), set()
    for at in graph.needed_for([curve.value]):
        operation, inputs, _ = graph.steps[at]
        if not graph.parameters[at] & set(searched):
            continue
        operations.add(operation)
        if operation == "/" and graph.parameters[inputs[1]]:
            denominators.append(inputs[1])
        if operation == "^" and graph.steps[inputs[1]].operation == "parameter":
            exponents.add(graph.steps[inputs[1]].value)
        if operation in _SAME_UNITS - {"+"}:
            sides = {graph.steps[i].operation: graph.steps[i].value for i in inputs}
            if sides.keys() == {"parameter", "input"} and "x" in _names_in(curve, sides["input"]):
                locations[sides["parameter"]] = sides["input"]
    return Structure(
        curve,
        {name: curve.slope(curve.value, name) for name in linear},
        graph.with_zeros(curve.value, linear),
        searched,
        denominators,
        _unit_powers(curve),
        locations,
        exponents,
        operations <= _RATIONAL,
    )


def _names_in(curve: Curve, key: str) -> set[str]:
    node = curve.inputs.get(key[1:])
    return {name.name for name in node.names} if node else set()


def _is_linear_in(curve: Curve, names: set[str]) -> bool:
    graph = curve.graph
    for at in graph.needed_for([curve.value]):
        operation, inputs, _ = graph.steps[at]
        holds = [bool(graph.parameters[i] & names) for i in inputs]
        if not any(holds) or operation in ("+", "-", "negative"):
            continue
        scaled = (operation == "*" and not all(holds)) or (operation == "/" and not holds[1])
        if not (scaled or (operation == "ifelse" and not holds[0])):
            return False
    return True


def _unit_powers(curve: Curve) -> dict[str, int]:
    """Dimensional analysis: d in d + x has x's unit, and k in exp(k * x) has its inverse.

    A step's unit is a vector: its power of each parameter's unit and, last, of x's. Terms that are
    added must agree, and a function's argument should have no unit.
    """
    graph, basis = curve.graph, np.eye(len(curve.names) + 1)
    none = np.zeros(len(basis))
    units: dict[int, Floats] = {}
    should_vanish: list[Floats] = [none]
    for at in graph.needed_for([curve.value]):
        operation, inputs, value = graph.steps[at]
        given = [units[i] for i in inputs]
        units[at] = none
        if operation == "parameter":
            units[at] = basis[curve.names.index(value)]
        elif operation == "input":
            has_unit = "x" in _names_in(curve, value) and "log" not in value
            units[at] = basis[-1] * has_unit
        elif operation in ("*", "/"):
            units[at] = given[0] + given[1] * (1 if operation == "*" else -1)
        elif operation in _SAME_UNITS:
            if all(graph.steps[i] != graph.steps[0] for i in inputs):  # 0 has any unit
                should_vanish.append(given[0] - given[1])
            units[at] = none if operation in COMPARISONS else given[0]
        elif operation in ("negative", "abs", "sqrt", "^"):
            units[at] = given[0]
            should_vanish += [0.01 * exponent for exponent in given[1:]]
        elif operation == "ifelse":
            units[at] = given[1]
        elif operation not in ("call", "log", "log2", "log10"):
            should_vanish += [0.01 * unit for unit in given]
    equations = np.array(should_vanish)
    powers = np.linalg.lstsq(equations[:, :-1], -equations[:, -1], rcond=None)[0]
    return dict(zip(curve.names, np.clip(np.rint(powers), -2, 2).astype(int).tolist()))
