"""What the shape of a curve's formula says about its parameters."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import field
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from .....formulae.arrays import Floats
from .....formulae.operators import COMPARISONS
from .....formulae.records import record
from ..curve import Curve
from ..graph import ZERO, Input
from .landmarks import Landmark, Reader, Role

_SAME_UNITS = {"+", "-", "pmax", "pmin", *COMPARISONS}
_RATIONAL = {"+", "-", "*", "/", "negative", "parameter"}

Units: TypeAlias = dict[Input | None, int]  # the power of each input's unit; None stands for y


@record
class Structure:
    """The curve as `rest + sum(coefficient * column)`; both may hold the searched parameters."""

    curve: Curve
    columns: dict[str, int]  # the step that each linear parameter multiplies
    rest: int
    searched: list[str]  # the range of each may depend on those before it
    varying: frozenset[int]  # the steps that differ between points
    denominators: list[int]  # those that could put a pole among the points
    landmarks: dict[str, Landmark]
    units: dict[str, Units | None]  # None where the user's own function hides them
    half_saturations: frozenset[str]  # such as d in x/(d + x), which means nothing below 0
    is_rational: bool
    exponents: dict[str, int] = field(default_factory=dict)  # of coefficients measured at peaks


@lru_cache(maxsize=128)
def structure_of(curve: Curve, varying_inputs: frozenset[Input]) -> Structure:
    graph = curve.graph
    linear = linear_unknowns(curve)
    searched = [name for name in curve.unknowns if name not in linear]
    varying: set[int] = set()
    denominators, operations, hidden = [], set(), set[str]()
    for at in graph.needed_for([curve.value]):
        operation, inputs, value = graph.steps[at]
        if value in varying_inputs or varying.intersection(inputs):
            varying.add(at)
        if graph.parameters[at].intersection(searched):
            operations.add(operation)
        if operation == "/" and graph.parameters[inputs[1]] and inputs[1] in varying:
            denominators.append(inputs[1])
        if operation == "call":
            hidden.update(graph.steps[i].value for i in inputs if not graph.steps[i].inputs)
    units = _units(curve)
    reader = Reader(graph, curve.value, varying, linear)
    landmarks = {
        name: reader.by_units(name) if list(units[name]) == [None] else reader.landmark(name)
        for name in searched
    }
    return Structure(
        curve,
        {name: curve.slope(curve.value, name) for name in linear},
        graph.substituted(curve.value, dict.fromkeys(linear, ZERO)),
        sorted(searched, key=lambda name: landmarks[name].order),
        frozenset(varying),
        denominators,
        landmarks,
        {name: None if name in hidden else units[name] for name in searched},
        _half_saturations(curve, denominators, landmarks, units),
        operations <= _RATIONAL,
    )


def linear_unknowns(curve: Curve) -> list[str]:
    """Unknowns in which the curve is linear, all at once."""
    linear: list[str] = []
    for name in curve.unknowns:
        if _is_linear_in(curve, {*linear, name}):
            linear.append(name)
    return linear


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


def _half_saturations(
    curve: Curve,
    denominators: Collection[int],
    landmarks: dict[str, Landmark],
    units: dict[str, Units],
) -> frozenset[str]:
    """The coefficients of 1 + b * x + c * x^2 are not among them: each may well be negative."""
    found: set[str] = set()
    for denominator in denominators:
        inside = curve.graph.needed_for([denominator])
        names = [
            name
            for name, landmark in landmarks.items()
            if landmark.role is Role.BALANCE and landmark.meeting in inside
        ]
        found.update(
            name
            for name in names
            if None not in units[name] and (len(names) == 1 or sum(units[name].values()) > 0)
        )
    return frozenset(found)


def _units(curve: Curve) -> dict[str, Units]:
    """Dimensional analysis: d in d + x has x's unit, and k in exp(k * x) has its inverse.

    A step's unit is a vector: its power of the unit of each parameter, each input and y. Terms that
    are added must agree, a function's argument should have no unit, and the curve should have y's.
    """
    graph, count = curve.graph, len(curve.unknowns)
    known: list[Input | None] = [*curve.inputs, None]
    basis = dict(zip([*curve.unknowns, *known], np.eye(count + len(known))))
    none = np.zeros(len(basis))
    units: dict[int, Floats] = {}
    should_vanish: list[Floats] = []
    for at in graph.needed_for([curve.value]):
        operation, inputs, value = graph.steps[at]
        given = [units[i] for i in inputs]
        units[at] = none
        if operation in ("parameter", "input"):
            units[at] = basis.get(value, none)
        elif operation in ("*", "/"):
            units[at] = given[0] + given[1] * (1 if operation == "*" else -1)
        elif operation in _SAME_UNITS:
            if ZERO not in inputs:  # 0 has any unit
                should_vanish.append(given[0] - given[1])
            units[at] = none if operation in COMPARISONS else given[0]
        elif operation in ("negative", "abs", "sqrt", "^"):
            units[at] = given[0] / (2 if operation == "sqrt" else 1)
            should_vanish += [0.03 * exponent for exponent in given[1:]]
        elif operation == "ifelse":
            units[at] = given[1]
        elif operation not in ("call", "log", "log2", "log10"):
            should_vanish += [0.03 * unit for unit in given]
    equations = np.array([*should_vanish, 0.001 * (units[curve.value] - basis[None])])
    powers = np.linalg.lstsq(equations[:, :count], -equations[:, count:], rcond=1e-9)[0]
    return {
        name: {key: int(power) for key, power in zip(known, row) if power}
        for name, row in zip(curve.unknowns, np.clip(np.rint(powers), -3, 3))
    }
